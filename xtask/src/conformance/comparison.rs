//! The comparison of a fixed and a shared fit against mfrmr's.

use super::scoring::example_fits;
use super::sheet::{Sheet, rows};
use anyhow::Context;
use mfrm::diagnose::Extra;
use mfrm::{Cell, Comparison, DiagnoseOptions, Diagnosis, Scoring, Table};
use serde_json::Value;

pub fn example_comparison(sheet: &mut Sheet) -> anyhow::Result<()> {
    let ([fixed, shared], values) = (example_fits(sheet)?, sheet.values("example_core")?);
    let scoring = Scoring::new().persons(["P001", "P002"]);
    let options = DiagnoseOptions::default().person("P001").by("rater").with([Extra::Residuals]);
    let tables = Comparison::new(&fixed, &shared)?
        .with_scores([&scoring.score(&fixed)?, &scoring.score(&shared)?])?
        .with_diagnoses([&Diagnosis::new(&fixed, &options)?, &Diagnosis::new(&shared, &options)?])?
        .tables();
    let (theirs, table) = (&values["comparison"], |name| tables.get(name).context(name));

    let checks = Comparison::new(&fixed, &shared)?.tables();
    compare_words(
        sheet,
        checks.get("comparison_checks").context("checks")?,
        &theirs["checks"],
        &["Check", "Status"],
    );
    let models = [
        ("ability_mean_source", "AbilityMeanSource"),
        ("ability_sd", "AbilitySD"),
        ("log_likelihood", "LogLik"),
    ];
    sheet.compare_columns(table("models")?, &theirs["models"], &models, 1e-4);
    compare_words(sheet, table("models")?, &theirs["models"], &["Label"]);
    let cases = [
        ("models", "models", 0.0, &[][..]),
        ("effects", "effects", 1e-5, &["Level", "Status"][..]),
        ("persons", "persons", 1e-4, &["Person", "Status"]),
        ("responses", "response_measures", 5e-4, &["Level", "Status"]),
    ];
    for (name, field, tolerance, words) in cases {
        compare_words(sheet, table(name)?, &theirs[field], words);
        let first = theirs[field][0].as_object().context("a published row")?;
        // The models' other numbers have been compared under their own names.
        let numbers = first
            .iter()
            .filter(|(_, value)| if name == "models" { value.is_u64() } else { value.is_number() });
        for (key, _) in numbers {
            sheet.compare_columns(
                table(name)?,
                &theirs[field],
                &[(&our_name(table(name)?, key), key)],
                tolerance,
            );
        }
    }
    Ok(())
}

fn compare_words(sheet: &mut Sheet, table: &Table, theirs: &Value, fields: &[&str]) {
    for field in fields {
        let ours = table.column(&our_name(table, field)).unwrap_or_default().iter().map(Cell::text);
        sheet.holds(
            &format!("{}: {field}", table.name()),
            ours.eq(rows(theirs).iter().map(|row| row[field].as_str())),
        );
    }
}

/// The column whose snake_case name spells one of their fields.
fn our_name(table: &Table, field: &str) -> String {
    let found =
        table.columns().iter().find(|column| column.name.replace('_', "").eq_ignore_ascii_case(field));
    found.map_or(field, |column| &column.name).into()
}
