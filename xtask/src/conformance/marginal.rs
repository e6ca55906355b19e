//! Shared and fixed fits against mfrmr, TAM, TMB and lme4.

use super::sheet::{Sheet, rows};
use anyhow::Context;
use mfrm::ratings::{Missing, Repeats};
use mfrm::{Columns, Fit, Model, Stat};
use serde_json::Value;

fn with_facets(facets: &[&str]) -> Columns {
    facets.iter().fold(Columns::default(), |columns, facet| columns.facet(facet))
}

pub fn example_shared(sheet: &mut Sheet) -> anyhow::Result<()> {
    let (ratings, values) =
        (sheet.ratings("example_core", &with_facets(&["criterion"]))?, sheet.values("example_core")?);
    let (theirs, recomputed) = (&values["shared_fit"], &values["not_published"]["shared_recomputed"]);
    for model in [Model::shared_raters().plain(), Model::shared_raters().gauss_hermite(121)] {
        let fit = model.fit(&ratings)?;
        sheet.holds(&format!("ready on {:?} points", fit.checks().quadrature_points), fit.is_ready());
        sheet.compare("log-likelihood, as published", fit.log_likelihood(), &theirs["loglik"], 5e-5);
        sheet.compare("log-likelihood, recomputed", fit.log_likelihood(), &recomputed["loglik"], 1e-6);
        let measures = fit.measures().into_iter().map(|row| (row.estimate, row.se));
        let steps = fit.steps().into_iter().map(|row| (row.estimate, row.se));
        let spreads = fit.populations().into_iter().rev().map(|row| (row.sd, row.se));
        for ((estimate, se), row) in measures.chain(steps).chain(spreads).zip(rows(&theirs["calibration"])) {
            sheet.compare(&format!("estimate {}", row["Level"]), estimate, &row["Estimate"], 1e-6);
            sheet.compare(&format!("se {}", row["Level"]), se, &row["SE"], 2e-5);
        }
        let tables = fit.tables();
        let raters = tables.get("raters").context("raters")?;
        sheet.compare_columns(
            raters,
            &theirs["raters"],
            &[("estimate", "Estimate"), ("conditional_sd", "ConditionalSD")],
            1e-6,
        );
        sheet.compare_columns(raters, &theirs["raters"], &[("prediction_se", "PredictionSE")], 2e-5);
        let (covariance, entries) =
            (fit.rater_covariance_table(), rows(&recomputed["rater_covariance"]).iter().flat_map(rows));
        sheet.compare_all(
            "rater covariance",
            entries.enumerate().map(|(row, theirs)| (covariance.cell(row, "covariance"), theirs)),
            1e-6,
        );
        sheet.compare(
            "zero-variance score",
            fit.checks().zero_variance_score,
            &theirs["checks"]["ZeroVarianceScore"],
            0.01,
        );
        sheet.compare(
            "person zero-variance score",
            fit.checks().person_zero_variance_score,
            &theirs["checks"]["PersonZeroVarianceScore"],
            0.01,
        );
    }
    Ok(())
}

pub fn example_fixed(sheet: &mut Sheet) -> anyhow::Result<()> {
    let fit =
        Model::fixed_raters().plain().fit(&sheet.ratings("example_core", &with_facets(&["criterion"]))?)?;
    let values = sheet.values("example_core")?;
    let (theirs, tight) = (&values["ordinary_fit"], &values["not_published"]["ordinary_fit_tight"]);
    sheet.compare("log-likelihood", fit.log_likelihood(), &tight["loglik"], 3e-6);
    sheet.compare("mean ability", fit.person_mean(), &theirs["population_mean"], 3e-6);
    sheet.compare("SD of ability", fit.person_sd(), &theirs["population_sd"], 3e-6);
    for row in rows(&theirs["effects"]) {
        let ours = fit.measures().into_iter().find(|measure| *measure.level == row["Level"]);
        sheet.compare(
            &format!("measure {}", row["Level"]),
            ours.context("a level")?.estimate,
            &row["Estimate"],
            3e-6,
        );
    }
    sheet.compare_all("steps", fit.steps().iter().map(|step| step.estimate).zip(rows(&tight["steps"])), 3e-6);
    Ok(())
}

pub fn sirt_fixed(sheet: &mut Sheet) -> anyhow::Result<()> {
    let ratings = sheet.ratings("sirt_ratings1", &with_facets(&["criterion"]))?;
    for run in rows(&sheet.values("tam_sirt")?["runs"]) {
        let model = if run["model"] == "pcm" {
            Model::fixed_raters().plain().partial_credit("criterion")
        } else {
            Model::fixed_raters().plain()
        };
        let fit = model.fit(&ratings)?;
        // TAM stops a little short; the independent check is converged to rounding.
        for (source, tolerance) in [("tam_tight", 3e-6), ("independent_check", 1e-6)] {
            compare_fixed(sheet, &format!("{} {source}", run["model"]), &fit, &run[source], tolerance);
        }
        let errors = &run["independent_check"]["rater_se_observed_information"];
        sheet.compare_all(
            "rater SEs",
            fit.raters().iter().map(|row| (row.prediction_se, &errors[&*row.rater])),
            1e-6,
        );
    }
    Ok(())
}

/// TAM holds the mean ability at zero and gives each criterion its absolute thresholds.
fn compare_fixed(sheet: &mut Sheet, what: &str, fit: &Fit, theirs: &Value, tolerance: f64) {
    sheet.compare(&format!("{what} log-likelihood"), fit.log_likelihood(), &theirs["loglik"], tolerance);
    sheet.compare(
        &format!("{what} variance"),
        fit.person_sd().map(|sd| sd * sd),
        &theirs["person_variance"],
        tolerance,
    );
    sheet.compare_all(
        &format!("{what} raters"),
        fit.raters().iter().map(|row| (row.estimate, &theirs["rater_centred"][&*row.rater])),
        tolerance,
    );
    let mut thresholds: Vec<(Stat, &Value)> = Vec::new();
    for measure in fit.measures().iter().filter(|measure| &*measure.facet == "criterion") {
        let base = measure.estimate.zip(fit.person_mean(), |measure, mean| measure - mean);
        for step in
            fit.steps().iter().filter(|step| step.scale.as_ref().is_none_or(|scale| *scale == measure.level))
        {
            thresholds.push((
                base.zip(step.estimate, |base, step| base + step),
                &theirs["thresholds"][&*measure.level][step.category - 1],
            ));
        }
    }
    sheet.compare_all(&format!("{what} thresholds"), thresholds, tolerance);
}

/// Values from a separate implementation, to six decimals. TMB at 601 points confirms the first row.
pub fn real_data(sheet: &mut Sheet) -> anyhow::Result<()> {
    let known: [(&str, &[&str], [f64; 3]); 7] = [
        ("sirt_ratings1", &["criterion"], [-1298.772795, 1.980138, 0.614698]),
        ("ptam4", &["criterion"], [-1742.300922, 1.645467, 0.507041]),
        ("osce_uto2024", &["item"], [-2197.521596, 0.459684, 0.174225]),
        ("immer02", &["criterion"], [-26160.992799, 1.165348, 0.207221]),
        ("ptam1_conquest_writing", &["criterion"], [-20577.401428, 2.690951, 0.698863]),
        ("immer11_mammograms", &[], [-13182.024414, 1.599345, 0.390619]),
        ("insteval", &[], [-110464.242363, 0.375189, 0.235176]),
    ];
    for (name, facets, [log_likelihood, person_sd, rater_sd]) in known {
        let fit = Model::shared_raters().plain().fit(&sheet.ratings(name, &with_facets(facets))?)?;
        sheet.holds(&format!("{name} is ready"), fit.is_ready());
        sheet.compare(&format!("{name} log-likelihood"), fit.log_likelihood(), log_likelihood, 1e-6);
        sheet.compare(&format!("{name} person SD"), fit.person_sd(), person_sd, 1e-6);
        sheet.compare(&format!("{name} rater SD"), fit.rater_sd(), rater_sd, 1e-6);
    }
    Ok(())
}

/// lme4 uses Laplace for the persons too. With persons alone, that lowers its SD by 0.007.
pub fn verbagg(sheet: &mut Sheet) -> anyhow::Result<()> {
    let fit = Model::shared_raters()
        .plain()
        .fit(&sheet.ratings("verbagg", &Columns::new("person", "item", "score"))?)?;
    let values = sheet.values("glmer_verbagg")?;
    let theirs = &values["crossed_tight"];
    sheet.compare("person SD", fit.person_sd(), &theirs["sd"]["id"], 0.02);
    sheet.compare("item SD", fit.rater_sd(), &theirs["sd"]["item"], 0.02);
    // lme4's modes are joint with the persons', which draws them all in by a few percent: only their pattern compares.
    let modes: Vec<(f64, f64)> = fit
        .raters()
        .iter()
        .filter_map(|row| row.estimate.value().zip(theirs["item_modes"][&*row.rater].as_f64()))
        .collect();
    let sum = |term: fn(&(f64, f64)) -> f64| modes.iter().map(term).sum::<f64>();
    let cosine =
        sum(|pair| pair.0 * pair.1) / (sum(|pair| pair.0 * pair.0) * sum(|pair| pair.1 * pair.1)).sqrt();
    sheet.compare("cosine of our severities and their easiness", cosine, -1.0, 1e-4);

    let alone = Model::shared_raters().plain().rater_sd(0.0).fit(fit.ratings())?;
    let theirs = &values["persons_only_agq25_tight"];
    sheet.compare("persons alone: log-likelihood", alone.log_likelihood(), &theirs["loglik"], 1e-4);
    sheet.compare("persons alone: SD", alone.person_sd(), &theirs["sd"]["id"], 1e-4);
    Ok(())
}

/// Each file gives a ready fit under both methods and both kinds of steps, with default numerical settings.
pub fn every_file(sheet: &mut Sheet) -> anyhow::Result<()> {
    let mut sparse = with_facets(&["item", "task"]);
    (sparse.missing_codes, sparse.missing) = (vec!["-1".into()], Missing::Omit);
    let mut repeated = with_facets(&["criterion", "task"]);
    repeated.repeats = Repeats::First;
    let mut files = vec![
        ("pairwise_sparse", sparse),
        ("immer04a", repeated),
        ("verbagg", Columns::new("person", "item", "score")),
        ("anaesthesia_dawid_skene", with_facets(&["occasion"])),
        ("guilford1954", with_facets(&["trait"])),
        ("immer01a", with_facets(&["criterion", "type"])),
        ("skating_worlds2017_components", with_facets(&["component"])),
        ("wine", with_facets(&["temp", "contact"])),
    ];
    files.extend(["osce_uto2024", "pairwise_vignette"].map(|name| (name, with_facets(&["item"]))));
    files.extend(
        [
            "example_core",
            "halo_and_schools",
            "immer02",
            "ptam1_conquest_writing",
            "ptam2",
            "ptam4",
            "sirt_ratings1",
        ]
        .map(|name| (name, with_facets(&["criterion"]))),
    );
    files.extend(
        ["immer09_paper_reviews", "immer10_standard_setting", "immer11_mammograms"]
            .map(|name| (name, Columns::default())),
    );
    for (name, columns) in files {
        let ratings = sheet.ratings(name, &columns)?;
        let partial_credit = ratings.facets().get(1).map(|facet| facet.name().to_string());
        for model in [Model::shared_raters(), Model::fixed_raters()] {
            for model in
                partial_credit.iter().map(|facet| model.clone().partial_credit(facet)).chain([model.clone()])
            {
                let outcome =
                    model.fit(&ratings).map_err(|error| error.to_string()).and_then(|fit| {
                        match fit.checks().failure() {
                            None => Ok(format!("ready after {} steps", fit.checks().iterations)),
                            Some(failure) => Err(failure.into()),
                        }
                    });
                let steps = if model.partial_credit.is_some() { "partial credit" } else { "rating scale" };
                sheet.holds(
                    &format!(
                        "{name}, {}, {steps}: {}",
                        model.method,
                        outcome.as_ref().unwrap_or_else(|error| error)
                    ),
                    outcome.is_ok(),
                );
            }
        }
    }
    Ok(())
}
