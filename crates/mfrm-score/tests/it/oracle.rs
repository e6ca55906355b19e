//! The full definitions, slowly: Laplace's approximation over all the raters and pools is done again for each
//! ability and for each extra rating. It shares no integration with the code under test.

use mfrm_design::FacetId;
use mfrm_estimate::{Fit, Method, Status};
use mfrm_kernel::Steps;
use mfrm_linalg::{Symmetric, add_scaled, dot, largest};

/// The nodes for other persons' abilities, in population SDs.
const NODES: i32 = 32;
const NODE_SPACING: f64 = 0.2;
/// Likewise for halo.
const HALO_NODES: i32 = 9;
const HALO_SPACING: f64 = 0.7;

#[derive(Clone, Copy)]
struct Rating {
    rater: usize,
    is_random: bool,
    scale: usize,
    /// Without a random rater.
    offset: f64,
    category: usize,
}

pub struct Oracle {
    persons: Vec<Vec<Rating>>,
    scales: Vec<Steps>,
    /// Of the raters, then of any pools.
    modes: Vec<f64>,
    variances: Vec<f64>,
    raters: usize,
    /// The nodes, each with its weight.
    halos: Vec<(f64, f64)>,
    mean: f64,
    sd: f64,
}

/// A log-likelihood in the raters and pools, with its gradient and negative Hessian.
struct Terms {
    value: f64,
    gradient: Vec<f64>,
    curvature: Symmetric,
}

impl Oracle {
    pub fn new(fit: &Fit) -> Self {
        let (layout, offsets) = (fit.layout(), fit.offsets());
        let [mean, sd, rater_sd] =
            [fit.person_mean(), fit.person_sd(), fit.rater_sd()].map(|stat| stat.value().unwrap_or(1.0));
        let [halo_sd, pool_sd] = [fit.halo_sd(), fit.pool_sd()].map(|sd| sd.value().unwrap_or(0.0));
        let raters = layout.structure().raters;
        let modes = fit.values()[..if pool_sd > 0.0 { 2 * raters } else { raters }].to_vec();
        let rating = |(cell, category): (u32, u8)| {
            let rater = layout.structure().rater_of(cell as usize) as usize;
            let is_random =
                fit.method() == Method::Shared && layout.status(FacetId::RATER, rater) != Status::Anchored;
            let offset = offsets[cell as usize] - if is_random { modes[rater] } else { 0.0 };
            let scale = layout.structure().scale_of[cell as usize] as usize;
            Rating { rater, is_random, scale, offset, category: category.into() }
        };
        let persons = 0..fit.ratings().persons().levels().len();
        let persons =
            persons.map(|person| layout.ratings_of(fit.ratings(), person).map(rating).collect()).collect();
        let variances =
            (0..modes.len()).map(|effect| if effect < raters { rater_sd } else { pool_sd }.powi(2));
        let nodes = (-HALO_NODES..=HALO_NODES).filter(|&node| node == 0 || halo_sd > 0.0);
        let halos = nodes
            .map(|node| HALO_SPACING * f64::from(node))
            .map(|node| (halo_sd * node, (-0.5 * node * node).exp()));
        let (variances, halos) = (variances.collect(), halos.collect());
        Self { persons, scales: fit.scales(), modes, variances, raters, halos, mean, sd }
    }

    /// The mean and SD of a person's posterior, and its probability below each of `abilities`.
    pub fn posterior(&self, person: usize, around: (f64, f64), abilities: [f64; 2]) -> ([f64; 2], [f64; 2]) {
        let log_density = |ability: f64| self.laplace(&self.persons, Some((person, ability)));
        let top = log_density(around.0);
        // Boole's rule on each of three stretches.
        let stretch = |from: f64, to: f64| {
            let mut sums = [0.0; 3];
            for node in 0..=32 {
                let ability = from + (to - from) * f64::from(node) / 32.0;
                let share = if node % 32 == 0 { 7.0 } else { [14.0, 32.0, 12.0, 32.0][node as usize % 4] };
                let weight = share * (to - from) * (log_density(ability) - top).exp();
                add_scaled(&mut sums, weight, &[1.0, ability, ability * ability]);
            }
            sums
        };
        let ends = [around.0 - 8.0 * around.1, abilities[0], abilities[1], around.0 + 8.0 * around.1];
        let parts = [0, 1, 2].map(|part| stretch(ends[part], ends[part + 1]));
        let [total, first, second] =
            [0, 1, 2].map(|moment| parts.iter().map(|sums| sums[moment]).sum::<f64>());
        let mean = first / total;
        ([mean, (second / total - mean * mean).sqrt()], [parts[0][0] / total, 1.0 - parts[2][0] / total])
    }

    /// The probabilities of one more rating like a person's `nth`.
    pub fn probabilities(&self, person: usize, nth: usize) -> Vec<f64> {
        let (like, before) = (self.persons[person][nth], self.laplace(&self.persons, None));
        let with = |category| {
            let mut persons = self.persons.clone();
            persons[person].push(Rating { category, ..like });
            (self.laplace(&persons, None) - before).exp()
        };
        let weights: Vec<f64> = (0..self.scales[like.scale].categories()).map(with).collect();
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
    }

    /// The log-likelihood up to a constant, perhaps with one person's ability `held`.
    fn laplace(&self, persons: &[Vec<Rating>], held: Option<(usize, f64)>) -> f64 {
        let grid: Vec<f64> =
            (-NODES..=NODES).map(|node| self.mean + self.sd * NODE_SPACING * f64::from(node)).collect();
        let mut effects = self.modes.clone();
        loop {
            let gradient: Vec<f64> =
                effects.iter().zip(&self.variances).map(|(own, variance)| -own / variance).collect();
            let mut terms = Terms {
                value: 0.5 * dot(&effects, &gradient),
                gradient,
                curvature: Symmetric::from_fn(effects.len(), |a, b| f64::from(a == b) / self.variances[a]),
            };
            for (person, ratings) in persons.iter().enumerate() {
                let own = held.filter(|held| held.0 == person).map(|held| [held.1]);
                self.add_person(&mut terms, ratings, &effects, own.as_ref().map_or(&grid, |own| own));
            }
            let factor = terms.curvature.cholesky().unwrap();
            let step = factor.solve(&terms.gradient);
            if largest(&step) < 1e-7 {
                return terms.value - 0.5 * factor.log_determinant();
            }
            add_scaled(&mut effects, largest(&step).max(1.0).recip(), &step);
        }
    }

    fn add_person(&self, terms: &mut Terms, ratings: &[Rating], effects: &[f64], abilities: &[f64]) {
        let readings: Vec<Vec<Rating>> = (0..self.raters)
            .map(|rater| ratings.iter().copied().filter(|own| own.rater == rater).collect())
            .collect();
        let readings: Vec<_> = readings.iter().filter(|own| !own.is_empty()).collect();
        let pools: Vec<usize> = readings
            .iter()
            .map(|own| self.raters + own[0].rater)
            .filter(|&pool| pool < effects.len())
            .collect();
        let share = (readings.len() as f64 * self.sd).recip();
        let at = |&ability: &f64| {
            let deviate = (ability - self.mean) / self.sd
                - share * pools.iter().map(|&pool| effects[pool]).sum::<f64>();
            let mut weight = (-0.5 * deviate * deviate).exp();
            let (mut slopes, mut variances) = (vec![0.0; effects.len()], vec![0.0; effects.len()]);
            pools.iter().for_each(|&pool| slopes[pool] = share * deviate);
            for own in &readings {
                let Rating { rater, is_random, .. } = own[0];
                let [likelihood, slope, variance] =
                    self.reading(own, ability - if is_random { effects[rater] } else { 0.0 });
                weight *= likelihood;
                if is_random {
                    (slopes[rater], variances[rater]) = (slope, variance);
                }
            }
            (weight, slopes, variances)
        };
        let nodes: Vec<_> = abilities.iter().map(at).collect();
        let total: f64 = nodes.iter().map(|node| node.0).sum();
        let mut mean = vec![0.0; effects.len()];
        nodes.iter().for_each(|(weight, slopes, _)| add_scaled(&mut mean, weight / total, slopes));
        terms.value += total.ln();
        add_scaled(&mut terms.gradient, 1.0, &mean);
        let own: Vec<usize> = readings.iter().map(|own| own[0].rater).chain(pools.iter().copied()).collect();
        for (position, &row) in own.iter().enumerate() {
            for &column in &own[..=position] {
                let entry = |(weight, slopes, variances): &(f64, Vec<f64>, Vec<f64>)| {
                    let given = if column >= self.raters {
                        share * share
                    } else {
                        f64::from(row == column) * variances[row]
                    };
                    weight / total * (given - (slopes[row] - mean[row]) * (slopes[column] - mean[column]))
                };
                terms.curvature.add(row, column, nodes.iter().map(entry).sum());
            }
        }
    }

    /// The likelihood of one reading, with the slope and minus the bend of its logarithm in the rater's severity.
    fn reading(&self, ratings: &[Rating], predictor: f64) -> [f64; 3] {
        let mut sums = [0.0; 3];
        for &(halo, mut weight) in &self.halos {
            let (mut slope, mut variance, mut probabilities) = (0.0, 0.0, [0.0; 8]);
            for rating in ratings {
                let moments =
                    self.scales[rating.scale].moments(predictor + halo - rating.offset, &mut probabilities);
                weight *= probabilities[rating.category];
                (slope, variance) =
                    (slope + moments.mean - rating.category as f64, variance + moments.variance);
            }
            sums =
                [sums[0] + weight, sums[1] + weight * slope, sums[2] + weight * (variance - slope * slope)];
        }
        let slope = sums[1] / sums[0];
        [sums[0], slope, sums[2] / sums[0] + slope * slope]
    }
}
