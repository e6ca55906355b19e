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
    by_person: &ByPerson,
    facets: &[Facet],
    categories: &[Option<u8>],
    rule: Repeats,
    place: &dyn Fn(usize) -> Place,
) -> Result<Settled, DataError> {
    let levels = |rating: u32| facets.iter().map(move |facet| facet.codes[rating as usize]);
    let mut settled = Settled::default();
    let mut pairs = Vec::new();
    let mut sorted = Vec::new();
    let (digests, mut own) = (digests(facets), Vec::new());
    for ratings in by_person.iter() {
        own.clear();
        own.extend(ratings.iter().map(|&rating| digests[rating as usize]));
        own.sort_unstable();
        if own.is_sorted_by(|a, b| a < b) {
            continue;
        }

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

/// One number for each rating's levels. Ratings whose numbers differ are not repeats, which clears most
/// persons quickly.
fn digests(facets: &[Facet]) -> Vec<u32> {
    let mut digests = facets[0].codes.clone();
    for facet in &facets[1..] {
        // An odd radix loses nothing of the earlier facets when the product wraps.
        let radix = facet.levels.len() as u32 | 1;
        digests
            .iter_mut()
            .zip(&facet.codes)
            .for_each(|(digest, &code)| *digest = digest.wrapping_mul(radix).wrapping_add(code));
    }
    digests
}
