//! Pairwise and joint fits beside the marginal fits that they are held to, and DIF with its bootstrap.

use criterion::{Criterion, SamplingMode};
use mfrm::simulate::Design;
use mfrm::{Dif, DifOptions, Model, Simulation};
use mfrm_benches::{MEDIUM, STANDARD, criterion, generate};

fn main() {
    let mut criterion = criterion();
    fits(&mut criterion);
    dif(&mut criterion);
    criterion.final_summary();
}

/// The design of the rasch package's many-facet vignette: 60 persons, 5 raters, 4 items.
fn vignette() -> Simulation {
    Simulation {
        design: Design::Crossed,
        persons: 60,
        raters: 5,
        criteria: 4,
        categories: 4,
        groups: 2,
        ..Simulation::default()
    }
}

fn fits(criterion: &mut Criterion) {
    let usual = MEDIUM.simulation();
    let shapes = [
        ("vignette", vignette()),
        (
            "ratings_per_person/500",
            Simulation { design: Design::Crossed, persons: 200, raters: 50, criteria: 10, ..usual.clone() },
        ),
        ("raters_per_person/20", Simulation { persons: 200, raters_per_person: 20, ..usual.clone() }),
        ("categories/30", Simulation { categories: 30, step_spacing: 0.2, ..usual }),
    ];
    let mut group = criterion.benchmark_group("conditional");
    group.sampling_mode(SamplingMode::Flat);
    for (name, simulation) in shapes.into_iter().chain(STANDARD.map(|set| (set.name, set.simulation()))) {
        let ratings = generate(&simulation);
        for model in [Model::pairwise(), Model::shared_raters(), Model::joint(), Model::fixed_raters()] {
            group.bench_function(format!("{name}/{}", model.method), |timer| {
                timer.iter(|| model.fit(&ratings).expect("the design can be fitted"))
            });
        }
    }
}

/// `999_replicates` should take at most 600 times `fit_and_analysis`.
fn dif(criterion: &mut Criterion) {
    let (ratings, model, options) =
        (generate(&vignette()), Model::pairwise().partial_credit("criterion"), DifOptions::new("group"));
    let mut group = criterion.benchmark_group("dif");
    group.sampling_mode(SamplingMode::Flat);
    for (name, options) in
        [("fit_and_analysis", options.clone()), ("999_replicates", options.bootstrap(999, 1))]
    {
        let analyse = || {
            Dif::new(&model.fit(&ratings).expect("the design can be fitted"), &options)
                .expect("it has two groups")
        };
        group.bench_function(name, |timer| timer.iter(analyse));
    }
}
