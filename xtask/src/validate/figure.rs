//! A study's figure: the measures that its protocol names, by condition.

use super::protocol::Protocol;
use super::rule::Verdict;
use anyhow::{Context, ensure};
use mfrm::Existing;
use mfrm::io::Sheet;
use mfrm_render::{StudyRow, study_svg};
use std::path::Path;

/// Draws the figure from the result table in `folder`, so that changing it needs no new simulation.
pub fn write(protocol: &Protocol, folder: &Path) -> anyhow::Result<()> {
    let sheet = Sheet::read(protocol.file(folder, "csv"), &["condition", "measure"])?;
    let lacks = |name: &str| format!("the result table has no column {name}");
    let texts = |name| sheet.column(name).with_context(|| lacks(name));
    let numbers = |name| sheet.numbers(name)?.with_context(|| lacks(name));
    let (conditions, measures, verdicts) = (texts("condition")?, texts("measure")?, texts("verdict")?);
    let (datasets, available) = (texts("datasets")?, texts("available")?);
    let mut rows = Vec::new();
    for name in &protocol.figure {
        ensure!(measures.contains(&name.as_str().into()), "the result table has no measure \"{name}\"");
        rows.extend((0..measures.len()).filter(|&row| *measures[row] == **name));
    }
    let label = |&row: &usize| match (&conditions[row], &available[row], &datasets[row]) {
        (condition, some, all) if some == all => condition.to_string(),
        (condition, some, all) => format!("{condition} ({some} of {all})"),
    };
    let missed =
        |&row: &usize| Verdict::FAILING.iter().any(|verdict| verdicts[row].contains(&verdict.name()));
    let (estimates, lowers, uppers) = (numbers("estimate")?, numbers("mc_lower")?, numbers("mc_upper")?);
    let study_row = |&row: &usize| {
        // A rate of zero would hide that there was nothing to judge.
        let value = |values: &[Option<f64>]| values[row].filter(|_| &*available[row] != "0");
        let (estimate, limits) = (value(&estimates), value(&lowers).zip(value(&uppers)));
        StudyRow {
            measure: measures[row].clone(),
            condition: label(&row).into(),
            estimate,
            limits,
            missed: missed(&row),
        }
    };
    let svg = study_svg(&rows.iter().map(study_row).collect::<Vec<_>>(), &protocol.title, protocol.reference);
    Ok(mfrm::io::write_file(protocol.file(folder, "svg"), Existing::Overwrite, |out| {
        out.write_all(svg.as_bytes())
    })?)
}
