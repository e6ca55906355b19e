//! Halo, pools and covariates against TMB.

use super::sheet::{Sheet, rows};
use anyhow::Context;
use mfrm::{Columns, Model, Stat};
use serde_json::Value;

/// TMB stops about 1e-5 from the optimum.
const ESTIMATES: f64 = 1e-4;

pub fn fits(sheet: &mut Sheet) -> anyhow::Result<()> {
    let values = sheet.values("full_model")?;
    for (name, theirs) in values["halo_and_schools"].as_object().context("the fits of halo_and_schools")? {
        compare(sheet, "halo_and_schools", name, theirs)?;
    }
    ["sirt_ratings1", "example_core", "ptam4"]
        .iter()
        .try_for_each(|file| compare(sheet, file, file, &values[file]))
}

fn compare(sheet: &mut Sheet, file: &str, name: &str, theirs: &Value) -> anyhow::Result<()> {
    let has = |term| theirs["terms"].as_str().is_some_and(|terms| terms.split('+').any(|own| own == term));
    let mut model = if has("fixed") { Model::fixed_raters() } else { Model::shared_raters() };
    (model.halo_sd, model.pool_sd) = ((!has("halo")).then_some(0.0), (!has("pool")).then_some(0.0));
    model.partial_credit = has("partial").then(|| "criterion".into());
    let covariates = theirs["slope"].as_object().into_iter().flat_map(|slopes| slopes.keys());
    let columns =
        covariates.fold(Columns::default().facet("criterion"), |columns, name| columns.covariate(name));
    let fit = model.fit(&sheet.ratings(file, &columns)?)?;

    sheet.holds(&format!("{name} is ready"), fit.is_ready());
    sheet.compare(&format!("{name} log-likelihood"), fit.log_likelihood(), &theirs["log_likelihood"], 1e-5);
    // A term that is left out is one that TMB puts at zero.
    let or_zero = |stat: Stat| Stat::new(stat.value().unwrap_or(0.0));
    let sds = [
        ("person_sd", fit.person_sd()),
        ("halo_sd", or_zero(fit.halo_sd())),
        ("pool_sd", or_zero(fit.pool_sd())),
    ];
    let sds = sds.into_iter().chain((!has("fixed")).then(|| ("rater_sd", fit.rater_sd())));
    sheet.compare_all(&format!("{name} SDs"), sds.map(|(key, ours)| (ours, &theirs[key])), ESTIMATES);
    let raters = fit.raters();
    let severities = raters.iter().map(|row| (row.estimate, &theirs["severity"][&*row.rater]));
    sheet.compare_all(&format!("{name} severities"), severities, ESTIMATES);
    let pools = raters.iter().map(|row| (or_zero(row.pool), &theirs["pool"][&*row.rater]));
    sheet.compare_all(&format!("{name} pools"), pools, ESTIMATES);
    for row in fit.slopes() {
        sheet.compare(
            &format!("{name} slope of {}", row.covariate),
            row.estimate,
            &theirs["slope"][&*row.covariate],
            ESTIMATES,
        );
    }
    // TMB holds the mean of ability at zero, and adds each criterion's measure to its steps.
    let mut thresholds = Vec::new();
    for measure in fit.measures().iter().filter(|measure| &*measure.facet == "criterion") {
        let steps = fit
            .steps()
            .into_iter()
            .filter(|step| step.scale.as_ref().is_none_or(|scale| *scale == measure.level));
        let ours = steps.map(|step| {
            step.estimate.zip(measure.estimate, |a, b| a + b).zip(fit.person_mean(), |a, b| a - b)
        });
        thresholds.extend(ours.zip(rows(&theirs["thresholds"][&*measure.level])));
    }
    sheet.compare_all(&format!("{name} thresholds"), thresholds, ESTIMATES);
    Ok(())
}
