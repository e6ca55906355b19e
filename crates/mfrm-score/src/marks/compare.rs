//! The difference between two persons, and the mean of a group. An error in a rater moves all whom they marked.

use super::equate::{Equating, Mark};
use super::sheet::{Case, Sheet};
use mfrm_kernel::distributions::t_quantile;
use mfrm_linalg::summed_by_key;
use mfrm_table::{Level, Reason};

/// A sheet with the mark of each of its cases.
pub(crate) struct Marked<'a> {
    pub(super) sheet: Sheet<'a>,
    pub(super) equating: Equating<'a>,
    pub(super) marks: Vec<Result<Mark, Reason>>,
}

/// A difference or a mean of fair marks, in categories.
#[derive(Clone, Copy)]
pub(crate) struct Combined {
    pub(crate) raw: f64,
    pub(crate) fair: f64,
    pub(crate) limits: Result<[f64; 2], Reason>,
}

impl Marked<'_> {
    /// The position of a person's case.
    pub(crate) fn case_of(&self, person: usize) -> Option<usize> {
        self.sheet.case_of[person].map(|case| case as usize)
    }

    /// The number of cases.
    pub(crate) fn cases(&self) -> usize {
        self.marks.len()
    }

    /// A person's raw mark, in categories.
    pub(crate) fn raw(&self, person: usize) -> Result<f64, Reason> {
        self.case_of(person).map(|case| self.sheet.cases[case].raw).ok_or(Reason::NoRatings)
    }

    /// A person's fair mark.
    pub(crate) fn mark(&self, person: usize) -> Result<&Mark, Reason> {
        self.of(person).map(|(_, mark)| mark)
    }

    /// The first less the second. Each one's own error enters on the side that matters, as in Newcombe's interval.
    pub(crate) fn difference(&self, persons: [usize; 2]) -> Result<Combined, Reason> {
        let (both, mut own) = ([self.of(persons[0])?, self.of(persons[1])?], self.sheet.own());
        let fair = both[0].1.fair - both[1].1.fair;
        let doubt = self.equating.reach.powi(2) * self.doubt(both.into_iter().zip([1.0, -1.0]));
        let [first, second] = both.map(|(case, mark)| {
            own.load(self.sheet.dealt.groups.bundle(case.bundle), &self.sheet.cells);
            Ok(self.equating.limits(&mut own, case, mark.fair, 0.0)?.map(|limit| (limit - mark.fair).powi(2)))
        });
        let limits = first.and_then(|[below, above]| {
            let [other_below, other_above] = second?;
            Ok([fair - (below + other_above + doubt).sqrt(), fair + (above + other_below + doubt).sqrt()])
        });
        Ok(Combined { raw: both[0].0.raw - both[1].0.raw, fair, limits })
    }

    /// The mean of those of some persons who have a mark, and their number. The persons are taken as a sample,
    /// whose scatter is at least the error of their marks.
    pub(crate) fn mean(&self, persons: &[usize], level: Level) -> Option<(usize, Combined)> {
        let members: Vec<_> = persons.iter().filter_map(|&person| self.of(person).ok()).collect();
        let (count, (_, first)) = (members.len() as f64, members.first()?);
        let raw = members.iter().map(|(case, _)| case.raw).sum::<f64>() / count;
        let fair = members.iter().map(|(_, mark)| mark.fair).sum::<f64>() / count;
        let limits = |_| {
            let scatter =
                members.iter().map(|(_, mark)| (mark.fair - fair).powi(2)).sum::<f64>() / (count - 1.0);
            let halves =
                members.iter().filter_map(|(_, mark)| mark.limits.ok()).map(|[low, high]| 0.5 * (high - low));
            let sampling = (t_quantile(level.tail(), count - 1.0).powi(2) * scatter)
                .max(halves.map(|half| half * half).sum::<f64>() / count);
            let doubt = self.doubt(members.iter().map(|&member| (member, count.recip())));
            let half = (sampling / count + self.equating.reach.powi(2) * doubt).sqrt();
            [(fair - half).max(0.0).min(fair), (fair + half).min(self.equating.panel.ceiling).max(fair)]
        };
        let limits = if members.len() == 1 { first.limits } else { self.equating.halo.map(limits) };
        Some((members.len(), Combined { raw, fair, limits }))
    }

    fn of(&self, person: usize) -> Result<(&Case, &Mark), Reason> {
        let case = self.case_of(person).ok_or(Reason::NoRatings)?;
        Ok((&self.sheet.cases[case], self.marks[case].as_ref().map_err(|&reason| reason)?))
    }

    /// The variance that errors in the raters give to a weighted sum of marks.
    fn doubt<'m>(&self, sum: impl Iterator<Item = ((&'m Case, &'m Mark), f64)>) -> f64 {
        let (mut own, mut shares, mut weights) = (self.sheet.own(), Vec::new(), Vec::new());
        for ((case, mark), weight) in sum {
            own.load(self.sheet.dealt.groups.bundle(case.bundle), &self.sheet.cells);
            own.rater_shares(&mut shares);
            weights.extend(shares.iter().map(|&(rater, share)| (rater, share * mark.slope * weight)));
        }
        self.equating.doubt.variance(&summed_by_key(weights))
    }
}
