//! The DATA options, shared by every command that reads ratings.

use crate::output;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mfrm::ratings::{Missing, Repeats};
use mfrm::{Columns, Ratings, Scale};
use std::path::Path;

#[derive(clap::Args)]
#[command(next_help_heading = "Data", about = None, long_about = None)]
pub struct DataArgs {
    /// The column of persons; names match whatever their case or padding
    #[arg(long, value_name = "COLUMN", default_value = "person")]
    person: String,
    /// The column of raters
    #[arg(long, value_name = "COLUMN", default_value = "rater")]
    rater: String,
    /// The column of scores
    #[arg(long, value_name = "COLUMN", default_value = "score")]
    score: String,
    /// Columns of fixed facets, such as task or criterion
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    facet: Vec<String>,
    /// Columns of person attributes, for group means, DIF and bias
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    factor: Vec<String>,
    /// Columns to carry through to the persons' results, such as a name or a class
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    keep: Vec<String>,
    /// Columns of scores whose headers are the levels of NAME: a facet, the rater or the person.
    /// FIRST..LAST is a range of columns
    #[arg(long, value_name = "NAME=COL,COL")]
    wide: Option<String>,
    /// Columns that each hold a rater, followed by that rater's scores; --wide NAME names the facet
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    markers: Vec<String>,
    /// The ordered categories, like 0..4, 1..6:0.5 or poor,fair,good [default: from the scores]
    #[arg(long, allow_hyphen_values = true)]
    scale: Option<Scale>,
    /// What marks a missing score, besides an empty cell, NA, N/A and a full stop
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    missing_codes: Vec<String>,
    /// What to do with an assigned rating that has no score
    #[arg(long, value_name = "RULE", default_value = "fail")]
    #[arg(value_parser = choice(&[("fail", Missing::Fail), ("omit", Missing::Omit)]))]
    missing: Missing,
    /// What to do with rows that agree in person, rater and every facet
    #[arg(long, value_name = "RULE", default_value = "fail")]
    #[arg(value_parser = choice(&[
        ("fail", Repeats::Fail), ("keep", Repeats::Keep), ("first", Repeats::First), ("last", Repeats::Last),
    ]))]
    repeats: Repeats,
    /// The sheet of a workbook [default: the first]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl DataArgs {
    /// Reads the ratings, and says on standard error what was read.
    pub fn read(&self, file: &Path) -> mfrm::Result<Ratings> {
        let ratings = mfrm::read(file, &self.columns())?;
        output::say(&ratings.describe());
        ratings.notes().iter().for_each(|note| output::note(note));
        Ok(ratings)
    }

    /// Adds these columns to the factors, unless they are there.
    pub fn keep_factors(&mut self, names: &[String]) {
        for name in names {
            if !self.factor.iter().any(|kept| kept.trim().eq_ignore_ascii_case(name.trim())) {
                self.factor.push(name.clone());
            }
        }
    }

    pub fn columns(&self) -> Columns {
        let mut columns = Columns::new(&self.person, &self.rater, &self.score)
            .missing_codes(&self.missing_codes)
            .missing(self.missing)
            .repeats(self.repeats);
        columns.facets.clone_from(&self.facet);
        columns.factors.clone_from(&self.factor);
        columns.keep.clone_from(&self.keep);
        columns.markers.clone_from(&self.markers);
        columns.scale.clone_from(&self.scale);
        columns.sheet.clone_from(&self.sheet);
        let Some(wide) = &self.wide else { return columns };
        match wide.split_once('=') {
            Some((name, listed)) => columns.wide(name, &listed.split(',').collect::<Vec<_>>()),
            None => columns.wide(wide, &[]),
        }
    }
}

/// Parses one of these words into a value of the library, which knows nothing of clap.
pub fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0))
        .map(|word| choices.iter().find(|choice| choice.0 == word).expect("clap passes only these words").1)
}
