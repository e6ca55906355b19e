//! Turns a column of labels into codes while it is read.

use crate::text::natural_order;
use mfrm_table::Label;
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The distinct labels of a column, coded in the order in which they first came.
#[derive(Debug, Default)]
pub(crate) struct Levels {
    pub labels: Vec<Label>,
    codes: FxHashMap<Label, u32>,
    latest: u32,
}

impl Levels {
    #[inline]
    pub fn code(&mut self, label: &str) -> u32 {
        // Files come in runs of one person or rater, so the latest label is the likeliest.
        if self.labels.get(self.latest as usize).is_none_or(|latest| &**latest != label) {
            self.latest = self.codes.get(label).copied().unwrap_or_else(|| self.insert(label));
        }
        self.latest
    }

    fn insert(&mut self, label: &str) -> u32 {
        if !label.is_ascii() && !is_nfc(label) {
            // An accent may be typed with its letter or after it. Both spellings are one label.
            let code = self.code(&label.nfc().collect::<String>());
            self.codes.insert(label.into(), code);
            return code;
        }
        let label = Label::from(label);
        let code = self.labels.len() as u32;
        self.labels.push(label.clone());
        self.codes.insert(label, code);
        code
    }

    /// The labels in natural order, and the new position of each code.
    pub fn into_sorted(self) -> (Vec<Label>, Vec<u32>) {
        drop(self.codes);
        let mut labels: Vec<(Label, usize)> = self.labels.into_iter().zip(0..).collect();
        labels.sort_unstable_by(|first, second| natural_order(&first.0, &second.0));
        let mut positions = vec![0; labels.len()];
        for (position, (_, code)) in labels.iter().enumerate() {
            positions[*code] = position as u32;
        }
        (labels.into_iter().map(|(label, _)| label).collect(), positions)
    }
}
