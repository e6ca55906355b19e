//! Phrases that several pages share.

use crate::format::{fixed, written};
use mfrm_design::Scale;
use mfrm_report::{Digest, Leaning, Part, RaterReview};
use mfrm_table::spell_flags;

/// The notes of one part, as users of the program read them.
pub fn notes(digest: &Digest, part: Part) -> impl Iterator<Item = String> {
    digest.notes_on(part).map(|note| spell_flags(note))
}

pub fn part_name(part: Part) -> &'static str {
    match part {
        Part::Fit => "the fit and its intervals",
        Part::Profile => "the profile of the raters' SD",
        Part::Scores => "the persons' scores",
        Part::Cuts => "decisions at cut scores",
        Part::Diagnostics => "diagnostics and rater flags",
        Part::Comparison => "the comparison with fixed raters",
        Part::Bootstrap => "the bootstrap",
        Part::Dif => "differential item functioning",
        Part::Bias => "the bias analysis",
        _ => "another part",
    }
}

/// A difference of scores, with its unit.
pub fn points(size: f64) -> String {
    format!("{} points", fixed(size.abs(), 2))
}

/// A rater's effect on scores.
pub fn effect(review: &RaterReview) -> String {
    match review.score_effect.value() {
        Some(effect) => {
            format!("{} {} an average rater", points(effect), if effect < 0.0 { "below" } else { "above" })
        }
        None => {
            format!("only the {} score", if review.leaning == Leaning::Severe { "lowest" } else { "highest" })
        }
    }
}

pub fn scale_range(scale: &Scale) -> String {
    let [lowest, highest] = [0, scale.categories() - 1].map(|category| written(&scale.cell(category)));
    format!("a scale from {lowest} to {highest}")
}
