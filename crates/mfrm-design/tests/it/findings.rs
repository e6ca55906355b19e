use crate::{build, seeded};
use mfrm_design::{Columns, Finding, Ratings, Repeats, Scale};
use proptest::collection::vec;
use proptest::prelude::*;

/// Ratings from rows of person, rater and two further facets.
fn design(rows: &[[usize; 4]]) -> Ratings {
    let columns =
        Columns::default().facet("task").facet("day").scale(Scale::counting(2)).repeats(Repeats::Keep);
    let row = |(n, [person, rater, task, day]): (usize, &[usize; 4])| {
        format!("{person} {rater} {task} {day} {}", (n + n / 6) % 2)
    };
    build(&columns, &rows.iter().enumerate().map(row).collect::<Vec<_>>()).unwrap()
}

/// The rank of the indicator matrix of these columns, by plain elimination.
fn rank(rows: &[[usize; 4]], columns: &[usize]) -> usize {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
    for (&column, level) in columns.iter().flat_map(|column| (0..8).map(move |level| (column, level))) {
        let mut rest: Vec<f64> = rows.iter().map(|row| f64::from(row[column] == level)).collect();
        for unit in &basis {
            let along = dot(&rest, unit);
            rest.iter_mut().zip(unit).for_each(|(x, u)| *x -= along * u);
        }
        let length = dot(&rest, &rest).sqrt();
        basis.extend((length > 1e-6).then(|| rest.iter().map(|x| x / length).collect()));
    }
    basis.len()
}

fn confounded(ratings: &Ratings) -> Vec<String> {
    let named = |finding| {
        if let Finding::Confounded { facets, .. } = finding { Some(facets.join("+")) } else { None }
    };
    ratings.findings().into_iter().filter_map(named).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn confounding_agrees_with_the_rank_of_the_design_matrix(
        rows in vec([0..5usize, 0..4usize, 0..3usize, 0..3usize], 1..14),
    ) {
        let named = confounded(&design(&rows)).concat();
        for (column, name, others) in [(1, "rater", [2, 3]), (2, "task", [1, 3]), (3, "day", [1, 2])] {
            // A facet is free of the others when it adds all its levels, less one, to their rank.
            let is_free = rank(&rows, &[1, 2, 3]) == rank(&rows, &others) + rank(&rows, &[column]) - 1;
            prop_assert_eq!(named.contains(name), !is_free, "{}", name);
        }
    }

    #[test]
    fn a_weak_link_is_a_person_without_whom_there_are_more_subsets(
        pairs in vec([0..8usize, 0..5usize], 1..18),
    ) {
        let ratings = design(&pairs.iter().map(|&[person, rater]| [person, rater, 0, 0]).collect::<Vec<_>>());
        let without = |person: u32| ratings.subsets_where(|rating| ratings.persons().codes()[rating] != person).len();
        let persons = 0..ratings.persons().levels().len() as u32;
        let weak: Vec<u32> = persons.filter(|&person| without(person) > ratings.subsets().len()).collect();
        let found = ratings.findings().into_iter().find_map(|finding| match finding {
            Finding::WeakLink { person, others, .. } => Some((person, others + 1)),
            _ => None,
        });
        prop_assert_eq!(found.map_or(0, |link| link.1), weak.len());
        prop_assert!(found.is_none_or(|link| weak.contains(&link.0)));
    }
}

#[test]
fn three_facets_can_be_confounded_though_no_two_are() {
    let rows: Vec<_> = (0..45).map(|n| [n / 9, n % 3, n / 3 % 3, n % 3 + n / 3 % 3]).collect();
    assert_eq!(confounded(&design(&rows)), ["rater+task+day"]);
}

#[test]
fn a_ring_of_ten_thousand_raters_is_checked() {
    // Neighbours in the ring mark a person's two tasks.
    let ring = |task_of: fn(usize, usize) -> usize| {
        let row = |n: usize| [n / 2, (n / 2 + n % 2) % 10_000, task_of((n / 2 + n % 2) % 10_000, n % 2), 0];
        design(&(0..100_000).map(row).collect::<Vec<_>>())
    };
    assert_eq!(confounded(&ring(|rater, _| rater % 2)), ["rater+task"]);
    assert_eq!(ring(|_, side| side).findings(), [Finding::OneLevel { facet: "day".into() }]);
}

#[test]
fn tasks_that_cohorts_do_not_share_are_compared_across_persons() {
    let rows: Vec<_> = (0..40).map(|n| [n / 4, n % 2, n / 2 % 2 + 2 * (n / 20), n / 4 % 2]).collect();
    let findings = design(&rows).findings();
    assert!(findings.contains(&Finding::BetweenPersons { facet: "task".into() }));
    assert!(findings.contains(&Finding::PersonGroup { facet: "day".into() }));
}

#[test]
fn the_workload_is_in_the_files_units() {
    let columns = Columns::default().scale("1..3:0.5".parse().unwrap()).missing(mfrm_design::Missing::Omit);
    let review = build(&columns, &["a r 1.5", "b r 3", "c r 3", "c s _"]).unwrap().check();
    let [busy, idle] = &review.workload[..] else { panic!("two raters") };
    assert_eq!((busy.ratings, busy.persons, busy.categories_used), (3, 3, 2));
    assert_eq!(
        [busy.mean_score, busy.lowest, busy.highest].map(|stat| stat.value()),
        [2.5, 1.5, 3.0].map(Some)
    );
    assert_eq!((idle.omitted, idle.mean_score.reason()), (1, Some(mfrm_table::Reason::NoRatings)));
}
