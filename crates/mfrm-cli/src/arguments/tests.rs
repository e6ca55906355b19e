//! The command line, serde and the library's messages must all mean the same options.

use super::*;
use mfrm::table::respell;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The library's crates whose text is checked.
const CRATES: &[&str] = &[
    "mfrm",
    "mfrm-design",
    "mfrm-diagnose",
    "mfrm-estimate",
    "mfrm-inference",
    "mfrm-integrate",
    "mfrm-io",
    "mfrm-kernel",
    "mfrm-linalg",
    "mfrm-model",
    "mfrm-render",
    "mfrm-report",
    "mfrm-score",
    "mfrm-simulate",
    "mfrm-table",
];

/// A report's archive gives the shell command that rebuilds it, and its pages set spelt commands as code.
const ABOUT_THE_PROGRAM: [&str; 2] = ["mfrm report {} --out rebuilt", "`mfrm "];

fn parse(line: &str) -> Command {
    let words = line.split(' ').take_while(|&word| word != ">");
    let matches =
        Arguments::grammar().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}: {error}"));
    Arguments::from_arg_matches(&matches).unwrap().command
}

fn request(line: &str) -> Value {
    let Command::Request(request) = parse(&format!("mfrm {line}")) else { panic!("{line} is no request") };
    serde_json::to_value(request).unwrap()
}

#[test]
fn every_command_is_well_formed_and_has_examples_that_parse() {
    Arguments::grammar().debug_assert();
    for command in Arguments::grammar().get_subcommands() {
        let examples = command.get_after_help().unwrap().to_string();
        assert!(examples.contains(&format!("  mfrm {}", command.get_name())), "{}", command.get_name());
        examples.lines().skip(1).for_each(|line| drop(parse(line.trim())));
    }
}

#[test]
fn the_command_line_and_json_give_the_same_request() {
    for (line, mut keys) in [
        ("analyze", json!({})),
        ("check a", json!({"file": "a"})),
        ("fit a", json!({"file": "a"})),
        ("intervals a", json!({"fit": "a"})),
        ("profile a", json!({"fit": "a"})),
        ("bootstrap a", json!({"fit": "a"})),
        ("laplace a", json!({"fit": "a"})),
        ("score a", json!({"fit": "a"})),
        ("predict a b --ability ability", json!({"fit": "a", "file": "b"})),
        ("diagnose a", json!({"fit": "a"})),
        ("bias a --between b,c", json!({"fit": "a", "between": ["b", "c"]})),
        ("dif a --factor b", json!({"fit": "a", "options": {"factor": ["b"]}})),
        ("compare a b", json!({"reference": "a", "comparison": "b"})),
        ("simulate --seed 1", json!({"seed": 1})),
        ("example", json!({})),
        ("plot q3 a --out b", json!({"figure": "q3", "results": ["a"], "out": "b"})),
        ("report a", json!({"results": ["a"]})),
        (
            "analyze --scale 1..6:0.5 --cuts 2,3 --weights a=3 --method joint --uncentered b --anonymise",
            json!({"columns": {"scale": "1..6:0.5"}, "plan": {"anonymize": true,
                "rules": {"cut": [2, 3], "weights": [["a", 3]]}, "model": {"method": "joint", "uncentred": "b"}}}),
        ),
        (
            "plot fit a --out b --no-labels --no-title --reference none --metric expected_score",
            json!({"figure": "fit", "results": ["a"], "out": "b",
                "options": {"show_labels": false, "show_title": false, "reference": null, "metric": "expected_score"}}),
        ),
        (
            "plot fit a --labels --out b",
            json!({"figure": "fit", "results": ["a"], "out": "b", "options": {"show_labels": true}}),
        ),
    ] {
        keys["command"] = line.split(' ').next().into();
        let read: Request = serde_json::from_value(keys).unwrap();
        assert_eq!(serde_json::to_value(read).unwrap(), request(line), "{line}");
        assert!(serde_json::from_value::<Request>(request(line)).is_ok(), "{line}");
    }
}

#[test]
fn library_text_names_no_flag_and_only_real_options() {
    let mut faults = Vec::new();
    for name in CRATES {
        for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src")) {
            // These two read and write backticks themselves.
            if file.ends_with("markup.rs") || file.ends_with("markdown.rs") {
                continue;
            }
            let found = faults_of(&std::fs::read_to_string(&file).unwrap());
            faults.extend(found.into_iter().map(|fault| format!("{}: {fault}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_scan_finds_each_kind_of_fault() {
    let sound = r#"/// "--help" in a comment
        f('"', "`rater_sd`, `method = {method}`, `{option}`, \"a\" and `intervals(contrast, level = 0.9)`"); // "--x""#;
    assert_eq!(faults_of(sound), [""; 0]);
    for fault in
        ["use --rater-sd", "`rater_sds`", "`fitt()`", "`score(rater_sd)`", "`mfrm fit`", "`method = best`"]
    {
        assert_eq!(faults_of(&format!("f({fault:?})")).len(), 1, "{fault}");
    }
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|file| file.extension().is_some_and(|ending| ending == "rs")).collect()
}

fn faults_of(source: &str) -> Vec<String> {
    static GRAMMAR: std::sync::LazyLock<clap::Command> = std::sync::LazyLock::new(|| {
        let mut grammar = Arguments::grammar();
        grammar.build();
        grammar
    });
    let has = |command: &clap::Command, (id, value): (&str, Option<&str>)| {
        command.get_arguments().filter(|option| option.get_long() == Some(&id.replace('_', "-"))).any(
            |option| {
                let words = option.get_possible_values();
                let word = value.filter(|value| !words.is_empty() && !value.contains('{'));
                word.is_none_or(|word| words.iter().any(|known| known.matches(word, false)))
            },
        )
    };
    let is_faulty = |text: &String| {
        // What is filled in later cannot be checked here.
        let unknown = respell(&text.replace("`{option}`", ""), |mention| {
            let mut commands = GRAMMAR
                .get_subcommands()
                .filter(|own| mention.command.is_none_or(|name| own.get_name() == name));
            let is_real = commands.any(|command| mention.options.iter().all(|&option| has(command, option)));
            if is_real { String::new() } else { "`".into() }
        });
        let is_flag = |(at, _): (usize, _)| {
            text[at + 2..].starts_with(|c: char| c.is_ascii_lowercase() || c == '{')
                && !text[..at].ends_with(['!', '-'])
        };
        unknown.contains('`') || text.match_indices("--").any(is_flag)
    };
    literals(source)
        .into_iter()
        .filter(|text| !ABOUT_THE_PROGRAM.contains(&text.as_str()))
        .filter(is_faulty)
        .collect()
}

/// The strings of some Rust source, roughly unescaped.
fn literals(mut source: &str) -> Vec<String> {
    let mut found = Vec::new();
    while let Some(first) = source.chars().next() {
        let after = |start: usize, end: &'static str| source[start..].split_once(end).unwrap_or(("", ""));
        source = if source.starts_with("//") {
            after(2, "\n").1
        } else if let Some(rest) = source.strip_prefix("'\"'") {
            rest
        } else if source.starts_with("r#\"") {
            found.push(after(3, "\"#").0.into());
            after(3, "\"#").1
        } else if first == '"' {
            let (mut text, mut rest) = (String::new(), source[1..].chars());
            while let Some(c) = rest.next().filter(|&c| c != '"') {
                match if c == '\\' { rest.next() } else { Some(c) } {
                    Some('\n') => rest = rest.as_str().trim_start().chars(),
                    c => text.extend(c),
                }
            }
            found.push(text);
            rest.as_str()
        } else {
            &source[first.len_utf8()..]
        };
    }
    found
}
