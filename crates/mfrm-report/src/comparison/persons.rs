//! Persons' scores from both fits.

use super::pair::Pair;
use crate::ReportError;
use mfrm_design::text::quote;
use mfrm_score::{PersonScore, ScoreStatus, Scores, Source};
use mfrm_table::Label;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// One person in both fits. Positions are in logits from each fit's own mean ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PersonComparison {
    /// The person's label.
    pub person: Label,
    /// The number of their scored ratings.
    pub observed: usize,
    /// The estimates as the fits give them, before the mean ability is taken away.
    pub source: Pair,
    /// The estimates.
    pub estimate: Pair,
    /// The posterior SDs.
    pub sd: Pair,
    /// The lower limits.
    pub lower: Pair,
    /// The upper limits.
    pub upper: Pair,
    /// The status in the reference and in the comparison.
    pub statuses: [ScoreStatus; 2],
}

/// In the order of the reference's rows.
pub(super) fn compare(scores: [&Scores; 2]) -> Result<Vec<PersonComparison>, ReportError> {
    let differ = |difference: String| ReportError::ResultsDiffer { kind: "scores", difference };
    if scores.iter().any(|own| own.source != Source::Fitted) {
        return Err(differ(
            "they must be of the fits' own ratings, not of a roster or of late candidates".into(),
        ));
    }
    if scores[0].level != scores[1].level {
        return Err(differ(format!(
            "their levels are {} and {}",
            scores[0].level.get(),
            scores[1].level.get()
        )));
    }
    let lone = |row: &PersonScore| differ(format!("only one has the person {}", quote(&row.person)));
    let mut others: HashMap<_, _> = scores[1].persons.iter().map(|row| (&row.person, row)).collect();
    let origins = Pair::of(scores, |own| own.population_mean);
    let pair = |first: &PersonScore| {
        let rows = [first, others.remove(&first.person).ok_or_else(|| lone(first))?];
        let source = Pair::of(rows, |row| row.estimate);
        Ok(PersonComparison {
            person: first.person.clone(),
            observed: first.observed,
            source,
            estimate: source.less(origins),
            sd: Pair::of(rows, |row| row.sd),
            lower: Pair::of(rows, |row| row.lower).less(origins),
            upper: Pair::of(rows, |row| row.upper).less(origins),
            statuses: rows.map(|row| row.status),
        })
    };
    let persons = scores[0].persons.iter().map(pair).collect::<Result<_, ReportError>>()?;
    scores[1]
        .persons
        .iter()
        .find(|row| others.contains_key(&row.person))
        .map_or(Ok(persons), |row| Err(lone(row)))
}
