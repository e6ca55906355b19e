//! One row per unit, with marks and spans along one axis.

use super::axis::{Axis, Extent, Scale};
use super::canvas::{Anchor, Canvas, Xy};
use super::font::Font;
use super::labels::spread;
use super::style::{Dash, Ink, Mark, Stroke};
use mfrm_table::Label;
use std::collections::BTreeMap;

/// A group with more rows than this is packed, unless labels are asked for.
const MOST_LABELLED: usize = 70;
const MOST_ON_REQUEST: usize = 2000;
const PACKED_HEIGHT: f64 = 420.0;
/// How many rows of a packed group are named.
const MOST_NAMED: usize = 14;

#[derive(Default)]
pub struct Rows {
    /// Each group's heading, which may be empty, and its rows.
    pub groups: Vec<(String, Vec<Row>)>,
    pub axis: Axis,
    pub reference: Option<f64>,
    /// What the low and the high end mean.
    pub ends: Option<[&'static str; 2]>,
    pub labels: Option<bool>,
}

#[derive(Default)]
pub struct Row {
    pub label: Label,
    pub marks: Vec<(f64, Mark)>,
    pub spans: Vec<Span>,
    /// Why there is no mark.
    pub absence: String,
    /// Whether it is named even in a packed group.
    pub notable: bool,
}

/// An infinite end is drawn as an arrow.
#[derive(Clone, Copy)]
pub struct Span {
    pub ends: Xy,
    pub stroke: Stroke,
    /// How far below the row it lies, in rows.
    pub drop: f64,
}

impl Span {
    pub fn new(lower: f64, upper: f64, stroke: Stroke) -> Self {
        Self { ends: (lower, upper), stroke, drop: 0.0 }
    }
}

impl Rows {
    /// The number of rows that may get no label for want of room.
    pub fn unnamed(&self) -> usize {
        let packed = self.groups.iter().map(|group| &group.1).filter(|rows| self.is_packed(rows));
        if self.labels == Some(false) { 0 } else { packed.map(Vec::len).sum() }
    }

    pub fn draw(&self, canvas: &mut Canvas, across: Xy, mut top: f64) -> f64 {
        let rows = || self.groups.iter().flat_map(|group| &group.1);
        let named: Vec<Vec<usize>> = self.groups.iter().map(|group| self.named(&group.1)).collect();
        let labels = self
            .groups
            .iter()
            .zip(&named)
            .flat_map(|(group, named)| named.iter().map(|&row| &*group.1[row].label));
        let room = Font::BODY.widest(labels).min(0.38 * (across.1 - across.0));
        let marks = rows().flat_map(|row| &row.marks).map(|mark| mark.0);
        let ends = rows().flat_map(|row| &row.spans).flat_map(|span| [span.ends.0, span.ends.1]);
        let values = self.axis.range(Extent::of(marks.chain(ends).chain(self.reference)));
        let gutter = if self.unnamed() > 0 { 20.0 } else { 10.0 };
        let scale = Scale { values, pixels: (across.0 + room + gutter, across.1 - 8.0) };

        let heading = |title: &str| if title.is_empty() { 0.0 } else { 24.0 };
        let heights =
            self.groups.iter().map(|(title, rows)| heading(title) + self.pitch(rows) * rows.len() as f64);
        let bottom = top + heights.sum::<f64>() + 8.0;
        let mut below = self.axis.draw_across(canvas, scale, top, bottom);
        if let Some(reference) = self.reference {
            canvas.line((scale.at(reference), top), (scale.at(reference), bottom), Stroke::REFERENCE);
        }
        top += 4.0;
        for ((title, rows), named) in self.groups.iter().zip(&named) {
            let title = Font::HEADING.fit(title, across.1 - across.0);
            canvas.text((across.0, top + 13.0), &title, Font::HEADING, Anchor::Start, Ink::Text);
            top += heading(&title);
            let group = Group { rows, scale, top, pitch: self.pitch(rows), is_packed: self.is_packed(rows) };
            group.draw_spans(canvas);
            group.draw_marks(canvas);
            group.draw_labels(canvas, named, across.0 + room, room);
            top += group.pitch * rows.len() as f64;
        }
        if let Some([low, high]) = self.ends {
            canvas.text(
                (scale.pixels.0, below + 6.0),
                &format!("← {low}"),
                Font::SMALL,
                Anchor::Start,
                Ink::Grey,
            );
            canvas.text(
                (scale.pixels.1, below + 6.0),
                &format!("{high} →"),
                Font::SMALL,
                Anchor::End,
                Ink::Grey,
            );
            let needed = Font::BODY.width(&self.axis.title) + 2.0 * Font::SMALL.widest([low, high]) + 60.0;
            below += if needed > scale.pixels.1 - scale.pixels.0 { 16.0 } else { 0.0 };
        }
        canvas.paragraph(scale.pixels, below, &self.axis.title, Font::BODY, Anchor::Middle, Ink::Text)
    }

    fn is_packed(&self, rows: &[Row]) -> bool {
        rows.len() > if self.labels == Some(true) { MOST_ON_REQUEST } else { MOST_LABELLED }
    }

    fn pitch(&self, rows: &[Row]) -> f64 {
        let has_two_lines = rows.iter().take(100).flat_map(|row| &row.spans).any(|span| span.drop != 0.0);
        match rows.len() {
            count if self.is_packed(rows) => PACKED_HEIGHT / count as f64,
            _ if has_two_lines => 24.0,
            ..=20 => 21.0,
            _ => 15.0,
        }
    }

    /// The positions of the rows that get a label. In a packed group: the most extreme of the notable ones.
    fn named(&self, rows: &[Row]) -> Vec<usize> {
        if self.labels == Some(false) {
            return Vec::new();
        } else if !self.is_packed(rows) {
            return (0..rows.len()).collect();
        }
        let value = |row: usize| rows[row].marks[0].0;
        let mut marked: Vec<usize> = (0..rows.len()).filter(|&row| !rows[row].marks.is_empty()).collect();
        marked.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        let mut named: Vec<usize> = marked.iter().copied().filter(|&row| rows[row].notable).collect();
        if named.len() > MOST_NAMED - 2 {
            named.drain(MOST_NAMED / 2 - 1..named.len() + 1 - MOST_NAMED / 2);
        }
        named.extend(marked.first().into_iter().chain(marked.last()));
        named.sort_unstable();
        named.dedup();
        named
    }
}

/// A group of rows in its place.
struct Group<'a> {
    rows: &'a [Row],
    scale: Scale,
    top: f64,
    pitch: f64,
    is_packed: bool,
}

impl Group<'_> {
    fn height_of(&self, row: usize) -> f64 {
        self.top + (row as f64 + 0.5) * self.pitch
    }

    fn draw_spans(&self, canvas: &mut Canvas) {
        // Spans of one kind that fall on the same line of pixels are drawn as one.
        let mut kinds: Vec<(Stroke, BTreeMap<i64, Xy>)> = Vec::new();
        for (position, row) in self.rows.iter().enumerate() {
            for span in &row.spans {
                let kind = kinds.iter().position(|kind| kind.0 == span.stroke).unwrap_or_else(|| {
                    kinds.push((span.stroke, BTreeMap::new()));
                    kinds.len() - 1
                });
                let y = self.height_of(position) + span.drop * self.pitch;
                let line = (if self.is_packed { y.round() } else { y } * 10.0).round() as i64;
                let ends = kinds[kind].1.entry(line).or_insert(span.ends);
                *ends = (ends.0.min(span.ends.0), ends.1.max(span.ends.1));
            }
        }
        for (mut stroke, lines) in kinds {
            let lines = || lines.iter().map(|(&line, &ends)| (line as f64 / 10.0, ends));
            let ink = stroke.ink;
            if self.is_packed && stroke.dash == Dash::Solid {
                stroke = Stroke::solid(Ink::Pale, self.pitch.clamp(1.0, 1.6));
            }
            let at =
                |value: f64, inset: f64| self.scale.at(value) + if value.is_infinite() { inset } else { 0.0 };
            canvas.segments(lines().map(|(y, ends)| ((at(ends.0, 6.0), y), (at(ends.1, -6.0), y))), stroke);
            for (y, ends) in lines() {
                for end in [ends.0, ends.1].into_iter().filter(|end| end.is_infinite()) {
                    canvas.arrowhead((self.scale.at(end), y), end.signum(), ink);
                }
            }
        }
    }

    fn draw_marks(&self, canvas: &mut Canvas) {
        let mut kinds: BTreeMap<Mark, Vec<Xy>> = BTreeMap::new();
        for (position, row) in self.rows.iter().enumerate() {
            // Of a pair, one lies just above the line and one just below, so that neither hides the other.
            let mut lift = if row.marks.len() == 2 && !self.is_packed { 2.2 } else { 0.0 };
            for &(value, mark) in &row.marks {
                kinds.entry(mark).or_default().push((self.scale.at(value), self.height_of(position) - lift));
                lift = -lift;
            }
            if !self.is_packed && !row.absence.is_empty() {
                let (left, right) = self.scale.pixels;
                let text = Font::SMALL.fit(&row.absence, right - left - 4.0);
                canvas.text(
                    (left + 4.0, self.height_of(position)),
                    &text,
                    Font::SMALL,
                    Anchor::Start,
                    Ink::Grey,
                );
            }
        }
        for (mark, points) in kinds {
            match points.len() {
                ..=400 if self.is_packed => canvas.shapes(&points, mark, 0.7 * canvas.radius, 1.0),
                _ if self.is_packed => canvas.marks(&points, mark),
                _ => canvas.shapes(&points, mark, canvas.radius, 1.0),
            }
        }
    }

    fn draw_labels(&self, canvas: &mut Canvas, named: &[usize], right: f64, room: f64) {
        let wanted: Vec<f64> = named.iter().map(|&row| self.height_of(row)).collect();
        let bounds = (self.top + 4.0, self.top + self.pitch * self.rows.len() as f64 - 4.0);
        let heights = if self.is_packed { spread(&wanted, 14.0, bounds) } else { wanted.clone() };
        for (&row, &y) in named.iter().zip(&heights) {
            let label = Font::BODY.fit(&self.rows[row].label, room);
            canvas.text((right, y), &label, Font::BODY, Anchor::End, Ink::Text);
        }
        if self.is_packed {
            let leaders = heights
                .iter()
                .zip(&wanted)
                .map(|(&from, &to)| ((right + 3.0, from), (self.scale.pixels.0, to)));
            canvas.segments(leaders, Stroke::LEADER);
        }
    }
}
