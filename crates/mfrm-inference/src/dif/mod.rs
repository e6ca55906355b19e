//! Differential item functioning: whether persons of equal measure but different groups score differently on an item.

mod anova;
mod bootstrap;
mod groups;
mod means;
mod options;
mod plan;
mod sizes;
mod tables;
mod term;

pub use means::DifMean;
pub use options::DifOptions;
pub use sizes::DifSize;

use crate::InferenceError;
use crate::family::{adjust, is_significant};
use anova::Test;
use groups::PersonGroups;
use mfrm_estimate::Fit;
use mfrm_table::{Label, Note, Observer, Reason, Stat};
use plan::{Plan, UnitTests};
use serde::{Deserialize, Serialize};
use term::Term;

const MOST_REPLICATES: usize = 100_000;

/// An analysis of variance of each item's residuals, by person factors and class intervals of ability.
///
/// Under every method the residuals are standardised at Warm's measure, given the fit's calibration.
/// The person is the unit and the variances are those observed, so halo needs no term.
/// A factor's own term tests uniform DIF, with an HC3 covariance; its product with the class intervals
/// tests non-uniform DIF. All the tests form one family.
///
/// ```
/// use mfrm_estimate::Model;
/// use mfrm_inference::{Dif, DifOptions};
/// use mfrm_simulate::Simulation;
///
/// let ratings = Simulation { persons: 600, criteria: 5, dif: 1.0, ..Simulation::default() }.generate(1)?.ratings;
/// let dif = Dif::new(&Model::pairwise().fit(&ratings)?, &DifOptions::new("group"))?;
/// assert_eq!(dif.rows[0].significant, Some(true));
/// assert!((dif.sizes[0].size.value().unwrap() - 1.0).abs() < 0.35);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dif {
    /// The tests, item after item: first the uniform terms, then the non-uniform ones.
    pub rows: Vec<DifRow>,
    /// The sizes of uniform DIF, factor after factor. They are always those of whole items.
    pub sizes: Vec<DifSize>,
    /// The mean residuals of each group in each class interval.
    pub means: Vec<DifMean>,
    /// The number of class intervals.
    pub intervals: usize,
    /// The bootstrap, if there was one.
    pub bootstrap: Option<DifBootstrap>,
    notes: Vec<Note>,
    /// The fingerprint of the fit.
    pub fit_id: String,
}

/// How a DIF bootstrap went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DifBootstrap {
    /// The seed of the random numbers.
    pub seed: u64,
    /// The number of replicates drawn.
    pub replicates: usize,
    /// How many of them kept every category and level, were fitted, and could test the whole family.
    pub usable: usize,
}

/// The test of one term on one item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DifRow {
    /// The item or, by cell, the item and the cell's other levels, joined by colons.
    pub item: Label,
    /// The term's factors, and `ci` for the class intervals, joined by colons.
    pub term: Label,
    /// Whether the term is free of the class intervals.
    pub uniform: bool,
    /// The persons who have a rating of the item and a group, and are not extreme.
    pub persons: usize,
    /// The term's degrees of freedom, and the residual ones.
    pub df: Option<(usize, usize)>,
    /// The Type II sum of squares.
    pub sum_sq: Stat,
    /// That sum as a share of itself and the residual sum of squares.
    pub eta2_partial: Stat,
    /// The F statistic.
    pub f: Stat,
    /// The p-value.
    pub p: Stat,
    /// The same after Holm's adjustment over the family.
    pub p_adjusted: Stat,
    /// The share of replicates in which this test's p-value was as small.
    pub p_bootstrap: Stat,
    /// The share of replicates in which any test's p-value was as small.
    pub p_familywise: Stat,
    /// Whether `p_familywise` or, without a bootstrap, `p_adjusted` is below 0.05.
    pub significant: Option<bool>,
    /// Whether a significant product of this term with other factors is the better description.
    pub superseded: bool,
}

impl Dif {
    /// Runs the analysis.
    ///
    /// # Errors
    /// The fit is not ready, a factor or the item facet is unknown, a factor lacks two groups of 10
    /// persons, there is only one item, or an option is out of range.
    pub fn new(fit: &Fit, options: &DifOptions) -> Result<Self, InferenceError> {
        Self::new_observed(fit, options, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the stages `dif`, `dif_bootstrap` and `dif_sizes`, which
    /// count items, replicates and factors.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        options: &DifOptions,
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        InferenceError::require_ready(fit, "the DIF analysis")?;
        if let Some((replicates, _)) = options.refits() {
            InferenceError::require_within("replicates", replicates as f64, 1..=MOST_REPLICATES)?;
        }
        let groups = PersonGroups::new(fit.ratings(), options)?;
        let item = mfrm_diagnose::item_facet(fit, options.item.as_deref())?;
        if fit.layout().active_levels(item).count() < 2 {
            return Err(InferenceError::OneItem { facet: fit.ratings().facet(item).name().clone() });
        }
        let plan = Plan::new(fit, groups, item, options.by_cell);
        let residuals = plan.residuals(fit, observer)?;
        let (mut rows, means) =
            (rows(&plan, plan.tests(&residuals, observer)?), means::means(&plan, &residuals));
        let observed: Vec<Stat> = rows.iter().map(|row| row.p).collect();
        let tally = options
            .refits()
            .map(|given| bootstrap::run(fit, &plan, &observed, given, observer))
            .transpose()?;
        for (test, (row, adjusted)) in rows.iter_mut().zip(adjust(&observed)).enumerate() {
            if let Some(tally) = &tally {
                [row.p_bootstrap, row.p_familywise] = tally.probabilities(test, row.p);
            }
            row.p_adjusted = adjusted;
            row.significant = is_significant(if tally.is_some() { row.p_familywise } else { adjusted });
        }
        let terms = &plan.groups.terms[1..];
        rows.chunks_mut(terms.len()).for_each(|own| mark_superseded(own, terms));
        let mut notes = [fit.cautions(), plan.groups.notes.clone()].concat();
        let (mut sizes, stage) =
            (Vec::new(), observer.stage("dif_sizes", Some(plan.groups.factors.len() as u64)));
        for factor in &plan.groups.factors {
            sizes.extend(sizes::sizes(fit, item, factor, &mut notes, &observer.quiet())?);
            stage.advance(1)?;
        }
        let bootstrap = options.refits().zip(tally).map(|((replicates, seed), tally)| DifBootstrap {
            seed,
            replicates,
            usable: tally.usable,
        });
        Ok(Self {
            rows,
            sizes,
            means,
            intervals: plan.groups.intervals,
            bootstrap,
            notes,
            fit_id: fit.id().into(),
        })
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }
}

/// The tests, before anything that concerns them as a family.
fn rows(plan: &Plan, tests: Vec<UnitTests>) -> Vec<DifRow> {
    let terms = &plan.groups.terms[1..];
    let names: Vec<Label> = terms.iter().map(|term| plan.groups.name_of(term)).collect();
    let mut rows = Vec::new();
    for (unit, (persons, tests)) in plan.units.iter().zip(tests) {
        for ((test, term), name) in tests.into_iter().zip(terms).zip(&names) {
            let stat = |of: fn(Test) -> f64| Stat::from(test.map(of));
            rows.push(DifRow {
                item: unit.label.clone(),
                term: name.clone(),
                uniform: term.uniform,
                persons,
                df: test.ok().map(|test| (test.df, test.df2)),
                sum_sq: stat(|test| test.sum_sq),
                eta2_partial: stat(|test| test.eta2_partial),
                f: stat(|test| test.f),
                p: stat(|test| test.p),
                p_adjusted: Reason::NotRequested.into(),
                p_bootstrap: Reason::NotRequested.into(),
                p_familywise: Reason::NotRequested.into(),
                significant: None,
                superseded: false,
            });
        }
    }
    rows
}

/// Among one item's rows, marks those that a significant term contains with further factors.
fn mark_superseded(rows: &mut [DifRow], terms: &[Term]) {
    let flagged = rows.iter().zip(terms).filter(|(row, _)| row.significant == Some(true));
    let flagged: Vec<&Term> = flagged.map(|(_, term)| term).collect();
    for (row, own) in rows.iter_mut().zip(terms) {
        row.superseded = flagged.iter().any(|wider| wider.refines(own));
    }
}
