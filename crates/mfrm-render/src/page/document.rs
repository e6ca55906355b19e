//! What a page is made of. The same document is written as HTML and as Markdown.

use super::listing::Listing;
use crate::Drawing;
use askama::Template;

/// The widths at which figures are drawn for a desk or for print, and for a phone.
const WIDE: f64 = 720.0;
const NARROW: f64 = 356.0;

#[derive(Template)]
#[template(path = "page.html")]
pub struct Document<'a> {
    pub title: String,
    pub subtitle: String,
    /// What the page opens with.
    pub answers: &'a [Answer],
    pub sections: Vec<Section<'a>>,
    pub footer: String,
}

/// One of the reader's questions, answered in plain words.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The question.
    pub question: &'static str,
    /// The answer in a sentence.
    pub headline: String,
    /// What supports or qualifies it.
    pub details: Vec<String>,
    /// Whether it asks something of the reader.
    pub needs_attention: bool,
}

pub struct Section<'a> {
    pub id: &'static str,
    pub title: &'static str,
    pub blocks: Vec<Block<'a>>,
}

pub enum Block<'a> {
    Paragraph(String),
    Caution(String),
    Heading(&'static str),
    /// Each term, a file that it links to, and what is said of it.
    Terms(Vec<(String, Option<String>, String)>),
    /// Text and target.
    Links(Vec<(String, String)>),
    Command(String),
    Table(Listing),
    /// A figure, and the name of its files in the archive, if it has any.
    Figure(&'a Drawing, Option<&'a str>),
}

impl Answer {
    pub(super) fn new(question: &'static str, headline: impl Into<String>) -> Self {
        Self { question, headline: headline.into(), details: Vec::new(), needs_attention: false }
    }

    pub(super) fn with(mut self, details: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(details);
        self
    }

    pub(super) fn attention(self, needs_attention: bool) -> Self {
        Self { needs_attention, ..self }
    }
}

impl<'a> Section<'a> {
    pub fn new(
        id: &'static str,
        title: &'static str,
        blocks: impl IntoIterator<Item = Option<Block<'a>>>,
    ) -> Self {
        Self { id, title, blocks: blocks.into_iter().flatten().collect() }
    }
}

impl Document<'_> {
    pub fn html(&self) -> String {
        self.render().expect("a string takes any text")
    }
}

/// The parts of a text, and whether each is one of our commands, which spelt notes set between backticks.
fn spans(text: &str) -> Vec<(bool, &str)> {
    let (mut spans, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find("`mfrm ")
        && let Some((command, after)) = rest[start + 1..].split_once('`')
    {
        spans.extend([(false, &rest[..start]), (true, command)]);
        rest = after;
    }
    spans.push((false, rest));
    spans
}

impl Drawing {
    fn wide(&self) -> String {
        self.bare(WIDE)
    }

    fn narrow(&self) -> String {
        self.bare(NARROW)
    }
}
