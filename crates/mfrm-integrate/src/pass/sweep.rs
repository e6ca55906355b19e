//! What a reverse sweep differentiates, as slopes in each block's log-normaliser, mean and variance.

use super::tables::Tables;
use crate::Detail;
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::{Real, Vector};

#[derive(Clone, Copy)]
pub(super) enum Sweep<'a, D> {
    /// The log-likelihood, with any Laplace term.
    Objective(Detail<'a>),
    /// Minus the score of the SD of ability, at fixed posterior weights.
    Ability,
    /// The same for the SD of halo, which has this value.
    Halo(D),
}

impl<D: Real> Sweep<'_, D> {
    /// Fills in one block's slopes over the touched vectors.
    #[inline(always)]
    pub(super) fn slopes<V: Vector<Scalar = D>>(
        self,
        tables: &Tables<V>,
        place: u32,
        slopes: &mut [Moments<V>],
    ) {
        let (zero, span, block) = (tables.zero, &tables.touched, &tables.batch.blocks[place as usize]);
        let mass = &tables.rows.mass.part(place, span)[..slopes.len()];
        match self {
            Self::Objective(Detail::Corrected(correction)) => {
                let (variance, skew) = correction.of_rater(block.rater as usize);
                let (normaliser_tilt, mean_tilt) =
                    (tables.rows.normaliser_tilt.part(place, span), tables.rows.mean_tilt.part(place, span));
                for (vector, slope) in slopes.iter_mut().enumerate() {
                    slope.log_normaliser = zero - mass[vector] - normaliser_tilt[vector];
                    slope.mean = mean_tilt[vector].plus_times(mass[vector], skew);
                    slope.variance = mass[vector].times(-0.5 * variance);
                }
            }
            Self::Objective(_) => {
                for (slope, &mass) in slopes.iter_mut().zip(mass) {
                    *slope = Moments { log_normaliser: zero - mass, mean: zero, variance: zero };
                }
            }
            Self::Ability => {
                for ((slope, &mass), at) in slopes.iter_mut().zip(mass).zip(&tables.nodes.at[span.start..]) {
                    *slope = Moments { log_normaliser: zero, mean: mass * zero.load(at), variance: zero };
                }
            }
            Self::Halo(sd) => {
                for ((slope, &mass), &mean) in
                    slopes.iter_mut().zip(mass).zip(tables.rows.means.part(place, span))
                {
                    let (weight, residual) = (mass * zero.splat(sd), zero.splat(block.total.into()) - mean);
                    *slope = Moments {
                        log_normaliser: zero,
                        mean: (weight * residual).times(2.0),
                        variance: weight,
                    };
                }
            }
        }
    }
}
