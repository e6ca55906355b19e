//! The figures that there are, and their display options.

use crate::RenderError;
#[cfg(feature = "clap")]
use clap::ArgAction::SetFalse;
use serde::{Deserialize, Serialize};

/// Defines a choice among words, which the command line and file names use.
macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$each])* #[serde(rename = $word)] #[cfg_attr(feature = "clap", value(name = $word))] $variant,)*
        }

        impl $name {
            /// Every choice, with its word.
            pub const ALL: &'static [(&'static str, Self)] = &[$(($word, Self::$variant),)*];

            /// The word for it.
            pub fn name(self) -> &'static str {
                Self::ALL[self as usize].0
            }
        }
    };
}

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
}

choice! {
    /// A way of showing a figure's numbers. [`Figure::views`] lists those that a figure has.
    View {
        /// One row per unit, with its estimate and interval.
        Interval = "interval",
        /// The width of each interval against its estimate.
        Precision = "precision",
        /// The share of estimates at or below each value.
        Distribution = "distribution",
        /// Infit joined to outfit, or one model against the other.
        Paired = "paired",
        /// Outfit against infit.
        Scatter = "scatter",
        /// The difference between two models against their mean.
        Difference = "difference",
    }
}

choice! {
    /// The order of rows. Values rise down the figure, and missing ones come last.
    Sort {
        /// As in the table.
        Input = "input",
        /// By estimate.
        Estimate = "estimate",
        /// By the width of the interval.
        Uncertainty = "uncertainty",
    }
}

choice! {
    /// The colours. Shape or line type carries every meaning too.
    Palette {
        /// Blue, brown and purple, which colour-blind readers can tell apart.
        Accessible = "accessible",
        /// Black and greys.
        Mono = "mono",
    }
}

choice! {
    /// What two models are compared on.
    Metric {
        /// The centred measure of each rater and level.
        Effects = "effects",
        /// Each person's measure.
        Person = "person",
        /// Each rating's expected score.
        ExpectedScore = "expected_score",
        /// Each rating's predictive variance.
        Variance = "variance",
        /// Each level's infit.
        Infit = "infit",
        /// Each level's outfit.
        Outfit = "outfit",
        /// Each rating's probability of each category.
        Probability = "probability",
    }
}

choice! {
    /// The mean square along a fit pathway.
    FitStat {
        /// Weighted by information.
        Infit = "infit",
        /// Unweighted.
        Outfit = "outfit",
    }
}

/// How a figure is drawn. Start from the default and set fields.
///
/// A selection that a figure cannot honour is refused, not ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Figure", about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(arg = no_labels()))]
#[non_exhaustive]
pub struct FigureOptions {
    /// For raters, persons and measures: interval, precision or distribution. For fit: paired or scatter.
    /// For comparison: paired or difference. The default is the first.
    #[cfg_attr(feature = "clap", arg(long, value_enum, hide_possible_values = true))]
    pub view: Option<View>,
    /// The order of rows.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t = Self::default().sort))]
    pub sort: Sort,
    /// The facets to show. The default depends on the figure.
    #[serde(alias = "facet")]
    #[cfg_attr(feature = "clap", arg(long = "facet", value_name = "A,B", value_delimiter = ','))]
    pub facets: Vec<String>,
    /// The levels to give panels to, in categories, expected and dif. The default is the first twelve.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub levels: Vec<String>,
    /// The persons to show. The default is all.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub persons: Vec<String>,
    /// What a comparison shows.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t = Self::default().metric))]
    pub metric: Metric,
    /// The one score to show, when the metric is probability.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SCORE", allow_negative_numbers = true))]
    pub category: Option<String>,
    /// What lies along the pathway.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t = Self::default().fit_stat))]
    pub fit_stat: FitStat,
    /// Whether intervals are drawn. On by default.
    #[cfg_attr(feature = "clap", arg(long = "no-intervals", action = SetFalse, help = "Leave out intervals"))]
    pub show_intervals: bool,
    /// Whether the normal interval is drawn beside a bootstrap interval. On by default.
    #[cfg_attr(feature = "clap", arg(long = "no-normal", action = SetFalse))]
    #[cfg_attr(feature = "clap", arg(help = "Leave out the normal intervals beside the bootstrap's"))]
    pub show_normal: bool,
    /// Whether a Wright map has a column of steps. On by default.
    #[cfg_attr(feature = "clap", arg(long = "no-steps", action = SetFalse))]
    #[cfg_attr(feature = "clap", arg(help = "Leave out the Wright map's steps"))]
    pub show_steps: bool,
    /// The colours.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t = Self::default().palette))]
    pub palette: Palette,
    /// A title in place of ours. Empty text removes it.
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", allow_hyphen_values = true))]
    pub title: Option<String>,
    /// A caption in place of ours. Empty text removes it.
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", allow_hyphen_values = true))]
    pub caption: Option<String>,
    /// Whether the title is drawn. On by default.
    #[cfg_attr(feature = "clap", arg(long = "no-title", action = SetFalse, help = "Leave out the title"))]
    pub show_title: bool,
    /// Whether our caption and notes are drawn. They stay in the plotted data. On by default.
    #[cfg_attr(feature = "clap", arg(long = "no-notes", action = SetFalse))]
    #[cfg_attr(feature = "clap", arg(help = "Leave out our caption and notes"))]
    pub show_notes: bool,
    /// Where views of estimates have a dashed line, as an aid to the eye, or none.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    #[cfg_attr(feature = "clap", arg(default_value = "0", value_parser = number_or_none))]
    // The full path keeps clap from taking the option as absent by default.
    pub reference: std::option::Option<f64>,
    /// The size of text, from 0.2 to 5.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().text_scale))]
    pub text_scale: f64,
    /// The size of marks, from 0.2 to 12.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().point_size))]
    pub point_size: f64,
    /// The width in pixels, from 200 to 4,000. A figure that cannot be read so narrow is wider.
    #[cfg_attr(feature = "clap", arg(long, value_name = "PIXELS", default_value_t = Self::default().width))]
    pub width: f64,
    /// Whether rows and points are named. By default they are where there is room, but persons
    /// are not in a Wright map or a comparison.
    #[cfg_attr(feature = "clap", arg(long = "labels", num_args = 0, default_missing_value = "true"))]
    #[cfg_attr(
        feature = "clap",
        arg(default_value_if("no_labels", "true", "false"), hide_possible_values = true)
    )]
    #[cfg_attr(
        feature = "clap",
        arg(help = "Name every row or point, even among hundreds, and not only where there is room")
    )]
    pub show_labels: Option<bool>,
}

#[cfg(feature = "clap")]
fn no_labels() -> clap::Arg {
    let flag = clap::Arg::new("no_labels").long("no-labels").action(clap::ArgAction::SetTrue);
    flag.conflicts_with("show_labels").help("Name none")
}

#[cfg(feature = "clap")]
fn number_or_none(text: &str) -> Result<Option<f64>, &'static str> {
    (text != "none").then(|| text.parse()).transpose().map_err(|_| "write a number, or none")
}

impl Default for FigureOptions {
    fn default() -> Self {
        Self {
            view: None,
            sort: Sort::Input,
            palette: Palette::Accessible,
            title: None,
            caption: None,
            show_title: true,
            show_notes: true,
            show_labels: None,
            show_intervals: true,
            show_steps: true,
            show_normal: true,
            reference: Some(0.0),
            facets: Vec::new(),
            levels: Vec::new(),
            persons: Vec::new(),
            metric: Metric::Effects,
            category: None,
            fit_stat: FitStat::Infit,
            text_scale: 1.0,
            point_size: 2.5,
            width: 720.0,
        }
    }
}

impl FigureOptions {
    pub(super) fn check(&self, figure: Figure) -> Result<(), RenderError> {
        use Figure::*;
        let ranges = [
            ("text_scale", self.text_scale, 0.2..=5.0, "from 0.2 to 5"),
            ("point_size", self.point_size, 0.2..=12.0, "from 0.2 to 12"),
            ("width", self.width, 200.0..=4000.0, "from 200 to 4000"),
            ("reference", self.reference.unwrap_or(0.0), -1000.0..=1000.0, "from -1000 to 1000, or none"),
        ];
        if let Some((option, value, _, range)) = ranges.into_iter().find(|range| !range.2.contains(&range.1))
        {
            return Err(RenderError::OptionOutOfRange { option, value, range });
        }
        if let Some(view) = self.view.filter(|view| !figure.views().contains(view)) {
            let views = match figure.views() {
                [] => "only the one".into(),
                views => crate::format::list(views.iter().map(|view| view.name())),
            };
            return Err(RenderError::NoSuchView { figure: figure.name(), view: view.name(), views });
        }
        let selections: [(_, _, &[Figure]); 8] = [
            ("sort", self.sort != Sort::Input, &[Raters, Persons, Measures, Bootstrap, Fit]),
            ("facet", !self.facets.is_empty(), &[Measures, Fit, Comparison, Wright, Pathway, Expected]),
            ("levels", !self.levels.is_empty(), &[Categories, Expected, Dif]),
            ("persons", !self.persons.is_empty(), &[Persons, Wright]),
            ("metric", self.metric != Metric::Effects, &[Comparison]),
            ("fit_stat", self.fit_stat != FitStat::Infit, &[Pathway]),
            ("no_steps", !self.show_steps, &[Wright]),
            ("no_normal", !self.show_normal, &[Bootstrap]),
        ];
        match selections.into_iter().find(|(_, is_given, figures)| *is_given && !figures.contains(&figure)) {
            Some((option, ..)) => Err(RenderError::OptionForOtherFigure { option, figure: figure.name() }),
            None if self.category.is_some() && self.metric != Metric::Probability => {
                Err(RenderError::CategoryWithoutProbability)
            }
            None => Ok(()),
        }
    }
}
