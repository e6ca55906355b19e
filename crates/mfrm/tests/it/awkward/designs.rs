use super::*;

#[test]
fn subsets_are_compared_only_by_assuming_equal_groups() {
    for (name, panels) in
        [("disconnected_panels", ["(R1 and R2)", "(R3 and R4)"]), ("one_rater_per_person", ["(R1)", "(R4)"])]
    {
        let ratings = plain(name);
        assert_mentions(&ratings.check().notes[0], &panels);
        for method in METHODS {
            assert_refused(Model::new(method).fit(&ratings), &panels);
            let assuming = Model::new(method).allow_disconnected();
            if method.spec().has_population() {
                assert_noted(&ready(&assuming, &ratings), &["subsets", "assum"]);
            } else {
                assert_refused(assuming.fit(&ratings), &["`allow_disconnected`"]);
            }
        }
    }
    let subsets = plain("disconnected_panels").check().subsets;
    let members: Vec<_> = subsets.iter().map(|subset| (&*subset.persons[0], subset.persons.len())).collect();
    assert_eq!(members, [("P01", 12), ("P13", 12)]);
    assert_eq!(plain("one_rater_per_person").check().subsets.len(), 4);
}

fn contrast_variance(fit: &Fit, first: &str, second: &str) -> f64 {
    let combination = |rater| fit.layout().combination(measure(fit, rater).target).unwrap();
    let (first, second, covariance) = (combination(first), combination(second), fit.covariance().unwrap());
    covariance.variance(&first) + covariance.variance(&second) - 2.0 * covariance.between(&first, &second)
}

#[test]
fn without_double_marking_agreement_is_unavailable() {
    for model in [Model::shared_raters(), Model::fixed_raters()] {
        let fit = ready(&model.allow_disconnected(), &plain("one_rater_per_person"));
        assert_eq!(agreement(&fit, "exact_share"), None);
    }
}

#[test]
fn a_link_of_one_person_is_warned_of() {
    let ratings = plain("panels_linked_by_one_person");
    assert_mentions(&ratings.check().notes[0], &["only link", "P01"]);
    for fit in fits(&ratings) {
        assert_noted(&fit, &["One person", "only link"]);
        let variance = |first, second| contrast_variance(&fit, first, second);
        if fit.method() != Method::Shared {
            assert!(
                variance("R1", "R4") > variance("R1", "R2").max(variance("R3", "R4")),
                "{}",
                fit.method()
            );
        }
    }
}

#[test]
fn raters_nested_in_tasks_are_confounded_unless_they_are_random() {
    let ratings = read("rater_nested_in_task", &columns().facet("task"));
    assert_mentions(&ratings.check().notes[0], &["rater and task are confounded"]);
    for method in [Method::Fixed, Method::Pairwise, Method::Joint] {
        assert_refused(Model::new(method).fit(&ratings), &["\"rater\"", "\"task\"", "confounded"]);
    }
    assert_noted(&ready(&Model::shared_raters(), &ratings), &["rater and task", "wide uncertainty"]);
    // A task effect is half the difference between the means of two pairs of raters, so its SE exceeds SD / 2.
    assert!(number(measure(&ready(&Model::shared_raters().rater_sd(0.7), &ratings), "essay").se) > 0.35);
}

#[test]
fn a_person_group_is_a_difference_of_means_or_is_refused() {
    let ratings = read("person_attribute_as_facet", &columns().facet("site"));
    for method in METHODS {
        if method.spec().has_population() {
            let fit = ready(&Model::new(method), &ratings);
            assert_noted(&fit, &["site is a person group"]);
            assert!(measure(&fit, "north").se.value().is_some());
        } else {
            assert_refused(Model::new(method).fit(&ratings), &["site", "person"]);
        }
    }
}

#[test]
fn a_rater_with_one_person_is_fitted_and_flagged() {
    for fit in fits(&plain("rater_with_one_person")) {
        assert_noted(&fit, &["too few ratings", "R5"]);
        assert!(number(severity(&fit, "R5").1) > number(severity(&fit, "R3").1), "{}", fit.method());
    }
}

#[test]
fn a_single_rater_has_no_effect_and_no_variance() {
    let ratings = plain("single_rater");
    assert_refused(Model::shared_raters().fit(&ratings), &["spread of raters", "`method = fixed`"]);
    for method in [Method::Fixed, Method::Pairwise, Method::Joint] {
        let fit = ready(&Model::new(method), &ratings);
        assert_noted(&fit, &["one rater"]);
        assert_eq!((fit.rater_sd().value(), agreement(&fit, "exact_share")), (None, None));
        assert!(
            diagnosed(&fit, "separation", ("facet", Some("rater")), "reliability")
                .iter()
                .all(Option::is_none)
        );
    }
}

#[test]
fn one_person_can_be_scored_but_not_calibrated() {
    for method in METHODS {
        assert_refused(Model::new(method).fit(&plain("one_person_only")), &["1 person", "`score()`"]);
    }
    for fit in fits(&plain("baseline")) {
        let roster = mfrm::read_roster(path("one_person_only"), fit.ratings()).unwrap();
        let scores = Scoring::new().roster(&roster).score(&fit).unwrap();
        let [alone] = &scores.persons[..] else { panic!("one person") };
        // A roster is scored on its own ratings, so random raters are less well known than they are in the fit.
        let tolerance = if fit.method() == Method::Shared { number(alone.sd) } else { SAME };
        assert!((number(alone.estimate) - number(person(&fit, "P01").estimate)).abs() < tolerance);
    }
}
