//! Figures of pairs: residual correlations and their components, interactions and bias.

use super::drawing::{Design, legend};
use super::plotted::{Plotted, lacking};
use super::source::Source;
use crate::RenderError;
use crate::format::fixed;
use crate::plot::{Axis, Chart, Fill, Grid, Layer, Mark, Panels, Sample};
use mfrm_design::text::natural_order;
use mfrm_table::{Label, Stat};
use std::collections::HashMap;

/// A grid has at most this many rows, and as many columns: those with the largest values.
const MOST_LEVELS: usize = 48;
const DEPENDENCE: &str = "the result of `diagnose(table = q3,components)`";

/// One cell of a grid.
struct Paired<'a> {
    labels: [&'a Label; 2],
    value: Stat,
    stands_out: bool,
}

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
    let rows = source.need(source.results().diagnosis().and_then(|own| own.q3.as_ref()), DEPENDENCE)?;
    let mut design = signed.design(rows.iter().map(|row| Paired {
        labels: [&row.first, &row.second],
        value: row.q3_star,
        stands_out: false,
    }));
    design.title = "Correlations of residuals (Q3)".into();
    design.caption = format!(
        "Each pair's correlation, less the mean of all pairs. A large filled disc marks two that share something besides ability. {}",
        design.caption
    );
    design.caution = "There is no cut-off; with few persons in common, large values arise by chance.";
    Ok(design)
}

pub fn interaction(source: Source) -> Result<Design, RenderError> {
    let rows = source.results().intervals().map(|own| &own.interactions).filter(|rows| !rows.is_empty());
    let rows = source.need(rows, "a fit with `interaction`")?;
    let tests = source
        .results()
        .analysis()
        .and_then(|own| own.interaction_test())
        .map_or(&[][..], |test| &test.cells);
    let signed = Signed {
        value: "estimate",
        positive: "Stricter or harder",
        negative: "More lenient or easier",
        is_symmetric: false,
    };
    let is_clear = |position: usize| tests.get(position).is_some_and(|test| test.significant == Some(true));
    let mut design = signed.design(rows.iter().enumerate().map(|(position, row)| Paired {
        labels: [&row.first, &row.second],
        value: row.interval.estimate,
        stands_out: is_clear(position),
    }));
    let boxes = if (0..rows.len()).any(is_clear) { " A box marks an adjusted p below 0.05." } else { "" };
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
    let bias = source.need(source.results().bias(), "the result of `bias()`")?;
    let mut design = signed.design(bias.terms.iter().map(|row| Paired {
        labels: [&row.first, &row.second],
        value: row.bias,
        stands_out: false,
    }));
    design.title = format!("Bias between {} and {}", bias.between[0], bias.between[1]);
    design.caption =
        format!("How far each pair's scores depart from the model, in logits. {}", design.caption);
    design.caution = "This is a screen on residuals, not a test.";
    Ok(design)
}

pub fn components(source: Source) -> Result<Design, RenderError> {
    let found =
        source.need(source.results().diagnosis().and_then(|own| own.components.as_ref()), DEPENDENCE)?;
    let rows: Vec<(Option<&Label>, [Stat; 2])> = match found {
        Ok(own) => {
            own.units.iter().zip(&own.loadings).map(|(unit, own)| (Some(unit), own.map(Stat::new))).collect()
        }
        Err(reason) => vec![(None, [(*reason).into(); 2])],
    };
    let points = rows
        .iter()
        .filter_map(|(unit, [x, y])| Some((x.value().zip(y.value())?, (*unit)?.clone())))
        .collect();
    let axis = |position: usize, name: &str| {
        let eigenvalue = found.as_ref().ok().and_then(|own| own.eigenvalues.get(position).copied());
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
        data: Plotted::new(&rows, |row| lacking(row.1), |table| {
            table.column("unit", |row| row.0).column("first", |row| row.1[0]).column("second", |row| row.1[1])
        }),
        unit: "loading",
    })
}

impl Signed {
    fn design<'a>(&self, rows: impl Iterator<Item = Paired<'a>>) -> Design {
        let rows: Vec<Paired> = rows.collect();
        let sides: [&[usize]; 2] = if self.is_symmetric { [&[0, 1]; 2] } else { [&[0], &[1]] };
        let [mut down, mut across] = sides.map(|sides| levels(&rows, sides));
        // A page has more room downwards.
        let is_turned = across.len() > down.len();
        let place = |row: &Paired| {
            let find =
                |levels: &[&str], side: usize| levels.iter().position(|&level| level == &**row.labels[side]);
            let (first, second) = (find(&down, 0)?, find(&across, 1)?);
            Some(match self.is_symmetric {
                true => (first.max(second).checked_sub(1)?, first.min(second)),
                false if is_turned => (second, first),
                false => (first, second),
            })
        };
        let cell = |row: &Paired| {
            place(row).zip(row.value.value()).map(|(at, value)| (at.0, at.1, value, row.stands_out))
        };
        let cells: Vec<_> = rows.iter().filter_map(cell).collect();
        let omission = |row: &Paired| {
            lacking([row.value])
                .or_else(|| cell(row).is_none().then(|| "no room; the largest are shown".into()))
        };
        let data = Plotted::new(&rows, omission, |table| {
            table
                .column("first", |row| row.labels[0])
                .column("second", |row| row.labels[1])
                .column(self.value, |row| row.value)
        });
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
}

/// The labels on these sides that have the largest values, in natural order.
fn levels<'a>(rows: &[Paired<'a>], sides: &[usize]) -> Vec<&'a str> {
    let mut largest: HashMap<&str, f64> = HashMap::new();
    for (row, value) in rows.iter().filter_map(|row| Some((row, row.value.value()?))) {
        for &side in sides {
            let held = largest.entry(row.labels[side]).or_default();
            *held = held.max(value.abs());
        }
    }
    let mut levels: Vec<&str> = largest.keys().copied().collect();
    levels.sort_by(|a, b| largest[b].total_cmp(&largest[a]).then(a.cmp(b)));
    levels.truncate(MOST_LEVELS);
    levels.sort_by(|a, b| natural_order(a, b));
    levels
}
