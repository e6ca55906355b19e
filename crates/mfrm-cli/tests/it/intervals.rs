//! `mfrm intervals`, `profile`, `bootstrap` and `laplace`.

use crate::{Run, run};
use serde_json::Value;
use tempfile::TempDir;

/// A folder with a saved fit of the example, one of whose raters has a comma in their name.
struct Folder(TempDir);

impl Folder {
    fn new(options: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        let ratings = run("example", "").stdout.replace("Amara", "\"Obi,Amara\"");
        let arguments = format!("fit - --facet criterion --save {}/fit {options}", folder.0.path().display());
        run(arguments.trim_end(), &ratings);
        folder
    }

    /// `@` stands for the folder.
    fn run(&self, arguments: &str) -> Run {
        run(&arguments.replace('@', &format!("{}/", self.0.path().display())), "")
    }

    fn tables(&self, arguments: &str) -> Value {
        let printed = self.run(&format!("{arguments} --format json"));
        assert_eq!(printed.status, Some(0), "{}", printed.stderr);
        serde_json::from_str::<Value>(&printed.stdout).unwrap()["tables"].take()
    }
}

#[test]
fn every_interval_carries_its_method_level_and_target() {
    let folder = Folder::new("");
    let cases = [
        ("intervals @fit", "raters", "integrated", "realised_severity"),
        ("intervals @fit", "replacement", "integrated", "replacement_severity"),
        ("intervals @fit --method normal", "steps", "normal", "step"),
        ("intervals @fit --contrast Hugo,Obi,Amara", "contrasts", "integrated", "difference"),
        ("profile @fit", "profile_interval", "profile", "rater_sd"),
        ("bootstrap @fit --seed 1 --replicates 19", "raters", "bootstrap_studentized", "realised_severity"),
    ];
    for (command, table, method, target) in cases {
        let row = folder.tables(&format!("{command} --level 0.9"))[table][0].take();
        assert!(row["method"] == method && row["interval_level"] == 0.9 && row["target"] == target, "{row}");
        assert!(
            ["lower", "estimate", "upper"].map(|column| row[column].as_f64().unwrap()).is_sorted(),
            "{row}"
        );
    }
}

#[test]
fn a_saved_bootstrap_changes_level_as_a_new_run_would() {
    let folder = Folder::new("");
    folder.tables("bootstrap @fit --seed 4 --replicates 19 --threads 2 --save @bootstrap");
    let fresh =
        folder.tables("bootstrap @fit --seed 4 --replicates 19 --threads 1 --level 0.8 --method error");
    assert_eq!(folder.tables("bootstrap @bootstrap --level 0.8 --method error"), fresh);
    assert_eq!(folder.run("bootstrap @bootstrap --seed 5").status, Some(1));
    assert_eq!(folder.run("bootstrap @fit").status, Some(2));
}

#[test]
fn a_plain_fixed_fit_has_normal_contrasts_and_nothing_that_needs_random_raters() {
    let folder = Folder::new("--method fixed --plain");
    assert_eq!(folder.tables("intervals @fit --contrast Obi,Amara,Hugo")["contrasts"][0]["method"], "normal");
    for command in
        ["intervals @fit --method integrated", "profile @fit", "bootstrap @fit --seed 1", "laplace @fit"]
    {
        let printed = folder.run(command);
        assert!(printed.status == Some(1) && printed.stderr.contains("--method shared"), "{command}");
    }
}
