//! The folder that holds a report with its tables, figures and saved results.

use crate::page::notes;
use crate::{RenderError, Report};
use mfrm_io::{Existing, Folder, save_to, write_csv, write_rounded_workbook, write_workbook};
use mfrm_table::{Table, Tables};
use rayon::prelude::*;
use serde::Serialize;
use std::io::{self, Write};
use std::path::Path;

type Content<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'a>;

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
    /// `saved` are the results that the tables came from, each with its name: the one named `fit` becomes
    /// `fit.json`, and the rest go in `results/`. The files appear together or not at all.
    /// [`Existing::Overwrite`] replaces the files of an earlier report, and no others.
    ///
    /// # Errors
    /// The folder holds something and may not be written to, a file that is not ours is in the way, or writing fails.
    pub fn write(
        &self,
        folder: impl AsRef<Path>,
        saved: &[(String, impl Serialize + Sync)],
        existing: Existing,
    ) -> Result<(), RenderError> {
        let folder = Folder::begin(folder.as_ref(), existing)?;
        let place = |name: &str| {
            if name == "fit" { "fit.json".into() } else { format!("results/{}.json", plain(name)) }
        };
        let places: Vec<String> = saved.iter().map(|(name, _)| place(name)).collect();
        let rebuild = format!("mfrm report {} --out rebuilt", places.join(" "));
        let mut entries = self.entries(&rebuild);
        for (place, (_, result)) in places.iter().zip(saved) {
            entries.push(Entry(place.clone(), "saved result", Box::new(move |out| save_to(out, result))));
        }
        let write = |Entry(name, holds, content): Entry| folder.write(&name, holds, content);
        entries.into_par_iter().with_max_len(1).try_for_each(write)?;
        Ok(folder.finish(&places)?)
    }

    /// The slowest come first.
    fn entries<'a>(&'a self, rebuild: &'a str) -> Vec<Entry<'a>> {
        fn text<'a>(make: impl Fn() -> String + Send + Sync + 'a) -> Content<'a> {
            Box::new(move |out| out.write_all(make().as_bytes()))
        }
        let csv = |table: &'a Table| -> Content<'a> { Box::new(move |out| write_csv(out, table)) };
        let read_me = move || {
            format!(
                "Open index.html to read the report.\n\n{}\n\nIn this folder, this command rebuilds it:\n\n{rebuild}\n",
                self.privacy()
            )
        };
        let mut entries = vec![
            Entry("tables.xlsx".into(), "every table", Box::new(|out| write_workbook(out, self.tables))),
            Entry("index.html".into(), "report", text(|| self.document(Some(rebuild)).html())),
            Entry("report.md".into(), "report", text(|| self.document(Some(rebuild)).markdown())),
            Entry("README.txt".into(), "how to rebuild the report", text(read_me)),
            Entry(
                "figures/index.csv".into(),
                "list of figures",
                Box::new(|out| write_csv(out, &self.gallery.index())),
            ),
        ];
        if let Some(results) = self.tables.get("results") {
            let sheet = move |out: &mut dyn Write| {
                let notes = notes(self.tables, "caution")
                    .chain(notes(self.tables, "scores"))
                    .map(Into::into)
                    .collect();
                write_rounded_workbook(out, &Tables { tables: vec![results.clone()], notes })
            };
            entries.insert(1, Entry("results.xlsx".into(), "one row for each person", Box::new(sheet)));
        }
        let tables = self.tables.tables.iter();
        entries.extend(
            tables.map(|table| Entry(format!("tables/{}.csv", plain(table.name())), "table", csv(table))),
        );
        for (name, drawing) in self.gallery.drawn() {
            entries.push(Entry(format!("figures/{name}.svg"), "figure", text(move || drawing.svg())));
            entries.push(Entry(format!("figures/data/{name}.csv"), "plotted data", csv(drawing.data())));
        }
        let feedback = &self.feedback;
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
