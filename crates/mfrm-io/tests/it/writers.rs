use calamine::{Data, Reader, Xlsx};
use mfrm_design::{Columns, Missing};
use mfrm_io::{Length, Sheet};
use mfrm_table::{Limit, Reason, Stat, Table, Tables};
use serde_json::json;
use std::io;

fn sample() -> Tables {
    let rows = [
        ("=1+1", Stat::new(0.1 + 0.2), f64::INFINITY),
        ("007", Reason::Anchored.into(), 2.0),
        ("漢, \"x\"", Stat::new(-1e-9), 1.5),
    ];
    let table = Table::of("raters", &rows).column("rater", |row| row.0).column("estimate", |row| row.1);
    Tables {
        tables: vec![table.column("upper", |row| Limit::new(row.2)).finish()],
        notes: vec![mfrm_table::note!(Caution, "care", "Take care.", raters = 3)],
    }
}

fn text(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn json_is_exact() {
    let written: serde_json::Value =
        serde_json::from_str(&text(|out| mfrm_io::write_json(out, &sample()))).unwrap();
    let rows = json!([
        {"rater": "=1+1", "estimate": 0.30000000000000004, "upper": "Inf", "reason": null},
        {"rater": "007", "estimate": null, "upper": 2, "reason": "anchored"},
        {"rater": "漢, \"x\"", "estimate": -1e-9, "upper": 1.5, "reason": null},
    ]);
    let columns = [("rater", "text"), ("estimate", "number"), ("upper", "limit"), ("reason", "text")]
        .map(|(name, kind)| json!({"name": name, "type": kind}));
    let note = json!({"code": "care", "severity": "caution", "fields": {"raters": 3}, "text": "Take care."});
    let whole = json!({
        "tables": {"raters": rows}, "notes": ["Take care."],
        "version": 1, "columns": {"raters": columns}, "typed_notes": [note],
    });
    assert_eq!(written, whole);
}

#[test]
fn csv_guards_formulas_and_reads_back() {
    let csv = text(|out| mfrm_io::write_csv(out, &sample().tables[0]));
    assert_eq!(
        csv,
        "rater,estimate,upper,reason\n'=1+1,0.30000000000000004,Inf,\n007,,2,anchored\n\"漢, \"\"x\"\"\",-1e-9,1.5,\n"
    );
    let sheet = Sheet::read_from(csv.as_bytes(), &[]).unwrap();
    assert_eq!(sheet.column("Rater").unwrap().join("|"), "=1+1|007|漢, \"x\"");
    assert_eq!(sheet.numbers("estimate").unwrap().unwrap(), [Some(0.1 + 0.2), None, Some(-1e-9)]);
    assert!(sheet.numbers("reason").unwrap_err().to_string().contains("line 3 (\"anchored\")"));
}

#[test]
fn terminal_tables_are_rounded_and_aligned() {
    let expected = r#"raters
  rater    estimate  upper  reason
  =1+1        0.300    Inf
  007             -    2.0  anchored
  漢, "x"     0.000    1.5
"#;
    assert_eq!(text(|out| mfrm_io::write_terminal(out, &sample().tables, Length::Cut)), expected);
}

#[test]
fn a_long_terminal_table_is_cut_unless_asked_for() {
    let tables = [Table::of("persons", &(1..=1000u32).collect::<Vec<_>>()).column("n", |n| *n).finish()];
    let cut = text(|out| mfrm_io::write_terminal(out, &tables, Length::Cut));
    assert!(cut.contains("975 more rows; --table persons") && cut.ends_with("1000\n"));
    assert_eq!(text(|out| mfrm_io::write_terminal(out, &tables, Length::Whole)).lines().count(), 1002);
}

#[test]
fn a_workbook_keeps_text_as_text() {
    let mut bytes = Vec::new();
    mfrm_io::write_workbook(&mut bytes, &sample()).unwrap();
    let mut book = Xlsx::new(io::Cursor::new(bytes)).unwrap();
    assert_eq!(book.sheet_names(), ["raters", "notes"]);
    let cells = book.worksheet_range("raters").unwrap();
    let word = |text: &str| Data::String(text.into());
    assert_eq!(
        cells.rows().nth(1).unwrap(),
        [word("=1+1"), Data::Float(0.1 + 0.2), word("Inf"), Data::Empty]
    );
    assert_eq!(cells.rows().nth(2).unwrap(), [word("007"), Data::Empty, Data::Float(2.0), word("anchored")]);
    assert!(book.worksheet_formula("raters").unwrap().is_empty());
}

#[test]
fn written_ratings_keep_their_omitted_rows_and_factors() {
    let file = "id,judge,task,l1,mark\nb,r,x,de,\n'@a,r,x,,1\nb,s,x,de,1.5\nb,s,y,de,\n";
    let ratings = crate::read(
        file,
        &Columns::new("id", "judge", "mark")
            .facet("task")
            .factor("l1")
            .missing(Missing::Omit)
            .scale("1..2:0.5".parse().unwrap()),
    );
    assert_eq!(text(|out| mfrm_io::write_ratings(out, &ratings)), file);
}

#[test]
fn covariates_are_read_from_wide_files_and_written_once() {
    let columns =
        Columns::default().factor("site").covariate("site").covariate("age").wide("task", &["x..y"]);
    let ratings = crate::read("person;age;rater;site;x;y\na;9,5;r;N;0;1\nb;8,25;r;S;1;\n", &columns);
    assert_eq!(
        text(|out| mfrm_io::write_ratings(out, &ratings)),
        "person,rater,task,site,age,score\na,r,x,N,9.5,0\na,r,y,N,9.5,1\nb,r,x,S,8.25,1\n"
    );
}
