//! Single ratings with their residuals: all of them, or the surprising ones.

use crate::grouping::cell_labels;
use crate::selection::Selection;
use crate::{RatingStatus, Residuals};
use mfrm_design::Scale;
use mfrm_table::{Cell, Label, Reason, Stat, Table, TableBuilder};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const PER_RATER: usize = 5;

/// One rating beside what was expected of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Residual {
    /// Its number among the input's ratings, from 1.
    pub row: u32,
    /// Its line in the file, or zero in anonymized ratings.
    pub line: u32,
    /// The person.
    pub person: Label,
    /// Its level of each facet, the rater first.
    pub levels: Arc<[Label]>,
    /// Its category, counted from 0, unless it has no score.
    pub category: Option<u8>,
    /// The expected score, in the file's units.
    pub expected_score: Stat,
    /// The variance of the score, in the file's units.
    pub variance: Stat,
    /// The score less its expectation, in SDs.
    pub standardized: Stat,
    /// On the predictive basis, the change in its probabilities on a coarser grid, and their sum less one.
    pub checks: Option<[f64; 2]>,
    /// What became of it.
    pub status: RatingStatus,
}

/// The category probabilities of ratings that have them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Probabilities {
    /// The number of each rating in the input.
    pub rows: Vec<u32>,
    /// For each rating in turn, a probability for every category of the whole scale.
    pub values: Vec<f64>,
}

pub(crate) fn all(residuals: &Residuals, selection: &Selection) -> Vec<Residual> {
    let ratings = residuals.fit().ratings();
    let mut rows = listed(residuals, selection.of(ratings));
    rows.extend(selection.omitted.iter().map(|omitted| {
        let levels = omitted.levels.iter().zip(ratings.facets());
        let none = Reason::MissingScore.into();
        Residual {
            row: omitted.row,
            line: omitted.line,
            person: ratings.persons().levels()[omitted.person as usize].clone(),
            levels: levels.map(|(&level, facet)| facet.levels()[level as usize].clone()).collect(),
            category: None,
            expected_score: none,
            variance: none,
            standardized: none,
            checks: None,
            status: RatingStatus::MissingScore,
        }
    }));
    rows.sort_by_key(|row| row.row);
    rows
}

/// The most surprising first.
pub(crate) fn unexpected(residuals: &Residuals, selection: &Selection, threshold: f64) -> Vec<Residual> {
    let responses = residuals.chosen(selection);
    let surprising =
        responses.filter(|response| response.residual().powi(2) >= threshold.powi(2) * response.variance);
    let mut found: Vec<(f64, usize)> =
        surprising.map(|response| (response.standardized().abs(), response.rating)).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    listed(residuals, found.into_iter().map(|(_, rating)| rating))
}

pub(crate) fn by_rater(residuals: &Residuals, selection: &Selection) -> Vec<Residual> {
    let structure = residuals.fit().layout().structure();
    let mut largest: Vec<Vec<(f64, usize)>> = vec![Vec::new(); structure.raters];
    for response in residuals.chosen(selection) {
        let (own, size) =
            (&mut largest[structure.rater_of(response.cell) as usize], response.standardized().abs());
        if own.get(PER_RATER - 1).is_none_or(|least| size > least.0) {
            own.insert(own.partition_point(|held| held.0 >= size), (size, response.rating));
            own.truncate(PER_RATER);
        }
    }
    listed(residuals, largest.into_iter().flatten().map(|(_, rating)| rating))
}

fn listed(residuals: &Residuals, chosen: impl Iterator<Item = usize>) -> Vec<Residual> {
    let (fit, ratings) = (residuals.fit(), residuals.fit().ratings());
    let mut shared: Vec<Option<Arc<[Label]>>> = vec![None; residuals.cells()];
    let row = |rating: usize| {
        let response = residuals.response(rating);
        let levels = match fit.layout().cell_of(rating) {
            Some(cell) => {
                shared[cell].get_or_insert_with(|| cell_labels(fit, cell).cloned().collect()).clone()
            }
            None => ratings
                .facets()
                .iter()
                .map(|facet| facet.levels()[facet.codes()[rating] as usize].clone())
                .collect(),
        };
        Residual {
            row: ratings.rows()[rating],
            line: ratings.lines()[rating],
            person: ratings.persons().levels()[ratings.persons().codes()[rating] as usize].clone(),
            levels,
            category: Some(ratings.categories()[rating]),
            expected_score: response.map(|response| ratings.scale().score(response.expected)).into(),
            variance: response.map(|response| response.variance * ratings.scale().spacing().powi(2)).into(),
            standardized: response.map(|response| response.standardized()).into(),
            checks: residuals
                .predicted(rating)
                .map(|own| [own.integration_difference, own.normalization_error]),
            status: residuals.status(rating),
        }
    };
    chosen.map(row).collect()
}

impl Probabilities {
    pub(crate) fn new(residuals: &Residuals, selection: &Selection) -> Self {
        let ratings = residuals.fit().ratings();
        let (mut found, mut scratch) = (Self::default(), vec![0.0; ratings.scale().categories()]);
        for response in residuals.chosen(selection) {
            found.rows.push(ratings.rows()[response.rating]);
            found.values.extend_from_slice(residuals.probabilities(&response, &mut scratch));
            found.values.resize(found.rows.len() * scratch.len(), 0.0);
        }
        found
    }

    /// In the order of the ratings' new numbers.
    pub(crate) fn renumbered(self, number: impl Fn(u32) -> u32) -> Self {
        let width = (self.values.len() / self.rows.len().max(1)).max(1);
        let mut rows: Vec<_> =
            self.rows.iter().map(|&row| number(row)).zip(self.values.chunks(width)).collect();
        rows.sort_by_key(|&(row, _)| row);
        Self {
            rows: rows.iter().map(|row| row.0).collect(),
            values: rows.iter().flat_map(|row| row.1).copied().collect(),
        }
    }

    pub(crate) fn table(&self, scale: &Scale) -> Table {
        let (places, width): (Vec<usize>, _) = ((0..self.values.len()).collect(), scale.categories());
        Table::of("probabilities", &places)
            .column("row", |place| self.rows[place / width])
            .column("score", |place| scale.cell(place % width))
            .column("probability", |&place| self.values[place])
            .finish()
    }
}

/// Adds a column for the rater and for each other facet. A facet named like one of `taken` gets a prefix.
pub fn level_columns<'a, Row>(
    table: TableBuilder<'a, Row>,
    facets: &[Label],
    taken: &str,
    levels: impl Fn(&'a Row) -> &'a [Label],
) -> TableBuilder<'a, Row> {
    facets.iter().enumerate().fold(table, |table, (position, facet)| {
        let name = match &**facet {
            _ if position == 0 => "rater".into(),
            name if taken.split(' ').chain(["rater", "reason"]).any(|ours| ours == name) => {
                format!("facet_{name}")
            }
            name => name.to_owned(),
        };
        table.column(&name, |row| levels(row).get(position))
    })
}

pub(crate) fn table(name: &str, rows: &[Residual], facets: &[Label], scale: &Scale) -> Table {
    const TAKEN: &str = "row line person score expected_score variance residual squared_residual standardized_residual status integration_difference normalization_error";
    let residual =
        |row: &Residual| row.expected_score.map(|mean| scale.value(row.category.unwrap_or(0).into()) - mean);
    let table = Table::of(name, rows)
        .column("row", |row| row.row)
        .column("line", |row| (row.line > 0).then_some(row.line))
        .column("person", |row| &row.person);
    let table = level_columns(table, facets, TAKEN, |row| &row.levels)
        .column("score", |row| {
            row.category.map_or(Cell::from(Reason::MissingScore), |own| scale.cell(own.into()))
        })
        .typed("score", scale.column_type())
        .column("expected_score", |row| row.expected_score)
        .column("residual", residual)
        .column("standardized_residual", |row| row.standardized);
    if name != "residuals" {
        return table.finish();
    }
    let usual = Label::from(RatingStatus::AvailableConditional.name());
    let mut table = table
        .column("variance", |row| row.variance)
        .column("squared_residual", |row| residual(row).map(|residual| residual * residual))
        .column("status", |row| match row.status {
            RatingStatus::AvailableConditional => usual.clone(),
            status => status.name().into(),
        });
    if rows.iter().any(|row| row.checks.is_some()) {
        table = table
            .column("integration_difference", |row| row.checks.map(|checks| checks[0]))
            .column("normalization_error", |row| row.checks.map(|checks| checks[1]));
    }
    table.finish()
}
