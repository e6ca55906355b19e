//! The persons' groups, and the terms that compare them.

use super::anova::{FEWEST_PERSONS, INTERVALS, Term};
use super::options::DifOptions;
use crate::InferenceError;
use mfrm_design::text::{counted, fold, list};
use mfrm_design::{Factor, Ratings};
use mfrm_table::Label;
use std::collections::BTreeMap;

/// The smallest group is to have about this many persons in each class interval.
const PERSONS_PER_INTERVAL: usize = 30;
const MOST_FACTORS: usize = 6;
/// The analysis costs the cube of this, for each item and term.
const MOST_GROUPS: usize = 200;

/// A factor without its levels that are too small to test.
pub(super) struct Grouping {
    pub(super) name: Label,
    pub(super) levels: Vec<Label>,
    /// Each person's level.
    pub(super) codes: Vec<Option<u32>>,
}

/// The combinations of all the factors' levels. Class `g * intervals + i` is group `g` in interval `i`.
pub(super) struct Groups {
    pub(super) factors: Vec<Grouping>,
    /// Each person's group.
    pub(super) of_person: Vec<Option<usize>>,
    pub(super) intervals: usize,
    /// The class intervals, then the uniform terms, then each of those by the class intervals.
    pub(super) terms: Vec<Term>,
    pub(super) notes: Vec<String>,
}

impl Groups {
    pub(super) fn new(ratings: &Ratings, options: &DifOptions) -> Result<Self, InferenceError> {
        let mut notes = Vec::new();
        let mut factors: Vec<Grouping> = Vec::new();
        for name in &options.factors {
            let factor = find(ratings, name)?;
            if factors.iter().all(|earlier| earlier.name != *factor.name()) {
                factors.push(Grouping::new(ratings, factor, &mut notes)?);
            }
        }
        if !(1..=MOST_FACTORS).contains(&factors.len()) {
            return Err(InferenceError::FactorCount { found: factors.len(), limit: MOST_FACTORS });
        }
        let levels_of =
            |person: usize| factors.iter().map(|factor| factor.codes[person]).collect::<Option<Vec<u32>>>();
        let combinations: Vec<_> = (0..ratings.persons().levels().len()).map(levels_of).collect();
        let mut sizes: BTreeMap<&Vec<u32>, usize> = BTreeMap::new();
        combinations.iter().flatten().for_each(|levels| *sizes.entry(levels).or_default() += 1);
        if sizes.len() > MOST_GROUPS {
            return Err(InferenceError::TooManyGroups { found: sizes.len(), limit: MOST_GROUPS });
        }
        let intervals = (sizes.values().min().unwrap_or(&0) / PERSONS_PER_INTERVAL).clamp(2, 10);
        let groups: Vec<&Vec<u32>> = sizes.into_keys().collect();
        let of_person =
            combinations.iter().map(|levels| groups.binary_search(&levels.as_ref()?).ok()).collect();

        let mut uniform: Vec<u32> = (1..1u32 << factors.len()).map(|set| set << 1).collect();
        uniform.retain(|set| options.factorial || set.count_ones() == 1);
        uniform.sort_by_key(|set| set.count_ones());
        let sets = [INTERVALS]
            .into_iter()
            .chain(uniform.iter().copied())
            .chain(uniform.iter().map(|set| set | INTERVALS));
        let terms = sets.map(|variables| term(variables, &groups, intervals)).collect();
        Ok(Self { factors, of_person, intervals, terms, notes })
    }

    /// The factors among a term's variables, by position.
    pub(super) fn factors_of(&self, term: &Term) -> Vec<usize> {
        (0..self.factors.len()).filter(|factor| term.variables >> (factor + 1) & 1 == 1).collect()
    }

    /// The factors' names, and `ci` for the class intervals, joined by colons.
    pub(super) fn name_of(&self, term: &Term) -> Label {
        let names = self.factors_of(term).into_iter().map(|factor| &*self.factors[factor].name);
        names.chain((term.variables & INTERVALS != 0).then_some("ci")).collect::<Vec<_>>().join(":").into()
    }
}

impl Grouping {
    fn new(ratings: &Ratings, factor: &Factor, notes: &mut Vec<String>) -> Result<Self, InferenceError> {
        let scored = || {
            factor
                .codes()
                .iter()
                .zip(ratings.by_person().iter())
                .map(|(code, own)| (!own.is_empty()).then_some(*code))
        };
        let mut sizes = vec![0; factor.levels().len()];
        scored().flatten().flatten().for_each(|level| sizes[level as usize] += 1);
        let (kept, small): (Vec<usize>, Vec<usize>) =
            (0..sizes.len()).partition(|&level| sizes[level] >= FEWEST_PERSONS);
        let name = factor.name().clone();
        if kept.len() < 2 {
            return Err(InferenceError::TooFewGroups {
                factor: name,
                found: kept.len(),
                needed: FEWEST_PERSONS,
            });
        }
        if !small.is_empty() {
            let labels = list(small.iter().map(|&level| &factor.levels()[level]));
            notes.push(format!(
                "With under {FEWEST_PERSONS} persons, {name} {labels} is left out of the DIF analysis."
            ));
        }
        let missing = scored().flatten().filter(Option::is_none).count();
        if missing > 0 {
            notes.push(format!("The DIF analysis leaves out {} with no {name}.", counted(missing, "person")));
        }
        let position =
            |level: u32| kept.binary_search(&(level as usize)).ok().map(|position| position as u32);
        let codes = scored().map(|code| position(code??)).collect();
        Ok(Self { name, levels: kept.iter().map(|&level| factor.levels()[level].clone()).collect(), codes })
    }
}

fn find<'a>(ratings: &'a Ratings, name: &str) -> Result<&'a Factor, InferenceError> {
    ratings.factors().iter().find(|factor| fold(factor.name()) == fold(name)).ok_or_else(|| {
        match ratings.find_facet(name) {
            Some(facet) => InferenceError::FacetAsFactor { facet: ratings.facet(facet).name().clone() },
            None => InferenceError::UnknownFactor {
                name: name.into(),
                known: ratings.factors().iter().map(|factor| factor.name().clone()).collect(),
            },
        }
    })
}

fn term(variables: u32, groups: &[&Vec<u32>], intervals: usize) -> Term {
    let mut numbers = BTreeMap::new();
    let mut level = |class: usize| {
        let all = [(class % intervals) as u32].into_iter().chain(groups[class / intervals].iter().copied());
        let own: Vec<u32> = all
            .enumerate()
            .filter(|(variable, _)| variables >> variable & 1 == 1)
            .map(|entry| entry.1)
            .collect();
        let next = numbers.len();
        *numbers.entry(own).or_insert(next)
    };
    let level_of = (0..groups.len() * intervals).map(&mut level).collect();
    Term { variables, level_of, levels: numbers.len() }
}
