//! What to simulate, and the limits on it.

use crate::error::check_values;
use crate::{Design, SimulateError, Stream};
use mfrm_design::limits;
use serde::{Deserialize, Serialize};

/// No scale of logits is wider than this.
const WIDEST: f64 = 30.0;
/// A gamma distribution of this shape has skewness √2.
const GAMMA_SHAPE: usize = 2;
/// The fewest whole degrees of freedom at which Student's t has a variance.
const T_DEGREES: usize = 3;

/// A design and a generating model. Change what you need of the default, then [`generate`](Self::generate).
///
/// Sizes and effects are in logits, within ±30, and shares are from 0 to 1. The default is the design of
/// mfrmr's coverage study, with nothing planted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Simulation {
    /// Who marks whom. Default: rotating.
    pub design: Design,
    /// The number of persons. Default: 240.
    pub persons: usize,
    /// The number of raters. Default: 6.
    pub raters: usize,
    /// How many raters mark each person, unless the design is crossed. Default: 2.
    pub raters_per_person: usize,
    /// The number of levels of the facet `criterion`. Default: 3.
    pub criteria: usize,
    /// The number of categories, scored from 0. Default: 3.
    pub categories: usize,
    /// The mean of ability. Default: 0.
    pub person_mean: f64,
    /// The SD of ability. Default: 1.3.
    pub person_sd: f64,
    /// The SD of the population of raters, whose mean is zero. The panel drawn is not centred. Default: 0.7.
    pub rater_sd: f64,
    /// The shape of that population. Default: normal.
    pub rater_distribution: RaterDistribution,
    /// One severity for each rater, in place of draws from the population. Default: none.
    pub severities: Option<Vec<f64>>,
    /// The criteria are evenly spaced from minus this to plus this. Default: 0.3.
    pub item_spread: f64,
    /// The distance between neighbouring steps, which sum to zero. Default: 1.2.
    pub step_spacing: f64,
    /// The SD by which each criterion's steps depart from the shared ones, before they are centred again.
    /// Default: 0, a rating scale.
    pub partial_credit: f64,
    /// What is added to the severity of the first rater. Default: 0.
    pub severe_rater: f64,
    /// How strongly the first rater is given the weakest persons: the correlation between ability and
    /// the ranking by which their persons are chosen. Default: 0.
    pub weak_candidates: f64,
    /// How many raters are erratic. They are the last ones. Default: 0.
    pub erratic_raters: usize,
    /// The share of an erratic rater's scores that fall in any category with equal chance. Default: 0.5.
    pub erratic_share: f64,
    /// How many raters favour the middle of the scale. They come before the erratic ones. Default: 0.
    pub central_raters: usize,
    /// What is added to the spacing of a central rater's steps. Default: 2.
    pub central_spacing: f64,
    /// How many raters show halo. They come before the central ones. Default: 0.
    pub halo_raters: usize,
    /// The share of a halo rater's later criteria that repeat their score on the first. Default: 0.8.
    pub halo_share: f64,
    /// How much stricter the first rater is on the first criterion than their measures say. Default: 0.
    pub interaction: f64,
    /// The number of levels of the person factor `group`, equal in size and assigned at random.
    /// Default: 0, which gives no factor, or two groups if an option below is set.
    pub groups: usize,
    /// How much more able the last group is than the others. This is no DIF. Default: 0.
    pub group_difference: f64,
    /// Uniform DIF: how much harder the first criterion is for the last group. Default: 0.
    pub dif: f64,
    /// Non-uniform DIF: what is added to the slope of ability, 1, on the first criterion in the last group.
    /// Default: 0.
    pub dif_slope: f64,
}

/// The shape of a population of raters. Each has mean zero and the SD that is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RaterDistribution {
    /// What a shared fit assumes.
    #[default]
    Normal,
    /// A gamma distribution of shape 2, with its long tail on the severe side.
    Skewed,
    /// Student's t on 3 degrees of freedom.
    HeavyTailed,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            design: Design::default(),
            persons: 240,
            raters: 6,
            raters_per_person: 2,
            criteria: 3,
            categories: 3,
            person_mean: 0.0,
            person_sd: 1.3,
            rater_sd: 0.7,
            rater_distribution: RaterDistribution::default(),
            severities: None,
            item_spread: 0.3,
            step_spacing: 1.2,
            partial_credit: 0.0,
            severe_rater: 0.0,
            weak_candidates: 0.0,
            erratic_raters: 0,
            erratic_share: 0.5,
            central_raters: 0,
            central_spacing: 2.0,
            halo_raters: 0,
            halo_share: 0.8,
            interaction: 0.0,
            groups: 0,
            group_difference: 0.0,
            dif: 0.0,
            dif_slope: 0.0,
        }
    }
}

impl Simulation {
    /// Checks the options, without drawing anything.
    ///
    /// # Errors
    /// An option is out of range or does not suit the others, or the design has too many ratings.
    pub fn check(&self) -> Result<(), SimulateError> {
        self.check_ranges()?;
        self.check_needs()?;
        self.severities.iter().try_for_each(|given| check_values("severities", given, self.raters))?;
        let ratings = self.persons as u64 * self.panel() as u64 * self.criteria as u64;
        if ratings > limits::RATINGS as u64 {
            return Err(SimulateError::TooManyRatings { ratings, limit: limits::RATINGS });
        }
        Ok(())
    }

    /// How many raters mark each person.
    pub(crate) fn panel(&self) -> usize {
        if self.design == Design::Crossed { self.raters } else { self.raters_per_person }
    }

    pub(crate) fn group_count(&self) -> usize {
        if self.groups == 0 && self.groups_differ() { 2 } else { self.groups }
    }

    fn groups_differ(&self) -> bool {
        [self.group_difference, self.dif, self.dif_slope] != [0.0; 3]
    }

    fn check_ranges(&self) -> Result<(), SimulateError> {
        let count = |option, value: usize, lowest: usize, highest: usize| {
            (option, value as f64, lowest as f64, highest as f64)
        };
        let size = |option, value| (option, value, 0.0, WIDEST);
        let effect = |option, value| (option, value, -WIDEST, WIDEST);
        let share = |option, value| (option, value, 0.0, 1.0);
        let ranges = [
            count("persons", self.persons, 1, limits::RATINGS),
            count("raters", self.raters, 1, limits::LEVELS),
            count("raters-per-person", self.panel(), 1, self.raters),
            count("criteria", self.criteria, 1, limits::LEVELS),
            count("categories", self.categories, 2, limits::CATEGORIES),
            count("erratic-raters", self.erratic_raters, 0, self.raters),
            count("central-raters", self.central_raters, 0, self.raters.saturating_sub(self.erratic_raters)),
            count(
                "halo-raters",
                self.halo_raters,
                0,
                self.raters.saturating_sub(self.erratic_raters).saturating_sub(self.central_raters),
            ),
            count("groups", self.group_count(), 0, self.persons.min(limits::LEVELS)),
            size("person-sd", self.person_sd),
            size("rater-sd", self.rater_sd),
            size("item-spread", self.item_spread),
            size("step-spacing", self.step_spacing),
            size("partial-credit", self.partial_credit),
            size("central-spacing", self.central_spacing),
            effect("person-mean", self.person_mean),
            effect("severe-rater", self.severe_rater),
            effect("interaction", self.interaction),
            effect("group-difference", self.group_difference),
            effect("dif", self.dif),
            effect("dif-slope", self.dif_slope),
            share("weak-candidates", self.weak_candidates),
            share("erratic-share", self.erratic_share),
            share("halo-share", self.halo_share),
        ];
        let given = self.severities.iter().flatten().map(|&severity| effect("severities", severity));
        let mut ranges = ranges.into_iter().chain(given);
        match ranges.find(|&(_, value, lowest, highest)| !(lowest..=highest).contains(&value)) {
            Some((option, value, lowest, highest)) => {
                Err(SimulateError::OutOfRange { option, value, lowest, highest })
            }
            None => Ok(()),
        }
    }

    /// An effect that could not show in the ratings is refused, so that nobody studies its absence by mistake.
    fn check_needs(&self) -> Result<(), SimulateError> {
        let (weak, panel) = (self.design == Design::WeaklyLinked, self.panel());
        let (one_criterion, one_step) = (self.criteria == 1, self.categories == 2);
        let faults = [
            (weak && panel < 2, "a weakly linked design", "--raters-per-person 2 or more"),
            (
                weak && self.raters < 2 * panel,
                "a weakly linked design",
                "twice as many raters as each person has",
            ),
            (weak && self.persons < 2, "a weakly linked design", "2 persons or more"),
            (
                self.weak_candidates > 0.0 && panel == self.raters,
                "--weak-candidates",
                "a design in which no rater marks everyone",
            ),
            (self.partial_credit > 0.0 && one_step, "--partial-credit", "3 categories or more"),
            (self.central_raters > 0 && one_step, "--central-raters", "3 categories or more"),
            (self.halo_raters > 0 && one_criterion, "--halo-raters", "2 criteria or more"),
            (self.interaction != 0.0 && one_criterion, "--interaction", "2 criteria or more"),
            (self.dif != 0.0 && one_criterion, "--dif", "2 criteria or more"),
            (self.groups_differ() && self.groups == 1, "a difference between groups", "--groups 2 or more"),
        ];
        match faults.into_iter().find(|fault| fault.0) {
            Some((_, what, needs)) => Err(SimulateError::Needs { what, needs }),
            None => Ok(()),
        }
    }
}

impl RaterDistribution {
    /// A draw with mean 0 and SD 1.
    pub(crate) fn draw(self, stream: &mut Stream) -> f64 {
        let mut chi_square = |degrees: usize| (0..degrees).map(|_| stream.normal().powi(2)).sum::<f64>();
        match self {
            Self::Normal => stream.normal(),
            Self::Skewed => {
                let shape = GAMMA_SHAPE as f64;
                (chi_square(2 * GAMMA_SHAPE) / 2.0 - shape) / shape.sqrt()
            }
            Self::HeavyTailed => ((T_DEGREES - 2) as f64 / chi_square(T_DEGREES)).sqrt() * stream.normal(),
        }
    }
}
