//! How often raters give the same score to the same work.
//!
//! Each rating is set against the counts of the other raters' categories, so no pair is ever visited.

use crate::Residuals;
use crate::residuals::Response;
use crate::selection::Selection;
use mfrm_table::{Label, Reason, Stat, Table};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Agreement between ratings of one person by two raters, with every other facet the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The rater, or none for the whole panel.
    pub rater: Option<Label>,
    /// The number of such pairs of ratings.
    pub opportunities: u64,
    /// The pairs with the same score.
    pub exact: u64,
    /// How many of those the model expects of raters who work independently.
    pub expected: f64,
    /// The pairs with the same score or neighbouring ones.
    pub adjacent: u64,
    /// How many of those the model expects.
    pub expected_adjacent: f64,
}

/// For one category: whether a rating is in it, its probability, and how that moves with one SD of ability.
type Term = [f64; 3];

pub(crate) fn agreement(residuals: &Residuals, selection: &Selection) -> Vec<Agreement> {
    let (fit, layout) = (residuals.fit(), residuals.fit().layout());
    let mut known = FxHashMap::default();
    let mut context_of = |cell: usize| {
        let next = known.len();
        *known.entry(&layout.cell_levels(cell)[1..]).or_insert(next)
    };
    let contexts: Vec<usize> = (0..residuals.cells()).map(&mut context_of).collect();
    let width = fit.ratings().scale().categories();
    let mut raters = vec![Agreement::default(); layout.structure().raters];
    let (mut own, mut terms, mut totals, mut scratch) =
        (Vec::new(), Vec::new(), vec![[0.0; 3]; width], vec![0.0; width]);
    for person in 0..fit.ratings().persons().levels().len() {
        own.clear();
        own.extend(residuals.of_person(person).filter(|response| selection.has(response.rating)));
        own.sort_unstable_by_key(|response| (contexts[response.cell], response.cell));
        for panel in own.chunk_by(|a, b| contexts[a.cell] == contexts[b.cell]).filter(|panel| panel.len() > 1)
        {
            // A rater's repeated ratings are no opportunity, so they are summed first.
            let by_rater = || panel.chunk_by(|a, b| a.cell == b.cell);
            terms.clear();
            totals.fill([0.0; 3]);
            for repeats in by_rater() {
                let start = terms.len();
                terms.resize(start + width, [0.0; 3]);
                repeats
                    .iter()
                    .for_each(|response| add_terms(residuals, response, &mut terms[start..], &mut scratch));
                for (total, term) in totals.iter_mut().zip(&terms[start..]) {
                    *total = [total[0] + term[0], total[1] + term[1], total[2] + term[2]];
                }
            }
            for (repeats, terms) in by_rater().zip(terms.chunks(width)) {
                let rater = &mut raters[layout.structure().rater_of(repeats[0].cell) as usize];
                rater.opportunities += (repeats.len() * (panel.len() - repeats.len())) as u64;
                rater.compare(terms, &totals);
            }
        }
    }
    raters
        .iter_mut()
        .zip(fit.ratings().raters().levels())
        .for_each(|(row, label)| row.rater = Some(label.clone()));
    raters.insert(0, Agreement::of_panel(&raters));
    raters
}

fn add_terms(residuals: &Residuals, response: &Response, terms: &mut [Term], scratch: &mut [f64]) {
    let uncertainty = residuals.shared_uncertainty(response);
    for (category, &probability) in residuals.probabilities(response, scratch).iter().enumerate() {
        terms[category][1] += probability;
        terms[category][2] += probability * (category as f64 - response.expected) * uncertainty;
    }
    terms[response.category][0] += 1.0;
}

impl Agreement {
    /// A number of pairs as a share of the opportunities.
    pub fn share(&self, pairs: f64) -> Stat {
        Stat::or(pairs / self.opportunities as f64, Reason::NoSharedWork)
    }

    fn compare(&mut self, own: &[Term], totals: &[Term]) {
        // The observed and the expected pairs with this rater in one category and another rater in the other.
        let pairs = |mine: usize, theirs: usize| {
            let product = |part: usize| own[mine][part] * (totals[theirs][part] - own[theirs][part]);
            (product(0), product(1) + product(2))
        };
        let (mut exact, mut near) = ((0.0, 0.0), (0.0, 0.0));
        for category in 0..own.len() {
            let same = pairs(category, category);
            exact = (exact.0 + same.0, exact.1 + same.1);
            if category > 0 {
                let (down, up) = (pairs(category, category - 1), pairs(category - 1, category));
                near = (near.0 + down.0 + up.0, near.1 + down.1 + up.1);
            }
        }
        self.exact += exact.0 as u64;
        self.expected += exact.1;
        self.adjacent += (exact.0 + near.0) as u64;
        self.expected_adjacent += exact.1 + near.1;
    }

    /// Every pair is counted by both its raters.
    fn of_panel(raters: &[Self]) -> Self {
        Self {
            rater: None,
            opportunities: raters.iter().map(|row| row.opportunities).sum::<u64>() / 2,
            exact: raters.iter().map(|row| row.exact).sum::<u64>() / 2,
            expected: raters.iter().map(|row| row.expected).sum::<f64>() / 2.0,
            adjacent: raters.iter().map(|row| row.adjacent).sum::<u64>() / 2,
            expected_adjacent: raters.iter().map(|row| row.expected_adjacent).sum::<f64>() / 2.0,
        }
    }
}

pub(crate) fn table(rows: &[Agreement]) -> Table {
    Table::of("agreement", rows)
        .column("rater", |row| row.rater.as_ref())
        .column("opportunities", |row| row.opportunities)
        .column("exact", |row| row.exact)
        .column("expected", |row| row.expected)
        .column("exact_share", |row| row.share(row.exact as f64))
        .column("expected_share", |row| row.share(row.expected))
        .column("adjacent", |row| row.adjacent)
        .column("adjacent_share", |row| row.share(row.adjacent as f64))
        .column("expected_adjacent_share", |row| row.share(row.expected_adjacent))
        .finish()
}
