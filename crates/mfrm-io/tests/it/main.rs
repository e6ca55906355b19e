//! Tests of reading ratings, writing tables and saving files.

mod contents;
mod files;
mod folders;
mod layouts;
mod properties;
mod text;
mod workbooks;
mod writers;

use mfrm_design::{Columns, Ratings};

/// The ratings as sorted `person|rater|facets...|score` lines, whatever their order in the file.
fn listing(ratings: &Ratings) -> Vec<String> {
    let line = |rating: usize| {
        let facets = [ratings.persons()].into_iter().chain(ratings.facets());
        let labels: Vec<&str> =
            facets.map(|facet| &*facet.levels()[facet.codes()[rating] as usize]).collect();
        format!("{}|{}", labels.join("|"), ratings.scale().label(ratings.categories()[rating].into()))
    };
    let mut lines: Vec<String> = (0..ratings.len()).map(line).collect();
    lines.sort();
    lines
}

#[track_caller]
fn read(file: impl AsRef<[u8]>, columns: &Columns) -> Ratings {
    mfrm_io::read_from(file.as_ref(), columns).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, columns: &Columns, expected: &[&str]) {
    let message = mfrm_io::read_from(file.as_ref(), columns).expect_err("the file is refused").to_string();
    let message = mfrm_table::spell_flags(&message);
    assert!(expected.iter().all(|part| message.contains(part)), "{message}");
}

/// A workbook of these sheets. What parses as a plain number is stored as one.
fn workbook(sheets: &[(&str, &[Vec<String>])]) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, rows) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        for (row, down) in rows.iter().zip(0..) {
            for (text, across) in row.iter().zip(0..) {
                match text.parse::<f64>() {
                    Ok(number) if number.is_finite() && number.to_string() == *text => {
                        sheet.write(down, across, number)
                    }
                    _ => sheet.write(down, across, text),
                }
                .unwrap();
            }
        }
    }
    book.save_to_buffer().unwrap()
}
