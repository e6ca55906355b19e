//! Reading ratings.

use crate::{Columns, Ratings, Result};
use std::io::Read;
use std::path::Path;

/// Reads ratings from a CSV or TSV file or a workbook, in long or wide form. The path `-` is standard input.
///
/// ```no_run
/// let ratings = mfrm::read("essays.csv", &mfrm::Columns::new("student", "marker", "score").facet("task"))?;
/// eprintln!("{}", ratings.describe());
/// # Ok::<(), mfrm::Error>(())
/// ```
///
/// # Errors
/// The file cannot be read, a column is not found, or the ratings are refused.
pub fn read(path: impl AsRef<Path>, columns: &Columns) -> Result<Ratings> {
    Ok(mfrm_io::read(path, columns)?)
}

/// As [`read`], from a stream or from bytes in memory.
///
/// ```
/// let file = "person,R1,R2\nAna,2,1\nBen,0,1\n";
/// let ratings = mfrm::read_from(file.as_bytes(), &mfrm::Columns::default().wide("rater", &["R1..R2"]))?;
/// assert_eq!(ratings.categories(), [2, 1, 0, 1]);
/// # Ok::<(), mfrm::Error>(())
/// ```
///
/// # Errors
/// As [`read`].
pub fn read_from(input: impl Read, columns: &Columns) -> Result<Ratings> {
    Ok(mfrm_io::read_from(input, columns)?)
}

/// Reads further ratings, such as a late candidate's, with the column names and the scale of `calibrated`.
///
/// The file may be in long form or laid out as the first one was. A person may have no scores.
///
/// # Errors
/// As [`read`].
pub fn read_roster(path: impl AsRef<Path>, calibrated: &Ratings) -> Result<Ratings> {
    Ok(mfrm_io::read_roster(path, &calibrated.roster_columns(), &crate::Observer::default())?)
}
