//! Remarks on the input: what was done with repeats, and labels that may not be what they seem.

use crate::ratings::Design;
use crate::text::{counted, is_padding, list, parse_number, quote};
use crate::{Repeats, is_blank_score};
use mfrm_table::{Label, Note, Severity, note};
use rustc_hash::FxBuildHasher;
use std::fmt::Write;
use std::hash::BuildHasher;
use unicode_normalization::UnicodeNormalization;

const SUMMARY_WORDS: [&str; 6] = ["total", "sum", "mean", "average", "median", "maximum"];

impl Design {
    pub(crate) fn add_notes(&mut self) {
        let repeats = counted(self.repeats as usize, "repeated rating");
        let (rule, count) = (self.columns.repeats, self.repeats);
        let text = match rule {
            Repeats::First => format!("Left out {repeats}, keeping the first of each."),
            Repeats::Last => format!("Left out {repeats}, keeping the last of each."),
            Repeats::Keep | Repeats::Fail => format!("Kept {repeats}, counting each as independent."),
        };
        self.notes.extend((count > 0).then(|| note!(Remark, "repeats", "{text}", count, rule)));
        let facets = self.facets.iter().map(|facet| (&facet.name, &facet.levels));
        for (column, labels) in facets.chain(self.factors.iter().map(|factor| (&factor.name, &factor.levels)))
        {
            self.notes.extend(label_notes(column, labels));
        }
        for covariate in &self.covariates {
            let is_factor = self.factors.iter().any(|factor| factor.name == covariate.name);
            if let (crate::CovariateValues::Categorical { levels, .. }, false) =
                (&covariate.values, is_factor)
            {
                self.notes.extend(label_notes(&covariate.name, levels));
            }
        }
        self.notes.extend(label_notes(&self.persons.name, &self.persons.levels));
    }
}

fn label_notes(column: &str, labels: &[Label]) -> impl Iterator<Item = Note> {
    let suspect = |code, is_suspect: fn(&str) -> bool, advice: &str| {
        let label = labels.iter().find(|label| is_suspect(label))?;
        let text = format!("{} is read as a level of {column}. {advice}", quote(label));
        Some(Note::new(Severity::Remark, code, text).with("column", &column).with("label", label))
    };
    let notes = [
        look_alike_note(column, labels),
        suspect(
            "blank_label",
            is_blank_score,
            "If it means unknown, it makes one level of all the unknown ones.",
        ),
        suspect("summary_label", is_summary, "If it sums up other scores, leave it out."),
        suspect(
            "rounded_label",
            is_rounded_number,
            "If a spreadsheet rounded long numbers, different ones may now be the same.",
        ),
    ];
    notes.into_iter().flatten()
}

fn is_summary(label: &str) -> bool {
    SUMMARY_WORDS.iter().any(|word| label.eq_ignore_ascii_case(word))
}

/// Excel saves a long identifier in a CSV file as `1.23457E+15`.
fn is_rounded_number(label: &str) -> bool {
    matches!(label.as_bytes(), [_, .., b'E', b'+', _, _]) && parse_number(label).is_some()
}

/// A note on labels that differ only in case, spaces, width, a final stop, or in how a number is written.
fn look_alike_note(column: &str, labels: &[Label]) -> Option<Note> {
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
    let (count, examples) = (groups.len(), list(groups.into_iter().map(quoted)));
    (count > 0).then(|| {
        note!(
            Remark,
            "look_alike_labels",
            "Some labels of {column} look alike but are counted as different: {examples}. If one is a misspelling \
             of another, correct it.",
            column,
            count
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
