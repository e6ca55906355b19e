//! Whole marginal fits, with their checks and standard errors.

use criterion::{Criterion, SamplingMode};
use mfrm::simulate::Design;
use mfrm::{Model, Simulation};
use mfrm_benches::{LARGE, MEDIUM, STANDARD, criterion, generate};

fn main() {
    let mut criterion = criterion();
    sizes(&mut criterion);
    shapes(&mut criterion);
    criterion.final_summary();
}

fn sizes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("fit");
    group.sampling_mode(SamplingMode::Flat);
    for set in STANDARD {
        let (ratings, real) =
            (set.ratings(), generate(&Simulation { halo_sd: 0.8, pile_sd: 0.65, ..set.simulation() }));
        for model in [Model::shared_raters(), Model::fixed_raters()] {
            let cases = [
                ("plain", model.clone().plain(), &ratings),
                ("default", model.clone(), &ratings),
                ("halo_and_piles", model, &real),
            ];
            for (name, model, ratings) in cases {
                group.bench_function(format!("{}/{name}/{}", model.method, set.name), |timer| {
                    timer.iter(|| model.fit(ratings))
                });
            }
        }
    }
}

/// Ten times the persons, and designs far from two raters on a short scale.
fn shapes(criterion: &mut Criterion) {
    let (shared, usual) = (Model::shared_raters(), MEDIUM.simulation());
    let teams = Simulation { design: Design::Rotating, persons: 30_000, raters: 5000, ..usual.clone() };
    let cases = [
        ("persons/10000", shared.clone(), LARGE.simulation()),
        ("persons/100000", shared.clone(), Simulation { persons: 100_000, ..LARGE.simulation() }),
        ("partial_credit", shared.clone().partial_credit("criterion"), usual.clone()),
        ("criteria/100", shared.clone(), Simulation { persons: 100, criteria: 100, ..usual.clone() }),
        ("categories/30", shared.clone(), Simulation { categories: 30, ..usual.clone() }),
        (
            "raters_per_person/20",
            shared.clone(),
            Simulation { persons: 200, raters_per_person: 20, ..usual.clone() },
        ),
        ("local_teams/5000", shared.clone(), teams.clone()),
        ("local_teams/5000/fixed", Model::fixed_raters(), teams.clone()),
        ("local_teams/5000/pairwise", Model::pairwise(), teams.clone()),
        ("local_teams/5000/joint", Model::joint(), teams),
        (
            "single_marking",
            shared.allow_disconnected(),
            Simulation { persons: 4000, raters_per_person: 1, ..usual },
        ),
    ];
    let mut group = criterion.benchmark_group("shape");
    group.sampling_mode(SamplingMode::Flat);
    for (name, model, simulation) in cases {
        let ratings = generate(&simulation);
        group.bench_function(name, |timer| {
            timer.iter(|| model.fit(&ratings).expect("the design can be fitted"))
        });
    }
}
