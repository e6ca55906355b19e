//! Residual statistics against mfrmr, rasch and FACETS.

use super::sheet::{Sheet, rows};
use anyhow::Context;
use mfrm::diagnose::Extra;
use mfrm::ratings::Missing;
use mfrm::{Bias, Cell, Columns, DiagnoseOptions, Diagnosis, Fit, Model, Table, Tables};
use serde_json::Value;

/// Our rows, each beside the one of theirs that it is to match.
type Matched<'a> = Vec<(Option<usize>, &'a Value)>;

fn table<'a>(tables: &'a Tables, name: &str) -> anyhow::Result<&'a Table> {
    tables.get(name).with_context(|| format!("no table {name}"))
}

/// Matches rows by the text in pairs of our column and their field.
fn matched<'a>(ours: &Table, theirs: &'a Value, keys: &[(&str, &str)]) -> Matched<'a> {
    let is_same = |row: usize, theirs: &Value| {
        let agrees = |&(column, field): &(&str, &str)| {
            ours.cell(row, column).and_then(Cell::text) == theirs[field].as_str()
        };
        keys.iter().all(agrees)
    };
    rows(theirs).iter().map(|theirs| ((0..ours.len()).find(|&row| is_same(row, theirs)), theirs)).collect()
}

/// `columns` lists `ours=theirs`, or one name for both. Where they have no number, we must have none.
fn compare(sheet: &mut Sheet, what: &str, ours: &Table, matched: &Matched, columns: &str, tolerance: f64) {
    for names in columns.split_whitespace() {
        let (column, field) = names.split_once('=').unwrap_or((names, names));
        let pair = |&(row, theirs): &(Option<usize>, &Value)| {
            (row.and_then(|row| ours.cell(row, column)?.number()), theirs[field].as_f64())
        };
        let pairs = matched.iter().map(pair).filter(|pair| *pair != (None, None));
        sheet.compare_all(&format!("{what} {column}"), pairs, tolerance);
    }
}

pub fn example(sheet: &mut Sheet) -> anyhow::Result<()> {
    let ratings = sheet.ratings("example_core", &Columns::default().facet("criterion"))?;
    let theirs = &sheet.values("example_core")?["response_diagnostics"];
    let by_number = rows(&theirs["rows"]).iter().filter_map(Value::as_u64).map(|row| row as u32);
    let by_number = by_number.fold(DiagnoseOptions::default(), |options, row| options.rows(row..=row));
    for (model, name) in [(Model::shared_raters(), "shared"), (Model::fixed_raters(), "ordinary")] {
        let fit = model.plain().fit(&ratings)?;
        let tables = Diagnosis::new(&fit, &DiagnoseOptions::default().person("P001").by("rater"))?.tables();
        let ours = table(&tables, "fit")?;
        let raters = matched(ours, &theirs[name], &[("level", "Level")]);
        compare(sheet, name, ours, &raters, "infit=Infit outfit=Outfit available=Available", 5e-4);
        let counts = "source_rows=SourceRows selected=Selected available=Available unresolved=Unresolved \
            missing=Missing zero_variance=ZeroVariance not_included=NotIncluded";
        compare(
            sheet,
            "overview",
            table(&tables, "overview")?,
            &vec![(Some(0), &theirs["overview"])],
            counts,
            0.0,
        );
        let again = Diagnosis::new(&fit, &by_number.clone().by("rater"))?;
        sheet.holds("the status is review", theirs["overview"]["Status"] == again.overview.status());
        sheet.holds("choosing the person's rows gives the same", again.tables().get("fit") == Some(ours));
    }
    Ok(())
}

pub fn pairwise_vignette(sheet: &mut Sheet) -> anyhow::Result<()> {
    pairwise(sheet, "pairwise_vignette", &Columns::default().facet("item"))
}

pub fn pairwise_sparse(sheet: &mut Sheet) -> anyhow::Result<()> {
    let columns = Columns::default().facet("item").facet("task").missing_codes(["-1"]).missing(Missing::Omit);
    pairwise(sheet, "pairwise_sparse", &columns)
}

fn pairwise(sheet: &mut Sheet, name: &str, columns: &Columns) -> anyhow::Result<()> {
    let (ratings, values) = (sheet.ratings(name, columns)?, sheet.values(name)?);
    let model = Model::pairwise().partial_credit("item");
    for (model, part) in
        [(model.clone(), "additive"), (model.clone().interaction("item", "rater"), "interaction")]
    {
        let tables = Diagnosis::new(&model.fit(&ratings)?, &DiagnoseOptions::default())?.tables();
        let (ours, theirs) = (table(&tables, "fit")?, &values[part]);
        let mut levels = matched(ours, &theirs["item_effects"], &[("level", "item")]);
        for effects in theirs["facet_effects"].as_object().context("facet effects")?.values() {
            levels.extend(matched(ours, effects, &[("level", "level")]));
        }
        compare(
            sheet,
            part,
            ours,
            &levels,
            "count=n infit=infit_ms outfit=outfit_ms fit_resid fit_resid_pooled df_fit",
            1e-6,
        );
    }
    let fit = model.fit(&ratings)?;
    let diagnosis = Diagnosis::new(&fit, &DiagnoseOptions::default().with(Extra::ALL))?;
    persons(sheet, &diagnosis, &values)?;
    cells(sheet, &diagnosis, &values)?;
    information(sheet, &fit, &values["information"])?;
    dimensionality(sheet, &fit, &values["dimensionality"])
}

fn persons(sheet: &mut Sheet, diagnosis: &Diagnosis, values: &Value) -> anyhow::Result<()> {
    let tables = diagnosis.tables();
    let ours = table(&tables, "fit")?;
    let columns = "observed=n_items total=raw estimate=theta se infit=infit_ms outfit=outfit_ms outfit_z fit_resid natural_resid df_fit";
    compare(
        sheet,
        "person",
        ours,
        &matched(ours, &values["persons"]["table"], &[("level", "id")]),
        columns,
        1e-6,
    );

    let (ours, theirs) = (table(&tables, "separation")?, &values["reliability"]);
    let last = Some(ours.len() - 1);
    compare(
        sheet,
        "person",
        ours,
        &vec![(last, &theirs["all"])],
        "reliability=PSI separation strata levels=n",
        1e-6,
    );
    compare(
        sheet,
        "person",
        ours,
        &vec![(last, &theirs["non_extreme"])],
        "reliability_non_extreme=PSI",
        1e-6,
    );
    let label = diagnosis.separation.last().and_then(|row| row.label.as_deref());
    sheet.holds("the label of the separation index", label == theirs["quality"].as_str());

    let (ours, theirs) = (&diagnosis.targeting, &values["targeting"]);
    let columns = "person_mean person_sd person_mean_non_extreme=person_mean_noext share_below=prop_below share_above=prop_above";
    compare(sheet, "targeting", table(&tables, "targeting")?, &vec![(Some(0), theirs)], columns, 1e-6);
    let range =
        [ours.lowest_threshold, ours.highest_threshold].into_iter().zip(rows(&theirs["threshold_range"]));
    sheet.compare_all("range of the thresholds", range, 1e-6);
    Ok(())
}

/// They name a cell by its item first, and we by its rater.
fn our_name(theirs: &Value) -> String {
    let mut labels: Vec<&str> = theirs.as_str().unwrap_or(":").split(':').collect();
    labels.swap(0, 1);
    labels.join(":")
}

fn cells(sheet: &mut Sheet, diagnosis: &Diagnosis, values: &Value) -> anyhow::Result<()> {
    let (tables, cells) = (diagnosis.tables(), diagnosis.cells.as_ref().context("cells")?);
    let place = |theirs: &Value| cells.iter().position(|ours| *ours.cell == our_name(&theirs["cell"]));
    let theirs: Matched =
        rows(&values["cells"]["table"]).iter().map(|theirs| (place(theirs), theirs)).collect();
    let columns = "location infit=infit_ms outfit=outfit_ms infit_z outfit_z fit_resid natural_resid df_fit chi_square=chisq df f=F_anova";
    compare(sheet, "cell", table(&tables, "cells")?, &theirs, columns, 1e-6);
    let total = vec![(Some(0), &values["cells"])];
    compare(
        sheet,
        "item-trait",
        table(&tables, "item_trait")?,
        &total,
        "chi_square=total_chisq df=total_df",
        1e-6,
    );

    let q3 = diagnosis.q3.as_ref().context("q3")?;
    let pair = |theirs: &Value| {
        let names = [our_name(&theirs["item_a"]), our_name(&theirs["item_b"])];
        q3.iter().position(|ours| names.iter().all(|name| **name == *ours.first || **name == *ours.second))
    };
    let pairs: Matched = rows(&values["q3"]["pairs"]).iter().map(|theirs| (pair(theirs), theirs)).collect();
    compare(sheet, "pair", table(&tables, "q3")?, &pairs, "q3 q3_star", 1e-6);
    let defined = q3.iter().filter(|row| row.q3.value().is_some()).count();
    sheet.compare("pairs with a Q3", defined as f64, &values["q3"]["n_pairs"], 0.0);

    let (components, pca) = (diagnosis.components.as_ref().context("components")?, &values["pca"]);
    sheet.holds("components exist when theirs do", pca["available"] == components.is_ok());
    if let Ok(ours) = components {
        sheet.compare_all(
            "eigenvalues",
            ours.eigenvalues.iter().copied().zip(rows(&pca["eigenvalues"])),
            1e-6,
        );
        let loadings = theirs.iter().map(|(cell, _)| cell.map_or(f64::NAN, |cell| ours.loadings[cell][0]));
        let pairs: Vec<(f64, &Value)> = loadings.zip(rows(&pca["pc1_loadings"])).collect();
        let sign = (pairs[0].0 * pairs[0].1.as_f64().unwrap_or(0.0)).signum();
        sheet.compare_all(
            "first loadings",
            pairs.into_iter().map(|(ours, theirs)| (sign * ours, theirs)),
            1e-6,
        );
    }
    Ok(())
}

fn information(sheet: &mut Sheet, fit: &Fit, theirs: &Value) -> anyhow::Result<()> {
    for curve in rows(&theirs["curves"]) {
        let person = curve["person"].as_str().context("a person")?;
        let diagnosis =
            Diagnosis::new(fit, &DiagnoseOptions::default().person(person).with([Extra::Information]))?;
        let points = &diagnosis.information.context("information")?[1].points;
        let at = |ability: &Value| {
            points.iter().find(|point| Some(point.0) == ability.as_f64()).map(|point| point.1)
        };
        let pairs = rows(&theirs["theta"]).iter().map(at).zip(rows(&curve["info"]));
        sheet.compare_all(&format!("information of {person}"), pairs, 1e-6);
    }
    Ok(())
}

fn dimensionality(sheet: &mut Sheet, fit: &Fit, theirs: &Value) -> anyhow::Result<()> {
    let cells = rows(&theirs["item_split"]["subset_a"]).iter().filter_map(Value::as_str);
    let items: Vec<&str> = cells.filter_map(|cell| cell.split(':').next()).collect();
    let options = DiagnoseOptions::default().with([Extra::Dimensionality]);
    for (options, name) in [(options.clone(), "pc1_split"), (options.split("item", &items), "item_split")] {
        let (ours, theirs) =
            (Diagnosis::new(fit, &options)?.dimensionality.context("a test")?, &theirs[name]);
        sheet.holds(
            &format!("{name} exists when theirs does"),
            theirs["available"] == ours.share.value().is_some(),
        );
        if theirs["available"] == true {
            // A component's sign is arbitrary, and with it the order of the sides.
            let sign = if ours.cells[0] == rows(&theirs["subset_a"]).len() { 1.0 } else { -1.0 };
            let pairs = [
                (Some(ours.persons as f64), &theirs["n"]),
                (Some(ours.excluded as f64), &theirs["n_excluded_extreme"]),
                (ours.share.value(), &theirs["prop_significant"]),
                (ours.lower.value(), &theirs["ci"][0]),
                (ours.upper.value(), &theirs["ci"][1]),
                (
                    ours.mean_difference.value().map(|mean| sign * mean),
                    &theirs["paired_t"]["mean_difference"],
                ),
                (ours.t.value().map(|t| sign * t), &theirs["paired_t"]["t"]),
            ];
            sheet.compare_all(name, pairs, 1e-6);
        }
    }
    Ok(())
}

pub fn guilford(sheet: &mut Sheet) -> anyhow::Result<()> {
    let fit = Model::joint()
        .uncentred("rater")
        .fit(&sheet.ratings("guilford1954", &Columns::default().facet("trait"))?)?;
    let values = sheet.values("guilford_facets")?;
    let (theirs, published) = (&values["recomputed"], &values["published_by_FACETS"]);
    let diagnosis = Diagnosis::new(&fit, &DiagnoseOptions::default().unexpected_from(2.0))?;
    let tables = diagnosis.tables();
    for (position, facet) in ["rater", "trait", "person"].into_iter().enumerate() {
        let ours = table(&tables, "fit")?;
        let columns = "total count fair_average=fair_mean estimate=measure se infit infit_z outfit outfit_z point_measure=ptmea";
        compare(
            sheet,
            facet,
            ours,
            &matched(ours, &theirs["facets"][facet], &[("level", "level")]),
            columns,
            1e-4,
        );
        let summary = &theirs["summary"][facet];
        let population =
            "reliability_population=reliability separation_population=separation strata_population=strata";
        let sample = "rmse true_sd separation strata reliability";
        for (theirs, columns) in [
            (summary, "chi_square=fixed_chisq df"),
            (&summary["sample"], sample),
            (&summary["population"], population),
        ] {
            compare(
                sheet,
                facet,
                table(&tables, "separation")?,
                &vec![(Some(position), theirs)],
                columns,
                1e-4,
            );
        }
    }
    let columns = [
        ("score", "category"),
        ("count", "count"),
        ("average_measure", "avg_measure"),
        ("expected_measure", "expected_measure"),
        ("outfit", "outfit"),
    ];
    sheet.compare_columns(table(&tables, "categories")?, &theirs["categories"], &columns, 1e-4);
    let panel = vec![(Some(0), &theirs["agreement"])];
    compare(sheet, "agreement", table(&tables, "agreement")?, &panel, "opportunities exact expected", 1e-4);
    let ours = table(&tables, "unexpected")?;
    let unexpected =
        matched(ours, &theirs["unexpected"], &[("person", "person"), ("rater", "rater"), ("trait", "trait")]);
    compare(
        sheet,
        "unexpected",
        ours,
        &unexpected,
        "score expected_score=expected standardized_residual=z",
        1e-4,
    );
    sheet.holds("no other rating is unexpected", ours.len() == unexpected.len());

    let bias = Bias::new(&fit, "rater", "person")?;
    let tables = bias.tables();
    let (ours, keys) = (table(&tables, "bias")?, [("first", "rater"), ("second", "person")]);
    let terms = matched(ours, &theirs["bias_rater_by_person"], &keys);
    compare(sheet, "bias", ours, &terms, "observed expected bias se t infit", 1e-4);
    sheet.compare("bias chi-square", bias.chi_square(), &theirs["bias_fixed_chisq"], 1e-4);

    // FACETS stops short of convergence, which leaves its measures up to 5% narrower.
    let mut near = |what: String, ours: Option<f64>, theirs: &Value| {
        sheet.compare(
            &format!("published {what}"),
            ours,
            theirs,
            0.05 * theirs.as_f64().unwrap_or(0.0).abs(),
        );
    };
    for (level, measure) in published["measures"].as_object().context("measures")? {
        let row = diagnosis.fit.iter().find(|row| *row.level == **level);
        near(level.clone(), row.and_then(|row| row.estimate?.value()), measure);
    }
    for (row, theirs) in matched(ours, &published["bias"], &keys) {
        for column in ["observed", "expected", "bias", "se", "t"] {
            near(
                format!("{column} of {}", theirs["person"]),
                row.and_then(|row| ours.cell(row, column)?.number()),
                &theirs[column],
            );
        }
    }
    near("bias chi-square".into(), Some(bias.chi_square()), &published["bias_fixed_chisq"]);
    Ok(())
}
