//! The halos of one person's readings, given the person's total.
//!
//! Their mean passes for ability, and only their differences `d` shape the scores. The total says a little
//! about those too: its probability is close to `N(t; prior mean, prior variance + 1/V) / V`, where `t` is
//! the ability that expects the total at `d`, and `V` is the total's variance there. That varies slowly,
//! so a few Metropolis steps among draws of `d` from its population allow for it.

use crate::Stream;
use mfrm_estimate::CellCurves;
use mfrm_kernel::root::Search;

const PROPOSALS: usize = 6;
const MOST_STEPS: usize = 100;
/// After a Newton step of this many standard errors, the ability is near enough.
const LAST_STEP: f64 = 0.05;

#[derive(Clone, Debug)]
pub(crate) struct HaloGivenTotal {
    /// The reading of each rating.
    reading_of: Vec<usize>,
    readings: usize,
    halo_sd: f64,
    /// Of ability plus the mean halo.
    prior_mean: f64,
    prior_variance: f64,
}

impl HaloGivenTotal {
    /// For ratings by these `raters`, and the mean and SD of ability. Nothing if halo would change no draw.
    pub(crate) fn new(
        raters: impl Iterator<Item = u32> + Clone,
        (prior_mean, sd): (f64, f64),
        halo_sd: f64,
    ) -> Option<Self> {
        if halo_sd == 0.0 {
            return None;
        }
        let mut panel: Vec<u32> = raters.clone().collect();
        panel.sort_unstable();
        panel.dedup();
        let reading_of = raters.map(|rater| panel.partition_point(|&other| other < rater)).collect();
        let (readings, prior_variance) = (panel.len(), sd * sd + halo_sd * halo_sd / panel.len() as f64);
        (readings > 1).then_some(Self { reading_of, readings, halo_sd, prior_mean, prior_variance })
    }

    /// For each rating, its halo plus the ability that then expects the total. `near` expects it without halo.
    pub(crate) fn draw(
        &self,
        curves: &CellCurves,
        cells: &[u32],
        (total, near): (usize, f64),
        categories: usize,
        stream: &mut Stream,
    ) -> Vec<f64> {
        let (mut halos, mut scratch) = (vec![0.0; self.readings], vec![0.0; categories]);
        let (mut kept, mut kept_weight) = (vec![near; cells.len()], f64::NEG_INFINITY);
        for _ in 0..PROPOSALS {
            halos.fill_with(|| self.halo_sd * stream.normal());
            let mean = halos.iter().sum::<f64>() / self.readings as f64;
            let seen = |ability: f64| {
                self.reading_of.iter().map(|&reading| halos[reading] - mean).map(move |halo| ability + halo)
            };
            let (mut ability, mut variance, mut search) = (near, 0.0, Search::default());
            for _ in 0..MOST_STEPS {
                let mut residual = total as f64;
                variance = 0.0;
                for (&cell, seen) in cells.iter().zip(seen(ability)) {
                    let moments = curves.at(cell as usize, seen, seen.exp(), &mut scratch);
                    (residual, variance) = (residual - moments.mean, variance + moments.variance);
                }
                if search.newton(&mut ability, residual, variance, LAST_STEP / variance.max(1.0).sqrt()) {
                    break;
                }
            }
            let spread = self.prior_variance + variance.recip();
            let log_weight =
                -0.5 * ((ability - self.prior_mean).powi(2) / spread + spread.ln()) - variance.ln();
            if stream.uniform().ln() < log_weight - kept_weight {
                kept.iter_mut().zip(seen(ability)).for_each(|(kept, seen)| *kept = seen);
                kept_weight = log_weight;
            }
        }
        kept
    }
}
