//! Mean squares and fit residuals of a set of ratings.

use crate::residuals::Response;
use crate::sample::{Paired, too_few_ratings};
use crate::{Basis, Residuals};
use mfrm_table::{Reason, Stat, TableBuilder};
use serde::{Deserialize, Serialize};

/// Below this, a sum of variances counts as zero.
const NEGLIGIBLE: f64 = 1e-8;
/// The least share of a rating's variance that is taken to be left after its person is measured.
const LEAST_SHARE: f64 = 1e-4;

/// How large the residuals of some ratings are. With `z` a standardised residual and `V` a variance:
///
/// | Basis | Infit | Outfit |
/// |---|---|---|
/// | predictive, plug-in | `Σ V z² / Σ V` | `Σ z² / n` |
/// | pairwise, and predictive with halo | `Σ V z² / Σ V e` | `Σ z² / Σ e` |
///
/// `e` is the share of a rating's variance that is left after its person is measured, or with halo, after its
/// reading's halo is estimated too. So halo does not move the value that is usual.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeanSquares {
    /// The number of ratings behind them.
    pub count: usize,
    /// The mean square weighted by information.
    pub infit: Stat,
    /// The unweighted mean square, which a few surprising ratings can dominate.
    pub outfit: Stat,
    /// Infit after the Wilson-Hilferty transformation. Not on the predictive basis.
    pub infit_z: Stat,
    /// Outfit after the Wilson-Hilferty transformation. Not on the predictive basis.
    pub outfit_z: Stat,
    /// The fit residuals, on the pairwise basis.
    pub residual: Option<FitResidual>,
}

/// `Σ z²` against its degrees of freedom, in units of its SD.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FitResidual {
    /// For a cell or a person, the same as `pooled`. For a level it is the mean over its cells, and no z-score.
    pub plain: Stat,
    /// From all the ratings together, on the log scale.
    pub pooled: Stat,
    /// The same, without the logarithm.
    pub natural: Stat,
    /// The ratings, less their share of the parameters.
    pub df: Stat,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FitSums {
    standardized_squares: f64,
    squares: f64,
    pub(crate) variances: f64,
    shares: f64,
    weighted_shares: f64,
    /// The variances of the two sums of squares.
    outfit_variance: f64,
    infit_variance: f64,
    /// Categories with their linear predictors.
    pub(crate) scores: Paired,
}

impl FitSums {
    #[inline]
    pub(crate) fn of(residuals: &Residuals, response: &Response) -> Self {
        let (variance, squares) = (response.variance, response.residual().powi(2));
        let share = match residuals.basis() {
            Basis::Pairwise => (1.0 - variance * residuals.error_variance(response.person)).max(LEAST_SHARE),
            _ => residuals.left_by_halo(response),
        };
        let mut scores = Paired::default();
        scores.add(response.category as f64, residuals.predictor(response));
        let (infit_variance, precision) = (response.fourth_moment - variance * variance, variance.recip());
        Self {
            standardized_squares: squares * precision,
            squares,
            variances: variance,
            shares: share,
            weighted_shares: share * variance,
            outfit_variance: infit_variance * precision * precision,
            infit_variance,
            scores,
        }
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        self.standardized_squares += other.standardized_squares;
        self.squares += other.squares;
        self.variances += other.variances;
        self.shares += other.shares;
        self.weighted_shares += other.weighted_shares;
        self.outfit_variance += other.outfit_variance;
        self.infit_variance += other.infit_variance;
        self.scores.merge(&other.scores);
    }

    pub(crate) fn count(&self) -> usize {
        self.scores.first.count as usize
    }

    pub(crate) fn mean_squares(&self, residuals: &Residuals) -> MeanSquares {
        let (basis, count) = (residuals.basis(), self.count());
        let needed = if basis == Basis::Pairwise { 3 } else { 1 };
        let mut found = MeanSquares::unavailable(basis, count, too_few_ratings(count, needed));
        if count >= needed as usize {
            found.infit = Stat::new(self.squares / self.weighted_shares);
            found.outfit = Stat::new(self.standardized_squares / self.shares);
            found.infit_z = standardize(basis, found.infit, self.infit_variance / self.variances.powi(2));
            found.outfit_z = standardize(basis, found.outfit, self.outfit_variance / (count as f64).powi(2));
        }
        found.residual = found.residual.map(|_| self.fit_residual(residuals, 2));
        found
    }

    pub(crate) fn fit_residual(&self, residuals: &Residuals, needed: u32) -> FitResidual {
        let (df, sd) = (residuals.df_per_rating() * self.count() as f64, self.outfit_variance.sqrt());
        if self.count() < needed as usize {
            return FitResidual::unavailable(too_few_ratings(self.count(), needed));
        } else if df <= 0.0 {
            return FitResidual::unavailable(Reason::NoDegreesOfFreedom);
        } else if self.outfit_variance <= NEGLIGIBLE || self.standardized_squares <= 0.0 {
            return FitResidual { df: Stat::new(df), ..FitResidual::unavailable(Reason::ZeroVariance) };
        }
        let pooled = Stat::new(df * (self.standardized_squares / df).ln() / sd);
        let natural = Stat::new((self.standardized_squares - df) / sd);
        FitResidual { plain: pooled, pooled, natural, df: Stat::new(df) }
    }
}

fn standardize(basis: Basis, mean_square: Stat, variance: f64) -> Stat {
    let sd = match basis {
        Basis::Predictive => return Reason::NotApplicable.into(),
        Basis::Pairwise => variance.max(NEGLIGIBLE).sqrt(),
        Basis::PlugIn => variance.clamp(NEGLIGIBLE, 2.0).sqrt(),
    };
    mean_square.map(|value| (value.cbrt() - 1.0) * 3.0 / sd + sd / 3.0)
}

impl FitResidual {
    pub(crate) fn unavailable(reason: Reason) -> Self {
        Self { plain: reason.into(), pooled: reason.into(), natural: reason.into(), df: reason.into() }
    }
}

impl MeanSquares {
    pub(crate) fn unavailable(basis: Basis, count: usize, reason: Reason) -> Self {
        let (none, residual) =
            (reason.into(), (basis == Basis::Pairwise).then(|| FitResidual::unavailable(reason)));
        Self { count, infit: none, outfit: none, infit_z: none, outfit_z: none, residual }
    }

    /// Adds the columns that the basis has.
    pub(crate) fn columns<'a, Row>(
        table: TableBuilder<'a, Row>,
        basis: Basis,
        of: impl Fn(&'a Row) -> &'a Self,
    ) -> TableBuilder<'a, Row> {
        let mut table = table.column("infit", |row| of(row).infit).column("outfit", |row| of(row).outfit);
        if basis != Basis::Predictive {
            table = table.column("infit_z", |row| of(row).infit_z).column("outfit_z", |row| of(row).outfit_z);
        }
        if basis == Basis::Pairwise {
            table = table
                .column("fit_resid", |row| of(row).residual.map(|residual| residual.plain))
                .column("fit_resid_pooled", |row| of(row).residual.map(|residual| residual.pooled))
                .column("natural_resid", |row| of(row).residual.map(|residual| residual.natural))
                .column("df_fit", |row| of(row).residual.map(|residual| residual.df));
        }
        table
    }
}
