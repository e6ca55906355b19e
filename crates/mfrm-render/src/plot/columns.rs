//! Columns of marks side by side on one upright axis, as in a Wright map.

use super::axis::{Axis, Extent, Scale, histogram};
use super::canvas::{Anchor, Canvas, Xy};
use super::font::Font;
use super::labels::spread;
use super::style::{Ink, Mark, Stroke};
use mfrm_table::Label;

/// A column with more items than this becomes a histogram.
const MOST_MARKS: usize = 48;
const LINE: f64 = 13.0;
/// The room for a mark and its leader.
const LEAD: f64 = 30.0;
/// Labels that would lie further than this from their marks share lines instead.
const FURTHEST: f64 = 48.0;
const LONGEST_LABEL: f64 = 120.0;

pub struct Columns {
    pub columns: Vec<Column>,
    pub axis: Axis,
}

pub struct Column {
    pub title: String,
    pub items: Vec<Item>,
    pub labelled: bool,
}

pub struct Item {
    pub label: Label,
    pub value: f64,
    pub whisker: Option<Xy>,
    pub mark: Mark,
}

impl Columns {
    /// The least width at which the columns can be read.
    pub fn least_width(&self) -> f64 {
        68.0 + self.columns.iter().map(Column::width).sum::<f64>()
    }

    pub fn draw(&self, canvas: &mut Canvas, across: Xy, top: f64) -> f64 {
        let values = self.columns.iter().flat_map(|column| {
            let whiskers =
                column.items.iter().filter(|_| !column.is_crowded()).filter_map(|item| item.whisker);
            column.items.iter().map(|item| item.value).chain(whiskers.flat_map(|ends| [ends.0, ends.1]))
        });
        let values = self.axis.range(Extent::of(values));
        let longest =
            self.columns.iter().filter(|column| column.has_labels()).map(|column| column.items.len()).max();
        let height = (longest.unwrap_or(0) as f64 * (LINE + 1.0)).clamp(420.0, 540.0);
        let scale = Scale { values, pixels: (top + 24.0 + height, top + 24.0) };
        let mut left = across.0 + 20.0 + self.axis.label_room(values);
        self.axis.draw_upright(canvas, scale, (left, across.1));
        self.axis.draw_upright_title(canvas, across.0, (scale.pixels.1, scale.pixels.0));
        let spare = across.1 - left - self.columns.iter().map(Column::width).sum::<f64>();
        let share = spare / self.columns.iter().map(Column::appetite).sum::<f64>();
        for column in &self.columns {
            let right = left + column.width() + share * column.appetite();
            let title = Font::HEADING.fit(&column.title, right - left - 8.0);
            canvas.text((left + 6.0, top + 12.0), &title, Font::HEADING, Anchor::Start, Ink::Text);
            canvas.line((left, scale.pixels.0), (left, scale.pixels.1), Stroke::AXIS);
            if column.is_crowded() {
                column.draw_histogram(canvas, scale, (left + 1.0, right - 8.0));
            } else if column.has_labels() {
                column.draw_labelled(canvas, scale, (left, right));
            } else {
                column.draw_ranked(canvas, scale, (left + 8.0, right - 8.0));
            }
            left = right;
        }
        scale.pixels.0 + 6.0
    }
}

impl Column {
    pub fn is_crowded(&self) -> bool {
        self.items.len() > MOST_MARKS
    }

    fn has_labels(&self) -> bool {
        self.labelled && !self.is_crowded()
    }

    fn width(&self) -> f64 {
        let content = match self.has_labels() {
            true => {
                LEAD + 6.0 + Font::SMALL.widest(self.items.iter().map(|item| &*item.label)).min(LONGEST_LABEL)
            }
            false => 70.0,
        };
        let content = if self.has_labels() && self.items.len() > 12 { content.max(100.0) } else { content };
        content.max(Font::HEADING.width(&self.title).min(LONGEST_LABEL) + 12.0)
    }

    /// Its share of the width that is left over.
    fn appetite(&self) -> f64 {
        if self.items.len() > 12 { 3.0 } else { 1.0 }
    }

    /// From the highest to the lowest.
    fn falling(&self) -> Vec<&Item> {
        let mut items: Vec<&Item> = self.items.iter().collect();
        items.sort_by(|a, b| b.value.total_cmp(&a.value));
        items
    }

    fn draw_histogram(&self, canvas: &mut Canvas, scale: Scale, across: Xy) {
        let values: Vec<f64> =
            self.items.iter().filter(|item| !item.mark.open).map(|item| item.value).collect();
        let bins = histogram(&values, scale.values, if values.len() > 400 { 80.0 } else { 45.0 });
        let most = bins.iter().map(|bin| bin.1).fold(1.0, f64::max);
        let bar = |&(edges, count): &(Extent, f64)| {
            let length = (count / most * (across.1 - across.0)).max(1.5);
            ((across.0, scale.at(edges.0) - 0.4), (across.0 + length, scale.at(edges.1) + 0.4))
        };
        canvas.boxes(bins.iter().map(bar), self.items[0].mark.ink, 0.75);
        if let Some(open) = self.items.iter().find(|item| item.mark.open) {
            canvas.marks(&[((across.0 + 8.0), scale.at(open.value))], open.mark);
        }
    }

    fn draw_labelled(&self, canvas: &mut Canvas, scale: Scale, across: Xy) {
        let items = self.falling();
        let wanted: Vec<f64> = items.iter().map(|item| scale.at(item.value)).collect();
        let heights = spread(&wanted, LINE, (scale.pixels.1 + 6.0, scale.pixels.0 - 6.0));
        let x = across.0 + 10.0;
        items.iter().for_each(|item| item.draw(canvas, scale, x));
        if wanted.iter().zip(&heights).any(|(wanted, given)| (wanted - given).abs() > FURTHEST) {
            return draw_lines(canvas, scale, &items, (x + 9.0, across.1 - 3.0));
        }
        let leaders =
            wanted.iter().zip(&heights).map(|(&from, &to)| ((x + 4.0, from), (across.0 + LEAD - 2.0, to)));
        canvas.segments(leaders, Stroke::LEADER);
        for (item, &y) in items.iter().zip(&heights) {
            let label = Font::SMALL.fit(&item.label, across.1 - across.0 - LEAD - 2.0);
            canvas.text((across.0 + LEAD, y), &label, Font::SMALL, Anchor::Start, Ink::Text);
        }
    }

    fn draw_ranked(&self, canvas: &mut Canvas, scale: Scale, across: Xy) {
        let step = ((across.1 - across.0) / self.items.len() as f64).min(12.0);
        for (rank, item) in self.falling().into_iter().enumerate() {
            item.draw(canvas, scale, across.0 + (rank as f64 + 0.5) * step);
        }
    }
}

/// Names the items of each line of the map together: as many as fit, and a count of the rest.
fn draw_lines(canvas: &mut Canvas, scale: Scale, items: &[&Item], across: Xy) {
    let line = |item: &Item| ((scale.at(item.value) - scale.pixels.1) / LINE).floor();
    for together in items.chunk_by(|a, b| line(a) == line(b)) {
        let text = |shown: usize| {
            let names = together[..shown].iter().map(|item| &*item.label).collect::<Vec<_>>().join(", ");
            if shown < together.len() { format!("{names} +{}", together.len() - shown) } else { names }
        };
        let room = across.1 - across.0;
        let fitting = (2..=together.len()).rev().map(text).find(|text| Font::SMALL.width(text) <= room);
        let at = (across.0, scale.pixels.1 + (line(together[0]) + 0.5) * LINE);
        canvas.text(
            at,
            &fitting.unwrap_or_else(|| Font::SMALL.fit(&text(1), room)),
            Font::SMALL,
            Anchor::Start,
            Ink::Text,
        );
    }
}

impl Item {
    fn draw(&self, canvas: &mut Canvas, scale: Scale, x: f64) {
        if let Some((lower, upper)) = self.whisker {
            canvas.line((x, scale.at(lower)), (x, scale.at(upper)), Stroke::solid(Ink::Pale, 1.2));
        }
        canvas.shapes(&[(x, scale.at(self.value))], self.mark, 0.85 * canvas.radius, 1.0);
    }
}
