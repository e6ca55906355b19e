//! The figures. Each reads typed results and describes a chart; none computes a statistic.

mod comparison;
mod curves;
mod design;
mod draw;
mod drawing;
mod estimates;
mod fit;
mod options;
mod pairs;
mod plotted;
mod source;
mod wright;

pub use drawing::Drawing;
pub(crate) use drawing::{Design, legend};
pub use options::{FigureOptions, FitStat, Metric, Palette, Sort, View};
pub(crate) use plotted::Plotted;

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
}
