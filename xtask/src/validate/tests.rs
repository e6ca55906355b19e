use super::protocol::Protocol;
use super::record::Unit;
use super::rule::Size;
use super::rule::{Rule, Verdict};
use super::summary::{Summary, Unavailable};
use super::{Args, protocol_paths, run};
use clap::Parser;
use std::fs;
use tempfile::TempDir;

const PROTOCOL: &str = r#"
title = "A small study"
kind = "estimates"
datasets = 5
seed = 1
figure = ["integrated raters"]
simulation = { persons = 60 }
settings = { intervals = ["integrated"], recovery = true }
condition = [{ name = "few", simulation = { raters = 3 } }, { name = "more" }]
rule = [{ test = "every", measures = ["ready"], at_least = 1 }]
"#;

/// A protocol in a folder of its own.
struct Folder(TempDir);

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    args: Args,
}

impl Folder {
    fn new(protocol: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.path("study.toml"), protocol).unwrap();
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, options: &str) -> Result<(), String> {
        let protocol = self.path("study.toml");
        let words = ["validate", protocol.to_str().unwrap()].into_iter().chain(options.split_whitespace());
        run(&Command::parse_from(words).args, &mut std::io::sink()).map_err(|error| format!("{error:#}"))
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

#[test]
fn shards_and_interrupted_runs_give_the_bytes_of_one_whole_run() {
    let [whole, sharded, resumed] = [PROTOCOL; 3].map(Folder::new);
    whole.run("").unwrap();
    fs::remove_file(whole.path("study.svg")).unwrap();
    whole.run("--redraw").unwrap();
    assert!(!whole.text("study.svg").contains("not available"));

    sharded.run("--shard 3/3").unwrap();
    sharded.run("--shard 1/3").unwrap();
    assert!(sharded.run("--merge").unwrap_err().contains("3 of 10 trials are missing, the first being 2"));
    sharded.run("--shard 2/3").unwrap();
    sharded.run("--merge").unwrap();

    resumed.run("--shard 1/1").unwrap();
    let journal = "study.trials/1-of-1.jsonl";
    let lines = resumed.text(journal);
    fs::write(resumed.path(journal), &lines[..lines.len() / 2]).unwrap();
    resumed.run("--shard 1/1").unwrap();
    assert_eq!(resumed.text(journal).lines().count(), 11, "no trial is run twice");
    resumed.run("").unwrap();

    for folder in [sharded, resumed] {
        assert_eq!(folder.text("study.csv"), whole.text("study.csv"));
        assert_eq!(folder.text("study.svg"), whole.text("study.svg"));
        assert!(!folder.path("study.trials").exists());
    }
}

#[test]
fn trials_of_a_changed_protocol_are_not_mixed_in() {
    let folder = Folder::new(PROTOCOL);
    folder.run("--shard 1/2").unwrap();
    fs::write(folder.path("study.toml"), PROTOCOL.replace("seed = 1", "seed = 2")).unwrap();
    assert!(folder.run("").unwrap_err().contains("--restart"));
    folder.run("--restart").unwrap();
}

#[test]
fn a_failed_fit_stays_in_the_denominator_and_fails_its_rule() {
    let unlinked = r#"{ name = "more", simulation = { raters_per_person = 1 } }"#;
    let folder = Folder::new(&PROTOCOL.replace(r#"{ name = "more" }"#, unlinked));
    assert!(folder.run("").unwrap_err().contains("more: ready"));
    assert!(folder.text("study.csv").contains("\nmore,ready,5,5,0"));
    assert!(folder.text("study.svg").contains("not available"));
    assert_eq!(folder.text("study.failures.csv").lines().count(), 6);
}

#[test]
fn mistakes_in_a_protocol_are_named() {
    for (right, wrong, message) in [
        ("persons = 60", "person = 60", "unknown field `person`"),
        ("raters = 3", "raters = 1", "in condition \"few\""),
        ("recovery = true", "recover = true", "unknown field `recover`"),
        ("seed = 1", "seed = 1\nmodel = { methods = \"fixed\" }", "unknown field `methods`"),
        ("\"estimates\"", "\"estimate\"", "the kinds are estimates"),
        ("[\"ready\"]", "[\"redy\"]", "no data set gave a measure \"redy\""),
        ("at_least = 1", "at_least = 1, groups = [\"null\"]", "no condition is in the group \"null\""),
        ("\"more\"", "\"few\"", "a name of its own"),
        ("datasets = 5", "datasets = 0", "at least one data set"),
        ("datasets = 5", "datasets = 4000000000", "the limit is"),
    ] {
        let error = Folder::new(&PROTOCOL.replace(right, wrong)).run("--quick").unwrap_err();
        assert!(error.contains(message), "{wrong}: {error}");
    }
}

#[test]
fn the_committed_protocols_are_sound() {
    for path in protocol_paths(None).unwrap() {
        assert!(!Protocol::read(&path, Size::Quick).unwrap().trials().is_empty());
    }
}

#[test]
fn monte_carlo_intervals_match_published_ones() {
    // mfrmr's pilot: 37 of 40 has the exact interval 79.61% to 98.43%.
    let events: Vec<_> = (0..40).map(|dataset| Some(f64::from(dataset < 37))).collect();
    let (lower, upper) = Summary::new(Unit::Event, &events, Unavailable::Counted).interval.unwrap();
    assert!((lower - 0.7961).abs() < 5e-5 && (upper - 0.9843).abs() < 5e-5);
    // 1, 2, 3 have a standard error of 1/√3, and t on 2 degrees of freedom is 4.302653.
    let numbers = Summary::new(Unit::Number, &[Some(1.0), None, Some(2.0), Some(3.0)], Unavailable::Counted);
    assert!((numbers.interval.unwrap().1 - 2.0 - 4.302653 / 3f64.sqrt()).abs() < 1e-6);
    let rate = |unavailable| Summary::new(Unit::Share, &[Some(0.5), None], unavailable).estimate;
    assert_eq!([Unavailable::Counted, Unavailable::LeftOut].map(rate), [Some(0.25), Some(0.5)]);
}

#[test]
fn verdicts_allow_for_monte_carlo_error_and_availability() {
    let judge = |test: &str, hits: usize, available: usize| {
        let rule: Rule =
            toml::from_str(&format!("test = '{test}'\nmeasures = []\nat_least = 0.925\nat_most = 0.975"))
                .unwrap();
        let values: Vec<_> =
            (0..1000).map(|dataset| (dataset < available).then(|| f64::from(dataset < hits))).collect();
        rule.judge(&Summary::new(Unit::Event, &values, Unavailable::LeftOut), None, Size::Full).unwrap()
    };
    use Verdict::{Adverse, Holds, Inconclusive, Misses, Qualified};
    assert_eq!([880, 920, 980, 995].map(|hits| judge("band", hits, 1000)), [Misses, Holds, Holds, Misses]);
    assert_eq!(
        [880, 920, 950, 980].map(|hits| judge("qualify", hits, 1000)),
        [Adverse, Inconclusive, Qualified, Inconclusive]
    );
    assert_eq!(judge("qualify", 855, 900), Inconclusive);
}
