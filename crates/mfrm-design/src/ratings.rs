//! Ratings in columns. Every column has one entry per scored rating, in the order of the input.

use crate::{Columns, Covariate, DataError, Facet, FacetId, Factor, Missing, Scale, differences};
use mfrm_table::{Note, Severity};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// Validated ratings. Cloning shares the data, and deserialising validates them again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Ratings {
    design: Arc<Design>,
    categories: Arc<[u8]>,
}

#[derive(Deserialize)]
struct Unchecked {
    design: Design,
    categories: Vec<u8>,
}

/// Everything but the scores, so that simulated scores can share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Design {
    pub columns: Columns,
    pub persons: Facet,
    pub facets: Vec<Facet>,
    pub factors: Vec<Factor>,
    #[serde(default)]
    pub covariates: Vec<Covariate>,
    #[serde(default)]
    pub kept: Vec<Factor>,
    pub scale: Scale,
    #[serde(with = "differences")]
    pub rows: Vec<u32>,
    #[serde(with = "differences")]
    pub lines: Vec<u32>,
    pub omitted: Vec<Omitted>,
    pub repeats: u32,
    #[serde(deserialize_with = "remarks")]
    pub notes: Vec<Note>,
    #[serde(skip)]
    by_person: Index,
}

/// Format 1 did not save the severity, and every note on the input is a remark.
fn remarks<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Note>, D::Error> {
    let mut notes = Vec::<Note>::deserialize(deserializer)?;
    notes.iter_mut().for_each(|note| note.severity = Severity::Remark);
    Ok(notes)
}

/// Built on first use, and no part of what makes ratings equal.
#[derive(Clone, Debug, Default)]
struct Index(OnceLock<ByPerson>);

/// An assigned rating that has no score and was left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Omitted {
    /// Its number among the input's ratings, from 1.
    pub row: u32,
    /// Its line in the file, or zero in anonymized ratings.
    pub line: u32,
    /// The position of its person.
    pub person: u32,
    /// The position of its level in each facet, the rater first.
    pub levels: Vec<u32>,
}

/// The ratings of each person.
#[derive(Clone, Debug)]
pub struct ByPerson {
    starts: Vec<u32>,
    ratings: Vec<u32>,
}

impl Ratings {
    /// Ratings from columns that are already coded, the raters first among `facets`.
    ///
    /// This is the fast way in for simulated ratings. Repeats are not looked for.
    ///
    /// # Errors
    /// The columns differ in length, a code has no label, a label comes twice, or a limit is passed.
    pub fn from_codes(
        persons: Facet,
        facets: Vec<Facet>,
        factors: Vec<Factor>,
        scale: Scale,
        categories: Vec<u8>,
    ) -> Result<Self, DataError> {
        let mut names = facets.iter().map(|facet| facet.name.to_string());
        let mut columns = Columns::new(&persons.name, &names.next().unwrap_or_default(), "score");
        columns.facets.extend(names);
        columns.factors.extend(factors.iter().map(|factor| factor.name.to_string()));
        let lines = (2..).take(categories.len()).collect();
        Unchecked { design: Design::new(columns, persons, facets, factors, scale, lines), categories }
            .try_into()
    }

    pub(crate) fn assemble(design: Design, categories: Vec<u8>) -> Self {
        Self { design: Arc::new(design), categories: categories.into() }
    }

    /// The same design with other scores, one category per scored rating.
    ///
    /// # Panics
    /// The number of categories is not [`len`](Self::len), or one is off the scale.
    #[must_use]
    pub fn with_categories(&self, categories: Vec<u8>) -> Self {
        assert_eq!(categories.len(), self.len(), "one category per rating");
        let highest = categories.iter().copied().max().map_or(0, usize::from);
        assert!(highest < self.scale().categories(), "categories are on the scale");
        Self { design: Arc::clone(&self.design), categories: categories.into() }
    }

    /// The same ratings with these covariates in place of any that they had.
    ///
    /// # Errors
    /// One lacks a finite value or a label for some person, is constant, or passes a limit.
    pub fn with_covariates(&self, covariates: Vec<Covariate>) -> Result<Self, DataError> {
        let mut design = Design { covariates, ..(*self.design).clone() };
        design.name_covariates();
        design.check(&self.categories)?;
        Ok(Self { design: Arc::new(design), categories: Arc::clone(&self.categories) })
    }

    /// The number of scored ratings.
    pub fn len(&self) -> usize {
        self.categories.len()
    }

    /// Whether nothing was scored.
    pub fn is_empty(&self) -> bool {
        self.categories.is_empty()
    }

    /// The column names and rules under which the ratings were read.
    pub fn columns(&self) -> &Columns {
        &self.design.columns
    }

    /// The columns and rules for reading further ratings, such as a late candidate's, onto this scale.
    ///
    /// Factors are not asked for, covariates become kept columns, and ratings with no score are omitted.
    pub fn roster_columns(&self) -> Columns {
        let mut columns = Columns { factors: Vec::new(), sheet: None, ..self.columns().clone() };
        for name in std::mem::take(&mut columns.covariates) {
            let is_kept = columns.keep.iter().any(|kept| crate::text::fold(kept) == crate::text::fold(&name));
            columns.keep.extend((!is_kept && columns.keep.len() < crate::limits::FACETS).then_some(name));
        }
        columns.scale(self.scale().clone()).missing(Missing::Omit)
    }

    /// The persons who were rated.
    pub fn persons(&self) -> &Facet {
        &self.design.persons
    }

    /// The raters.
    pub fn raters(&self) -> &Facet {
        self.facet(FacetId::RATER)
    }

    /// The raters, then the other facets in the order in which they were named.
    pub fn facets(&self) -> &[Facet] {
        &self.design.facets
    }

    /// One facet.
    pub fn facet(&self, facet: FacetId) -> &Facet {
        &self.design.facets[facet.0]
    }

    /// The facet of that name, whatever its case or padding. `rater` always names the raters.
    pub fn find_facet(&self, name: &str) -> Option<FacetId> {
        FacetId::find(self.facets().iter().map(Facet::name), name)
    }

    /// The attributes of persons.
    pub fn factors(&self) -> &[Factor] {
        &self.design.factors
    }

    /// The attributes of persons that predict their ability.
    pub fn covariates(&self) -> &[Covariate] {
        &self.design.covariates
    }

    /// The columns that are carried through to the persons' results.
    pub fn kept(&self) -> &[Factor] {
        &self.design.kept
    }

    /// The ordered categories.
    pub fn scale(&self) -> &Scale {
        &self.design.scale
    }

    /// The category of each rating, counted from 0.
    pub fn categories(&self) -> &[u8] {
        &self.categories
    }

    /// The number of each rating in the input, from 1. Omitted ratings take a number too.
    pub fn rows(&self) -> &[u32] {
        &self.design.rows
    }

    /// The line of the file that holds each rating, or zero in anonymized ratings.
    pub fn lines(&self) -> &[u32] {
        &self.design.lines
    }

    /// The assigned ratings that had no score.
    pub fn omitted(&self) -> &[Omitted] {
        &self.design.omitted
    }

    /// How many ratings of the input repeated an earlier one. [`Columns::repeats`] says what became of them.
    pub fn repeats(&self) -> usize {
        self.design.repeats as usize
    }

    /// What deserves a remark about the input, such as labels that differ only by case.
    pub fn notes(&self) -> &[Note] {
        &self.design.notes
    }

    /// The ratings of each person.
    pub fn by_person(&self) -> &ByPerson {
        self.design.by_person.0.get_or_init(|| ByPerson::new(self.persons()))
    }
}

impl TryFrom<Unchecked> for Ratings {
    type Error = DataError;
    fn try_from(Unchecked { design, categories }: Unchecked) -> Result<Self, DataError> {
        design.check(&categories)?;
        Ok(Self::assemble(design, categories))
    }
}

impl Design {
    /// Saves building the index again. It must be that of the present columns.
    pub fn keep_index(&mut self, by_person: ByPerson) {
        self.by_person = Index(by_person.into());
    }

    /// Makes the columns name the covariates that there are.
    pub fn name_covariates(&mut self) {
        self.columns.covariates =
            self.covariates.iter().map(|covariate| covariate.name.to_string()).collect();
    }

    /// A design with one rating for each of `lines`, and nothing left out.
    pub fn new(
        columns: Columns,
        persons: Facet,
        facets: Vec<Facet>,
        factors: Vec<Factor>,
        scale: Scale,
        lines: Vec<u32>,
    ) -> Self {
        let rows = (1..).take(lines.len()).collect();
        let (omitted, repeats, notes, covariates, kept, by_person) = Default::default();
        Self {
            columns,
            persons,
            facets,
            factors,
            scale,
            rows,
            lines,
            omitted,
            repeats,
            notes,
            covariates,
            kept,
            by_person,
        }
    }
}

impl PartialEq for Index {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl ByPerson {
    pub(crate) fn new(persons: &Facet) -> Self {
        let mut starts = vec![0u32; persons.levels.len() + 1];
        for &person in &persons.codes {
            starts[person as usize + 1] += 1;
        }
        for person in 1..starts.len() {
            starts[person] += starts[person - 1];
        }
        let mut next = starts.clone();
        let mut ratings = vec![0; persons.codes.len()];
        for (rating, &person) in persons.codes.iter().enumerate() {
            ratings[next[person as usize] as usize] = rating as u32;
            next[person as usize] += 1;
        }
        Self { starts, ratings }
    }

    /// The positions of one person's scored ratings, in input order.
    pub fn of(&self, person: usize) -> &[u32] {
        &self.ratings[self.starts[person] as usize..self.starts[person + 1] as usize]
    }

    /// [`of`](Self::of) for each person in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.starts.len() - 1).map(|person| self.of(person))
    }
}
