//! A writer that can be cancelled.

use mfrm_table::Stage;
use std::io::{self, Write};

/// Looks at the observer before each write, and fails once the job is cancelled.
#[derive(Debug)]
pub struct Watched<'a, W>(pub W, pub &'a Stage);

impl<W: Write> Write for Watched<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.advance(0).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
