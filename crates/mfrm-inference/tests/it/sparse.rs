//! Raters in local teams: everything that sparse algebra gives, against the same by dense algebra.

use mfrm_design::{Columns, Ratings};
use mfrm_estimate::{Anchors, Fit, Method, Model};
use mfrm_inference::{IntervalOptions, Intervals};
use mfrm_score::Scoring;
use mfrm_simulate::Stream;
use mfrm_table::{Cell, Table};

const METHODS: [Method; 4] = [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint];
const RATERS: usize = 210;
const TEAM: usize = 7;
const MODERATORS: usize = 3;

/// Each person has two raters, given as numbers that the labels scramble.
fn ratings(prefix: &str, pairs: impl Iterator<Item = [usize; 2]>) -> Ratings {
    let mut stream = Stream::new(11, 0);
    let severities: Vec<f64> = (0..RATERS).map(|_| 0.6 * stream.normal()).collect();
    let mut builder = Ratings::builder(&Columns::default().facet("criterion")).unwrap();
    for (person, pair) in pairs.enumerate() {
        let ability = stream.normal();
        for (rater, criterion) in pair.into_iter().flat_map(|rater| ["a", "b", "c"].map(|name| (rater, name)))
        {
            let score =
                (1.5 + 0.7 * (ability - severities[rater]) + 0.9 * stream.normal()).round().clamp(0.0, 3.0);
            builder.push(&format!("{prefix}{person}"), &label(rater), &[criterion], score).unwrap();
        }
    }
    builder.finish().unwrap()
}

fn label(rater: usize) -> String {
    format!("R{}", rater * 97 % RATERS)
}

/// Teams that only a few moderators join.
fn teams() -> Ratings {
    let pair = |person: usize| {
        let (first, round) = (person % RATERS, person / RATERS);
        let mate = first - first % TEAM + (first + 1 + round) % TEAM;
        [first, if round == 4 && first >= MODERATORS { first % MODERATORS } else { mate }]
    };
    ratings("P", (0..5 * RATERS).map(pair))
}

fn ring() -> Ratings {
    ratings("P", (0..8 * RATERS).map(|person| [person % RATERS, (person + 1) % RATERS]))
}

/// The checks' own table is left out, since it reports rounding errors.
fn results(fit: &Fit) -> Vec<Table> {
    assert!(fit.is_ready());
    let options =
        IntervalOptions::default().contrast(&label(10), &label(120)).contrast(&label(10), &label(11));
    // These pairs of raters meet nowhere in the fit.
    let late = ratings("L", (0..20).map(|person| [5 + person, 100 + 3 * person]));
    let all = [
        fit.tables(),
        Intervals::new(fit, &options).unwrap().tables(),
        mfrm_score::score(fit).unwrap().tables(),
        Scoring::new().late(&late).score(fit).unwrap().tables(),
    ];
    let tables = all.into_iter().flat_map(|tables| tables.tables).filter(|table| table.name() != "checks");
    tables.chain([fit.rater_covariance_table()]).collect()
}

/// The plain model by each method, and then the default one where that differs.
fn models() -> impl Iterator<Item = Model> {
    METHODS
        .into_iter()
        .map(|method| Model::new(method).plain())
        .chain([Model::shared_raters(), Model::fixed_raters()])
}

fn assert_sparse_equals_dense(model: Model, ratings: &Ratings) {
    let [sparse, dense] = [model.clone(), model.dense()].map(|model| model.fit(ratings).unwrap());
    assert!(sparse.likelihood().pattern().is_some() && dense.likelihood().pattern().is_none());
    // Rounding shows that the two took different paths.
    assert_ne!(sparse.values(), dense.values());
    // With pools the search is guided by the entries that are stored, so the two stop at different points near
    // the optimum, and the information is taken up to 3e-4 standard errors from it.
    let tolerance = if sparse.spec().pools { 1e-4 } else { 1e-7 };
    let (found, expected) = (results(&sparse), results(&dense));
    assert_eq!(found.len(), expected.len());
    for (table, other) in found.iter().zip(&expected) {
        assert_eq!((table.len(), table.columns().len()), (other.len(), other.columns().len()));
        for (column, other) in
            table.columns().iter().zip(other.columns()).filter(|pair| pair.0.name != "fit_id")
        {
            for pair in column.cells.iter().zip(&other.cells) {
                let agree = match pair {
                    (Cell::Number(found), Cell::Number(expected)) if found.is_finite() => {
                        (found - expected).abs() < tolerance
                    }
                    (found, expected) => found == expected,
                };
                assert!(agree, "{}: {}.{}: {pair:?}", sparse.method(), table.name(), column.name);
            }
        }
    }
}

#[test]
fn a_ring_gives_the_dense_results() {
    for model in models() {
        assert_sparse_equals_dense(model, &ring());
    }
}

#[test]
fn moderated_teams_with_and_without_anchors_give_the_dense_results() {
    let anchors = Anchors::default().level("rater", &label(1), 0.2).level("rater", &label(50), -0.4);
    for model in models() {
        assert_sparse_equals_dense(model.clone(), &teams());
        assert_sparse_equals_dense(model.partial_credit("criterion").anchors(anchors.clone()), &teams());
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let ratings = ratings(
        "P",
        (0..40 * RATERS).map(|person| [person % RATERS, (person + 1 + person / RATERS % 4) % RATERS]),
    );
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Model::shared_raters().fit(&ratings).unwrap())
    });
    assert!(one.likelihood().pattern().is_some());
    assert_eq!(one.tables(), three.tables());
}
