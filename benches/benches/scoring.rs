//! Scoring everyone, scoring one late candidate, and predicting every rating, each beside the shared fit that is its yardstick.
//!
//! If `MFRM_REFERENCE` names the folder of reference data, two real data sets are timed too.

use criterion::SamplingMode;
use mfrm::simulate::Design;
use mfrm::{Columns, Model, Ratings, Scoring, Simulation};
use mfrm_benches::{STANDARD, criterion, generate};
use std::path::Path;

fn main() {
    let mut criterion = criterion();
    let mut group = criterion.benchmark_group("scoring");
    group.sampling_mode(SamplingMode::Flat);
    for (name, ratings) in simulated().chain(real()) {
        let model = Model::shared_raters();
        let fit = model.fit(&ratings).expect("the design can be fitted");
        group.bench_function(format!("{name}/fit"), |timer| timer.iter(|| model.fit(&ratings)));
        group.bench_function(format!("{name}/score"), |timer| {
            timer.iter(|| mfrm::score(&fit).expect("it is ready"))
        });
        group.bench_function(format!("{name}/predictive"), |timer| {
            timer.iter(|| mfrm::scoring::predictive(&fit).expect("it is ready"))
        });
        group.bench_function(format!("{name}/late"), |timer| {
            let (calibration, late) = (fit.calibration().expect("it is ready"), late_candidate(&ratings));
            let scorer = Scoring::new().scorer(&calibration).expect("it is whole");
            timer.iter(|| scorer.score(&late).expect("the levels are the fit's"))
        });
    }
    group.finish();
    criterion.final_summary();
}

/// Someone with the first person's raters, tasks and scores.
fn late_candidate(ratings: &Ratings) -> Ratings {
    let mut builder = Ratings::builder(&ratings.roster_columns()).expect("the columns are those of ratings");
    for rating in ratings.by_person().of(0).iter().map(|&rating| rating as usize) {
        let levels: Vec<&str> =
            ratings.facets().iter().map(|facet| &*facet.levels()[facet.codes()[rating] as usize]).collect();
        let score = ratings.scale().value(ratings.categories()[rating].into());
        builder
            .push("late", levels[0], &levels[1..], score)
            .expect("the rating is like one that was accepted");
    }
    builder.finish().expect("there are ratings")
}

fn simulated() -> impl Iterator<Item = (&'static str, Ratings)> {
    let crossed = |persons, raters, criteria| Simulation {
        design: Design::Crossed,
        persons,
        raters,
        criteria,
        categories: 4,
        ..Simulation::default()
    };
    let shapes = [("768", crossed(48, 4, 4)), ("110_raters_each", crossed(74, 110, 2))];
    let standard = STANDARD.into_iter().map(|set| (set.name, set.simulation()));
    shapes.into_iter().chain(standard).map(|(name, simulation)| (name, generate(&simulation)))
}

fn real() -> impl Iterator<Item = (&'static str, Ratings)> {
    let read = |name| {
        let file = Path::new(&std::env::var_os("MFRM_REFERENCE")?).join(format!("data/{name}.csv"));
        Some((name, mfrm::read(file, &Columns::default()).expect("the reference folder has the file")))
    };
    ["immer11_mammograms", "insteval"].into_iter().filter_map(read)
}
