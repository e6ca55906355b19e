//! Text measured with the bundled font.

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use std::sync::LazyLock;
use unicode_width::UnicodeWidthChar;

pub const REGULAR: &[u8] = include_bytes!("../../fonts/Arimo-Regular.ttf");
pub const BOLD: &[u8] = include_bytes!("../../fonts/Arimo-Bold.ttf");
/// These have the same letter widths.
pub const FAMILY: &str = "Arimo,Arial,Helvetica,'Liberation Sans',sans-serif";

/// Labels are cut to this many characters before they are measured.
const LONGEST: usize = 200;

/// For each face, the advance of each character as a share of the font size, or NaN if the face lacks it.
static ADVANCES: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| [REGULAR, BOLD].map(advances));

/// A size and weight of type.
#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub const TITLE: Self = Self { size: 15.0, bold: true };
    pub const HEADING: Self = Self { size: 12.0, bold: true };
    pub const BODY: Self = Self { size: 12.0, bold: false };
    pub const SMALL: Self = Self { size: 11.0, bold: false };

    /// The distance between lines.
    pub fn leading(self) -> f64 {
        (self.size * 1.25).round()
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|c| self.advance(c)).sum()
    }

    pub fn widest<'a>(self, texts: impl IntoIterator<Item = &'a str>) -> f64 {
        texts.into_iter().map(|text| self.width(text)).fold(0.0, f64::max)
    }

    /// The text, with its middle cut out if it is too wide. Labels often differ only at their ends.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.width(text) <= room + 0.01 {
            return text.into();
        }
        let room = room - self.advance('…');
        let head = self.take(text.chars(), 0.65 * room);
        let tail = self.take(text.chars().rev(), room - self.width(&head));
        format!("{head}…{}", tail.chars().rev().collect::<String>())
    }

    /// The text in lines no wider than `room`.
    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line) if self.width(line) + self.advance(' ') + self.width(word) <= room => {
                    line.push(' ');
                    line.push_str(word);
                }
                _ => lines.push(self.fit(word, room)),
            }
        }
        lines
    }

    fn take(self, chars: impl Iterator<Item = char>, mut room: f64) -> String {
        let fits = |&c: &char| {
            room -= self.advance(c);
            room >= 0.0
        };
        chars.take(LONGEST).take_while(fits).collect()
    }

    fn advance(self, c: char) -> f64 {
        let known = ADVANCES[usize::from(self.bold)].get(c as usize).filter(|advance| !advance.is_nan());
        // The viewer finds another font for the rest, so their width is a generous guess.
        let guess = || [0.0, 0.7, 1.05][c.width().unwrap_or(1).min(2)];
        self.size * known.map_or_else(guess, |&advance| f64::from(advance))
    }
}

fn advances(face: &'static [u8]) -> Vec<f32> {
    let font = FontRef::new(face).expect("the bundled font is sound");
    let metrics = font.glyph_metrics(Size::new(1000.0), LocationRef::default());
    let mut advances = Vec::new();
    for (code, glyph) in font.charmap().mappings() {
        advances.resize(advances.len().max(code as usize + 1), f32::NAN);
        advances[code as usize] = metrics.advance_width(glyph).unwrap_or(0.0) / 1000.0;
    }
    advances
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_are_those_of_helvetica() {
        // Adobe's metrics for Helvetica, in thousandths of the size: R 722, a 556, t 278, e 556, r 333.
        assert!((Font::BODY.width("Rater") - 12.0 * 2.445).abs() < 0.02);
    }

    #[test]
    fn a_long_label_keeps_both_ends() {
        let cut = Font::BODY.fit("Examiner of the northern region 17", 100.0);
        assert!(cut.starts_with("Exam") && cut.ends_with("17") && Font::BODY.width(&cut) <= 100.0);
    }
}
