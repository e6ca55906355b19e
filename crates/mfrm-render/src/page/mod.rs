//! The report and the raters' feedback pages.

mod answers;
mod checks;
mod document;
mod feedback;
mod gallery;
mod listing;
mod markdown;
mod methods;
mod persons;
mod sections;

pub use document::Answer;
pub use feedback::Feedback;

use crate::RenderError;
use crate::format::{counted, grouped};
use crate::record::{Record, only, rows_of};
use document::{Block, Document, Section};
use gallery::Gallery;
use listing::{Listing, Shown};
use mfrm_table::Tables;

/// A report on a fit and the results that came from it. It reads their tables, and computes nothing.
pub struct Report<'a> {
    pub(crate) tables: &'a Tables,
    settings: Record<'a>,
    summary: Record<'a>,
    answers: Vec<Answer>,
    pub(crate) gallery: Gallery,
    pub(crate) feedback: Feedback<'a>,
}

impl<'a> Report<'a> {
    /// Words the answers and lays out every figure that the tables allow.
    ///
    /// # Errors
    /// The tables are not those of a set of results with a fit.
    pub fn new(tables: &'a Tables) -> Result<Self, RenderError> {
        let (settings, summary) =
            only(tables, "settings").zip(only(tables, "summary")).ok_or(RenderError::NoFit)?;
        let (answers, gallery, feedback) =
            (answers::answers(tables), Gallery::new(tables), Feedback::new(tables));
        Ok(Self { tables, settings, summary, answers, gallery, feedback })
    }

    /// What the report opens with: whether the analysis is sound, how much the raters differ, who needs a
    /// conversation, and who is affected.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// Each part that could not be computed, with the reason, as sentences.
    pub fn failures(&self) -> Vec<String> {
        let failed = rows_of(self.tables, "sections").filter(|row| row.text("status") == "failed");
        failed
            .map(|row| {
                format!(
                    "Could not compute {}: {}.",
                    part_name(row.text("part")),
                    row.text("reason").trim_end_matches('.')
                )
            })
            .collect()
    }

    /// Whether the report holds the identifiers of persons, as a sentence.
    pub fn privacy(&self) -> String {
        notes(self.tables, "privacy").collect()
    }

    /// The raters' feedback pages.
    pub fn feedback(&self) -> &Feedback<'a> {
        &self.feedback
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
        let sections = [
            self.raters(),
            self.persons(),
            self.scale(),
            self.model_fit(),
            self.fairness(),
            self.sensitivity(),
            self.design(),
            self.checks(),
            self.methods(),
            self.files(rebuild),
        ];
        let method = match self.settings.text("method") {
            "shared" => "Raters as a random sample",
            "fixed" => "Fixed raters, marginal likelihood",
            "pairwise" => "Fixed raters, pairwise likelihood",
            _ => "Fixed raters, joint likelihood",
        };
        let [persons, raters] = [("persons", "person"), ("raters", "rater")]
            .map(|(column, noun)| counted(self.summary.count(column), noun));
        Document {
            title: "Report on the ratings".into(),
            subtitle: format!(
                "{} ratings of {persons} by {raters}. Many-facet Rasch model. {method}.",
                grouped(self.summary.count("ratings"))
            ),
            answers: &self.answers,
            sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect(),
            footer: format!("Written by mfrm {}. {}", env!("CARGO_PKG_VERSION"), self.privacy()),
        }
    }

    fn figure(&self, name: &str) -> Option<Block<'_>> {
        self.gallery
            .drawn()
            .find(|figure| figure.0 == name)
            .map(|(name, drawing)| Block::Figure(drawing, Some(name)))
    }

    /// A figure's own caution, where no note of the results covers it.
    fn caution_on(&self, name: &str) -> Option<Block<'_>> {
        self.gallery
            .drawn()
            .find(|figure| figure.0 == name)
            .map(|figure| Block::Caution(figure.1.caution().into()))
    }

    fn table(&self, name: &str, title: &str, columns: &[Shown], note: &str) -> Option<Block<'_>> {
        Listing::new(title, rows_of(self.tables, name), columns)
            .map(|listing| Block::Table(listing.noting(note)))
    }

    /// The notes of one part, together.
    fn cautions(&self, part: &str) -> Option<Block<'_>> {
        // These parts quote no labels, so an underscore marks a sentence on a column that only the CSV files have.
        let is_shown =
            |sentence: &&str| !(["scores", "diagnostics"].contains(&part) && sentence.contains('_'));
        let text = notes(self.tables, part).collect::<Vec<_>>().join(" ");
        let text = text.split_inclusive(". ").filter(is_shown).collect::<String>().trim().to_owned();
        (!text.is_empty()).then_some(Block::Caution(text))
    }
}

impl std::fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Report").field("answers", &self.answers).finish_non_exhaustive()
    }
}

impl<'a> Section<'a> {
    fn new(
        id: &'static str,
        title: &'static str,
        blocks: impl IntoIterator<Item = Option<Block<'a>>>,
    ) -> Self {
        Self { id, title, blocks: blocks.into_iter().flatten().collect() }
    }
}

/// The notes of one part.
pub(crate) fn notes<'a>(tables: &'a Tables, part: &'a str) -> impl Iterator<Item = String> + 'a {
    rows_of(tables, "notes")
        .filter(move |row| row.text("part") == part)
        .map(|row| row.text("note").to_owned())
}

fn part_name(part: &str) -> &str {
    match part {
        "fit" => "the fit and its intervals",
        "profile" => "the profile of the raters' SD",
        "scores" => "the persons' scores",
        "cuts" => "decisions at cut scores",
        "diagnostics" => "diagnostics and rater flags",
        "comparison" => "the comparison with fixed raters",
        "bootstrap" => "the bootstrap",
        "dif" => "differential item functioning",
        "bias" => "the bias analysis",
        other => other,
    }
}
