//! Figures of pairs: residual correlations and their components, interactions and bias.

use super::{Design, Source, legend, plotted};
use crate::RenderError;
use crate::format::fixed;
use crate::plot::{Axis, Chart, Fill, Grid, Layer, Mark, Panels, Sample};
use crate::record::{Record, only, records, rows_of};
use mfrm_design::text::natural_order;
use mfrm_table::Table;
use std::collections::HashMap;

/// A grid has at most this many rows, and as many columns: those with the largest values.
const MOST_LEVELS: usize = 48;
const DEPENDENCE: &str = "the result of `mfrm diagnose --table q3,components`";

/// What a grid of signed values says.
struct Signed {
    value: &'static str,
    positive: &'static str,
    negative: &'static str,
    /// Whether rows and columns are the same units, so that half of the grid is enough.
    is_symmetric: bool,
}

pub fn q3(source: Source) -> Result<Design, RenderError> {
    let signed = Signed {
        value: "q3_star",
        positive: "More alike than most pairs",
        negative: "Less alike",
        is_symmetric: true,
    };
    let mut design = signed.design(source.table("q3", DEPENDENCE)?, |_| false);
    design.title = "Correlations of residuals (Q3)".into();
    design.caption = format!(
        "Each pair's correlation, less the mean of all pairs. A large filled disc marks two that share something besides ability. {}",
        design.caption
    );
    design.caution = "There is no cut-off; with few persons in common, large values arise by chance.";
    Ok(design)
}

pub fn interaction(source: Source) -> Result<Design, RenderError> {
    let table = source.table("interactions", "a fit with --interaction")?;
    let signed = Signed {
        value: "estimate",
        positive: "Stricter or harder",
        negative: "More lenient or easier",
        is_symmetric: false,
    };
    let is_clear = |row: Record| row.number("p_adjusted").is_some_and(|p| p < 0.05);
    let mut design = signed.design(table, is_clear);
    let boxes = if records(table).any(is_clear) { " A box marks an adjusted p below 0.05." } else { "" };
    design.title = "Interaction".into();
    design.caption =
        format!("How far each pair departs from its two measures, in logits.{boxes} {}", design.caption);
    Ok(design)
}

pub fn bias(source: Source) -> Result<Design, RenderError> {
    let signed = Signed {
        value: "bias",
        positive: "Scored higher than expected",
        negative: "Scored lower",
        is_symmetric: false,
    };
    let mut design = signed.design(source.table("bias", "the result of `mfrm bias`")?, |_| false);
    let facets = only(source.tables, "bias_summary")
        .map(|row| format!(" between {} and {}", row.text("first"), row.text("second")));
    design.title = format!("Bias{}", facets.unwrap_or_default());
    design.caption =
        format!("How far each pair's scores depart from the model, in logits. {}", design.caption);
    design.caution = "This is a screen on residuals, not a test.";
    Ok(design)
}

pub fn components(source: Source) -> Result<Design, RenderError> {
    let rows: Vec<Record> = records(source.table("loadings", DEPENDENCE)?).collect();
    let points =
        rows.iter().filter_map(|row| Some((row.pair("first", "second")?, row.label("unit")))).collect();
    let axis = |position: usize, name: &str| {
        let eigenvalue =
            rows_of(source.tables, "components").nth(position).and_then(|row| row.number("eigenvalue"));
        Axis::new(format!(
            "{name} component{}",
            eigenvalue.map(|value| format!(" (eigenvalue {})", fixed(value, 2))).unwrap_or_default()
        ))
    };
    let layers = vec![Layer::Horizontal(0.0), Layer::Vertical(0.0), Layer::Points(points, Mark::DOT)];
    let panels = Panels::single(axis(0, "First"), axis(1, "Second"), layers);
    Ok(Design {
        title: "Components of the residuals".into(),
        caption: "Loadings on the two largest components. Two clusters far apart along the first may be measuring different things.".into(),
        caution: "The signs are arbitrary, and some contrast always appears by chance.",
        chart: Chart::Panels(Panels { labels: source.options.show_labels, ..panels }),
        legend: Vec::new(),
        data: plotted(&rows, &["unit"], &["first", "second"]),
        unit: "loading",
    })
}

impl Signed {
    fn design(&self, table: &Table, stands_out: impl Fn(Record) -> bool) -> Design {
        let rows: Vec<Record> = records(table).collect();
        let (mut down, mut across) = match self.is_symmetric {
            true => (self.levels(&rows, &["first", "second"]), self.levels(&rows, &["first", "second"])),
            false => (self.levels(&rows, &["first"]), self.levels(&rows, &["second"])),
        };
        // A page has more room downwards.
        let is_turned = across.len() > down.len();
        let place = |row: &Record| {
            let find = |levels: &[&str], column| levels.iter().position(|&level| level == row.text(column));
            let (first, second) = (find(&down, "first")?, find(&across, "second")?);
            Some(match self.is_symmetric {
                true => (first.max(second).checked_sub(1)?, first.min(second)),
                false if is_turned => (second, first),
                false => (first, second),
            })
        };
        let cell = |row: &Record| {
            place(row).zip(row.number(self.value)).map(|(at, value)| (at.0, at.1, value, stands_out(*row)))
        };
        let cells: Vec<_> = rows.iter().filter_map(cell).collect();
        let omission = |row: &Record| {
            row.reason(self.value)
                .or_else(|| cell(row).is_none().then(|| "no room; the largest are shown".into()))
        };
        let data = plotted(&rows, &["first", "second"], &[self.value]).extend(&rows);
        let data = data.column("included", |row| omission(row).is_none()).column("reason", omission).finish();
        let largest = cells.iter().fold(0.0_f64, |largest, cell| largest.max(cell.2.abs()));
        if self.is_symmetric && !down.is_empty() {
            down.remove(0);
            across.pop();
        } else if is_turned {
            std::mem::swap(&mut down, &mut across);
        }
        let [rows, columns] = [down, across].map(|levels| levels.into_iter().map(String::from).collect());
        // Small values get small discs, even when there are no large ones.
        let grid = Grid { rows, columns, cells, fill: Fill::Disc(largest.max(0.5)), title: String::new() };
        Design {
            title: String::new(),
            caption: format!("Area shows size; the largest is {}.", fixed(largest, 2)),
            caution: "",
            chart: Chart::Grid(grid),
            legend: legend([
                (true, Sample::Mark(Grid::POSITIVE), self.positive),
                (true, Sample::Mark(Grid::NEGATIVE), self.negative),
            ]),
            data,
            unit: "pair",
        }
    }

    /// The labels in these columns that have the largest values, in natural order.
    fn levels<'a>(&self, rows: &[Record<'a>], columns: &[&str]) -> Vec<&'a str> {
        let mut largest: HashMap<&str, f64> = HashMap::new();
        for (row, value) in rows.iter().filter_map(|row| Some((row, row.number(self.value)?))) {
            for column in columns {
                let held = largest.entry(row.text(column)).or_default();
                *held = held.max(value.abs());
            }
        }
        let mut levels: Vec<&str> = largest.keys().copied().collect();
        levels.sort_by(|a, b| largest[b].total_cmp(&largest[a]).then(a.cmp(b)));
        levels.truncate(MOST_LEVELS);
        levels.sort_by(|a, b| natural_order(a, b));
        levels
    }
}
