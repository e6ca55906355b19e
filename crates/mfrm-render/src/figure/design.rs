//! Who rated whom.

use super::{Design, Source, plotted};
use crate::RenderError;
use crate::format::grouped;
use crate::plot::{Chart, Fill, Grid, Ink, Sample};
use crate::record::{Record, gathered, records};

pub fn assignment(source: Source) -> Result<Design, RenderError> {
    let rows: Vec<Record> = records(source.table("assignment", "a fit")?).collect();
    let bands = gathered(rows.iter().copied(), "band");
    let cells = bands.iter().enumerate().flat_map(|(band, (_, rows))| {
        rows.iter().map(move |row| (band, row.count("block") - 1, row.number("share").unwrap_or(0.0), false))
    });
    let blocks = rows.iter().map(|row| row.count("block")).max().unwrap_or(1);
    let persons = rows.iter().map(|row| row.count("last")).max().unwrap_or(0);
    let is_pooled = persons > blocks;
    let in_bands = rows.iter().any(|row| row.count("raters") > 1);
    let shades = [("Up to 25%", 0.25), ("50%", 0.5), ("75%", 0.75), ("100%", 1.0)];
    let shades = shades.map(|(text, share)| (Sample::Bar(Ink::Main, Grid::opacity(share)), text.to_owned()));
    let grid = Grid {
        rows: bands.iter().map(|band| band.1[0].text("first_rater").to_owned()).collect(),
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
        data: plotted(&rows, &["band", "first_rater", "raters", "block", "first", "last"], &["share"]),
        unit: "cell",
    })
}
