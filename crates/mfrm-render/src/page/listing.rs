//! A table as a page shows it: chosen columns under plain headings, rounded, and cut if it is long.

use crate::format::{counted, decimals_for, decimals_to_show, fixed, grouped, percent, words};
use mfrm_table::{Cell, spell_flags};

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

/// Builds a [`Listing`] from typed rows. A column with no value in any shown row is left out.
pub struct Lister<'a, Row> {
    title: &'a str,
    rows: &'a [Row],
    count: usize,
    columns: Vec<Column>,
    table: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Show {
    /// The user's text or score, a count, or yes or no.
    Plain,
    /// A line of a file, without commas.
    Line,
    /// One of our snake_case words. `none` is left blank.
    Word,
    /// To two decimals, or more if the whole column is small.
    Number,
    Percent,
    Probability,
}

struct Column {
    heading: String,
    show: Show,
    /// Each value, and the upper end of a range that starts at it.
    cells: Vec<(Cell, Option<Cell>)>,
}

impl Listing {
    /// `table` names the CSV file that has them all, unless the page is handed out without the archive.
    pub fn of<'a, Row>(title: &'a str, table: Option<&'a str>, rows: &'a [Row]) -> Lister<'a, Row> {
        let shown = if rows.len() > LONG { &rows[..HEAD] } else { rows };
        Lister { title, rows: shown, count: rows.len(), columns: Vec::new(), table }
    }
}

impl<'a, Row> Lister<'a, Row> {
    pub fn column<Value: Into<Cell>>(
        self,
        heading: &str,
        show: Show,
        value: impl Fn(&'a Row) -> Value,
    ) -> Self {
        self.with(heading, show, |row| (value(row).into(), None))
    }

    pub fn range<Value: Into<Cell>>(self, heading: &str, ends: impl Fn(&'a Row) -> [Value; 2]) -> Self {
        self.with(heading, Show::Number, |row| {
            let [lower, upper] = ends(row).map(Into::into);
            (lower, Some(upper))
        })
    }

    /// Nothing if there are no rows.
    pub fn noting(self, note: &str) -> Option<Listing> {
        let places = 0..self.rows.len();
        let mut reasons: Vec<String> = Vec::new();
        for (cell, _) in
            places.clone().flat_map(|row| self.columns.iter().map(move |column| &column.cells[row]))
        {
            if let Cell::Unavailable(reason) = cell {
                let reason = spell_flags(&reason.to_string());
                reasons.extend((!reasons.contains(&reason)).then_some(reason));
            }
        }
        let dashes =
            (!reasons.is_empty()).then(|| format!("A dash means no value ({}).", reasons.join("; ")));
        let link = match self.count {
            0 => return None,
            1..=LONG => "CSV file".into(),
            count => format!("The first {HEAD} of {}; the CSV file has them all", counted(count, "row")),
        };
        let texts: Vec<Vec<String>> = self.columns.iter().map(Column::texts).collect();
        let is_numeric = |column: &Column| column.cells.iter().any(|cell| cell.0.number().is_some());
        Some(Listing {
            title: self.title.into(),
            header: self.columns.iter().map(|column| (column.heading.clone(), is_numeric(column))).collect(),
            rows: places.map(|row| texts.iter().map(|column| column[row].clone()).collect()).collect(),
            note: format!("{note} {}", dashes.unwrap_or_default()).trim().into(),
            whole: self.table.map(|table| (link, format!("tables/{table}.csv"))),
        })
    }

    fn with(mut self, heading: &str, show: Show, cell: impl Fn(&'a Row) -> (Cell, Option<Cell>)) -> Self {
        let blanked = |(own, upper): (Cell, _)| {
            (if show == Show::Word && own.text() == Some("none") { Cell::Empty } else { own }, upper)
        };
        let cells: Vec<_> = self.rows.iter().map(cell).map(blanked).collect();
        if cells.iter().any(|cell| !matches!(cell.0, Cell::Empty | Cell::Unavailable(_))) {
            self.columns.push(Column { heading: heading.into(), show, cells });
        }
        self
    }
}

impl Column {
    fn texts(&self) -> Vec<String> {
        let cells = self.cells.iter().flat_map(|(own, upper)| [own].into_iter().chain(upper));
        let values = cells.filter_map(Cell::number).filter(|value| value.is_finite());
        let decimals =
            if self.show == Show::Plain { decimals_for(values, 4) } else { decimals_to_show(values) };
        let text = |cell: &Cell| match (cell, self.show) {
            (Cell::Empty, _) => String::new(),
            (Cell::Unavailable(_), _) => "–".into(),
            (Cell::Bool(flag), _) => if *flag { "yes" } else { "no" }.into(),
            (Cell::Text(text), Show::Word) => words(text),
            (Cell::Text(text), _) => text.to_string(),
            (Cell::Integer(line), Show::Line) => line.to_string(),
            (Cell::Integer(count), _) => grouped(*count as usize),
            (&Cell::Number(share), Show::Percent) => percent(share),
            (&Cell::Number(..0.001), Show::Probability) => "< 0.001".into(),
            (&Cell::Number(p), Show::Probability) => fixed(p, 3),
            (&Cell::Number(value), _) => fixed(value, decimals),
        };
        let whole =
            |(own, upper): &(Cell, Option<Cell>)| match upper.as_ref().filter(|_| own.number().is_some()) {
                Some(upper) if upper.number().is_some() => format!("{} to {}", text(own), text(upper)),
                Some(upper) => text(upper),
                None => text(own),
            };
        self.cells.iter().map(whole).collect()
    }
}
