//! The conditional sampler against exact enumeration.

use mfrm_estimate::{Fit, Model};
use mfrm_kernel::distributions::chi_square_tail;
use mfrm_simulate::{ConditionalSampler, Design, Redraw, Simulation, Stream, Totals};
use std::collections::HashMap;

fn totals(ratings: &mfrm_design::Ratings) -> Vec<u32> {
    let total =
        |own: &[u32]| own.iter().map(|&rating| u32::from(ratings.categories()[rating as usize])).sum();
    ratings.by_person().iter().map(total).collect()
}

/// Every pattern of a person's four ratings, on three categories, that has their total, with its probability.
fn enumerate(fit: &Fit, person: usize) -> Vec<(Vec<u8>, f64)> {
    let (scales, offsets, layout) = (fit.scales(), fit.offsets(), fit.layout());
    let total = totals(fit.ratings())[person];
    let patterns = (0..81u8).map(|number| [1, 3, 9, 27].map(|place| number / place % 3).to_vec());
    let weigh = |pattern: Vec<u8>| {
        let cells = layout.ratings_of(fit.ratings(), person).map(|(cell, _)| cell as usize);
        let exponent = |(cell, &category): (usize, &u8)| {
            let steps = &scales[layout.structure().scale_of[cell] as usize];
            f64::from(category) * offsets[cell] + steps.sum(category.into()).unwrap()
        };
        let weight = (-cells.zip(&pattern).map(exponent).sum::<f64>()).exp();
        (pattern, weight)
    };
    let weights: Vec<_> =
        patterns.filter(|pattern| u32::from(pattern.iter().sum::<u8>()) == total).map(weigh).collect();
    let sum: f64 = weights.iter().map(|pattern| pattern.1).sum();
    weights.into_iter().map(|(pattern, weight)| (pattern, weight / sum)).collect()
}

#[test]
fn whole_patterns_come_as_often_as_enumeration_says() {
    const DRAWS: u64 = 4000;
    let simulation =
        Simulation { persons: 40, raters: 3, criteria: 2, partial_credit: 0.3, ..Simulation::default() };
    let ratings = simulation.generate(1).unwrap().ratings;
    let fit = Model::pairwise().partial_credit("criterion").fit(&ratings).unwrap();
    let sampler = ConditionalSampler::new(&fit);
    let mut counts: HashMap<(usize, Vec<u8>), f64> = HashMap::new();
    for replicate in 0..DRAWS {
        let drawn = sampler.draw(&mut Stream::new(2, replicate));
        for (person, own) in ratings.by_person().iter().take(12).enumerate() {
            *counts
                .entry((person, own.iter().map(|&rating| drawn.categories()[rating as usize]).collect()))
                .or_default() += 1.0;
        }
    }
    let (mut chi_square, mut degrees) = (0.0, -12.0);
    for person in 0..12 {
        for (pattern, probability) in enumerate(&fit, person) {
            let expected = DRAWS as f64 * probability;
            chi_square += (counts.remove(&(person, pattern)).unwrap_or(0.0) - expected).powi(2) / expected;
            degrees += 1.0;
        }
    }
    assert!(counts.is_empty(), "no pattern has another total");
    assert!(degrees > 50.0 && chi_square_tail(chi_square, degrees) > 0.001, "{chi_square} on {degrees}");
}

#[test]
fn totals_are_kept_under_every_method_and_with_hundreds_of_ratings() {
    let many = Simulation {
        design: Design::Crossed,
        persons: 12,
        raters: 30,
        criteria: 20,
        ..Simulation::default()
    };
    for simulation in [Simulation::default(), many] {
        let ratings = simulation.generate(1).unwrap().ratings;
        for model in [Model::shared_raters(), Model::fixed_raters(), Model::pairwise(), Model::joint()] {
            let drawn = ConditionalSampler::new(&model.fit(&ratings).unwrap()).draw(&mut Stream::new(1, 0));
            assert_eq!(totals(&drawn), totals(&ratings));
            assert_ne!(drawn.categories(), ratings.categories());
        }
    }
}

/// Two raters read everyone, on four criteria.
fn with_halo() -> Fit {
    let simulation = Simulation {
        design: Design::Crossed,
        persons: 400,
        raters: 2,
        criteria: 4,
        halo_sd: 1.2,
        ..Simulation::default()
    };
    Model::fixed_raters().fit(&simulation.generate(1).unwrap().ratings).unwrap()
}

fn reading_totals(ratings: &mfrm_design::Ratings) -> Vec<u8> {
    ratings.categories().chunks(4).map(|reading| reading.iter().sum()).collect()
}

#[test]
fn a_fit_with_halo_keeps_each_readings_total() {
    let fit = with_halo();
    let drawn = ConditionalSampler::new(&fit).draw(&mut Stream::new(1, 0));
    assert_eq!(reading_totals(&drawn), reading_totals(fit.ratings()));
    assert_ne!(drawn.categories(), fit.ratings().categories());
}

#[test]
fn given_a_persons_total_two_readings_differ_as_they_do_among_all_persons_with_that_total() {
    const DRAWS: u64 = 150;
    let fit = with_halo();
    let (sampler, redraw) = (ConditionalSampler::keeping(&fit, Totals::Persons), Redraw::new(&fit));
    // For each total, the number of persons, and the sums of their readings' gap squared and to the fourth.
    let tally = |draw: &dyn Fn(&mut Stream) -> mfrm_design::Ratings| {
        let mut sums = [[0.0; 3]; 17];
        for replicate in 0..DRAWS {
            for pair in reading_totals(&draw(&mut Stream::new(3, replicate))).chunks(2) {
                let square = f64::from(pair[0].abs_diff(pair[1])).powi(2);
                let own = &mut sums[usize::from(pair[0] + pair[1])];
                *own = [own[0] + 1.0, own[1] + square, own[2] + square * square];
            }
        }
        sums.map(|[count, first, second]| (first / count, (second / count - (first / count).powi(2)) / count))
    };
    let given = tally(&|stream| sampler.draw(stream));
    let sorted = tally(&|stream| redraw.from_populations(stream).unwrap().ratings);
    for total in 2..=14 {
        let (gap, se) = (given[total].0 - sorted[total].0, (given[total].1 + sorted[total].1).sqrt());
        assert!(gap.abs() < 4.0 * se, "total {total}: {:?} against {:?}", given[total], sorted[total]);
    }
}
