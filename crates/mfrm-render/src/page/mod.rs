//! The report and the raters' feedback pages.

mod answers;
mod checks;
mod contents;
mod document;
mod feedback;
mod gallery;
mod listing;
mod markdown;
mod methods;
mod persons;
mod raters;
mod report;
mod sections;
mod surprises;
mod wording;

pub use document::Answer;
pub use feedback::Feedback;
pub use report::Report;
