//! The shift in logits that brings some ratings to their observed total.

use super::terms::BiasTerm;
use crate::Residuals;
use mfrm_kernel::Steps;
use mfrm_kernel::root::falling_root;
use mfrm_table::{Cancelled, Label, Reason, Stage, Stat};

/// An extreme total is moved this far inward, in categories, so that it has a finite bias.
const INWARD: f64 = 0.3;

/// A rating with its level on each side, and what has been added to its predictor.
pub(super) struct Member {
    pub(super) levels: [u32; 2],
    pub(super) rating: u32,
    pub(super) shift: f64,
}

/// The ratings of one level or one pair of levels. Shifting a rating multiplies the probability of
/// category `k` by `exp(k shift)`, which at a given ability is the same as adding to the predictor.
pub(super) struct SharedShift<'a> {
    residuals: &'a Residuals,
    width: usize,
    /// `width` probabilities for each rating.
    probabilities: Vec<f64>,
    categories: Vec<f64>,
    /// The least and the greatest possible total.
    range: (f64, f64),
    /// A scale whose probabilities are the powers of `exp(shift)`, scaled so that they cannot overflow.
    powers: Steps,
}

impl<'a> SharedShift<'a> {
    pub(super) fn new(residuals: &'a Residuals) -> Self {
        let width = residuals.fit().ratings().scale().categories();
        let powers = Steps::from_steps(&vec![0.0; width - 1]);
        Self {
            residuals,
            width,
            probabilities: Vec::new(),
            categories: Vec::new(),
            range: (0.0, 0.0),
            powers,
        }
    }

    pub(super) fn load(&mut self, members: &[Member]) {
        self.probabilities.clear();
        self.categories.clear();
        self.range = (0.0, 0.0);
        let (mut scratch, mut powers) = (vec![0.0; self.width], vec![0.0; self.width]);
        for member in members {
            let response = self.residuals.response(member.rating as usize).expect("members have residuals");
            self.powers.moments(member.shift, &mut powers);
            let own = self.residuals.probabilities(&response, &mut scratch).iter().zip(&powers);
            self.probabilities.extend(own.map(|(probability, power)| probability * power));
            self.categories.push(response.category as f64);
            self.probabilities.resize(self.categories.len() * self.width, 0.0);
            let (lowest, highest) = self.residuals.steps(response.cell).range();
            self.range = (self.range.0 + lowest as f64, self.range.1 + highest as f64);
        }
    }

    /// The mean and variance of each rating after a further shift.
    fn moments(&self, shift: f64) -> impl Iterator<Item = (f64, f64)> {
        let mut powers = vec![0.0; self.width];
        self.powers.moments(shift, &mut powers);
        self.probabilities.chunks(self.width).map(move |own| {
            let mut sums = [0.0; 3];
            for (category, (probability, power)) in own.iter().zip(&powers).enumerate() {
                let (weight, category) = (probability * power, category as f64);
                sums =
                    [sums[0] + weight, sums[1] + weight * category, sums[2] + weight * category * category];
            }
            let mean = sums[1] / sums[0];
            (mean, sums[2] / sums[0] - mean * mean)
        })
    }

    fn totals(&self, shift: f64) -> (f64, f64) {
        self.moments(shift).fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
    }

    /// The shift that gives the observed total, and whether that total is extreme.
    fn solve(&self) -> (f64, bool) {
        let total: f64 = self.categories.iter().sum();
        let target = total.max(self.range.0 + INWARD).min(self.range.1 - INWARD);
        let shift = falling_root(0.0, 1e-10, |shift| {
            let (expected, variance) = self.totals(shift);
            (target - expected, variance)
        });
        (shift.unwrap_or(f64::NAN), target != total)
    }

    /// Shifts the ratings of each level of one side so that their total is as expected.
    pub(super) fn absorb(
        &mut self,
        members: &mut [Member],
        side: usize,
        stage: &Stage,
    ) -> Result<(), Cancelled> {
        members.sort_unstable_by_key(|member| (member.levels[side], member.rating));
        for members in members.chunk_by_mut(|a, b| a.levels[side] == b.levels[side]) {
            self.load(members);
            let shift = Stat::new(self.solve().0).value().unwrap_or(0.0);
            members.iter_mut().for_each(|member| member.shift += shift);
            stage.advance(members.len() as u64)?;
        }
        Ok(())
    }

    /// The term of the `members` that were loaded last.
    pub(super) fn term(&self, members: &[Member], [first, second]: [Label; 2]) -> BiasTerm {
        let (scale, count) = (self.residuals.fit().ratings().scale(), self.categories.len());
        let in_scores = |total: f64| count as f64 * scale.value(0) + total * scale.spacing();
        let (shift, extreme) = self.solve();
        let (mut squares, mut standardized, mut variances) = (0.0, 0.0, 0.0);
        for ((mean, variance), category) in self.moments(shift).zip(&self.categories) {
            squares += (category - mean).powi(2);
            standardized += (category - mean).powi(2) / variance;
            variances += variance;
        }
        // One rating is fitted exactly by its own shift.
        let left = |value: f64| {
            if count > 1 { Stat::new(value) } else { Reason::TooFewRatings { found: 1, needed: 2 }.into() }
        };
        // The readings' halos have taken up part of any bias, in proportion to the residual that is left.
        let halo_error = self.residuals.halo_error(members.iter().map(|member| member.rating as usize));
        let (observed, expected) = (self.categories.iter().sum::<f64>(), self.totals(0.0).0);
        BiasTerm {
            first,
            second,
            count,
            observed: in_scores(observed),
            expected: in_scores(expected),
            bias: Stat::new(shift + halo_error * (observed - expected)),
            se: Stat::new((variances.recip() + halo_error).sqrt()),
            infit: left(squares / variances),
            outfit: left(standardized / count as f64),
            extreme,
        }
    }
}
