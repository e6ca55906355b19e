//! The folder that holds a report.

use crate::EXAMPLE;
use crate::contents::contents;
use mfrm_io::{Existing, Sheet};
use mfrm_render::{RenderError, Report};
use mfrm_table::Observer;
use std::ops::ControlFlow;

#[test]
fn the_manifest_lists_every_file_and_every_link_leads_to_one() {
    let folder = tempfile::tempdir().unwrap();
    Report::new(&EXAMPLE).unwrap().write(folder.path(), Existing::Refuse, &Observer::default()).unwrap();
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

#[test]
fn a_cancelled_report_leaves_nothing() {
    let parent = tempfile::tempdir().unwrap();
    let observer =
        Observer::new(|now| if now.done < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) });
    let written =
        Report::new(&EXAMPLE).unwrap().write(parent.path().join("report"), Existing::Refuse, &observer);
    assert!(matches!(written, Err(RenderError::Cancelled)));
    assert_eq!(parent.path().read_dir().unwrap().count(), 0);
}
