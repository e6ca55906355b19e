//! Fair marks beside their definition, worked out by bisection from a fit's published estimates.

use crate::{Row, assert_close, build, every_model, find, marks, simulated, usual};
use mfrm_design::{Columns, Ratings};
use mfrm_estimate::{Anchors, Fit, Model};
use mfrm_score::{Scoring, StandardKind, score};
use mfrm_simulate::{Design, Simulation};

const Z: f64 = 1.959_963_984_540_054;

/// The mean and the variance of one rating.
fn moments(fit: &Fit, ability: f64, (_, rater, criterion, _): &Row) -> (f64, f64) {
    let severity = fit.raters().into_iter().find(|row| *row.rater == **rater).unwrap().estimate;
    let measures = fit.measures();
    let difficulty = measures.iter().find(|row| *row.level == **criterion).unwrap().estimate;
    // Under partial credit the thresholds hold the difficulty.
    let difficulty = difficulty.value().filter(|_| fit.model().partial_credit.is_none()).unwrap_or(0.0);
    let (mut odds, mut sums) = (1.0, [1.0, 0.0, 0.0]);
    for step in fit.steps().iter().filter(|step| step.scale.as_deref().is_none_or(|own| own == criterion)) {
        odds *= (ability - severity.value().unwrap() - difficulty - step.threshold.value().unwrap()).exp();
        (0..3).for_each(|power| sums[power] += odds * (step.category as f64).powi(power as i32));
    }
    (sums[1] / sums[0], sums[2] / sums[0] - (sums[1] / sums[0]).powi(2))
}

fn weight(row: &Row) -> f64 {
    if row.2 == "C2" { 2.5 } else { 1.0 }
}

fn weighted(rows: &[Row], value: impl Fn(&Row) -> f64) -> f64 {
    rows.iter().map(|row| weight(row) * value(row)).sum::<f64>() / rows.iter().map(weight).sum::<f64>()
}

fn panel(fit: &Fit, rows: &[Row], ability: f64) -> f64 {
    let persons: Vec<&[Row]> = rows.chunk_by(|a, b| a.0 == b.0).collect();
    persons.iter().map(|own| weighted(own, |row| moments(fit, ability, row).0)).sum::<f64>()
        / persons.len() as f64
}

/// Where a rising function passes zero.
fn root(function: impl Fn(f64) -> f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = 0.5 * (low + high);
        if function(middle) < 0.0 { (middle, high) } else { (low, middle) }
    };
    (0..45).fold((-20.0, 20.0), halve).0
}

fn with_gaps() -> Vec<Row> {
    usual().into_iter().enumerate().filter(|(position, _)| position % 7 != 3).map(|(_, row)| row).collect()
}

#[test]
fn a_fair_mark_is_the_panels_mark_at_the_ability_that_expects_the_raw_one() {
    let rows = with_gaps();
    for model in every_model() {
        let fit = model.fit(&build(&rows)).unwrap();
        let scores = Scoring::new().weights([("C2", 2.5)]).score(&fit).unwrap();
        for own in rows.chunk_by(|a, b| a.0 == b.0).take(5) {
            let raw = weighted(own, |row| row.3 as f64);
            let ability = root(|ability| weighted(own, |row| moments(&fit, ability, row).0) - raw);
            let row = find(&scores, &own[0].0);
            let found = [row.raw_average, row.fair_average, row.fair_total].map(|stat| stat.value().unwrap());
            let fair = panel(&fit, &rows, ability);
            assert_close(found, [raw, fair, 4.5 * fair], 1e-7);
        }
    }
}

#[test]
fn limits_are_where_the_raw_mark_is_z_sds_out_with_halo_and_doubt() {
    let simulation = Simulation { persons: 60, halo_raters: 4, ..Simulation::default() };
    let rows = simulated(simulation, 5);
    let fit = Model::pairwise().fit(&build(&rows)).unwrap();
    let scores = Scoring::new().weights([("C2", 2.5)]).score(&fit).unwrap();
    let halo = scores.marking.as_ref().unwrap().halo_sd.value().unwrap();
    assert!(halo > 0.3);
    let is_inner = |own: &&[Row]| (3..10).contains(&own.iter().map(|row| row.3).sum::<usize>());
    for own in rows.chunk_by(|a, b| a.0 == b.0).filter(is_inner).take(3) {
        // Every rater has the same share of this panel.
        let share =
            |rater: usize| weighted(own, |row| f64::from(row.1 == format!("R{}", rater + 1))) - 1.0 / 6.0;
        let doubt = fit
            .covariance()
            .unwrap()
            .variance(&(0..6).map(|rater| (rater, share(rater))).collect::<Vec<_>>());
        let deviate = |ability: f64| {
            let whole: f64 = own.iter().map(weight).sum();
            let slope = |rows: &[Row]| {
                rows.iter().map(|row| weight(row) / whole * moments(&fit, ability, row).1).sum::<f64>()
            };
            let plain = weighted(own, |row| weight(row) / whole * moments(&fit, ability, row).1);
            let readings: f64 = own.chunk_by(|a, b| a.1 == b.1).map(|reading| slope(reading).powi(2)).sum();
            weighted(own, |row| moments(&fit, ability, row).0 - row.3 as f64)
                / (plain + halo * halo * readings + doubt * slope(own).powi(2)).sqrt()
        };
        let row = find(&scores, &own[0].0);
        let limits = [-Z, Z].map(|reach| panel(&fit, &rows, root(|ability| deviate(ability) - reach)));
        assert_close([row.fair_lower, row.fair_upper].map(|limit| limit.value().unwrap()), limits, 1e-7);
    }
}

#[test]
fn equal_pass_or_fail_ratings_get_wilsons_interval() {
    let mut builder = Ratings::builder(&Columns::default()).unwrap();
    // Every pattern of four raters comes equally often, so they are equal, and agree as the model expects.
    for person in 0..64 {
        let pattern = if person < 32 { person % 16 } else { 15 * (person % 2) };
        (0..4).for_each(|rater| {
            builder.push(&format!("P{person}"), &format!("R{rater}"), &[], pattern >> rater & 1).unwrap()
        });
    }
    let scores =
        score(&Model::shared_raters().rater_sd(0.0).fit(&builder.finish().unwrap()).unwrap()).unwrap();
    // A halo would show as wider limits. The series for the fitted ability leaves a little at four ratings.
    let halo = scores.marking.as_ref().unwrap().halo_sd.value().unwrap();
    let row = find(&scores, "P3");
    let upper = root(|p| {
        p - 0.5 - Z * (0.25 * (p * (1.0 - p)).max(0.0) * (1.0 + halo * halo * p * (1.0 - p))).sqrt()
    });
    assert_close([row.fair_upper.value().unwrap()], [upper], 1e-8);
    assert_close([upper], [0.85], 0.005);
}

#[test]
fn the_predicted_average_is_the_posterior_mean_of_the_panels_mark() {
    let rows = with_gaps();
    let fit = Model::fixed_raters().fit(&build(&rows)).unwrap();
    let scores = Scoring::new().weights([("C2", 2.5)]).score(&fit).unwrap();
    let own: Vec<Row> = rows.iter().filter(|row| row.0 == "P4").cloned().collect();
    let [mean, sd] = [fit.person_mean(), fit.person_sd()].map(|stat| stat.value().unwrap());
    // The slope of the log posterior is the total less its mean, so Simpson's rule adds it up from node to node.
    let slope = |t: f64| {
        own.iter().map(|row| row.3 as f64 - moments(&fit, t, row).0).sum::<f64>() - (t - mean) / (sd * sd)
    };
    let (mut log_density, mut sums) = (0.0f64, [0.0; 2]);
    for t in (-40..40).map(|node| 0.2 * f64::from(node)) {
        sums = [sums[0] + log_density.exp(), sums[1] + log_density.exp() * panel(&fit, &rows, t)];
        log_density += 0.2 * (slope(t) + 4.0 * slope(t + 0.1) + slope(t + 0.2)) / 6.0;
    }
    assert_close([find(&scores, "P4").predicted_average.value().unwrap()], [sums[1] / sums[0]], 1e-6);
}

#[test]
fn a_criterion_is_marked_as_if_it_had_all_the_weight() {
    let fit = Model::shared_raters().partial_credit("criterion").fit(&build(&with_gaps())).unwrap();
    let each = Scoring::new().by_criterion().score(&fit).unwrap().marking.unwrap().criteria;
    let alone = Scoring::new().weights([("C1", 0.0), ("C3", 0.0)]).score(&fit).unwrap();
    assert_eq!(each.len(), 180);
    for row in each.iter().filter(|row| &*row.level == "C2") {
        let other = find(&alone, &row.person);
        assert_eq!(
            [row.raw_average, row.fair_average, row.fair_upper],
            [other.raw_average, other.fair_average, other.fair_upper]
        );
    }
}

#[test]
fn a_criterion_that_everyone_got_right_still_counts_in_the_mark() {
    let mut rows =
        simulated(Simulation { design: Design::Crossed, persons: 40, raters: 3, ..Simulation::default() }, 2);
    rows.iter_mut().filter(|row| row.2 == "C3").for_each(|row| row.3 = 2);
    for model in every_model() {
        for row in score(&model.fit(&build(&rows)).unwrap()).unwrap().persons {
            assert!(row.fair_average == row.raw_average && row.counted == 6, "{row:?}");
        }
    }
    let kind = [usual(), marks("alone", "kind", &[2, 2, 2])].concat();
    let scores = score(&Model::fixed_raters().fit(&build(&kind)).unwrap()).unwrap();
    assert_close([find(&scores, "alone").fair_average.value().unwrap()], [2.0], 1e-12);
}

#[test]
fn an_anchored_fit_keeps_the_standard_down_a_chain_and_a_table_has_a_neutral_rater() {
    let spring = usual();
    let autumn: Vec<Row> = simulated(Simulation { persons: 60, ..Simulation::default() }, 2)
        .into_iter()
        .filter(|row| ["R1", "R2", "R3"].contains(&&*row.1))
        .map(|row| (format!("autumn {}", row.0), row.1, row.2, row.3))
        .collect();
    for model in every_model() {
        let first = model.fit(&build(&spring)).unwrap();
        let late = Scoring::new().weights([("C2", 2.5)]).late(&build(&autumn)).score(&first).unwrap();
        let mut last = first;
        for _ in 0..2 {
            last = model.clone().anchors(Anchors::from_fit(&last).unwrap()).fit(&build(&autumn)).unwrap();
            let scores = Scoring::new().weights([("C2", 2.5)]).score(&last).unwrap();
            assert_eq!(scores.marking.as_ref().unwrap().standard, StandardKind::Inherited);
            for (own, late) in scores.persons.iter().zip(&late.persons) {
                let [own, late] = [own, late]
                    .map(|row| [row.fair_average, row.task_effect].map(|stat| stat.value().unwrap()));
                assert_close(own, late, 1e-7);
            }
        }
    }
    let table = Model::fixed_raters()
        .anchors(Anchors::default().level("rater", "R1", 0.0))
        .fit(&build(&spring))
        .unwrap();
    let neutral = Scoring::new().late(&build(&marks("zoe", "R1", &[2, 1, 1]))).score(&table).unwrap();
    assert_eq!(neutral.marking.unwrap().standard, StandardKind::ZeroSeverity);
    assert_eq!(neutral.persons[0].fair_average, neutral.persons[0].raw_average);
}

#[test]
fn a_task_that_the_standard_lacks_is_equated_to_those_that_it_has() {
    let wide = Simulation {
        design: Design::Crossed,
        persons: 2000,
        raters: 3,
        criteria: 4,
        item_spread: 1.5,
        ..Simulation::default()
    };
    let rows = simulated(wide, 6);
    let without = |criterion: &str| rows.iter().filter(|row| row.2 != criterion).cloned().collect::<Vec<_>>();
    // The same persons, with the easiest criterion and then with the hardest in its place.
    let spring = Model::fixed_raters().fit(&build(&without("C4"))).unwrap();
    let autumn = Model::fixed_raters()
        .anchors(Anchors::from_fit(&spring).unwrap())
        .fit(&build(&without("C1")))
        .unwrap();
    let [before, after] = [&spring, &autumn].map(|fit| score(fit).unwrap().persons);
    let mean = |rows: &[mfrm_score::PersonScore], of: fn(&mfrm_score::PersonScore) -> mfrm_table::Stat| {
        rows.iter().map(|row| of(row).value().unwrap()).sum::<f64>() / 2000.0
    };
    assert_close(
        [mean(&after, |row| row.fair_average), mean(&after, |row| row.rater_effect)],
        [mean(&before, |row| row.raw_average), 0.0],
        0.02,
    );
    assert!(mean(&after, |row| row.task_effect) < -0.3);
}
