//! Ratings that agree in person, rater and every facet.

use crate::{ByPerson, DataError, Facet, Place, Repeats};

/// How many pairs an error carries, so that a reader can look for a column that tells them apart.
const PAIRS_KEPT: usize = 1000;

/// What the rule made of the repeats.
#[derive(Default)]
pub(crate) struct Settled {
    /// How many ratings repeat an earlier one.
    pub count: usize,
    /// The positions of the ratings to leave out.
    pub dropped: Vec<u32>,
}

/// Applies `rule` to the ratings that have a category.
pub(crate) fn settle(
    persons: &Facet,
    facets: &[Facet],
    categories: &[Option<u8>],
    rule: Repeats,
    place: &dyn Fn(usize) -> Place,
) -> Result<Settled, DataError> {
    let levels = |rating: u32| facets.iter().map(move |facet| facet.codes[rating as usize]);
    let mut settled = Settled::default();
    let mut pairs = Vec::new();
    let mut sorted = Vec::new();
    for ratings in ByPerson::new(persons).iter() {
        sorted.clear();
        sorted.extend(ratings.iter().filter(|&&rating| categories[rating as usize].is_some()));
        sorted.sort_unstable_by(|&a: &u32, &b| levels(a).cmp(levels(b)).then(a.cmp(&b)));
        for same in sorted.chunk_by(|&a, &b| levels(a).eq(levels(b))).filter(|same| same.len() > 1) {
            settled.count += same.len() - 1;
            match rule {
                Repeats::Fail => {
                    pairs.extend(same[1..].iter().map(|&again| (again as usize, same[0] as usize)))
                }
                Repeats::Keep => {}
                Repeats::First => settled.dropped.extend(&same[1..]),
                Repeats::Last => settled.dropped.extend(&same[..same.len() - 1]),
            }
        }
    }
    if pairs.is_empty() {
        return Ok(settled);
    }
    pairs.sort_unstable();
    Err(DataError::Repeated {
        count: settled.count,
        conflicting: pairs.iter().filter(|&&(again, first)| categories[again] != categories[first]).count(),
        pairs: pairs.iter().take(PAIRS_KEPT).map(|&(again, first)| [place(first), place(again)]).collect(),
        told_apart_by: Vec::new(),
    })
}
