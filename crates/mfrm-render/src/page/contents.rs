//! What the report's sections are made from.

use super::document::Block;
use super::feedback::Feedback;
use super::gallery::Gallery;
use super::listing::{Lister, Listing};
use super::wording::part_name;
use mfrm_design::Ratings;
use mfrm_report::{Appraisal, Digest, Part, Results};
use mfrm_table::spell_flags;

/// What starts the code of a note on a column that only the CSV files have.
const ON_A_COLUMN: &str = "column_";

pub struct Contents<'a> {
    pub digest: &'a Digest,
    pub appraisal: &'a Appraisal,
    pub gallery: Gallery,
    pub feedback: Feedback<'a>,
}

impl<'a> Contents<'a> {
    pub fn results(&self) -> &'a Results {
        self.digest.results()
    }

    pub fn ratings(&self) -> &'a Ratings {
        self.appraisal.fit.ratings()
    }

    pub fn figure(&self, name: &str) -> Option<Block<'_>> {
        let (name, drawing) = self.gallery.drawn().find(|figure| figure.0 == name)?;
        Some(Block::Figure(drawing, Some(name)))
    }

    /// A figure's own caution, where no note of the results covers it.
    pub fn caution_on(&self, name: &str) -> Option<Block<'_>> {
        let (_, drawing) = self.gallery.drawn().find(|figure| figure.0 == name)?;
        Some(Block::Caution(drawing.caution().into()))
    }

    /// The notes of one part, together.
    pub fn cautions(&self, part: Part) -> Option<Block<'_>> {
        let shown = self.digest.notes_on(part).filter(|note| !note.code.starts_with(ON_A_COLUMN));
        let text = shown.map(|note| spell_flags(note)).collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then_some(Block::Caution(text))
    }

    /// Each part that could not be computed, with the reason, as sentences.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.appraisal.failures().map(|(part, reason)| {
            format!("Could not compute {}: {}.", part_name(part), spell_flags(reason).trim_end_matches('.'))
        })
    }
}

/// Starts a listing that links to the named table of the archive.
pub fn listed<'a, Row>(title: &'a str, table: &'a str, rows: &'a [Row]) -> Lister<'a, Row> {
    Listing::of(title, Some(table), rows)
}

impl<Row> Lister<'_, Row> {
    pub fn block(self, note: &str) -> Option<Block<'static>> {
        self.noting(note).map(Block::Table)
    }
}
