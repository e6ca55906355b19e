use crate::{assert_refused, listing, read};
use mfrm_design::{Columns, Missing};

const CLEAN: &str = "person,rater,score\nZoë Müller,Prüfer,2\nZoë Müller,R2,2.5\n007,Prüfer,3\n007,R2,2.5\n";
const EXPECTED: [&str; 4] = ["007|Prüfer|3", "007|R2|2.5", "Zoë Müller|Prüfer|2", "Zoë Müller|R2|2.5"];

fn plain() -> Columns {
    Columns::default()
}

#[test]
fn resavings_read_as_the_clean_file() {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",")),
        CLEAN.replace("2.5", "\"2,5\""),
        CLEAN.replace(",R2,", ", \"R2\" ,"),
        CLEAN.replace("person,rater,score", " PERSON ,\"Rater\",Score\u{a0}"),
        format!("Marks, spring; final\nBy rater,,\n\n{CLEAN},,\n \n"),
        CLEAN.lines().map(|line| format!(",{line},,\n\n")).collect(),
        CLEAN.replace("007,P", "person,rater,score\n007,P"),
        CLEAN.replace("score\n", "score,comment\n").replace(",2\n", ",2,\"two\nlines, \"\"quoted\"\"\"\n"),
    ];
    let encoded = [
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for file in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(listing(&read(&file, &plain())), EXPECTED, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn lines_are_those_that_an_editor_shows() {
    let file = "Title\n\nperson,rater,score,comment\n\na,r,1,\"x\ny\"\n\n\nb,r,2\nc,r,1";
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(read(file.replace('\n', ending), &plain()).lines(), [5, 9, 10]);
    }
}

#[test]
fn an_open_quotation_mark_cannot_swallow_rows() {
    let file = "person,rater,score,comment\na,r,1,\nb,r,2,\"good\nc,r,1,\nd,r,2,";
    assert_refused(file, &plain(), &["line 3", "not closed"]);
    assert_refused(format!("{file}\"poor\ne,r,1,\n"), &plain(), &["line 3", "not closed"]);
}

#[test]
fn an_unquoted_decimal_comma_is_not_cut_short() {
    assert_refused(CLEAN.replace("2.5", "2,5"), &plain(), &["line 3 (\"5\"), line 5", "quotation marks"]);
    assert_refused("person,rater,score,comment\na,r,2,\nb,r,2,5,\n", &plain(), &["line 3"]);
}

#[test]
fn rows_sorted_above_the_header_are_not_taken_for_titles() {
    assert_refused("a,r,1\nperson,rater,score\nz,r,2\n", &plain(), &["line 1 looks like data", "line 2"]);
}

#[test]
fn a_missing_column_gets_a_suggestion_and_the_option() {
    assert_refused("person;Raters;score\n", &plain(), &["did you mean \"Raters\"", "--rater"]);
    assert_refused(
        "Marks\nid\tjudge\tmark\na\tb\t1\n",
        &plain(),
        &["line 2", "\"id\", \"judge\" and \"mark\"", "--person"],
    );
    assert_refused("person,rater,score,Score\n", &plain(), &["more than one column"]);
}

#[test]
fn the_column_that_tells_repeats_apart_is_named() {
    let file = "person,rater,room,task,score\na,r,1,essay,1\na,r,1,letter,2\nb,r,2,essay,2\n";
    assert_refused(file, &plain(), &["line 3 repeats line 2", "--facet \"task\""]);
}

#[test]
fn what_is_not_a_table_is_refused() {
    assert_refused("", &plain(), &["nothing in it"]);
    assert_refused("person,rater,score\n", &plain(), &["no ratings"]);
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0", &plain(), &["neither text nor a workbook"]);
    assert_refused(b"\xef\xbb\xbfperson,rater,score\nZo\xeb,r,1\n", &plain(), &["line 2", "UTF-8"]);
    assert_refused(CLEAN, &plain().sheet("Marks"), &["--sheet"]);
}

#[test]
fn a_short_line_has_a_missing_score() {
    let file = "person,rater,score\na,r,1\nb,r,2\nc,r";
    assert_refused(file, &plain(), &["line 4", "--missing omit"]);
    assert_eq!(read(file, &plain().missing(Missing::Omit)).omitted()[0].line, 4);
}
