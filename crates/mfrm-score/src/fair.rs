//! Measures in the file's own units, as FACETS gives them. A person's fair mark is another thing: see `marks`.

use mfrm_design::{FacetId, Scale};
use mfrm_estimate::Fit;
use mfrm_kernel::Steps;
use mfrm_model::{HaloRule, Mix, Probe, Term};
use mfrm_table::Stat;

/// FACETS's Fair(M) averages: the expected score, in the file's units, with one person or level at its measure
/// and every other facet at the mean of its levels that have one.
///
/// Under partial credit it is the mean over the scales, except for a partial credit level, which has
/// its own scale alone. An interaction is left out, and any halo is averaged over.
#[derive(Clone, Debug)]
pub struct FairAverages {
    scale: Scale,
    scales: Vec<Steps>,
    halo: Option<HaloRule>,
    /// The scales that have a measure.
    active: Vec<usize>,
    partial_credit: Option<FacetId>,
    /// The mean measure of each facet, but zero for the one whose measures lie in the steps.
    means: Vec<f64>,
}

impl FairAverages {
    /// The fair averages of a fit by any method.
    pub fn new(fit: &Fit) -> Self {
        let (layout, parameters) = (fit.layout(), fit.parameters());
        let partial_credit = layout.partial_credit();
        let mean = |facet: FacetId| {
            if partial_credit == Some(facet) { 0.0 } else { parameters.facets[facet.0].mean_and_sd().0 }
        };
        Self {
            scale: fit.ratings().scale().clone(),
            scales: fit.scales(),
            halo: HaloRule::new(fit.halo_sd().value().unwrap_or(0.0), &parameters.scales),
            active: partial_credit.map_or(vec![0], |facet| layout.active_levels(facet).collect()),
            partial_credit,
            means: layout.facets().map(mean).collect(),
        }
    }

    /// The fair average of a person with this ability.
    pub fn of_person(&self, ability: f64) -> f64 {
        self.scale.score(self.mean(&self.active, ability - self.offset()))
    }

    /// The fair average of a level with this measure, for a person of `mean_ability`.
    pub fn of_level(&self, facet: FacetId, level: usize, measure: f64, mean_ability: f64) -> Stat {
        let predictor = mean_ability - self.offset();
        let category = if self.partial_credit == Some(facet) {
            self.mean(&[level], predictor)
        } else {
            self.mean(&self.active, predictor + self.means[facet.0] - measure)
        };
        Stat::new(self.scale.score(category))
    }

    fn offset(&self) -> f64 {
        self.means.iter().sum()
    }

    /// The expected category, as a mean over some scales.
    fn mean(&self, scales: &[usize], predictor: f64) -> f64 {
        let term = |&scale: &usize| (Term::new(&self.scales[scale], 0.0), (scales.len() as f64).recip());
        let mix = Mix { terms: scales.iter().map(term).collect(), ..Mix::over(self.halo) };
        mix.at(Probe::new().move_to(predictor)).value
    }
}
