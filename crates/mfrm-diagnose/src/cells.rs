//! The fit of each cell, and whether its residuals change with ability.

use crate::class_intervals::{bands_of, default_intervals};
use crate::grouping::{cell_labels, cell_name};
use crate::listing::level_columns;
use crate::residuals::Response;
use crate::sample::Sample;
use crate::selection::Selection;
use crate::squares::FitSums;
use crate::{Basis, MeanSquares, Residuals};
use mfrm_table::{Label, Reason, Stat, Table};
use serde::{Deserialize, Serialize};

/// A rater with one level of every other facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CellFit {
    /// Its labels, joined by colons.
    pub cell: Label,
    /// Its level of each facet, the rater first.
    pub levels: Vec<Label>,
    /// The mean of its thresholds, in logits.
    pub location: Stat,
    /// The size of its residuals.
    pub squares: MeanSquares,
    /// How its residuals change with ability.
    pub item_trait: ItemTrait,
    /// The F of a one-way analysis of its standardised residuals over the same class intervals.
    pub f: Stat,
}

/// The item-trait chi-square: over class intervals, the squared total residual divided by its variance.
///
/// It does not follow the chi-square distribution, so it comes with no p-value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemTrait {
    /// The statistic.
    pub chi_square: Stat,
    /// For each cell, one less than its class intervals with at least two ratings.
    pub df: usize,
}

impl ItemTrait {
    /// The total over every cell of a fit.
    pub fn total(residuals: &Residuals) -> Self {
        let cells = by_cell(residuals, &Selection::default()).into_iter().map(|(own, _)| own);
        let tested = cells.filter_map(|cell| Some((cell.chi_square.value()?, cell.df)));
        let (chi_square, df) = tested.fold((0.0, 0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
        Self { chi_square: if df > 0 { Stat::new(chi_square) } else { Reason::SparseCells.into() }, df }
    }

    pub(crate) fn table(&self) -> Table {
        Table::of("item_trait", &[self])
            .column("chi_square", |row| row.chi_square)
            .column("df", |row| row.df)
            .finish()
    }
}

pub(crate) fn cell_fits(residuals: &Residuals, selection: &Selection, sums: &[FitSums]) -> Vec<CellFit> {
    let row = |(cell, (item_trait, f)): (usize, (ItemTrait, Stat))| CellFit {
        cell: cell_name(residuals.fit(), cell),
        levels: cell_labels(residuals.fit(), cell).cloned().collect(),
        location: Stat::new(location(residuals, cell)),
        squares: sums[cell].mean_squares(residuals),
        item_trait,
        f,
    };
    by_cell(residuals, selection)
        .into_iter()
        .enumerate()
        .filter(|(cell, _)| sums[*cell].count() > 0)
        .map(row)
        .collect()
}

fn location(residuals: &Residuals, cell: usize) -> f64 {
    let steps = residuals.steps(cell);
    let (lowest, highest) = steps.range();
    let rise = steps.sum(highest).zip(steps.sum(lowest)).map_or(f64::NAN, |(top, bottom)| top - bottom);
    residuals.offset(cell) + rise / (highest - lowest) as f64
}

fn by_cell(residuals: &Residuals, selection: &Selection) -> Vec<(ItemTrait, Stat)> {
    let mut members = vec![Vec::new(); residuals.cells()];
    residuals.counted(selection).for_each(|response| members[response.cell].push(response.rating as u32));
    let test = |members: Vec<u32>| {
        let responses = members.iter().filter_map(|&rating| residuals.response(rating as usize).ok());
        // A rater whose scores follow ability too little would otherwise pass it off as halo.
        let responses: Vec<Response> = responses.map(|response| residuals.before_halo(response)).collect();
        test(residuals, &responses)
    };
    members.into_iter().map(test).collect()
}

fn test(residuals: &Residuals, responses: &[Response]) -> (ItemTrait, Stat) {
    let measures: Vec<f64> =
        responses.iter().filter_map(|response| residuals.measure(response.person)).collect();
    let intervals = default_intervals(measures.len());
    // For each interval: the total residual, its variance, and the standardised residuals.
    let mut bands = vec![(0.0, 0.0, Sample::default()); intervals];
    for (response, band) in responses.iter().zip(bands_of(&measures, intervals)) {
        bands[band].0 += response.residual();
        bands[band].1 += response.variance;
        bands[band].2.add(response.standardized());
    }
    bands.retain(|band| band.2.count >= 2.0);
    if bands.len() < 2 {
        return (ItemTrait { chi_square: Reason::SparseCells.into(), df: 0 }, Reason::SparseCells.into());
    }
    let (df, mut all) = (bands.len() - 1, Sample::default());
    bands.iter().for_each(|band| all.merge(&band.2));
    let within: f64 = bands.iter().map(|band| band.2.scatter()).sum();
    let f = (all.scatter() - within).max(0.0) / df as f64 / (within / (all.count - bands.len() as f64));
    let chi_square = Stat::new(bands.iter().map(|band| band.0 * band.0 / band.1).sum());
    (ItemTrait { chi_square, df }, Stat::or(f, Reason::ZeroVariance))
}

pub(crate) fn table(rows: &[CellFit], facets: &[Label], basis: Basis) -> Table {
    const TAKEN: &str = "cell count location infit outfit infit_z outfit_z fit_resid fit_resid_pooled natural_resid df_fit chi_square df f basis";
    let table =
        level_columns(Table::of("cells", rows).column("cell", |row| &row.cell), facets, TAKEN, |row| {
            &row.levels
        })
        .column("count", |row| row.squares.count)
        .column("location", |row| row.location);
    MeanSquares::columns(table, basis, |row| &row.squares)
        .column("chi_square", |row| row.item_trait.chi_square)
        .column("df", |row| row.item_trait.df)
        .column("f", |row| row.f)
        .column("basis", |_| basis.name())
        .finish()
}
