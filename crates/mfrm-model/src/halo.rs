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

use crate::expected::{Mix, Probe, Term};
use crate::patterns::Group;
use crate::standard::{Dealt, Response};
use mfrm_kernel::Steps;
use rayon::prelude::*;

/// The most that `c` can be for two pass-or-fail ratings. The series fails where nearly all is certain.
const LARGEST_CORRECTION: f64 = 2.0;
/// Fewer groups than this are not worth another thread.
const GROUPS_PER_THREAD: usize = 256;

/// How far readings disagree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Halo {
    /// In logits squared.
    pub variance: f64,
    /// The disagreement over what the model expects, and at least one.
    pub dispersion: f64,
}

/// The sums over all persons that the formula needs.
#[derive(Clone, Debug, Default)]
pub struct Disagreement {
    /// The sum of `V_j` for each rater: their information, were all else known.
    pub information: Vec<f64>,
    observed: f64,
    /// The two terms on the right, without `h`.
    terms: [f64; 2],
    differences: f64,
}

/// What is expected of one group.
struct Expected {
    /// Each reading's rater, total and variance.
    readings: Vec<(u32, f64, f64)>,
    terms: [f64; 2],
}

impl Disagreement {
    /// Of the ratings in `dealt`, whose cells have these `scales` and so many `raters`. It fills in their abilities.
    pub fn new(dealt: &mut Dealt, scales: &[Steps], raters: usize) -> Self {
        let cell =
            |(cell, response): (usize, &Response)| (dealt.cells.levels(cell)[0], response.term(scales, 0.0));
        let cells: Vec<_> = dealt.cells.responses().iter().enumerate().map(cell).collect();
        let groups = (0..dealt.groups.len()).into_par_iter().with_min_len(GROUPS_PER_THREAD);
        let one = |(mix, probe): &mut _, group| {
            let group = dealt.groups.get(group);
            let ability = locate(group, &cells, mix, probe);
            (ability, expect(group, &cells, ability, probe))
        };
        let (abilities, expected): (Vec<_>, Vec<_>) =
            groups.map_init(|| (Mix::default(), Probe::new()), one).unzip();
        dealt.abilities = abilities;
        let mut sums = Self { information: vec![0.0; raters], ..Self::default() };
        for (person, group) in dealt.groups.of_persons().enumerate() {
            let Some(own) = group.and_then(|group| expected[group].as_ref()) else { continue };
            let (rated, categories) = dealt.groups.responses.of(person);
            let rated = rated.iter().map(|&cell| cells[cell as usize]).zip(categories);
            let mut rated = rated.filter(|((_, term), _)| term.is_ok()).peekable();
            for &(rater, total, variance) in &own.readings {
                let given = std::iter::from_fn(|| rated.next_if(|((own, _), _)| *own == rater));
                let residual = given.map(|(_, &category)| f64::from(category)).sum::<f64>() - total;
                sums.observed += if own.readings.len() > 1 { residual * residual } else { 0.0 };
                sums.information[rater as usize] += variance;
            }
            sums.terms = [sums.terms[0] + own.terms[0], sums.terms[1] + own.terms[1]];
            sums.differences += (own.readings.len() - 1) as f64;
        }
        sums
    }

    /// The halo, if the raters' estimates took up `fitted` of the differences between readings.
    pub fn halo(&self, fitted: f64) -> Halo {
        let ([plain, per_halo], free) = (self.terms, self.differences - fitted);
        let observed = self.observed * self.differences / free;
        if free < 1.0 || observed <= plain {
            return Halo { variance: 0.0, dispersion: 1.0 };
        }
        Halo { variance: (observed - plain) / per_halo, dispersion: observed / plain }
    }
}

/// A cell's rater, and its term or else its constant.
type Cell<'a> = (u32, Result<Term<'a>, f64>);

fn locate<'a>(group: Group, cells: &[Cell<'a>], mix: &mut Mix<'a>, probe: &mut Probe) -> f64 {
    let own = group.cells.iter().map(|&cell| cells[cell as usize].1);
    mix.terms.clear();
    mix.terms.extend(own.clone().filter_map(|term| Some((term.ok()?, 1.0))));
    mix.constant = own.filter_map(Result::err).sum();
    mix.ability_at(group.total, probe)
}

/// Nothing for an extreme total, whose readings cannot disagree.
fn expect(group: Group, cells: &[Cell], ability: f64, probe: &mut Probe) -> Option<Expected> {
    let own = group.cells.iter().map(|&cell| cells[cell as usize]);
    probe.move_to(ability.is_finite().then_some(ability)?);
    let (mut readings, mut third, mut fourth) = (Vec::<(u32, f64, f64)>::new(), 0.0, 0.0);
    for (rater, term) in own.filter_map(|(rater, term)| Some((rater, term.ok()?))) {
        let one = term.at(probe);
        match readings.last_mut().filter(|reading| reading.0 == rater) {
            Some(reading) => *reading = (rater, reading.1 + one.mean, reading.2 + one.variance),
            None => readings.push((rater, one.mean, one.variance)),
        }
        (third, fourth) = (third + one.third, fourth + one.fourth_moment - 3.0 * one.variance * one.variance);
    }
    let [whole, squares, cubes] =
        [1, 2, 3].map(|power| readings.iter().map(|reading| reading.2.powi(power)).sum::<f64>());
    let correction = 1.0 + 0.5 * (third * third / whole - fourth) / (whole * whole);
    let plain = correction.clamp(LARGEST_CORRECTION.recip(), LARGEST_CORRECTION) * (whole - squares / whole);
    let terms = if readings.len() > 1 {
        [plain, squares - 2.0 * cubes / whole + (squares / whole).powi(2)]
    } else {
        [0.0; 2]
    };
    plain.is_finite().then_some(Expected { readings, terms })
}
