//! DIF: planted effects, several factors, the bootstrap and refusals.

use mfrm_design::{Factor, Ratings};
use mfrm_estimate::{Fit, Model};
use mfrm_inference::{Dif, DifOptions, DifRow};
use mfrm_simulate::Simulation;
use mfrm_table::Reason;

fn usual() -> Simulation {
    Simulation { persons: 800, criteria: 6, categories: 4, groups: 2, ..Simulation::default() }
}

fn fit(simulation: Simulation) -> Fit {
    Model::pairwise().fit(&simulation.generate(1).unwrap().ratings).unwrap()
}

fn flagged(dif: &Dif) -> Vec<String> {
    let name = |row: &DifRow| format!("{} {}", row.item, row.term);
    dif.rows.iter().filter(|row| row.significant == Some(true)).map(name).collect()
}

/// The same ratings with the factors `a` and `b`, whose levels follow from a person's position and group.
fn with_factors(simulation: Simulation, levels: impl Fn(usize, u32) -> [Option<u32>; 2]) -> Fit {
    let ratings = simulation.generate(1).unwrap().ratings;
    let factor = |(side, name): (usize, &str)| {
        let codes = ratings.factors()[0]
            .codes()
            .iter()
            .enumerate()
            .map(|(person, group)| levels(person, group.unwrap())[side]);
        Factor::new(name, ["x", "y", "z"].map(Into::into).to_vec(), codes.collect())
    };
    let factors = ["a", "b"].into_iter().enumerate().map(factor).collect();
    let (persons, facets, scale) =
        (ratings.persons().clone(), ratings.facets().to_vec(), ratings.scale().clone());
    Model::pairwise()
        .fit(&Ratings::from_codes(persons, facets, factors, scale, ratings.categories().to_vec()).unwrap())
        .unwrap()
}

#[test]
fn every_method_finds_and_sizes_uniform_dif_and_is_not_misled_by_an_abler_group() {
    let abler = Simulation { group_difference: 1.0, ..usual() };
    for model in [Model::shared_raters(), Model::fixed_raters(), Model::pairwise(), Model::joint()] {
        let analyse = |simulation: &Simulation| {
            Dif::new(&model.fit(&simulation.generate(1).unwrap().ratings).unwrap(), &DifOptions::new("group"))
                .unwrap()
        };
        assert!(flagged(&analyse(&abler)).is_empty());
        let planted = analyse(&Simulation { dif: 0.6, ..abler.clone() });
        assert!(flagged(&planted).contains(&"C1 group".into()));
        let (size, se) = (planted.sizes[0].size.value().unwrap(), planted.sizes[0].se.value().unwrap());
        assert!((size - 0.6).abs() < 3.0 * se && se < 0.12, "{size} ({se})");
    }
}

#[test]
fn a_changed_slope_is_non_uniform() {
    let dif = Dif::new(&fit(Simulation { dif_slope: -0.6, ..usual() }), &DifOptions::new("group")).unwrap();
    assert!(flagged(&dif).contains(&"C1 group:ci".into()));
}

#[test]
fn dif_in_the_product_of_two_factors_needs_the_factorial_model() {
    let halves = |person: usize| (person / 7 % 2) as u32;
    let fit = with_factors(Simulation { dif: 0.6, ..usual() }, |person, group| {
        [Some(halves(person)), Some(halves(person) ^ group)]
    });
    let options = DifOptions::new("a").factor("b");
    assert!(flagged(&Dif::new(&fit, &options).unwrap()).is_empty());
    let factorial = Dif::new(&fit, &options.factorial()).unwrap();
    assert!(flagged(&factorial).contains(&"C1 a:b".into()));
    let own: Vec<_> = factorial.rows[..6].iter().map(|row| (&*row.term, row.superseded)).collect();
    assert_eq!(
        own,
        [("a", true), ("b", true), ("a:b", false), ("a:ci", false), ("b:ci", false), ("a:b:ci", false)]
    );
}

#[test]
fn a_factor_is_tested_with_the_others_held() {
    // b agrees with a for four persons in five, so alone it seems to matter.
    let fit = with_factors(Simulation { dif: 0.9, ..usual() }, |person, group| {
        [Some(group), Some(group ^ u32::from(person % 5 == 0))]
    });
    assert!(flagged(&Dif::new(&fit, &DifOptions::new("b")).unwrap()).contains(&"C1 b".into()));
    let both = flagged(&Dif::new(&fit, &DifOptions::new("a").factor("b")).unwrap());
    assert!(both.contains(&"C1 a".into()) && !both.contains(&"C1 b".into()));
    let twins =
        Dif::new(&with_factors(usual(), |_, group| [Some(group); 2]), &DifOptions::new("a").factor("b"))
            .unwrap();
    assert_eq!(twins.rows[0].p.reason(), Some(Reason::NotIdentified));
}

#[test]
fn stray_and_missing_levels_are_left_out_with_a_note() {
    let stray = |person, group| if person < 3 { Some(2) } else { (person > 4).then_some(group) };
    let fit = with_factors(usual(), |person, group| [stray(person, group), (person > 4).then_some(group)]);
    let [with_stray, without] = ["a", "b"].map(|factor| Dif::new(&fit, &DifOptions::new(factor)).unwrap());
    assert!(with_stray.rows.iter().map(|row| row.p).eq(without.rows.iter().map(|row| row.p)));
    let notes = with_stray.tables().notes.join(" ");
    assert!(notes.contains("a z is left out") && notes.contains("2 persons with no a"), "{notes}");
}

#[test]
fn cells_are_tested_alone_where_they_have_the_persons() {
    let by_cell = DifOptions::new("group").by_cell();
    let dif = Dif::new(&fit(Simulation { dif: 1.5, ..usual() }), &by_cell).unwrap();
    assert_eq!(dif.rows.len(), 6 * 6 * 2);
    assert!((1..=6).all(|rater| flagged(&dif).contains(&format!("C1:R{rater} group"))));
    let thin = Dif::new(&fit(Simulation { persons: 24, ..usual() }), &by_cell).unwrap();
    assert!(thin.rows.iter().all(|row| matches!(row.p.reason(), Some(Reason::TooFewPersons { .. }))));
}

#[test]
fn the_bootstrap_follows_the_f_tests_and_is_the_same_on_any_threads() {
    let (fit, options) = (
        fit(Simulation { persons: 200, criteria: 4, ..usual() }),
        DifOptions::new("group").bootstrap(199, 5),
    );
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| Dif::new(&fit, &options).unwrap())
    };
    let dif = on(1);
    assert_eq!(dif, on(3));
    assert_eq!(dif, serde_json::from_str(&serde_json::to_string(&dif).unwrap()).unwrap());
    for row in &dif.rows {
        let [p, own, family] = [row.p, row.p_bootstrap, row.p_familywise].map(|p| p.value().unwrap());
        // The Monte Carlo SD is at most 0.035.
        assert!((own - p).abs() < 0.12 && family >= own, "{p} {own} {family}");
    }
}

#[test]
fn refusals_name_the_cause() {
    let cases = [
        (usual(), DifOptions::new("sex"), "group"),
        (usual(), DifOptions::new("criterion"), "within a person"),
        (usual(), DifOptions::new("group").item("task"), "task"),
        (usual(), DifOptions::new("group").bootstrap(0, 1), "`replicates`"),
        (Simulation { persons: 18, ..usual() }, DifOptions::new("group"), "10 persons"),
    ];
    for (simulation, options, words) in cases {
        let error = Dif::new(&fit(simulation), &options).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
