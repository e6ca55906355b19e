//! Pairwise fits, their interaction test and DIF against the rasch package, and joint fits against FACETS.

use super::sheet::{Sheet, rows};
use anyhow::Context;
use mfrm::ratings::Missing;
use mfrm::simulate::{ConditionalSampler, Stream};
use mfrm::{Analysis, Columns, Dif, DifOptions, Fit, Level, Model, Ratings, Table};
use serde_json::Value;

const TOLERANCE: f64 = 1e-6;
const CASES: [&str; 2] = ["vignette", "sparse"];

fn case(sheet: &Sheet, case: &str) -> anyhow::Result<(Ratings, Value)> {
    let mut columns = Columns::default().facet("item").factor("group").missing(Missing::Omit);
    if case == "sparse" {
        columns = columns.facet("task").missing_codes(["-1"]);
    }
    let name = format!("pairwise_{case}");
    Ok((sheet.ratings(&name, &columns)?, sheet.values(&name)?))
}

fn model() -> Model {
    Model::pairwise().partial_credit("item")
}

/// Compares the measures of one facet with their rows, which stand in the same order.
fn compare_facet(sheet: &mut Sheet, fit: &Fit, facet: &str, theirs: &Value, field: &str, tolerance: f64) {
    let ours: Vec<_> = fit.measures().into_iter().filter(|row| &*row.facet == facet).collect();
    let pairs = || (0..ours.len().max(rows(theirs).len())).map(|row| (ours.get(row), &theirs[row]));
    let estimates = pairs().map(|(ours, theirs)| (ours.and_then(|row| row.estimate.value()), &theirs[field]));
    sheet.compare_all(&format!("{facet} measures"), estimates, tolerance);
    let errors = pairs().map(|(ours, theirs)| (ours.and_then(|row| row.se.value()), &theirs["se"]));
    sheet.compare_all(&format!("{facet} standard errors"), errors, tolerance);
}

pub fn estimates(sheet: &mut Sheet) -> anyhow::Result<()> {
    for name in CASES {
        let (ratings, values) = case(sheet, name)?;
        for (block, model) in [("additive", model()), ("interaction", model().interaction("item", "rater"))] {
            let (fit, theirs) = (model.fit(&ratings)?, &values[block]);
            sheet.compare(
                &format!("{name}, {block}: log-likelihood"),
                fit.log_likelihood(),
                &theirs["pairwise_loglik"],
                TOLERANCE,
            );
            compare_facet(sheet, &fit, "item", &theirs["item_effects"], "location", TOLERANCE);
            for (facet, levels) in theirs["facet_effects"].as_object().context("facet_effects")? {
                compare_facet(sheet, &fit, facet, levels, "severity", TOLERANCE);
            }
            let tables = Analysis::new(fit, Level::default()).tables();
            let table = |name: &str| tables.get(name).context(name.to_owned());
            let columns = [("threshold", "tau"), ("threshold_se", "se")];
            sheet.compare_columns(table("steps")?, &theirs["item_thresholds"], &columns, TOLERANCE);
            if block == "interaction" {
                compare_interaction(sheet, table("interactions")?, table("interaction_test")?, theirs);
            }
        }
    }
    Ok(())
}

fn compare_interaction(sheet: &mut Sheet, effects: &Table, test: &Table, theirs: &Value) {
    let same = |name| (name, name);
    let renamed = [("estimate", "gamma"), ("persons", "n_persons"), ("p_adjusted", "p_adj")];
    let columns = [&renamed[..], &["se", "effective_persons", "t", "p"].map(same)].concat();
    sheet.compare_columns(effects, &theirs["effects"], &columns, TOLERANCE);
    let columns = ["df", "wald", "f", "df2", "p", "min_effective_persons", "minimum_required"].map(same);
    sheet.compare_columns(test, &Value::Array(vec![theirs["test"].clone()]), &columns, TOLERANCE);
}

pub fn dif(sheet: &mut Sheet) -> anyhow::Result<()> {
    let bootstraps = sheet.values("pairwise_bootstrap")?;
    for name in CASES {
        let (ratings, values) = case(sheet, name)?;
        let dif = Dif::new(&model().fit(&ratings)?, &DifOptions::new("group").bootstrap(999, 1))?;
        let (tables, theirs) = (dif.tables(), &values["dif_anova"]);
        sheet.compare(&format!("{name}: class intervals"), dif.intervals as f64, &theirs["n_intervals"], 0.0);
        let terms = rows(&theirs["terms"])
            .iter()
            .filter(|row| row["term"] != "ci" && row["term"] != "Residuals")
            .cloned()
            .collect();
        let columns = [
            ("df", "df"),
            ("df2", "df_denom"),
            ("f", "F_value"),
            ("p", "p"),
            ("eta2_partial", "eta2_partial"),
            ("p_adjusted", "p_adj"),
        ];
        sheet.compare_columns(tables.get("dif").context("dif")?, &terms, &columns, TOLERANCE);

        let replicates = bootstraps[name]["B_used"].as_f64().context("B_used")?;
        for (ours, theirs) in dif.rows.iter().zip(rows(&bootstraps[name]["terms"])) {
            for (p, field) in [(ours.p_bootstrap, "p_boot"), (ours.p_familywise, "p_boot_adj")] {
                // Three and a half standard errors of the difference of two runs, and one replicate.
                let share = (p.value().unwrap_or(0.0) + theirs[field].as_f64().context(field)?) / 2.0;
                let error = (share * (1.0 - share) * (1.0 / 999.0 + 1.0 / replicates)).sqrt();
                sheet.compare(
                    &format!("{} {} {field}", ours.item, ours.term),
                    p,
                    &theirs[field],
                    3.5 * error + 1.0 / replicates,
                );
            }
        }
    }
    Ok(())
}

pub fn sampler(sheet: &mut Sheet) -> anyhow::Result<()> {
    const DRAWS: u64 = 2000;
    for name in CASES {
        let (ratings, values) = case(sheet, name)?;
        let sampler = ConditionalSampler::new(&model().fit(&ratings)?);
        let draws: Vec<Ratings> =
            (0..DRAWS).map(|replicate| sampler.draw(&mut Stream::new(1, replicate))).collect();
        let mut pairs = Vec::new();
        for theirs in rows(&values["conditional_sampler"]["persons"]) {
            let person = theirs["person"]
                .as_str()
                .and_then(|label| ratings.persons().level(label))
                .context("person")?;
            for rating in ratings.by_person().of(person).iter().map(|&rating| rating as usize) {
                let mut levels: Vec<&str> = ratings
                    .facets()
                    .iter()
                    .map(|facet| &*facet.levels()[facet.codes()[rating] as usize])
                    .collect();
                levels.swap(0, 1);
                let exact = theirs["probabilities"].get(levels.join(":")).context("the cell")?;
                pairs.extend(rows(exact).iter().zip(0..).map(|(exact, category)| {
                    (
                        draws.iter().filter(|draw| draw.categories()[rating] == category).count() as f64
                            / DRAWS as f64,
                        exact,
                    )
                }));
            }
        }
        // Four standard errors of a share of one half.
        sheet.compare_all(&format!("{name}: shares of the categories"), pairs, 2.0 / (DRAWS as f64).sqrt());
    }
    Ok(())
}

pub fn joint(sheet: &mut Sheet) -> anyhow::Result<()> {
    let ratings = sheet.ratings("guilford1954", &Columns::default().facet("trait"))?;
    let (fit, values) = (Model::joint().uncentred("rater").fit(&ratings)?, sheet.values("guilford_facets")?);
    let theirs = &values["recomputed"];
    sheet.compare("log-likelihood", fit.log_likelihood(), &theirs["loglik"], 1e-5);
    for facet in ["rater", "trait"] {
        compare_facet(sheet, &fit, facet, &theirs["facets"][facet], "measure", 1e-5);
    }
    let steps = fit
        .steps()
        .into_iter()
        .map(|step| (step.estimate, &theirs["categories"][step.category]["threshold"]));
    sheet.compare_all("steps", steps, 1e-5);
    let published = &values["published_by_FACETS"]["measures"]["Brahe"];
    sheet.compare(
        "Brahe, within 5% of FACETS",
        fit.raters()[1].estimate,
        published,
        0.05 * published.as_f64().context("Brahe")?,
    );
    Ok(())
}
