//! The tables of intervals, alone or joined to a fit's own.

use super::{IntervalMethod, Intervals};
use crate::interval::Caption;
use mfrm_design::FacetId;
use mfrm_estimate::Abilities;
use mfrm_table::{Note, Table, TableBuilder, Tables, note};

impl Intervals {
    /// `raters`, `measures`, `steps` and `contrasts`; `interactions`, `covariates` and `replacement` where they apply; and the notes.
    pub fn tables(&self) -> Tables {
        let mut raters = Table::of("raters", &self.raters)
            .column("rater", |row| &row.rater)
            .column("persons", |row| row.persons)
            .column("estimate", |row| row.interval.estimate);
        if self.has_random_raters() {
            raters = raters
                .column("conditional_sd", |row| row.conditional_sd)
                .column("prediction_se", |row| row.prediction_se);
        } else {
            raters = raters.column("se", |row| row.prediction_se);
        }
        if self.raters.iter().any(|row| row.pool.is_some()) {
            raters = raters.column("pool", |row| row.pool);
        }
        let measures = Table::of("measures", &self.measures)
            .column("facet", |row| &row.facet)
            .column("level", |row| &row.level)
            .column("estimate", |row| row.interval.estimate)
            .column("se", |row| row.se);
        let steps = Table::of("steps", &self.steps)
            .column("scale", |row| row.scale.as_ref())
            .column("score", |row| self.scale.cell(row.category))
            .column("estimate", |row| row.interval.estimate)
            .column("se", |row| row.se)
            .column("threshold", |row| row.threshold.estimate);
        let mut tables =
            Tables::from_iter([raters.finish(), measures.finish(), steps.finish(), self.contrasts_table()]);
        if !self.interactions.is_empty() {
            let interactions = Table::of("interactions", &self.interactions)
                .column("first", |row| &row.first)
                .column("second", |row| &row.second)
                .column("estimate", |row| row.interval.estimate)
                .column("se", |row| row.se);
            tables.insert(interactions.finish());
        }
        if !self.slopes.is_empty() {
            let slopes = Table::of("covariates", &self.slopes)
                .column("covariate", |row| &row.covariate)
                .column("level", |row| row.level.as_ref())
                .column("estimate", |row| row.interval.estimate)
                .column("se", |row| row.se);
            tables.insert(slopes.finish());
        }
        tables.notes.clone_from(&self.cautions);
        self.add_to(&mut tables);
        tables
    }

    /// Adds the limits to those of the same fit's `tables` that have them, with `replacement` and the notes.
    pub fn add_to(&self, tables: &mut Tables) {
        tables.tables =
            std::mem::take(&mut tables.tables).into_iter().map(|table| self.with_limits(table)).collect();
        if let Some(replacement) = &self.replacement {
            let table = Table::of("replacement", std::slice::from_ref(replacement))
                .column("rater_sd", |row| row.rater_sd)
                .column("restricted_sd", |row| row.restricted_sd)
                .column("estimate", |row| row.interval.estimate);
            tables.insert(self.caption("replacement_severity").columns(table, |row| row.interval).finish());
        }
        if let Some(note) = self.note() {
            tables.note(note);
        }
    }

    fn with_limits(&self, table: Table) -> Table {
        let severity = if self.has_random_raters() { "realised_severity" } else { "measure" };
        match (table.name(), table.len(), &self.replacement) {
            ("raters", rows, _) if rows == self.raters.len() => self
                .caption(severity)
                .columns(table.extend(&self.raters), |row| row.interval)
                .column("relative", |row| row.relative.estimate)
                .column("relative_lower", |row| row.relative.lower)
                .column("relative_upper", |row| row.relative.upper)
                .finish(),
            ("covariates", rows, _) if rows == self.slopes.len() => {
                self.caption("slope").columns(table.extend(&self.slopes), |row| row.interval).finish()
            }
            ("measures", rows, _) if rows == self.measures.len() => {
                self.caption("measure").columns(table.extend(&self.measures), |row| row.interval).finish()
            }
            ("interactions", rows, _) if rows == self.interactions.len() => self
                .caption("interaction")
                .columns(table.extend(&self.interactions), |row| row.interval)
                .finish(),
            ("steps", rows, _) if rows == self.steps.len() => {
                let mut table = table.extend(&self.steps);
                if self.steps.iter().any(|row| row.scale.is_some()) {
                    table = table
                        .column("threshold_lower", |row| row.threshold.lower)
                        .column("threshold_upper", |row| row.threshold.upper);
                }
                self.caption("step").columns(table, |row| row.interval).finish()
            }
            // The raters' row is the second.
            ("populations", rows @ 2..=4, Some(replacement)) => table
                .extend(&[None, Some(replacement.restricted_sd), None, None][..rows])
                .column("restricted_sd", |&sd| sd)
                .finish(),
            _ => table,
        }
    }

    fn contrasts_table(&self) -> Table {
        let mut table: TableBuilder<_> = Table::of("contrasts", &self.contrasts)
            .column("facet", |row| &row.facet)
            .column("first", |row| &row.first)
            .column("second", |row| &row.second)
            .column("estimate", |row| row.interval.estimate);
        if self.method != IntervalMethod::Integrated {
            table = table.column("se", |row| row.se);
        }
        self.caption("difference").columns(table, |row| row.interval).finish()
    }

    fn caption(&self, target: &'static str) -> Caption {
        Caption { method: self.method.name(), level: self.level, target }
    }

    fn has_random_raters(&self) -> bool {
        self.fit_method.spec().is_random(FacetId::RATER)
    }

    fn note(&self) -> Option<Note> {
        let is_biased = self.fit_method.spec().abilities == Abilities::Fitted;
        Some(match self.method {
            IntervalMethod::Integrated if self.has_random_raters() => note!(
                Advice,
                "intervals_stand_alone",
                "Each interval stands alone, and takes the raters as drawn from one normal population. Raters whose intervals overlap may still differ: compare them with `intervals(contrast)`. Severity does not grade a rater."
            ),
            _ if self.has_random_raters() => note!(
                Advice,
                "normal_intervals_narrow",
                "Normal intervals take the rater SD as known, so with few raters they are too narrow: with six raters, 95% intervals cover about 90% of the time. The default integrated intervals allow for that."
            ),
            IntervalMethod::Student if is_biased => note!(
                Advice,
                "joint_without_limits",
                "A joint fit has no limits by default, because its bias makes them miss the truth too often. Use `method = pairwise` or fixed for intervals; `intervals(method = normal)` gives them regardless."
            ),
            _ if is_biased => note!(
                Advice,
                "joint_limits_biased",
                "These limits do not allow for the bias of joint estimates. Unless persons have dozens of ratings, they miss the truth far more often than their level says."
            ),
            _ => return None,
        })
    }
}
