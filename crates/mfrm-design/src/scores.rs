//! Turns the scores as written into categories.
//!
//! Each distinct spelling is judged once; the rows are walked again only to point at faults.

use crate::spacing::{self, Stray, Tally, millionths};
use crate::text::{SHOWN, fold, parse_number};
use crate::{Columns, Culprits, DataError, Missing, Place, Scale, limits};
use mfrm_table::Label;
use std::collections::BTreeMap;

/// Whether trimmed text marks a missing score with no declaration: nothing, `NA`, `N/A` or `.`.
#[inline]
pub fn is_blank_score(text: &str) -> bool {
    text.is_empty() || text == "." || text.eq_ignore_ascii_case("na") || text.eq_ignore_ascii_case("n/a")
}

/// The scores as written.
pub(crate) struct Written<'a> {
    pub spellings: &'a [Label],
    /// For each rating, its position in `spellings`.
    pub codes: &'a [u16],
    pub place: &'a dyn Fn(usize) -> Place,
}

/// The scale, and the category of each spelling. A missing score has none.
pub(crate) struct Reading {
    pub scale: Scale,
    pub categories: Vec<Option<u8>>,
}

impl Written<'_> {
    /// Reads the scores, or adds what is wrong with them to `problems`.
    pub fn read(&self, columns: &Columns, problems: &mut Vec<DataError>) -> Option<Reading> {
        let missing: Vec<bool> = self.spellings.iter().map(|text| is_missing(text, columns)).collect();
        let scale = columns.scale.clone().or_else(|| self.infer_scale(&missing, problems));
        let reading = scale.and_then(|scale| {
            let category = |code: usize| scale.find(&self.spellings[code]).filter(|_| !missing[code]);
            let categories: Vec<_> = (0..missing.len()).map(|code| category(code).map(|k| k as u8)).collect();
            let Some(culprits) = self.culprits(|code| !missing[code] && categories[code].is_none()) else {
                return Some(Reading { scale, categories });
            };
            problems.push(DataError::OffScale { scale: scale.to_string(), culprits });
            None
        });
        if columns.missing == Missing::Fail && !problems.contains(&DataError::NoScores) {
            problems.extend(
                self.culprits(|code| missing[code]).map(|culprits| DataError::MissingScores { culprits }),
            );
        }
        reading
    }

    fn infer_scale(&self, missing: &[bool], problems: &mut Vec<DataError>) -> Option<Scale> {
        let number = |code: usize| parse_number(&self.spellings[code]).filter(|_| !missing[code]);
        let numbers: Vec<Option<i64>> = (0..missing.len()).map(|code| number(code).map(millionths)).collect();
        let is_word = |code: usize| !missing[code] && numbers[code].is_none();
        let scores = self.tally(&numbers);
        if scores.is_empty() {
            let words: Vec<_> = (0..missing.len())
                .filter(|&code| is_word(code))
                .map(|code| self.spellings[code].clone())
                .collect();
            problems.push(if words.is_empty() {
                DataError::NoScores
            } else {
                DataError::UnorderedWords { words }
            });
            return None;
        }
        if scores.len() > limits::CATEGORIES {
            problems.push(too_many(self.spellings));
            return None;
        }
        let before = problems.len();
        problems.extend(self.culprits(is_word).map(|culprits| DataError::NotNumbers { culprits }));
        for (stray, values) in spacing::strays(&scores) {
            let culprits =
                self.culprits(|code| numbers[code].is_some_and(|number| values.contains(&number)))?;
            let scale = spacing::declaration(&scores);
            problems.push(match stray {
                Stray::MinusOne => DataError::LoneMinusOne { scale, culprits },
                Stray::Between(spacing) => DataError::StraySpacing { spacing, scale, culprits },
                Stray::Beyond(lowest, highest) => DataError::StrayScores { lowest, highest, scale, culprits },
            });
        }
        if problems.len() > before {
            return None;
        }
        let scale = spacing::scale_through(&scores);
        problems.extend(scale.is_none().then(|| too_many(self.spellings)));
        scale
    }

    /// The distinct numbers, rising, with their counts.
    fn tally(&self, numbers: &[Option<i64>]) -> Vec<Tally> {
        let mut counts = vec![0; numbers.len()];
        self.codes.iter().for_each(|&code| counts[usize::from(code)] += 1);
        let mut scores = BTreeMap::new();
        for (number, count) in numbers.iter().zip(counts) {
            if let Some(number) = number {
                *scores.entry(*number).or_default() += count;
            }
        }
        scores.into_iter().collect()
    }

    /// The ratings whose spelling is at fault, if there are any.
    fn culprits(&self, at_fault: impl Fn(usize) -> bool) -> Option<Culprits> {
        let at_fault: Vec<bool> = (0..self.spellings.len()).map(at_fault).collect();
        at_fault.contains(&true).then(|| {
            let mut culprits = Culprits::default();
            for (rating, &code) in self.codes.iter().enumerate() {
                if at_fault[usize::from(code)] {
                    culprits.add(|| (self.place)(rating), &self.spellings[usize::from(code)]);
                }
            }
            culprits
        })
    }
}

pub(crate) fn too_many(spellings: &[Label]) -> DataError {
    DataError::TooManyCategories { examples: spellings.iter().take(SHOWN).cloned().collect() }
}

fn is_missing(text: &str, columns: &Columns) -> bool {
    let is_code = |code: &String| {
        fold(code) == fold(text) || parse_number(code).is_some_and(|code| Some(code) == parse_number(text))
    };
    let on_scale = || columns.scale.as_ref().is_some_and(|scale| scale.find(text).is_some());
    columns.missing_codes.iter().any(is_code) || (is_blank_score(text) && !on_scale())
}
