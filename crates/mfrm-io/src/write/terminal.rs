//! Tables for people to read: rounded, aligned, and cut when they are long.

use super::{BUFFER_BYTES, Digits};
use mfrm_table::{Cell, Column, Table};
use std::io::{self, BufWriter, Write};
use unicode_width::UnicodeWidthStr;

/// A table with more rows than this is cut to its head and tail.
const LONG: usize = 60;
const HEAD: usize = 20;
const TAIL: usize = 5;
/// A single row with more columns than this is printed downwards.
const WIDE: usize = 5;
const DECIMALS: usize = 3;
/// The smallest size that [`DECIMALS`] can show.
const SMALLEST: f64 = 1e-3;

/// How much of a long table to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Its first and last rows, and a count of the rest.
    Cut,
    /// Every row.
    Whole,
}

/// Writes tables as aligned text, each under its name. An unavailable number is a dash.
///
/// # Errors
/// Writing fails.
pub fn write_terminal(out: impl Write, tables: &[Table], length: Length) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    for (position, table) in tables.iter().enumerate() {
        writeln!(out, "{}{}", if position == 0 { "" } else { "\n" }, table.name())?;
        let is_filled = |column: &&Column| column.cells.iter().any(|cell| *cell != Cell::Empty);
        let columns: Vec<Shown> = table.columns().iter().filter(is_filled).map(Shown::new).collect();
        match table.len() {
            0 => writeln!(out, "  (no rows)")?,
            1 if columns.len() > WIDE => write_downwards(&mut out, &columns)?,
            _ => write_across(&mut out, table, &columns, length)?,
        }
    }
    out.flush()
}

fn write_downwards(out: &mut impl Write, columns: &[Shown]) -> io::Result<()> {
    let width = columns.iter().map(|column| column.name.width()).max().unwrap_or(0);
    for column in columns {
        let mut line = String::new();
        push_padded(&mut line, &column.name, width, Side::Left);
        writeln!(out, "{line}  {}", column.text(0))?;
    }
    Ok(())
}

fn write_across(out: &mut impl Write, table: &Table, columns: &[Shown], length: Length) -> io::Result<()> {
    let count = table.len();
    let hidden = if length == Length::Cut && count > LONG { HEAD..count - TAIL } else { count..count };
    let rows = || (0..hidden.start).chain(hidden.end..count);
    let width =
        |column: &Shown| rows().map(|row| column.text(row).width()).fold(column.name.width(), usize::max);
    let widths: Vec<usize> = columns.iter().map(width).collect();
    let line = |text: &dyn Fn(&Shown) -> String| {
        let mut line = String::new();
        for (column, &width) in columns.iter().zip(&widths) {
            push_padded(&mut line, &text(column), width, column.side);
        }
        line
    };
    writeln!(out, "{}", line(&|column| column.name.clone()).trim_end())?;
    for row in rows() {
        if row == hidden.end {
            let option = mfrm_table::spell_flags(&format!("`table = {}`", table.name()));
            writeln!(out, "  ... {} more rows; {option} shows them all", hidden.len())?;
        }
        writeln!(out, "{}", line(&|column| column.text(row)).trim_end())?;
    }
    Ok(())
}

fn push_padded(line: &mut String, text: &str, width: usize, side: Side) {
    let padding = width - text.width();
    let (before, after) = if side == Side::Left { (0, padding) } else { (padding, 0) };
    line.extend(std::iter::repeat_n(' ', 2 + before));
    line.push_str(text);
    line.extend(std::iter::repeat_n(' ', after));
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy)]
enum Notation {
    Decimals(usize),
    /// For a column in which every number would round to zero.
    Scientific,
    /// Decimals, with small values shown as below the smallest.
    Probability,
}

/// A column, and how its cells are shown.
struct Shown<'a> {
    name: String,
    cells: &'a [Cell],
    side: Side,
    notation: Notation,
}

impl<'a> Shown<'a> {
    fn new(column: &'a Column) -> Self {
        let numbers = || column.cells.iter().filter_map(Cell::number).filter(|number| number.is_finite());
        let is_exact_at =
            |&decimals: &usize| numbers().all(|number| (number * 10f64.powi(decimals as i32)).fract() == 0.0);
        let notation = match (0..DECIMALS).find(is_exact_at) {
            _ if column.name == "p" || column.name.starts_with("p_") => Notation::Probability,
            Some(decimals) => Notation::Decimals(decimals),
            None if numbers().all(|number| number.abs() < SMALLEST) => Notation::Scientific,
            None => Notation::Decimals(DECIMALS),
        };
        let is_word = |cell: &Cell| matches!(cell, Cell::Text(_) | Cell::Bool(_));
        let side = if column.cells.iter().any(is_word) { Side::Left } else { Side::Right };
        Self { name: printable(&column.name), cells: &column.cells, side, notation }
    }

    fn text(&self, row: usize) -> String {
        match &self.cells[row] {
            Cell::Empty => String::new(),
            Cell::Unavailable(_) => "-".into(),
            Cell::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
            Cell::Integer(value) => value.to_string(),
            Cell::Number(value) => self.notation.show(*value),
            Cell::Text(text) => printable(text),
        }
    }
}

impl Notation {
    fn show(self, value: f64) -> String {
        match self {
            _ if value.is_infinite() => Digits::default().number(value).into(),
            Self::Probability if value < SMALLEST => format!("<{SMALLEST}"),
            Self::Probability => format!("{value:.DECIMALS$}"),
            Self::Decimals(decimals) if value.abs() < 1e15 => {
                // A small negative number would otherwise show as -0.000.
                format!("{:.decimals$}", if value.abs() < SMALLEST / 2.0 { 0.0 } else { value })
            }
            _ if value == 0.0 => "0".into(),
            _ => format!("{value:.1e}"),
        }
    }
}

/// A label must not move the cursor or recolour the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
