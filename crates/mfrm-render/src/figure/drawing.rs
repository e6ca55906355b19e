//! A figure that is ready to be written.

use super::options::FigureOptions;
use super::plotted::Plotted;
use crate::RenderError;
use crate::format::{counted, grouped, list};
use crate::plot::{Chart, Picture, Sample, Sheet, png};
use mfrm_table::{Note, Table, Tables, note, spell_flags};

const CROWDED: &str = "Only some are named here. The plotted data names them all.";

/// A figure with its words and its data.
pub struct Drawing {
    design: Design,
    options: FigureOptions,
    notes: Vec<Note>,
    alt: String,
}

/// What each figure makes of the results.
pub(crate) struct Design {
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// What it must not be taken to say.
    pub caution: &'static str,
    pub chart: Chart,
    pub legend: Vec<(Sample, String)>,
    pub data: Plotted,
    /// What a row of the data is called.
    pub unit: &'static str,
}

impl Drawing {
    pub(crate) fn new<'a>(
        mut design: Design,
        options: FigureOptions,
        cautions: impl IntoIterator<Item = &'a Note>,
    ) -> Self {
        let (Plotted { table, omitted, priors }, unit) = (&design.data, design.unit);
        let count: usize = omitted.iter().map(|own| own.1).sum();
        let reasons =
            list(omitted.iter().map(|(reason, count)| format!("{} ({reason})", counted(*count, unit))));
        let omissions = (count > 0).then(|| note!(Remark, "not_drawn", "Not drawn: {reasons}.", count));
        let caution = design.caution;
        let caution = (!caution.is_empty()).then(|| note!(Advice, "reading_the_figure", "{caution}"));
        let mut notes: Vec<Note> =
            omissions.into_iter().chain(caution).chain(cautions.into_iter().cloned()).collect();
        notes.iter_mut().for_each(|note| note.text = spell_flags(&note.text));
        let (shown, all) = (grouped(table.len() - count), counted(table.len(), unit));
        let mut alt = format!("{}. {} Shows {shown} of {all}.", design.title, design.caption);
        alt.extend((*priors > 0).then(|| format!(" From the prior only: {}.", grouped(*priors))));
        alt.extend(notes.iter().map(|note| format!(" {note}")));
        if count == table.len() {
            design.chart = Chart::Message("There is nothing to draw.".into());
        }
        Self { design, options, notes, alt }
    }

    /// The title.
    pub fn title(&self) -> &str {
        self.options.title.as_deref().unwrap_or(&self.design.title)
    }

    /// How to read the figure.
    pub fn caption(&self) -> &str {
        self.options.caption.as_deref().unwrap_or(&self.design.caption)
    }

    /// What is not drawn and why, and what the figure must not be taken to say.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// A description for those who cannot see the figure.
    pub fn alt(&self) -> &str {
        &self.alt
    }

    /// Whether there is nothing to draw. Such a figure shows a message.
    pub fn is_empty(&self) -> bool {
        matches!(self.design.chart, Chart::Message(_))
    }

    /// The plotted data. Its column `included` is false for a row that is not drawn, and `reason` says why.
    pub fn data(&self) -> &Table {
        &self.design.data.table
    }

    /// The plotted data as `display_data`; the words and settings as `display`; and the notes.
    pub fn tables(&self) -> Tables {
        let display = Table::of("display", std::slice::from_ref(&self.options))
            .column("title", |_| self.title())
            .column("caption", |_| self.caption())
            .column("alt", |_| self.alt())
            .column("view", |options| options.view.map(|view| view.name()))
            .column("sort", |options| options.sort.name())
            .column("palette", |options| options.palette.name())
            .column("show_title", |options| options.show_title)
            .column("show_notes", |options| options.show_notes)
            .column("show_labels", |options| options.show_labels)
            .column("show_intervals", |options| options.show_intervals)
            .column("reference", |options| options.reference)
            .column("text_scale", |options| options.text_scale)
            .column("point_size", |options| options.point_size)
            .column("width", |options| options.width);
        Tables { tables: vec![self.data().clone(), display.finish()], notes: self.notes.clone() }
    }

    /// The figure as an SVG document.
    pub fn svg(&self) -> String {
        self.picture().svg
    }

    /// The figure as a PNG file, with `zoom` pixels for each pixel of the SVG.
    ///
    /// The bundled font covers Latin, Greek, Cyrillic and Hebrew. `font` is a TrueType or OpenType file for the rest.
    ///
    /// # Errors
    /// No font has one of the characters, `font` is not a font, or the picture would pass 100 million pixels.
    pub fn png(&self, zoom: f64, font: Option<&[u8]>) -> Result<Vec<u8>, RenderError> {
        png(&self.picture(), zoom, font)
    }

    /// The chart alone, for a page that sets the words itself.
    pub(crate) fn bare(&self, width: f64) -> String {
        self.sheet("", &[], CROWDED).draw(&FigureOptions { width, ..self.options.clone() }).svg
    }

    /// What the figure must not be taken to say.
    pub(crate) fn caution(&self) -> &'static str {
        self.design.caution
    }

    /// The note on what is not drawn.
    pub(crate) fn omissions(&self) -> Option<&str> {
        self.notes.first().filter(|_| !self.design.data.omitted.is_empty()).map(|note| &**note)
    }

    fn picture(&self) -> Picture {
        let options = &self.options;
        let caption = (options.show_notes || options.caption.is_some()).then(|| self.caption().to_owned());
        let notes = options.show_notes.then(|| self.notes.join(" "));
        let footer: Vec<String> = caption.into_iter().chain(notes).filter(|text| !text.is_empty()).collect();
        let title = if options.show_title { self.title() } else { "" };
        self.sheet(title, &footer, if options.show_notes { CROWDED } else { "" }).draw(options)
    }

    fn sheet<'a>(&'a self, title: &'a str, footer: &'a [String], if_crowded: &'a str) -> Sheet<'a> {
        Sheet {
            chart: &self.design.chart,
            legend: &self.design.legend,
            title,
            footer,
            alt: &self.alt,
            if_crowded,
        }
    }
}

impl std::fmt::Debug for Drawing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Drawing").field("alt", &self.alt).finish_non_exhaustive()
    }
}

/// The entries of a legend.
pub(crate) fn legend<const N: usize>(entries: [(bool, Sample, &str); N]) -> Vec<(Sample, String)> {
    entries.into_iter().filter(|entry| entry.0).map(|entry| (entry.1, entry.2.to_owned())).collect()
}
