//! The display options of figures.

use super::Figure;
use crate::RenderError;

/// Defines a choice among words, which the command line and file names use.
macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name { $($(#[$each])* $variant,)* }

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
pub(super) use choice;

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
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FigureOptions {
    /// The view. The default is the figure's first.
    pub view: Option<View>,
    /// The order of rows. The default is [`Sort::Input`].
    pub sort: Sort,
    /// The colours. The default is [`Palette::Accessible`].
    pub palette: Palette,
    /// A title in place of ours. Empty text removes it.
    pub title: Option<String>,
    /// A caption in place of ours. Empty text removes it.
    pub caption: Option<String>,
    /// Whether the title is drawn. On by default.
    pub show_title: bool,
    /// Whether our caption and notes are drawn. They stay in the plotted data. On by default.
    pub show_notes: bool,
    /// Whether rows and points are named. By default they are where there is room, but persons
    /// are not in a Wright map or a comparison.
    pub show_labels: Option<bool>,
    /// Whether intervals are drawn. On by default.
    pub show_intervals: bool,
    /// Whether a Wright map has a column of steps. On by default.
    pub show_steps: bool,
    /// Whether the normal interval is drawn beside a bootstrap interval. On by default.
    pub show_normal: bool,
    /// Where views of estimates have a dashed line, as an aid to the eye. The default is 0.
    pub reference: Option<f64>,
    /// The facets to show. The default depends on the figure.
    pub facets: Vec<String>,
    /// The levels to give panels to, in figures of curves. The default is the first twelve.
    pub levels: Vec<String>,
    /// The persons to show. The default is all.
    pub persons: Vec<String>,
    /// What a comparison shows. The default is [`Metric::Effects`].
    pub metric: Metric,
    /// The one score to show, with [`Metric::Probability`].
    pub category: Option<String>,
    /// What lies along a fit pathway. The default is [`FitStat::Infit`].
    pub fit_stat: FitStat,
    /// The size of text, from 0.2 to 5. The default is 1.
    pub text_scale: f64,
    /// The size of marks, from 0.2 to 12. The default is 2.5.
    pub point_size: f64,
    /// The width in pixels, from 200 to 4,000. The default is 720. A figure that cannot be read so narrow is wider.
    pub width: f64,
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
            ("--text-scale", self.text_scale, 0.2..=5.0, "from 0.2 to 5"),
            ("--point-size", self.point_size, 0.2..=12.0, "from 0.2 to 12"),
            ("--width", self.width, 200.0..=4000.0, "from 200 to 4000"),
            ("--reference", self.reference.unwrap_or(0.0), -1000.0..=1000.0, "from -1000 to 1000, or none"),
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
            ("--sort", self.sort != Sort::Input, &[Raters, Persons, Measures, Bootstrap, Fit]),
            ("--facet", !self.facets.is_empty(), &[Measures, Fit, Comparison, Wright, Pathway, Expected]),
            ("--levels", !self.levels.is_empty(), &[Categories, Expected, Dif]),
            ("--persons", !self.persons.is_empty(), &[Persons, Wright]),
            ("--metric", self.metric != Metric::Effects, &[Comparison]),
            ("--fit-stat", self.fit_stat != FitStat::Infit, &[Pathway]),
            ("--no-steps", !self.show_steps, &[Wright]),
            ("--no-normal", !self.show_normal, &[Bootstrap]),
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
