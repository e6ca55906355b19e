//! From a raw mark to a fair one: `fair = panel(own⁻¹(raw))`.

use super::doubt::Doubt;
use super::own::{Noise, Own, step_of_total};
use super::panel::{Panel, Tasks};
use super::sheet::{CASES_PER_THREAD, Case, Sheet};
use mfrm_kernel::distributions::normal_cdf;
use mfrm_linalg::summed_by_key;
use mfrm_model::Mix;
use mfrm_table::Reason;
use rayon::prelude::*;

/// An effect below the accuracy of the panel's table, in categories, is none.
const NEGLIGIBLE: f64 = 1e-8;

/// What all the marks of one sheet share.
pub(super) struct Equating<'a> {
    pub(super) panel: &'a Panel<'a>,
    pub(super) tasks: Tasks<'a>,
    pub(super) doubt: &'a Doubt<'a>,
    /// The variance of any halo that the model lacks, or why marks have no limits.
    pub(super) halo: Result<f64, Reason>,
    /// The half-width of the limits, in SDs.
    pub(super) reach: f64,
    /// Each cut in categories, and the ability that has it on the panel's curve.
    pub(super) cuts: &'a [(f64, f64)],
    /// The top category of the scale.
    pub(super) top: f64,
}

/// The fair mark of one case, in categories.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub(crate) fair: f64,
    pub(crate) rater_effect: f64,
    pub(crate) task_effect: f64,
    pub(crate) limits: Result<[f64; 2], Reason>,
    /// The probability of being above each cut, where there are limits.
    pub(crate) above: Vec<f64>,
    /// The distance between the raw marks that the case could have had.
    pub(crate) step: f64,
    /// The slope of the panel's curve, which turns an error in severity into one in the mark.
    pub(super) slope: f64,
}

/// What the cases of one bundle share.
struct Shared {
    doubt: f64,
    step: f64,
    /// Each task with its share, unless the shares are the panel's own.
    tasks: Option<Vec<(u32, f64)>>,
}

impl<'a> Equating<'a> {
    /// The mark of each case.
    pub(super) fn marks(&self, sheet: &Sheet<'a>) -> Vec<Result<Mark, Reason>> {
        let bundles = (0..sheet.dealt.groups.bundles()).into_par_iter().with_min_len(CASES_PER_THREAD);
        let shared: Vec<Shared> = bundles
            .map_init(
                || (sheet.own(), Vec::new()),
                |(own, raters), bundle| self.shared(sheet, bundle, own, raters),
            )
            .collect();
        sheet.map_cases(|own, case| self.mark(own, case, &shared[case.bundle]))
    }

    /// The limits of a case with the `fair` mark, given the `doubt` about its raters.
    pub(super) fn limits(
        &self,
        own: &mut Own,
        case: &Case,
        fair: f64,
        doubt: f64,
    ) -> Result<[f64; 2], Reason> {
        let noise = Noise { halo: self.halo?, doubt };
        if case.ability.is_nan() {
            return Err(Reason::UnmeasuredLevel);
        }
        let beyond = self.beyond(case, fair);
        let limits = own.limits(case.raw, case.ability, self.reach, noise);
        let [lower, upper] = limits.map(|ability| self.panel.curve.at(ability) + beyond);
        if lower.is_finite() && upper.is_finite() {
            Ok([lower.min(fair), upper.max(fair)])
        } else {
            Err(Reason::NotFinite)
        }
    }

    fn shared(
        &self,
        sheet: &Sheet<'a>,
        bundle: usize,
        own: &mut Own<'a>,
        raters: &mut Vec<(usize, f64)>,
    ) -> Shared {
        let cells = sheet.dealt.groups.bundle(bundle);
        own.load(cells, &sheet.cells);
        own.rater_shares(raters);
        let share =
            |&cell: &u32| (self.tasks.of_cell[cell as usize], sheet.cells[cell as usize].weight / own.weight);
        let tasks = summed_by_key(cells.iter().map(share).filter(|&(_, share)| share > 0.0).collect());
        let differs = |&(task, share): &(u32, f64)| (share - self.tasks.get(task).0).abs() > 1e-12;
        Shared {
            doubt: self.doubt.variance(raters),
            step: step_of_total(cells, &sheet.cells) / own.weight,
            tasks: tasks.iter().any(differs).then_some(tasks),
        }
    }

    fn mark(&self, own: &mut Own, case: &Case, shared: &Shared) -> Result<Mark, Reason> {
        // Without a measured rating, only a mark at an end of the scale says where the person stands.
        let ability = match case.ability {
            ability if !ability.is_nan() => ability,
            _ if !own.mix.terms.is_empty() => return Err(Reason::NotFinite),
            _ => Mix::end_reached(case.raw, [0.0, self.top]).ok_or(Reason::UnmeasuredLevel)?,
        };
        let (on_curve, slope) = self.panel.curve.with_slope(ability);
        let equated = if ability.is_finite() { on_curve } else { self.extended(own, case.raw, ability) };
        let fair = case.raw - unless_negligible(case.raw - equated);
        let on_own_tasks = |tasks: &Vec<(u32, f64)>| -> f64 {
            tasks.iter().map(|&(task, share)| share * self.tasks.get(task).1.at(ability)).sum()
        };
        let task_effect = unless_negligible(shared.tasks.as_ref().map_or(on_curve, on_own_tasks) - on_curve);
        let limits = self.limits(own, case, fair, shared.doubt);
        let noise = limits.and(self.halo).map(|halo| Noise { halo, doubt: shared.doubt });
        let above = |noise| self.cuts.iter().map(|&cut| self.above(own, case, fair, cut, noise)).collect();
        Ok(Mark {
            fair,
            rater_effect: unless_negligible(case.raw - fair - task_effect),
            task_effect,
            limits,
            above: noise.map(above).unwrap_or_default(),
            step: shared.step,
            slope,
        })
    }

    /// A mark that no ability gives, such as one in an unused category, is carried along the straight line
    /// from the ends of the two curves to the ends of the scale.
    fn extended(&self, own: &Own, raw: f64, ability: f64) -> f64 {
        let end = usize::from(ability > 0.0);
        let (own_end, panel_end) = (own.mix.ends()[end], self.panel.curve.ends[end]);
        let (own_bound, panel_bound) = [(0.0, 0.0), (own.ceiling, self.panel.ceiling)][end];
        if (raw - own_bound).abs() < NEGLIGIBLE {
            return panel_bound;
        }
        panel_end + (panel_bound - panel_end) * ((raw - own_end) / (own_bound - own_end)).clamp(0.0, 1.0)
    }

    /// How far a fair mark is past the end of the panel's curve. Its limits go with it.
    fn beyond(&self, case: &Case, fair: f64) -> f64 {
        if case.ability.is_finite() { 0.0 } else { fair - self.panel.curve.at(case.ability) }
    }

    /// The level at which the one-sided limit meets a cut.
    fn above(&self, own: &mut Own, case: &Case, fair: f64, (cut, ability): (f64, f64), noise: Noise) -> f64 {
        let beyond = self.beyond(case, fair);
        match if beyond == 0.0 { ability } else { self.panel.curve.ability_at(cut - beyond) } {
            f64::NEG_INFINITY => 1.0,
            f64::INFINITY if fair > cut - NEGLIGIBLE => 0.5,
            f64::INFINITY => 0.0,
            ability => normal_cdf(own.deviate(case.raw, ability, noise)),
        }
    }
}

fn unless_negligible(effect: f64) -> f64 {
    if effect.abs() < NEGLIGIBLE { 0.0 } else { effect }
}
