//! The persons' groups, and the terms that compare them.

use super::anova::FEWEST_PERSONS;
use super::options::DifOptions;
use super::term::Term;
use crate::InferenceError;
use mfrm_design::text::{counted, fold, list};
use mfrm_design::{Factor, Ratings};
use mfrm_table::{Label, Note, note};
use std::collections::BTreeMap;

/// The smallest group is to have about this many persons in each class interval.
const PERSONS_PER_INTERVAL: usize = 30;
const MOST_FACTORS: usize = 6;
/// The analysis costs the cube of this, for each item and term.
const MOST_GROUPS: usize = 200;

/// A factor without its levels that are too small to test.
pub(super) struct TestedFactor {
    pub(super) name: Label,
    pub(super) levels: Vec<Label>,
    /// Each person's level.
    pub(super) codes: Vec<Option<u32>>,
}

/// The combinations of all the factors' levels. Class `g * intervals + i` is group `g` in interval `i`.
pub(super) struct PersonGroups {
    pub(super) factors: Vec<TestedFactor>,
    /// Each person's group.
    pub(super) of_person: Vec<Option<usize>>,
    pub(super) intervals: usize,
    /// The class intervals, then the uniform terms, then each of those by the class intervals.
    pub(super) terms: Vec<Term>,
    pub(super) notes: Vec<Note>,
}

impl PersonGroups {
    pub(super) fn new(ratings: &Ratings, options: &DifOptions) -> Result<Self, InferenceError> {
        let mut notes = Vec::new();
        let mut factors: Vec<TestedFactor> = Vec::new();
        for name in &options.factors {
            let factor = find(ratings, name)?;
            if factors.iter().all(|earlier| earlier.name != *factor.name()) {
                factors.push(TestedFactor::new(ratings, factor, &mut notes)?);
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

        let most = if options.factorial { factors.len() } else { 1 };
        let terms = Term::all(factors.len(), most, &groups, intervals);
        Ok(Self { factors, of_person, intervals, terms, notes })
    }

    /// The factors' names, and `ci` for the class intervals, joined by colons.
    pub(super) fn name_of(&self, term: &Term) -> Label {
        let names = term.factors.iter().map(|&factor| &*self.factors[factor].name);
        names.chain((!term.uniform).then_some("ci")).collect::<Vec<_>>().join(":").into()
    }
}

impl TestedFactor {
    fn new(ratings: &Ratings, factor: &Factor, notes: &mut Vec<Note>) -> Result<Self, InferenceError> {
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
            let levels: Vec<_> = small.iter().map(|&level| &factor.levels()[level]).collect();
            let labels = list(&levels);
            notes.push(note!(
                Remark,
                "small_groups",
                "With under {needed} persons, {factor} {labels} is left out of the DIF analysis.",
                factor = name,
                levels,
                needed = FEWEST_PERSONS
            ));
        }
        let missing = scored().flatten().filter(Option::is_none).count();
        if missing > 0 {
            let some = counted(missing, "person");
            notes.push(note!(
                Remark,
                "no_group",
                "The DIF analysis leaves out {some} with no {factor}.",
                factor = name,
                persons = missing
            ));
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
