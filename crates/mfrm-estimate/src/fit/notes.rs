//! What a reader of a fit needs to be told.

use super::Fit;
use crate::checks::has_busy_raters;
use crate::{Abilities, Omission, Status};
use mfrm_design::FacetId;
use mfrm_design::text::{counted, list};
use mfrm_table::{Label, Note, Reason, note};

impl Fit {
    /// The cautions that every result from this fit should repeat: a failed check, and linking by assumption.
    pub fn cautions(&self) -> Vec<Note> {
        let mut cautions = Vec::from_iter(
            self.checks()
                .failure()
                .map(|failure| note!(Caution, "not_ready", "The fit is not ready: {failure}.", failure)),
        );
        if self.model().allow_disconnected {
            let subsets = self.layout().subsets(self.ratings());
            if !self.layout().links(&subsets) {
                cautions.push(note!(Caution, "disconnected",
                    "The design is disconnected: its {subsets} subsets are linked only by assuming that their persons come from one population of ability. If they do not, the difference shows up as rater severity.",
                    subsets = subsets.len()
                ));
            }
        }
        let layout = self.layout();
        for id in layout.facets().filter(|&facet| layout.partial_credit() != Some(facet)) {
            let is_held = layout.active_levels(id).any(|level| layout.status(id, level) == Status::Anchored);
            if !is_held && layout.absent_anchors(id).next().is_some() {
                let facet = self.ratings().facet(id).name();
                cautions.push(note!(Caution, "no_anchor_returned", "No {facet} of the anchoring fit is in these ratings, so the levels of {facet} are centred at zero. Comparisons with that fit assume that they are, on average, as strict or as hard as its own.", facet));
            }
        }
        cautions
    }

    /// The [`cautions`](Self::cautions), then how boundaries, extreme levels and unused categories were handled.
    pub fn notes(&self) -> Vec<Note> {
        let (mut notes, checks) = (self.cautions(), self.checks());
        if checks.estimated_variance_boundary {
            notes.push(note!(Caution, "rater_variance_zero", "The rater variance is estimated as zero, so there are no standard errors. That does not prove the raters equal."));
        }
        if self.tells_error_from_ability().is_err() {
            notes.push(note!(Caution, "single_ratings", "Nobody has two ratings, so ability cannot be told from error. The SD of ability means nothing, and persons get fair marks without limits."));
        } else if checks.estimated_person_variance_boundary {
            notes.push(note!(Caution, "person_variance_zero", "The variance of ability is estimated as zero: the ratings do not tell the persons apart. There are no standard errors, and no measures of persons."));
        }
        if !checks.information_exact && self.spec().random_raters && !has_busy_raters(self.ratings()) {
            notes.push(note!(Remark, "information_approximate", "With this many levels, the standard errors leave out how the Laplace correction bends with facets and steps, a small term when raters have many ratings."));
        }
        if !self.spec().random_raters && self.ratings().raters().levels().len() == 1 {
            notes.push(note!(Remark, "one_rater", "There is one rater, so the fit has no rater effect."));
        }
        notes.extend(self.spec().omissions.iter().filter_map(|&omission| self.omission_note(omission)));
        notes.extend(self.standard_error_note());
        self.layout().facets().for_each(|facet| notes.extend(self.level_notes(facet)));
        notes.extend(self.smooth_step_notes());
        notes.extend(self.unused_category_note());
        notes.extend(self.layout().facets().filter_map(|facet| self.absent_anchor_note(facet)));
        notes
    }

    fn omission_note(&self, omission: Omission) -> Option<Note> {
        (self.ratings().raters().levels().len() > 1).then(|| match omission {
            Omission::SingleScores => note!(Remark, "halo_left_out", "No rater gave a person two scores, so halo cannot be told from the steps, which take it in. The model leaves it out."),
            Omission::SingleReadings => note!(Caution, "halo_unknown", "No person has two raters, so halo cannot be told from ability, and the model leaves it out. How far a second rater would agree cannot be known: have some persons marked twice, or give `halo_sd`."),
            Omission::SameRaters => note!(Remark, "pools_left_out", "Every person has the same raters, so no rater had abler candidates than another, and the model has no pools."),
            Omission::Inseparable => note!(Remark, "pools_left_out", "There are too few persons to tell their own ability from that of their raters' piles, so the model has no pools. It takes the piles to be alike."),
            Omission::Disconnected => note!(Remark, "pools_left_out", "The subsets' persons are taken to be alike, so the model has no pools."),
        })
    }

    fn standard_error_note(&self) -> Option<Note> {
        let mut reasons = self.record().errors.iter().filter_map(|error| error.reason());
        let too_few = reasons.find(|reason| {
            matches!(reason, Reason::TooFewPersons { .. } | Reason::TooFewEffectivePersons { .. })
        });
        match (self.spec().abilities, too_few, self.checks().model_based_persons) {
            (Abilities::Fitted, ..) => Some(note!(
                Advice,
                "model_errors",
                "The standard errors of levels are model SEs, as in FACETS: they take the abilities and all other measures as known. Joint estimates also spread too wide when persons have few ratings."
            )),
            (_, Some(reason), _) => Some(note!(
                Caution,
                "no_standard_errors",
                "There are no standard errors ({reason}). Pairwise standard errors come from the scatter between persons, which needs more persons than parameters; `method = fixed` has no such need.",
                reason = reason.to_string()
            )),
            (_, _, 0) => None,
            (_, _, persons) => Some(note!(
                Remark,
                "model_based_errors",
                "Some comparisons rest on too few persons, or on too little disagreement, for the scatter between persons to show their error. For {persons}, the standard errors use the scatter that the model expects.",
                persons = counted(persons as usize, "person")
            )),
        }
    }

    fn absent_anchor_note(&self, id: FacetId) -> Option<Note> {
        let absent: Vec<&str> = self.layout().absent_anchors(id).collect();
        let facet = self.ratings().facet(id).name();
        (!absent.is_empty()).then(|| {
            note!(
                Remark,
                "absent_anchors",
                "The anchors for {facet} {levels} are not used, because these ratings lack those labels.",
                facet,
                levels = list(&absent)
            )
        })
    }

    fn level_notes(&self, id: FacetId) -> impl Iterator<Item = Note> {
        let facet = self.ratings().facet(id);
        let [low, high] = match self.spec().has_population() {
            true => ["only the lowest score", "only the highest score"],
            false => [
                "only the lowest score (but for persons whose other scores are all the highest)",
                "only the highest score (but for persons whose other scores are all the lowest)",
            ],
        };
        let causes = [
            (Status::ExtremeLow, low),
            (Status::ExtremeHigh, high),
            (Status::Constant, "one score throughout"),
            (Status::Unrated, "no rating that informs the fit"),
        ];
        causes.into_iter().filter_map(move |(status, cause)| {
            let levels = facet.levels().iter().enumerate().filter(|(level, _)| self.layout().status(id, *level) == status);
            let labels: Vec<Label> = levels.map(|(_, label)| label.clone()).collect();
            (!labels.is_empty()).then(|| {
                note!(Caution, "unmeasured_levels", "No finite measure for {facet} {levels}, with {cause}. Those ratings are left out, and the rest is estimated and centred without them.", facet = facet.name(), levels = list(&labels), cause)
            })
        })
    }

    fn smooth_step_notes(&self) -> Vec<Note> {
        let (layout, scale) = (self.layout(), self.ratings().scale());
        let scales = &layout.structure().scales;
        let smooth: Vec<usize> = (0..scales.len()).filter(|&own| layout.is_smooth(own)).collect();
        if smooth.is_empty() {
            return Vec::new();
        }
        let mut notes = vec![note!(
            Remark,
            "smooth_steps",
            "The steps lie on a smooth curve, so scores that nobody gave have a probability too. `steps = free` gives each step its own parameter."
        )];
        let short = smooth
            .iter()
            .map(|&own| (own, scales[own].range().1))
            .filter(|own| own.1 + 1 < scale.categories());
        let tops: Vec<Label> =
            short.map(|(own, top)| layout.category_label(self.ratings(), own, top)).collect();
        if !tops.is_empty() {
            notes.push(note!(Remark, "own_tops", "These highest scores are well below the top of the scale, so each is taken to be the most that can be given: {tops}.", tops = list(&tops)));
        }
        if smooth.iter().any(|&own| layout.is_capped(own)) {
            notes.push(note!(Caution, "close_agreement", "Ratings of one person agree almost perfectly, so the steps are held at the greatest distance that a fit can work with. Limits are on the wide side. Check that the raters marked independently."));
        }
        if !scale.is_declared() {
            notes.push(note!(Advice, "scale_ends", "The scale is taken to run from {lowest} to {highest}, and marks near its ends are adjusted less. If it is wider, declare it with `scale`.", lowest = scale.label(0), highest = scale.label(scale.categories() - 1)));
        }
        notes
    }

    fn unused_category_note(&self) -> Option<Note> {
        let (layout, ratings) = (self.layout(), self.ratings());
        let mut unused: Vec<Label> = Vec::new();
        for (position, scale) in layout.structure().scales.iter().enumerate() {
            if layout.partial_credit().is_none_or(|facet| layout.status(facet, position).is_active()) {
                let categories = (0..scale.used.len()).filter(|&category| !scale.used[category]);
                unused.extend(categories.map(|category| layout.category_label(ratings, position, category)));
            }
        }
        (!unused.is_empty()).then(|| {
            note!(Remark, "unused_categories", "Unused category in the fitted ratings: {categories}. It keeps its place on the scale with probability zero, and the steps that touch it are unavailable.", categories = list(&unused))
        })
    }
}
