//! Posteriors, fair marks and predictions under halo and a prior mean, against sums over fine grids.

use crate::{Row, assert_close, build, marks, numbers, simulated};
use mfrm_estimate::{Calibration, Model};
use mfrm_model::{Parameters, RaterErrors};
use mfrm_score::{PersonScore, Query, Raters, Scoring, predict};
use mfrm_simulate::Simulation;
use mfrm_table::Stat;

const POOLS: [f64; 6] = [0.6, -0.3, 0.1, -0.8, 0.4, 0.0];
const POOL_VARIANCE: f64 = 0.09;
/// From one that a few nodes serve to one that swamps ability.
const HALO_SDS: [f64; 6] = [0.001, 0.07, 0.15, 0.8, 2.0, 5.0];

/// Fixed raters, so that nothing is approximated, with a halo, pools and a covariate put in.
fn calibration(categories: usize, halo_sd: f64) -> Calibration {
    let rows = simulated(Simulation { persons: 400, categories, ..Simulation::default() }, 2);
    let mut calibration = Model::fixed_raters().plain().fit(&build(&rows)).unwrap().calibration().unwrap();
    let parameters = &mut calibration.predictor.parameters;
    (parameters.halo_sd, parameters.pool_sd) = (Stat::new(halo_sd), Stat::new(0.5));
    (parameters.pools, parameters.covariate_variance) = (POOLS.to_vec(), 0.2);
    // No candidate gives this covariate, so its variance joins their prior's.
    let age = serde_json::json!([{"name": "age", "form": {"numeric": {"centre": 16.0, "slope": 0.3}}}]);
    calibration.covariates = serde_json::from_value(age).unwrap();
    calibration.pool_errors = Some(RaterErrors::Tabled {
        variances: [[0.0; 6], [POOL_VARIANCE; 6]].concat(),
        usual: 0.0,
        usual_with_pools: Some([0.0; 2]),
        pairs: vec![Vec::new(); 12],
    });
    (calibration.rater_errors, calibration.rater_skew) =
        (RaterErrors::independent(vec![0.0; 6]), vec![0.0; 12]);
    calibration
}

fn late(calibration: &Calibration, rows: &[Row]) -> PersonScore {
    Scoring::new().scorer(calibration).unwrap().score(&build(rows)).unwrap().persons.remove(0)
}

/// `R3` is the third rater, and `C1` the first criterion.
fn position(label: &str) -> usize {
    label[1..].parse::<usize>().unwrap() - 1
}

/// The probabilities of a rating, given ability and halo together.
fn probabilities(parameters: &Parameters, row: &Row, shared: f64) -> Vec<f64> {
    let measure = |facet: usize, label| parameters.facets[facet].measures[position(label)].value().unwrap();
    let (steps, predictor) = (&parameters.scales[0], shared - measure(0, &row.1) - measure(1, &row.2));
    let logs: Vec<f64> =
        (0..steps.categories()).map(|k| k as f64 * predictor - steps.sum(k).unwrap()).collect();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = logs.iter().map(|log| (log - top).exp()).sum();
    logs.iter().map(|log| (log - top).exp() / total).collect()
}

/// The mean of a function of halo.
fn over_halo(parameters: &Parameters, function: impl Fn(f64) -> f64) -> f64 {
    let sd = parameters.halo_sd.value().unwrap();
    let spacing = (0.2 / sd).min(0.5);
    let nodes = (10.0 / spacing) as i32;
    let term = |node: f64| (-0.5 * node * node).exp() * function(sd * node);
    (-nodes..=nodes).map(|node| term(spacing * f64::from(node))).sum::<f64>() * spacing
        / std::f64::consts::TAU.sqrt()
}

fn readings(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|a, b| a.1 == b.1)
}

/// The mean and SD of the posterior, and its probability below one ability and above another.
fn posterior(parameters: &Parameters, rows: &[Row], limits: [f64; 2]) -> [f64; 4] {
    let count = readings(rows).count() as f64;
    let pool = readings(rows).map(|own| POOLS[position(&own[0].1)]).sum::<f64>() / count;
    let mean = parameters.person_mean.value().unwrap() + pool;
    let variance = parameters.person_sd.value().unwrap().powi(2) + 0.2 + POOL_VARIANCE / count;
    let density = |ability: f64| {
        let given = |own: &[Row], halo| {
            own.iter().map(|row| probabilities(parameters, row, ability + halo)[row.3]).product()
        };
        let likelihood: f64 =
            readings(rows).map(|own| over_halo(parameters, |halo| given(own, halo))).product();
        likelihood * (-0.5 * (ability - mean).powi(2) / variance).exp()
    };
    // Boole's rule on each of three stretches.
    let (width, mut parts) = (limits[1] - limits[0], [[0.0; 3]; 3]);
    let ends = [limits[0] - 2.0 * width, limits[0], limits[1], limits[1] + 2.0 * width];
    for (sums, ends) in parts.iter_mut().zip(ends.windows(2)) {
        for node in 0..=96 {
            let ability = ends[0] + (ends[1] - ends[0]) * f64::from(node) / 96.0;
            let share = if node % 96 == 0 { 7.0 } else { [14.0, 32.0, 12.0, 32.0][node as usize % 4] };
            let weight = share * (ends[1] - ends[0]) * density(ability);
            mfrm_linalg::add_scaled(sums, weight, &[1.0, ability, ability * ability]);
        }
    }
    let [total, first, second] = [0, 1, 2].map(|moment| parts.iter().map(|sums| sums[moment]).sum::<f64>());
    [
        first / total,
        (second / total - (first / total).powi(2)).sqrt(),
        parts[0][0] / total,
        parts[2][0] / total,
    ]
}

fn candidates(top: usize) -> [Vec<Row>; 4] {
    [
        [marks("usual", "R1", &[top, 1, top - 1]), marks("usual", "R2", &[1, 1, top])].concat(),
        [marks("split", "R1", &[top; 3]), marks("split", "R4", &[0; 3]), marks("split", "R5", &[1])].concat(),
        [marks("top", "R3", &[top; 3]), marks("top", "R6", &[top; 3])].concat(),
        [marks("long", "R2", &[top; 3]), marks("long", "R4", &[top - 1])].concat(),
    ]
}

#[test]
fn the_posterior_is_the_integral_over_each_halo_and_the_pools() {
    for (categories, halo_sd) in [3, 7].into_iter().flat_map(|categories| HALO_SDS.map(|sd| (categories, sd)))
    {
        let calibration = calibration(categories, halo_sd);
        for rows in candidates(categories - 1) {
            let [estimate, sd, lower, upper] = numbers(&late(&calibration, &rows));
            let expected = posterior(&calibration.predictor.parameters, &rows, [lower, upper]);
            // The rule for a slight halo is good to about 1e-5, and the lattice to far less.
            assert_close([estimate, sd, 0.025, 0.025], expected, if halo_sd < 0.1 { 1e-5 } else { 1e-6 });
        }
    }
}

/// The mean and SD of the raw average.
fn raw_moments(parameters: &Parameters, rows: &[Row], ability: f64) -> (f64, f64) {
    let (mut mean, mut variance) = (0.0, 0.0);
    for own in readings(rows) {
        let moment = |power: i32| {
            over_halo(parameters, |halo| {
                // The distribution of the reading's total, a rating at a time.
                let totals = own.iter().fold(vec![(0.0, 1.0)], |totals, row| {
                    let next = probabilities(parameters, row, ability + halo);
                    let with = |&(total, share): &(f64, f64)| {
                        next.iter().zip(0..).map(move |(own, k)| (total + f64::from(k), share * own))
                    };
                    totals.iter().flat_map(with).collect()
                });
                totals.iter().map(|(total, share)| share * total.powi(power)).sum()
            })
        };
        (mean, variance) = (mean + moment(1), variance + moment(2) - moment(1).powi(2));
    }
    (mean / rows.len() as f64, variance.sqrt() / rows.len() as f64)
}

#[test]
fn fair_marks_and_limits_average_over_halo_and_ignore_the_prior() {
    for halo_sd in [0.15, 0.8, 2.0] {
        let calibration = calibration(4, halo_sd);
        let parameters = &calibration.predictor.parameters;
        // All 400 persons have the same tasks, and six ratings.
        let shares: Vec<(Row, f64)> = calibration.own.portions[0]
            .counts
            .iter()
            .map(|&(cell, count)| {
                let levels = calibration.own.cells.levels(cell as usize);
                (
                    crate::row("", &format!("R{}", levels[0] + 1), &format!("C{}", levels[1] + 1), 0),
                    f64::from(count) / 2400.0,
                )
            })
            .collect();
        let panel = |ability| -> f64 {
            shares
                .iter()
                .map(|(row, share)| share * raw_moments(parameters, std::slice::from_ref(row), ability).0)
                .sum()
        };
        for rows in [0, 1, 3].map(|index| candidates(3)[index].clone()) {
            let raw = rows.iter().map(|row| row.3 as f64).sum::<f64>() / rows.len() as f64;
            let mark = |deviate: f64| {
                let halve = |[low, high]: [f64; 2], _| {
                    let (mean, sd) = raw_moments(parameters, &rows, low.midpoint(high));
                    if mean + deviate * sd < raw {
                        [low.midpoint(high), high]
                    } else {
                        [low, low.midpoint(high)]
                    }
                };
                panel((0..30).fold([-16.0, 16.0], halve)[0])
            };
            let found = late(&calibration, &rows);
            let found =
                [found.fair_average, found.fair_lower, found.fair_upper].map(|stat| stat.value().unwrap());
            // The rule over halo is good to about 1e-6 in a mean, and 1e-5 in a variance.
            assert_close(found, [0.0, 1.959_963_985, -1.959_963_985].map(mark), 2e-5);
        }
    }
}

#[test]
fn a_prediction_averages_over_halo() {
    for halo_sd in HALO_SDS {
        let (calibration, row) = (calibration(4, halo_sd), crate::row("", "R2", "C3", 0));
        let parameters = &calibration.predictor.parameters;
        let found = predict(&calibration, &[Query::new("R2", &["C3"], 0.7)], Raters::Observed).unwrap();
        let found = [0, 1, 2, 3].map(|category| found.rows[0].probabilities[category].value().unwrap());
        let expected = [0, 1, 2, 3]
            .map(|k| over_halo(parameters, |halo| probabilities(parameters, &row, 0.7 + halo)[k]));
        assert_close(found, expected, 1e-6);
    }
}
