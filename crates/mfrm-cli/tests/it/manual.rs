//! Runs the commands of the manual: each page's `$` lines, in order, in an empty folder.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root.join("README.md")])
        .collect()
}

fn commands(page: &str) -> Vec<String> {
    let blocks =
        page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap().replace("\\\n", " "));
    blocks
        .flat_map(|block| {
            block.lines().filter_map(|line| Some(line.strip_prefix("$ ")?.to_owned())).collect::<Vec<_>>()
        })
        .collect()
}

#[test]
fn every_command_in_the_manual_works() {
    let programs = Path::new(env!("CARGO_BIN_EXE_mfrm")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages() {
        let folder = tempfile::tempdir().unwrap();
        for command in commands(&std::fs::read_to_string(&page).unwrap()) {
            let output = Command::new("sh")
                .args(["-c", &command])
                .current_dir(&folder)
                .env("PATH", &path)
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}: {command}\n{}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    assert!(count > 20, "the pages have lost their commands");
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                target.contains("://") || page.parent().unwrap().join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}
