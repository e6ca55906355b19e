use crate::{assert_refused, listing, read};
use mfrm_design::{Columns, Missing, Scale};

fn scaled() -> Columns {
    Columns::default().scale(Scale::counting(4))
}

#[test]
fn headers_can_be_criteria_raters_or_persons() {
    let expected = ["a|r|x|0", "a|r|y|1", "a|s|x|2", "b|s|y|3"];
    let task = || scaled().facet("task");
    for (file, columns) in [
        ("person,rater,x,y,total\na,r,0,1,1\na,s,2,,2\nb,s,NA,3,3\n", scaled().wide("task", &["x", "Y"])),
        ("x,y,person,rater\n0,1,a,r\n2,,a,s\n.,3,b,s\n", task().wide("Task", &["x..y"])),
        ("person,task,r,s\na,x,0,2\na,y,1,\nb,y,,3\n", task().wide("rater", &["r..s"])),
        ("task,rater,a,b\nx,r,0,\ny,r,1,\nx,s,2,\ny,s,,3\n", task().wide("person", &["a..b"])),
    ] {
        assert_eq!(listing(&read(file, &columns)), expected, "{file}");
    }
}

#[test]
fn markers_are_the_raters_named_in_their_columns() {
    let expected = ["a|r|x|0", "a|r|y|1", "a|s|x|2", "a|s|y|3", "b|s|x|1", "b|s|y|1"];
    for (file, markers) in [
        (
            "person,rater_1,x_1,y_1,rater_2,x_2,y_2,agreed\na,r,0,1,s,2,3,2\nb,s,1,1,,,,1\n",
            ["rater_1", "rater_2"],
        ),
        ("person,Marker A,x A,y A,Marker B,y B,x B\na,r,0,1,s,3,2\nb,s,1,1,,,\n", ["marker_a", "marker_b"]),
        ("person,m1,m2,x1,x2,y1,y2\na,r,s,0,2,1,3\nb,s,,1,,1,\n", ["m1", "m2"]),
        ("x1,y1,m1,x2,y2,m2,person\n0,1,r,2,3,s,a\n1,1,s,,,,b\n", ["m2", "m1"]),
        ("person,first,x,y,second,x,y\na,r,0,1,s,2,3\nb,,,,s,1,1\n", ["first", "second"]),
        ("person,rater,x,y,rater.1,x.1,y.1\na,r,0,1,s,2,3\nb,s,1,1,,,\n", ["rater", "rater.1"]),
    ] {
        let ratings = read(file, &scaled().markers(&markers).wide("task", &[]));
        assert_eq!(
            (listing(&ratings), &**ratings.facets()[1].name()),
            (expected.map(String::from).to_vec(), "task"),
            "{file}"
        );
    }
}

#[test]
fn one_score_per_marker_needs_no_facet() {
    let ratings = read("person,m1,mark1,m2,mark2\na,r,0,s,1\n", &scaled().markers(&["m1", "m2"]));
    assert_eq!(listing(&ratings), ["a|r|0", "a|s|1"]);
}

#[test]
fn markers_whose_columns_differ_are_refused() {
    let markers = scaled().markers(&["m1", "m2"]);
    assert_refused("person,m1,x1,y1,m2,x2\n", &markers, &["\"m2\"", "do not match"]);
    assert_refused("person,m1,x1,y1,m2,y2,z2\n", &markers, &["do not match"]);
    assert_refused("person,m1,x1,m2,x2\na,r,0,,1\n", &markers, &["\"rater\" has no label at line 2"]);
}

#[test]
fn a_wide_cell_is_named_by_line_and_header() {
    let columns = scaled().wide("rater", &["r..s"]);
    assert_refused("person,r,s\na,0,33\n", &columns, &["line 2 under \"s\" (\"33\")"]);
    assert_refused("r,person,s\n0,a,1\n", &columns, &["two roles"]);
    assert_refused("person,r,s\n", &scaled().wide("rater", &[]), &["FIRST..LAST"]);
}

#[test]
fn a_declared_code_is_a_missing_score_and_an_empty_cell_is_no_rating() {
    let (file, columns) =
        ("person,r,s\na,9,1\nb,,2\n", scaled().wide("rater", &["r..s"]).missing_codes(["9"]));
    assert_refused(file, &columns, &["missing for 1 rating"]);
    assert_eq!(read(file, &columns.missing(Missing::Omit)).usage().input, 3);
}

#[test]
fn what_a_wide_layout_passes_over_is_noted() {
    let ratings = read("person,r,s,t\na,0,1,\nb,,,\nc,2\n", &scaled().wide("rater", &["r..t"]));
    for (note, part) in ratings.notes().iter().zip(["no scores: line 3", "unassigned: line 4", "column 4"]) {
        assert!(note.contains(part), "{note}");
    }
    assert_eq!(ratings.notes().len(), 3);
}

#[test]
fn a_roster_may_be_long_or_laid_out_like_the_first_file() {
    let columns = Columns::new("id", "judge", "mark").factor("l1").wide("task", &["x..y"]);
    let calibrated = read("id,l1,judge,x,y\na,de,r,1,1.5\nb,fr,r,1.5,2\n", &columns);
    let folder = tempfile::tempdir().unwrap();
    let roster = |text: &str| {
        std::fs::write(folder.path().join("late.csv"), text).unwrap();
        mfrm_io::read_roster(
            folder.path().join("late.csv"),
            &calibrated.roster_columns(),
            &Default::default(),
        )
    };
    assert_eq!(roster("id,judge,x,y\nz,r,,2\n").unwrap().categories(), [2]);
    assert_eq!(roster("id,judge,task,mark\nz,r,y,2\nw,r,y,\n").unwrap().persons().levels().len(), 2);
    assert!(
        roster("id,judge,task,mark\nz,r,y,3\n")
            .unwrap_err()
            .to_string()
            .contains("not on the scale 1..2:0.5")
    );
}
