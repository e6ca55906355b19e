//! How far the ratings pull each anchor from its value.

use super::Fit;
use crate::{Combination, Layout, Status, Target, concave};
use mfrm_table::{Reason, Stat};

impl Fit {
    /// For an anchored level or step, the logits by which these ratings would move it: one Newton step
    /// on the method's own likelihood, with all else held. Positive means stricter or harder than the
    /// anchor says. A step's is that of its threshold; a smooth step cannot move alone, and has none.
    ///
    /// The rest of the fit has already taken up part of any drift, so the drift is somewhat larger.
    pub fn displacement(&self, target: Target) -> Option<Stat> {
        let target = if let Target::Threshold(scale, category) = target {
            Target::Step(scale, category)
        } else {
            target
        };
        if self.model().anchors.is_empty() {
            return None;
        }
        self.0
            .displacements
            .get_or_init(|| self.displacements())
            .get(self.layout().slot(target))
            .copied()
            .flatten()
    }

    fn displacements(&self) -> Vec<Option<Stat>> {
        let layout = self.layout();
        let anchors = anchor_directions(layout);
        let pulls = match self.spec().has_population() {
            _ if !self.is_ready() => None,
            true => self.marginal_pulls(anchors.iter().map(|anchor| &anchor.1)),
            false => concave::pulls(self.estimates(), &anchors),
        };
        let mut displacements = vec![None; layout.slots()];
        for (position, (target, _)) in anchors.iter().enumerate() {
            displacements[layout.slot(*target)] = Some(match pulls.as_ref().map(|pulls| &pulls[position]) {
                None => Reason::NotReady.into(),
                // Less than this is rounding: no rating bears on the anchor.
                Some(pull) if pull.information < 1e-8 => Reason::NotIdentified.into(),
                Some(pull) => Stat::new(pull.gradient / pull.information),
            });
        }
        displacements
    }
}

/// Each anchored level and step, with how the parameters move when it alone rises by a logit.
fn anchor_directions(layout: &Layout) -> Vec<(Target, Combination)> {
    let mut anchors = Vec::new();
    for facet in layout.facets() {
        let anchored =
            layout.active_levels(facet).filter(|&level| layout.status(facet, level) == Status::Anchored);
        anchors.extend(anchored.map(|level| (Target::Level(facet, level), layout.direction(facet, level))));
    }
    anchors.extend(layout.anchored_steps().filter(|step| !layout.is_smooth(step.0)).map(
        |(scale, category)| {
            let parameters = &layout.structure().scales[scale];
            let above = parameters.categories().filter(|&above| above >= category);
            (Target::Step(scale, category), above.map(|above| (parameters.first + above, 1.0)).collect())
        },
    ));
    anchors
}
