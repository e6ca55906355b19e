//! What the input's columns mean, and the rules for its scores.

use crate::text::fold;
use crate::{DataError, Scale, limits};
use serde::{Deserialize, Serialize};

/// What the input's columns mean, and the rules for its scores.
///
/// The default is long form, with the columns `person`, `rater` and `score`. Names match whatever their
/// case or padding. Ratings built in memory are always in long form, and ignore `wide`, `markers` and `sheet`.
///
/// ```
/// use mfrm_design::{Columns, Missing};
///
/// let columns = Columns::new("student", "marker", "mark")
///     .facet("task")
///     .scale("1..6:0.5".parse()?)
///     .missing_codes(["99"])
///     .missing(Missing::Omit);
/// assert_eq!(columns.facets, ["task"]);
/// # Ok::<(), mfrm_design::DataError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Data", about = None, long_about = None))]
#[non_exhaustive]
#[must_use]
pub struct Columns {
    /// The column of persons; names match whatever their case or padding.
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", default_value_t = Self::default().person))]
    pub person: String,
    /// The column of raters.
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", default_value_t = Self::default().rater))]
    pub rater: String,
    /// The column of scores.
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", default_value_t = Self::default().score))]
    pub score: String,
    /// Columns of fixed facets, such as task or criterion. A column is never a facet just for being present.
    #[serde(alias = "facet")]
    #[cfg_attr(feature = "clap", arg(long = "facet", value_name = "A,B", value_delimiter = ','))]
    pub facets: Vec<String>,
    /// Columns of person attributes, for group means, DIF and bias.
    #[serde(alias = "factor")]
    #[cfg_attr(feature = "clap", arg(long = "factor", value_name = "A,B", value_delimiter = ','))]
    pub factors: Vec<String>,
    /// Columns of person attributes that predict ability: numbers, or categories such as a school. They may be factors too.
    #[serde(alias = "covariate")]
    #[cfg_attr(feature = "clap", arg(long = "covariate", value_name = "A,B", value_delimiter = ','))]
    pub covariates: Vec<String>,
    /// Columns to carry through to the persons' results, such as a name or a class. They may have another role too.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub keep: Vec<String>,
    /// The ordered categories, like 0..4, 1..6:0.5 or poor,fair,good. By default they are read from the scores.
    #[cfg_attr(feature = "clap", arg(long, allow_hyphen_values = true))]
    pub scale: Option<Scale>,
    /// What marks a missing score, besides an empty cell, NA, N/A and a full stop.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub missing_codes: Vec<String>,
    /// What to do with an assigned rating that has no score.
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", value_enum, default_value_t))]
    pub missing: Missing,
    /// What to do with rows that agree in person, rater and every facet.
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", value_enum, default_value_t))]
    pub repeats: Repeats,
    /// Columns of scores whose headers are the levels of NAME: a facet, the rater or the person.
    /// FIRST..LAST is a range of columns.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME=COL,COL"))]
    pub wide: Option<Wide>,
    /// Columns that each hold a rater, followed by that rater's scores; a wide NAME alone names their facet.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub markers: Vec<String>,
    /// The sheet of a workbook. By default it is the first.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,
}

/// Columns of scores whose headers are the levels of a facet, or the raters, or the persons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wide {
    /// What the headers are levels of.
    pub name: String,
    /// The columns. `FIRST..LAST` stands for a range of them.
    pub columns: Vec<String>,
}

/// What to do with an assigned rating that has no score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Missing {
    /// Refuse the input, naming the lines.
    #[default]
    Fail,
    /// Leave the rating out, and keep a record of it.
    Omit,
}

/// What to do with scored ratings that agree in person, rater and every facet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Repeats {
    /// Refuse the input, naming the lines.
    #[default]
    Fail,
    /// Count each as a rating of its own.
    Keep,
    /// Keep the first.
    First,
    /// Keep the last.
    Last,
}

impl From<&str> for Wide {
    /// From `NAME=COL,COL`, or a name alone.
    fn from(text: &str) -> Self {
        match text.split_once('=') {
            Some((name, listed)) => {
                Self { name: name.into(), columns: listed.split(',').map(Into::into).collect() }
            }
            None => Self { name: text.into(), columns: Vec::new() },
        }
    }
}

impl Default for Columns {
    fn default() -> Self {
        Self::new("person", "rater", "score")
    }
}

impl Columns {
    /// The same, less any headers that are persons' labels.
    pub fn without_person_labels(&self) -> Self {
        Self {
            wide: self.wide.clone().filter(|wide| !crate::text::names_persons(&wide.name, &self.person)),
            ..self.clone()
        }
    }

    /// Long form, with these columns of persons, raters and scores.
    pub fn new(person: &str, rater: &str, score: &str) -> Self {
        Self {
            person: person.into(),
            rater: rater.into(),
            score: score.into(),
            facets: Vec::new(),
            factors: Vec::new(),
            covariates: Vec::new(),
            keep: Vec::new(),
            scale: None,
            missing_codes: Vec::new(),
            missing: Missing::default(),
            repeats: Repeats::default(),
            wide: None,
            markers: Vec::new(),
            sheet: None,
        }
    }

    /// Adds a fixed facet.
    pub fn facet(mut self, column: &str) -> Self {
        self.facets.push(column.into());
        self
    }

    /// Adds an attribute of persons.
    pub fn factor(mut self, column: &str) -> Self {
        self.factors.push(column.into());
        self
    }

    /// Adds an attribute of persons that predicts their ability.
    pub fn covariate(mut self, column: &str) -> Self {
        self.covariates.push(column.into());
        self
    }

    /// Adds a column to carry through to the persons' results.
    pub fn keep(mut self, column: &str) -> Self {
        self.keep.push(column.into());
        self
    }

    /// Declares the ordered categories.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Adds to what marks a missing score, in any letter case.
    pub fn missing_codes(mut self, codes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.missing_codes.extend(codes.into_iter().map(Into::into));
        self
    }

    /// Says what to do with an assigned rating that has no score.
    pub fn missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    /// Says what to do with repeated ratings.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// Says that `columns` hold scores, and that their headers are the levels of `name`: the rater column's
    /// name, the person column's name, or a facet. With [`markers`](Self::markers), give no columns.
    pub fn wide(self, name: &str, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&column| column.into()).collect();
        Self { wide: Some(Wide { name: name.into(), columns }), ..self }
    }

    /// Says that each of these columns holds a rater, and is followed by that rater's scores.
    pub fn markers(self, columns: &[&str]) -> Self {
        Self { markers: columns.iter().map(|&column| column.into()).collect(), ..self }
    }

    /// Chooses the sheet of a workbook.
    pub fn sheet(self, name: &str) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// The names of the columns of labels: the person, the rater, the facets, the factors, the covariates, then
    /// those to keep.
    pub fn labels(&self) -> impl Iterator<Item = &String> {
        [&self.person, &self.rater]
            .into_iter()
            .chain(&self.facets)
            .chain(&self.factors)
            .chain(&self.covariates)
            .chain(&self.keep)
    }

    /// Checks the options before anything is read.
    ///
    /// # Errors
    /// A name is empty or has two roles, or there are too many facets, factors, covariates or kept columns.
    pub fn check(&self) -> Result<(), DataError> {
        let found = self.facets.len().max(self.factors.len()).max(self.covariates.len()).max(self.keep.len());
        if found > limits::FACETS {
            return Err(DataError::TooManyFacets { found });
        }
        for attributes in [&self.factors, &self.covariates] {
            check_names(self.labels().take(2 + self.facets.len()).chain(attributes).chain([&self.score]))?;
        }
        check_names(self.keep.iter())
    }
}

fn check_names<'a>(names: impl Iterator<Item = &'a String>) -> Result<(), DataError> {
    let mut seen = Vec::new();
    for name in names {
        let folded = fold(name);
        if folded.is_empty() {
            return Err(DataError::EmptyName);
        }
        if seen.contains(&folded) {
            return Err(DataError::TwoRoles { column: name.clone() });
        }
        seen.push(folded);
    }
    Ok(())
}
