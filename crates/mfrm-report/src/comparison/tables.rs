//! The tables of a comparison.

use super::matching::CHECKS;
use super::{ComparedModel, Comparison, Pair, PersonComparison, ResponseComparison};
use mfrm_diagnose::level_columns;
use mfrm_score::ScoreStatus;
use mfrm_table::{Cell, Reason, Table, TableBuilder, Tables, note};

const SIDES: [&str; 2] = ["reference", "comparison"];

impl Comparison {
    /// `comparison_checks`, `models` and `effects`; with scores, `persons`; with diagnoses, `responses`,
    /// and if they list single ratings, `response_rows` and `response_probabilities`.
    pub fn tables(&self) -> Tables {
        let usual = [self.checks_table(), self.models_table(), self.effects_table()];
        let persons = self.persons.as_deref().map(|rows| self.persons_table(rows));
        let responses = self.responses.iter().flat_map(ResponseComparison::tables);
        let mut tables: Tables = usual.into_iter().chain(persons).chain(responses).collect();
        self.cautions.iter().for_each(|caution| tables.note(caution.clone()));
        let [first, second] = self.models.each_ref().map(|model| &model.label);
        tables.note(note!(Advice, "difference_of_fits", "Each difference is \"{second}\" less \"{first}\", and has no interval. The fits answer different questions, so their log-likelihoods do not rank them.", first, second));
        if self.models.iter().any(|model| model.left_out_levels) {
            tables.note(note!(Remark, "centred_on_common_levels", "A fit left out the ratings of an extreme level. Each facet is centred on the levels that both fits measure."));
        }
        tables
    }

    fn checks_table(&self) -> Table {
        let verdict = |holds: fn(&ComparedModel) -> bool| {
            if self.models.iter().all(holds) { "passed" } else { "review" }
        };
        let mut checks = CHECKS.map(|check| (check, "matched")).to_vec();
        checks.push(("Numerical checks", verdict(|model| model.ready)));
        checks.push(("Descriptive source checks", verdict(is_descriptive)));
        checks.extend(self.responses.is_some().then_some(("Selected ratings and groups", "matched")));
        Table::of("comparison_checks", &checks)
            .column("check", |row| row.0)
            .column("status", |row| row.1)
            .finish()
    }

    fn models_table(&self) -> Table {
        let models: Vec<_> = SIDES.into_iter().zip(&self.models).collect();
        Table::of("models", &models)
            .column("role", |row| row.0)
            .column("label", |row| &row.1.label)
            .column("method", |row| row.1.method.name())
            .column("input", |row| row.1.observed + row.1.omitted)
            .column("observed", |row| row.1.observed)
            .column("omitted", |row| row.1.omitted)
            .column("persons", |row| row.1.persons)
            .column("ability_mean_source", |row| row.1.ability_mean)
            .column("ability_sd", |row| row.1.ability_sd)
            .column("ability_sd_model", |row| if row.1.ability_sd_estimated { "estimated" } else { "known" })
            .column("log_likelihood", |row| row.1.log_likelihood)
            .column("numerical_ready", |row| row.1.ready)
            .column("descriptive_source_available", |row| is_descriptive(row.1))
            .finish()
    }

    fn effects_table(&self) -> Table {
        let table = Table::of("effects", &self.effects)
            .column("facet", |row| &row.facet)
            .column("level", |row| &row.level);
        let table = main_columns(table, |row| row.centred());
        let mut table =
            side_columns(side_columns(table, "source", |row| row.source), "center", |row| row.center);
        for (side, model) in SIDES.iter().zip(&self.models) {
            let kind = |is_rater| {
                if is_rater && model.has_random_raters() { "conditional_mode" } else { "fixed_estimate" }
            };
            table = table.column(&format!("{side}_kind"), |row| kind(row.is_rater));
        }
        table.column("status", |row| status(row.centred())).finish()
    }

    fn persons_table(&self, rows: &[PersonComparison]) -> Table {
        let table = Table::of("persons", rows)
            .column("person", |row| &row.person)
            .column("observed", |row| row.observed);
        let mut table = main_columns(table, |row| row.estimate);
        table = side_columns(table, "conditional_sd", |row| row.sd);
        table = side_columns(side_columns(table, "lower", |row| row.lower), "upper", |row| row.upper);
        table = side_columns(table, "source", |row| row.source);
        table =
            side_columns(table, "origin", |_| Pair::of(self.models.each_ref(), |model| model.ability_mean));
        for (position, side) in SIDES.iter().enumerate() {
            table = table.column(&format!("{side}_status"), |row| row.statuses[position].name());
        }
        let prior_only = |row: &PersonComparison| row.statuses.contains(&ScoreStatus::PriorOnly);
        table
            .column("status", |row| {
                if prior_only(row) { ScoreStatus::PriorOnly.name() } else { status(row.estimate) }
            })
            .finish()
    }
}

impl ResponseComparison {
    fn tables(&self) -> impl Iterator<Item = Table> {
        let listed =
            [self.rows_table(), self.probabilities_table()].into_iter().filter(|table| !table.is_empty());
        std::iter::once(self.groups_table()).chain(listed)
    }

    fn groups_table(&self) -> Table {
        let table = Table::of("responses", &self.groups)
            .column("facet", |row| &row.facet)
            .column("level", |row| &row.level)
            .column("selected", |row| row.observed + row.missing)
            .column("observed", |row| row.observed)
            .column("missing", |row| row.missing)
            .column("reference_available", |row| row.available[0])
            .column("comparison_available", |row| row.available[1]);
        let table =
            compared_columns(compared_columns(table, "infit", |row| row.infit), "outfit", |row| row.outfit);
        table.column("status", |row| status(row.infit)).finish()
    }

    fn rows_table(&self) -> Table {
        let table = Table::of("response_rows", &self.ratings)
            .column("row_reference", |row| row.rows[0])
            .column("row_comparison", |row| row.rows[1])
            .column("person", |row| &row.person);
        let score = |category: Option<u8>| {
            category.map_or(Cell::from(Reason::MissingScore), |own| self.scale.cell(own.into()))
        };
        let table = level_columns(table, &self.facets, "person score status", |row| &row.levels)
            .column("score", |row| score(row.category));
        let table = compared_columns(table, "expected_score", |row| row.expected_score);
        compared_columns(table, "variance", |row| row.variance)
            .column("status", |row| status(row.expected_score))
            .finish()
    }

    fn probabilities_table(&self) -> Table {
        let each = self.ratings.iter().flat_map(|row| {
            row.probabilities.iter().enumerate().map(|(category, &pair)| (row.rows, category, pair))
        });
        let rows: Vec<_> = each.collect();
        let table = Table::of("response_probabilities", &rows)
            .column("row_reference", |row| row.0[0])
            .column("row_comparison", |row| row.0[1])
            .column("score", |row| self.scale.cell(row.1));
        main_columns(table, |row| row.2).finish()
    }
}

/// Whether a fit's estimates describe all its ratings.
fn is_descriptive(model: &ComparedModel) -> bool {
    model.ready && !model.left_out_levels
}

fn status(pair: Pair) -> &'static str {
    if pair.difference().value().is_some() { "available_descriptive" } else { "unavailable" }
}

/// The columns of the quantity that a table is about.
fn main_columns<'a, Row>(
    table: TableBuilder<'a, Row>,
    pair: impl Fn(&'a Row) -> Pair,
) -> TableBuilder<'a, Row> {
    table
        .column("reference", |row| pair(row).reference)
        .column("comparison", |row| pair(row).comparison)
        .column("difference", |row| pair(row).difference())
        .column("mean", |row| pair(row).mean())
}

fn side_columns<'a, Row>(
    table: TableBuilder<'a, Row>,
    name: &str,
    pair: impl Fn(&'a Row) -> Pair,
) -> TableBuilder<'a, Row> {
    table
        .column(&format!("{name}_reference"), |row| pair(row).reference)
        .column(&format!("{name}_comparison"), |row| pair(row).comparison)
}

fn compared_columns<'a, Row>(
    table: TableBuilder<'a, Row>,
    name: &str,
    pair: impl Fn(&'a Row) -> Pair,
) -> TableBuilder<'a, Row> {
    side_columns(table, name, &pair).column(&format!("{name}_difference"), |row| pair(row).difference())
}
