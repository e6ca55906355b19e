//! The ordered categories of a rubric, and their values in the file's own units.

use mfrm_table::{Cell, Label};
use serde::{Deserialize, Serialize};

/// Evenly spaced, ordered categories. Models count them from 0; outputs show the file's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    lowest: f64,
    spacing: f64,
    categories: usize,
    words: Option<Vec<Label>>,
    declared: bool,
}

impl Scale {
    /// The whole numbers `0..categories`.
    pub fn counting(categories: usize) -> Self {
        Self { lowest: 0.0, spacing: 1.0, categories, words: None, declared: true }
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

    /// The inverse of [`score`](Self::score).
    pub fn category(&self, score: f64) -> f64 {
        (score - self.lowest) / self.spacing
    }

    /// A category as the file writes it: its word, or its score.
    pub fn cell(&self, category: usize) -> Cell {
        match &self.words {
            Some(words) => Cell::from(&words[category]),
            None => Cell::from(self.score(category as f64)),
        }
    }

    /// A category as a message quotes it.
    pub fn label(&self, category: usize) -> String {
        match &self.words {
            Some(words) => words[category].to_string(),
            None => self.score(category as f64).to_string(),
        }
    }
}
