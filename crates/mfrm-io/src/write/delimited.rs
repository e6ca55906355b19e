//! Tables and ratings as CSV.

use super::{BUFFER_BYTES, Digits};
use crate::formula::guard;
use mfrm_design::text::fold;
use mfrm_design::{Covariate, CovariateValues, Ratings};
use mfrm_table::{Cell, Table};
use std::io::{self, Write};

/// Writes one table as CSV, at full precision.
///
/// An unavailable number is empty. Text that a spreadsheet would run as a formula gets a leading apostrophe.
///
/// # Errors
/// Writing fails.
pub fn write_csv(out: impl Write, table: &Table) -> io::Result<()> {
    let mut csv = Csv::new(out);
    table.columns().iter().try_for_each(|column| csv.text(&column.name))?;
    csv.end_row()?;
    for row in 0..table.len() {
        table.columns().iter().try_for_each(|column| csv.cell(&column.cells[row]))?;
        csv.end_row()?;
    }
    csv.writer.flush()
}

/// Writes ratings as a long CSV: person, rater, facets, factors, covariates and score. An omitted rating keeps its place,
/// with an empty score.
///
/// # Errors
/// Writing fails.
pub fn write_ratings(out: impl Write, ratings: &Ratings) -> io::Result<()> {
    let mut csv = Csv::new(out);
    let columns = ratings.columns();
    let is_factor = |name: &str| columns.factors.iter().any(|factor| fold(factor) == fold(name));
    let covariates: Vec<&Covariate> =
        ratings.covariates().iter().filter(|own| !is_factor(&own.name)).collect();
    let names = columns.labels().take(2 + columns.facets.len() + columns.factors.len()).map(String::as_str);
    names
        .chain(covariates.iter().map(|own| &*own.name))
        .chain([&*columns.score])
        .try_for_each(|name| csv.text(name))?;
    csv.end_row()?;
    let scores: Vec<Cell> =
        (0..ratings.scale().categories()).map(|category| ratings.scale().cell(category)).collect();
    let mut omitted = ratings.omitted().iter().peekable();
    for rating in 0..=ratings.len() {
        let row = ratings.rows().get(rating);
        while let Some(gap) = omitted.next_if(|gap| row.is_none_or(|&row| gap.row < row)) {
            csv.rating(ratings, &covariates, gap.person, gap.levels.iter().copied(), &Cell::Empty)?;
        }
        if let Some(&category) = ratings.categories().get(rating) {
            let levels = ratings.facets().iter().map(|facet| facet.codes()[rating]);
            csv.rating(
                ratings,
                &covariates,
                ratings.persons().codes()[rating],
                levels,
                &scores[usize::from(category)],
            )?;
        }
    }
    csv.writer.flush()
}

struct Csv<W: Write> {
    writer: csv::Writer<W>,
    digits: Digits,
}

impl<W: Write> Csv<W> {
    fn new(out: W) -> Self {
        Self {
            writer: csv::WriterBuilder::new().buffer_capacity(BUFFER_BYTES).from_writer(out),
            digits: Digits::default(),
        }
    }

    fn rating(
        &mut self,
        ratings: &Ratings,
        covariates: &[&Covariate],
        person: u32,
        levels: impl Iterator<Item = u32>,
        score: &Cell,
    ) -> io::Result<()> {
        self.text(&ratings.persons().levels()[person as usize])?;
        for (facet, level) in ratings.facets().iter().zip(levels) {
            self.text(&facet.levels()[level as usize])?;
        }
        for factor in ratings.factors() {
            self.text(factor.codes()[person as usize].map_or("", |level| &factor.levels()[level as usize]))?;
        }
        for covariate in covariates {
            match &covariate.values {
                CovariateValues::Numeric(numbers) => self.cell(&numbers[person as usize].into())?,
                CovariateValues::Categorical { levels, codes } => {
                    self.text(&levels[codes[person as usize] as usize])?
                }
            }
        }
        self.cell(score)?;
        self.end_row()
    }

    fn cell(&mut self, cell: &Cell) -> io::Result<()> {
        let text = match cell {
            Cell::Text(text) => return self.text(text),
            Cell::Empty | Cell::Unavailable(_) => "",
            Cell::Bool(true) => "true",
            Cell::Bool(false) => "false",
            Cell::Integer(value) => self.digits.integer(*value),
            Cell::Number(value) => self.digits.number(*value),
        };
        self.writer.write_field(text).map_err(cause)
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        self.writer.write_field(&*guard(text)).map_err(cause)
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&str>).map_err(cause)
    }
}

/// The csv crate's own conversion hides the kind of error, and with it a closed pipe.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
