use crate::{assert_refused, listing, read, workbook};
use mfrm_design::{Columns, Scale};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

pub const ODS: &[u8] = include_bytes!("../data/marks.ods");

fn rows(text: &str) -> Vec<Vec<String>> {
    text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn an_opendocument_sheet_is_read_with_its_own_positions() {
    let ratings = read(ODS, &Columns::default());
    assert_eq!(listing(&ratings), ["007|R1|3", "007|R2|2.5", "Zoë|R1|2", "Zoë|R2|2.5"]);
    assert_refused(ODS, &Columns::default().scale(Scale::counting(4)), &["cell D5 (\"2.5\"), cell D7"]);
}

#[test]
fn a_sheet_is_chosen_by_name() {
    let marks = rows(",Spring marks\n\n,person,rater,score\n,1001,r,0\n,007,r,33");
    let file = workbook(&[("Cover", &rows("Exam board")), ("Marks", &marks)]);
    let columns = |top: usize| Columns::default().scale(Scale::counting(top + 1));
    assert_refused(&file, &columns(33), &["also has \"Marks\"", "--sheet"]);
    assert_refused(&file, &columns(33).sheet("Mark"), &["no sheet \"Mark\"", "\"Cover\" and \"Marks\""]);
    assert_refused(&file, &columns(3).sheet("marks"), &["cell D5 (\"33\")"]);
    assert_eq!(listing(&read(&file, &columns(33).sheet("marks"))), ["007|r|33", "1001|r|0"]);
}

#[test]
fn a_date_is_a_label_and_never_a_score() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row_matrix(0, 0, [["person", "rater", "mark", "day"], ["a", "r", "1", ""]]).unwrap();
    let date = ExcelDateTime::from_ymd(2024, 5, 2).unwrap();
    sheet.write_datetime_with_format(1, 3, date, &Format::new().set_num_format("d.m")).unwrap();
    // A stray cell in the far corner must not cost a grid of that size.
    sheet.write(1_048_575, 16_383, " ").unwrap();
    let file = book.save_to_buffer().unwrap();
    assert_eq!(
        listing(&read(&file, &Columns::new("person", "rater", "mark").facet("day"))),
        ["a|r|2024-05-02|1"]
    );
    assert_refused(&file, &Columns::new("person", "rater", "day"), &["2024-05-02"]);
}
