//! Lines, marks and text as SVG. It uses no ids and no style sheets, so figures can share a page.

use super::font::Font;
use super::style::{Dash, Ink, Mark, Shape, Stroke};
use crate::Palette;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

/// More marks than this are merged where they fall together, and shaded by their number.
const CROWD: usize = 400;

/// A position, in pixels from the top left.
pub type Xy = (f64, f64);

/// Which part of a text lies at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Canvas {
    pub body: String,
    /// Every text that was drawn, run together.
    pub letters: String,
    pub palette: Palette,
    pub radius: f64,
}

/// A length to a tenth of a pixel.
pub struct Px(pub f64);

/// Text that stays text in XML.
pub struct Escaped<'a>(pub &'a str);

impl Canvas {
    pub fn new(palette: Palette, radius: f64) -> Self {
        Self { body: String::new(), letters: String::new(), palette, radius }
    }

    pub fn line(&mut self, from: Xy, to: Xy, stroke: Stroke) {
        self.segments([(from, to)], stroke);
    }

    pub fn segments(&mut self, segments: impl IntoIterator<Item = (Xy, Xy)>, stroke: Stroke) {
        let mut path = String::new();
        for (from, to) in segments {
            put(&mut path, format_args!("M{} {}L{} {}", Px(from.0), Px(from.1), Px(to.0), Px(to.1)));
        }
        self.stroke(&path, stroke);
    }

    /// A line through the points, less those within half a pixel of the one before.
    pub fn curve(&mut self, points: impl IntoIterator<Item = Xy>, stroke: Stroke) {
        let (mut path, mut last) = (String::new(), None);
        for (x, y) in points {
            if last.is_none_or(|last: Xy| (x - last.0).abs().max((y - last.1).abs()) >= 0.5) {
                put(&mut path, format_args!("{}{} {}", if last.is_none() { 'M' } else { 'L' }, Px(x), Px(y)));
                last = Some((x, y));
            }
        }
        self.stroke(&path, stroke);
    }

    /// Filled boxes, each given by two opposite corners.
    pub fn boxes(&mut self, boxes: impl IntoIterator<Item = (Xy, Xy)>, ink: Ink, opacity: f64) {
        let mut path = String::new();
        for (from, to) in boxes {
            let (x, y) = (Px(from.0), Px(from.1));
            put(&mut path, format_args!("M{x} {y}H{}V{}H{x}z", Px(to.0), Px(to.1)));
        }
        if !path.is_empty() {
            let colour = ink.colour(self.palette);
            put(&mut self.body, format_args!(r#"<path d="{path}" fill="{colour}" opacity="{opacity:.2}"/>"#));
        }
    }

    /// An arrowhead with its tip at `tip`, pointing right if `direction` is 1 and left if it is -1.
    pub fn arrowhead(&mut self, tip: Xy, direction: f64, ink: Ink) {
        let (x, y, back, colour) = (Px(tip.0), Px(tip.1), Px(-8.0 * direction), ink.colour(self.palette));
        put(
            &mut self.body,
            format_args!(r#"<path class="arrow" d="M{x} {y}l{back} -3.5v7z" fill="{colour}"/>"#),
        );
    }

    pub fn marks(&mut self, points: &[Xy], mark: Mark) {
        if points.len() <= CROWD {
            return self.shapes(points, mark, self.radius, 1.0);
        }
        let radius = 0.55 * self.radius;
        let side = radius.max(1.5);
        let mut cells: BTreeMap<(i32, i32), (Xy, u32)> = BTreeMap::new();
        for &point in points {
            cells.entry(((point.0 / side) as i32, (point.1 / side) as i32)).or_insert((point, 0)).1 += 1;
        }
        let most = cells.values().map(|cell| cell.1).max().unwrap_or(1).max(4);
        let shade = |count: u32| (3.0 * f64::from(count).ln() / f64::from(most).ln()).round() as usize;
        for (class, opacity) in [0.45, 0.6, 0.8, 1.0].into_iter().enumerate() {
            let own: Vec<Xy> =
                cells.values().filter(|cell| shade(cell.1) == class).map(|cell| cell.0).collect();
            self.shapes(&own, mark, radius, opacity);
        }
    }

    pub fn shapes(&mut self, points: &[Xy], mark: Mark, radius: f64, opacity: f64) {
        if points.is_empty() {
            return;
        }
        let (rise, outline) = outline(mark.shape, radius);
        self.body.push_str(r#"<path d=""#);
        for &(x, y) in points {
            put(&mut self.body, format_args!("M{} {}{outline}", Px(x), Px(y - rise)));
        }
        let colour = mark.ink.colour(self.palette);
        if mark.open {
            put(&mut self.body, format_args!(r##"" fill="#fff" stroke="{colour}" stroke-width="1.2""##));
        } else {
            put(&mut self.body, format_args!(r#"" fill="{colour}""#));
        }
        if opacity < 1.0 {
            put(&mut self.body, format_args!(r#" opacity="{opacity}""#));
        }
        self.body.push_str("/>");
    }

    /// Text whose letters are centred on the height of `at`.
    pub fn text(&mut self, at: Xy, text: &str, font: Font, anchor: Anchor, ink: Ink) {
        let place = format_args!(r#"x="{}" y="{}""#, Px(at.0), Px(at.1 + 0.35 * font.size));
        self.letter(place, text, font, anchor, ink);
    }

    /// Text that reads upwards.
    pub fn upright_text(&mut self, at: Xy, text: &str, font: Font, anchor: Anchor) {
        let (x, y) = (Px(at.0 + 0.35 * font.size), Px(at.1));
        self.letter(
            format_args!(r#"transform="translate({x} {y}) rotate(-90)""#),
            text,
            font,
            anchor,
            Ink::Text,
        );
    }

    /// Text wrapped to the span of `across`, from `top` down. Returns its bottom.
    pub fn paragraph(
        &mut self,
        across: Xy,
        top: f64,
        text: &str,
        font: Font,
        anchor: Anchor,
        ink: Ink,
    ) -> f64 {
        let x = match anchor {
            Anchor::Start => across.0,
            Anchor::Middle => across.0.midpoint(across.1),
            Anchor::End => across.1,
        };
        font.wrap(text, across.1 - across.0).iter().fold(top, |top, line| {
            self.text((x, top + font.leading() / 2.0), line, font, anchor, ink);
            top + font.leading()
        })
    }

    fn letter(&mut self, place: fmt::Arguments, text: &str, font: Font, anchor: Anchor, ink: Ink) {
        if text.is_empty() {
            return;
        }
        self.letters.push_str(text);
        let anchor = ["", r#" text-anchor="middle""#, r#" text-anchor="end""#][anchor as usize];
        let (weight, size) = (if font.bold { r#" font-weight="bold""# } else { "" }, Px(font.size));
        let (colour, text) = (ink.colour(self.palette), Escaped(text));
        put(
            &mut self.body,
            format_args!(r#"<text {place} font-size="{size}" fill="{colour}"{anchor}{weight}>{text}</text>"#),
        );
    }

    fn stroke(&mut self, path: &str, stroke: Stroke) {
        if path.is_empty() {
            return;
        }
        let dash = match stroke.dash {
            Dash::Solid => "",
            Dash::Dashed => r#" stroke-dasharray="5 3""#,
            Dash::Dotted => r#" stroke-dasharray="1.5 2.5""#,
        };
        let (colour, width) = (stroke.ink.colour(self.palette), Px(stroke.width));
        put(
            &mut self.body,
            format_args!(r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{dash}/>"#),
        );
    }
}

/// How far above its centre a shape starts, and its path from there. The shapes look equally heavy.
fn outline(shape: Shape, radius: f64) -> (f64, String) {
    let [r, triangle, square, diamond] = [1.0, 1.2, 0.9, 1.3].map(|scale| Px(scale * radius).rounded());
    match shape {
        Shape::Circle => (r, format!("a{r} {r} 0 1 0 0 {0}a{r} {r} 0 1 0 0 -{0}z", 2.0 * r)),
        Shape::Triangle => (triangle, format!("l{triangle} {0}h-{0}z", 2.0 * triangle)),
        Shape::Square => (square, format!("h{square}v{0}h-{0}v-{0}z", 2.0 * square)),
        Shape::Diamond => (diamond, format!("l{0} {0} -{0} {0} -{0} -{0}z", diamond)),
    }
}

fn put(out: &mut String, text: fmt::Arguments) {
    out.write_fmt(text).expect("a string takes any text");
}

impl Px {
    fn rounded(self) -> f64 {
        (self.0 * 10.0).round() / 10.0
    }
}

impl Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (self.0 * 10.0).round() as i64;
        let (sign, size) = (if tenths < 0 { "-" } else { "" }, tenths.unsigned_abs());
        match size % 10 {
            0 => write!(f, "{sign}{}", size / 10),
            tenth => write!(f, "{sign}{}.{tenth}", size / 10),
        }
    }
}

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            // XML has no way to write these.
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => f.write_char(' '),
            c => f.write_char(c),
        })
    }
}
