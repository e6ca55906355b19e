//! Coordinates in which the joint density is close to a standard normal one.
//!
//! With the mode `m` and the negative Hessian `R'R` there, the effects are `m + R⁻¹ position`. Abilities
//! are independent given the severities, so only the raters' corner of `R` is dense.

use super::Joint;
use anyhow::{anyhow, bail};
use mfrm_linalg::{Cholesky, Symmetric, add_scaled, largest};

const MOST_STEPS: usize = 100;
const SMALL_STEP: f64 = 1e-10;

pub struct Whitening {
    centre: Vec<f64>,
    /// The SD of each ability, given the severities.
    sds: Vec<f64>,
    /// How each ability follows each of its raters, as `(person, rater, rate)`.
    links: Vec<(usize, usize, f64)>,
    /// Of the raters' information, with the abilities eliminated.
    raters: Cholesky,
}

impl Whitening {
    /// Finds the mode by Newton steps of at most one logit.
    pub fn at_mode(joint: &Joint) -> anyhow::Result<Self> {
        let mut effects = vec![0.0; joint.size()];
        for _ in 0..MOST_STEPS {
            let whitening = Self::at(joint, effects.clone())?;
            let mut step = whitening.effects(&whitening.pull(joint.with_gradient(&effects).1));
            add_scaled(&mut step, -1.0, &effects);
            if largest(&step) < SMALL_STEP {
                return Ok(whitening);
            }
            add_scaled(&mut effects, largest(&step).max(1.0).recip(), &step);
        }
        bail!("the joint mode was not found")
    }

    fn at(joint: &Joint, centre: Vec<f64>) -> anyhow::Result<Self> {
        let persons = joint.persons.len();
        let mut raters = Symmetric::zeros(joint.raters).scaled(0.0, joint.precision(persons));
        let (mut sds, mut links) = (Vec::new(), Vec::new());
        for (person, ratings) in joint.persons.iter().enumerate() {
            let mut own: Vec<(usize, f64)> = Vec::new();
            for &rating in ratings {
                let variance = joint.variance(rating, centre[person] - centre[persons + rating.rater]);
                match own.iter_mut().find(|link| link.0 == rating.rater) {
                    Some(link) => link.1 += variance,
                    None => own.push((rating.rater, variance)),
                }
            }
            let information = joint.precision(person) + own.iter().map(|link| link.1).sum::<f64>();
            for (place, &(rater, variance)) in own.iter().enumerate() {
                raters.add(rater, rater, variance);
                own[place..]
                    .iter()
                    .for_each(|other| raters.add(rater, other.0, -variance * other.1 / information));
                links.push((person, rater, variance / information));
            }
            sds.push(information.sqrt().recip());
        }
        let raters = raters.into_cholesky().map_err(|_| anyhow!("the joint density is not finite"))?;
        Ok(Self { centre, sds, links, raters })
    }

    pub fn effects(&self, position: &[f64]) -> Vec<f64> {
        let mut effects = position.to_vec();
        let (abilities, severities) = effects.split_at_mut(self.sds.len());
        self.raters.solve_upper(severities);
        abilities.iter_mut().zip(&self.sds).for_each(|(ability, sd)| *ability *= sd);
        self.links.iter().for_each(|&(person, rater, rate)| abilities[person] += rate * severities[rater]);
        add_scaled(&mut effects, 1.0, &self.centre);
        effects
    }

    /// A gradient in the effects, as one in the position.
    pub fn pull(&self, mut gradient: Vec<f64>) -> Vec<f64> {
        let (abilities, severities) = gradient.split_at_mut(self.sds.len());
        self.links.iter().for_each(|&(person, rater, rate)| severities[rater] += rate * abilities[person]);
        abilities.iter_mut().zip(&self.sds).for_each(|(ability, sd)| *ability *= sd);
        self.raters.solve_lower(severities);
        gradient
    }

    /// `log det R⁻¹`.
    pub fn log_volume(&self) -> f64 {
        self.sds.iter().map(|sd| sd.ln()).sum::<f64>() - 0.5 * self.raters.log_determinant()
    }
}
