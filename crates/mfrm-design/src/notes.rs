//! Remarks on the input: what was done with repeats, and labels that may not be what they seem.

use crate::ratings::Design;
use crate::text::{counted, is_padding, list, quote};
use crate::{Facet, Repeats, is_blank_score};
use mfrm_table::Label;
use rustc_hash::FxBuildHasher;
use std::fmt::Write;
use std::hash::BuildHasher;
use unicode_normalization::UnicodeNormalization;

const SUMMARY_WORDS: [&str; 6] = ["total", "sum", "mean", "average", "median", "maximum"];

impl Design {
    pub(crate) fn add_notes(&mut self) {
        let repeats = counted(self.repeats as usize, "repeated rating");
        self.notes.extend(match self.columns.repeats {
            _ if self.repeats == 0 => None,
            Repeats::First => Some(format!("Left out {repeats}, keeping the first of each.")),
            Repeats::Last => Some(format!("Left out {repeats}, keeping the last of each.")),
            Repeats::Keep | Repeats::Fail => Some(format!("Kept {repeats}, counting each as independent.")),
        });
        self.notes.extend(self.facets.iter().chain([&self.persons]).filter_map(summary_note));
        for facet in &self.facets {
            self.notes.extend(look_alike_note(&facet.name, &facet.levels));
        }
        for factor in &self.factors {
            self.notes.extend(look_alike_note(&factor.name, &factor.levels));
            self.notes.extend(factor.levels.iter().find(|level| is_blank_score(level)).map(|level| {
                format!(
                    "{} is read as a level of {}. If it means unknown, leave those cells empty.",
                    quote(level),
                    factor.name
                )
            }));
        }
        if let Some(note) = look_alike_note(&self.persons.name, &self.persons.levels) {
            self.notes_naming_persons.push(self.notes.len());
            self.notes.push(note);
        }
    }
}

/// A note on a label that suggests a spreadsheet's row or column of totals.
fn summary_note(facet: &Facet) -> Option<String> {
    let level = facet
        .levels
        .iter()
        .find(|level| SUMMARY_WORDS.iter().any(|word| level.eq_ignore_ascii_case(word)))?;
    Some(format!(
        "{} is read as a level of {}. If it sums up other scores, leave it out.",
        quote(level),
        facet.name
    ))
}

/// A note on labels that differ only in case, spaces, width, a final stop, or in how a number is written.
fn look_alike_note(column: &str, labels: &[Label]) -> Option<String> {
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
    } else if label.len() <= EXACT_DIGITS
        && !label.starts_with(char::is_alphabetic)
        && let Ok(number) = label.parse::<f64>()
        && number.abs() < 1e15
    {
        write!(key, "{number}").expect("writing to a string succeeds");
    } else if label.is_ascii() {
        key.push_str(label);
        key.make_ascii_lowercase();
        if !label.bytes().all(|byte| byte.is_ascii_graphic()) {
            key.retain(|c| c.is_ascii_graphic());
        }
    } else {
        key.extend(label.nfkc().filter(|&c| !is_padding(c)).flat_map(char::to_lowercase));
    }
}
