//! Anchors under all four methods.

use crate::marks::{Mark, assert_near, draw, ratings};
use mfrm_design::FacetId;
use mfrm_estimate::{Anchors, Fit, FitError, Method, Model, Status, StepForm, Target};
use mfrm_table::Reason;

const METHODS: [Method; 4] = [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint];
const SEVERITIES: [f64; 4] = [-0.8, -0.2, 0.3, 0.7];

fn marks() -> Vec<Mark> {
    draw(2, 120, &SEVERITIES, 2.0, [3; 3])
}

fn models() -> impl Iterator<Item = Model> {
    METHODS.into_iter().map(Model::new).flat_map(|model| [model.clone().partial_credit("task"), model])
}

fn rater(level: usize) -> Target {
    Target::Level(FacetId::RATER, level)
}

fn targets(fit: &Fit) -> Vec<Target> {
    fit.measures().iter().map(|row| row.target).chain(fit.steps().iter().map(|row| row.target)).collect()
}

/// The tolerance is that of the searches.
#[track_caller]
fn assert_same(found: &Fit, expected: &Fit) {
    assert!(found.is_ready());
    assert_near(found.log_likelihood(), expected.log_likelihood().value().unwrap(), 1e-6);
    for target in targets(expected).into_iter().chain((0..4).map(rater)) {
        assert_near(found.estimate_of(target), expected.estimate_of(target).value().unwrap(), 1e-5);
        found.displacement(target).into_iter().for_each(|displacement| assert_near(displacement, 0.0, 1e-5));
    }
}

#[test]
fn a_fit_anchored_at_its_own_values_returns_them_with_no_displacement() {
    let data = ratings(&marks());
    for model in models() {
        let free = model.fit(&data).unwrap();
        let mut anchors = Anchors::from_fit(&free).unwrap();
        if model.method == Method::Shared {
            // Held at their modes, random raters are no longer integrated out, which is another likelihood.
            let whole = model.clone().anchors(anchors.clone()).fit(&data).unwrap();
            assert!(whole.is_ready() && whole.rater_sd() == free.rater_sd());
            assert!((0..4).all(|level| whole.estimate_of(rater(level)) == free.estimate_of(rater(level))));
            anchors.levels.retain(|anchor| anchor.facet != "rater");
        }
        let held = model.anchors(anchors).fit(&data).unwrap();
        assert_same(&held, &free);
        for target in targets(&held) {
            assert!(held.displacement(target).is_some() && free.displacement(target).is_none());
            assert_eq!(held.standard_error(target).reason(), Some(Reason::Anchored));
        }
        let reloaded: Fit = serde_json::from_str(&serde_json::to_string(&held).unwrap()).unwrap();
        assert_eq!(reloaded.tables(), held.tables());
    }
}

#[test]
fn steps_may_be_centred_or_thresholds() {
    let data = ratings(&marks());
    for model in METHODS.map(|method| Model::new(method).partial_credit("task")) {
        let free = model.fit(&data).unwrap();
        for form in [StepForm::Centred, StepForm::Threshold] {
            let anchors = free.steps().iter().fold(Anchors::default(), |anchors, step| {
                let value = if form == StepForm::Centred { step.estimate } else { step.threshold };
                anchors.step(step.scale.as_deref(), &step.category.to_string(), value.value().unwrap(), form)
            });
            assert_same(&model.clone().anchors(anchors).fit(&data).unwrap(), &free);
        }
    }
}

#[test]
fn one_anchor_only_moves_the_origin() {
    let data = ratings(&marks());
    for model in models() {
        let free = model.fit(&data).unwrap();
        let held = model.anchors(Anchors::default().level("task", "T0", 4.0)).fit(&data).unwrap();
        let [first, last] = [0, 2].map(|level| Target::Level(FacetId(1), level));
        assert_near(held.log_likelihood(), free.log_likelihood().value().unwrap(), 1e-6);
        let gap = free.estimate_of(last).zip(free.estimate_of(first), |last, first| last - first);
        assert_near(held.estimate_of(last), 4.0 + gap.value().unwrap(), 1e-5);
    }
}

#[test]
fn a_rater_who_has_drifted_is_displaced() {
    // R3 has grown 0.6 stricter. The rest of the fit takes up part of that.
    let data = ratings(&draw(4, 800, &[-0.8, -0.2, 0.3, 1.3], 2.0, [3; 3]));
    let anchors = (0..4).fold(Anchors::default(), |anchors, level| {
        anchors.level("rater", &format!("R{level}"), SEVERITIES[level])
    });
    for model in METHODS.map(Model::new) {
        let model = if model.method == Method::Shared { model.rater_sd(0.5) } else { model };
        let fit = model.anchors(anchors.clone()).fit(&data).unwrap();
        assert_near(fit.displacement(rater(3)).unwrap(), 0.5, 0.25);
        assert_near(fit.displacement(rater(1)).unwrap(), 0.0, 0.2);
    }
}

#[test]
fn an_anchored_rater_among_random_ones_is_displaced_towards_the_maximum() {
    let data = ratings(&marks());
    let at = |value| {
        Model::shared_raters().anchors(Anchors::default().level("rater", "R0", value)).fit(&data).unwrap()
    };
    let height = |value| at(value).log_likelihood().value().unwrap();
    let halve = |(low, high): (f64, f64), _| match (low + high) / 2.0 {
        middle if height(middle + 1e-3) > height(middle - 1e-3) => (middle, high),
        middle => (low, middle),
    };
    let best = (0..12).fold((-2.0, 0.0), halve).0;
    assert!(at(best - 0.5).displacement(rater(0)).unwrap().value() > Some(0.0));
    // Halving finds the maximum to about 0.001.
    assert_near(at(best).displacement(rater(0)).unwrap(), 0.0, 1e-3);
}

#[test]
fn anchors_link_subsets_that_share_no_person() {
    let apart: Vec<Mark> =
        draw(5, 1200, &SEVERITIES, 2.0, [3; 3]).into_iter().filter(|mark| mark.0 % 2 == 0).collect();
    let (data, one) = (ratings(&apart), Anchors::default().level("rater", "R0", SEVERITIES[0]));
    for model in METHODS.map(Model::new) {
        assert!(matches!(model.clone().anchors(one.clone()).fit(&data), Err(FitError::Disconnected { .. })));
        let fit = model.anchors(one.clone().level("rater", "R2", SEVERITIES[2])).fit(&data).unwrap();
        // The SE is about 0.07. With six ratings a person, joint differences are a fifth too wide.
        let stretch = if fit.method() == Method::Joint { 1.2 } else { 1.0 };
        for (level, anchor) in [(1, SEVERITIES[0]), (3, SEVERITIES[2])] {
            assert_near(fit.estimate_of(rater(level)), anchor + stretch * (SEVERITIES[level] - anchor), 0.25);
        }
    }
}

#[test]
fn levels_of_a_fit_that_later_ratings_lack_are_passed_over_with_a_note() {
    let anchors = Anchors::from_fit(&Model::pairwise().fit(&ratings(&marks())).unwrap()).unwrap();
    let renamed = |shift: usize| {
        ratings(&marks().into_iter().map(|mark| (mark.0, mark.1 + shift, mark.2, mark.3)).collect::<Vec<_>>())
    };
    let some = Model::pairwise().anchors(anchors.clone()).fit(&renamed(2)).unwrap();
    assert_eq!(
        [1, 2].map(|level| some.layout().status(FacetId::RATER, level)),
        [Status::Anchored, Status::Estimated]
    );
    assert!(
        some.cautions().is_empty() && some.notes().iter().any(|note| note.contains("R0 and R1 are not used"))
    );
    let none = Model::pairwise().anchors(anchors).fit(&renamed(4)).unwrap();
    assert!(none.cautions()[0].contains("No rater of the anchoring fit"));
}

#[test]
fn faulty_anchors_are_refused_by_name() {
    let none = Anchors::default;
    let centred = |value| {
        (1..=3).fold(none(), |anchors, score| {
            anchors.step(Some("T0"), &score.to_string(), value, StepForm::Centred)
        })
    };
    let cases = [
        (none().level("rater", "R9", 0.0), "rater \"R9\" names nothing"),
        (none().level("site", "north", 0.0), "--facet"),
        (none().level("rater", "R0", 0.0).level("rater", "R0", 1.0), "twice"),
        (none().level("rater", "R0", f64::NAN), "between -100 and 100"),
        (none().step(Some("T0"), "4", 0.0, StepForm::Centred), "--scale"),
        (none().step(None, "1", 0.0, StepForm::Centred), "leave out --partial-credit"),
        (centred(1.0), "centred steps sum to zero"),
    ];
    for (anchors, words) in cases {
        let error =
            Model::pairwise().partial_credit("task").anchors(anchors).fit(&ratings(&marks())).unwrap_err();
        assert!(mfrm_table::spell_flags(&error.to_string()).contains(words), "{error}");
    }
}
