//! The command `plot`.

use super::bootstrap::restated;
use super::delivery::existing;
use super::inputs::Job;
use super::output::{Output, Product};
use crate::error::RequestError;
use crate::inference::BootstrapMethod;
use crate::render::Drawing;
use crate::{Figure, FigureOptions, Level, Result, Results, Saved};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Draw one figure from saved results, as SVG or PNG; nothing is computed.
///
/// From a fit: raters, measures, categories, design, interaction. With scores: persons, wright.
/// With diagnostics: fit, pathway, expected, information, q3, components.
/// From the result of that name: bootstrap, profile, comparison, bias, dif.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct PlotRequest {
    /// What to draw.
    #[cfg_attr(feature = "clap", arg(value_enum))]
    pub figure: Figure,
    /// Saved results, such as those of a report's folder.
    #[cfg_attr(feature = "clap", arg(required = true, value_name = "RESULT"))]
    pub results: Vec<PathBuf>,
    /// The file to write, ending in .svg or .png.
    // Only the program insists on one: other callers have the drawing.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", required = true))]
    pub out: Option<PathBuf>,
    /// Also write the plotted data, with the rows left out and why: .csv, or .json with the alt text and notes.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub data: Option<PathBuf>,
    /// Replace files that already exist.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long))]
    pub overwrite: bool,
    /// Replace the identifiers of persons by numbers.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, alias = "anonymise"))]
    pub anonymize: bool,
    /// The coverage of the bootstrap's intervals. By default it is as saved.
    #[cfg_attr(feature = "clap", arg(long))]
    pub level: Option<Level>,
    /// The bootstrap's method. By default it is as saved.
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub method: Option<BootstrapMethod>,
    /// The pixels of a PNG for each pixel of the width.
    #[serde(default = "zoom")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", default_value_t = zoom()))]
    pub zoom: f64,
    /// A TrueType or OpenType font, for a PNG with scripts other than Latin, Greek, Cyrillic and Hebrew.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub font: Option<PathBuf>,
    /// How the figure is drawn.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub options: FigureOptions,
}

impl PlotRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        let existing = existing(self.overwrite);
        let (out, data) = (ending(&self.out, ["svg", "png"])?, ending(&self.data, ["csv", "json"])?);
        data.iter().chain(&out).try_for_each(|(path, _)| mfrm_io::check_destination(path, existing))?;
        let results = self.results(job)?;
        job.observer.stage("figure", None).advance(0)?;
        let drawing = self.figure.draw(&results.tables(), &self.options)?;
        if let Some((path, ending)) = out {
            let picture = if ending == "png" { self.png(&drawing)? } else { drawing.svg().into_bytes() };
            mfrm_io::write_file(path, existing, |out| out.write_all(&picture))?;
        }
        let tables = drawing.tables();
        if let Some((path, ending)) = data {
            let mut spelt = tables.clone();
            spelt.respell(crate::spell_flags);
            mfrm_io::write_file(path, existing, |out| match ending {
                "json" => crate::write_json(out, &spelt),
                _ => crate::write_csv(out, spelt.get(drawing.data().name()).expect("the data are a table")),
            })?;
        }
        Ok(Output::of_product(Product::Figure(drawing), tables))
    }

    fn results(&self, job: &Job) -> Result<Results> {
        if self.figure != Figure::Bootstrap && (self.level.is_some() || self.method.is_some()) {
            return Err(RequestError::OnlyForBootstrap.into());
        }
        let load = |name: &PathBuf| match job.saved(name)? {
            Saved::Bootstrap(saved) => Ok(restated(saved, self.level, self.method).into()),
            other => Ok(other),
        };
        let results = Results::new(self.results.iter().map(load).collect::<Result<Vec<_>>>()?)?;
        Ok(if self.anonymize { results.anonymized_observed(job.observer)? } else { results })
    }

    fn png(&self, drawing: &Drawing) -> Result<Vec<u8>> {
        let read = |path: &PathBuf| {
            std::fs::read(path)
                .map_err(|error| RequestError::NoFont { path: path.clone(), detail: error.to_string() })
        };
        Ok(drawing.png(self.zoom, self.font.as_ref().map(read).transpose()?.as_deref())?)
    }
}

/// A file, if one is named, and which of two endings it has.
fn ending<'a>(
    path: &'a Option<PathBuf>,
    endings: [&'static str; 2],
) -> Result<Option<(&'a Path, &'static str)>> {
    let Some(path) = path else { return Ok(None) };
    let found = endings
        .into_iter()
        .find(|ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)));
    Ok(Some((path, found.ok_or_else(|| RequestError::WrongEnding { path: path.clone(), endings })?)))
}

fn zoom() -> f64 {
    3.0
}
