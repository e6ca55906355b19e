//! The embedded example.

use crate::{Design, Simulation};
use mfrm_design::{Facet, Factor, Ratings, Scale};
use mfrm_table::Label;

const SEED: u64 = 1;
/// In alphabetical order, as levels are. The simulation makes the last rater the erratic one.
const RATERS: [(&str, f64); 8] = [
    ("Amara", -0.35),
    ("Bruno", 0.05),
    ("Chen", -0.7),
    ("Dagmar", 1.3),
    ("Elif", -0.15),
    ("Farid", 0.25),
    ("Greta", -0.3),
    ("Hugo", -0.1),
];
const CRITERIA: [&str; 4] = ["content", "grammar", "organisation", "vocabulary"];
const GROUPS: [&str; 2] = ["campus", "online"];

/// A simulated writing assessment: 180 essays, each marked by two of eight raters on four criteria, from 1 to 5.
///
/// Dagmar is severe and Hugo is erratic. The factor `group` says whether a candidate studied on campus or
/// online, and makes no difference.
///
/// ```
/// let ratings = mfrm_simulate::example();
/// assert_eq!((ratings.len(), ratings.raters().levels().len()), (1440, 8));
/// ```
pub fn example() -> Ratings {
    let simulation = Simulation {
        design: Design::RandomPairs,
        persons: 180,
        raters: RATERS.len(),
        criteria: CRITERIA.len(),
        categories: 5,
        person_mean: 0.3,
        severities: Some(RATERS.map(|(_, severity)| severity).into()),
        item_spread: 0.45,
        step_spacing: 1.6,
        erratic_raters: 1,
        erratic_share: 0.4,
        groups: GROUPS.len(),
        ..Simulation::default()
    };
    let drawn = simulation.generate(SEED).expect("the example's options are sound").ratings;
    let labels = |names: &[&str]| names.iter().map(|&name| Label::from(name)).collect();
    let rename = |facet: &Facet, levels| Facet::new(facet.name(), levels, facet.codes().to_vec());
    let essays = (1..=simulation.persons).map(|number| format!("S{number:03}").into()).collect();
    let facets = vec![
        rename(drawn.raters(), labels(&RATERS.map(|(name, _)| name))),
        rename(&drawn.facets()[1], labels(&CRITERIA)),
    ];
    let group = Factor::new("group", labels(&GROUPS), drawn.factors()[0].codes().to_vec());
    let scale = Scale::range(1.0, 5.0, 1.0).expect("1 to 5 is a scale");
    Ratings::from_codes(
        rename(drawn.persons(), essays),
        facets,
        vec![group],
        scale,
        drawn.categories().to_vec(),
    )
    .expect("only the labels have changed")
}
