//! All the tables of residuals, made together.

use crate::dependence::Correlations;
use crate::grouping::Grouping;
use crate::selection::Selection;
use crate::{
    Agreement, Basis, Category, CategoryUse, CellFit, ClassInterval, Components, DiagnoseError,
    DiagnoseOptions, Dimensionality, Extra, InformationCurve, ItemTrait, LevelFit, Overview, Probabilities,
    Q3, Residual, Residuals, Separation, Targeting, agreement, categories, cells, class_intervals,
    dependence, levels, listing, separation, targeting,
};
use mfrm_design::Scale;
use mfrm_design::{Disguise, text::natural_order};
use mfrm_estimate::Fit;
use mfrm_table::{Cancelled, Label, Note, Observer, Reason, Stage, Stat, Tables, note};
use serde::{Deserialize, Serialize};

/// A side of a split with fewer score points than this measures persons coarsely.
const FEW_SCORE_POINTS: f64 = 15.0;
/// From here on, the raters' reliability may be taken for agreement.
const HIGH_RELIABILITY: f64 = 0.5;

/// The parts of every diagnosis that take a pass over the ratings, besides the `fit` rows and the extras.
const USUAL_PARTS: usize = 7;

/// What the residuals of a fit say. A part that was not asked for is `None`.
///
/// Separation, targeting, the item-trait total, Q3, the components and dimensionality are of the whole fit. The rest is of the chosen ratings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The fingerprint of the fit.
    pub fit_id: String,
    /// The name of the persons' column.
    pub person_column: Label,
    /// The names of the facets, the raters first.
    pub facets: Vec<Label>,
    /// The scale that categories are counted on.
    pub scale: Scale,
    cautions: Vec<Note>,
    /// The basis, and how many ratings were diagnosed.
    pub overview: Overview,
    /// The measurement report.
    pub fit: Vec<LevelFit>,
    /// The reliability of each facet, and last that of the persons.
    pub separation: Vec<Separation>,
    /// The categories of each scale.
    pub categories: Vec<Category>,
    /// The categories that each rater gave.
    pub category_use: Vec<CategoryUse>,
    /// The agreement of the panel, then of each rater.
    pub agreement: Vec<Agreement>,
    /// The unexpected ratings, the most surprising first.
    pub unexpected: Vec<Residual>,
    /// The persons beside the thresholds.
    pub targeting: Targeting,
    /// See [`Extra::Residuals`].
    pub residuals: Option<Vec<Residual>>,
    /// See [`Extra::Probabilities`].
    pub probabilities: Option<Probabilities>,
    /// See [`Extra::Cells`].
    pub cells: Option<Vec<CellFit>>,
    /// See [`Extra::ItemTrait`].
    pub item_trait: Option<ItemTrait>,
    /// See [`Extra::ClassIntervals`].
    pub class_intervals: Option<Vec<ClassInterval>>,
    /// See [`Extra::RaterUnexpected`].
    pub rater_unexpected: Option<Vec<Residual>>,
    /// See [`Extra::Information`].
    pub information: Option<Vec<InformationCurve>>,
    /// See [`Extra::Q3`].
    pub q3: Option<Vec<Q3>>,
    /// See [`Extra::Components`]. They need a correlation for every pair.
    pub components: Option<Result<Components, Reason>>,
    /// See [`Extra::Dimensionality`].
    pub dimensionality: Option<Dimensionality>,
}

impl Diagnosis {
    /// Diagnoses a fit by any method.
    ///
    /// # Errors
    /// An option names something that the fit lacks, or asks for a table past its limit.
    pub fn new(fit: &Fit, options: &DiagnoseOptions) -> Result<Self, DiagnoseError> {
        Self::new_observed(fit, options, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the measuring, then the stage `diagnosis`, which counts its parts.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        options: &DiagnoseOptions,
        observer: &Observer,
    ) -> Result<Self, DiagnoseError> {
        if !(options.unexpected > 0.0 && options.unexpected.is_finite()) {
            return Err(DiagnoseError::Threshold { threshold: options.unexpected });
        }
        let ratings = fit.ratings();
        let (selection, groupings) = (&Selection::new(ratings, options)?, groupings(fit, options)?);
        let residuals = &Residuals::new_observed(fit, observer)?;
        let extras = Extra::ALL.into_iter().filter(|&extra| options.wants(extra));
        let count = USUAL_PARTS + groupings.len() + extras.count();
        let parts = Parts { options, stage: observer.stage("diagnosis", Some(count as u64)) };

        // These may be refused, so they come first.
        let correlations = (options.wants(Extra::Q3) || options.wants(Extra::Components))
            .then(|| Correlations::new(residuals, options, observer))
            .transpose()?;
        let dimensionality = parts
            .extra(Extra::Dimensionality, || Dimensionality::new(residuals, options, observer))?
            .transpose()?;

        let sums = parts.done(levels::cell_sums(residuals, selection))?;
        let whole = (!selection.is_whole()).then(|| levels::cell_sums(residuals, &Selection::default()));
        let mut level_fits = Vec::new();
        for by in groupings {
            level_fits.extend(parts.done(levels::level_fits(residuals, selection, &sums, by))?);
        }
        let (categories, category_use) = parts.done(categories::categories(residuals, selection))?;
        let targeting = parts.done(Targeting::new(residuals))?;
        let information = || targeting::information(residuals, selection, &targeting, observer);
        Ok(Self {
            fit_id: fit.id().into(),
            person_column: ratings.persons().name().clone(),
            facets: ratings.facets().iter().map(|facet| facet.name().clone()).collect(),
            scale: ratings.scale().clone(),
            cautions: fit.cautions(),
            dimensionality,
            overview: parts.done(Overview::new(residuals, selection))?,
            fit: level_fits,
            separation: parts.done(separation::separations(residuals, whole.as_ref().unwrap_or(&sums)))?,
            categories,
            category_use,
            agreement: parts.done(agreement::agreement(residuals, selection))?,
            unexpected: parts.done(listing::unexpected(residuals, selection, options.unexpected))?,
            residuals: parts.extra(Extra::Residuals, || listing::all(residuals, selection))?,
            probabilities: parts.extra(Extra::Probabilities, || Probabilities::new(residuals, selection))?,
            cells: parts.extra(Extra::Cells, || cells::cell_fits(residuals, selection, &sums))?,
            item_trait: parts.extra(Extra::ItemTrait, || ItemTrait::total(residuals))?,
            class_intervals: parts
                .extra(Extra::ClassIntervals, || class_intervals::curves(residuals, selection))?,
            rater_unexpected: parts
                .extra(Extra::RaterUnexpected, || listing::by_rater(residuals, selection))?,
            information: parts.extra(Extra::Information, information)?.transpose()?,
            q3: parts.extra(Extra::Q3, || correlations.as_ref().map(Correlations::q3))?.flatten(),
            components: parts
                .extra(Extra::Components, || correlations.as_ref().map(Correlations::components))?
                .flatten(),
            targeting,
        })
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// The `fit` row of a level.
    pub fn level(&self, facet: &str, level: &str) -> Option<&LevelFit> {
        self.fit.iter().find(|row| &*row.facet == facet && &*row.level == level)
    }

    /// Every person who is named.
    pub fn person_labels(&self) -> impl Iterator<Item = &Label> {
        let rows = self.fit.iter().filter(|row| row.facet == self.person_column).map(|row| &row.level);
        let lists = self.residuals.iter().chain(&self.rater_unexpected).chain([&self.unexpected]);
        rows.chain(lists.flatten().map(|row| &row.person))
    }

    /// Renames the persons, and puts them and their ratings in their new order. `fit` is the disguised fit,
    /// with the new number of each rating. Without it the ratings lose their numbers.
    pub fn disguise(&mut self, disguise: &Disguise, fit: Option<(&Fit, &[u32])>) {
        for rows in self
            .fit
            .chunk_by_mut(|a, b| a.facet == b.facet)
            .filter(|rows| rows[0].facet == self.person_column)
        {
            rows.iter_mut().for_each(|row| disguise.rename(&mut row.level));
            rows.sort_by(|a, b| natural_order(&a.level, &b.level));
        }
        let renumbered = |row: u32| fit.and_then(|(_, rows)| rows.get(row as usize).copied()).unwrap_or(0);
        for list in self.residuals.iter_mut().chain([&mut self.unexpected]) {
            for own in list.iter_mut() {
                disguise.rename(&mut own.person);
                (own.row, own.line) = (renumbered(own.row), 0);
            }
            list.sort_by(|a, b| a.row.cmp(&b.row).then_with(|| natural_order(&a.person, &b.person)));
        }
        let size = |own: &Residual| own.standardized.value().map_or(0.0, f64::abs);
        self.unexpected.sort_by(|a, b| size(b).total_cmp(&size(a)));
        self.probabilities =
            self.probabilities.take().filter(|_| fit.is_some()).map(|own| own.renumbered(renumbered));
        // Among equal surprises this list took the first in the file, so it is made again.
        let whole = fit.filter(|_| {
            self.rater_unexpected.is_some() && self.overview.selected == self.overview.source_rows
        });
        let residuals = whole.and_then(|(fit, _)| Residuals::new(fit).ok());
        self.rater_unexpected =
            residuals.map(|residuals| listing::by_rater(&residuals, &Selection::default()));
    }

    /// `overview`, `fit`, `separation`, `categories`, `category_use`, `agreement`, `unexpected` and
    /// `targeting`; those that were asked for; and the notes.
    pub fn tables(&self) -> Tables {
        let (basis, facets, scale) = (self.overview.basis, &self.facets, &self.scale);
        let usual = [
            self.overview.table(),
            levels::table(&self.fit, basis),
            separation::table(&self.separation, basis),
            categories::table(&self.categories, scale),
            categories::use_table(&self.category_use, scale),
            agreement::table(&self.agreement),
            listing::table("unexpected", &self.unexpected, facets, scale),
            self.targeting.table(),
        ];
        let extras = [
            self.residuals.as_ref().map(|rows| listing::table("residuals", rows, facets, scale)),
            self.probabilities.as_ref().map(|found| found.table(scale)),
            self.cells.as_ref().map(|rows| cells::table(rows, facets, basis)),
            self.item_trait.map(|total| total.table()),
            self.class_intervals.as_deref().map(class_intervals::table),
            self.rater_unexpected
                .as_ref()
                .map(|rows| listing::table("rater_unexpected", rows, facets, scale)),
            self.information.as_deref().map(targeting::information_table),
            self.q3.as_deref().map(dependence::q3_table),
            self.dimensionality.as_ref().map(Dimensionality::table),
        ];
        let components = self.components.iter().flat_map(dependence::component_tables);
        let tables = usual.into_iter().chain(extras.into_iter().flatten()).chain(components).collect();
        Tables { tables, notes: self.notes() }
    }

    fn notes(&self) -> Vec<Note> {
        let (basis, mut notes) = (self.overview.basis, self.cautions.clone());
        notes.push(match basis {
    Basis::Predictive => note!(Advice, "fit_basis", "Infit and outfit are on the predictive basis. They tend to lie below 1, and the usual bands of 0.5 to 1.5 do not apply.", basis),
    Basis::Pairwise => note!(Advice, "fit_basis", "Infit and outfit are on the pairwise basis, which allows for measuring each person, so they are larger than those of a joint fit.", basis),
    Basis::PlugIn => note!(Advice, "fit_basis", "Infit and outfit are on the plug-in basis. They lie below 1 when persons have few ratings.", basis),
});
        if basis == Basis::Pairwise {
            notes.push(note!(
                Advice,
                "column_fit_resid",
                "A level's fit_resid is a mean over cells and no z-score; prefer fit_resid_pooled."
            ));
        }
        let reliability = self.separation.first().and_then(|raters| raters.reliability.value());
        if reliability >= Some(HIGH_RELIABILITY) {
            notes.push(note!(
                Remark,
                "rater_reliability",
                "High reliability of the raters means that they differ in severity, not that they agree.",
                reliability
            ));
        }
        if matches!(&self.components, Some(Ok(found)) if found.repaired) {
            notes.push(note!(Remark, "correlations_repaired", "The residual correlations rest on different persons and had negative eigenvalues, which were removed."));
        }
        let sides = self.dimensionality.iter().flat_map(|found| found.score_points);
        if let Some(score_points) = sides.filter_map(Stat::value).find(|&points| points < FEW_SCORE_POINTS) {
            notes.push(note!(Remark, "few_score_points", "A side of the split has under {FEW_SCORE_POINTS} score points, so its measures are coarse and the t-tests weak.", score_points));
        }
        notes
    }
}

/// Counts the parts of a diagnosis as they are made.
struct Parts<'a> {
    options: &'a DiagnoseOptions,
    stage: Stage,
}

impl Parts<'_> {
    fn done<T>(&self, part: T) -> Result<T, Cancelled> {
        self.stage.advance(1).map(|()| part)
    }

    fn extra<T>(&self, extra: Extra, make: impl FnOnce() -> T) -> Result<Option<T>, Cancelled> {
        self.options.wants(extra).then(|| self.done(make())).transpose()
    }
}

fn groupings(fit: &Fit, options: &DiagnoseOptions) -> Result<Vec<Grouping>, DiagnoseError> {
    let mut groupings = Vec::new();
    for name in &options.by {
        let grouping = Grouping::find(fit.ratings(), name)?;
        groupings.extend((!groupings.contains(&grouping)).then_some(grouping));
    }
    Ok(if groupings.is_empty() { Grouping::measured(fit.ratings()).collect() } else { groupings })
}
