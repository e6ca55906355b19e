//! The halo that matches how far readings of the same person disagree.
//!
//! At the ability where a person's total is expected, reading `j` has the residual total `d_j` and the
//! variance `V_j`, a share `s_j` of the whole `V`. To first order in a halo of variance `h`,
//!
//! ```text
//! E sum d_j² = c sum V_j (1 - s_j)  +  h sum [ V_j² (1 - s_j)² + s_j² (sum_k V_k² - V_j²) ]
//! ```
//!
//! `c = 1 + (K3²/V³ - K4/V²)/2`, in the total's cumulants, allows for the ability having been fitted. It is
//! `1 + 1/n` for `n` equal pass-or-fail ratings, where the exact factor is `n/(n - 1)`.

use super::own::Own;
use super::sheet::{Case, Sheet};

/// The most that `c` can be for two pass-or-fail ratings. The series fails where nearly all is certain.
const LARGEST_CORRECTION: f64 = 2.0;

/// How far readings disagree.
#[derive(Clone, Copy)]
pub(super) struct Halo {
    /// In logits squared.
    pub(super) variance: f64,
    /// The disagreement over what the model expects, and at least one.
    pub(super) dispersion: f64,
}

/// What is expected of the readings of one case.
#[derive(Default)]
struct Expected {
    totals: Vec<f64>,
    /// The two terms of the formula, without `h`.
    plain: f64,
    per_halo: f64,
}

/// `sheet` has equal weights. The raters' estimates took up `fitted` of the differences between readings.
pub(super) fn estimate(sheet: &Sheet, fitted: f64) -> Halo {
    let expected = sheet.map_cases(expect);
    let (mut observed, mut plain, mut per_halo, mut differences) = (0.0, 0.0, 0.0, 0.0);
    for (person, case) in sheet.case_of.iter().enumerate() {
        let Some(own) = case.and_then(|case| expected[case as usize].as_ref()) else { continue };
        let (cells, categories) = sheet.dealt.of_person(person);
        let rated = cells.iter().map(|&cell| &sheet.cells[cell as usize]).zip(categories);
        let mut rated = rated.filter(|(cell, _)| cell.term.is_some()).peekable();
        for total in &own.totals {
            let (rater, mut residual) = (rated.peek().map(|(cell, _)| cell.rater), -total);
            while let Some((_, &category)) = rated.next_if(|(cell, _)| Some(cell.rater) == rater) {
                residual += f64::from(category);
            }
            observed += residual * residual;
        }
        (plain, per_halo) = (plain + own.plain, per_halo + own.per_halo);
        differences += (own.totals.len() - 1) as f64;
    }
    let observed = observed * differences / (differences - fitted);
    if differences - fitted < 1.0 || observed <= plain {
        return Halo { variance: 0.0, dispersion: 1.0 };
    }
    Halo { variance: (observed - plain) / per_halo, dispersion: observed / plain }
}

/// Nothing for an extreme mark or a single reading, which cannot disagree.
fn expect(own: &mut Own, case: &Case) -> Option<Expected> {
    if !case.ability.is_finite() || own.raters.first() == own.raters.last() {
        return None;
    }
    own.probe.move_to(case.ability);
    let (mut terms, mut totals) = (own.mix.terms.iter(), Vec::new());
    // The sums of the readings' variances to the powers one to three.
    let (mut powers, mut third, mut fourth) = ([0.0; 3], 0.0, 0.0);
    for reading in own.raters.chunk_by(|a, b| a == b) {
        let (mut total, mut variance) = (0.0, 0.0);
        for (term, _) in terms.by_ref().take(reading.len()) {
            let one = term.at(&mut own.probe);
            (total, variance, third) = (total + one.mean, variance + one.variance, third + one.third);
            fourth += one.fourth_moment - 3.0 * one.variance * one.variance;
        }
        totals.push(total);
        (1..).zip(&mut powers).for_each(|(power, sum)| *sum += variance.powi(power));
    }
    let [whole, squares, cubes] = powers;
    let correction = 1.0 + 0.5 * (third * third / whole - fourth) / (whole * whole);
    Some(Expected {
        totals,
        plain: correction.clamp(LARGEST_CORRECTION.recip(), LARGEST_CORRECTION) * (whole - squares / whole),
        per_halo: squares - 2.0 * cubes / whole + (squares / whole).powi(2),
    })
    .filter(|found| found.plain.is_finite())
}
