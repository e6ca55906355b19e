//! Ratings in columns. Every column has one entry per scored rating, in the order of the input.

use crate::{Facet, FacetId, Factor, Scale};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// Validated ratings. Cloning shares the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ratings {
    design: Arc<Design>,
    categories: Arc<[u8]>,
}

/// Everything but the scores, so that simulated scores can share it.
#[derive(Debug, Serialize, Deserialize)]
struct Design {
    persons: Facet,
    facets: Vec<Facet>,
    factors: Vec<Factor>,
    scale: Scale,
    rows: Vec<u32>,
    lines: Vec<u32>,
    omitted: Vec<Omitted>,
    notes: Vec<String>,
    #[serde(skip)]
    by_person: OnceLock<ByPerson>,
}

/// An assigned rating that has no score and was left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Omitted {
    /// Its number among the input's ratings, from 1.
    pub row: u32,
    /// Its line in the file.
    pub line: u32,
    /// The position of its person.
    pub person: u32,
    /// The position of its level in each facet, the rater first.
    pub levels: Vec<u32>,
}

/// The ratings of each person.
#[derive(Debug)]
pub struct ByPerson {
    starts: Vec<u32>,
    ratings: Vec<u32>,
}

impl Ratings {
    /// Ratings from columns that are already coded, the raters first among `facets`.
    pub fn from_codes(
        persons: Facet,
        facets: Vec<Facet>,
        factors: Vec<Factor>,
        scale: Scale,
        categories: Vec<u8>,
    ) -> Self {
        let rows: Vec<u32> = (1..=categories.len() as u32).collect();
        let lines = rows.iter().map(|row| row + 1).collect();
        let (omitted, notes, by_person) = Default::default();
        let design = Design { persons, facets, factors, scale, rows, lines, omitted, notes, by_person };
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

    /// The number of scored ratings.
    pub fn len(&self) -> usize {
        self.categories.len()
    }

    /// Whether nothing was scored.
    pub fn is_empty(&self) -> bool {
        self.categories.is_empty()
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
        let name = name.trim().to_lowercase();
        let named = self.facets().iter().position(|facet| facet.name.to_lowercase() == name);
        named.map(FacetId).or((name == "rater").then_some(FacetId::RATER))
    }

    /// The attributes of persons.
    pub fn factors(&self) -> &[Factor] {
        &self.design.factors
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

    /// The line of the file that holds each rating.
    pub fn lines(&self) -> &[u32] {
        &self.design.lines
    }

    /// The assigned ratings that had no score.
    pub fn omitted(&self) -> &[Omitted] {
        &self.design.omitted
    }

    /// What deserves a remark about the input, such as labels that differ only by case.
    pub fn notes(&self) -> &[String] {
        &self.design.notes
    }

    /// The ratings of each person.
    pub fn by_person(&self) -> &ByPerson {
        self.design.by_person.get_or_init(|| ByPerson::new(self.persons()))
    }
}

impl ByPerson {
    fn new(persons: &Facet) -> Self {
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
