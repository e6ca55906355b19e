//! Who rated whom.

use super::drawing::Design;
use super::plotted::Plotted;
use super::source::Source;
use crate::RenderError;
use crate::format::grouped;
use crate::plot::{Chart, Fill, Grid, Ink, Sample};
use mfrm_report::Assignment;

pub fn assignment(source: Source) -> Result<Design, RenderError> {
    let rows = &source.appraisal()?.assignment;
    let bands = || rows.chunk_by(|a, b| a.band == b.band);
    let cells = bands()
        .enumerate()
        .flat_map(|(band, rows)| rows.iter().map(move |row| (band, row.block - 1, row.share, false)));
    let blocks = rows.iter().map(|row| row.block).max().unwrap_or(1);
    let persons = rows.iter().map(|row| row.last).max().unwrap_or(0);
    let is_pooled = persons > blocks;
    let in_bands = rows.iter().any(|row| row.raters > 1);
    let shades = [("Up to 25%", 0.25), ("50%", 0.5), ("75%", 0.75), ("100%", 1.0)];
    let shades = shades.map(|(text, share)| (Sample::Bar(Ink::Main, Grid::opacity(share)), text.to_owned()));
    let grid = Grid {
        rows: bands().map(|band| band[0].first_rater.to_string()).collect(),
        columns: vec![String::new(); blocks],
        cells: cells.collect(),
        fill: Fill::Shade,
        title: format!("The {} persons, arranged by their raters", grouped(persons)),
    };
    Ok(Design {
        title: "Who rated whom".into(),
        caption: format!(
            "{} Raters are linked where their rows overlap.{}",
            if is_pooled {
                "Each column is a block of persons, shaded by the share of them that the rater scored."
            } else {
                "Each column is a person, filled where the rater scored them."
            },
            if in_bands { " Each row stands for several raters, and is named after the first." } else { "" },
        ),
        caution: "",
        chart: Chart::Grid(grid),
        legend: if is_pooled { shades.into() } else { Vec::new() },
        data: Plotted::whole(rows, Assignment::columns),
        unit: "cell",
    })
}
