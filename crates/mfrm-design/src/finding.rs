//! What deserves a remark about a design, and how each remark is worded.

use crate::text::{counted, list, list_of};
use mfrm_table::{Label, Note, Severity};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Something about the design or the scores that a reader of the measures should know.
///
/// It prints as a note. No note names a person, so that notes can go into an anonymous report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's description covers its fields")]
pub enum Finding {
    /// Every score is the same.
    OneCategory { score: String },
    /// Only one person, rater or level of a facet has scores.
    OneLevel { facet: Label },
    /// No common persons link these subsets of raters.
    Disconnected { raters: Vec<Vec<Label>> },
    /// Only one person links `count` raters, who include `raters`, to the others. There are `others` such links.
    WeakLink { person: u32, line: u32, raters: Vec<Label>, count: usize, others: usize },
    /// Fixed effects of these facets can be traded for each other.
    Confounded { facets: Vec<Label>, includes_raters: bool },
    /// The facet is constant within each person.
    PersonGroup { facet: Label },
    /// Some levels of the facet can be compared only across different persons.
    BetweenPersons { facet: Label },
    /// The design is too large and tangled for the check of confounding.
    ConfoundingUnchecked,
    /// These levels have only the highest score, or only the lowest.
    Extreme { facet: Label, levels: Vec<Label>, score: String },
    /// These levels have one score throughout, inside the scale.
    Constant { facet: Label, levels: Vec<Label> },
    /// These levels have fewer than `needed` persons.
    FewPersons { facet: Label, levels: Vec<(Label, u32)>, needed: u32 },
    /// Nobody gave these scores.
    UnusedCategories { scores: Vec<String> },
    /// The levels of the facet seem to be marked out of different totals: each total, and its levels.
    RangesDiffer { facet: Label, highest: Vec<(String, Vec<Label>)> },
    /// So many persons have only the highest score, or only the lowest.
    ExtremePersons { count: usize },
    /// So many persons have no score.
    UnscoredPersons { count: usize },
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl Finding {
    /// The finding as a note, with its variant as the code.
    pub fn note(&self) -> Note {
        let mut note = Note::of_error(self);
        let is_grave = matches!(self, Self::OneCategory { .. } | Self::Disconnected { .. });
        note.severity = if is_grave { Severity::Caution } else { Severity::Remark };
        note
    }

    fn text(&self) -> String {
        match self {
            Self::OneCategory { score } => {
                format!("Every score is {score}: with only one category, nothing can be measured.")
            }
            Self::OneLevel { facet } => {
                format!("Only one {facet} has scores, so there is no other to compare with.")
            }
            Self::Disconnected { raters } => format!(
                "The design is not linked: it falls into {} subsets that share no persons, with the raters {}. \
                 A strict subset cannot be told from a weak one; have some persons rated across subsets.",
                raters.len(),
                list(raters.iter().map(|raters| format!("({})", list(raters))))
            ),
            Self::WeakLink { line, raters, count, others, .. } => format!(
                "One person (line {line}) is the only link between {} and the other raters, so comparisons across \
                 that link are imprecise; have more persons rated on both sides.{}",
                list_of(*count, raters),
                if *others == 0 { String::new() } else { format!(" The design has {others} more like it.") }
            ),
            Self::Confounded { facets, includes_raters } => format!(
                "{} are confounded: the ratings cannot tell their fixed effects apart. {}",
                list(facets),
                if *includes_raters {
                    "Only random raters (`method = shared`) can separate them, and then with wide uncertainty."
                } else {
                    "Leave one of them out of `facet`."
                }
            ),
            Self::PersonGroup { facet } => format!(
                "{facet} is a person group: it is constant within each person. A shared or fixed fit reads its effect \
                 as a difference of group means, and a pairwise or joint fit cannot estimate it. To study bias by \
                 {facet}, name it with `factor`."
            ),
            Self::BetweenPersons { facet } => format!(
                "Some levels of {facet} can be compared only across different persons, which assumes that those \
                 persons are equally able."
            ),
            Self::ConfoundingUnchecked => {
                "The facets have too many sparsely crossed levels to be checked for confounding.".into()
            }
            Self::Extreme { facet, levels, score } => format!(
                "Every score is {score} for {facet} {}. That is extreme, so a fixed effect has no finite estimate.",
                list(levels)
            ),
            Self::Constant { facet, levels } => {
                format!("Only one category was used for {facet} {}.", list(levels))
            }
            Self::FewPersons { facet, levels, needed } => {
                format!(
                    "With under {needed} persons, there are too few ratings to judge {facet} {}.",
                    list(levels.iter().map(|(level, persons)| format!(
                        "{level} ({})",
                        counted(*persons as usize, "person")
                    )))
                )
            }
            Self::UnusedCategories { scores } => format!(
                "Nobody gave the score {}. An unused category is kept, with probability zero, and the steps that touch \
                 it are unavailable.",
                list(scores).replace(" and ", " or ")
            ),
            Self::RangesDiffer { facet, highest } => format!(
                "The highest score differs by {facet}: {}. If they are marked out of different totals, one rating \
                 scale does not suit them; use `partial_credit = {facet}`.",
                highest
                    .iter()
                    .map(|(score, levels)| format!("{score} for {}", list(levels)))
                    .collect::<Vec<_>>()
                    .join("; ")
            ),
            Self::ExtremePersons { count } => {
                format!(
                    "The scores of {} are extreme: all the highest, or all the lowest.",
                    counted(*count, "person")
                )
            }
            Self::UnscoredPersons { count } => {
                format!("{} cannot be measured, having no score.", counted(*count, "person"))
            }
        }
    }
}
