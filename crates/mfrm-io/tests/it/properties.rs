use crate::files::saved;
use crate::{listing, read, workbook};
use mfrm_design::{Columns, Ratings};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use std::collections::{BTreeMap, BTreeSet};

type Rows = Vec<Vec<String>>;

const NAMES: [&str; 3] = ["person", "rater", "task"];
const OPENINGS: &[&[u8]] = &[b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"\xff\xfe"];
const HEADERS: &[&str] = &["person,rater,score\n", "person,m1,x1,y1,m2,x2,y2\n", ""];
const ROWS: &str = "(([-ab0123.e\"é\r\n ]{0,2},){2}[0-3]?,?\n){0,12}";
const WIDE_CSV: &str = "Title\r\nperson;m1;x1;y1;m2;x2;y2\r\na;r;0;1,5;s;1;\"0,5\"\r\nb;s;1;0,5;r;0;1\r\n";

/// The score of each person, rater and task.
#[derive(Debug)]
struct Marks {
    scores: BTreeMap<[String; 3], String>,
    scale: &'static str,
}

fn marks() -> impl Strategy<Value = Marks> {
    let labels = || btree_set("[0-9A-Cé漢\"]([0-9,;\t\" |]{0,3}[0-9A-C])?", 4).prop_map(Vec::from_iter);
    let scales = select(
        &[("0..2", ["0", "1", "2"]), ("-1..0:0.5", ["-1", "-0.5", "0"]), ("lo,mid,hi", ["lo", "mid", "hi"])]
            [..],
    );
    ([labels(), labels(), labels()], scales, btree_map([0..4usize, 0..4usize, 0..4usize], 0..3usize, 1..30))
        .prop_map(|(labels, (scale, words), cells)| {
            let named = |(key, k): ([usize; 3], usize)| {
                ([0, 1, 2].map(|role| labels[role][key[role]].clone()), words[k].into())
            };
            Marks { scores: cells.into_iter().map(named).collect(), scale }
        })
}

impl Marks {
    fn levels(&self, role: usize) -> BTreeSet<&String> {
        self.scores.keys().map(|key| &key[role]).collect()
    }

    fn score(&self, key: &[String; 3]) -> String {
        self.scores.get(key).cloned().unwrap_or_default()
    }

    fn long(&self, columns: Columns) -> (Rows, Columns) {
        let header = NAMES.iter().chain(&["score"]).map(|name| name.to_string()).collect();
        let rows = self.scores.iter().map(|(key, score)| key.iter().chain([score]).cloned().collect());
        ([header].into_iter().chain(rows).collect(), columns)
    }

    fn wide(&self, across: usize, columns: Columns) -> (Rows, Columns) {
        let (levels, down) = (Vec::from_iter(self.levels(across)), [(across + 1) % 3, (across + 2) % 3]);
        let mut rows = BTreeSet::new();
        for key in self.scores.keys() {
            let at = |level: &&String| {
                self.score(&[0, 1, 2].map(|role| if role == across { *level } else { &key[role] }.clone()))
            };
            rows.insert(down.iter().map(|&role| key[role].clone()).chain(levels.iter().map(at)).collect());
        }
        let header = down
            .iter()
            .map(|&role| NAMES[role].into())
            .chain(levels.iter().map(|&level| level.clone()))
            .collect();
        let range = format!("{}..{}", levels[0], levels[levels.len() - 1]);
        ([header].into_iter().chain(rows).collect(), columns.wide(NAMES[across], &[&range]))
    }

    fn by_marker(&self, columns: Columns) -> (Rows, Columns) {
        let tasks = self.levels(2);
        let block =
            |n| [format!("m_{n}")].into_iter().chain(tasks.iter().map(move |task| format!("{task}_{n}")));
        let mut rows = vec![["person".into()].into_iter().chain((1..=4).flat_map(block)).collect()];
        for person in self.levels(0) {
            let mut row = vec![person.clone()];
            for rater in self.levels(1) {
                row.push(rater.clone());
                row.extend(tasks.iter().map(|&task| self.score(&[person, rater, task].map(String::clone))));
            }
            rows.push(row);
        }
        (rows, columns.markers(&["m_1", "m_2", "m_3", "m_4"]).wide("task", &[]))
    }
}

fn delimited(rows: &Rows, delimiter: u8) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    writer.into_inner().unwrap()
}

fn write_and_read_back(marks: &Marks, layout: usize, format: usize) {
    let columns = Columns::default().facet("task").scale(marks.scale.parse().unwrap());
    let (rows, columns) = match layout {
        3 => marks.long(columns),
        4 => marks.by_marker(columns),
        across => marks.wide(across, columns),
    };
    let file = b",;\t|"
        .get(format)
        .map_or_else(|| workbook(&[("Marks", &rows)]), |&delimiter| delimited(&rows, delimiter));
    let ratings = read(file, &columns);
    let mut expected: Vec<String> =
        marks.scores.iter().map(|(key, score)| format!("{}|{score}", key.join("|"))).collect();
    expected.sort();
    assert_eq!(&listing(&ratings), &expected);

    let mut long = Vec::new();
    mfrm_io::write_ratings(&mut long, &ratings).unwrap();
    assert_eq!(
        listing(&read(long, &Columns::default().facet("task").scale(ratings.scale().clone()))),
        expected
    );
    assert_eq!(mfrm_io::load_from::<Ratings>(saved(&ratings).as_bytes()).unwrap(), ratings);
}

/// Reads the bytes in every way. Whatever is accepted must be usable.
fn read_every_way(bytes: &[u8]) {
    let plain = Columns::default;
    for columns in [plain(), plain().wide("rater", &["x1..y1"]), plain().markers(&["m1", "m2"])] {
        match mfrm_io::read_from(bytes, &columns) {
            Ok(ratings) => assert_eq!(ratings.check().usage.analyzed, ratings.len()),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(mfrm_io::Sheet::read_from(bytes, &["absent"]).is_err());
}

fn seeded() -> Config {
    Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ratings_read_back_from_any_file(marks in marks(), layout in 0..5usize, format in 0..5usize) {
        write_and_read_back(&marks, layout, format);
    }

    #[test]
    fn arbitrary_bytes_are_refused(start in select(OPENINGS), rest in vec(any::<u8>(), 0..700)) {
        let bytes = [start, &rest].concat();
        prop_assert!(mfrm_io::read_from(&bytes[..], &Columns::default()).is_err());
        prop_assert!(mfrm_io::load_from::<Ratings>(&bytes[..]).is_err());
    }

    #[test]
    fn arbitrary_rows_never_panic(header in select(HEADERS), rows in ROWS) {
        read_every_way(format!("{header}{rows}").as_bytes());
    }

    #[test]
    fn damaged_files_never_panic(kind in 0..3, at: Index, byte: Option<u8>) {
        let rows = [["person", "rater", "score"], ["a", "r", "1"], ["b", "r", "2"]];
        let rows = rows.map(|row| row.map(String::from).to_vec());
        let mut bytes = match kind {
            0 => WIDE_CSV.into(),
            1 => workbook(&[("Marks", &rows)]),
            _ => crate::workbooks::ODS.into(),
        };
        let at = at.index(bytes.len());
        match byte {
            Some(byte) => bytes[at] = byte,
            None => bytes.truncate(at),
        }
        read_every_way(&bytes);
    }

    #[test]
    fn an_edited_saved_file_is_refused(at: Index, byte in prop::option::of(b'!'..=b'~')) {
        let ratings = read(WIDE_CSV, &Columns::default().markers(&["m1", "m2"]));
        let mut bytes = saved(&ratings).trim_end().as_bytes().to_vec();
        let at = at.index(bytes.len());
        match byte {
            Some(byte) if byte != bytes[at] => bytes[at] = byte,
            _ => bytes.truncate(at),
        }
        prop_assert!(mfrm_io::load_from::<Ratings>(&bytes[..]).is_err());
    }
}
