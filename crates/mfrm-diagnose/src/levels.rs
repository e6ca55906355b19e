//! The measurement report: one row for each level of each facet, persons included.

use crate::grouping::Grouping;
use crate::sample::Sample;
use crate::selection::Selection;
use crate::squares::FitSums;
use crate::{Basis, FitResidual, MeanSquares, RatingStatus, Residuals};
use mfrm_design::FacetId;
use mfrm_table::{Label, Reason, Stat, Table};
use serde::{Deserialize, Serialize};

/// The scores, measure and fit of one rater, person or other level, over the chosen ratings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelFit {
    /// The name of its column.
    pub facet: Label,
    /// Its label.
    pub level: Label,
    /// Its scored ratings.
    pub observed: usize,
    /// Those of them that have a residual.
    pub available: usize,
    /// Its ratings with no score.
    pub missing: usize,
    /// The sum of its scores.
    pub total: f64,
    /// Their mean.
    pub observed_average: Stat,
    /// The score to expect of it with every other facet at its mean. A factor's level has none.
    pub fair_average: Option<Stat>,
    /// Its measure, in logits. A factor's level has none.
    pub estimate: Option<Stat>,
    /// The standard error that the fit gives, or the SD of a person's posterior.
    pub se: Option<Stat>,
    /// Whether every score is at one end of the scale.
    pub extreme: bool,
    /// The size of its residuals. Outside the predictive basis, extreme persons count only in their own rows.
    pub squares: MeanSquares,
    /// Pearson's correlation of its scores with their linear predictors.
    pub point_measure: Stat,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    categories: Sample,
    available: usize,
    missing: usize,
    unresolved: Option<Reason>,
    left_out: Option<Reason>,
}

/// The sums of the chosen ratings in each cell, from which those of any facet follow.
pub(crate) fn cell_sums(residuals: &Residuals, selection: &Selection) -> Vec<FitSums> {
    let mut sums = vec![FitSums::default(); residuals.cells()];
    for response in residuals.counted(selection) {
        sums[response.cell].merge(&FitSums::of(residuals, &response));
    }
    sums
}

/// The sums of each level of a facet.
pub(crate) fn level_sums(residuals: &Residuals, cells: &[FitSums], facet: FacetId) -> Vec<FitSums> {
    let layout = residuals.fit().layout();
    let mut sums = vec![FitSums::default(); layout.levels(facet).len()];
    for (cell, own) in cells.iter().enumerate() {
        sums[layout.cell_levels(cell)[facet.0] as usize].merge(own);
    }
    sums
}

pub(crate) fn level_fits(
    residuals: &Residuals,
    selection: &Selection,
    cells: &[FitSums],
    grouping: Grouping,
) -> Vec<LevelFit> {
    let ratings = residuals.fit().ratings();
    let (tallies, scale) = (tallies(residuals, selection, grouping), ratings.scale());
    let fits = match grouping {
        Grouping::Facet(facet) => facet_fits(residuals, cells, facet),
        _ => person_fits(residuals, selection, grouping),
    };
    let rows = tallies.into_iter().zip(fits).enumerate();
    rows.filter(|(_, (tally, _))| tally.categories.count > 0.0 || tally.missing > 0)
        .map(|(level, (tally, (mut squares, mut point_measure)))| {
            if let Some(reason) = tally.unresolved.or(tally.left_out.filter(|_| squares.count == 0)) {
                squares = MeanSquares::unavailable(residuals.basis(), squares.count, reason);
                point_measure = reason.into();
            }
            let (measure, extreme) = measure(residuals, grouping, level);
            LevelFit {
                facet: grouping.name(ratings).clone(),
                level: grouping.levels(ratings)[level].clone(),
                observed: tally.categories.count as usize,
                available: tally.available,
                missing: tally.missing,
                total: tally.categories.count * scale.value(0) + tally.categories.sum * scale.spacing(),
                observed_average: tally.categories.mean().map(|mean| scale.score(mean)),
                estimate: measure.map(|measure| measure[0]),
                se: measure.map(|measure| measure[1]),
                fair_average: measure.map(|measure| measure[2]),
                extreme,
                squares,
                point_measure,
            }
        })
        .collect()
}

/// The estimate, its standard error and the fair average; and whether the level is extreme.
fn measure(residuals: &Residuals, grouping: Grouping, level: usize) -> (Option<[Stat; 3]>, bool) {
    match grouping {
        Grouping::Facet(facet) => {
            let measure = residuals.level_measure(facet, level);
            (Some(measure), measure[0].reason() == Some(Reason::ExtremeScore))
        }
        Grouping::Persons => (Some(residuals.person_measure(level)), residuals.is_extreme(level)),
        Grouping::Factor(_) => (None, false),
    }
}

fn tallies(residuals: &Residuals, selection: &Selection, grouping: Grouping) -> Vec<Tally> {
    let ratings = residuals.fit().ratings();
    let mut tallies = vec![Tally::default(); grouping.levels(ratings).len()];
    for rating in selection.of(ratings) {
        let Some(level) = grouping.level_of(ratings, rating) else { continue };
        let tally = &mut tallies[level];
        tally.categories.add(ratings.categories()[rating].into());
        match residuals.status(rating) {
            RatingStatus::AvailableConditional => tally.available += 1,
            RatingStatus::LeftOut => tally.left_out = residuals.standardized(rating).err(),
            _ => tally.unresolved = residuals.standardized(rating).err(),
        }
    }
    let omitted = selection.omitted.iter().filter_map(|omitted| grouping.level_of_omitted(ratings, omitted));
    omitted.for_each(|level| tallies[level].missing += 1);
    tallies
}

fn facet_fits(residuals: &Residuals, cells: &[FitSums], facet: FacetId) -> Vec<(MeanSquares, Stat)> {
    let sums = level_sums(residuals, cells, facet);
    let mut fits: Vec<_> =
        sums.iter().map(|sums| (sums.mean_squares(residuals), sums.scores.correlation())).collect();
    if residuals.basis() == Basis::Pairwise {
        let mut of_cells = vec![Sample::default(); sums.len()];
        for (cell, own) in cells.iter().enumerate() {
            let level = residuals.fit().layout().cell_levels(cell)[facet.0] as usize;
            own.fit_residual(residuals, 2)
                .plain
                .value()
                .into_iter()
                .for_each(|value| of_cells[level].add(value));
        }
        for (((squares, _), sums), of_cells) in fits.iter_mut().zip(&sums).zip(of_cells) {
            let own = sums.fit_residual(residuals, 3);
            let plain = if of_cells.count > 0.0 { of_cells.mean() } else { Reason::SparseCells.into() };
            let pooled = if own.pooled.value().is_some() { own.pooled } else { squares.infit_z };
            squares.residual = Some(FitResidual { plain, pooled, ..own });
        }
    }
    fits
}

/// For the persons, or the levels of a factor.
fn person_fits(residuals: &Residuals, selection: &Selection, grouping: Grouping) -> Vec<(MeanSquares, Stat)> {
    let ratings = residuals.fit().ratings();
    if grouping != Grouping::Persons {
        let mut sums = vec![FitSums::default(); grouping.levels(ratings).len()];
        for response in residuals.counted(selection) {
            if let Some(level) = grouping.level_of_person(ratings, response.person) {
                sums[level].merge(&FitSums::of(residuals, &response));
            }
        }
        return sums.iter().map(|sums| (sums.mean_squares(residuals), sums.scores.correlation())).collect();
    }
    let varied = (residuals.basis() == Basis::Pairwise).then(|| varied_cells(residuals));
    let fit = |person: usize| {
        let (mut sums, mut all) = (FitSums::default(), FitSums::default());
        for response in residuals.of_person(person).filter(|response| selection.has(response.rating)) {
            let is_varied = varied.as_ref().is_none_or(|varied| varied[response.cell]);
            (if is_varied { &mut sums } else { &mut all }).merge(&FitSums::of(residuals, &response));
        }
        all.merge(&sums);
        let mut squares = sums.mean_squares(residuals);
        squares.residual = squares.residual.map(|_| match residuals.is_extreme(person) {
            true => FitResidual::unavailable(Reason::ExtremeScore),
            false => all.fit_residual(residuals, 3),
        });
        (squares, all.scores.correlation())
    };
    (0..ratings.persons().levels().len()).map(fit).collect()
}

/// Whether each cell has anything but bottom scores, and anything but top scores. A person's mean squares
/// on the pairwise basis skip the others.
fn varied_cells(residuals: &Residuals) -> Vec<bool> {
    let mut seen = vec![(usize::MAX, 0); residuals.cells()];
    for response in residuals.counted(&Selection::default()) {
        let (lowest, highest) = &mut seen[response.cell];
        (*lowest, *highest) = (response.category.min(*lowest), response.category.max(*highest));
    }
    let varied = |(cell, (lowest, highest)): (usize, (usize, usize))| {
        let (bottom, top) = residuals.steps(cell).range();
        lowest > highest || (highest > bottom && lowest < top)
    };
    seen.into_iter().enumerate().map(varied).collect()
}

pub(crate) fn table(rows: &[LevelFit], basis: Basis) -> Table {
    let (name, words) = (Label::from(basis.name()), ["unavailable", "descriptive_only"].map(Label::from));
    let table = Table::of("fit", rows)
        .column("facet", |row| &row.facet)
        .column("level", |row| &row.level)
        .column("count", |row| row.squares.count)
        .column("total", |row| row.total)
        .column("observed_average", |row| row.observed_average)
        .column("fair_average", |row| row.fair_average)
        .column("estimate", |row| row.estimate)
        .column("se", |row| row.se);
    MeanSquares::columns(table, basis, |row| &row.squares)
        .column("point_measure", |row| row.point_measure)
        .column("selected", |row| row.observed + row.missing)
        .column("observed", |row| row.observed)
        .column("missing", |row| row.missing)
        .column("available", |row| row.available)
        .column("extreme", |row| row.extreme)
        .column("basis", |_| &name)
        .column("status", |row| &words[usize::from(row.squares.infit.value().is_some())])
        .finish()
}
