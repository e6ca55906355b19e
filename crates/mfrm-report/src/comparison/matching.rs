//! The six checks that two fits must pass to be compared. No option turns them off.

use crate::ReportError;
use mfrm_design::text::{fold, list, quote};
use mfrm_design::{Facet, Ratings};
use mfrm_estimate::{Anchors, Fit, Variance};
use mfrm_table::Label;
use std::collections::HashMap;

/// A person, their level of each facet, and for a scored rating its category.
type Event = Vec<u32>;

/// The checks, as the table names them. Every fit has unit slope and the same signs, so the last cannot fail.
pub(super) const CHECKS: [&str; 6] =
    [EVENTS, CATEGORIES, OMISSIONS, FACETS, POPULATION, "Unit and orientation"];
const EVENTS: &str = "Observed rating events";
const CATEGORIES: &str = "Categories";
const OMISSIONS: &str = "Assigned-score omissions";
const FACETS: &str = "Facet specification";
const POPULATION: &str = "Ability population";

pub(super) fn check(fits: [&Fit; 2]) -> Result<(), ReportError> {
    let [first, second] = fits.map(Fit::spec);
    if !(first.has_population() && second.has_population()) || first.random_raters == second.random_raters {
        return Err(ReportError::NotFixedAndShared { first: fits[0].method(), second: fits[1].method() });
    }
    let ratings = fits.map(Fit::ratings);
    same(FACETS, "the facets are", ratings.map(|own| sorted_names(own.facets()[1..].iter())))?;
    let categories =
        |own: &Ratings| (0..own.scale().categories()).map(|category| own.scale().label(category)).collect();
    same(CATEGORIES, "the ratings differ: the scores run", ratings.map(categories))?;
    if ratings[0] != ratings[1] {
        check_events(ratings)?;
    }
    let named =
        |fit: &Fit, facets: &[_]| sorted_names(facets.iter().map(|&facet| fit.ratings().facet(facet)));
    same(
        FACETS,
        "partial credit is for",
        fits.map(|fit| named(fit, fit.layout().partial_credit().as_slice())),
    )?;
    let interacting = |fit: &Fit| named(fit, fit.layout().interaction().as_slice().as_flattened());
    same(FACETS, "the interaction is between", fits.map(interacting))?;
    let [first, second] = fits.map(|fit| &fit.model().anchors);
    if sorted_anchors(first) != sorted_anchors(second) {
        return Err(ReportError::NotComparable { check: FACETS, difference: "their anchors differ".into() });
    }
    let terms = |fit: &Fit| {
        let term = |variance: Variance| match fit.spec().known_sd(variance) {
            Some(sd) => format!("{} SD {sd}", variance.name()),
            None => variance.name().into(),
        };
        let own = [Variance::Halo, Variance::Pools].into_iter().filter(|&variance| fit.spec().has(variance));
        own.map(term)
            .chain(fit.ratings().covariates().iter().map(|covariate| fold(&covariate.name)))
            .collect()
    };
    same(POPULATION, "the further terms are", fits.map(terms))?;
    let spread = |fit: &Fit| vec![fit.model().person_sd.map_or("estimated".into(), |sd| sd.to_string())];
    same(POPULATION, "the SD of ability is", fits.map(spread))
}

/// For each of the first list of facets, the position of the same facet in the second. The raters lead both.
pub(super) fn facet_order(first: &[Label], second: &[Label]) -> Vec<usize> {
    let position = |name: &Label| second.iter().rposition(|other| fold(other) == fold(name)).unwrap_or(0);
    std::iter::once(0).chain(first.iter().skip(1).map(position)).collect()
}

/// The second ratings' facets, in the order of the first's.
pub(super) fn matched_facets([first, second]: [&Ratings; 2]) -> Vec<usize> {
    let names = |own: &Ratings| own.facets().iter().map(|facet| facet.name().clone()).collect::<Vec<_>>();
    facet_order(&names(first), &names(second))
}

fn same(check: &'static str, subject: &str, sides: [Vec<String>; 2]) -> Result<(), ReportError> {
    if sides[0] == sides[1] {
        return Ok(());
    }
    let [first, second] = sides.map(|side| if side.is_empty() { "none".into() } else { list(side) });
    Err(ReportError::NotComparable {
        check,
        difference: format!("{subject} {first} in the first, but {second} in the second"),
    })
}

fn sorted_names<'a>(facets: impl Iterator<Item = &'a Facet>) -> Vec<String> {
    let mut names: Vec<String> = facets.map(|facet| fold(facet.name())).collect();
    names.sort();
    names
}

fn sorted_anchors(anchors: &Anchors) -> Vec<String> {
    let levels = anchors.levels.iter().map(|own| format!("{:?}", (fold(&own.facet), &own.level, own.value)));
    let steps = anchors
        .steps
        .iter()
        .map(|own| format!("{:?}", (&own.scale, &own.score, &own.from, own.value, own.form)));
    let mut all: Vec<String> = levels.chain(steps).collect();
    all.sort();
    all
}

/// The labels that either ratings have in each column, the persons first.
struct Dictionary<'a> {
    columns: Vec<(HashMap<&'a Label, u32>, Vec<&'a Label>)>,
}

/// Matches ratings by their content, whatever the order of the rows.
fn check_events(ratings: [&Ratings; 2]) -> Result<(), ReportError> {
    let orders = [(0..ratings[0].facets().len()).collect(), matched_facets(ratings)];
    let mut dictionary = Dictionary { columns: vec![Default::default(); orders[0].len() + 1] };
    let [first, second] = [0, 1].map(|side| dictionary.events(ratings[side], &orders[side]));
    for ((check, kind), (first, second)) in
        [(EVENTS, "rating"), (OMISSIONS, "unscored rating")].into_iter().zip(first.iter().zip(&second))
    {
        let at = first.iter().zip(second).take_while(|(a, b)| a == b).count();
        let (event, side) = match (first.get(at), second.get(at)) {
            (None, None) => continue,
            (Some(event), other) if other.is_none_or(|other| event < other) => (event, "first"),
            (event, other) => (other.or(event).expect("one side goes on"), "second"),
        };
        let labels =
            dictionary.columns.iter().zip(event).map(|(column, &code)| quote(column.1[code as usize]));
        let score =
            event.get(dictionary.columns.len()).map(|&category| ratings[0].scale().label(category as usize));
        let described: Vec<String> = labels.chain(score.map(|score| format!("score {score}"))).collect();
        let difference =
            format!("the ratings differ: only the {side} has the {kind} ({})", described.join(", "));
        return Err(ReportError::NotComparable { check, difference });
    }
    Ok(())
}

impl<'a> Dictionary<'a> {
    /// The scored and the omitted ratings, each sorted.
    fn events(&mut self, ratings: &'a Ratings, order: &[usize]) -> [Vec<Event>; 2] {
        let facets = order.iter().map(|&facet| &ratings.facets()[facet]);
        let columns: Vec<&Facet> = std::iter::once(ratings.persons()).chain(facets).collect();
        let codes: Vec<Vec<u32>> =
            columns.iter().enumerate().map(|(column, facet)| self.codes(column, facet)).collect();
        let event = |levels: &mut dyn Iterator<Item = u32>| -> Event {
            codes.iter().zip(levels).map(|(codes, level)| codes[level as usize]).collect()
        };
        let scored = ratings.categories().iter().enumerate().map(|(rating, &category)| {
            let mut event = event(&mut columns.iter().map(|column| column.codes()[rating]));
            event.push(category.into());
            event
        });
        let omitted = ratings.omitted().iter().map(|own| {
            event(&mut std::iter::once(own.person).chain(order.iter().map(|&facet| own.levels[facet])))
        });
        let mut events = [scored.collect::<Vec<_>>(), omitted.collect()];
        events.iter_mut().for_each(|events| events.sort_unstable());
        events
    }

    fn codes(&mut self, column: usize, facet: &'a Facet) -> Vec<u32> {
        let (codes, labels) = &mut self.columns[column];
        let code = |label| {
            *codes.entry(label).or_insert_with(|| {
                labels.push(label);
                labels.len() as u32 - 1
            })
        };
        facet.levels().iter().map(code).collect()
    }
}
