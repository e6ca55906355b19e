//! Rating designs and simulated ratings.
//!
//! A [`Simulation`] describes a design and a generating model, with any planted faults, and gives ratings
//! with their [`Truth`]. [`Redraw`] draws new scores from a fit. Every draw comes from a seeded [`Stream`].
//!
//! ```
//! use mfrm_simulate::{Design, Simulation};
//!
//! let simulation = Simulation { design: Design::Crossed, persons: 50, raters: 4, ..Simulation::default() };
//! let simulated = simulation.generate(7)?;
//! assert_eq!(simulated.ratings.len(), 50 * 4 * 3);
//! assert_eq!(simulated.truth.difficulties, [-0.3, 0.0, 0.3]);
//! # Ok::<(), mfrm_simulate::SimulateError>(())
//! ```

mod assignment;
mod conditional;
mod design;
mod error;
mod example;
mod generate;
mod given_total;
mod halo_given_total;
mod options;
mod redraw;
mod stream;
mod truth;
mod twister;

pub use conditional::{ConditionalSampler, Totals};
pub use design::Design;
pub use error::SimulateError;
pub use example::example;
pub use given_total::GivenTotal;
pub use options::{RaterDistribution, Simulation};
pub use redraw::{Redraw, Redrawn};
pub use stream::Stream;
pub use truth::{RaterStyle, ReadingHalo, Simulated, Truth};
