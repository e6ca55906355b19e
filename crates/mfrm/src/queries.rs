//! Reading the ratings to predict.

use crate::fit::Calibrated;
use crate::io::Sheet;
use crate::scoring::{Query, Raters};
use crate::{Label, Result};
use mfrm_design::text::parse_number;
use std::path::Path;

/// Reads one [`Query`] from each row of a file. The path `-` is standard input.
///
/// The file has a column for each facet of the fit, under the same name. New raters need no column.
/// `ability` names the column of abilities, in logits, or else is one number for every row.
///
/// # Errors
/// The file cannot be read, a column is not found, or an ability is not a number.
pub fn read_queries(
    path: impl AsRef<Path>,
    fit: &impl Calibrated,
    ability: &str,
    raters: Raters,
) -> Result<Vec<Query>> {
    let predictor = fit.predictor()?;
    let names: Vec<&str> = predictor.parameters.facets.iter().map(|facet| &*facet.name).collect();
    let common = parse_number(ability);
    let mut required = names[usize::from(raters == Raters::New)..].to_vec();
    required.extend(common.is_none().then_some(ability));
    let sheet = Sheet::read(path, &required)?;
    let abilities = sheet.numbers(ability)?;
    let columns: Vec<Option<&[Label]>> = names.iter().map(|name| sheet.column(name)).collect();
    let query = |(row, &line): (usize, &u32)| {
        // An empty cell becomes a number that `predict` refuses by its line.
        let ability = abilities.as_ref().map_or(common, |abilities| abilities[row]).unwrap_or(f64::NAN);
        let levels: Vec<&str> = columns[1..].iter().flatten().map(|column| &*column[row]).collect();
        let mut query = Query::new(columns[0].map_or("(new)", |column| &column[row]), &levels, ability);
        query.line = Some(line);
        query
    };
    Ok(sheet.lines().iter().enumerate().map(query).collect())
}
