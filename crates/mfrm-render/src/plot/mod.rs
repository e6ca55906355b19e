//! A small plotting layer: four kinds of chart, laid out from measured text and written as SVG.
//!
//! It knows nothing of ratings. A chart is given a span to fill and grows downwards as far as it needs.

mod axis;
mod canvas;
mod columns;
mod font;
mod grid;
mod labels;
mod panels;
mod raster;
mod rows;
mod style;

pub use axis::{Axis, Extent, histogram};
pub use canvas::Xy;
pub use columns::{Column, Columns, Item};
pub use grid::{Fill, Grid};
pub use panels::{Layer, Panel, Panels, Ranges};
pub use raster::{Picture, png};
pub use rows::{Row, Rows, Span};
pub use style::{Ink, Mark, Sample, Shape, Stroke};

use crate::FigureOptions;
use canvas::{Anchor, Canvas, Escaped, Px};
use font::Font;

const MARGIN: f64 = 10.0;
/// Below this width, in units of the text, a chart is enlarged and not squeezed.
const NARROWEST: f64 = 320.0;

pub enum Chart {
    Rows(Rows),
    Panels(Panels),
    Columns(Columns),
    Grid(Grid),
    /// Why there is nothing to draw.
    Message(String),
}

/// A chart with the words around it.
pub struct Sheet<'a> {
    pub chart: &'a Chart,
    pub legend: &'a [(Sample, String)],
    pub title: &'a str,
    /// Paragraphs under the chart.
    pub footer: &'a [String],
    pub alt: &'a str,
    /// What to say if some labels found no room.
    pub if_crowded: &'a str,
}

impl Sheet<'_> {
    pub fn draw(&self, options: &FigureOptions) -> Picture {
        // Larger text is a narrower sheet, magnified.
        let zoom = options.text_scale;
        let least = if let Chart::Columns(columns) = self.chart { columns.least_width() } else { 0.0 };
        let width = (options.width / zoom).max(NARROWEST).max(least).round();
        let across = (MARGIN, width - MARGIN);
        let mut canvas = Canvas::new(options.palette, 1.5 * options.point_size / zoom);
        let mut top = canvas.paragraph(across, MARGIN, self.title, Font::TITLE, Anchor::Start, Ink::Text);
        top = self.draw_legend(&mut canvas, across, top + if self.title.is_empty() { 0.0 } else { 6.0 });
        let (mut bottom, unnamed) = match self.chart {
            Chart::Rows(rows) => (rows.draw(&mut canvas, across, top), rows.unnamed()),
            Chart::Panels(panels) => panels.draw(&mut canvas, across, top),
            Chart::Columns(columns) => (columns.draw(&mut canvas, across, top), 0),
            Chart::Grid(grid) => (grid.draw(&mut canvas, across, top), 0),
            Chart::Message(text) => {
                (canvas.paragraph(across, top, text, Font::BODY, Anchor::Start, Ink::Text), 0)
            }
        };
        let crowded = Some(self.if_crowded).filter(|text| unnamed > 0 && !text.is_empty());
        for text in self.footer.iter().map(String::as_str).chain(crowded) {
            bottom = canvas.paragraph(across, bottom + 5.0, text, Font::SMALL, Anchor::Start, Ink::Grey);
        }
        let height = (bottom + MARGIN).ceil();
        let svg = format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {width} {height}" role="img" aria-label="{}" font-family="{}"><rect width="{width}" height="{height}" fill="#fff"/>{}</svg>"##,
            Px(width * zoom),
            Px(height * zoom),
            Escaped(self.alt),
            font::FAMILY,
            canvas.body,
        );
        Picture { svg, letters: canvas.letters }
    }

    fn draw_legend(&self, canvas: &mut Canvas, across: Xy, top: f64) -> f64 {
        if self.legend.is_empty() || matches!(self.chart, Chart::Message(_)) {
            return top;
        }
        let (mut x, mut y) = (across.0, top + 8.0);
        for (sample, text) in self.legend {
            let key = if matches!(sample, Sample::Line(_) | Sample::Arrow) { 22.0 } else { 12.0 };
            let text = Font::SMALL.fit(text, across.1 - across.0 - key - 5.0);
            let width = key + 5.0 + Font::SMALL.width(&text);
            if x > across.0 && x + width > across.1 {
                (x, y) = (across.0, y + 16.0);
            }
            match *sample {
                Sample::Mark(mark) => canvas.shapes(&[(x + 6.0, y)], mark, 3.8, 1.0),
                Sample::Line(stroke) => canvas.line((x, y), (x + key, y), stroke),
                Sample::Bar(ink, opacity) => canvas.boxes([((x, y - 5.0), (x + key, y + 5.0))], ink, opacity),
                Sample::Arrow => {
                    canvas.line((x, y), (x + key - 6.0, y), Stroke::MAIN);
                    canvas.arrowhead((x + key, y), 1.0, Ink::Main);
                }
            }
            canvas.text((x + key + 5.0, y), &text, Font::SMALL, Anchor::Start, Ink::Text);
            x += width + 16.0;
        }
        y + 14.0
    }
}
