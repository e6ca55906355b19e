//! New names and a new order for the persons of some ratings, from which the old ones cannot be recovered.

use crate::ratings::Design;
use crate::text::{fold, natural_order};
use crate::{Covariate, CovariateValues, Facet, Factor, Omitted, Ratings};
use mfrm_table::Label;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{BuildHasher, RandomState};

/// Numbers for persons, and for raters who are persons too. They are drawn from the operating system's
/// randomness, so no label and no seed gives them again. Keep it no longer than the work that needs it.
pub struct Disguise {
    persons: FxHashMap<Label, Label>,
    raters: FxHashMap<Label, Label>,
}

/// Ratings under a [`Disguise`].
#[non_exhaustive]
pub struct Disguised {
    /// In the order of their persons' numbers, with no lines, kept columns or notes on the file. A group
    /// of one person is left out of its factor, and no covariate has a label or a number that is one person's alone.
    pub ratings: Ratings,
    /// Whether the raters, factors and covariates are as they were, so that what was found of them still stands.
    pub keeps_levels: bool,
    /// The new number of each rating, at its old one.
    pub rows: Vec<u32>,
}

impl Disguise {
    /// Numbers these persons, and each of these raters whose label is also a person's.
    pub fn new<'a>(persons: impl IntoIterator<Item = &'a Label>, raters: &[Label]) -> Self {
        let persons = numbered("Person", persons);
        let folded: FxHashSet<String> = persons.keys().map(|label| fold(label)).collect();
        // A rater who is already called by one of our numbers must not merge with another who is given it.
        let is_person = |rater: &Label| folded.contains(&fold(rater));
        let is_renamed = |rater: &&Label| is_person(rater) || is_numbered("Rater", rater);
        let any = raters.iter().any(is_person);
        Self { raters: numbered("Rater", raters.iter().filter(|_| any).filter(is_renamed)), persons }
    }

    /// For the persons and raters of some ratings.
    pub fn of(ratings: &Ratings) -> Self {
        Self::new(ratings.persons().levels(), ratings.raters().levels())
    }

    /// Whether a label is one that a disguise gives to a person.
    pub fn is_pseudonym(label: &str) -> bool {
        is_numbered("Person", label)
    }

    /// Replaces a person's label. One that has no number becomes plain `Person`.
    pub fn rename(&self, person: &mut Label) {
        *person = self.persons.get(person).cloned().unwrap_or_else(|| "Person".into());
    }

    /// Whether any rater is a person too.
    pub fn renames_raters(&self) -> bool {
        !self.raters.is_empty()
    }

    /// A rater's label under the disguise.
    pub fn rater(&self, rater: &Label) -> Label {
        self.raters.get(rater).unwrap_or(rater).clone()
    }

    /// Disguises ratings whose persons all have numbers.
    pub fn apply(&self, ratings: &Ratings) -> Disguised {
        let (persons, person_at) = relabelled(ratings.persons(), |label| self.persons[label].clone());
        let (raters, rater_at) = relabelled(ratings.raters(), |label| self.rater(label));
        let mut facets: Vec<Facet> =
            [raters].into_iter().chain(ratings.facets()[1..].iter().cloned()).collect();
        let factors: Vec<Factor> =
            ratings.factors().iter().map(|factor| without_singletons(factor, &person_at)).collect();
        let keeps_factors = factors.iter().zip(ratings.factors()).all(|(new, old)| new.levels == old.levels);
        let covariates: Vec<Covariate> = ratings.covariates().iter().filter_map(blurred).collect();
        let keeps_covariates = covariates == ratings.covariates();

        let mut omitted = ratings.omitted().to_vec();
        for Omitted { line, person, levels, .. } in &mut omitted {
            (*line, *person, levels[0]) = (0, person_at[*person as usize], rater_at[levels[0] as usize]);
        }
        omitted.sort_by(|a, b| (a.person, &a.levels).cmp(&(b.person, &b.levels)));
        let content = |rating: usize| {
            let levels = [&persons].into_iter().chain(&facets).map(move |facet| facet.codes[rating]);
            levels.chain([ratings.categories()[rating].into()])
        };
        let mut order: Vec<usize> = (0..ratings.len()).collect();
        order.sort_by_cached_key(|&rating| persons.codes[rating]);
        for own in order.chunk_by_mut(|&a, &b| persons.codes[a] == persons.codes[b]) {
            own.sort_unstable_by(|&a, &b| content(a).cmp(content(b)));
        }

        // The scored ratings come first, and then the omitted ones.
        let mut rows = vec![0; ratings.len() + omitted.len() + ratings.repeats() + 1];
        let old_rows =
            order.iter().map(|&rating| ratings.rows()[rating]).chain(omitted.iter().map(|own| own.row));
        old_rows.zip(1..).for_each(|(old, new)| rows[old as usize] = new);
        omitted.iter_mut().for_each(|own| own.row = rows[own.row as usize]);
        let mut persons = persons;
        for facet in facets.iter_mut().chain([&mut persons]) {
            facet.codes = order.iter().map(|&rating| facet.codes[rating]).collect();
        }

        let mut columns = ratings.columns().clone();
        let names_persons = |name: &str| {
            fold(name) == fold(&columns.person) || self.renames_raters() && fold(name) == fold(&columns.rater)
        };
        columns.wide = ratings.columns().wide.clone().filter(|wide| !names_persons(&wide.name));
        (columns.sheet, columns.keep) = (None, Vec::new());
        let mut design =
            Design::new(columns, persons, facets, factors, ratings.scale().clone(), vec![0; order.len()]);
        (design.omitted, design.repeats) = (omitted, ratings.repeats() as u32);
        design.covariates = covariates.into_iter().map(|covariate| moved(covariate, &person_at)).collect();
        design.name_covariates();
        design.add_notes();
        let categories = order.iter().map(|&rating| ratings.categories()[rating]).collect();
        Disguised {
            ratings: Ratings::assemble(design, categories),
            keeps_levels: keeps_factors && keeps_covariates && !self.renames_raters(),
            rows,
        }
    }
}

impl Ratings {
    /// The same ratings under a new [`Disguise`]: the persons are `Person 1`, `Person 2` and so on, in a random order.
    #[must_use]
    pub fn anonymized(&self) -> Self {
        Disguise::of(self).apply(self).ratings
    }
}

impl std::fmt::Debug for Disguise {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Disguise").finish_non_exhaustive()
    }
}

/// Each distinct label gets the `noun` and a number, in the order of a hash whose key is secret.
fn numbered<'a>(noun: &str, labels: impl IntoIterator<Item = &'a Label>) -> FxHashMap<Label, Label> {
    let key = RandomState::new();
    let mut order: Vec<(u64, &Label)> =
        labels.into_iter().map(|label| (key.hash_one(label), label)).collect();
    order.sort_unstable();
    order.dedup();
    order
        .into_iter()
        .zip(1..)
        .map(|((_, label), number)| (label.clone(), format!("{noun} {number}").into()))
        .collect()
}

fn is_numbered(noun: &str, label: &str) -> bool {
    let number = label.strip_prefix(noun).and_then(|rest| rest.strip_prefix(' '));
    number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The facet under new labels, in their order, and the new position of each old level.
fn relabelled(facet: &Facet, rename: impl Fn(&Label) -> Label) -> (Facet, Vec<u32>) {
    let mut levels: Vec<(Label, usize)> = facet.levels.iter().map(rename).zip(0..).collect();
    levels.sort_unstable_by(|a, b| natural_order(&a.0, &b.0));
    let mut positions = vec![0; levels.len()];
    levels.iter().zip(0..).for_each(|((_, old), new)| positions[*old] = new);
    let codes = facet.codes.iter().map(|&code| positions[code as usize]).collect();
    (Facet::new(&facet.name, levels.into_iter().map(|(label, _)| label).collect(), codes), positions)
}

/// A label that only one person has is as good as their name.
fn without_singletons(factor: &Factor, person_at: &[u32]) -> Factor {
    let mut sizes = vec![0; factor.levels.len()];
    factor.codes.iter().flatten().for_each(|&level| sizes[level as usize] += 1);
    let (mut levels, mut positions) = (Vec::new(), Vec::new());
    for (label, size) in factor.levels.iter().zip(sizes) {
        positions.push((size > 1).then_some(levels.len() as u32));
        levels.extend((size > 1).then(|| label.clone()));
    }
    let mut codes = vec![None; person_at.len()];
    for (level, &person) in factor.codes.iter().zip(person_at) {
        codes[person as usize] = level.and_then(|level| positions[level as usize]);
    }
    Factor::new(&factor.name, levels, codes)
}

/// The covariate without what only one person has, unless that leaves it constant.
fn blurred(covariate: &Covariate) -> Option<Covariate> {
    let mut values = covariate.values.clone();
    match &mut values {
        CovariateValues::Numeric(numbers) => share_lone_numbers(numbers),
        CovariateValues::Categorical { levels, codes } => {
            let mut sizes = vec![0; levels.len()];
            codes.iter().for_each(|&level| sizes[level as usize] += 1);
            let taken = levels.clone();
            let unused = (1..)
                .map(|number| Label::from(format!("Group {number}")))
                .filter(|name| !taken.contains(name));
            let lone = levels
                .iter_mut()
                .zip(sizes)
                .filter(|(level, size)| *size == 1 && !is_numbered("Group", level));
            lone.zip(unused).for_each(|((level, _), name)| *level = name);
        }
    }
    values.varies().then(|| Covariate { name: covariate.name.clone(), values })
}

/// Gives a person whose number is theirs alone, and those with the next number, the mean of them all.
fn share_lone_numbers(numbers: &mut [f64]) {
    let mut sorted: Vec<(f64, usize)> = numbers.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut start = 0;
    for end in 1..=sorted.len() {
        let is_cut = end - start > 1 && end + 1 < sorted.len() && sorted[end].0 != sorted[end - 1].0;
        if is_cut || end == sorted.len() {
            let (group, lowest) = (&sorted[start..end], sorted[start].0);
            let mean = lowest + group.iter().map(|own| own.0 - lowest).sum::<f64>() / group.len() as f64;
            group.iter().for_each(|&(_, person)| numbers[person] = mean);
            start = end;
        }
    }
}

/// The covariate with each person's value at their new position.
fn moved(mut covariate: Covariate, person_at: &[u32]) -> Covariate {
    fn permute<T: Copy>(values: &mut [T], person_at: &[u32]) {
        let old = values.to_vec();
        old.into_iter().zip(person_at).for_each(|(value, &person)| values[person as usize] = value);
    }
    match &mut covariate.values {
        CovariateValues::Numeric(numbers) => permute(numbers, person_at),
        CovariateValues::Categorical { codes, .. } => permute(codes, person_at),
    }
    covariate
}
