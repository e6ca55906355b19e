//! What follows from the definition of a fair mark, whatever the method, steps, weights and missing scores.

use crate::{Row, build, every_model, find, marks, simulated};
use mfrm_estimate::{Anchors, Fit, Model};
use mfrm_score::{PersonScore, Scores, Scoring};
use mfrm_simulate::{Design, Simulation, Stream};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
struct Case {
    model: Model,
    weights: [f64; 3],
    seed: u64,
    /// The share of the ratings that are dropped.
    missing: f64,
}

fn cases() -> impl Strategy<Value = Case> {
    let weight = || prop::sample::select(vec![1.0, 1.0, 0.5, 2.0, 3.0, 0.35]);
    let models = prop::sample::select(every_model().collect::<Vec<_>>());
    (models, [weight(), weight(), weight()], 0..10_000u64, prop::sample::select(vec![0.0, 0.1, 0.25]))
        .prop_map(|(model, weights, seed, missing)| Case { model, weights, seed, missing })
}

impl Case {
    /// Scores from 0 to 3, with one person at each end of the scale.
    fn rows(&self, design: Design, missing: f64) -> Vec<Row> {
        let simulation =
            Simulation { design, persons: 90, raters: 4, categories: 4, ..Simulation::default() };
        let (mut rows, mut stream) = (simulated(simulation, self.seed), Stream::new(self.seed, 1));
        rows.retain(|_| stream.uniform() >= missing);
        for (person, score) in [("P1", 0), ("P2", 3)] {
            rows.iter_mut().filter(|row| row.0 == person).for_each(|row| row.3 = score);
        }
        rows
    }

    fn scoring(&self) -> Scoring {
        Scoring::new().weights(["C1", "C2", "C3"].into_iter().zip(self.weights))
    }

    fn fit(&self, rows: &[Row]) -> Fit {
        self.model.fit(&build(rows)).unwrap()
    }

    fn scores(&self, rows: &[Row]) -> Scores {
        self.scoring().score(&self.fit(rows)).unwrap()
    }
}

/// The raw and the fair average, and the effects of raters and of tasks.
fn parts(row: &PersonScore) -> [f64; 4] {
    [row.raw_average, row.fair_average, row.rater_effect, row.task_effect].map(|stat| stat.value().unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(13), ..ProptestConfig::default() })]

    #[test]
    fn with_the_same_raters_and_tasks_for_all_the_fair_mark_is_the_raw_one(case in cases()) {
        let mut rows = case.rows(Design::Crossed, 0.0);
        // Everyone lacks the same rating.
        rows.retain(|row| case.missing == 0.0 || (&*row.1, &*row.2) != ("R2", "C3"));
        for row in case.scores(&rows).persons {
            prop_assert_eq!((row.fair_average, row.rater_effect.value()), (row.raw_average, Some(0.0)));
        }
    }

    #[test]
    fn raters_who_do_not_differ_change_no_mark(case in cases()) {
        let equal = (1..=4).fold(Anchors::default(), |anchors, rater| anchors.level("rater", &format!("R{rater}"), 0.0));
        let model = match case.model.method {
            mfrm_estimate::Method::Shared => case.model.clone().rater_sd(0.0),
            _ => case.model.clone().anchors(equal),
        };
        let case = Case { model, ..case };
        for row in case.scores(&case.rows(Design::Rotating, case.missing)).persons {
            let [raw, fair, raters, tasks] = parts(&row);
            prop_assert!(raters == 0.0 && (case.missing > 0.0 || fair == raw && tasks == 0.0), "{row:?}");
        }
    }

    #[test]
    fn with_the_same_raters_and_tasks_the_higher_raw_mark_is_the_higher_fair_one(case in cases()) {
        let rows = case.rows(Design::Rotating, case.missing);
        let scores = case.scores(&rows);
        let cells = |person: &str| rows.iter().filter(|row| row.0 == person).map(|row| (&row.1, &row.2)).collect::<Vec<_>>();
        let persons: Vec<_> = scores.persons.iter().map(|row| (cells(&row.person), parts(row))).collect();
        for (first, second) in persons.iter().flat_map(|first| persons.iter().map(move |second| (first, second))) {
            if first.0 == second.0 && first.1[0] > second.1[0] + 1e-9 {
                prop_assert!(first.1[1] > second.1[1], "{first:?} {second:?}");
            }
        }
    }

    #[test]
    fn the_ends_of_the_scale_stay_the_mean_barely_moves_and_the_effects_add_up(case in cases()) {
        let scores = case.scores(&case.rows(Design::Rotating, case.missing));
        let [bottom, top] = ["P1", "P2"].map(|person| parts(find(&scores, person))[1]);
        prop_assert!(bottom == 0.0 && (top - 3.0).abs() < 1e-12, "{bottom} {top}");
        let mut moved = 0.0;
        for row in &scores.persons {
            let [raw, fair, raters, tasks] = parts(row);
            // An effect under 1e-8 is given as zero.
            prop_assert!((fair - (raw - raters - tasks)).abs() < 2e-8);
            prop_assert!(row.fair_lower.value().unwrap() <= fair && fair <= row.fair_upper.value().unwrap());
            moved += (fair - raw) / scores.persons.len() as f64;
        }
        // A fiftieth of the scale, where raters move single marks by ten times that.
        prop_assert!(moved.abs() < 0.06, "{moved}");
    }

    #[test]
    fn other_late_candidates_change_nobodys_fair_mark(case in cases(), scores in [0..4usize, 0..4usize, 0..4usize]) {
        let fit = case.fit(&case.rows(Design::Rotating, case.missing));
        let own = [marks("zoe", "R2", &scores), marks("zoe", "R4", &[3, 1])].concat();
        let others = (0..20).flat_map(|other| marks(&format!("late {other}"), ["R2", "R1"][other % 2], &[3, other % 4, 3]));
        let [alone, among] = [own.clone(), others.chain(own).collect()].map(|rows| {
            let scores = case.scoring().late(&build(&rows)).score(&fit).unwrap();
            let row = find(&scores, "zoe");
            (parts(row), row.fair_lower, row.fair_upper)
        });
        prop_assert_eq!(alone, among);
    }
}
