//! Turns a column of labels into codes while it is read.

use crate::text::{is_padding, list, natural_order, quote};
use mfrm_table::Label;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::fmt::Write;
use std::hash::BuildHasher;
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

/// A note on labels that differ only in case, spaces, width, a final stop, or in how a number is written.
pub(crate) fn look_alike_note(column: &str, labels: &[Label]) -> Option<String> {
    let mut key = String::new();
    let hash = |label: &Label| {
        write_plainly(label, &mut key);
        FxBuildHasher.hash_one(&key)
    };
    let mut hashes: Vec<(u64, usize)> = labels.iter().map(hash).zip(0..).collect();
    hashes.sort_unstable();
    let mut groups: Vec<_> = hashes.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1).collect();
    groups.sort_unstable_by_key(|group| group[0].1);
    let quoted = |group: &[(u64, usize)]| {
        group.iter().take(4).map(|&(_, level)| quote(&labels[level])).collect::<Vec<_>>().join(" / ")
    };
    (!groups.is_empty()).then(|| {
        format!(
            "Some labels of {column} look alike but are counted as different: {}. If one is a misspelling \
             of another, correct it.",
            list(groups.into_iter().map(quoted))
        )
    })
}

fn write_plainly(label: &str, key: &mut String) {
    /// Longer numbers may differ and yet round to one float.
    const EXACT_DIGITS: usize = 15;
    key.clear();
    let label = label.trim_end_matches(['.', ',', ';']);
    if label.bytes().all(|byte| byte.is_ascii_digit()) {
        key.push_str(label.trim_start_matches('0'));
    } else if let Ok(number) = label.parse::<f64>()
        && label.len() <= EXACT_DIGITS
        && number.abs() < 1e15
    {
        write!(key, "{number}").expect("writing to a string succeeds");
    } else if label.is_ascii() {
        key.extend(label.chars().filter(char::is_ascii_graphic).map(|c| c.to_ascii_lowercase()));
    } else {
        key.extend(label.nfkc().filter(|&c| !is_padding(c)).flat_map(char::to_lowercase));
    }
}
