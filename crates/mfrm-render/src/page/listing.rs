//! A table as a page shows it: chosen columns under plain headings, rounded, and cut if it is long.

use crate::format::{counted, decimals_for, decimals_to_show, fixed, grouped, percent, words};
use crate::record::Record;
use mfrm_table::Cell;

/// A table with more rows than this is cut to its head.
const LONG: usize = 30;
const HEAD: usize = 15;

pub struct Listing {
    pub title: String,
    /// Each heading, and whether its column holds numbers.
    pub header: Vec<(String, bool)>,
    pub rows: Vec<Vec<String>>,
    /// How to read it, and why cells are blank.
    pub note: String,
    /// What the link to the whole table says, and its file.
    pub whole: Option<(String, String)>,
}

/// A column's name, its heading, and how it is shown.
pub type Shown<'a> = (&'a str, &'a str, Show);

#[derive(Clone, Copy, PartialEq)]
pub enum Show {
    /// The user's text or score, a count, or yes or no.
    Plain,
    /// One of our snake_case words. `none` is left blank.
    Word,
    /// To two decimals, or more if the whole column is small.
    Number,
    Percent,
    Probability,
    /// This column and the named one, as a range.
    Range(&'static str),
}

impl Listing {
    /// Nothing if there are no rows. A column with no value in any row is left out.
    pub fn new<'a>(
        title: &str,
        rows: impl IntoIterator<Item = Record<'a>>,
        columns: &[Shown],
    ) -> Option<Self> {
        let mut rows: Vec<Record> = rows.into_iter().collect();
        let table = rows.first()?.table;
        let count = rows.len();
        if count > LONG {
            rows.truncate(HEAD);
        }
        let has_value =
            |row: &Record, name: &str| !matches!(row.cell(name), Cell::Empty | Cell::Unavailable(_));
        let columns: Vec<&Shown> = columns
            .iter()
            .filter(|column| {
                rows.iter().any(|row| {
                    has_value(row, column.0) && (column.2 != Show::Word || row.text(column.0) != "none")
                })
            })
            .collect();
        let is_numeric = |column: &Shown| rows.iter().any(|row| row.limit(column.0).is_some());
        let decimals = |&(name, _, show): &Shown| {
            let values = |name| rows.iter().filter_map(move |row| row.number(name));
            match show {
                Show::Plain => decimals_for(values(name), 4),
                Show::Range(upper) => decimals_to_show(values(name).chain(values(upper))),
                _ => decimals_to_show(values(name)),
            }
        };
        let decimals: Vec<usize> = columns.iter().map(|column| decimals(column)).collect();
        let cells = |&row: &Record| {
            columns.iter().zip(&decimals).map(|(column, &decimals)| show(row, column, decimals)).collect()
        };
        let mut reasons: Vec<String> = Vec::new();
        for reason in rows.iter().flat_map(|row| columns.iter().filter_map(|column| row.reason(column.0))) {
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        let link = match count {
            ..=LONG => "CSV file".into(),
            _ => format!("The first {HEAD} of {}; the CSV file has them all", counted(count, "row")),
        };
        Some(Self {
            title: title.into(),
            header: columns.iter().map(|column| (column.1.to_owned(), is_numeric(column))).collect(),
            rows: rows.iter().map(cells).collect(),
            note: if reasons.is_empty() {
                String::new()
            } else {
                format!("A dash means no value ({}).", reasons.join("; "))
            },
            whole: Some((link, format!("tables/{}.csv", table.name()))),
        })
    }

    pub fn noting(self, note: &str) -> Self {
        Self { note: format!("{note} {}", self.note).trim().into(), ..self }
    }

    /// For a page that is handed out without the archive.
    pub fn unlinked(self) -> Self {
        Self { whole: None, ..self }
    }
}

fn show(row: Record, &(name, _, show): &Shown, decimals: usize) -> String {
    match (row.cell(name), show) {
        (Cell::Empty, _) => String::new(),
        (Cell::Unavailable(_), _) => "–".into(),
        (Cell::Bool(flag), _) => if *flag { "yes" } else { "no" }.into(),
        (Cell::Text(text), Show::Word) if &**text == "none" => String::new(),
        (Cell::Text(text), Show::Word) => words(text),
        (Cell::Text(text), _) => text.to_string(),
        (Cell::Integer(best), Show::Range(worst)) => {
            format!("{} to {}", grouped(*best as usize), grouped(row.count(worst)))
        }
        (Cell::Integer(line), _) if name == "line" => line.to_string(),
        (Cell::Integer(count), _) => grouped(*count as usize),
        (&Cell::Number(share), Show::Percent) => percent(share),
        (&Cell::Number(..0.001), Show::Probability) => "< 0.001".into(),
        (&Cell::Number(p), Show::Probability) => fixed(p, 3),
        (&Cell::Number(lower), Show::Range(upper)) => row.limit(upper).map_or("–".into(), |upper| {
            format!("{} to {}", fixed(lower, decimals), fixed(upper, decimals))
        }),
        (&Cell::Number(value), _) => fixed(value, decimals),
    }
}
