//! A fit's tables.

use super::{Fit, sparse};
use crate::Target;
use mfrm_design::FacetId;
use mfrm_table::{Cell, Table, TableBuilder, Tables};

impl Fit {
    /// `summary`, `checks`, `measures` and `steps`; `populations`, `raters`, `covariates`, `interactions` and `sparse_categories` where
    /// the model has them; and the notes.
    pub fn tables(&self) -> Tables {
        let mut tables = Tables::from_iter([
            self.summary_table(),
            self.checks().table(),
            self.measures_table(),
            self.steps_table(),
        ]);
        if self.spec().has_population() {
            tables.insert(self.populations_table());
        }
        tables.insert(self.raters_table());
        if self.layout().has_covariates() {
            tables.insert(self.covariates_table());
        }
        if self.layout().interaction().is_some() {
            tables.insert(self.interactions_table());
        }
        tables.notes = self.notes();
        if !self.spec().has_population() {
            let rows = self.sparse_categories();
            tables.insert(self.sparse_table(&rows));
            tables.notes.extend(sparse::note(&rows));
        }
        tables
    }

    /// `rater_covariance`: one row for each ordered pair of raters, with the covariance of their
    /// errors and, in a shared fit, their covariance with the calibration held fixed.
    pub fn rater_covariance_table(&self) -> Table {
        let labels = self.ratings().raters().levels();
        let sums: Vec<_> = (0..labels.len())
            .map(|rater| self.layout().combination(Target::Level(FacetId::RATER, rater)))
            .collect();
        let present: Vec<_> = sums.iter().map(|sum| sum.clone().unwrap_or_default()).collect();
        let matrix = self.covariance().map(|covariance| covariance.matrix(&present));
        let entry = |&(first, second): &(usize, usize)| {
            let both = sums[first].as_ref().and(sums[second].as_ref()).and(matrix.as_ref());
            both.map_or_else(|&reason| Cell::from(reason), |matrix| matrix.get(first, second).into())
        };
        let pairs: Vec<(usize, usize)> = (0..labels.len())
            .flat_map(|first| (0..labels.len()).map(move |second| (first, second)))
            .collect();
        let table = Table::of("rater_covariance", &pairs)
            .column("first", |pair| &labels[pair.0])
            .column("second", |pair| &labels[pair.1])
            .column("covariance", entry);
        let posterior = self.spec().random_raters.then(|| self.rater_posterior().ok()).flatten();
        match posterior.map(|posterior| posterior.covariance.into_whole()) {
            Some(conditional) => {
                table.column("conditional_covariance", |pair| conditional.get(pair.0, pair.1)).finish()
            }
            None => table.finish(),
        }
    }

    fn summary_table(&self) -> Table {
        let ratings = self.ratings();
        Table::of("summary", &[self])
            .column("method", |fit| fit.method().name())
            .column("ratings", |_| ratings.len())
            .column("omitted", |_| ratings.omitted().len())
            .column("persons", |_| ratings.by_person().iter().filter(|own| !own.is_empty()).count())
            .column("raters", |_| ratings.raters().levels().len())
            .column("log_likelihood", |fit| fit.log_likelihood())
            .column("person_mean", |fit| fit.person_mean())
            .column("person_sd", |fit| fit.person_sd())
            .column("rater_sd", |fit| fit.rater_sd())
            .column("ready", |fit| fit.is_ready())
            .column("halo_sd", |fit| fit.halo_sd())
            .column("pool_sd", |fit| fit.pool_sd())
            .finish()
    }

    fn measures_table(&self) -> Table {
        let rows = self.measures();
        let table = Table::of("measures", &rows)
            .column("facet", |row| &row.facet)
            .column("level", |row| &row.level)
            .column("estimate", |row| row.estimate)
            .column("se", |row| row.se)
            .column("status", |row| row.status.name());
        self.with_displacements(table, |row| row.target)
    }

    fn steps_table(&self) -> Table {
        let rows = self.steps();
        let table = Table::of("steps", &rows)
            .column("scale", |row| row.scale.as_ref())
            .column("score", |row| self.ratings().scale().cell(row.category))
            .column("estimate", |row| row.estimate)
            .column("se", |row| row.se)
            .column("threshold", |row| row.threshold)
            .column("threshold_se", |row| row.threshold_se);
        self.with_displacements(table, |row| row.target)
    }

    fn populations_table(&self) -> Table {
        Table::of("populations", &self.populations())
            .column("facet", |row| &row.facet)
            .column("mean", |row| row.mean)
            .column("sd", |row| row.sd)
            .column("se", |row| row.se)
            .column("variance", |row| row.sd.map(|sd| sd * sd))
            .column("estimated", |row| row.estimated)
            .column("at_boundary", |row| row.at_boundary)
            .finish()
    }

    fn raters_table(&self) -> Table {
        let rows = self.raters();
        let mut table = Table::of("raters", &rows)
            .column("rater", |row| &row.rater)
            .column("persons", |row| row.persons)
            .column("estimate", |row| row.estimate);
        table = match self.spec().random_raters {
            true => table
                .column("conditional_sd", |row| row.conditional_sd)
                .column("prediction_se", |row| row.prediction_se),
            false => table.column("se", |row| row.prediction_se),
        };
        if self.spec().pools {
            table = table.column("pool", |row| row.pool);
        }
        self.with_displacements(table, |row| row.target)
    }

    fn covariates_table(&self) -> Table {
        Table::of("covariates", &self.slopes())
            .column("covariate", |row| &row.covariate)
            .column("level", |row| row.level.as_ref())
            .column("estimate", |row| row.estimate)
            .column("se", |row| row.se)
            .finish()
    }

    /// Finishes a table, with the column `displacement` if the model has anchors.
    fn with_displacements<Row>(&self, table: TableBuilder<Row>, target: fn(&Row) -> Target) -> Table {
        match self.model().anchors.is_empty() {
            true => table.finish(),
            false => table.column("displacement", |row| self.displacement(target(row))).finish(),
        }
    }

    fn interactions_table(&self) -> Table {
        Table::of("interactions", &self.interactions())
            .column("first", |row| &row.first)
            .column("second", |row| &row.second)
            .column("estimate", |row| row.estimate)
            .column("se", |row| row.se)
            .finish()
    }
}
