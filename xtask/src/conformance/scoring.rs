//! Person scores and predictions against mfrmr, rasch and a joint calibration.

use super::sheet::{Sheet, rows};
use anyhow::Context;
use mfrm::ratings::Missing;
use mfrm::scoring::{Query, Raters};
use mfrm::{Columns, Fit, Model, Scoring, Stat, Table};
use serde_json::Value;

/// The plain fixed and shared fits of `example_core`.
pub fn example_fits(sheet: &Sheet) -> anyhow::Result<[Fit; 2]> {
    let ratings = sheet.ratings("example_core", &Columns::default().facet("criterion"))?;
    Ok([Model::fixed_raters().plain().fit(&ratings)?, Model::shared_raters().plain().fit(&ratings)?])
}

fn persons(fit: &Fit, scoring: &Scoring) -> anyhow::Result<Table> {
    Ok(scoring.score(fit)?.tables().get("persons").context("persons")?.clone())
}

pub fn example_scores(sheet: &mut Sheet) -> anyhow::Result<()> {
    let ([fixed, shared], values) = (example_fits(sheet)?, sheet.values("example_core")?);
    let (theirs, scoring) = (&values["person_scores"], Scoring::new().persons(["P001", "P002"]));
    let moments = [("observed", "Observed"), ("estimate", "Estimate"), ("sd", "ConditionalSD")];
    let table = persons(&shared, &scoring)?;
    sheet.compare_columns(&table, &theirs["shared"], &moments, 1e-4);
    sheet.compare_columns(&table, &theirs["shared"], &[("lower", "Lower"), ("upper", "Upper")], 2e-4);
    sheet.compare_columns(&table, &theirs["shared"], &[("raters", "Raters")], 0.0);
    sheet.compare_columns(&persons(&fixed, &scoring)?, &theirs["ordinary"], &moments, 1e-4);
    for (ours, theirs) in scoring.score(&fixed)?.persons.iter().zip(rows(&theirs["ordinary"])) {
        for (limit, field) in
            [(ours.lower, "LowerMinusPopulationMean"), (ours.upper, "UpperMinusPopulationMean")]
        {
            sheet.compare(
                field,
                limit.zip(fixed.person_mean(), |limit, mean| limit - mean),
                &theirs[field],
                2e-4,
            );
        }
    }
    Ok(())
}

pub fn example_predictions(sheet: &mut Sheet) -> anyhow::Result<()> {
    let ([_, shared], values) = (example_fits(sheet)?, sheet.values("example_core")?);
    let theirs = &values["predictions"];
    for (raters, rater, field) in [(Raters::Observed, "R01", "observed"), (Raters::New, "New rater", "new")] {
        let queries = [-1.0, 0.0, 1.0].map(|ability| Query::new(rater, &["Content"], ability));
        let ours = mfrm::predict(&shared, &queries, raters)?;
        let tables = ours.tables();
        let table = tables.get("predictions").context("predictions")?;
        sheet.compare_columns(table, &theirs[field], &[("expected_score", "ExpectedScore")], 1e-5);
        if raters == Raters::New {
            let ours = ours.rows.iter().flat_map(|row| row.probabilities.iter().copied());
            sheet.compare_all(
                "probabilities",
                ours.zip(rows(&theirs["new_probabilities"]).iter().flat_map(rows)),
                1e-5,
            );
        }
    }
    Ok(())
}

pub fn warm(sheet: &mut Sheet) -> anyhow::Result<()> {
    let with_items = Columns::default().facet("item");
    let sparse = with_items.clone().facet("task").missing_codes(["-1"]).missing(Missing::Omit);
    for (name, columns) in [("pairwise_vignette", with_items), ("pairwise_sparse", sparse)] {
        let fit = Model::pairwise().partial_credit("item").fit(&sheet.ratings(name, &columns)?)?;
        let (values, table) = (sheet.values(name)?, persons(&fit, &Scoring::new())?);
        let theirs = &values["persons"]["table"];
        sheet.compare_columns(
            &table,
            theirs,
            &[("estimate", "theta"), ("sd", "se"), ("observed", "n_items")],
            1e-6,
        );
        let flag = |row: usize| table.cell(row, "extreme").and_then(mfrm::Cell::flag);
        let same =
            rows(theirs).iter().enumerate().all(|(row, theirs)| flag(row) == theirs["extreme"].as_bool());
        sheet.holds("the same persons are extreme", same);
    }
    Ok(())
}

pub fn joint(sheet: &mut Sheet) -> anyhow::Result<()> {
    let ratings = sheet.ratings("guilford1954", &Columns::default().facet("trait"))?;
    let (fit, values) = (Model::joint().uncentred("rater").fit(&ratings)?, sheet.values("guilford_facets")?);
    let theirs: &Value = &values["recomputed"]["facets"];
    let columns = [("estimate", "measure"), ("sd", "se")];
    sheet.compare_columns(&persons(&fit, &Scoring::new())?, &theirs["person"], &columns, 1e-4);
    Ok(())
}

/// Real data of awkward shapes. Every person has a score and every rating its probabilities.
pub fn real_data(sheet: &mut Sheet) -> anyhow::Result<()> {
    let files = [
        ("immer02", Some("criterion")),
        ("immer11_mammograms", None),
        ("osce_uto2024", Some("item")),
        ("ptam1_conquest_writing", Some("criterion")),
        ("skating_worlds2017_components", Some("component")),
    ];
    for (name, facet) in files {
        let ratings = sheet.ratings(name, &facet.into_iter().fold(Columns::default(), Columns::facet))?;
        let fit = Model::shared_raters().fit(&ratings)?;
        let (scores, predictive) = (mfrm::score(&fit)?, mfrm::scoring::predictive(&fit)?);
        sheet.holds(
            &format!("{name}: every rating is predicted"),
            (0..ratings.len()).all(|rating| predictive.of(rating).is_ok()),
        );
        sheet.holds(
            &format!("{name}: everyone is measured"),
            scores.persons.iter().all(|row| row.upper.value().is_some()),
        );
        // At the maximum of the likelihood without pools, the posteriors together have the population's variance.
        let fit = Model::shared_raters().pool_sd(0.0).fit(&ratings)?;
        let scores = mfrm::score(&fit)?;
        let square = |row: &mfrm::scoring::PersonScore| {
            row.estimate.zip(row.sd, |mean, sd| mean * mean + sd * sd).result()
        };
        let total: Stat = scores.persons.iter().map(square).sum::<Result<f64, _>>().into();
        let spread = total.map(|total| (total / scores.persons.len() as f64).sqrt());
        sheet.compare(&format!("{name}: SD of the posteriors"), spread, fit.person_sd(), 1e-3);
    }
    Ok(())
}
