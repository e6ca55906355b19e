//! How far each rater's statistics are from the panel's, and how far chance would take them.

use super::bundles::Part;
use super::panel::{Both, Panel, RaterSums};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_simulate::Stream;
use mfrm_table::{Cancelled, Reason};
use std::ops::Range;

/// The chance that any rater is flagged when the model is true.
pub(super) const FAMILYWISE_ERROR: f64 = 0.05;
/// A rater needs this many ratings that could have been otherwise.
const LEAST_RATINGS: u32 = 10;
/// A statistic with less variance than this hardly ever moves.
const LEAST_VARIANCE: f64 = 1e-3;
/// Outside this range a gamma curve describes a tail worse than a less skewed one does.
const SKEWNESS: (f64, f64) = (-0.3, 3.0);

/// One statistic of one rater, less its share of the panel's.
#[derive(Clone, Copy)]
pub(super) struct Deviation {
    pub(super) observed: f64,
    sd: f64,
    skewness: f64,
    share: f64,
    /// How much wider than the model's its range must be, for this panel.
    widening: f64,
}

pub(super) type Deviations = [Result<Deviation, Reason>; 2];

/// The first three powers of each statistic, summed with weights.
type Powers = [Both; 3];

/// One statistic of one rater, summed over persons.
#[derive(Clone, Copy, Default)]
struct StatisticSums {
    observed: f64,
    variance: f64,
    third_cumulant: f64,
    persons: f64,
    /// The squares of the persons' contributions.
    squares: f64,
    /// The latest person, and their contribution so far.
    latest: Option<(usize, f64)>,
}

/// Every rater's deviations, with their exact variance and skewness given the bundles' totals.
pub(super) fn deviations(panel: &Panel) -> Result<Vec<Deviations>, Cancelled> {
    let sums = sums(panel)?;
    let [inconsistency, middle_use] = [0, 1].map(|side| {
        let own = || sums.iter().map(|both| &both[side]);
        let (observed, variance) =
            own().fold((0.0, 0.0), |whole, own| (whole.0 + own.observed, whole.1 + own.variance));
        let widening = widening(own());
        let deviation = |(own, rater): (&StatisticSums, &RaterSums)| {
            let share = own.variance / variance;
            if rater.count < LEAST_RATINGS as usize {
                Err(Reason::TooFewRatings { found: rater.count as u32, needed: LEAST_RATINGS })
            } else if own.variance < LEAST_VARIANCE {
                Err(Reason::ZeroVariance)
            } else if own.variance * (1.0 - share) < LEAST_VARIANCE {
                Err(Reason::TooFewLevels { found: 1, needed: 2 })
            } else {
                let skewness = (own.third_cumulant / own.variance.powf(1.5)).clamp(SKEWNESS.0, SKEWNESS.1);
                let sd = (own.variance * (1.0 - share)).sqrt();
                Ok(Deviation { observed: own.observed - share * observed, sd, skewness, share, widening })
            }
        };
        own().zip(&panel.raters).map(deviation).collect::<Vec<_>>()
    });
    Ok(inconsistency.into_iter().zip(middle_use).map(Deviations::from).collect())
}

/// Real raters' statistics vary more than the model says: it may lack halo, and persons are uneven across the
/// criteria. The median rater's excess, from person to person, widens every range.
fn widening<'a>(raters: impl Iterator<Item = &'a StatisticSums>) -> f64 {
    let ratio = |own: &StatisticSums| {
        (own.squares * own.persons - own.observed.powi(2)) / ((own.persons - 1.0) * own.variance)
    };
    let mut ratios: Vec<f64> =
        raters.filter(|own| own.persons > 1.0 && own.variance >= LEAST_VARIANCE).map(ratio).collect();
    ratios.sort_unstable_by(f64::total_cmp);
    ratios.get(ratios.len().saturating_sub(1) / 2).map_or(1.0, |median| median.max(1.0).sqrt())
}

fn sums(panel: &Panel) -> Result<Vec<[StatisticSums; 2]>, Cancelled> {
    let mut sums = vec![[StatisticSums::default(); 2]; panel.raters.len()];
    let mut probabilities = vec![0.0; panel.fit.ratings().scale().categories()];
    let (mut contributions, mut rows) = (Vec::new(), [Vec::new(), Vec::new()]);
    panel.bundles.for_each(&panel.curves, |bundle| {
        for part in bundle.parts {
            panel.contributions(part, &mut probabilities, &mut contributions);
            let seen =
                |rating: usize| contributions[rating * part.width + usize::from(part.categories[rating])];
            let mut start = 0;
            for own in part.cells.chunk_by(|&a, &b| panel.rater_of(a) == panel.rater_of(b)) {
                let ratings = start..start + own.len();
                // Contributions have mean zero, so these moments are cumulants, and add.
                let [_, second, third] = moments(part, &contributions, ratings.clone(), &mut rows);
                for (side, sums) in sums[panel.rater_of(own[0])].iter_mut().enumerate() {
                    let observed = ratings.clone().map(|rating| seen(rating)[side]).sum();
                    sums.add(bundle.person, observed, second[side], third[side]);
                }
                start = ratings.end;
            }
        }
        panel.observer.check()
    })?;
    Ok(sums)
}

impl StatisticSums {
    /// A person's bundles come one after another.
    #[inline]
    fn add(&mut self, person: usize, observed: f64, variance: f64, third_cumulant: f64) {
        let earlier = self.latest.filter(|latest| latest.0 == person).map(|latest| latest.1);
        self.persons += f64::from(earlier.is_none());
        let earlier = earlier.unwrap_or(0.0);
        self.squares += observed * (observed + 2.0 * earlier);
        self.latest = Some((person, earlier + observed));
        self.observed += observed;
        self.variance += variance;
        self.third_cumulant += third_cumulant;
    }
}

/// The moments of the summed contributions of some neighbouring ratings, by a recursion over what is left of the total.
#[inline]
fn moments(
    Part { split, width, .. }: &Part,
    contributions: &[Both],
    ratings: Range<usize>,
    [later, current]: &mut [Vec<Powers>; 2],
) -> Powers {
    later.clear();
    later.resize(split.given.total() + 1, Powers::default());
    for rating in ratings.clone().rev() {
        let (weights, after, own) =
            (split.given.weights(rating), split.given.after(rating + 1), &contributions[rating * width..]);
        current.clear();
        current.resize(split.given.total() + 1, Powers::default());
        let reachable =
            |&rest: &usize| split.before(rating)[rest] > 0.0 && split.given.after(rating)[rest] > 0.0;
        for rest in (0..=split.given.total()).filter(reachable) {
            let mut sums = Powers::default();
            for (category, (weight, own)) in weights.iter().zip(own).enumerate().take(rest + 1) {
                let (mass, [first, second, third]) = (after[rest - category], later[rest - category]);
                for side in 0..2 {
                    let (added, lifted) = (own[side], own[side] * mass + first[side]);
                    sums[0][side] += weight * lifted;
                    sums[1][side] += weight * (added * (lifted + first[side]) + second[side]);
                    sums[2][side] += weight
                        * (added * (added * (lifted + 2.0 * first[side]) + 3.0 * second[side]) + third[side]);
                }
            }
            current[rest] = sums;
        }
        std::mem::swap(later, current);
    }
    let weighted = || later.iter().zip(split.before(ratings.start));
    [0, 1, 2].map(|power| {
        [0, 1].map(|side| {
            weighted().map(|(own, weight)| own[power][side] * weight).sum::<f64>() / split.normaliser
        })
    })
}

/// The normal score that the largest of independent tests passes with the familywise chance.
pub(super) fn critical_by_moments(deviations: &[Deviations]) -> f64 {
    let tests = deviations.iter().flatten().flatten().count();
    normal_quantile((1.0 - FAMILYWISE_ERROR).powf(1.0 / tests as f64))
}

/// The same, from the largest normal score of each simulated data set.
pub(super) fn critical_by_simulation(
    panel: &Panel,
    deviations: &[Deviations],
    replicates: usize,
    seed: u64,
) -> Result<f64, Cancelled> {
    let stage = panel.observer.stage("flag_ranges", Some(panel.bundles.ratings() as u64));
    let (mut sums, mut stream) = (vec![[0.0; 2]; deviations.len() * replicates], Stream::new(seed, 0));
    let mut probabilities = vec![0.0; panel.fit.ratings().scale().categories()];
    let (mut contributions, mut unshared, mut rests) = (Vec::new(), vec![0; replicates], vec![0; replicates]);
    panel.bundles.for_each(&panel.curves, |bundle| {
        unshared.fill(bundle.total);
        for (position, part) in bundle.parts.iter().enumerate() {
            panel.contributions(part, &mut probabilities, &mut contributions);
            for (unshared, rest) in unshared.iter_mut().zip(&mut rests) {
                *rest = bundle.draw_total(position, *unshared, &mut stream);
                *unshared -= *rest;
            }
            for (rating, (&cell, own)) in part.cells.iter().zip(contributions.chunks(part.width)).enumerate()
            {
                let is_last = rating + 1 == part.cells.len();
                for (sum, rest) in sums[panel.rater_of(cell) * replicates..].iter_mut().zip(&mut rests) {
                    let category =
                        if is_last { *rest } else { part.split.given.draw(rating, *rest, stream.uniform()) };
                    *rest -= category;
                    *sum = [sum[0] + own[category][0], sum[1] + own[category][1]];
                }
            }
        }
        stage.advance(bundle.ratings as u64)
    })?;
    let largest = |replicate: usize| {
        let own = || sums[replicate..].iter().step_by(replicates);
        let scores = (0..2).flat_map(|side| {
            let whole: f64 = own().map(|sum| sum[side]).sum();
            let tested =
                own().zip(deviations).filter_map(move |(sum, both)| Some((sum[side], both[side].ok()?)));
            tested.map(move |(sum, deviation)| deviation.normal_score(sum - deviation.share * whole))
        });
        panel.observer.check().map(|()| scores.fold(f64::NEG_INFINITY, f64::max))
    };
    let mut largest: Vec<f64> = (0..replicates).map(largest).collect::<Result<_, _>>()?;
    largest.sort_unstable_by(f64::total_cmp);
    // Where raters' statistics can only move together, every deviation is rounding error. None of that is a flag.
    let critical = largest[replicates - (FAMILYWISE_ERROR * (replicates + 1) as f64) as usize];
    Ok(critical.max(normal_quantile(1.0 - FAMILYWISE_ERROR)))
}

impl Deviation {
    /// The observed deviation in SDs.
    pub(super) fn size(&self) -> f64 {
        (self.observed / (self.widening * self.sd)).abs()
    }

    /// The deviation that has a given normal score.
    pub(super) fn at(&self, score: f64) -> f64 {
        let sixth = self.skewness / 6.0;
        let lifted = score - sixth;
        self.widening * self.sd * lifted * (1.0 + sixth * lifted + (sixth * lifted).powi(2) / 3.0)
    }

    /// Wilson and Hilferty's, for the gamma curve with these moments; written so that no skewness is no special case.
    fn normal_score(&self, deviation: f64) -> f64 {
        let size = deviation / self.sd;
        let root = (1.0 + self.skewness * size / 2.0).cbrt();
        3.0 * size / (1.0 + root + root * root) + self.skewness / 6.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_scores_follow_the_chi_square_and_invert() {
        // Chi-square on 10 degrees of freedom has its upper 5% point at 18.307.
        let deviation =
            Deviation { observed: 0.0, sd: 20f64.sqrt(), skewness: 0.8f64.sqrt(), share: 0.0, widening: 1.0 };
        assert!((deviation.normal_score(8.307) - 1.645).abs() < 0.005);
        assert!((deviation.at(deviation.normal_score(8.307)) - 8.307).abs() < 1e-12);
    }
}
