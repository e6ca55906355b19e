//! The figures. Each reads tables by name and describes a chart; none computes a statistic.

mod comparison;
mod curves;
mod design;
mod drawing;
mod estimates;
mod fit;
mod options;
mod pairs;
mod wright;

pub use drawing::Drawing;
pub(crate) use drawing::{Design, legend, plotted};
pub(crate) use estimates::flagged_raters;
pub use options::{FigureOptions, FitStat, Metric, Palette, Sort, View};

use crate::RenderError;
use crate::format::list_up_to;
use crate::record::{Record, gathered, only, rows_of};
use mfrm_design::text::{fold, quote};
use mfrm_table::{Label, Table, Tables};
use options::choice;

choice! {
    /// What can be drawn.
    Figure {
        /// The severity of each rater.
        Raters = "raters",
        /// The measure of each person.
        Persons = "persons",
        /// The measure of each level of the fixed facets.
        Measures = "measures",
        /// Bootstrap intervals for the raters, beside the normal ones.
        Bootstrap = "bootstrap",
        /// Infit and outfit.
        Fit = "fit",
        /// Two models side by side.
        Comparison = "comparison",
        /// Persons, raters, facets and steps on one axis.
        Wright = "wright",
        /// Each level's place on that axis against its fit.
        Pathway = "pathway",
        /// The probability of each score.
        Categories = "categories",
        /// Information along the scale, over the persons' measures.
        Information = "information",
        /// Observed and expected scores by class interval.
        Expected = "expected",
        /// Correlations of residuals.
        Q3 = "q3",
        /// Loadings on the first two components of the residuals.
        Components = "components",
        /// The profile likelihood of the raters' SD.
        Profile = "profile",
        /// The estimated interaction of two facets.
        Interaction = "interaction",
        /// Residual bias between two facets.
        Bias = "bias",
        /// Differential item functioning.
        Dif = "dif",
        /// Who rated whom.
        Design = "design",
    }
}

impl Figure {
    /// The views that it has, the default first; none if it can be drawn in only one way.
    pub fn views(self) -> &'static [View] {
        match self {
            Self::Raters | Self::Persons | Self::Measures => {
                &[View::Interval, View::Precision, View::Distribution]
            }
            Self::Bootstrap => &[View::Interval],
            Self::Fit => &[View::Paired, View::Scatter],
            Self::Comparison => &[View::Paired, View::Difference],
            _ => &[],
        }
    }

    /// Draws the figure from the tables of a set of results.
    ///
    /// # Errors
    /// A table that it needs is missing, or an option is out of range, belongs to another figure or names
    /// something that is not there. Having nothing to draw is no error: the figure then says so.
    pub fn draw(self, tables: &Tables, options: &FigureOptions) -> Result<Drawing, RenderError> {
        options.check(self)?;
        let options =
            FigureOptions { view: options.view.or(self.views().first().copied()), ..options.clone() };
        let source = Source { figure: self, tables, options: &options };
        let design = match self {
            Self::Raters => estimates::raters(source),
            Self::Persons => estimates::persons(source),
            Self::Measures => estimates::measures(source),
            Self::Bootstrap => estimates::bootstrap(source),
            Self::Fit => fit::mean_squares(source),
            Self::Pathway => fit::pathway(source),
            Self::Comparison => comparison::comparison(source),
            Self::Wright => wright::map(source),
            Self::Categories => curves::categories(source),
            Self::Information => curves::information(source),
            Self::Expected => curves::expected(source),
            Self::Profile => curves::profile(source),
            Self::Dif => curves::dif(source),
            Self::Q3 => pairs::q3(source),
            Self::Components => pairs::components(source),
            Self::Interaction => pairs::interaction(source),
            Self::Bias => pairs::bias(source),
            Self::Design => design::assignment(source),
        }?;
        let cautions = rows_of(tables, "notes").filter(|note| note.text("part") == "caution");
        Ok(Drawing::new(design, options, cautions.map(|note| note.text("note").into()).collect()))
    }
}

/// What a figure is drawn from.
#[derive(Clone, Copy)]
struct Source<'a> {
    figure: Figure,
    tables: &'a Tables,
    options: &'a FigureOptions,
}

type Groups<'a> = Vec<(Label, Vec<Record<'a>>)>;

impl<'a> Source<'a> {
    /// The named table, or an error that says which result has it.
    fn table(self, name: &str, needs: &'static str) -> Result<&'a Table, RenderError> {
        self.tables.get(name).ok_or(RenderError::Lacking { figure: self.figure.name(), needs })
    }

    fn view(self) -> View {
        self.options.view.unwrap_or(View::Interval)
    }

    fn setting(self, name: &str) -> &'a str {
        only(self.tables, "settings").map_or("", |settings| settings.text(name))
    }

    /// Rows by facet: the facets that were asked for, or else those that `by_default` accepts.
    fn facets(
        self,
        rows: impl Iterator<Item = Record<'a>>,
        by_default: impl Fn(&str) -> bool,
    ) -> Result<Groups<'a>, RenderError> {
        let mut groups = gathered(rows, "facet");
        if self.options.facets.is_empty() {
            groups.retain(|group| by_default(&group.0));
            return Ok(groups);
        }
        let real = |name: &'a String| match fold(name).as_str() {
            role @ ("rater" | "person") if groups.iter().all(|group| fold(&group.0) != role) => {
                Some(self.setting(role)).filter(|column| !column.is_empty()).unwrap_or(name).to_owned()
            }
            _ => name.clone(),
        };
        let names: Vec<String> = self.options.facets.iter().map(real).collect();
        chosen(groups, &names, "facet", fold)
    }
}

/// The groups with these names, in the order given. Names are compared by their `key`.
fn chosen<'a>(
    groups: Groups<'a>,
    names: &[String],
    kind: &'static str,
    key: impl Fn(&str) -> String,
) -> Result<Groups<'a>, RenderError> {
    if names.is_empty() {
        return Ok(groups);
    }
    let keys: Vec<String> = groups.iter().map(|group| key(&group.0)).collect();
    let find = |name: &String| {
        let wanted = key(name);
        keys.iter().position(|key| *key == wanted).map(|position| groups[position].clone()).ok_or_else(|| {
            let known = groups.iter().filter(|group| !group.0.is_empty()).map(|group| quote(&group.0));
            let known = Some(list_up_to(8, known)).filter(|known| !known.is_empty()).unwrap_or("none".into());
            RenderError::NoSuchLabel { kind, name: quote(name), known }
        })
    };
    names.iter().map(find).collect()
}

/// The rows of all the groups, in order.
fn members<'a>(groups: &Groups<'a>) -> Vec<Record<'a>> {
    groups.iter().flat_map(|group| &group.1).copied().collect()
}
