//! A bootstrap's tables.

use super::{Bootstrap, BootstrapMethod, BootstrapRater, Ranks, Trial};
use crate::interval::Caption;
use mfrm_estimate::Checks;
use mfrm_table::{Note, Reason, Stat, Table, Tables, note};

impl Bootstrap {
    /// `bootstrap`, `raters`, `availability`, `trials`, `parameters` and the notes.
    pub fn tables(&self) -> Tables {
        let (raters, planned) = (self.raters(), self.trials.len());
        let method = match self.method {
            BootstrapMethod::Studentized => "bootstrap_studentized",
            BootstrapMethod::Error => "bootstrap_error",
        };
        let intervals = Table::of("raters", &raters)
            .column("rater", |row| &row.rater)
            .column("estimate", |row| row.interval.estimate)
            .column("prediction_se", |row| row.prediction_se);
        let intervals = Caption { method, level: self.level, target: "realised_severity" }
            .columns(intervals, |row| row.interval)
            .column("normal_lower", |row| row.normal.lower)
            .column("normal_upper", |row| row.normal.upper);
        let availability = Table::of("availability", &raters)
            .column("rater", |row| &row.rater)
            .column("planned", |_| planned)
            .column("known", |row| row.known)
            .column("unresolved", |row| planned - row.known)
            .column("finite", |row| row.interval.width().is_some_and(f64::is_finite));
        let mut tables = Tables::from_iter([
            self.summary_table(),
            intervals.finish(),
            availability.finish(),
            self.trials_table(),
        ]);
        if !self.parameters.is_empty() {
            tables.insert(self.parameters_table());
        }
        tables.notes = self.notes(&raters);
        tables
    }

    /// `draws`: for each replicate and rater, the drawn severity, its estimate and both errors.
    pub fn draws_table(&self) -> Table {
        let reported = self.reported();
        let pairs: Vec<(usize, usize)> = (0..self.trials.len())
            .flat_map(|trial| reported.iter().map(move |&rater| (trial, rater)))
            .collect();
        let stat = |&(trial, rater): &(usize, usize), of: &dyn Fn(&Trial, usize) -> Option<f64>| {
            let trial = &self.trials[trial];
            let reason = if trial.is_ready() { Reason::EstimatedVarianceBoundary } else { Reason::NotReady };
            Stat::from(self.raters[rater].prediction_se.result().and(of(trial, rater).ok_or(reason)))
        };
        Table::of("draws", &pairs)
            .column("replicate", |pair| pair.0 + 1)
            .column("rater", |pair| &self.raters[pair.1].rater)
            .column("severity", |pair| stat(pair, &|trial, rater| trial.severities.get(rater).copied()))
            .column("estimate", |pair| stat(pair, &|trial, rater| trial.estimates.get(rater).copied()))
            .column("prediction_se", |pair| {
                stat(pair, &|trial, rater| trial.prediction_ses.get(rater).copied())
            })
            .column("error", |pair| stat(pair, &|trial, rater| trial.error(rater, BootstrapMethod::Error)))
            .column("studentized", |pair| {
                stat(pair, &|trial, rater| trial.error(rater, BootstrapMethod::Studentized))
            })
            .finish()
    }

    fn summary_table(&self) -> Table {
        let (planned, ranks) = (self.trials.len(), Ranks::new(self.trials.len(), self.level));
        Table::of("bootstrap", &[self])
            .column("seed", |_| self.seed)
            .column("planned", |_| planned)
            .column("fit_ready", |_| self.count(Trial::is_ready))
            .column("estimated_boundary", |_| self.count(Trial::at_boundary))
            .column("expected_tail_draws", |_| planned as f64 * self.level.tail())
            .column("lower_rank", |_| ranks.lower)
            .column("upper_rank", |_| ranks.upper)
            .finish()
    }

    fn parameters_table(&self) -> Table {
        let rows = self.parameters();
        Table::of("parameters", &rows)
            .column("parameter", |row| &row.parameter)
            .column("level", |row| row.level.as_ref())
            .column("estimate", |row| row.interval.estimate)
            .column("bias", |row| row.bias)
            .column("se", |row| row.se)
            .column("lower", |row| row.interval.lower)
            .column("upper", |row| row.interval.upper)
            .finish()
    }

    fn trials_table(&self) -> Table {
        let numbered: Vec<(usize, &Trial)> = (1..).zip(&self.trials).collect();
        let table = Table::of("trials", &numbered)
            .column("replicate", |row| row.0)
            .column("seed", |_| self.seed)
            .column("fit_ready", |row| row.1.is_ready())
            .column("estimated_boundary", |row| row.1.at_boundary())
            .column("rater_sd", |row| row.1.rater_sd)
            .column("person_sd", |row| row.1.person_sd);
        Checks::columns(table, |row| row.1.outcome.as_ref().ok())
            .column("error", |row| row.1.outcome.as_ref().err())
            .column("warnings", |row| row.1.outcome.as_ref().ok().and_then(Checks::failure))
            .finish()
    }

    fn count(&self, holds: impl Fn(&Trial) -> bool) -> usize {
        self.trials.iter().filter(|trial| holds(trial)).count()
    }

    fn notes(&self, raters: &[BootstrapRater]) -> Vec<Note> {
        let (mut notes, planned) = (self.cautions.clone(), self.trials.len());
        if raters.iter().any(|row| row.interval.width() == Some(f64::INFINITY)) {
            notes.push(note!(Remark, "infinite_limits",
                "Some limits are infinite: of {planned} refits, {failed} failed and {at_boundary} estimated a variance as zero, and an unresolved error counts as infinite. More replicates do not cure that; `intervals()` gives finite limits.",
                planned, failed = planned - self.count(Trial::is_ready), at_boundary = self.count(Trial::at_boundary),
            ));
        }
        if Ranks::new(planned, self.level).lower < 5 {
            notes.push(note!(Remark, "few_replicates",
                "With {replicates} replicates, fewer than five lie in each tail, so the limits depend much on the seed. Ask for more with `replicates`.", replicates = planned
            ));
        }
        if self.method == BootstrapMethod::Error {
            notes.push(note!(Advice, "unscaled_errors", "Unscaled errors take the fitted rater SD as true, so with few raters these intervals are too narrow, as normal ones are."));
        }
        notes.push(note!(Advice, "bootstrap_scope", "The bootstrap draws from the fitted model, so it is a comparison for the default intervals and no check on that model. Each interval stands alone."));
        notes
    }
}
