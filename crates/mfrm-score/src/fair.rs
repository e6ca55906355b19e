//! Measures in the file's own units.

use crate::ScoreError;
use crate::locate::falling_root;
use mfrm_design::limits::CATEGORIES;
use mfrm_design::{FacetId, Scale};
use mfrm_estimate::{Fit, Target};
use mfrm_kernel::Steps;
use mfrm_table::Stat;

/// Fair averages: the expected score, in the file's units, with one person or level at its measure
/// and every other facet at the mean of its levels that have one.
///
/// Under partial credit it is the mean over the scales, except for a partial credit level, which has
/// its own scale alone. An interaction is left out.
#[derive(Clone, Debug)]
pub struct FairAverages {
    scale: Scale,
    scales: Vec<Steps>,
    /// The scales that have a measure.
    active: Vec<usize>,
    partial_credit: Option<FacetId>,
    /// The mean measure of each facet, but zero for the one whose measures lie in the steps.
    means: Vec<f64>,
}

impl FairAverages {
    /// The fair averages of a fit by any method.
    pub fn new(fit: &Fit) -> Self {
        let layout = fit.layout();
        let partial_credit = layout.partial_credit();
        let mean = |facet| if partial_credit == Some(facet) { 0.0 } else { mean_measure(fit, facet) };
        Self {
            scale: fit.ratings().scale().clone(),
            scales: fit.scales(),
            active: partial_credit.map_or(vec![0], |facet| layout.active_levels(facet).collect()),
            partial_credit,
            means: layout.facets().map(mean).collect(),
        }
    }

    /// The fair average of a person with this ability.
    pub fn of_person(&self, ability: f64) -> f64 {
        self.scale.score(self.moments(&self.active, ability - self.offset()).0)
    }

    /// The fair average of a level with this measure, for a person of `mean_ability`.
    pub fn of_level(&self, facet: FacetId, level: usize, measure: f64, mean_ability: f64) -> Stat {
        let predictor = mean_ability - self.offset();
        let (category, _) = if self.partial_credit == Some(facet) {
            self.moments(&[level], predictor)
        } else {
            self.moments(&self.active, predictor + self.means[facet.0] - measure)
        };
        Stat::new(self.scale.score(category))
    }

    /// The ability whose fair average is `score`.
    ///
    /// # Errors
    /// No ability has that fair average.
    pub fn ability_at(&self, score: f64) -> Result<f64, ScoreError> {
        let ranges = self.active.iter().map(|&scale| self.scales[scale].range());
        let ends = ranges.fold([0, 0], |[lowest, highest], (bottom, top)| [lowest + bottom, highest + top]);
        let [lowest, highest] = ends.map(|sum| self.scale.score(sum as f64 / self.active.len() as f64));
        let gap = |predictor| {
            let (mean, variance) = self.moments(&self.active, predictor);
            (self.scale.category(score) - mean, variance)
        };
        let root = (lowest < score && score < highest).then(|| falling_root(0.0, 1e-12, gap)).flatten();
        Ok(root.ok_or(ScoreError::CutOutOfRange { cut: score, lowest, highest })? + self.offset())
    }

    fn offset(&self) -> f64 {
        self.means.iter().sum()
    }

    /// The expected category and its slope, as means over some scales.
    fn moments(&self, scales: &[usize], predictor: f64) -> (f64, f64) {
        let (mut mean, mut variance, mut scratch) = (0.0, 0.0, [0.0; CATEGORIES]);
        let power = predictor.exp();
        for &scale in scales {
            let moments = self.scales[scale].distribution(predictor, power, predictor.abs(), &mut scratch);
            mean += moments.mean;
            variance += moments.variance;
        }
        (mean / scales.len() as f64, variance / scales.len() as f64)
    }
}

/// The mean of a facet's levels that have a measure.
pub(crate) fn mean_measure(fit: &Fit, facet: FacetId) -> f64 {
    let levels = fit.layout().active_levels(facet);
    let measures = levels.clone().filter_map(|level| fit.estimate_of(Target::Level(facet, level)).value());
    measures.sum::<f64>() / levels.count().max(1) as f64
}
