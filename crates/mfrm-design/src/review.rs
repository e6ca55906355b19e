//! What was read and who rated whom, before any model is fitted.

use crate::text::{counted, list};
use crate::{Covariate, CovariateValues, Facet, Finding, Ratings, Repeats};
use mfrm_table::{Label, Note, Reason, Stat, Table, Tables};
use serde::{Deserialize, Serialize};

/// What was read and who rated whom: the result of [`Ratings::check`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Review {
    /// How much of the input is used.
    pub usage: Usage,
    /// The linked subsets. A linked design has one.
    pub subsets: Vec<SubsetRow>,
    /// The ratings of each rater, and of each level of the other facets.
    pub workload: Vec<WorkloadRow>,
    /// The notes on the input, then those on the design.
    pub notes: Vec<Note>,
}

/// How much of the input is used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// The ratings in the input.
    pub input: usize,
    /// Those that have a score and are used.
    pub analyzed: usize,
    /// Those that have no score.
    pub omitted: usize,
    /// Those left out as repeats.
    pub repeats_dropped: usize,
    /// The persons, scored or not.
    pub persons: usize,
    /// The raters.
    pub raters: usize,
    /// The scale, as `--scale` would declare it.
    pub scale: String,
    /// The number of categories, used or not.
    pub categories: usize,
}

/// Raters and persons who are linked to each other, and to nobody else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SubsetRow {
    /// Its number, from 1.
    pub subset: usize,
    /// Its scored ratings.
    pub ratings: usize,
    /// Its raters.
    pub raters: Vec<Label>,
    /// Its persons.
    pub persons: Vec<Label>,
}

/// The ratings of one rater, or of one level of another facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorkloadRow {
    /// The facet's name.
    pub facet: Label,
    /// The level's label.
    pub level: Label,
    /// Its scored ratings.
    pub ratings: u32,
    /// Its ratings that have no score.
    pub omitted: u32,
    /// The different persons with a score.
    pub persons: u32,
    /// Its mean score, in the file's units and adjusted for nothing.
    pub mean_score: Stat,
    /// Its lowest score.
    pub lowest: Stat,
    /// Its highest score.
    pub highest: Stat,
    /// How many different scores it has.
    pub categories_used: u32,
}

/// The scored ratings of one level.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub ratings: u32,
    pub persons: u32,
    total: u64,
    /// One bit for each category that occurs.
    used: [u64; 4],
    latest_person: Option<u32>,
}

impl Ratings {
    /// Describes the ratings and their design: what `mfrm check` prints.
    pub fn check(&self) -> Review {
        let labels = |facet: &Facet, members: &[u32]| {
            members.iter().map(|&i| facet.levels[i as usize].clone()).collect()
        };
        let subsets = self.subsets().into_iter().zip(1..).map(|(subset, number)| SubsetRow {
            subset: number,
            ratings: subset.persons.iter().map(|&person| self.by_person().of(person as usize).len()).sum(),
            raters: labels(self.raters(), &subset.raters),
            persons: labels(self.persons(), &subset.persons),
        });
        Review {
            usage: self.usage(),
            subsets: subsets.collect(),
            workload: (0..self.facets().len()).flat_map(|facet| self.workload(facet)).collect(),
            notes: self
                .notes()
                .iter()
                .cloned()
                .chain(self.findings().iter().map(|finding| self.named_note(finding)))
                .collect(),
        }
    }

    /// A finding's note, with the person that it is about.
    fn named_note(&self, finding: &Finding) -> Note {
        let mut note = finding.note();
        let Finding::WeakLink { person, .. } = finding else { return note };
        let person = &self.persons().levels[*person as usize];
        note.text += &format!(" That person is {person}.");
        note.with("person", person)
    }

    /// How much of the input is used.
    pub fn usage(&self) -> Usage {
        let repeats_dropped = if self.columns().repeats == Repeats::Keep { 0 } else { self.repeats() };
        Usage {
            input: self.len() + self.omitted().len() + repeats_dropped,
            analyzed: self.len(),
            omitted: self.omitted().len(),
            repeats_dropped,
            persons: self.persons().levels.len(),
            raters: self.raters().levels.len(),
            scale: self.scale().to_string(),
            categories: self.scale().categories(),
        }
    }

    /// A sentence or two on what was read, so that swapped columns are noticed. It names no person.
    pub fn describe(&self) -> String {
        let from = |facet: &Facet, noun: &str| match counted(facet.levels.len(), noun) {
            count if facet.name.eq_ignore_ascii_case(noun) => count,
            count => format!("{count} ({})", facet.name),
        };
        let (persons, raters) = (from(self.persons(), "person"), from(self.raters(), "rater"));
        let mut text = format!("Read {} of {persons} by {raters}", counted(self.len(), "rating"));
        let facets = self.facets()[1..].iter().map(|facet| ("facet", &facet.name, facet.levels.len()));
        let factors = self.factors().iter().map(|factor| ("factor", &factor.name, factor.levels.len()));
        for (role, name, levels) in facets.chain(factors) {
            text += &format!("; {role} {name} with {}", counted(levels, "level"));
        }
        for Covariate { name, values } in self.covariates() {
            text += &match values {
                CovariateValues::Numeric(_) => format!("; covariate {name} as a number"),
                CovariateValues::Categorical { levels, .. } => {
                    format!("; covariate {name} with {}", counted(levels.len(), "level"))
                }
            };
        }
        let scale = self.scale();
        let source = if scale.is_declared() { "as declared" } else { "read from the scores" };
        let top = scale.categories() - 1;
        text += &match scale.words() {
            Some(words) => format!(". Scale {} (counted 0 to {top}), {source}.", words.join(" < ")),
            None => format!(
                ". Scale {} to {} in steps of {}, {source}.",
                scale.label(0),
                scale.label(top),
                scale.spacing()
            ),
        };
        if !self.omitted().is_empty() {
            let mut lines: Vec<u32> = self.omitted().iter().map(|omitted| omitted.line).collect();
            lines.dedup();
            let count = counted(self.omitted().len(), "rating");
            let noun = if lines.len() == 1 { "line" } else { "lines" };
            text += &format!(" Left out {count} with no score ({noun} {}).", list(lines));
        }
        text
    }

    pub(crate) fn loads(&self, facet: &Facet) -> Vec<Load> {
        let mut loads = vec![Load::default(); facet.levels.len()];
        for (ratings, person) in self.by_person().iter().zip(0..) {
            for &rating in ratings {
                loads[facet.codes[rating as usize] as usize].add(person, self.categories()[rating as usize]);
            }
        }
        loads
    }

    fn workload(&self, position: usize) -> Vec<WorkloadRow> {
        let facet = &self.facets()[position];
        let mut omitted = vec![0; facet.levels.len()];
        self.omitted().iter().for_each(|rating| omitted[rating.levels[position] as usize] += 1);
        let score = |category: Option<usize>| {
            category.map_or(Reason::NoRatings.into(), |category| Stat::new(self.scale().value(category)))
        };
        let row = |(level, load): (usize, &Load)| WorkloadRow {
            facet: facet.name.clone(),
            level: facet.levels[level].clone(),
            ratings: load.ratings,
            omitted: omitted[level],
            persons: load.persons,
            mean_score: Stat::or(
                self.scale().score(load.total as f64 / f64::from(load.ratings)),
                Reason::NoRatings,
            ),
            lowest: score(load.lowest()),
            highest: score(load.highest()),
            categories_used: load.categories_used(),
        };
        self.loads(facet).iter().enumerate().map(row).collect()
    }
}

impl Load {
    fn add(&mut self, person: u32, category: u8) {
        self.ratings += 1;
        self.persons += u32::from(self.latest_person.replace(person) != Some(person));
        self.total += u64::from(category);
        self.used[usize::from(category / 64)] |= 1 << (category % 64);
    }

    pub fn uses(&self, category: usize) -> bool {
        self.used[category / 64] >> (category % 64) & 1 == 1
    }

    pub fn categories_used(&self) -> u32 {
        self.used.iter().map(|bits| bits.count_ones()).sum()
    }

    pub fn lowest(&self) -> Option<usize> {
        (0..crate::limits::CATEGORIES).find(|&category| self.uses(category))
    }

    pub fn highest(&self) -> Option<usize> {
        let word = self.used.iter().rposition(|&bits| bits != 0)?;
        Some(64 * word + self.used[word].ilog2() as usize)
    }
}

impl Review {
    /// The tables `usage`, `subsets` and `workload`.
    pub fn tables(&self) -> Tables {
        let usage = Table::of("usage", std::slice::from_ref(&self.usage))
            .column("input", |row| row.input)
            .column("analyzed", |row| row.analyzed)
            .column("omitted", |row| row.omitted)
            .column("repeats_dropped", |row| row.repeats_dropped)
            .column("persons", |row| row.persons)
            .column("raters", |row| row.raters)
            .column("scale", |row| &row.scale)
            .column("categories", |row| row.categories)
            .column("subsets", |_| self.subsets.len())
            .column("linked", |_| self.subsets.len() == 1);
        let subsets = Table::of("subsets", &self.subsets)
            .column("subset", |row| row.subset)
            .column("ratings", |row| row.ratings)
            .column("raters", |row| row.raters.len())
            .column("persons", |row| row.persons.len())
            .column("rater_labels", |row| list(&row.raters))
            .column("person_labels", |row| list(&row.persons));
        let workload = Table::of("workload", &self.workload)
            .column("facet", |row| &row.facet)
            .column("level", |row| &row.level)
            .column("ratings", |row| row.ratings)
            .column("omitted", |row| row.omitted)
            .column("persons", |row| row.persons)
            .column("mean_score", |row| row.mean_score)
            .column("lowest", |row| row.lowest)
            .column("highest", |row| row.highest)
            .column("categories_used", |row| row.categories_used);
        Tables {
            tables: vec![usage.finish(), subsets.finish(), workload.finish()],
            notes: self.notes.clone(),
        }
    }

    /// The table `members`: every rater and person of every subset, one to a row.
    pub fn members(&self) -> Table {
        let mut rows = Vec::new();
        for subset in &self.subsets {
            for (role, labels) in [("rater", &subset.raters), ("person", &subset.persons)] {
                let role = Label::from(role);
                rows.extend(labels.iter().map(|label| (subset.subset, role.clone(), label)));
            }
        }
        let table = Table::of("members", &rows).column("subset", |row| row.0).column("role", |row| &row.1);
        table.column("label", |row| row.2).finish()
    }
}
