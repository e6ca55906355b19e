//! The ordered categories of a rubric, and their values in the file's own units.

use crate::text::{fold, parse_number, trim};
use crate::{DataError, limits};
use mfrm_table::{Cell, ColumnType, Label};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// How far a score may be from its category, in points: enough for rounding in a spreadsheet.
const TOLERANCE: f64 = 2e-6;
pub(crate) const UNSOUND: &str = "the scale is not a rising run of 1 to 201 categories";
const TOO_LONG: &str = "it has more than 201 categories, which is the limit";

/// Evenly spaced, ordered categories. Models count them from 0; outputs show the file's units.
///
/// It parses from, and prints as, `0..4`, `1..6:0.5` or `poor,fair,good`. Words are worth 0, 1, 2 and so on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Scale {
    lowest: f64,
    spacing: f64,
    categories: usize,
    words: Option<Vec<Label>>,
    declared: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a scale, written like 0..4, 1..6:0.5 or poor,fair,good")]
enum Unchecked {
    Written(String),
    Saved { lowest: f64, spacing: f64, categories: usize, words: Option<Vec<Label>>, declared: bool },
}

impl Scale {
    /// The whole numbers `0..categories`.
    pub fn counting(categories: usize) -> Self {
        Self { lowest: 0.0, spacing: 1.0, categories, words: None, declared: true }
    }

    /// The scores from `lowest` to `highest`, `spacing` apart.
    ///
    /// # Errors
    /// The spacing does not divide the range, or there would be under 2 or over 201 categories.
    pub fn range(lowest: f64, highest: f64, spacing: f64) -> Result<Self, DataError> {
        let steps = ((highest - lowest) / spacing).round();
        let problem = if !(spacing > 2.0 * TOLERANCE && highest > lowest) {
            "it must rise from its lowest score to its highest"
        } else if steps >= limits::CATEGORIES as f64 {
            TOO_LONG
        } else if !(steps >= 1.0 && (lowest + steps * spacing - highest).abs() <= TOLERANCE) {
            "its spacing does not lead from its lowest score to its highest"
        } else {
            return Ok(Self { lowest, spacing, categories: steps as usize + 1, words: None, declared: true });
        };
        Err(DataError::BadScale { text: format!("{lowest}..{highest}:{spacing}"), problem })
    }

    /// These categories, lowest first. Words match in any letter case. Evenly spaced, rising numbers make a
    /// [`range`](Self::range); other numbers are treated as words.
    ///
    /// # Errors
    /// A category is blank or listed twice, or there are under 2 or over 201.
    pub fn listed(categories: &[&str]) -> Result<Self, DataError> {
        let words: Vec<Label> = categories.iter().map(|word| trim(word).into()).collect();
        let refusal = |problem| Err(DataError::BadScale { text: words.join(","), problem });
        if words.len() > limits::CATEGORIES {
            return refusal(TOO_LONG);
        }
        let scale = Self { words: Some(words.clone()), ..Self::counting(words.len()) };
        let lists_in_order =
            |scale: &Self| words.iter().enumerate().all(|(k, word)| scale.find(word) == Some(k));
        if words.len() < 2 || words.iter().any(|word| word.is_empty()) || !lists_in_order(&scale) {
            return refusal("it needs two or more categories, each listed once");
        }
        let ends = parse_number(&words[0]).zip(parse_number(&words[words.len() - 1]));
        let range = ends.and_then(|(low, high)| {
            Self::range(low, high, tidy((high - low) / (words.len() - 1) as f64)).ok()
        });
        Ok(range.filter(lists_in_order).unwrap_or(scale))
    }

    pub(crate) fn inferred(lowest: f64, spacing: f64, categories: usize) -> Self {
        Self { lowest, spacing, categories, words: None, declared: false }
    }

    pub(crate) fn is_sound(&self) -> bool {
        (1..=limits::CATEGORIES).contains(&self.categories)
            && self.spacing > 0.0
            && self.score(self.categories as f64).is_finite()
            && self.words.as_ref().is_none_or(|words| words.len() == self.categories)
    }

    /// The categories' words, if it is a scale of words.
    pub fn words(&self) -> Option<&[Label]> {
        self.words.as_deref()
    }

    /// The category that a score, as written, belongs to.
    pub fn find(&self, text: &str) -> Option<usize> {
        let number = parse_number(text);
        if let Some(words) = &self.words {
            let text = fold(text);
            return words
                .iter()
                .position(|word| fold(word) == text || (number.is_some() && parse_number(word) == number));
        }
        let category = self.category(number?).round();
        let on_scale = (0.0..self.categories as f64).contains(&category);
        (on_scale && (self.score(category) - number?).abs() <= TOLERANCE).then_some(category as usize)
    }

    /// The number of categories, used or not.
    pub fn categories(&self) -> usize {
        self.categories
    }

    /// The distance between neighbouring scores.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// Whether the user declared the scale, rather than leaving it to be read from the scores.
    pub fn is_declared(&self) -> bool {
        self.declared
    }

    /// A category, or an expected category, in the file's units.
    pub fn score(&self, category: f64) -> f64 {
        self.lowest + self.spacing * category
    }

    /// A whole category in the file's units, free of rounding error.
    pub fn value(&self, category: usize) -> f64 {
        tidy(self.score(category as f64))
    }

    /// The inverse of [`score`](Self::score).
    pub fn category(&self, score: f64) -> f64 {
        (score - self.lowest) / self.spacing
    }

    /// A category as the file writes it: its word, or its score.
    pub fn cell(&self, category: usize) -> Cell {
        match &self.words {
            Some(words) => Cell::from(&words[category]),
            None => Cell::from(self.value(category)),
        }
    }

    /// The type of a column of such cells.
    pub fn column_type(&self) -> ColumnType {
        if self.words.is_some() { ColumnType::Text } else { ColumnType::Number }
    }

    /// A category as a message quotes it.
    pub fn label(&self, category: usize) -> String {
        match &self.words {
            Some(words) => words[category].to_string(),
            None => self.value(category).to_string(),
        }
    }
}

impl FromStr for Scale {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let Some((lowest, rest)) = text.split_once("..") else {
            return Self::listed(&text.split(',').collect::<Vec<_>>());
        };
        let (highest, spacing) = rest.split_once(':').unwrap_or((rest, "1"));
        match [lowest, highest, spacing].map(parse_number) {
            [Some(lowest), Some(highest), Some(spacing)] => Self::range(lowest, highest, spacing),
            _ => Err(DataError::BadScale { text: text.into(), problem: "a range is made of numbers" }),
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(words) = &self.words {
            return f.write_str(&words.join(","));
        }
        write!(f, "{}..{}", self.label(0), self.label(self.categories.saturating_sub(1)))?;
        if self.spacing == 1.0 { Ok(()) } else { write!(f, ":{}", self.spacing) }
    }
}

impl TryFrom<Unchecked> for Scale {
    type Error = DataError;

    fn try_from(unchecked: Unchecked) -> Result<Self, DataError> {
        let scale = match unchecked {
            Unchecked::Written(text) => text.parse()?,
            Unchecked::Saved { lowest, spacing, categories, words, declared } => {
                Self { lowest, spacing, categories, words, declared }
            }
        };
        if scale.is_sound() { Ok(scale) } else { Err(DataError::Inconsistent { problem: UNSOUND }) }
    }
}

/// Removes the rounding error of sums such as 0.1 + 0.2.
pub fn tidy(score: f64) -> f64 {
    if score.abs() < 1e6 { (score * 1e9).round() / 1e9 + 0.0 } else { score }
}
