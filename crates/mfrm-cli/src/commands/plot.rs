//! `mfrm plot`.

use crate::Status;
use crate::data::choice;
use crate::output::{self, existing};
use anyhow::{Context, bail, ensure};
use mfrm::inference::BootstrapMethod;
use mfrm::render::{Drawing, FitStat, Metric, Palette, Sort, View};
use mfrm::{Figure, FigureOptions, Level, Results, Saved};
use std::path::{Path, PathBuf};

/// Draw one figure from saved results, as SVG or PNG; nothing is computed
///
/// From a fit: raters, measures, categories, design, interaction. With scores: persons, wright.
/// With diagnostics: fit, pathway, expected, information, q3, components.
/// From the result of that name: bootstrap, profile, comparison, bias, dif.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm plot raters fit.json --sort estimate --out raters.svg
  mfrm plot wright fit.json scores.json --palette mono --out wright.png
  mfrm plot fit diagnostics.json --view scatter --out fit.svg --data fit.csv")]
pub struct Args {
    /// What to draw
    #[arg(value_parser = choice(Figure::ALL))]
    figure: Figure,
    /// Files saved with --save, or those of a report's folder
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// The file to write, ending in .svg or .png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write the plotted data, with the rows left out and why: .csv, or .json with the alt text and notes
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Replace files that already exist
    #[arg(long)]
    overwrite: bool,
    /// Replace the identifiers of persons by numbers
    #[arg(long, alias = "anonymise")]
    anonymize: bool,
    #[command(flatten)]
    content: ContentArgs,
    #[command(flatten)]
    look: LookArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Content", about = None, long_about = None)]
struct ContentArgs {
    /// For raters, persons and measures: interval, precision or distribution. For fit: paired or scatter.
    /// For comparison: paired or difference [default: the first]
    #[arg(long, value_parser = choice(View::ALL), hide_possible_values = true)]
    view: Option<View>,
    /// The order of rows
    #[arg(long, default_value = "input", value_parser = choice(Sort::ALL))]
    sort: Sort,
    /// The facets to show
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    facet: Vec<String>,
    /// The levels to give panels to, in categories, expected and dif [default: the first twelve]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    levels: Vec<String>,
    /// The persons to show
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    persons: Vec<String>,
    /// What a comparison shows
    #[arg(long, default_value = "effects", value_parser = choice(Metric::ALL))]
    metric: Metric,
    /// The one score to show, with --metric probability
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    category: Option<String>,
    /// What lies along the pathway
    #[arg(long, default_value = "infit", value_parser = choice(FitStat::ALL))]
    fit_stat: FitStat,
    /// The coverage of the bootstrap's intervals [default: as saved]
    #[arg(long, value_parser = crate::model::level)]
    level: Option<Level>,
    /// The bootstrap's method [default: as saved]
    #[arg(long, value_parser = choice(&[("studentized", BootstrapMethod::Studentized), ("error", BootstrapMethod::Error)]))]
    method: Option<BootstrapMethod>,
    /// Leave out intervals
    #[arg(long)]
    no_intervals: bool,
    /// Leave out the normal intervals beside the bootstrap's
    #[arg(long)]
    no_normal: bool,
    /// Leave out the Wright map's steps
    #[arg(long)]
    no_steps: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Look", about = None, long_about = None)]
struct LookArgs {
    /// The colours
    #[arg(long, default_value = "accessible", value_parser = choice(Palette::ALL))]
    palette: Palette,
    /// A title in place of ours
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// A caption in place of ours
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    caption: Option<String>,
    /// Leave out the title
    #[arg(long)]
    no_title: bool,
    /// Leave out our caption and notes
    #[arg(long)]
    no_notes: bool,
    /// Name every row or point, even among hundreds [default: where there is room]
    #[arg(long, conflicts_with = "no_labels")]
    labels: bool,
    /// Name none
    #[arg(long)]
    no_labels: bool,
    /// Where the dashed line is, or none
    #[arg(long, value_name = "X", default_value = "0", value_parser = reference, allow_negative_numbers = true)]
    reference: Reference,
    /// The size of text
    #[arg(long, value_name = "X", default_value_t = FigureOptions::default().text_scale, allow_negative_numbers = true)]
    text_scale: f64,
    /// The size of marks
    #[arg(long, value_name = "X", default_value_t = FigureOptions::default().point_size, allow_negative_numbers = true)]
    point_size: f64,
    /// The width
    #[arg(long, value_name = "PIXELS", default_value_t = FigureOptions::default().width)]
    width: f64,
    /// The pixels of a PNG for each pixel of the width
    #[arg(long, value_name = "X", default_value_t = 3.0)]
    zoom: f64,
    /// A TrueType or OpenType font, for a PNG with scripts other than Latin, Greek, Cyrillic and Hebrew
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Reference(Option<f64>);

pub fn run(args: Args) -> anyhow::Result<Status> {
    let existing = existing(args.overwrite);
    let is_png = is_second(&args.out, ["svg", "png"])?;
    let data =
        args.data.as_ref().map(|path| anyhow::Ok((path, is_second(path, ["csv", "json"])?))).transpose()?;
    args.data.iter().chain([&args.out]).try_for_each(|path| mfrm::io::check_destination(path, existing))?;
    let drawing = args.figure.draw(&args.results()?.tables(), &args.options())?;
    let picture = if is_png { args.look.png(&drawing)? } else { drawing.svg().into_bytes() };
    mfrm::io::write_file(&args.out, existing, |out| out.write_all(&picture))?;
    if let Some((path, is_json)) = data {
        mfrm::io::write_file(path, existing, |out| match is_json {
            true => mfrm::write_json(out, &drawing.tables()),
            false => mfrm::write_csv(out, drawing.data()),
        })?;
    }
    drawing.notes().iter().for_each(|note| output::note(note));
    Ok(Status::Done)
}

impl Args {
    fn results(&self) -> anyhow::Result<Results> {
        let ContentArgs { level, method, .. } = self.content;
        ensure!(
            self.figure == Figure::Bootstrap || level.is_none() && method.is_none(),
            "--level and --method apply to the bootstrap; for other intervals, plot the result of `mfrm intervals --save`"
        );
        let load = |path: &PathBuf| match mfrm::load(path)? {
            Saved::Bootstrap(saved) => {
                let (level, method) = (level.unwrap_or(saved.level()), method.unwrap_or(saved.method()));
                Ok(saved.with_level(level).with_method(method).into())
            }
            other => Ok(other),
        };
        let results = Results::new(self.results.iter().map(load).collect::<mfrm::Result<Vec<_>>>()?)?;
        Ok(if self.anonymize { results.anonymized()? } else { results })
    }

    fn options(&self) -> FigureOptions {
        let (content, look, mut options) = (&self.content, &self.look, FigureOptions::default());
        options.view = content.view;
        options.sort = content.sort;
        options.facets.clone_from(&content.facet);
        options.levels.clone_from(&content.levels);
        options.persons.clone_from(&content.persons);
        options.metric = content.metric;
        options.category.clone_from(&content.category);
        options.fit_stat = content.fit_stat;
        options.show_intervals = !content.no_intervals;
        options.show_normal = !content.no_normal;
        options.show_steps = !content.no_steps;
        options.palette = look.palette;
        options.title.clone_from(&look.title);
        options.caption.clone_from(&look.caption);
        options.show_title = !look.no_title;
        options.show_notes = !look.no_notes;
        options.show_labels = (look.labels || look.no_labels).then_some(look.labels);
        options.reference = look.reference.0;
        options.text_scale = look.text_scale;
        options.point_size = look.point_size;
        options.width = look.width;
        options
    }
}

impl LookArgs {
    fn png(&self, drawing: &Drawing) -> anyhow::Result<Vec<u8>> {
        let read = |path: &PathBuf| std::fs::read(path).with_context(|| path.display().to_string());
        Ok(drawing.png(self.zoom, self.font.as_ref().map(read).transpose()?.as_deref())?)
    }
}

/// Which of two extensions a file has.
fn is_second(path: &Path, [first, second]: [&str; 2]) -> anyhow::Result<bool> {
    match path.extension() {
        Some(found) if found.eq_ignore_ascii_case(first) => Ok(false),
        Some(found) if found.eq_ignore_ascii_case(second) => Ok(true),
        _ => bail!("{} must end in .{first} or .{second}", path.display()),
    }
}

fn reference(text: &str) -> Result<Reference, &'static str> {
    if text == "none" {
        Ok(Reference(None))
    } else {
        text.parse().map(|value| Reference(Some(value))).map_err(|_| "write a number, or none")
    }
}
