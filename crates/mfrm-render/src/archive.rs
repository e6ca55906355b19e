//! The folder that holds a report with its tables, figures and saved results.

use crate::{RenderError, Report};
use mfrm_io::{Decimals, Existing, Folder, Watched, save_to, write_csv, write_workbook_observed};
use mfrm_report::Part;
use mfrm_table::{Observer, Stage, Table, Tables, spell_flags};
use rayon::prelude::*;
use std::io::{self, Write};
use std::path::Path;

type Content<'a> = Box<dyn Fn(&mut dyn Write, &Stage) -> io::Result<()> + Send + Sync + 'a>;

/// A file's place in the folder, what it holds, and how it is written.
struct Entry<'a>(String, &'static str, Content<'a>);

/// Checks that a report may be written to this folder, so that long work need not be done in vain.
///
/// # Errors
/// The path is a file, or the folder holds something and may not be written to.
pub fn check_folder(folder: impl AsRef<Path>, existing: Existing) -> Result<(), RenderError> {
    Ok(Folder::check(folder.as_ref(), existing)?)
}

impl Report<'_> {
    /// Writes the archive: the report, its tables, figures and feedback pages, and a manifest.
    ///
    /// The fit is saved as `fit.json`, and the other results in `results/`. The files appear together or not at all.
    /// [`Existing::Overwrite`] replaces the files of an earlier report, and no others. Tables are written as they
    /// are, so those for users of the program come [`with_flags`](mfrm_report::Digest::with_flags).
    ///
    /// # Errors
    /// The folder holds something and may not be written to, a file that is not ours is in the way, writing fails,
    /// or the observer cancels.
    pub fn write(
        &self,
        folder: impl AsRef<Path>,
        existing: Existing,
        observer: &Observer,
    ) -> Result<(), RenderError> {
        let (folder, results) = (Folder::begin(folder.as_ref(), existing)?, self.contents.results());
        let place = |part| {
            if part == Part::Fit { "fit.json".into() } else { format!("results/{}.json", Part::name(part)) }
        };
        let own = results.saved().iter().map(|saved| (place(saved.part()), saved));
        let (places, saved): (Vec<String>, Vec<_>) =
            own.chain(results.beside().map(|fit| ("results/compared_fit.json".into(), fit))).unzip();
        let rebuild = format!("mfrm report {} --out rebuilt", places.join(" "));
        let mut entries = self.entries(&rebuild);
        for (place, result) in places.iter().zip(saved) {
            entries.push(Entry(place.clone(), "saved result", Box::new(move |out, _| save_to(out, result))));
        }
        let stage = observer.stage("report", Some(entries.len() as u64));
        entries.into_par_iter().with_max_len(1).try_for_each(|Entry(name, holds, content)| {
            let written = folder.write(&name, holds, |out| content(&mut Watched(out, &stage), &stage));
            stage.advance(written.is_ok().into()).map_err(|_| RenderError::Cancelled)?;
            written.map_err(RenderError::from)
        })?;
        Ok(folder.finish(&places)?)
    }

    /// The slowest come first.
    fn entries<'a>(&'a self, rebuild: &'a str) -> Vec<Entry<'a>> {
        fn text<'a>(make: impl Fn() -> String + Send + Sync + 'a) -> Content<'a> {
            Box::new(move |out, _| out.write_all(make().as_bytes()))
        }
        let (digest, gallery, feedback) = (self.contents.digest, &self.contents.gallery, self.feedback());
        let csv = |table: &'a Table| -> Content<'a> { Box::new(move |out, _| write_csv(out, table)) };
        let read_me = move || {
            format!(
                "Open index.html to read the report.\n\n{}\n\nIn this folder, this command rebuilds it:\n\n{rebuild}\n",
                self.privacy()
            )
        };
        let mut entries = vec![
            Entry(
                "tables.xlsx".into(),
                "every table",
                Box::new(|out, stage| write_workbook_observed(out, digest, Decimals::All, stage)),
            ),
            Entry("index.html".into(), "report", text(|| self.document(Some(rebuild)).html())),
            Entry("report.md".into(), "report", text(|| self.document(Some(rebuild)).markdown())),
            Entry("README.txt".into(), "how to rebuild the report", text(read_me)),
            Entry(
                "figures/index.csv".into(),
                "list of figures",
                Box::new(|out, _| write_csv(out, &gallery.index())),
            ),
        ];
        if let Some(results) = digest.get("results") {
            let sheet = move |out: &mut dyn Write, stage: &Stage| {
                let notes =
                    digest.notes_on(Part::Caution).chain(digest.notes_on(Part::Scores)).cloned().collect();
                let mut sheet = Tables { tables: vec![results.clone()], notes };
                sheet.respell(spell_flags);
                write_workbook_observed(out, &sheet, Decimals::Two, stage)
            };
            entries.insert(1, Entry("results.xlsx".into(), "one row for each person", Box::new(sheet)));
        }
        let tables = digest.tables.iter();
        entries.extend(
            tables.map(|table| Entry(format!("tables/{}.csv", plain(table.name())), "table", csv(table))),
        );
        for (name, drawing) in gallery.drawn() {
            entries.push(Entry(format!("figures/{name}.svg"), "figure", text(move || drawing.svg())));
            entries.push(Entry(format!("figures/data/{name}.csv"), "plotted data", csv(drawing.data())));
        }
        entries.extend(
            (0..feedback.len())
                .map(|page| Entry(feedback.file(page), "feedback page", text(move || feedback.html(page)))),
        );
        entries
    }
}

/// A name that cannot lead out of its folder.
fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
