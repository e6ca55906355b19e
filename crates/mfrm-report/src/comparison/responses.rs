//! The residuals of both fits, matched by the content of the ratings.

use super::matching::facet_order;
use super::pair::Pair;
use crate::ReportError;
use mfrm_design::text::{natural_order, quote};
use mfrm_design::{Disguise, Scale};
use mfrm_diagnose::{Diagnosis, LevelFit, Residual};
use mfrm_table::{Label, Stat};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::Arc;

/// The predictive residuals of both fits, over the same ratings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ResponseComparison {
    /// Infit and outfit by rater, level or person.
    pub groups: Vec<GroupComparison>,
    /// Each rating, if both diagnoses list their residuals.
    pub ratings: Vec<RatingComparison>,
    /// The names of the facets, the raters first.
    pub facets: Vec<Label>,
    /// The categories.
    pub scale: Scale,
    person_column: Label,
}

/// The mean squares of one group of ratings in both fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupComparison {
    /// The name of the column that makes the group.
    pub facet: Label,
    /// The group's label.
    pub level: Label,
    /// Its scored ratings.
    pub observed: usize,
    /// Its ratings with no score.
    pub missing: usize,
    /// The ratings with a residual, in the reference and in the comparison.
    pub available: [usize; 2],
    /// The information-weighted mean square.
    pub infit: Pair,
    /// The unweighted mean square.
    pub outfit: Pair,
}

/// What both fits expect of one rating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RatingComparison {
    /// Its number in the reference's input and in the comparison's.
    pub rows: [u32; 2],
    /// The person.
    pub person: Label,
    /// Its level of each facet, the rater first.
    pub levels: Arc<[Label]>,
    /// Its category, counted from 0, unless it has no score.
    pub category: Option<u8>,
    /// In the file's units.
    pub expected_score: Pair,
    /// In the square of the file's units.
    pub variance: Pair,
    /// The probability of each category, if both diagnoses hold them for this rating.
    pub probabilities: Vec<Pair>,
}

impl ResponseComparison {
    pub(super) fn new(diagnoses: [&Diagnosis; 2]) -> Result<Self, ReportError> {
        let whole = diagnoses.iter().all(|own| own.overview.selected == own.overview.source_rows);
        let ratings = match diagnoses.map(|own| own.residuals.as_deref()) {
            [Some(first), Some(second)] => ratings(diagnoses, [first, second])?,
            _ if whole => Vec::new(),
            _ => {
                return Err(differ(
                    "both must be of all the ratings, or both must list the residuals of the same ones"
                        .into(),
                ));
            }
        };
        let Diagnosis { facets, scale, person_column, .. } = diagnoses[0];
        let (facets, scale, person_column) = (facets.clone(), scale.clone(), person_column.clone());
        Ok(Self { groups: groups(diagnoses)?, ratings, facets, scale, person_column })
    }

    pub(super) fn person_labels(&self) -> impl Iterator<Item = &Label> {
        let groups = self.groups.iter().filter(|row| row.facet == self.person_column);
        groups.map(|row| &row.level).chain(self.ratings.iter().map(|row| &row.person))
    }

    /// `rows` is one side, and the new number of each of its ratings. Disguised, both sides have one order.
    pub(super) fn disguise(&mut self, disguise: &Disguise, rows: Option<(usize, &[u32])>) {
        for groups in self
            .groups
            .chunk_by_mut(|a, b| a.facet == b.facet)
            .filter(|own| own[0].facet == self.person_column)
        {
            groups.iter_mut().for_each(|row| disguise.rename(&mut row.level));
            groups.sort_by(|a, b| natural_order(&a.level, &b.level));
        }
        for own in &mut self.ratings {
            disguise.rename(&mut own.person);
            own.rows =
                [rows.and_then(|(side, rows)| rows.get(own.rows[side] as usize).copied()).unwrap_or(0); 2];
        }
        self.ratings.sort_by(|a, b| a.rows.cmp(&b.rows).then_with(|| natural_order(&a.person, &b.person)));
    }
}

fn differ(difference: String) -> ReportError {
    ReportError::ResultsDiffer { kind: "diagnostics", difference }
}

fn groups([first, second]: [&Diagnosis; 2]) -> Result<Vec<GroupComparison>, ReportError> {
    // The two files may head the same column differently.
    let facets = facet_order(&first.facets, &second.facets).into_iter().map(|facet| &second.facets[facet]);
    let names: HashMap<_, _> =
        facets.zip(&first.facets).chain([(&second.person_column, &first.person_column)]).collect();
    let renamed = |facet| names.get(facet).copied().unwrap_or(facet);
    let mut others: HashMap<_, _> =
        second.fit.iter().map(|row| ((renamed(&row.facet), &row.level), row)).collect();
    let lone = |row: &LevelFit| differ(format!("only one has the group {} {}", row.facet, quote(&row.level)));
    let mut groups = Vec::new();
    for own in &first.fit {
        let rows = [own, others.remove(&(&own.facet, &own.level)).ok_or_else(|| lone(own))?];
        groups.push(GroupComparison {
            facet: own.facet.clone(),
            level: own.level.clone(),
            observed: own.observed,
            missing: own.missing,
            available: rows.map(|row| row.available),
            infit: Pair::of(rows, |row| row.squares.infit),
            outfit: Pair::of(rows, |row| row.squares.outfit),
        });
    }
    let left = second.fit.iter().find(|row| others.contains_key(&(renamed(&row.facet), &row.level)));
    left.map_or(Ok(groups), |row| Err(lone(row)))
}

/// In the order of the reference's rows.
fn ratings(
    diagnoses: [&Diagnosis; 2],
    lists: [&[Residual]; 2],
) -> Result<Vec<RatingComparison>, ReportError> {
    let orders = diagnoses.map(|own| facet_order(&diagnoses[0].facets, &own.facets));
    let [first, second] = [0, 1].map(|side| by_content(lists[side], &orders[side]));
    if first.len() != second.len() || first.iter().zip(&second).any(|(a, b)| a.0 != b.0) {
        return Err(differ("they are not of the same ratings".into()));
    }
    let probabilities = diagnoses.map(probabilities_by_row);
    let pair = |rows: [&Residual; 2]| {
        let [own, other] =
            [0, 1].map(|side| probabilities[side].get(&rows[side].row).copied().unwrap_or_default());
        RatingComparison {
            rows: rows.map(|row| row.row),
            person: rows[0].person.clone(),
            levels: rows[0].levels.clone(),
            category: rows[0].category,
            expected_score: Pair::of(rows, |row| row.expected_score),
            variance: Pair::of(rows, |row| row.variance),
            probabilities: own
                .iter()
                .zip(other)
                .map(|(&own, &other)| Pair::of([own, other], Stat::new))
                .collect(),
        }
    };
    let mut ratings: Vec<_> = first.iter().zip(&second).map(|(a, b)| pair([a.1, b.1])).collect();
    ratings.sort_by_key(|rating| rating.rows[0]);
    Ok(ratings)
}

/// The person, the levels in a given order, and the category.
type Content<'a> = (&'a Label, Vec<&'a Label>, Option<u8>);

fn by_content<'a>(rows: &'a [Residual], order: &[usize]) -> Vec<(Content<'a>, &'a Residual)> {
    let content = |row: &'a Residual| {
        (&row.person, order.iter().map(|&facet| &row.levels[facet]).collect(), row.category)
    };
    let mut rows: Vec<(Content, _)> = rows.iter().map(|row| (content(row), row)).collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows
}

fn probabilities_by_row(diagnosis: &Diagnosis) -> HashMap<u32, &[f64]> {
    let held = diagnosis.probabilities.iter();
    held.flat_map(|own| own.rows.iter().copied().zip(own.values.chunks(diagnosis.scale.categories())))
        .collect()
}
