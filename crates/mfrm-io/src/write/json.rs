//! Tables as JSON.

use super::{BUFFER_BYTES, Digits};
use mfrm_table::{Cell, Note, Table, Tables};
use serde_json::{Value, json};
use std::io::{self, BufWriter, Write};

/// The version of this layout. Adding a key, a table or a column does not change it.
const VERSION: u32 = 1;

/// Writes `{"tables": {NAME: [ROW, ...]}, "notes": [TEXT, ...], ...}` at full precision, one row to a line.
///
/// An unavailable number is `null`, an unbounded limit is `"-Inf"` or `"Inf"`, and labels are exact. The other keys
/// are `version`; `columns`, with the name and type of each table's columns; and `typed_notes`, each a whole [`Note`].
///
/// # Errors
/// Writing fails.
pub fn write_json(out: impl Write, tables: &Tables) -> io::Result<()> {
    write_json_with_error(out, tables, None)
}

/// As [`write_json`], with any error that ended the work under the key `error`.
///
/// # Errors
/// Writing fails.
pub fn write_json_with_error(out: impl Write, tables: &Tables, error: Option<&Note>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    out.write_all(b"{\"tables\":{")?;
    for (position, table) in tables.tables.iter().enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        write!(out, "{}:[", serde_json::to_string(table.name())?)?;
        write_rows(&mut out, table)?;
        out.write_all(b"]")?;
    }
    out.write_all(b"},\n\"notes\":")?;
    serde_json::to_writer(&mut out, &tables.notes.iter().map(|note| &note.text).collect::<Vec<_>>())?;
    write!(out, ",\n\"version\":{VERSION},\n\"columns\":{{")?;
    for (position, table) in tables.tables.iter().enumerate() {
        let columns = table.columns().iter().map(|column| json!({"name": column.name, "type": column.kind}));
        write!(
            out,
            "{}\n{}:{}",
            if position == 0 { "" } else { "," },
            json!(table.name()),
            Value::from_iter(columns)
        )?;
    }
    write!(out, "}},\n\"typed_notes\":{}", serde_json::to_string(&tables.notes)?)?;
    if let Some(error) = error {
        write!(out, ",\n\"error\":{}", serde_json::to_string(error)?)?;
    }
    out.write_all(b"}\n")?;
    out.flush()
}

fn write_rows(out: &mut impl Write, table: &Table) -> io::Result<()> {
    let mut keys = Vec::new();
    for column in table.columns() {
        keys.push(format!(
            "{}{}:",
            if keys.is_empty() { '{' } else { ',' },
            serde_json::to_string(&column.name)?
        ));
    }
    let mut digits = Digits::default();
    for row in 0..table.len() {
        out.write_all(if row == 0 { b"\n" } else { b",\n" })?;
        for (key, column) in keys.iter().zip(table.columns()) {
            out.write_all(key.as_bytes())?;
            match &column.cells[row] {
                Cell::Empty | Cell::Unavailable(_) => out.write_all(b"null")?,
                Cell::Bool(flag) => write!(out, "{flag}")?,
                Cell::Integer(value) => out.write_all(digits.integer(*value).as_bytes())?,
                Cell::Number(value) if value.is_finite() => {
                    out.write_all(digits.number(*value).as_bytes())?
                }
                Cell::Number(limit) => write!(out, "\"{}\"", digits.number(*limit))?,
                Cell::Text(text) => serde_json::to_writer(&mut *out, &**text)?,
            }
        }
        out.write_all(b"}")?;
    }
    Ok(())
}
