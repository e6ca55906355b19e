//! The tables of all the results, under names that do not clash.

use super::{Results, basis, plotted, review, settings};
use crate::{Analysis, Saved};
use mfrm_design::Finding;
use mfrm_inference::Intervals;
use mfrm_score::Scores;
use mfrm_table::{Table, Tables};

/// These have tables whose names mean little outside their own command, or are taken.
const PREFIXED: [&str; 3] = ["bootstrap", "comparison", "predictions"];
const PARTS: [&str; 9] =
    ["fit", "profile", "scores", "cuts", "diagnostics", "comparison", "bootstrap", "dif", "bias"];
const IDENTIFIED: &str = "These files hold the identifiers of persons. Share them with care, or write them again with --anonymize.";
const ANONYMOUS: &str = "The identifiers of persons have been replaced by numbers. Raters keep their names, unless they are among the persons.";

/// Tables, and the part that each note belongs to.
#[derive(Default)]
struct Gathered {
    tables: Tables,
    parts: Vec<String>,
}

impl Results {
    /// Every table of every result, from saved values alone.
    ///
    /// The tables of a bootstrap, a comparison and predictions get that word as a prefix. With a fit there are
    /// also `settings`, `rater_review`, `impact`, `affected`, `results`, `interval_basis`, `sections` and the tables that figures draw.
    /// The table `notes` says which part each note belongs to.
    pub fn tables(&self) -> Tables {
        let mut all = Gathered::default();
        for saved in &self.saved {
            match (saved, self.analysis()) {
                (Saved::Fit(analysis), _) => all.add_fit(analysis, self.intervals(), self.scores().is_some()),
                (Saved::Intervals(intervals), Some(_)) => {
                    let contrasts =
                        intervals.tables().tables.into_iter().filter(|table| table.name() == "contrasts");
                    all.add("intervals", contrasts.filter(|table| !table.is_empty()).collect());
                }
                (Saved::Diagnostics(diagnostics), _) => {
                    diagnostics.flags.tables().notes.into_iter().for_each(|note| all.note("flags", note));
                    all.add("diagnostics", diagnostics.tables());
                }
                _ => all.add(&saved.part(), saved.tables()),
            }
        }
        if let Some(analysis) = self.analysis() {
            let (fit, tables) = (analysis.fit(), &mut all.tables);
            let scores = self.scores();
            tables.insert(review::rater_review(
                fit,
                self.intervals().unwrap_or(analysis.intervals()),
                scores,
                tables,
            ));
            tables.tables.extend(scores.into_iter().flat_map(|scores| review::impact(fit, scores)));
            tables.tables.extend(scores.map(Scores::results_table));
            tables.tables.extend([
                plotted::map_locations(fit),
                plotted::category_curves(fit),
                plotted::assignment(fit.ratings()),
            ]);
            tables.insert(basis::interval_basis(tables));
            tables.insert(self.sections(tables));
            let is_safe = self.saved.iter().chain(&self.beside).all(Saved::is_anonymous);
            tables.tables.insert(0, settings::settings(fit, is_safe));
            all.note("privacy", if is_safe { ANONYMOUS } else { IDENTIFIED }.into());
        }
        let notes: Vec<_> = all.parts.iter().zip(&all.tables.notes).collect();
        let notes =
            Table::of("notes", &notes).column("part", |row| row.0).column("note", |row| row.1).finish();
        all.tables.tables.insert(0, notes);
        all.tables
    }

    pub(super) fn scores(&self) -> Option<&Scores> {
        self.saved
            .iter()
            .find_map(|saved| if let Saved::Scores(scores) = saved { Some(scores) } else { None })
    }

    /// Intervals that were saved apart, and take the place of the fit's own.
    fn intervals(&self) -> Option<&Intervals> {
        self.saved
            .iter()
            .find_map(|saved| if let Saved::Intervals(intervals) = saved { Some(intervals) } else { None })
    }

    /// `sections`: whether each part is `available`, `failed` or `not_computed`.
    fn sections(&self, tables: &Tables) -> Table {
        let failure = |part: &str| {
            let skipped = self
                .saved
                .iter()
                .find_map(|saved| if let Saved::Skipped(skipped) = saved { Some(skipped) } else { None });
            skipped?.parts.iter().find(|row| row.0 == part).map(|row| &row.1)
        };
        let is_there = |part: &str| {
            self.saved.iter().any(|saved| saved.part() == part)
                || part == "cuts" && tables.get(part).is_some()
        };
        let status = |&part: &&str| match failure(part) {
            _ if is_there(part) => "available",
            Some(_) => "failed",
            None => "not_computed",
        };
        Table::of("sections", &PARTS)
            .column("part", |&part| part)
            .column("status", status)
            .column("reason", |part| failure(part).filter(|_| !is_there(part)))
            .finish()
    }
}

impl Gathered {
    fn add_fit(&mut self, analysis: &Analysis, other: Option<&Intervals>, has_scores: bool) {
        // Scores have their own notes on these.
        let is_on_persons = |finding: &Finding| {
            matches!(finding, Finding::ExtremePersons { .. } | Finding::UnscoredPersons { .. })
        };
        let (fit, mut tables) =
            (analysis.fit(), analysis.tables_noting(|finding| !(has_scores && is_on_persons(finding))));
        let notes_of = |intervals: &Intervals| {
            let mut empty = Tables::default();
            intervals.add_to(&mut empty);
            empty.notes
        };
        fit.cautions().into_iter().for_each(|note| self.note("caution", note));
        let replaced = notes_of(analysis.intervals());
        tables.notes.retain(|note| !replaced.contains(note));
        notes_of(other.unwrap_or(analysis.intervals()))
            .into_iter()
            .for_each(|note| self.note("intervals", note));
        other.inspect(|intervals| intervals.add_to(&mut tables));
        self.add("fit", tables);
        // The review's notes may name a person, and the fit has the rest of them.
        self.tables.tables.extend(fit.ratings().check().tables().tables);
        self.tables.insert(settings::omitted(fit.ratings()));
    }

    fn add(&mut self, part: &str, tables: Tables) {
        for table in tables.tables {
            let name = table.name().to_owned();
            let is_foreign =
                PREFIXED.contains(&part) && !name.starts_with(part) || self.tables.get(&name).is_some();
            self.tables.tables.push(if is_foreign {
                table.renamed(&format!("{part}_{name}"))
            } else {
                table
            });
        }
        tables.notes.into_iter().for_each(|note| self.note(part, note));
    }

    fn note(&mut self, part: &str, note: mfrm_table::Note) {
        self.tables.note(note);
        self.parts.resize(self.tables.notes.len(), part.into());
    }
}
