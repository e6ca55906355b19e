//! Reported estimates against a likelihood computed rating by rating from the printed rows.

use crate::marks::{Mark, assert_near, draw, ratings};
use mfrm_estimate::{Fit, Model};
use mfrm_linalg::Symmetric;

/// A fit as a reader of its tables sees it.
#[derive(Clone)]
struct Printed {
    raters: Vec<f64>,
    /// For each task, its measure plus each step.
    thresholds: Vec<Vec<f64>>,
    mean: f64,
    sd: f64,
}

impl Printed {
    fn of(fit: &Fit) -> Self {
        let tasks = fit.measures().into_iter().filter(|measure| &*measure.facet == "task");
        let thresholds = tasks.map(|task| {
            let steps = fit
                .steps()
                .into_iter()
                .filter(|step| step.scale.as_ref().is_none_or(|scale| *scale == task.level));
            steps.map(|step| task.estimate.value().unwrap() + step.estimate.value().unwrap()).collect()
        });
        let raters = fit.raters().iter().map(|rater| rater.estimate.value().unwrap()).collect();
        Self {
            raters,
            thresholds: thresholds.collect(),
            mean: fit.person_mean().value().unwrap(),
            sd: fit.person_sd().value().unwrap(),
        }
    }

    fn log_likelihood(&self, marks: &[Mark]) -> f64 {
        let probability = |ability: f64, &(_, rater, task, score): &Mark| {
            let weight = |k: usize| {
                self.thresholds[task][..k]
                    .iter()
                    .map(|threshold| ability - self.raters[rater] - threshold)
                    .sum::<f64>()
                    .exp()
            };
            weight(score as usize) / (0..=self.thresholds[task].len()).map(weight).sum::<f64>()
        };
        let person = |own: &[Mark]| {
            let at = |z: f64| {
                (-z * z / 2.0).exp()
                    * own.iter().map(|mark| probability(self.mean + self.sd * z, mark)).product::<f64>()
            };
            ((-90..=90).map(|node| at(f64::from(node) * 0.1)).sum::<f64>() * 0.1
                / std::f64::consts::TAU.sqrt())
            .ln()
        };
        marks.chunk_by(|a, b| a.0 == b.0).map(person).sum()
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }
}

fn cases(model: Model, severities: &[f64]) -> [(Vec<Mark>, Fit); 2] {
    [(model.clone(), [2, 2, 2]), (model.partial_credit("task"), [1, 2, 3])].map(|(model, tops)| {
        let marks = draw(3, 24, severities, 2.0, tops);
        let fit = model.fit(&ratings(&marks)).unwrap();
        assert!(fit.is_ready() && !fit.checks().at_boundary());
        (marks, fit)
    })
}

#[test]
fn a_fixed_fit_is_the_maximum_of_the_plain_integral() {
    for (marks, fit) in cases(Model::fixed_raters().plain(), &[-0.8, 0.1, 0.7]) {
        let printed = Printed::of(&fit);
        assert_near(fit.log_likelihood(), printed.log_likelihood(&marks), 1e-8);
        let moves: [fn(&mut Printed, f64); 4] = [
            |at, by| at.raters[0] += by,
            |at, by| at.sd += by,
            |at, by| at.thresholds[2].iter_mut().for_each(|threshold| *threshold += by),
            |at, by| at.thresholds.iter_mut().for_each(|own| own[0] += by),
        ];
        for shift in moves {
            let at = |by| printed.with(|printed| shift(printed, by)).log_likelihood(&marks);
            assert!((at(1e-4) - at(-1e-4)).abs() / 2e-4 < 1e-5);
        }
    }
}

#[test]
fn a_shared_fit_is_laplace_and_near_the_full_integral_over_raters() {
    for (marks, fit) in cases(Model::shared_raters().plain(), &[-0.8, 0.7]) {
        let (printed, variance) = (Printed::of(&fit), fit.rater_sd().value().unwrap().powi(2));
        let joint = |by: [f64; 2]| {
            let moved = printed.with(|at| at.raters = vec![at.raters[0] + by[0], at.raters[1] + by[1]]);
            moved.log_likelihood(&marks) - moved.raters.iter().map(|u| u * u).sum::<f64>() / (2.0 * variance)
        };
        let (top, h) = (joint([0.0; 2]), 1e-3);
        let bend = |by: [f64; 2]| (2.0 * top - joint(by) - joint(by.map(|step| -step))) / (h * h);
        let own = [bend([h, 0.0]), bend([0.0, h])];
        let precision =
            Symmetric::from_fn(
                2,
                |r, s| if r == s { own[r] } else { (bend([h, h]) - own[0] - own[1]) / 2.0 },
            );
        let factor = precision.cholesky().unwrap();
        assert_near(fit.log_likelihood(), top - variance.ln() - 0.5 * factor.log_determinant(), 1e-5);
        assert_near(fit.raters()[1].conditional_sd, factor.inverse().get(1, 1).sqrt(), 1e-5);

        let nodes = || (-8..=8).map(|node| f64::from(node) * 0.22);
        let sum: f64 =
            nodes().flat_map(|a| nodes().map(move |b| [a, b])).map(|by| (joint(by) - top).exp()).sum();
        // Laplace errs by about the inverse of a rater's 72 ratings.
        assert_near(
            fit.log_likelihood(),
            top + (sum * 0.22 * 0.22 / (std::f64::consts::TAU * variance)).ln(),
            1.0 / 72.0,
        );
    }
}

#[test]
fn the_se_of_the_rater_sd_is_the_curvature_of_its_profile() {
    let data = ratings(&draw(5, 60, &[-0.9, -0.2, 0.3, 0.8], 2.0, [3; 3]));
    let fit = Model::shared_raters().plain().fit(&data).unwrap();
    let (sd, h) = (fit.rater_sd().value().unwrap(), 2e-3);
    let at = |sd| {
        Model::shared_raters().plain().rater_sd(sd).fit(&data).unwrap().log_likelihood().value().unwrap()
    };
    assert_near(fit.populations()[1].se, h / (2.0 * at(sd) - at(sd + h) - at(sd - h)).sqrt(), 1e-4);
}
