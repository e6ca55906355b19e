//! Intervals and the profile against mfrmr, and against a separate implementation of the integrated method.

use super::sheet::{Sheet, rows};
use anyhow::Context;
use mfrm::inference::Interval;
use mfrm::{Columns, Fit, IntervalOptions, Intervals, Level, Model, Profile};

fn example(sheet: &Sheet) -> anyhow::Result<Fit> {
    Ok(Model::shared_raters()
        .plain()
        .fit(&sheet.ratings("example_core", &Columns::default().facet("criterion"))?)?)
}

pub fn example_intervals(sheet: &mut Sheet) -> anyhow::Result<()> {
    let (fit, values) = (example(sheet)?, sheet.values("example_core")?);
    let (normal, theirs) = (Intervals::normal(&fit, Level::default()), &values["shared_fit"]);
    let calibration =
        normal.measures.iter().map(|row| row.interval).chain(normal.steps.iter().map(|row| row.interval));
    let raters = normal.raters.iter().map(|row| row.interval).zip(rows(&theirs["rater_normal_intervals"]));
    for (ours, row) in calibration.zip(rows(&theirs["calibration"])).chain(raters) {
        let what = format!("normal limits of {}", row.get("Level").unwrap_or(&row["Rater"]));
        sheet.compare_all(&what, [(ours.lower, &row["Lower"]), (ours.upper, &row["Upper"])], 5e-5);
    }
    sheet.holds("every rater has published limits", rows(&theirs["rater_normal_intervals"]).len() == 4);

    let integrated = Intervals::new(&fit, &IntervalOptions::default().contrast("R01", "R02"))?;
    let known = [
        ("R01", integrated.raters[0].interval, [-0.654, 0.301]),
        ("R02", integrated.raters[1].interval, [-0.775, 0.182]),
        ("R03", integrated.raters[2].interval, [-0.306, 0.650]),
        ("R04", integrated.raters[3].interval, [-0.178, 0.779]),
        ("R01 - R02", integrated.contrasts[0].interval, [-0.136, 0.360]),
        ("the first step", integrated.steps[0].interval, [-1.780, -0.626]),
    ];
    for (what, ours, [lower, upper]) in known {
        sheet.compare_all(
            &format!("integrated limits of {what}"),
            [(ours.lower, lower), (ours.upper, upper)],
            0.003,
        );
    }
    Ok(())
}

pub fn example_profile(sheet: &mut Sheet) -> anyhow::Result<()> {
    let values = sheet.values("example_core")?;
    let theirs = &values["rater_sd_profile"];
    let points = rows(&theirs["lowest_six_evaluations"]);
    let sds: Vec<f64> = points.iter().filter_map(|point| point["SD"].as_f64()).collect();
    let profile = Profile::with_points(&example(sheet)?, Level::default(), &sds)?;
    sheet.compare("lower limit", profile.interval.lower, &theirs["Lower"], 1e-4);
    sheet.compare("upper limit", profile.interval.upper, &theirs["Upper"], 1e-4);
    for (point, sd) in points.iter().zip(sds) {
        let ours = profile.evaluations.iter().find(|ours| ours.sd == sd).context("a refit")?;
        // Published to four decimals, at an SD that is itself rounded.
        sheet.compare(&format!("negative log-likelihood at {sd}"), -ours.log_likelihood, &point["NLL"], 6e-5);
        sheet.compare(&format!("person SD at {sd}"), ours.person_sd, &point["PersonSD"], 1e-5);
    }
    Ok(())
}

/// Each file has finite limits around every estimate, and a profile around its rater SD.
pub fn real_data(sheet: &mut Sheet) -> anyhow::Result<()> {
    let files = [
        ("anaesthesia_dawid_skene", Some("occasion")),
        ("guilford1954", Some("trait")),
        ("immer02", Some("criterion")),
        ("immer09_paper_reviews", None),
        ("immer10_standard_setting", None),
        ("immer11_mammograms", None),
        ("osce_uto2024", Some("item")),
        ("ptam1_conquest_writing", Some("criterion")),
        ("ptam2", Some("criterion")),
        ("ptam4", Some("criterion")),
        ("sirt_ratings1", Some("criterion")),
        ("skating_worlds2017_components", Some("component")),
        ("wine", Some("temp")),
    ];
    let encloses = |interval: &Interval| {
        let finite = interval.width().is_some_and(f64::is_finite);
        interval.estimate.value().is_none_or(|estimate| finite && interval.covers(estimate) == Some(true))
    };
    for (name, facet) in files {
        let ratings = sheet.ratings(name, &facet.into_iter().fold(Columns::default(), Columns::facet))?;
        let fit = Model::shared_raters().plain().fit(&ratings)?;
        let intervals = Intervals::of(&fit, Level::default());
        let holds = intervals.raters.iter().all(|row| encloses(&row.interval))
            && intervals.measures.iter().all(|row| encloses(&row.interval))
            && intervals.steps.iter().all(|row| encloses(&row.interval));
        sheet.holds(&format!("{name}: integrated limits enclose the estimates"), holds);
        match Profile::new(&fit, Level::default()) {
            Ok(profile) => sheet.holds(
                &format!("{name}: a profile from {} refits", profile.evaluations.len()),
                encloses(&profile.interval),
            ),
            Err(error) => sheet.holds(&format!("{name}: {error}"), false),
        }
    }
    Ok(())
}
