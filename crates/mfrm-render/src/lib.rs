//! Figures, report pages and archives, from `mfrm` results.
//!
//! Everything here reads the typed values of a [`Digest`](mfrm_report::Digest), and neither computes nor judges.
//! [`Figure::draw`] makes one figure, as SVG or PNG, with its alt text and plotted data.
//! [`Report`] makes the page for a coordinator, a page for each rater, and the folder that holds them all.
//!
//! ```
//! use mfrm_render::{Figure, FigureOptions};
//!
//! let results = mfrm_report::Plan::default().run(&mfrm_simulate::example())?;
//! let drawing = Figure::Raters.draw(&results.tables(), &FigureOptions::default())?;
//!
//! assert!(drawing.svg().contains(">Dagmar</text>"));
//! assert!(drawing.alt().contains("8 of 8 raters"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod error;
mod figure;
mod format;
mod groups;
mod page;
mod plot;
mod study;

pub use archive::check_folder;
pub use error::RenderError;
pub use figure::{Drawing, Figure, FigureOptions, FitStat, Metric, Palette, Sort, View};
pub use page::{Answer, Feedback, Report};
pub use study::{StudyRow, study_svg};
