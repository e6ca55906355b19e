//! A folder is written whole or not at all, and harms no file that is not ours.

use crate::contents::contents;
use mfrm_io::{Existing, Folder, FolderError};
use std::path::Path;
use std::{fs, io};

/// Writes a page, a table and one named result, which fails unless it is sound.
fn write(root: &Path, name: &str, is_sound: bool, existing: Existing) -> Result<(), FolderError> {
    let (folder, result) = (Folder::begin(root, existing)?, format!("results/{name}.json"));
    for file in ["index.html", "tables/raters.csv"] {
        folder.write(file, "text", |out| out.write_all(name.as_bytes()))?;
    }
    folder.write(&result, "result", |_| {
        if is_sound { Ok(()) } else { Err(io::Error::other("the disk is full")) }
    })?;
    folder.finish(&[result])
}

#[test]
fn a_refused_or_failed_run_leaves_the_earlier_report_whole() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("report");
    assert!(write(&folder, "first", false, Existing::Refuse).is_err());
    assert!(!folder.exists());
    write(&folder, "first", true, Existing::Refuse).unwrap();
    let earlier = contents(parent.path());
    assert!(matches!(
        write(&folder, "second", true, Existing::Refuse),
        Err(FolderError::FolderExists { .. })
    ));
    assert!(
        write(&folder, "second", false, Existing::Overwrite)
            .unwrap_err()
            .to_string()
            .contains("disk is full")
    );
    assert!(contents(parent.path()) == earlier);
    write(&folder, "second", true, Existing::Overwrite).unwrap();
    let later = contents(parent.path());
    assert!(later.len() == earlier.len() && later.contains_key("report/results/second.json"));
}

#[test]
fn overwriting_replaces_our_files_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "first", true, Existing::Refuse).unwrap();
    let theirs = ["notes.txt", "results/mine.json", "tables/mine.csv"];
    theirs.iter().for_each(|name| fs::write(folder.path().join(name), "mine").unwrap());
    // What a killed run leaves behind.
    fs::create_dir_all(folder.path().join(".mfrm-unfinished/new")).unwrap();
    fs::write(folder.path().join(".mfrm-unfinished/new/stale.csv"), "").unwrap();
    write(folder.path(), "second", true, Existing::Overwrite).unwrap();
    let files = contents(folder.path());
    assert!(theirs.iter().all(|&name| files[name] == b"mine"));
    assert!(files.contains_key("results/second.json") && !files.contains_key("results/first.json"));
    assert!(!files.keys().any(|name| name.contains("stale") || name.contains("unfinished")));

    assert!(matches!(
        write(folder.path(), "mine", true, Existing::Overwrite),
        Err(FolderError::NotOurs { .. })
    ));
    assert!(contents(folder.path()) == files);
}
