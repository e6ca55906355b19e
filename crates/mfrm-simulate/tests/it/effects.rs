use mfrm_design::Ratings;
use mfrm_simulate::{Design, RaterDistribution, Simulation};

/// Four standard errors of a share of 20,000, at its widest.
const NOISE: f64 = 0.015;

/// Everyone is alike, so each cell has one distribution of scores.
fn flat() -> Simulation {
    let alike = Simulation { person_sd: 0.0, rater_sd: 0.0, item_spread: 0.0, ..Simulation::default() };
    Simulation { design: Design::Crossed, persons: 20_000, raters: 4, criteria: 2, ..alike }
}

/// The scores of one rater on one criterion, by person.
fn scores(ratings: &Ratings, rater: usize, criterion: usize) -> Vec<u8> {
    ratings.by_person().iter().map(|own| ratings.categories()[own[2 * rater + criterion] as usize]).collect()
}

/// The three categories' probabilities with steps at minus and plus `step`.
fn model(predictor: f64, step: f64) -> [f64; 3] {
    let weights = [1.0, (predictor + step).exp(), (2.0 * predictor).exp()];
    weights.map(|weight| weight / weights.iter().sum::<f64>())
}

#[track_caller]
fn assert_shares(scores: &[u8], expected: [f64; 3]) {
    for (category, expected) in (0..).zip(expected) {
        let share = scores.iter().filter(|&&score| score == category).count() as f64 / scores.len() as f64;
        assert!((share - expected).abs() < NOISE, "category {category}: {share} against {expected}");
    }
}

#[test]
fn scores_follow_the_model_with_a_severe_rater_and_an_interaction() {
    let simulation =
        Simulation { person_mean: 0.5, item_spread: 0.3, severe_rater: 1.0, interaction: 0.7, ..flat() };
    let ratings = simulation.generate(1).unwrap().ratings;
    assert_shares(&scores(&ratings, 0, 0), model(0.5 - 1.0 + 0.3 - 0.7, 0.6));
    assert_shares(&scores(&ratings, 0, 1), model(0.5 - 1.0 - 0.3, 0.6));
    assert_shares(&scores(&ratings, 1, 0), model(0.5 + 0.3, 0.6));
}

#[test]
fn unusual_raters_behave_as_described_and_leave_the_others_alone() {
    let plain = Simulation { person_mean: 1.0, ..flat() };
    let planted =
        Simulation { halo_raters: 1, halo_share: 1.0, central_raters: 1, erratic_raters: 1, ..plain.clone() };
    let [plain, planted] = [plain, planted].map(|simulation| simulation.generate(1).unwrap().ratings);
    assert_eq!(scores(&planted, 0, 1), scores(&plain, 0, 1));
    assert_eq!(scores(&planted, 1, 1), scores(&plain, 1, 0));
    assert_shares(&scores(&planted, 2, 0), model(1.0, 1.6));
    assert_shares(&scores(&planted, 3, 0), model(1.0, 0.6).map(|share| share / 2.0 + 1.0 / 6.0));
}

#[test]
fn dif_touches_one_criterion_in_one_group() {
    let simulation =
        Simulation { persons: 40_000, group_difference: 1.0, dif: 0.6, dif_slope: 0.25, ..flat() };
    let ratings = simulation.generate(1).unwrap().ratings;
    let of = |group, criterion| -> Vec<u8> {
        let with_groups = scores(&ratings, 1, criterion).into_iter().zip(ratings.factors()[0].codes());
        with_groups.filter(|(_, own)| **own == Some(group)).map(|(score, _)| score).collect()
    };
    assert_eq!(of(0, 0).len(), 20_000);
    assert_shares(&of(0, 0), model(0.0, 0.6));
    assert_shares(&of(1, 0), model(1.25 - 0.6, 0.6));
    assert_shares(&of(1, 1), model(1.0, 0.6));
}

#[test]
fn partial_credit_steps_differ_and_are_the_ones_used() {
    let simulated = Simulation { partial_credit: 1.0, ..flat() }.generate(1).unwrap();
    assert_ne!(simulated.truth.steps[0], simulated.truth.steps[1]);
    for (criterion, steps) in simulated.truth.steps.iter().enumerate() {
        assert!((steps[0] + steps[1]).abs() < 1e-12);
        assert_shares(&scores(&simulated.ratings, 0, criterion), model(0.0, steps[1]));
    }
}

#[test]
fn rater_populations_have_their_quantiles() {
    // The 10th, 50th and 90th percentiles, from tables: normal, (χ²₄/2 - 2)/√2, and t₃/√3.
    for (rater_distribution, percentiles) in [
        (RaterDistribution::Normal, [-1.2816, 0.0, 1.2816]),
        (RaterDistribution::Skewed, [-1.0382, -0.2274, 1.3362]),
        (RaterDistribution::HeavyTailed, [-0.9456, 0.0, 0.9456]),
    ] {
        let simulation =
            Simulation { persons: 1, raters: 10_000, rater_sd: 2.0, rater_distribution, ..flat() };
        let severities = simulation.generate(1).unwrap().truth.severities;
        for (percentile, expected) in percentiles.into_iter().zip([0.1, 0.5, 0.9]) {
            let below =
                severities.iter().filter(|&&severity| severity < 2.0 * percentile).count() as f64 / 1e4;
            assert!((below - expected).abs() < 0.02, "{rater_distribution:?}: {below} against {expected}");
        }
    }
}

#[test]
fn the_first_rater_can_be_given_the_weakest_of_the_same_persons() {
    let abilities = |weak_candidates| {
        Simulation { weak_candidates, ..Simulation::default() }.generate(1).unwrap().truth.abilities
    };
    let (mut sorted, dealt) = (abilities(0.0), abilities(1.0));
    sorted.sort_by(f64::total_cmp);
    for (person, ability) in dealt.iter().enumerate() {
        let has_first_rater = [0, 5].contains(&(person % 6));
        assert_eq!(sorted[..80].contains(ability), has_first_rater);
        assert!(sorted.contains(ability));
    }
}

/// Checks that draws have mean zero and this SD, within four standard errors.
#[track_caller]
fn assert_spread(draws: &[f64], sd: f64) {
    let count = draws.len() as f64;
    let found = (draws.iter().map(|draw| draw * draw).sum::<f64>() / count).sqrt();
    assert!((found / sd - 1.0).abs() < 4.0 / (2.0 * count).sqrt(), "{found} against {sd}");
}

#[test]
fn the_true_halos_and_profiles_have_their_spread_and_are_the_ones_used() {
    let simulated = Simulation { halo_sd: 0.8, profile_sd: 1.2, ..flat() }.generate(1).unwrap();
    let truth = &simulated.truth;
    let halos: Vec<f64> = truth.halos.iter().filter(|halo| halo.rater == 2).map(|halo| halo.value).collect();
    assert_spread(&halos, 0.8);
    assert!(truth.profiles.iter().all(|profile| (profile[0] + profile[1]).abs() < 1e-12));
    for criterion in 0..2 {
        let profiles: Vec<f64> = truth.profiles.iter().map(|profile| profile[criterion]).collect();
        assert_spread(&profiles, 1.2 * 0.5f64.sqrt());
        // The residuals from the true predictor have nothing left to do with either.
        let residual = |((halo, profile), score): ((&f64, &f64), u8)| {
            let shares = model(halo + profile, 0.6);
            f64::from(score) - shares[1] - 2.0 * shares[2]
        };
        let residuals: Vec<f64> =
            halos.iter().zip(&profiles).zip(scores(&simulated.ratings, 2, criterion)).map(residual).collect();
        for effects in [&halos, &profiles] {
            let covariance = residuals.iter().zip(effects).map(|(a, b)| a * b).sum::<f64>() / 20_000.0;
            assert!(covariance.abs() < NOISE, "{covariance}");
        }
    }
}

#[test]
fn a_pile_goes_with_its_first_rater_and_a_site_with_its_team() {
    let even =
        Simulation { design: Design::WeaklyLinked, persons: 4000, raters: 2000, ..Simulation::default() };
    let uneven = Simulation { pile_sd: 0.65, site_difference: 1.0, ..even.clone() };
    let [even, uneven] = [even, uneven].map(|simulation| simulation.generate(1).unwrap());
    assert_spread(&uneven.truth.piles, 0.65);
    for (person, own) in uneven.ratings.by_person().iter().enumerate() {
        let (first, site) = (uneven.ratings.raters().codes()[own[0] as usize], person as u32 / 2000);
        let gain = uneven.truth.abilities[person] - even.truth.abilities[person];
        assert!((gain - uneven.truth.piles[first as usize] - f64::from(site)).abs() < 1e-12);
        assert_eq!(uneven.ratings.factors()[0].codes()[person], Some(site));
    }
}
