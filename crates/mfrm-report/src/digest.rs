//! The tables of all the results, under names that do not clash, with the typed values that they came from.

use crate::appraisal::omitted;
use crate::{Analysis, Appraisal, Part, Results, Saved};
use mfrm_design::Finding;
use mfrm_inference::Intervals;
use mfrm_table::{Note, Table, Tables, note, spell_flags};
use std::ops::Deref;

/// These have tables whose names mean little outside their own command, or are taken.
const PREFIXED: [Part; 3] = [Part::Bootstrap, Part::Comparison, Part::Predictions];

/// A set of results, ready to be shown. It reads as its [`Tables`]; figures and pages read its typed values.
#[derive(Clone, Debug)]
pub struct Digest {
    results: Results,
    appraisal: Option<Appraisal>,
    /// Each note once, under the first part that has it.
    by_part: Vec<(Part, Note)>,
    tables: Tables,
}

impl Results {
    /// Every table of every result, from saved values alone. The results are shared, not copied.
    ///
    /// The tables of a bootstrap, a comparison and predictions get that word as a prefix. With a fit there are
    /// also those of its [`Appraisal`], and `results`. The table `notes` says which part each note belongs to.
    pub fn tables(&self) -> Digest {
        let appraisal = Appraisal::of(self);
        let mut all =
            Digest { results: self.clone(), appraisal: None, by_part: Vec::new(), tables: Tables::default() };
        for saved in self.saved() {
            match (saved, &appraisal) {
                (Saved::Fit(analysis), Some(appraisal)) => all.add_fit(analysis, appraisal),
                (Saved::Intervals(intervals), Some(_)) => {
                    let contrasts =
                        intervals.tables().tables.into_iter().filter(|table| table.name() == "contrasts");
                    all.add(Part::Intervals, contrasts.filter(|table| !table.is_empty()).collect());
                }
                (Saved::Diagnostics(diagnostics), _) => {
                    all.add_notes(Part::Flags, diagnostics.flags.tables().notes);
                    all.add(Part::Diagnostics, diagnostics.tables());
                }
                _ => all.add(saved.part(), saved.tables()),
            }
        }
        if let Some(appraisal) = &appraisal {
            all.tables.tables.insert(0, appraisal.settings.table(&appraisal.fit));
            all.tables.tables.extend(appraisal.tables(self.scores()));
            let privacy = match appraisal.settings.anonymized {
                true => note!(
                    Remark,
                    "anonymous",
                    "The identifiers of persons have been replaced by numbers. Raters keep their names, unless they are among the persons."
                ),
                false => note!(
                    Remark,
                    "identified",
                    "These files hold the identifiers of persons. Share them with care, or write them again with `anonymize`."
                ),
            };
            all.add_notes(Part::Privacy, [privacy]);
        }
        all.tables.tables.insert(0, notes_table(&all.by_part, str::to_owned));
        all.tables.notes = all.by_part.iter().map(|row| row.1.clone()).collect();
        Digest { appraisal, ..all }
    }
}

impl Digest {
    /// The results.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// What is judged and derived from them, if they have a fit.
    pub fn appraisal(&self) -> Option<&Appraisal> {
        self.appraisal.as_ref()
    }

    /// The notes of one part.
    pub fn notes_on(&self, part: Part) -> impl Iterator<Item = &Note> {
        self.by_part.iter().filter(move |row| row.0 == part).map(|row| &row.1)
    }

    /// The same, with the sentences in its tables spelt for users of the program. The typed values stay as they are.
    #[must_use]
    pub fn with_flags(mut self) -> Self {
        self.tables.insert(notes_table(&self.by_part, spell_flags));
        self.tables.respell(spell_flags);
        self
    }

    fn add_fit(&mut self, analysis: &Analysis, appraisal: &Appraisal) {
        // Scores have their own notes on these.
        let is_repeated = |finding: &Finding| {
            self.results.scores().is_some()
                && matches!(finding, Finding::ExtremePersons { .. } | Finding::UnscoredPersons { .. })
        };
        let mut tables = analysis.tables_noting(|finding| !is_repeated(finding));
        let notes_of = |intervals: &Intervals| {
            let mut empty = Tables::default();
            intervals.add_to(&mut empty);
            empty.notes
        };
        let replaced = notes_of(analysis.intervals());
        tables.notes.retain(|note| !replaced.contains(note));
        self.results.other_intervals().inspect(|intervals| intervals.add_to(&mut tables));
        self.add_notes(Part::Caution, appraisal.soundness.cautions.clone());
        self.add_notes(Part::Intervals, self.results.intervals().map(notes_of).unwrap_or_default());
        self.add(Part::Fit, tables);
        // The review's notes may name a person, and the fit has the rest of them.
        self.tables.tables.extend(appraisal.design.tables().tables);
        self.tables.insert(omitted(analysis.fit().ratings()));
    }

    fn add(&mut self, part: Part, tables: Tables) {
        for table in tables.tables {
            let (name, prefix) = (table.name().to_owned(), part.name());
            let is_foreign =
                PREFIXED.contains(&part) && !name.starts_with(&prefix) || self.tables.get(&name).is_some();
            self.tables.tables.push(if is_foreign {
                table.renamed(&format!("{prefix}_{name}"))
            } else {
                table
            });
        }
        self.add_notes(part, tables.notes);
    }

    fn add_notes(&mut self, part: Part, notes: impl IntoIterator<Item = Note>) {
        for note in notes {
            if self.by_part.iter().all(|held| held.1.text != note.text) {
                self.by_part.push((part, note));
            }
        }
    }
}

fn notes_table(notes: &[(Part, Note)], spell: fn(&str) -> String) -> Table {
    Table::of("notes", notes).column("part", |row| row.0.name()).column("note", |row| spell(&row.1)).finish()
}

impl Deref for Digest {
    type Target = Tables;

    fn deref(&self) -> &Tables {
        &self.tables
    }
}
