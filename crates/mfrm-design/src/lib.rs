//! Validated ratings: labels, scales and connectivity.
//!
//! [`Ratings`] holds persons, raters, further facets and scores in columns. A [`RatingsBuilder`] makes them
//! from labels and scores under the rules of [`Columns`], and refuses what would quietly change the measures:
//! a stray score, a repeated row, a blank label.
//!
//! ```
//! use mfrm_design::{Columns, Ratings};
//!
//! let mut builder = Ratings::builder(&Columns::default().facet("task"))?;
//! builder.push("Ana", "R10", &["essay"], 2.5)?;
//! builder.push("Ana", "R2", &["essay"], 3)?;
//! builder.push("Ben", "R2", &["essay"], 2)?;
//! builder.push("Ben", "R2", &["letter"], 2.5)?;
//! let ratings = builder.finish()?;
//!
//! assert_eq!(ratings.scale().to_string(), "2..3:0.5");
//! assert_eq!(ratings.categories(), [1, 2, 0, 1]);
//! assert_eq!(&*ratings.raters().levels()[0], "R2");
//! assert_eq!(ratings.subsets().len(), 1);
//! # Ok::<(), mfrm_design::DataError>(())
//! ```

mod builder;
mod columns;
mod consistency;
mod covariate;
mod differences;
mod disguise;
mod error;
mod facet;
mod finding;
mod levels;
pub mod limits;
mod links;
mod notes;
mod place;
mod rank;
mod ratings;
mod repeats;
mod review;
mod scale;
mod scores;
mod spacing;
mod subsets;
mod survey;
pub mod text;

pub use builder::RatingsBuilder;
pub use columns::{Columns, Missing, Repeats, Wide};
pub use covariate::{Covariate, CovariateValues};
pub use disguise::{Disguise, Disguised};
pub use error::DataError;
pub use facet::{Facet, FacetId, Factor};
pub use finding::Finding;
pub use place::{Culprits, Origin, Place};
pub use ratings::{ByPerson, Omitted, Ratings};
pub use review::{Review, SubsetRow, Usage, WorkloadRow};
pub use scale::{Scale, tidy};
pub use scores::is_blank_score;
pub use subsets::Subset;
