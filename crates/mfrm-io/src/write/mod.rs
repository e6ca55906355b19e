//! Tables and ratings as text or as a workbook. Every writer buffers its own output.

mod delimited;
mod json;
mod terminal;
mod watched;
mod workbook;

pub use delimited::{write_csv, write_ratings};
pub use json::{write_json, write_json_with_error};
pub use terminal::{Length, write_terminal};
pub use watched::Watched;
pub use workbook::{Decimals, write_workbook, write_workbook_observed};

const BUFFER_BYTES: usize = 1 << 16;

/// Room to write one number.
#[derive(Default)]
struct Digits {
    whole: itoa::Buffer,
    fraction: ryu::Buffer,
}

impl Digits {
    /// The shortest text that reads back as the same number; `Inf` or `-Inf` for an unbounded limit.
    fn number(&mut self, value: f64) -> &str {
        match value {
            f64::INFINITY => "Inf",
            f64::NEG_INFINITY => "-Inf",
            _ => {
                let text = self.fraction.format(value);
                text.strip_suffix(".0").unwrap_or(text)
            }
        }
    }

    fn integer(&mut self, value: u64) -> &str {
        self.whole.format(value)
    }
}
