//! A table of values drawn as shades or as discs.

use super::canvas::{Anchor, Canvas, Xy};
use super::font::Font;
use super::style::{Ink, Mark, Stroke};
use crate::format::fixed;

const SHADES: u32 = 4;
const TALLEST: f64 = 600.0;

pub struct Grid {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// The row, the column and the value of each cell that has one, and whether it stands out.
    pub cells: Vec<(usize, usize, f64, bool)>,
    pub fill: Fill,
    /// What the columns are.
    pub title: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    /// A share from 0 to 1, as a shade.
    Shade,
    /// A signed value, as the area of a disc that is open if it is negative. The largest disc is this value.
    Disc(f64),
}

impl Grid {
    pub const POSITIVE: Mark = Mark::DOT;
    pub const NEGATIVE: Mark = Mark { ink: Ink::Second, ..Mark::RING };

    /// The opacity of a share.
    pub fn opacity(share: f64) -> f64 {
        0.1 + 0.9 * (share * f64::from(SHADES)).ceil() / f64::from(SHADES)
    }

    pub fn draw(&self, canvas: &mut Canvas, across: Xy, top: f64) -> f64 {
        let room = Font::SMALL.widest(self.rows.iter().map(String::as_str)).min(0.3 * (across.1 - across.0));
        let left = across.0 + room + 8.0;
        let (rows, columns) = (self.rows.len() as f64, self.columns.len() as f64);
        let (widest, tallest) = if self.fill == Fill::Shade { (40.0, 18.0) } else { (110.0, 26.0) };
        let cell = (((across.1 - left) / columns).min(widest), (TALLEST / rows).min(tallest));
        let (right, bottom) = (left + columns * cell.0, top + rows * cell.1);
        let centre = |row: usize, column: usize| {
            (left + (column as f64 + 0.5) * cell.0, top + (row as f64 + 0.5) * cell.1)
        };
        if cell.1 >= 8.0 {
            let heights = (0..self.rows.len()).map(|row| top + row as f64 * cell.1);
            canvas.segments(heights.map(|y| ((left, y), (right, y))), Stroke::GRID);
        }
        canvas.curve([(left, top), (left, bottom), (right, bottom)], Stroke::AXIS);
        match self.fill {
            Fill::Shade => self.draw_shades(canvas, cell, centre),
            Fill::Disc(largest) => self.draw_discs(canvas, cell, largest, centre),
        }
        for (row, label) in self.rows.iter().enumerate().step_by((12.0 / cell.1).ceil() as usize) {
            let label = Font::SMALL.fit(label, room);
            canvas.text((left - 6.0, centre(row, 0).1), &label, Font::SMALL, Anchor::End, Ink::Text);
        }
        let needed = Font::SMALL.widest(self.columns.iter().map(String::as_str));
        let is_level = needed + 4.0 <= cell.0;
        for (column, label) in self.columns.iter().enumerate().step_by((12.0 / cell.0).ceil() as usize) {
            let x = centre(0, column).0;
            if is_level {
                canvas.text((x, bottom + 11.0), label, Font::SMALL, Anchor::Middle, Ink::Text);
            } else {
                canvas.upright_text(
                    (x, bottom + 5.0),
                    &Font::SMALL.fit(label, 110.0),
                    Font::SMALL,
                    Anchor::End,
                );
            }
        }
        let below = bottom + if is_level && needed > 0.0 { 22.0 } else { needed.min(110.0) + 8.0 };
        canvas.paragraph(
            (left, right.max(left + 200.0)),
            below,
            &self.title,
            Font::BODY,
            Anchor::Middle,
            Ink::Text,
        )
    }

    fn draw_shades(&self, canvas: &mut Canvas, cell: Xy, centre: impl Fn(usize, usize) -> Xy) {
        let half = (cell.0 / 2.0, cell.1 / 2.0 - if cell.1 >= 8.0 { 1.5 } else { 0.0 });
        for shade in 1..=SHADES {
            // Neighbours of one shade are joined, which leaves no seams.
            let mut runs: Vec<(usize, usize, usize)> = Vec::new();
            let is_own =
                |cell: &&(usize, usize, f64, bool)| (cell.2 * f64::from(SHADES)).ceil() as u32 == shade;
            for &(row, column, ..) in self.cells.iter().filter(is_own) {
                match runs.last_mut() {
                    Some(run) if (run.0, run.2 + 1) == (row, column) => run.2 = column,
                    _ => runs.push((row, column, column)),
                }
            }
            let boxes = runs.into_iter().map(|(row, first, last)| {
                let (from, to) = (centre(row, first), centre(row, last));
                ((from.0 - half.0, from.1 - half.1), (to.0 + half.0, to.1 + half.1))
            });
            canvas.boxes(boxes, Ink::Main, Self::opacity((f64::from(shade) - 0.5) / f64::from(SHADES)));
        }
    }

    fn draw_discs(&self, canvas: &mut Canvas, cell: Xy, largest: f64, centre: impl Fn(usize, usize) -> Xy) {
        let full = cell.0.min(cell.1) / 2.0 - 1.5;
        let has_numbers = cell.0 >= 62.0 && cell.1 >= 13.0;
        for &(row, column, value, stands_out) in &self.cells {
            let (x, y) = centre(row, column);
            let at = (x - if has_numbers { 18.0 } else { 0.0 }, y);
            let mark = if value < 0.0 { Self::NEGATIVE } else { Self::POSITIVE };
            let radius = (full * (value.abs() / largest).min(1.0).sqrt()).max(0.6);
            canvas.shapes(&[at], mark, radius, 1.0);
            if stands_out {
                let (dx, dy) = (if has_numbers { 31.0 } else { full + 1.2 }, full + 1.2);
                let corners = [(-dx, -dy), (dx, -dy), (dx, dy), (-dx, dy), (-dx, -dy)];
                canvas.curve(corners.map(|(dx, dy)| (x + dx, y + dy)), Stroke::solid(Ink::Text, 1.0));
            }
            if has_numbers {
                canvas.text((x + 27.0, y), &fixed(value, 2), Font::SMALL, Anchor::End, Ink::Text);
            }
        }
    }
}
