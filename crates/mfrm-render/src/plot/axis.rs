//! Ranges, scales and ticks.

use super::canvas::{Anchor, Canvas, Xy};
use super::font::Font;
use super::style::{Ink, Stroke};
use crate::format::{MINUS, fixed};

/// The share of its range that an axis adds at each end.
const PADDING: f64 = 0.05;

/// The least and the greatest of some finite values.
#[derive(Clone, Copy)]
pub struct Extent(pub f64, pub f64);

/// What an axis says, and how it chooses its range.
#[derive(Clone, Default)]
pub struct Axis {
    pub title: String,
    /// Ends that stay where they are.
    pub lowest: Option<f64>,
    pub highest: Option<f64>,
    /// Whether ticks fall on whole numbers only.
    pub whole: bool,
    /// Names for the positions 0, 1, 2 and so on.
    pub names: Vec<String>,
}

/// Turns values into pixels.
#[derive(Clone, Copy)]
pub struct Scale {
    pub values: Extent,
    pub pixels: Xy,
}

impl Extent {
    pub const EMPTY: Self = Self(f64::INFINITY, f64::NEG_INFINITY);

    pub fn with(self, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        finite.fold(self, |extent, value| Self(extent.0.min(value), extent.1.max(value)))
    }

    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        Self::EMPTY.with(values)
    }

    pub fn span(self) -> f64 {
        self.1 - self.0
    }
}

impl Axis {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn starting_at(self, lowest: f64) -> Self {
        Self { lowest: Some(lowest), ..self }
    }

    pub fn between(self, lowest: f64, highest: f64) -> Self {
        Self { lowest: Some(lowest), highest: Some(highest), ..self }
    }

    pub fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    pub fn named(self, names: Vec<String>) -> Self {
        Self { lowest: Some(-0.5), highest: Some(names.len() as f64 - 0.5), names, ..self }
    }

    /// The range that shows all of `data`. It is never empty.
    pub fn range(&self, data: Extent) -> Extent {
        let data = data.with(self.lowest).with(self.highest);
        let data = if data.span() >= 0.0 { data } else { Extent(0.0, 0.0) };
        let is_flat = data.span() <= 1e-6 * data.1.abs().max(1.0);
        let padding = if is_flat { 0.1 * data.1.abs().max(1.0) } else { PADDING * data.span() };
        Extent(self.lowest.unwrap_or(data.0 - padding), self.highest.unwrap_or(data.1 + padding))
    }

    /// Up to about `most` ticks at round values, with their labels.
    pub fn ticks(&self, range: Extent, most: f64) -> Vec<(f64, String)> {
        if !self.names.is_empty() {
            let every = (self.names.len() as f64 / most.max(1.0)).ceil() as usize;
            return (0..).map(f64::from).zip(self.names.iter().cloned()).step_by(every).collect();
        }
        let step = round_step(range.span() / most.max(3.0)).max(if self.whole { 1.0 } else { 0.0 });
        let decimals = (-(step.log10() + 1e-9).floor()).max(0.0) as usize;
        let ticks = (range.0 / step - 1e-9).ceil() as i64..=(range.1 / step + 1e-9).floor() as i64;
        ticks.map(|tick| tick as f64 * step).map(|value| (value, fixed(value, decimals))).collect()
    }

    /// Draws the axis along `bottom`, with grid lines up to `top`. Returns the bottom of its labels.
    pub fn draw_across(&self, canvas: &mut Canvas, scale: Scale, top: f64, bottom: f64) -> f64 {
        let length = scale.pixels.1 - scale.pixels.0;
        let room = match self.names.len() {
            0 => Font::SMALL.width(&format!("{MINUS}{:.1}", scale.values.1)) + 18.0,
            _ => Font::SMALL.widest(self.names.iter().map(String::as_str)).min(50.0) + 6.0,
        };
        let ticks = self.ticks(
            scale.values,
            if self.names.is_empty() { (length / room).min(11.0) } else { length / room },
        );
        let at = |tick: &(f64, String)| scale.at(tick.0);
        if self.names.is_empty() {
            canvas.segments(ticks.iter().map(|tick| ((at(tick), top), (at(tick), bottom))), Stroke::GRID);
        }
        let line = ((scale.pixels.0, bottom), (scale.pixels.1, bottom));
        let notches = ticks.iter().map(|tick| ((at(tick), bottom), (at(tick), bottom + 4.0)));
        canvas.segments(notches.chain([line]), Stroke::AXIS);
        let room = match ticks.as_slice() {
            [first, second, ..] => at(second) - at(first) - 4.0,
            _ => length,
        };
        for tick in &ticks {
            let label = Font::SMALL.fit(&tick.1, room);
            canvas.text((at(tick), bottom + 13.0), &label, Font::SMALL, Anchor::Middle, Ink::Text);
        }
        bottom + 22.0
    }

    /// Draws the axis up the left of `across`, with grid lines over it.
    pub fn draw_upright(&self, canvas: &mut Canvas, scale: Scale, across: Xy) {
        let ticks = self.upright_ticks(scale.values, scale.pixels.0 - scale.pixels.1);
        let lines = ticks.iter().map(|tick| ((across.0, scale.at(tick.0)), (across.1, scale.at(tick.0))));
        canvas.segments(lines, Stroke::GRID);
        canvas.line((across.0, scale.pixels.0), (across.0, scale.pixels.1), Stroke::AXIS);
        for (value, label) in &ticks {
            canvas.text((across.0 - 5.0, scale.at(*value)), label, Font::SMALL, Anchor::End, Ink::Text);
        }
    }

    /// The room that the labels of an upright axis need.
    pub fn label_room(&self, range: Extent) -> f64 {
        Font::SMALL.widest(self.ticks(range, 11.0).iter().map(|tick| tick.1.as_str())) + 8.0
    }

    /// Writes the title up the left edge, beside the span `down`.
    pub fn draw_upright_title(&self, canvas: &mut Canvas, left: f64, down: Xy) {
        let title = Font::BODY.fit(&self.title, down.1 - down.0 + 30.0);
        canvas.upright_text((left + 7.0, down.0.midpoint(down.1)), &title, Font::BODY, Anchor::Middle);
    }

    fn upright_ticks(&self, range: Extent, length: f64) -> Vec<(f64, String)> {
        self.ticks(range, (length / 28.0).min(11.0))
    }
}

impl Scale {
    /// An infinite value lands at the edge.
    pub fn at(self, value: f64) -> f64 {
        let share = ((value - self.values.0) / self.values.span()).clamp(0.0, 1.0);
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }
}

/// The smallest of 1, 2, 5, 10, 20 and so on, up or down, that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// Counts in about `bins` bins of round width: the two edges and the count of each bin that is not empty.
pub fn histogram(values: &[f64], over: Extent, bins: f64) -> Vec<(Extent, f64)> {
    let width = round_step(over.span().max(0.1) / bins);
    let mut counts = std::collections::BTreeMap::new();
    values.iter().for_each(|value| *counts.entry((value / width).floor() as i64).or_insert(0.0) += 1.0);
    counts
        .into_iter()
        .map(|(bin, count)| (Extent(bin as f64 * width, (bin + 1) as f64 * width), count))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_have_no_negative_zero() {
        let ticks = Axis::default().ticks(Extent(-0.47, 0.31), 5.0);
        assert_eq!(ticks.iter().map(|tick| &*tick.1).collect::<Vec<_>>(), ["−0.4", "−0.2", "0.0", "0.2"]);
    }

    #[test]
    fn one_value_or_none_still_has_a_range() {
        for data in [Extent::EMPTY, Extent::of([2.0]), Extent::of([f64::INFINITY])] {
            assert!(Axis::default().starting_at(0.0).range(data).span() > 0.0);
        }
    }
}
