//! Figures, report pages and archives, from the tables of `mfrm` results.
//!
//! Everything here reads [`Tables`](mfrm_table::Tables) by the names of their tables and columns, and computes
//! no statistics. [`Figure::draw`] makes one figure, as SVG or PNG, with its alt text and plotted data.
//! [`Report`] makes the page for a coordinator, a page for each rater, and the folder that holds them all.
//!
//! ```
//! use mfrm_render::{Figure, FigureOptions};
//! use mfrm_table::{Table, Tables};
//!
//! let rows = [("Kim", 0.4, 0.1, 0.7), ("Lee", -0.4, -0.8, 0.0)];
//! let raters = Table::of("raters", &rows)
//!     .column("rater", |row| row.0)
//!     .column("estimate", |row| row.1)
//!     .column("lower", |row| row.2)
//!     .column("upper", |row| row.3);
//! let drawing = Figure::Raters.draw(&Tables::from_iter([raters.finish()]), &FigureOptions::default())?;
//!
//! assert!(drawing.svg().contains(">Kim</text>"));
//! assert!(drawing.alt().contains("2 of 2 raters"));
//! # Ok::<(), mfrm_render::RenderError>(())
//! ```

mod archive;
mod error;
mod figure;
mod format;
mod page;
mod plot;
mod record;
mod study;

pub use archive::check_folder;
pub use error::RenderError;
pub use figure::{Drawing, Figure, FigureOptions, FitStat, Metric, Palette, Sort, View};
pub use page::{Answer, Feedback, Report};
pub use study::study_svg;
