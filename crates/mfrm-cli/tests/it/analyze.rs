//! `mfrm analyze`, `mfrm report` and `mfrm plot`.

use crate::contents::contents;
use crate::{Run, program};
use std::fs;
use std::path::Path;

pub fn run_in(folder: &Path, arguments: &str) -> Run {
    let output = program(arguments).current_dir(folder).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), stdout, stderr }
}

pub fn succeed(folder: &Path, arguments: &str) -> Run {
    let run = run_in(folder, arguments);
    assert_eq!(run.status, Some(0), "{arguments}: {}", run.stderr);
    run
}

pub fn assert_same(first: &Path, second: &Path) {
    let [first, second] = [first, second].map(contents);
    assert_eq!(first.len(), second.len());
    first.iter().zip(&second).for_each(|(first, second)| assert!(first == second, "{:?} differs", first.0));
}

/// The stated command, writing to another folder.
pub fn rebuild(report: &Path, rest: &str) {
    let text = fs::read_to_string(report.join("README.txt")).unwrap();
    let command = text.lines().find_map(|line| line.strip_prefix("mfrm ")).unwrap();
    succeed(report, &command.replace("rebuilt", rest));
}

#[test]
fn the_example_is_summed_up_on_one_screen_and_rebuilt_byte_for_byte() {
    let folder = tempfile::tempdir().unwrap();
    // There is no such item facet, so that part fails and the rest goes on.
    let run = succeed(
        folder.path(),
        "analyze --out first --bootstrap --replicates 19 --dif group --cut 3 --item task --threads 2",
    );
    assert!(
        run.stdout.contains("Who needs a conversation? Hugo and Dagmar.") && run.stdout.lines().count() <= 30
    );
    assert!(run.stdout.trim_end().ends_with("index.html"));
    assert!(
        run.stderr.contains("Could not compute differential item functioning")
            && run.stderr.contains("identifiers")
    );
    rebuild(&folder.path().join("first"), "../second --threads 1");
    assert_same(&folder.path().join("first"), &folder.path().join("second"));
    let again = run_in(folder.path(), "analyze --out first");
    assert!(again.status == Some(1) && again.stderr.contains("--overwrite"));
}

#[test]
fn infinite_limits_survive_saving_and_are_drawn_as_arrows() {
    let folder = tempfile::tempdir().unwrap();
    // So small a spread is often estimated as zero, which leaves a refit unresolved.
    let ratings = succeed(folder.path(), "simulate --seed 1 --persons 60 --raters 4 --rater-sd 0.3").stdout;
    fs::write(folder.path().join("small.csv"), ratings).unwrap();
    succeed(folder.path(), "analyze small.csv --facet criterion --bootstrap --replicates 39 --out first");
    rebuild(&folder.path().join("first"), "../second");
    let read = |name: &str| fs::read_to_string(folder.path().join("second").join(name)).unwrap();
    assert!(read("tables/bootstrap_raters.csv").contains(",-Inf,Inf,"));
    assert_eq!(read("tables/bootstrap_trials.csv").lines().count(), 40);
    assert!(read("figures/bootstrap.svg").contains("Unbounded limit"));
}

#[test]
fn results_of_another_fit_and_a_forgotten_file_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "analyze --out a --method fixed");
    succeed(folder.path(), "analyze --out b --method pairwise");
    let refusals = [
        ("report a/fit.json b/results/scores.json --out c", "another fit"),
        ("report a/fit.json b/fit.json --out c", "more than one fit"),
        ("report a/results/scores.json --out c", "needs a fit"),
        ("analyze --facet task --out c", "none is named"),
        ("plot wright a/fit.json --out c.svg", "mfrm score"),
        ("plot raters a/fit.json --out c.pdf", ".svg or .png"),
    ];
    for (arguments, cause) in refusals {
        let run = run_in(folder.path(), arguments);
        assert!(run.status == Some(1) && run.stderr.contains(cause), "{arguments}: {}", run.stderr);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn plot_draws_what_the_archive_holds_and_a_fit_that_is_not_ready_says_so() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run_in(folder.path(), "analyze --out a --person-variance-max 0.1").status, Some(3));
    succeed(folder.path(), "plot raters a/fit.json --sort estimate --out raters.svg --data raters.csv");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("raters.svg") == read("a/figures/raters.svg") && read("raters.svg").contains("not ready"));
    assert_eq!(read("raters.csv"), read("a/figures/data/raters.csv"));
}
