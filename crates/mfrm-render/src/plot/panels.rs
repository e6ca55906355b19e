//! Points, curves and bars on two axes, in one panel or several.

use super::axis::{Axis, Extent, Scale};
use super::canvas::{Anchor, Canvas, Xy};
use super::font::Font;
use super::labels::Room;
use super::style::{Ink, Mark, Stroke};
use mfrm_table::Label;
use std::collections::BTreeSet;

const GAP: f64 = 14.0;
const NARROWEST: f64 = 200.0;
/// With more labelled points than this, only the outermost few are named, unless all are asked for.
const MOST_LABELS: usize = 40;
const OUTERMOST: usize = 10;
const MOST_ON_REQUEST: usize = 400;

#[derive(Default)]
pub struct Panels {
    pub panels: Vec<Panel>,
    pub x: Axis,
    pub y: Axis,
    pub ranges: Ranges,
    pub labels: Option<bool>,
}

/// How the panels choose their ranges.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ranges {
    /// The same in every panel.
    #[default]
    Shared,
    /// Each panel has its own.
    Own,
    /// They share the range across, and each has its own upwards.
    SharedAcross,
    /// Each panel is square, with one range for both its axes.
    Equal,
    /// As `SharedAcross`, with the panels one above another.
    Stacked,
}

pub struct Panel {
    pub title: String,
    pub layers: Vec<Layer>,
}

pub enum Layer {
    /// A point with an empty label is never named.
    Points(Vec<(Xy, Label)>, Mark),
    /// A curve, and a name for its highest point.
    Curve(Vec<Xy>, Stroke, String),
    Segments(Vec<(Xy, Xy)>, Stroke),
    /// The edges and the height of each bar.
    Bars(Vec<(Extent, f64)>, Ink),
    Rug(Vec<f64>),
    Horizontal(f64),
    Vertical(f64),
    Diagonal,
    /// Draws nothing, but makes the upright axis reach this far on both sides of zero.
    Reach(f64),
}

/// A panel's scales.
#[derive(Clone, Copy)]
struct Frame(Scale, Scale);

impl Panels {
    pub fn new(x: Axis, y: Axis, ranges: Ranges, panels: Vec<Panel>) -> Self {
        Self { panels, x, y, ranges, labels: None }
    }

    pub fn single(x: Axis, y: Axis, layers: Vec<Layer>) -> Self {
        Self::new(x, y, Ranges::Shared, vec![Panel { title: String::new(), layers }])
    }

    /// Returns the bottom, and the number of labels that found no room.
    pub fn draw(&self, canvas: &mut Canvas, across: Xy, top: f64) -> (f64, usize) {
        let ranges = self.ranges();
        let inset = ranges.iter().map(|range| self.y.label_room(range.1)).fold(0.0, f64::max);
        let left = across.0 + if self.y.title.is_empty() { 0.0 } else { 20.0 };
        let (columns, cell, height) = self.arrange(across.1 - left, inset);
        let heading = if self.panels.iter().all(|panel| panel.title.is_empty()) { 6.0 } else { 24.0 };
        let (mut bottom, mut unnamed) = (top, 0);
        for (position, (panel, range)) in self.panels.iter().zip(ranges).enumerate() {
            let x = left + (position % columns) as f64 * cell + inset;
            let y = top + (position / columns) as f64 * (heading + height + 26.0) + heading;
            let pixels = (x, x + cell - inset - GAP);
            let frame =
                Frame(Scale { values: range.0, pixels }, Scale { values: range.1, pixels: (y + height, y) });
            let title = Font::HEADING.fit(&panel.title, pixels.1 - x);
            canvas.text((x, y - 12.0), &title, Font::HEADING, Anchor::Start, Ink::Text);
            self.y.draw_upright(canvas, frame.1, pixels);
            bottom = self.x.draw_across(canvas, frame.0, y, y + height);
            panel.layers.iter().for_each(|layer| layer.draw(canvas, frame));
            unnamed += panel.draw_labels(canvas, frame, self.labels);
        }
        self.y.draw_upright_title(canvas, across.0, (top + heading, bottom - 22.0));
        let under = (left + inset, left + columns as f64 * cell - GAP);
        (canvas.paragraph(under, bottom, &self.x.title, Font::BODY, Anchor::Middle, Ink::Text), unnamed)
    }

    /// The number of columns, the width of each, and the height of a panel.
    fn arrange(&self, width: f64, inset: f64) -> (usize, f64, f64) {
        let count = self.panels.len().max(1);
        let most = match self.ranges {
            Ranges::Stacked => 1,
            // Small multiples can be read two abreast even on a phone.
            Ranges::Shared if count > 3 => ((width / NARROWEST) as usize).max(2),
            _ => ((width / NARROWEST) as usize).max(1),
        };
        // Rows are filled evenly: four panels make two rows of two.
        let columns = count.div_ceil(count.div_ceil(most));
        let cell = width / columns as f64;
        match self.ranges {
            Ranges::Equal => (columns, cell.min(440.0), cell.min(440.0) - inset - GAP),
            Ranges::Stacked if count > 1 => (1, cell, 150.0),
            _ if count <= most => (columns, cell, (0.75 * cell).clamp(230.0, 280.0)),
            _ => (columns, cell, (0.62 * cell).clamp(130.0, 210.0)),
        }
    }

    fn ranges(&self) -> Vec<(Extent, Extent)> {
        let own: Vec<(Extent, Extent)> = self.panels.iter().map(Panel::extents).collect();
        let join = |a: Extent, b: Extent| a.with([b.0, b.1]);
        let all = own
            .iter()
            .fold((Extent::EMPTY, Extent::EMPTY), |all, own| (join(all.0, own.0), join(all.1, own.1)));
        let range = |&(x, y): &(Extent, Extent)| match self.ranges {
            Ranges::Shared => all,
            Ranges::Own => (x, y),
            Ranges::Equal => (join(x, y), join(x, y)),
            Ranges::SharedAcross | Ranges::Stacked => (all.0, y),
        };
        own.iter().map(range).map(|(x, y)| (self.x.range(x), self.y.range(y))).collect()
    }
}

impl Panel {
    pub fn new(title: impl Into<String>, layers: Vec<Layer>) -> Self {
        Self { title: title.into(), layers }
    }

    fn extents(&self) -> (Extent, Extent) {
        let mut extents = (Extent::EMPTY, Extent::EMPTY);
        let mut add = |(x, y): Xy| extents = (extents.0.with([x]), extents.1.with([y]));
        for layer in &self.layers {
            match layer {
                Layer::Points(points, _) => points.iter().for_each(|point| add(point.0)),
                Layer::Curve(points, ..) => points.iter().copied().for_each(&mut add),
                Layer::Segments(lines, _) => {
                    lines.iter().flat_map(|line| [line.0, line.1]).for_each(&mut add)
                }
                Layer::Bars(bars, _) => {
                    bars.iter().flat_map(|bar| [(bar.0.0, 0.0), (bar.0.1, bar.1)]).for_each(&mut add)
                }
                Layer::Horizontal(y) => add((f64::NAN, *y)),
                Layer::Vertical(x) => add((*x, f64::NAN)),
                Layer::Reach(y) => [-y, *y].into_iter().for_each(|y| add((f64::NAN, y))),
                Layer::Rug(_) | Layer::Diagonal => {}
            }
        }
        extents
    }

    /// Returns the number of points left unnamed.
    fn draw_labels(&self, canvas: &mut Canvas, frame: Frame, wanted: Option<bool>) -> usize {
        let mut labels: Vec<(Xy, &str, f64, Ink)> = Vec::new();
        for layer in &self.layers {
            match layer {
                Layer::Points(points, mark) => {
                    let named = points.iter().filter(|point| !point.1.is_empty());
                    labels.extend(
                        named.map(|point| (frame.at(point.0), &*point.1, 1.2 * canvas.radius, mark.ink)),
                    );
                }
                Layer::Curve(points, stroke, name) if !name.is_empty() => {
                    let peak = points.iter().max_by(|a, b| a.1.total_cmp(&b.1));
                    labels.extend(peak.map(|&peak| (frame.at(peak), name.as_str(), 0.0, stroke.ink)));
                }
                _ => {}
            }
        }
        if wanted == Some(false) || labels.is_empty() {
            return 0;
        }
        let count = labels.len() as f64;
        let centre = labels
            .iter()
            .fold((0.0, 0.0), |sum, label| (sum.0 + label.0.0 / count, sum.1 + label.0.1 / count));
        let distance = |at: Xy| (at.0 - centre.0).powi(2) + (at.1 - centre.1).powi(2);
        // Flagged points are named first, then the outermost.
        labels.sort_by(|a, b| {
            (b.3 == Ink::Second).cmp(&(a.3 == Ink::Second)).then(distance(b.0).total_cmp(&distance(a.0)))
        });
        let most = match wanted {
            Some(true) => MOST_ON_REQUEST,
            _ if labels.len() <= MOST_LABELS => MOST_LABELS,
            _ => OUTERMOST,
        };
        let mut room = self.room(frame, canvas.radius);
        let mut place = |&&(at, text, radius, ink): &&(Xy, &str, f64, Ink)| {
            room.label(canvas, at, radius, text, if radius == 0.0 { ink } else { Ink::Text })
        };
        labels.len() - labels.iter().take(most).filter(&mut place).count()
    }

    fn room(&self, frame: Frame, radius: f64) -> Room {
        let (across, down) = (frame.0.pixels, frame.1.pixels);
        let mut room =
            Room::new((across.0 + 1.0, down.1 - 2.0), (across.1 - across.0 + 8.0, down.0 - down.1 + 1.0));
        for layer in &self.layers {
            match layer {
                Layer::Points(points, _) => {
                    points.iter().for_each(|point| room.take_around(frame.at(point.0), (radius, radius)));
                }
                Layer::Curve(points, ..) => {
                    points.windows(2).for_each(|pair| room.take_line(frame.at(pair[0]), frame.at(pair[1])));
                }
                _ => layer.lines(frame).into_iter().for_each(|(from, to)| room.take_line(from, to)),
            }
        }
        room
    }
}

impl Layer {
    /// Points with no labels.
    pub fn dots(points: impl IntoIterator<Item = Xy>, mark: Mark) -> Self {
        let blank = Label::default();
        Self::Points(points.into_iter().map(|point| (point, blank.clone())).collect(), mark)
    }

    fn draw(&self, canvas: &mut Canvas, frame: Frame) {
        match self {
            Self::Points(points, mark) => {
                canvas.marks(&points.iter().map(|point| frame.at(point.0)).collect::<Vec<_>>(), *mark);
            }
            Self::Curve(points, stroke, _) => {
                canvas.curve(points.iter().map(|&point| frame.at(point)), *stroke)
            }
            Self::Segments(_, stroke) => canvas.segments(self.lines(frame), *stroke),
            Self::Bars(bars, ink) => {
                let corners = |&(edges, height): &(Extent, f64)| {
                    let (from, to) = (frame.at((edges.0, 0.0)), frame.at((edges.1, height)));
                    // One in a hundred thousand still shows.
                    let top = if height > 0.0 { to.1.min(from.1 - 1.5) } else { to.1 };
                    ((from.0 + 0.4, from.1), (to.0 - 0.4, top))
                };
                canvas.boxes(bars.iter().map(corners), *ink, 1.0);
            }
            Self::Rug(_) => canvas.segments(self.lines(frame), Stroke::solid(Ink::Main, 0.8)),
            _ => canvas.segments(self.lines(frame), Stroke::REFERENCE),
        }
    }

    /// The straight lines of the layer, in pixels.
    fn lines(&self, frame: Frame) -> Vec<(Xy, Xy)> {
        let (across, down) = (frame.0.pixels, frame.1.pixels);
        match *self {
            Self::Segments(ref lines, _) => {
                lines.iter().map(|line| (frame.at(line.0), frame.at(line.1))).collect()
            }
            Self::Rug(ref values) => {
                let places: BTreeSet<i32> =
                    values.iter().map(|&value| (2.0 * frame.0.at(value)) as i32).collect();
                places
                    .into_iter()
                    .map(|x| f64::from(x) / 2.0)
                    .map(|x| ((x, down.0), (x, down.0 - 7.0)))
                    .collect()
            }
            Self::Horizontal(y) => vec![((across.0, frame.1.at(y)), (across.1, frame.1.at(y)))],
            Self::Vertical(x) => vec![((frame.0.at(x), down.0), (frame.0.at(x), down.1))],
            Self::Diagonal => vec![((across.0, down.0), (across.1, down.1))],
            _ => Vec::new(),
        }
    }
}

impl Frame {
    fn at(self, (x, y): Xy) -> Xy {
        (self.0.at(x), self.1.at(y))
    }
}
