//! Which of halo and pools the ratings can tell from the rest of the model.

use super::Layout;
use crate::spec::{Omission, Spec, Variance};
use mfrm_design::Ratings;

/// Leaves out each term whose SD is neither known nor to be had from these ratings. `counts` says which
/// ratings are fitted.
pub(super) fn settle(spec: &mut Spec, ratings: &Ratings, counts: impl Fn(usize) -> bool) {
    if !spec.halo && !spec.pools {
        return;
    }
    let (codes, mut last_person) =
        (ratings.raters().codes(), vec![usize::MAX; ratings.raters().levels().len()]);
    let (mut is_repeated, mut fewest, mut most) = (false, usize::MAX, 0);
    for (person, own) in ratings.by_person().iter().enumerate() {
        let mut readings = 0;
        for &rating in own.iter().filter(|&&rating| counts(rating as usize)) {
            let is_new =
                std::mem::replace(&mut last_person[codes[rating as usize] as usize], person) != person;
            (readings, is_repeated) = (readings + usize::from(is_new), is_repeated || !is_new);
        }
        (fewest, most) = (if readings > 0 { fewest.min(readings) } else { fewest }, most.max(readings));
    }
    if spec.halo && spec.known_sd(Variance::Halo).is_none() && (!is_repeated || most < 2) {
        match spec.anchors.halo_sd.filter(|&sd| sd > 0.0) {
            // The anchored steps were estimated beside that halo.
            Some(sd) => spec.known.push((Variance::Halo, sd)),
            None => {
                spec.leave_out(if is_repeated { Omission::SingleReadings } else { Omission::SingleScores })
            }
        }
    }
    if spec.pools && fewest >= last_person.iter().filter(|&&person| person != usize::MAX).count() {
        spec.leave_out(Omission::SameRaters);
    }
}

impl Layout {
    /// Whether pools would undo the user's word that the persons of unlinked subsets are alike.
    pub(super) fn pools_contradict_linking(&self, ratings: &Ratings) -> bool {
        let is_estimated = self.spec.pools && self.spec.known_sd(Variance::Pools).is_none();
        is_estimated && self.spec.allow_disconnected && !self.links(&self.subsets(ratings))
    }
}
