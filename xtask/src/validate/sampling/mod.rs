//! A sampler of all abilities and severities together, as a reference for the Laplace code.
//!
//! It shares no probability, quadrature or derivative with the library. It is Hamiltonian Monte Carlo
//! in coordinates whitened at the joint mode, which only speeds it up: the accept step makes it exact.

mod diagnostics;
mod joint;
mod whitening;

pub use diagnostics::{Mixing, Series, pareto_shape};
pub use joint::{Calibration, Joint};
pub use whitening::Whitening;

use super::record::Record;
use anyhow::ensure;
use mfrm::simulate::Stream;
use mfrm_linalg::{add_scaled, dot};
use serde::Deserialize;

pub const CHAINS: usize = 4;
const LEAPFROG_STEPS: usize = 6;
/// A normal target is crossed in a time of π/2. Varying it avoids resonance.
const TRAVEL_TIMES: [f64; 2] = [1.3, 1.9];
/// A path whose energy is this far out has left the target.
const DIVERGENCE: f64 = 1000.0;
/// Every draw is kept in memory.
const MOST_NUMBERS: usize = 500_000_000;

/// The length of each chain.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Length {
    warm_up: usize,
    kept: usize,
}

/// The kept draws of all the chains, one chain after another.
pub struct Draws {
    pub whitening: Whitening,
    /// In the whitened coordinates.
    pub positions: Vec<Vec<f64>>,
    pub log_densities: Vec<f64>,
    energies: Vec<f64>,
    divergences: usize,
}

#[derive(Clone)]
struct State {
    position: Vec<f64>,
    log_density: f64,
    gradient: Vec<f64>,
}

impl Draws {
    pub fn new(joint: &Joint, length: Length, seed: u64) -> anyhow::Result<Self> {
        ensure!(
            length.kept >= 100 && length.kept.is_multiple_of(8),
            "`kept` must be a multiple of 8, and at least 100"
        );
        ensure!(
            length.kept < MOST_NUMBERS / CHAINS / joint.size(),
            "that many draws would not fit in memory"
        );
        let whitening = Whitening::at_mode(joint)?;
        let (mut positions, mut log_densities, mut energies, mut divergences) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for chain in 0..CHAINS {
            let mut stream = Stream::new(seed, chain as u64);
            // Starts further out than the target's own draws give R-hat something to find.
            let mut state =
                State::at((0..joint.size()).map(|_| 1.5 * stream.normal()).collect(), joint, &whitening);
            for iteration in 0..length.warm_up + length.kept {
                let (energy, error) = state.advance(joint, &whitening, &mut stream);
                if iteration >= length.warm_up {
                    positions.push(state.position.clone());
                    log_densities.push(state.log_density);
                    energies.push(energy);
                    divergences += usize::from(error.is_nan() || error > DIVERGENCE);
                }
            }
        }
        Ok(Self { whitening, positions, log_densities, energies, divergences })
    }

    /// Records `divergences`, and the least `e-bfmi` of any chain.
    pub fn record_health(&self, record: &mut Record) {
        let fraction = |energies: &[f64]| {
            let mean = energies.iter().sum::<f64>() / energies.len() as f64;
            let moves: f64 = energies.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
            moves / energies.iter().map(|energy| (energy - mean).powi(2)).sum::<f64>()
        };
        record.number("divergences", self.divergences as f64);
        record.number(
            "e-bfmi",
            self.energies.chunks(self.energies.len() / CHAINS).map(fraction).reduce(f64::min),
        );
    }
}

impl State {
    fn at(position: Vec<f64>, joint: &Joint, whitening: &Whitening) -> Self {
        let (log_density, gradient) = joint.with_gradient(&whitening.effects(&position));
        Self { position, log_density, gradient: whitening.pull(gradient) }
    }

    /// One transition. Gives the energy where it ends, and the error in the energy of its proposal.
    fn advance(&mut self, joint: &Joint, whitening: &Whitening, stream: &mut Stream) -> (f64, f64) {
        let mut momentum: Vec<f64> = self.position.iter().map(|_| stream.normal()).collect();
        let before = 0.5 * dot(&momentum, &momentum) - self.log_density;
        let step = (TRAVEL_TIMES[0] + (TRAVEL_TIMES[1] - TRAVEL_TIMES[0]) * stream.uniform())
            / LEAPFROG_STEPS as f64;
        let mut proposal = self.clone();
        for _ in 0..LEAPFROG_STEPS {
            add_scaled(&mut momentum, 0.5 * step, &proposal.gradient);
            add_scaled(&mut proposal.position, step, &momentum);
            proposal = Self::at(proposal.position, joint, whitening);
            add_scaled(&mut momentum, 0.5 * step, &proposal.gradient);
        }
        let after = 0.5 * dot(&momentum, &momentum) - proposal.log_density;
        let accepts = stream.uniform().ln() < before - after;
        if accepts {
            *self = proposal;
        }
        (if accepts { after } else { before }, after - before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mfrm::{Columns, Ratings};

    #[test]
    fn draws_match_a_posterior_summed_on_a_grid() {
        // One person passes twice and fails once with one rater, so the posterior has two dimensions.
        let mut builder = Ratings::builder(&Columns::default().facet("criterion")).unwrap();
        for (criterion, score) in [("A", 1), ("B", 1), ("C", 0)] {
            builder.push("P", "R", &[criterion], score).unwrap();
        }
        let calibration = Calibration { thresholds: vec![vec![1.5]; 3], person_sd: 2.0, rater_sd: 1.0 };
        let joint = Joint::new(&builder.finish().unwrap(), calibration);
        let draws = Draws::new(&joint, Length { warm_up: 100, kept: 2000 }, 1).unwrap();
        let abilities =
            Series(draws.positions.iter().map(|position| draws.whitening.effects(position)[0]).collect());

        let nodes = || (-100..=100).map(|node| f64::from(node) / 10.0);
        let density = |ability: f64, severity: f64| {
            let pass = 1.0 / (1.0 + (1.5 + severity - ability).exp());
            pass * pass * (1.0 - pass) * (-ability * ability / 8.0 - severity * severity / 2.0).exp()
        };
        let moment =
            |power| nodes().map(|t| t.powi(power) * nodes().map(|u| density(t, u)).sum::<f64>()).sum::<f64>();
        let mean = moment(1) / moment(0);
        for ((found, mc_se), expected) in
            [(abilities.mean(), mean), (abilities.sd(), (moment(2) / moment(0) - mean * mean).sqrt())]
        {
            assert!(
                (found - expected).abs() < 4.0 * mc_se && mc_se < 0.02,
                "{found} ({mc_se}) against {expected}"
            );
        }
    }
}
