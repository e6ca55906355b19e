//! Any small table, as named columns of text.

use super::grid::{Grid, field};
use super::source;
use crate::error::about;
use crate::{FileError, Problem};
use mfrm_design::text::{fold, parse_number};
use mfrm_design::{Culprits, Origin, is_blank_score};
use mfrm_table::{Label, Observer};
use std::io::Read;
use std::path::{Path, PathBuf};

/// A small table, such as anchors or abilities, read as ratings are: from any delimiter, encoding or
/// workbook, below any titles. Values are trimmed, and lose the apostrophe that guards a formula.
///
/// ```
/// let sheet = mfrm_io::Sheet::read_from("Level;Estimate\nR1;0,5\n\nR2;\n".as_bytes(), &["level"])?;
/// assert_eq!(&*sheet.column("level").unwrap()[1], "R2");
/// assert_eq!(sheet.numbers("estimate")?, Some(vec![Some(0.5), None]));
/// assert_eq!(sheet.lines(), [2, 4]);
/// # Ok::<(), mfrm_io::FileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sheet {
    path: Option<PathBuf>,
    origin: Origin,
    header: Vec<Label>,
    columns: Vec<Vec<Label>>,
    lines: Vec<u32>,
}

impl Sheet {
    /// Reads a file, the first sheet of a workbook, or standard input for `-`. The header is the row that
    /// holds the `required` names, so give at least one: with none, it and the delimiter are guessed.
    ///
    /// # Errors
    /// The file cannot be read, or a required column is absent or comes twice.
    pub fn read(path: impl AsRef<Path>, required: &[&str]) -> Result<Self, FileError> {
        let path = path.as_ref();
        Ok(about(path, || Self::parse(&source::read_table(path)?, required))?.of_file(path))
    }

    /// As [`read`](Self::read), from a stream or from bytes in memory.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn read_from(input: impl Read, required: &[&str]) -> Result<Self, FileError> {
        Self::parse(&source::read_rest(input, Vec::new())?, required)
    }

    pub(super) fn of_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub(super) fn parse(bytes: &[u8], required: &[&str]) -> Result<Self, FileError> {
        let grid = Grid::new(bytes, None, required, &Observer::default())?;
        required.iter().try_for_each(|name| grid.column(name, "").map(drop))?;
        let (mut columns, mut lines) = (vec![Vec::new(); grid.header().len()], Vec::new());
        grid.rows(|line, record| {
            lines.push(line);
            for (column, values) in columns.iter_mut().enumerate() {
                let (text, above): (_, Option<&Label>) = (field(record, column), values.last());
                values.push(above.filter(|above| &***above == text).cloned().unwrap_or_else(|| text.into()));
            }
            Ok(())
        })?;
        Ok(Self { path: None, origin: grid.origin(), header: grid.header().to_vec(), columns, lines })
    }

    /// The names of the columns.
    pub fn header(&self) -> &[Label] {
        &self.header
    }

    /// The line of each row. Empty rows are not counted as rows.
    pub fn lines(&self) -> &[u32] {
        &self.lines
    }

    /// The values of the column of this name, whatever its case or padding, if there is one.
    pub fn column(&self, name: &str) -> Option<&[Label]> {
        Some(&self.columns[self.position(name)?])
    }

    /// The numbers of the column of this name, if there is one. An empty or `NA` cell has no number.
    ///
    /// # Errors
    /// A value is not a finite number.
    pub fn numbers(&self, name: &str) -> Result<Option<Vec<Option<f64>>>, FileError> {
        let Some(position) = self.position(name) else { return Ok(None) };
        let mut culprits = Culprits::default();
        let mut number = |(text, &line): (&Label, _)| {
            let number = parse_number(text);
            if number.is_none() && !is_blank_score(text) {
                culprits.add(|| self.origin.place(line, position as u32), text);
            }
            number
        };
        let numbers = self.columns[position].iter().zip(&self.lines).map(&mut number).collect();
        match culprits.count {
            0 => Ok(Some(numbers)),
            _ => Err(FileError::from(Problem::NotNumbers { column: name.into(), culprits })
                .at(self.path.as_deref())),
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        let name = fold(name);
        self.header.iter().position(|header| fold(header) == name)
    }
}
