use super::*;
use mfrm::{Cell, Reason};

fn with_scale(scale: &str) -> Columns {
    columns().scale(scale.parse().unwrap())
}

fn partial_credit(name: &str) -> [Fit; 4] {
    METHODS.map(|method| ready(&Model::new(method).partial_credit("criterion"), &plain(name)))
}

/// The steps that touch an unused category, as their criterion and the category that they lead into.
fn unavailable_steps(fit: &Fit) -> Vec<String> {
    let missing = fit.steps().into_iter().filter(|step| step.threshold.value().is_none());
    let checked = missing.inspect(|step| assert_eq!(step.threshold.reason(), Some(Reason::UnusedCategory)));
    checked.map(|step| format!("{} {}", step.scale.unwrap_or("all".into()), step.category)).collect()
}

#[test]
fn other_units_give_the_baseline_in_those_units() {
    for (name, columns, steps) in [
        ("scores_start_at_one", columns(), [2.0, 3.0, 4.0].map(Cell::from)),
        ("half_point_scores", columns(), [2.5, 3.0, 3.5].map(Cell::from)),
        ("scores_in_steps_of_five", columns(), [5.0, 10.0, 15.0].map(Cell::from)),
        ("negative_scale", with_scale("-1..2"), [0.0, 1.0, 2.0].map(Cell::from)),
        (
            "label_scores",
            with_scale("poor,fair,good,excellent"),
            ["fair", "good", "excellent"].map(Cell::from),
        ),
    ] {
        let ratings = read(name, &columns);
        assert_same_as_baseline(&ratings);
        for fit in fits(&ratings) {
            assert_eq!(fit.tables().get("steps").unwrap().column("score").unwrap(), steps, "{name}");
        }
    }
    assert_mentions(&plain("scores_in_steps_of_five").describe(), &["0 to 15 in steps of 5"]);
}

#[test]
fn what_is_ambiguous_is_asked() {
    assert_refused(try_read("negative_scale", &columns()), &["`scale = -1..2`", "`missing_codes = -1`"]);
    assert_refused(try_read("label_scores", &columns()), &["order", "\"excellent\"", "`scale = "]);
}

#[test]
fn typing_slips_are_refused_by_line() {
    for columns in [columns(), with_scale("0..3")] {
        assert_refused(try_read("typo_half_point", &columns), &["line 34 (\"2.5\")"]);
        assert_refused(try_read("typo_out_of_range", &columns), &["line 42 (\"33\")"]);
    }
}

#[test]
fn an_unused_category_is_kept_and_named() {
    let ratings = plain("unobserved_middle_category");
    // With the scores 0, 1, 3 and 4, only the total 4 can be split in two ways, which cannot fix the steps.
    assert_refused(Model::pairwise().fit(&ratings), &["2", "unused", "`scale`"]);
    for method in [Method::Shared, Method::Fixed, Method::Joint] {
        let fit = ready(&Model::new(method), &ratings);
        assert_eq!((fit.steps().len(), unavailable_steps(&fit).join(", ")), (4, "all 2, all 3".into()));
        assert_noted(&fit, &["2", "probability zero"]);
    }
}

#[test]
fn a_criterion_without_the_lowest_score_is_not_shifted_down() {
    for fit in fits(&plain("criterion_never_gets_lowest_score")) {
        assert_eq!(unavailable_steps(&fit), [""; 0]);
        // Its zeros became ones, which makes it the easiest. Shifting it down would make it the hardest.
        assert!(number(measure(&fit, "content").estimate) < -0.4);
    }
    for fit in partial_credit("criterion_never_gets_lowest_score") {
        assert_eq!((fit.steps().len(), unavailable_steps(&fit).join(", ")), (9, "content 1".into()));
    }
}

#[test]
fn a_criterion_that_skips_a_score_is_named_under_partial_credit() {
    for fit in fits(&plain("criterion_skips_middle_score")) {
        assert_eq!(unavailable_steps(&fit), [""; 0]);
    }
    for fit in partial_credit("criterion_skips_middle_score") {
        assert_eq!(unavailable_steps(&fit), ["grammar 1", "grammar 2"]);
        assert_noted(&fit, &["1 on grammar", "probability zero"]);
    }
}

#[test]
fn criteria_marked_out_of_different_totals_need_partial_credit() {
    for fit in fits(&plain("different_scale_per_criterion")) {
        assert_noted(&fit, &["1 for content", "5 for style", "`partial_credit = criterion`"]);
    }
    for fit in partial_credit("different_scale_per_criterion") {
        let steps = |level| fit.steps().iter().filter(|step| step.scale.as_deref() == Some(level)).count();
        assert_eq!(["content", "grammar", "style"].map(steps), [1, 3, 5]);
    }
}
