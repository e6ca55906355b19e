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
pub use options::{Figure, FigureOptions, FitStat, Metric, Palette, Sort, View};
pub(crate) use plotted::Plotted;
