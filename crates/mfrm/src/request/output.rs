//! What a request gives back.

use crate::error::RequestError;
use crate::{Note, Ratings, Result, Saved, Table, Tables};

/// What [`run`](crate::run) gives back.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The tables that were asked for, or else the usual ones, and the notes.
    pub tables: Tables,
    /// Whether the request named the tables.
    pub is_chosen: bool,
    /// How the command ended.
    pub status: Status,
    /// What the command makes, if that is not tables.
    pub product: Option<Product>,
    /// The results, for later requests, if this one said to hold them.
    pub held: Vec<Saved>,
    main: &'static str,
}

/// How a command ended, unless it was refused.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    /// All is done.
    #[default]
    Done,
    /// The fit failed a numerical check. The notes say which.
    NotReady,
    /// This error stopped the work, and the tables hold what was done before it.
    Stopped(Note),
}

/// What a command makes, besides tables.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a job makes one")]
pub enum Product {
    /// Simulated ratings.
    Ratings(Ratings),
    /// A figure, which has been written.
    #[cfg(feature = "render")]
    Figure(crate::render::Drawing),
    /// A report, which has been written.
    #[cfg(feature = "render")]
    Report {
        /// Its front page.
        page: std::path::PathBuf,
        /// What it says first.
        summary: crate::Summary,
    },
}

impl Output {
    /// The table for a format that holds only one: the one that was named, or else the command's main table.
    ///
    /// # Errors
    /// Several tables were named, or the command gives none.
    pub fn main_table(&self) -> Result<&Table> {
        match &self.tables.tables[..] {
            [only] => Ok(only),
            [first, ..] if !self.is_chosen => Ok(self.tables.get(self.main).unwrap_or(first)),
            tables => Err(RequestError::NotOneTable { tables: tables.len() }.into()),
        }
    }

    /// Keeps the tables that are `chosen`, in that order, or all if none is.
    pub(super) fn of_tables(mut tables: Tables, main: &'static str, chosen: &[String]) -> Result<Self> {
        if let Some(unknown) = chosen.iter().find(|name| tables.get(name).is_none()) {
            let known = tables.tables.iter().map(|table| table.name().into()).collect();
            return Err(RequestError::UnknownTable { name: unknown.clone(), known }.into());
        }
        let position = |table: &Table| chosen.iter().position(|name| name == table.name());
        tables.tables.retain(|table| chosen.is_empty() || position(table).is_some());
        tables.tables.sort_by_key(position);
        Ok(Self { tables, is_chosen: !chosen.is_empty(), main, ..Self::default() })
    }

    pub(super) fn of_product(product: Product, tables: Tables) -> Self {
        Self { tables, product: Some(product), ..Self::default() }
    }

    pub(super) fn ready(self, is_ready: bool) -> Self {
        Self { status: if is_ready { Status::Done } else { Status::NotReady }, ..self }
    }
}
