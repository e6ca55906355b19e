//! The one path from labels and scores, in a file or in memory, to validated [`Ratings`].

use crate::levels::Levels;
use crate::ratings::Design;
use crate::scores::{self, Written};
use crate::text::{is_formula_error, trim};
use crate::{
    ByPerson, Columns, Covariate, Culprits, DataError, Facet, Factor, Omitted, Origin, Ratings, covariate,
    limits, repeats,
};
use mfrm_table::{Label, Note};
use std::fmt::Display;

/// A column with this many spellings is not one of scores, so reading stops early.
const MOST_SPELLINGS: usize = 10 * limits::CATEGORIES;

/// Takes ratings one at a time, and validates them together. [`Ratings::builder`] starts one.
///
/// It checks that the input is well formed, not that it is enough to fit a model: one rating will do, and
/// so will omitted ratings alone when the scale is declared.
#[derive(Debug)]
pub struct RatingsBuilder {
    columns: Columns,
    origin: Origin,
    /// The persons, the raters, then the other facets.
    facets: Vec<OpenFacet>,
    /// The factors, the covariates, then the kept columns.
    factors: Vec<OpenFactor>,
    spellings: Levels,
    scores: Vec<u16>,
    lines: Vec<u32>,
    /// The column of each score, up to the last change of column. In long form that is one entry.
    score_columns: Vec<u32>,
    notes: Vec<Note>,
}

#[derive(Debug)]
struct OpenFacet {
    name: Label,
    levels: Levels,
    codes: Vec<u32>,
    blanks: Culprits,
    latest_blank: Option<u32>,
}

#[derive(Debug)]
struct OpenFactor {
    name: Label,
    role: Role,
    levels: Levels,
    /// For each person, their level and the line that first gave it.
    given: Vec<Option<(u32, u32)>>,
}

/// What a column with one value for each person is for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Factor,
    Covariate,
    Kept,
}

impl Ratings {
    /// Starts ratings with these columns and rules.
    ///
    /// # Errors
    /// As [`Columns::check`].
    pub fn builder(columns: &Columns) -> Result<RatingsBuilder, DataError> {
        columns.check()?;
        let facet = |name: &String| {
            let (levels, codes, blanks, latest_blank) = Default::default();
            OpenFacet { name: trim(name).into(), levels, codes, blanks, latest_blank }
        };
        let roles = [
            (&columns.factors, Role::Factor),
            (&columns.covariates, Role::Covariate),
            (&columns.keep, Role::Kept),
        ];
        let factors = roles.into_iter().flat_map(|(names, role)| {
            names.iter().map(move |name| OpenFactor {
                name: trim(name).into(),
                role,
                levels: Levels::default(),
                given: Vec::new(),
            })
        });
        Ok(RatingsBuilder {
            facets: columns.labels().take(2 + columns.facets.len()).map(facet).collect(),
            factors: factors.collect(),
            columns: columns.clone(),
            origin: Origin::Memory,
            spellings: Levels::default(),
            scores: Vec::new(),
            lines: Vec::new(),
            score_columns: Vec::new(),
            notes: Vec::new(),
        })
    }
}

impl RatingsBuilder {
    /// Adds a rating. `labels` are its facet levels, its factor levels, its covariates and its kept values, in the
    /// order of the [`Columns`]. The score is a number, a word of the scale, or a missing code such as `""`.
    ///
    /// # Errors
    /// As [`push_at`](Self::push_at).
    pub fn push(
        &mut self,
        person: &str,
        rater: &str,
        labels: &[&str],
        score: impl Display,
    ) -> Result<(), DataError> {
        let row = self.lines.len() as u32 + 1;
        let (found, expected) = (labels.len(), self.facets.len() + self.factors.len() - 2);
        if found != expected {
            return Err(DataError::WrongWidth { place: self.origin.line(row), found, expected });
        }
        let label = |position: usize| match position {
            0 => person,
            1 => rater,
            _ => labels[position - 2],
        };
        self.push_at(row, 0, label, &score.to_string())
    }

    /// Says what kind of input the lines and columns of [`push_at`](Self::push_at) refer to.
    pub fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }

    /// Adds a remark about the input, which must not name a person.
    pub fn note(&mut self, note: Note) {
        self.notes.push(note);
    }

    /// Adds a rating whose score stands at this line and column of a file. `label` gives the text for each
    /// position in [`Columns::labels`].
    ///
    /// # Errors
    /// A limit is passed, or a factor, covariate or kept column changes within a person. Other faults wait for
    /// [`finish`](Self::finish), which reports them together.
    #[inline]
    pub fn push_at<'a>(
        &mut self,
        line: u32,
        column: u32,
        label: impl Fn(usize) -> &'a str,
        score: &str,
    ) -> Result<(), DataError> {
        if self.lines.len() == limits::RATINGS {
            return Err(DataError::TooManyRatings);
        }
        let spelling = self.spellings.code(trim(score));
        self.scores.push(spelling.min(MOST_SPELLINGS as u32) as u16);
        if self.score_columns.last() != Some(&column) {
            self.score_columns.resize(self.lines.len(), self.score_columns.last().copied().unwrap_or(column));
            self.score_columns.push(column);
        }
        self.lines.push(line);
        for (position, facet) in self.facets.iter_mut().enumerate() {
            facet.push(trim(label(position)), line, &self.origin);
        }
        self.check_limits()?;
        for factor in 0..self.factors.len() {
            self.give_factor(factor, trim(label(self.facets.len() + factor)), line)?;
        }
        Ok(())
    }

    #[inline]
    fn check_limits(&self) -> Result<(), DataError> {
        if self.spellings.labels.len() > MOST_SPELLINGS {
            return Err(scores::too_many(&self.spellings.labels));
        }
        match self.facets[1..].iter().find(|facet| facet.levels.labels.len() > limits::LEVELS) {
            Some(facet) => Err(DataError::TooManyLevels { column: facet.name.clone() }),
            None => Ok(()),
        }
    }

    fn give_factor(&mut self, factor: usize, label: &str, line: u32) -> Result<(), DataError> {
        let (persons, factor) = (&self.facets[0], &mut self.factors[factor]);
        let person = persons.codes[persons.codes.len() - 1] as usize;
        factor.given.resize(persons.levels.labels.len(), None);
        let is_covariate = factor.role == Role::Covariate;
        if label.is_empty()
            || persons.latest_blank == Some(line)
            || is_covariate && covariate::is_missing(label)
        {
            return Ok(());
        }
        let level = factor.levels.code(label);
        if level as usize >= limits::LEVELS && factor.role == Role::Factor {
            return Err(DataError::TooManyLevels { column: factor.name.clone() });
        }
        let (first_level, first_line) = *factor.given[person].get_or_insert((level, line));
        if first_level == level
            || is_covariate && covariate::are_one_number(&factor.levels.labels[first_level as usize], label)
        {
            return Ok(());
        }
        let (column, person) = (factor.name.clone(), persons.levels.labels[person].clone());
        let labels = [first_level, level].map(|level| factor.levels.labels[level as usize].clone());
        let places = Box::new([first_line, line].map(|line| self.origin.line(line)));
        Err(match factor.role {
            Role::Kept => DataError::KeptVaries { column, person, labels, places },
            Role::Covariate => DataError::CovariateVaries { covariate: column, person, labels, places },
            Role::Factor => DataError::FactorVaries { factor: column, person, labels, places },
        })
    }

    /// Validates the ratings.
    ///
    /// # Errors
    /// There are no ratings; a label is blank; a score is missing, stray or off the scale; a covariate is unusable; or
    /// ratings repeat.
    pub fn finish(self) -> Result<Ratings, DataError> {
        self.check_limits()?;
        let Self { columns, origin, facets, factors, spellings, scores, lines, score_columns, notes } = self;
        if lines.is_empty() {
            return Err(DataError::NoRatings);
        }
        let place =
            |rating: usize| origin.place(lines[rating], score_columns[rating.min(score_columns.len() - 1)]);
        let mut problems: Vec<DataError> = facets.iter().filter_map(OpenFacet::blank_error).collect();
        let written = Written { spellings: &spellings.labels, codes: &scores, place: &place };
        let reading = written.read(&columns, &mut problems);
        DataError::gather(problems)?;
        let reading = reading.expect("scores that have no problems have a reading");
        let categories: Vec<Option<u8>> =
            scores.iter().map(|&code| reading.categories[usize::from(code)]).collect();

        let mut facets = facets.into_iter().map(OpenFacet::close);
        let (persons, positions) = facets.next().expect("the persons come first");
        let facets: Vec<Facet> = facets.map(|(facet, _)| facet).collect();
        let by_person = ByPerson::new(&persons);
        let (open, (mut factors, mut covariates, mut kept, mut problems)) =
            (factors, <(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default());
        for column in open {
            match column.role {
                Role::Factor => factors.push(column.close(&positions)),
                Role::Kept => kept.push(column.close(&positions)),
                Role::Covariate => {
                    let mut given_at: Vec<u32> = by_person.iter().map(|own| lines[own[0] as usize]).collect();
                    for (given, &person) in column.given.iter().zip(&positions) {
                        given.iter().for_each(|&(_, line)| given_at[person as usize] = line);
                    }
                    match Covariate::read(column.close(&positions), &persons.levels, |person| {
                        origin.line(given_at[person])
                    }) {
                        Ok(covariate) => covariates.push(covariate),
                        Err(problem) => problems.push(problem),
                    }
                }
            }
        }
        DataError::gather(problems)?;
        let repeats = repeats::settle(&by_person, &facets, &categories, columns.repeats, &place)?;

        let mut design = Design::new(columns, persons, facets, factors, reading.scale, lines);
        (design.covariates, design.kept, design.notes) = (covariates, kept, notes);
        design.repeats = repeats.count as u32;
        let categories = design.leave_out(&categories, &repeats.dropped);
        if design.lines.len() == scores.len() {
            design.keep_index(by_person);
        }
        design.add_notes();
        Ok(Ratings::assemble(design, categories))
    }
}

impl OpenFacet {
    #[inline]
    fn push(&mut self, label: &str, line: u32, origin: &Origin) {
        if (label.is_empty() || is_formula_error(label)) && self.latest_blank.replace(line) != Some(line) {
            self.blanks.add(|| origin.line(line), label);
        }
        self.codes.push(self.levels.code(label));
    }

    fn blank_error(&self) -> Option<DataError> {
        (self.blanks.count > 0)
            .then(|| DataError::BlankLabel { column: self.name.clone(), culprits: self.blanks.clone() })
    }

    /// The facet, and the position that each code of the open facet now has.
    fn close(mut self) -> (Facet, Vec<u32>) {
        let (levels, positions) = self.levels.into_sorted();
        self.codes.iter_mut().for_each(|code| *code = positions[*code as usize]);
        (Facet::new(&self.name, levels, self.codes), positions)
    }
}

impl OpenFactor {
    fn close(self, person_positions: &[u32]) -> Factor {
        let (levels, positions) = self.levels.into_sorted();
        let mut codes = vec![None; person_positions.len()];
        for (given, &person) in self.given.iter().zip(person_positions) {
            codes[person as usize] = given.map(|(level, _)| positions[level as usize]);
        }
        Factor::new(&self.name, levels, codes)
    }
}

impl Design {
    /// Records the ratings that have no category as omitted, removes them and the dropped repeats from every
    /// column, and returns the categories of the rest.
    fn leave_out(&mut self, categories: &[Option<u8>], dropped: &[u32]) -> Vec<u8> {
        for rating in (0..categories.len()).filter(|&rating| categories[rating].is_none()) {
            self.omitted.push(Omitted {
                row: self.rows[rating],
                line: self.lines[rating],
                person: self.persons.codes[rating],
                levels: self.facets.iter().map(|facet| facet.codes[rating]).collect(),
            });
        }
        if self.omitted.is_empty() && dropped.is_empty() {
            return categories.iter().map(|category| category.unwrap_or_default()).collect();
        }
        let mut kept = categories.to_vec();
        dropped.iter().for_each(|&rating| kept[rating as usize] = None);
        let codes = self.facets.iter_mut().map(|facet| &mut facet.codes);
        for column in codes.chain([&mut self.persons.codes, &mut self.rows, &mut self.lines]) {
            let mut kept = kept.iter();
            column.retain(|_| kept.next().is_some_and(Option::is_some));
        }
        kept.into_iter().flatten().collect()
    }
}
