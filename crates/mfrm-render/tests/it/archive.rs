//! The folder: what is in it, and what happens to what was there.

use crate::EXAMPLE;
use mfrm_io::{Existing, Sheet};
use mfrm_render::{RenderError, Report};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Stands for a saved result, and fails to be written if it is false.
struct Saved(bool);

impl Serialize for Saved {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 { serializer.serialize_unit() } else { Err(serde::ser::Error::custom("the disk is full")) }
    }
}

fn write(folder: &Path, name: &str, is_sound: bool, existing: Existing) -> Result<(), RenderError> {
    Report::new(&EXAMPLE).unwrap().write(folder, &[(name.into(), Saved(is_sound))], existing)
}

fn contents(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                let name = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
                files.insert(name, fs::read(path).unwrap());
            }
        }
    }
    files
}

#[test]
fn the_manifest_lists_every_file_and_every_link_leads_to_one() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "fit", true, Existing::Refuse).unwrap();
    let files = contents(folder.path());
    let manifest = Sheet::read(folder.path().join("manifest.csv"), &["file"]).unwrap();
    let listed = manifest.column("file").unwrap().iter().map(|file| &**file);
    assert!(listed.eq(files.keys().filter(|&file| file != "manifest.csv")));
    let html = String::from_utf8_lossy(&files["index.html"]);
    for link in html.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(files.contains_key(link) || html.contains(&format!("id=\"{}\"", &link[1..])), "{link}");
    }
    assert!(EXAMPLE.tables.iter().all(|table| files.contains_key(&format!("tables/{}.csv", table.name()))));
}
