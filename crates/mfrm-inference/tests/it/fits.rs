//! Fits for the tests of intervals.

use mfrm_design::Ratings;
use mfrm_estimate::{Fit, Model};
use mfrm_inference::Interval;
use mfrm_simulate::Simulation;

pub fn ratings(simulation: Simulation) -> Ratings {
    seeded(&simulation, 1)
}

/// A lone criterion is no facet.
pub fn seeded(simulation: &Simulation, seed: u64) -> Ratings {
    let all = simulation.generate(seed).unwrap().ratings;
    let facets = all.facets().iter().filter(|facet| facet.levels().len() > 1).cloned().collect();
    Ratings::from_codes(
        all.persons().clone(),
        facets,
        Vec::new(),
        all.scale().clone(),
        all.categories().to_vec(),
    )
    .unwrap()
}

/// Six raters who differ clearly.
pub fn usual() -> Fit {
    Model::shared_raters().fit(&ratings(Simulation::default())).unwrap()
}

/// The first fit of a simulation that `suits`.
pub fn first(simulation: Simulation, suits: impl Fn(&Fit) -> bool) -> Fit {
    let fit = |seed| Model::shared_raters().fit(&seeded(&simulation, seed)).unwrap();
    (1..100).map(fit).find(suits).unwrap()
}

pub fn without_rater_variance() -> Fit {
    first(Simulation { rater_sd: 0.0, ..Simulation::default() }, |fit| {
        fit.checks().estimated_variance_boundary
    })
}

pub fn without_person_variance() -> Fit {
    let simulation = Simulation { person_sd: 0.0, ..Simulation::default() };
    first(simulation, |fit| fit.checks().estimated_person_variance_boundary)
}

/// Seven points are too few for this SD of ability.
pub fn not_ready() -> Fit {
    let fit = Model::shared_raters().gauss_hermite(7).fit(&ratings(Simulation::default())).unwrap();
    assert!(!fit.is_ready());
    fit
}

pub fn with_rater_sd(sd: f64) -> Fit {
    Model::shared_raters().rater_sd(sd).fit(&ratings(Simulation::default())).unwrap()
}

pub fn limits(interval: Interval) -> [f64; 2] {
    [interval.lower, interval.upper].map(|limit| limit.value().unwrap())
}

/// The JSON of a result, as computed on a pool of this many threads.
pub fn on_threads<T: serde::Serialize + Send>(threads: usize, work: impl FnOnce() -> T + Send) -> String {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    serde_json::to_string(&pool.install(work)).unwrap()
}
