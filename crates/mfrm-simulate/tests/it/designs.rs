use mfrm_simulate::{Design, SimulateError, Simulation, Stream};
use std::collections::HashSet;

/// The raters of each person, numbered from 1.
fn panels(simulation: &Simulation) -> Vec<Vec<u32>> {
    let ratings = Simulation { criteria: 1, ..simulation.clone() }.generate(1).unwrap().ratings;
    let raters =
        |own: &[u32]| own.iter().map(|&rating| ratings.raters().codes()[rating as usize] + 1).collect();
    ratings.by_person().iter().map(raters).collect()
}

#[test]
fn the_rotating_and_weak_designs_are_those_of_mfrmr() {
    let rotating = panels(&Simulation::default());
    assert_eq!([&rotating[0], &rotating[5], &rotating[6]], [&[1, 2], &[6, 1], &[1, 2]]);
    for raters in [6, 24] {
        let weak = panels(&Simulation { design: Design::WeaklyLinked, raters, ..Simulation::default() });
        let team = raters as u32 / 2;
        assert_eq!([&weak[0], &weak[120]], [&[1, team + 2], &[team + 1, 2]]);
        assert_eq!(weak.iter().filter(|pair| (pair[0] > team) != (pair[1] > team)).count(), 2);
        for rater in 1..=raters as u32 {
            assert_eq!(weak.iter().filter(|pair| pair.contains(&rater)).count(), 480 / raters);
        }
    }
}

#[test]
fn every_design_gives_each_person_distinct_raters_and_is_linked() {
    for design in [Design::Crossed, Design::Rotating, Design::WeaklyLinked, Design::RandomPairs] {
        for (raters, raters_per_person) in [(4, 2), (7, 3), (11, 5)] {
            let simulation =
                Simulation { design, persons: 45, raters, raters_per_person, ..Simulation::default() };
            for mut panel in panels(&simulation) {
                panel.sort_unstable();
                panel.dedup();
                assert_eq!(panel.len(), if design == Design::Crossed { raters } else { raters_per_person });
            }
            assert_eq!(simulation.generate(1).unwrap().ratings.subsets().len(), 1);
        }
    }
}

#[test]
fn two_teams_keep_their_links_when_few_are_marked_twice() {
    for links in [0, 5, 6] {
        let teams =
            Simulation { design: Design::WeaklyLinked, links, double_share: 0.15, ..Simulation::default() };
        let panels = panels(&teams);
        let pairs: Vec<_> = panels.iter().filter(|panel| panel.len() == 2).collect();
        assert_eq!(pairs.len(), 36);
        assert_eq!(pairs.iter().filter(|pair| (pair[0] > 3) != (pair[1] > 3)).count(), links);
    }
}

#[test]
fn leaving_scores_out_changes_no_other() {
    let rows = |double_share, missing_share| -> HashSet<_> {
        let simulation =
            Simulation { persons: 2000, halo_sd: 1.0, double_share, missing_share, ..Simulation::default() };
        let ratings = simulation.generate(1).unwrap().ratings;
        let columns = [ratings.persons(), ratings.raters(), &ratings.facets()[1]];
        (0..ratings.len())
            .map(|row| (columns.map(|column| column.codes()[row]), ratings.categories()[row]))
            .collect()
    };
    let (all, sampled, gapped) = (rows(1.0, 0.0), rows(0.25, 0.0), rows(0.25, 0.2));
    assert!(gapped.is_subset(&sampled) && sampled.is_subset(&all));
    assert_eq!((all.len(), sampled.len()), (12_000, 7500));
    // 6,000 are expected, with an SD of 35.
    assert!(gapped.len().abs_diff(6000) < 140, "{}", gapped.len());
}

#[test]
fn a_seed_and_a_replicate_name_one_data_set() {
    let simulation = Simulation { design: Design::RandomPairs, ..Simulation::default() };
    let draw = |seed, replicate| simulation.draw(&mut Stream::new(seed, replicate)).unwrap();
    assert_eq!(draw(5, 0), simulation.generate(5).unwrap());
    assert_ne!(draw(5, 1).truth, draw(5, 0).truth);
    assert_ne!(draw(5, 1).truth, draw(6, 0).truth);
}

#[test]
fn rs_generator_gives_the_raters_of_mfrmrs_pilot() {
    // mfrmr records 0.11241 for the mean square of the 40 panels' mean severities.
    let panel_mean = |replicate: u32| {
        let truth = Simulation::default().generate_as_r(9_236_400 + replicate, 6).unwrap().truth;
        truth.severities.iter().sum::<f64>() / 6.0
    };
    let mean_square = (1..=40).map(|replicate| panel_mean(replicate).powi(2)).sum::<f64>() / 40.0;
    assert!((mean_square - 0.11241).abs() < 5e-6);
}

#[test]
fn unsound_options_are_refused_by_name() {
    let plain = Simulation::default;
    for (simulation, message) in [
        (Simulation { persons: 0, ..plain() }, "`persons` is 0"),
        (Simulation { raters_per_person: 7, ..plain() }, "`raters_per_person` is 7; it must be from 1 to 6"),
        (Simulation { categories: 202, ..plain() }, "`categories`"),
        (Simulation { rater_sd: -1.0, ..plain() }, "`rater_sd`"),
        (Simulation { person_sd: f64::NAN, ..plain() }, "`person_sd`"),
        (Simulation { erratic_raters: 4, central_raters: 3, ..plain() }, "`central_raters`"),
        (Simulation { severities: Some(vec![0.0]), ..plain() }, "where 6 are needed"),
        (Simulation { design: Design::WeaklyLinked, raters: 3, ..plain() }, "twice as many raters"),
        (Simulation { dif: 1.0, groups: 1, ..plain() }, "`groups = 2`"),
        (Simulation { halo_sd: -1.0, ..plain() }, "`halo_sd`"),
        (Simulation { links: 6, ..plain() }, "`links` needs `design = weakly-linked`"),
        (Simulation { design: Design::WeaklyLinked, links: 241, ..plain() }, "`links` needs as many persons"),
        (Simulation { design: Design::Crossed, pile_sd: 1.0, ..plain() }, "`pile_sd`"),
        (Simulation { criteria: 1, profile_sd: 1.0, ..plain() }, "`profile_sd`"),
        (Simulation { missing_share: 1.0, ..plain() }, "`missing_share`"),
        (Simulation { persons: 2, ..plain() }, "rater 4 of 6 would mark nobody"),
    ] {
        let error = simulation.generate(1).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let huge = Simulation {
        design: Design::Crossed,
        persons: 50_000_000,
        raters: 10_000,
        criteria: 10_000,
        ..plain()
    };
    assert!(matches!(huge.generate(1), Err(SimulateError::TooManyRatings { .. })));
}
