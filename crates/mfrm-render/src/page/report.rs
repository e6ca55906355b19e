//! The report for a coordinator.

use super::answers::answers;
use super::contents::Contents;
use super::document::{Answer, Document};
use super::feedback::Feedback;
use super::gallery::Gallery;
use super::methods::Approach;
use super::wording::notes;
use crate::RenderError;
use crate::format::{counted, grouped};
use mfrm_report::{Digest, Part};

/// A report on a fit and the results that came from it. It words and draws them, and computes nothing.
pub struct Report<'a> {
    pub(crate) contents: Contents<'a>,
    answers: Vec<Answer>,
}

impl<'a> Report<'a> {
    /// Words the answers and lays out every figure that the results allow.
    ///
    /// # Errors
    /// The results have no fit.
    pub fn new(digest: &'a Digest) -> Result<Self, RenderError> {
        let appraisal = digest.appraisal().ok_or(RenderError::NoFit)?;
        let (gallery, feedback) = (Gallery::new(digest, appraisal), Feedback::new(digest, appraisal));
        Ok(Self {
            contents: Contents { digest, appraisal, gallery, feedback },
            answers: answers(digest, appraisal),
        })
    }

    /// What the report opens with: whether the analysis is sound, how much the raters differ, who needs a
    /// conversation, and who is affected.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// Each part that could not be computed, with the reason, as sentences.
    pub fn failures(&self) -> Vec<String> {
        self.contents.failures().collect()
    }

    /// Whether the report holds the identifiers of persons, as a sentence.
    pub fn privacy(&self) -> String {
        notes(self.contents.digest, Part::Privacy).collect()
    }

    /// The raters' feedback pages.
    pub fn feedback(&self) -> &Feedback<'a> {
        &self.contents.feedback
    }

    /// The report as one page that needs no other file to be read. Its links lead into the archive.
    pub fn html(&self) -> String {
        self.document(None).html()
    }

    /// The report as Markdown. Its figures are the archive's files.
    pub fn markdown(&self) -> String {
        self.document(None).markdown()
    }

    /// `rebuild` is the command that rebuilds the archive.
    pub(crate) fn document(&self, rebuild: Option<&str>) -> Document<'_> {
        let (contents, ratings) = (&self.contents, self.contents.ratings());
        let sections = [
            contents.raters(),
            contents.persons(),
            contents.scale(),
            contents.model_fit(),
            contents.fairness(),
            contents.sensitivity(),
            contents.design(),
            contents.checks(),
            contents.methods(),
            contents.files(rebuild),
        ];
        Document {
            title: "Report on the ratings".into(),
            subtitle: format!(
                "{} ratings of {} by {}. Many-facet Rasch model. {}.",
                grouped(ratings.len()),
                counted(contents.appraisal.settings.persons, "person"),
                counted(ratings.raters().levels().len(), "rater"),
                Approach::of(contents.appraisal.fit.spec()).name
            ),
            answers: &self.answers,
            sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect(),
            footer: format!("Written by mfrm {}. {}", env!("CARGO_PKG_VERSION"), self.privacy()),
        }
    }
}

impl std::fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Report").field("answers", &self.answers).finish_non_exhaustive()
    }
}
