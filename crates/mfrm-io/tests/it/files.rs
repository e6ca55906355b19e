use mfrm_design::Columns;
use mfrm_io::{Existing, FileError, Problem, load, load_from, save, write_file};
use mfrm_table::{Limit, Observer};
use std::{fs, io};

pub fn saved(content: &impl serde::Serialize) -> String {
    let mut bytes = Vec::new();
    mfrm_io::save_to(&mut bytes, content).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn reload(text: &str) -> Result<Vec<f64>, FileError> {
    load_from(text.as_bytes())
}

#[test]
fn saved_numbers_come_back_exactly() {
    let path = tempfile::tempdir().unwrap();
    let path = path.path().join("fit.json");
    let limits = [0.1 + 0.2, 5e-324, -1.7976931348623157e308, f64::INFINITY].map(Limit::new);
    save(&path, &limits, Existing::Refuse, &Observer::default()).unwrap();
    assert_eq!(load::<[Limit; 4]>(&path, &Observer::default()).unwrap(), limits);
}

#[test]
fn a_saved_file_may_be_indented() {
    let indented = saved(&[1.5, 2.5]).replace(',', ",\r\n  ").replace(':', ": ");
    assert_eq!(reload(&format!("\u{feff}{indented}")).unwrap(), [1.5, 2.5]);
}

#[test]
fn foreign_newer_and_damaged_files_are_told_apart() {
    let good = saved(&[1.5, 2.5]);
    let refusal = |text: &str| reload(text).unwrap_err();
    for text in ["", "person,rater,score\n", r#"{"tables":{}}"#] {
        assert!(matches!(refusal(text).problem(), Problem::Foreign));
    }
    assert!(matches!(
        refusal(&good.replace("\"version\":2", "\"version\":3")).problem(),
        Problem::Newer { version: 3 }
    ));
    for text in [&good.replace("2.5", "3.5"), &good[..good.len() - 2], &good[..45], &saved(&"another kind")] {
        assert!(matches!(refusal(text).problem(), Problem::Damaged { .. }), "{text}");
    }
}

#[test]
#[cfg(unix)]
fn an_oversized_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(mfrm_io::MAX_FILE_BYTES + 1).unwrap();
    assert!(matches!(
        load::<u8>(file.path(), &Observer::default()).unwrap_err().problem(),
        Problem::TooLarge
    ));
    assert!(matches!(
        mfrm_io::read(file.path(), &Columns::default()).unwrap_err().problem(),
        Problem::TooLarge
    ));
}

#[test]
fn an_existing_file_survives_a_refusal_and_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    write_file(&path, Existing::Refuse, |out| out.write_all(b"first")).unwrap();
    let refusal = write_file(&path, Existing::Refuse, |out| out.write_all(b"second")).unwrap_err();
    assert!(refusal.to_string().contains("out.csv") && refusal.to_string().contains("`overwrite`"));
    write_file(&path, Existing::Overwrite, |out| out.write_all(b"half").and(Err(io::Error::other("full"))))
        .unwrap_err();
    assert_eq!(fs::read(&path).unwrap(), b"first");
    write_file(&path, Existing::Overwrite, |out| out.write_all(b"third")).unwrap();
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"third".to_vec(), 1));
    let nowhere = write_file(folder.path().join("no/out.csv"), Existing::Refuse, |_| Ok(())).unwrap_err();
    assert!(matches!(nowhere.problem(), Problem::NoFolder { .. }));
}

#[test]
#[cfg(unix)]
fn replacing_a_file_keeps_its_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("private"), folder.path().join("link"));
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&path, &link).unwrap();
    write_file(&link, Existing::Overwrite, |out| out.write_all(b"new")).unwrap();
    assert_eq!(
        (fs::read(&path).unwrap(), path.metadata().unwrap().permissions().mode() & 0o777),
        (b"new".to_vec(), 0o600)
    );
}
