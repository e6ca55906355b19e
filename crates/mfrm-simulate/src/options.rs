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

/// Declares `Simulation` with these numbers, each with its default and its place in the program's help.
macro_rules! simulation {
    ($($heading:literal { $($(#[$about:meta])* $field:ident: $kind:ty = $default:literal as $value:literal,)* })*) => {
        /// A design and a generating model. Change what you need of the default, then [`generate`](Self::generate).
        ///
        /// Sizes and effects are in logits, within ±30, and shares are from 0 to 1. The default is the design of
        /// mfrmr's coverage study, with nothing planted.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
        pub struct Simulation {
            /// Who marks whom.
            #[cfg_attr(feature = "clap", arg(long, help_heading = "Design", value_enum, default_value_t))]
            pub design: Design,
            $($(
                $(#[$about])*
                #[cfg_attr(doc, doc = concat!("Default: ", $default, "."))]
                #[cfg_attr(feature = "clap", arg(long, help_heading = $heading, value_name = $value))]
                #[cfg_attr(feature = "clap", arg(default_value_t = $default, allow_negative_numbers = true))]
                pub $field: $kind,
            )*)*
            /// The shape of the population of raters.
            #[cfg_attr(feature = "clap", arg(long, help_heading = "Model, in logits", value_name = "SHAPE"))]
            #[cfg_attr(feature = "clap", arg(value_enum, default_value_t))]
            pub rater_distribution: RaterDistribution,
            /// One severity for each rater, in place of draws from the population.
            #[cfg_attr(feature = "clap", arg(long, help_heading = "Model, in logits", value_name = "X,X"))]
            #[cfg_attr(feature = "clap", arg(value_delimiter = ',', allow_hyphen_values = true))]
            #[cfg_attr(feature = "clap", arg(conflicts_with_all = ["rater_sd", "rater_distribution"]))]
            pub severities: Option<Vec<f64>>,
        }

        impl Default for Simulation {
            fn default() -> Self {
                let (design, rater_distribution, severities) = Default::default();
                Self { design, rater_distribution, severities, $($($field: $default,)*)* }
            }
        }
    };
}

simulation! {
    "Design" {
        /// The number of persons.
        persons: usize = 240 as "N",
        /// The number of raters.
        raters: usize = 6 as "N",
        /// How many raters mark each person, unless the design is crossed.
        raters_per_person: usize = 2 as "N",
        /// The share of persons, chosen at random, who have all those raters. The rest have only their first.
        double_share: f64 = 1.0 as "SHARE",
        /// The chance that any one score is left out.
        missing_share: f64 = 0.0 as "SHARE",
        /// In a weakly linked design, how many persons have a rater from the other team.
        links: usize = 2 as "N",
        /// The number of criteria.
        criteria: usize = 3 as "N",
        /// The number of categories, scored from 0.
        categories: usize = 3 as "N",
        /// Add a person factor, group, with this many levels, equal in size and assigned at random.
        /// A group effect alone gives two.
        groups: usize = 0 as "N",
    }
    "Model, in logits" {
        /// The mean of ability.
        person_mean: f64 = 0.0 as "X",
        /// The SD of ability, within a pile.
        person_sd: f64 = 1.3 as "X",
        /// The SD of the population of raters, whose mean is zero. The panel drawn is not centred.
        rater_sd: f64 = 0.7 as "X",
        /// The SD of halo: one impression that is added to all of a rater's scores of a person.
        halo_sd: f64 = 0.0 as "X",
        /// The SD of the mean ability of a pile: the persons who have the same first rater.
        pile_sd: f64 = 0.0 as "X",
        /// Make persons better on some criteria than on others, by draws with this SD that are then centred.
        profile_sd: f64 = 0.0 as "X",
        /// Space the criteria evenly from minus this to plus this.
        item_spread: f64 = 0.3 as "X",
        /// The distance between neighbouring steps, which sum to zero.
        step_spacing: f64 = 1.2 as "X",
        /// Give each criterion its own steps, which depart from the shared ones with this SD and are centred again.
        partial_credit: f64 = 0.0 as "SD",
    }
    "Planted effects" {
        /// Add this to the first rater's severity.
        severe_rater: f64 = 0.0 as "X",
        /// Give the first rater the weakest persons: from 0, by chance, to 1, strictly. It is the correlation
        /// between ability and the ranking by which they are chosen.
        weak_candidates: f64 = 0.0 as "STRENGTH",
        /// In a weakly linked design, make the second team's persons this much more able, and add the factor site.
        site_difference: f64 = 0.0 as "X",
        /// Make this many raters erratic. They are the last ones.
        erratic_raters: usize = 0 as "N",
        /// The share of an erratic rater's scores that fall in any category with equal chance.
        erratic_share: f64 = 0.5 as "SHARE",
        /// Make this many raters favour the middle of the scale. They come before the erratic ones.
        central_raters: usize = 0 as "N",
        /// What is added to the spacing of a central rater's steps.
        central_spacing: f64 = 2.0 as "X",
        /// Give this many raters a halo. They come before the central ones.
        halo_raters: usize = 0 as "N",
        /// The share of a halo rater's later criteria that repeat their score on the first.
        halo_share: f64 = 0.8 as "SHARE",
        /// Make the first rater this much stricter on the first criterion.
        interaction: f64 = 0.0 as "X",
        /// Make the last group this much more able. This is no DIF.
        group_difference: f64 = 0.0 as "X",
        /// Uniform DIF: make the first criterion this much harder for the last group.
        dif: f64 = 0.0 as "X",
        /// Non-uniform DIF: add this to the slope of ability, 1, on the first criterion in the last group.
        dif_slope: f64 = 0.0 as "X",
    }
}

/// The shape of a population of raters. Each has mean zero and the SD that is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum RaterDistribution {
    /// What a shared fit assumes.
    #[default]
    Normal,
    /// A gamma distribution of shape 2, with its long tail on the severe side.
    Skewed,
    /// Student's t on 3 degrees of freedom.
    #[serde(alias = "heavy-tailed")]
    HeavyTailed,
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

    /// Whether a person is in the second team's half of a weakly linked design.
    pub(crate) fn is_at_second_site(&self, person: usize) -> bool {
        person >= self.persons / 2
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
            count("raters_per_person", self.panel(), 1, self.raters),
            count("criteria", self.criteria, 1, limits::LEVELS),
            count("categories", self.categories, 2, limits::CATEGORIES),
            count("erratic_raters", self.erratic_raters, 0, self.raters),
            count("central_raters", self.central_raters, 0, self.raters.saturating_sub(self.erratic_raters)),
            count(
                "halo_raters",
                self.halo_raters,
                0,
                self.raters.saturating_sub(self.erratic_raters).saturating_sub(self.central_raters),
            ),
            count("groups", self.group_count(), 0, self.persons.min(limits::LEVELS)),
            size("person_sd", self.person_sd),
            size("rater_sd", self.rater_sd),
            size("halo_sd", self.halo_sd),
            size("pile_sd", self.pile_sd),
            size("profile_sd", self.profile_sd),
            size("item_spread", self.item_spread),
            size("step_spacing", self.step_spacing),
            size("partial_credit", self.partial_credit),
            size("central_spacing", self.central_spacing),
            effect("person_mean", self.person_mean),
            effect("severe_rater", self.severe_rater),
            effect("site_difference", self.site_difference),
            effect("interaction", self.interaction),
            effect("group_difference", self.group_difference),
            effect("dif", self.dif),
            effect("dif_slope", self.dif_slope),
            share("double_share", self.double_share),
            share("missing_share", self.missing_share),
            share("weak_candidates", self.weak_candidates),
            share("erratic_share", self.erratic_share),
            share("halo_share", self.halo_share),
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
        let crossed = self.design == Design::Crossed;
        let (one_criterion, one_step) = (self.criteria == 1, self.categories == 2);
        let faults = [
            (weak && panel < 2, "a weakly linked design", "`raters_per_person = 2` or more"),
            (
                weak && self.raters < 2 * panel,
                "a weakly linked design",
                "twice as many raters as each person has",
            ),
            (weak && self.persons < 2, "a weakly linked design", "2 persons or more"),
            (weak && self.links > self.persons / 2 * 2, "`links`", "as many persons, half in each team"),
            (!weak && self.links != Self::default().links, "`links`", "`design = weakly-linked`"),
            (!weak && self.site_difference != 0.0, "`site_difference`", "`design = weakly-linked`"),
            (self.double_share < 1.0 && panel < 2, "`double_share`", "`raters_per_person = 2` or more"),
            (self.pile_sd > 0.0 && crossed, "`pile_sd`", "a design in which first raters differ"),
            (self.profile_sd > 0.0 && one_criterion, "`profile_sd`", "2 criteria or more"),
            (
                self.weak_candidates > 0.0 && panel == self.raters && (crossed || self.double_share == 1.0),
                "`weak_candidates`",
                "a design in which no rater marks everyone",
            ),
            (self.partial_credit > 0.0 && one_step, "`partial_credit`", "3 categories or more"),
            (self.central_raters > 0 && one_step, "`central_raters`", "3 categories or more"),
            (self.halo_raters > 0 && one_criterion, "`halo_raters`", "2 criteria or more"),
            (self.interaction != 0.0 && one_criterion, "`interaction`", "2 criteria or more"),
            (self.dif != 0.0 && one_criterion, "`dif`", "2 criteria or more"),
            (self.groups_differ() && self.groups == 1, "a difference between groups", "`groups = 2` or more"),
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
