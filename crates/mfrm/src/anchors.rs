//! Reading anchors.

use crate::fit::{FitError, StepForm};
use crate::io::Sheet;
use crate::{Anchors, Result, Saved};
use mfrm_io::SavedOrSheet;
use std::path::Path;

/// Reads anchors from a saved fit or calibration, as [`Anchors::from_fit`] takes them, or from a table.
///
/// A table is a CSV file or a workbook shaped like `measures` (`facet`, `level`, `estimate`) or like
/// `steps` (`scale`, `score`, and `estimate` for a centred step or `threshold`), or with rows of both
/// kinds. Other columns are ignored, and so are rows without a number.
///
/// ```no_run
/// let model = mfrm::Model::pairwise().anchors(mfrm::read_anchors("spring.json")?);
/// # Ok::<(), mfrm::Error>(())
/// ```
///
/// # Errors
/// The file cannot be read, holds a result other than those, or has a row that is neither a level nor
/// a step; or it anchors nothing.
pub fn read_anchors(path: impl AsRef<Path>) -> Result<Anchors> {
    match SavedOrSheet::<Saved>::read(&path, &["estimate", "threshold"])? {
        SavedOrSheet::Saved(saved) => Ok(Anchors::from_fit(&saved.calibrated()?)?),
        SavedOrSheet::Sheet(sheet) => from_sheet(&sheet, path.as_ref()),
    }
}

fn from_sheet(sheet: &Sheet, path: &Path) -> Result<Anchors> {
    let (estimates, thresholds) = (sheet.numbers("estimate")?, sheet.numbers("threshold")?);
    let [facets, levels, scales, scores] =
        ["facet", "level", "scale", "score"].map(|name| sheet.column(name));
    let mut anchors = Anchors::default();
    for (row, line) in sheet.lines().iter().enumerate() {
        let [facet, level, scale, score] = [facets, levels, scales, scores]
            .map(|column| column.map(|column| &*column[row]).filter(|text| !text.is_empty()));
        let [estimate, threshold] =
            [&estimates, &thresholds].map(|column| column.as_ref().and_then(|column| column[row]));
        match (facet.zip(level), score, estimate, threshold) {
            (_, _, None, None) => {}
            (Some((facet, level)), None, Some(value), None) => anchors = anchors.level(facet, level, value),
            (None, Some(score), ..) if level.is_none() => {
                for (value, form) in [(threshold, StepForm::Threshold), (estimate, StepForm::Centred)] {
                    if let Some(value) = value {
                        anchors = anchors.step(scale, score, value, form);
                    }
                }
            }
            _ => {
                let problem = "needs either \"facet\", \"level\" and \"estimate\", or \"score\" with \"estimate\" or \"threshold\" (and \"scale\" under partial credit)";
                return Err(FitError::BadAnchor {
                    what: format!("line {line} of {}", path.display()),
                    problem,
                }
                .into());
            }
        }
    }
    if anchors.is_empty() {
        Err(FitError::NoAnchors { source_name: path.display().to_string() }.into())
    } else {
        Ok(anchors)
    }
}
