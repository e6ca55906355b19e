//! The numerical checks of a fit.

use mfrm_design::Ratings;
use mfrm_model::Variance;
use mfrm_table::{Reason, Stat, Table, TableBuilder};
use serde::{Deserialize, Serialize};

/// The largest gradient of a converged fit.
pub(crate) const GRADIENT_LIMIT: f64 = 1e-4;
/// The most that a finer rule may change the log-likelihood.
pub(crate) const LIKELIHOOD_LIMIT: f64 = 1e-5;
/// A variance whose score at zero is below this has its maximum there.
pub(crate) const BOUNDARY_SCORE: f64 = 1e-5;

/// The numerical checks of a fit. None of them measures Laplace error, model fit or coverage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checks {
    /// Whether the search ended at a stationary point.
    pub converged: bool,
    /// The Newton steps and evaluations that the search took.
    pub iterations: u32,
    /// The largest absolute gradient over the free parameters.
    pub max_gradient: Stat,
    /// The derivative of the log-likelihood in the raters' variance, at the best fit without it. With halo, pools
    /// or covariates, this and the next two are found only for a variance that is estimated as zero.
    pub zero_variance_score: Stat,
    /// The same on the finer rule.
    pub higher_order_zero_variance_score: Stat,
    /// Whether the raters' variance is estimated as zero.
    pub estimated_variance_boundary: bool,
    /// The derivative in the variance of ability, at the best fit without it. It is exact on any rule.
    pub person_zero_variance_score: Stat,
    /// Whether the variance of ability is estimated as zero.
    pub estimated_person_variance_boundary: bool,
    /// Whether the variance of halo is estimated as zero.
    #[serde(default)]
    pub estimated_halo_variance_boundary: bool,
    /// Whether that of the pools is.
    #[serde(default)]
    pub estimated_pool_variance_boundary: bool,
    /// Whether the variance of ability reached the limit of the search.
    pub person_variance_upper_boundary: bool,
    /// The number of nodes for the persons with the most ratings.
    pub quadrature_points: Option<u32>,
    /// The same on the finer rule.
    pub check_points: Option<u32>,
    /// The change in the log-likelihood on the finer rule, at the same estimates.
    pub log_likelihood_difference: Stat,
    /// The largest change in the gradient on the finer rule.
    pub gradient_difference: Stat,
    /// Whether a fixed level has only lowest or only highest scores. It is left out, and the fit stands.
    pub fixed_facet_separation: bool,
    /// Whether the information matrix is positive definite.
    pub information_positive: bool,
    /// Whether the information is exact. A large fit with random effects leaves out a small term.
    pub information_exact: bool,
    /// In a pairwise fit, the persons whose share of the standard errors comes from the model, because
    /// some level or link rests on too few persons for their own scatter to show it.
    pub model_based_persons: u32,
}

impl Checks {
    /// The checks that every method has.
    pub(crate) fn new(
        converged: bool,
        iterations: u32,
        max_gradient: f64,
        information_positive: bool,
    ) -> Self {
        let absent = Stat::from(Reason::NotApplicable);
        Self {
            converged,
            iterations,
            max_gradient: Stat::new(max_gradient),
            zero_variance_score: absent,
            higher_order_zero_variance_score: absent,
            estimated_variance_boundary: false,
            person_zero_variance_score: absent,
            estimated_person_variance_boundary: false,
            estimated_halo_variance_boundary: false,
            estimated_pool_variance_boundary: false,
            person_variance_upper_boundary: false,
            quadrature_points: None,
            check_points: None,
            log_likelihood_difference: absent,
            gradient_difference: absent,
            fixed_facet_separation: false,
            information_positive,
            information_exact: true,
            model_based_persons: 0,
        }
    }

    /// Whether the finer rule changes the log-likelihood by under 1e-5 and the gradient by under 1e-4.
    pub fn person_quadrature_stable(&self) -> bool {
        self.quadrature_points.is_none()
            || below(self.log_likelihood_difference, LIKELIHOOD_LIMIT)
                && below(self.gradient_difference, GRADIENT_LIMIT)
    }

    /// Whether the variance of the raters or of ability is estimated as zero, which leaves no standard errors.
    pub fn at_boundary(&self) -> bool {
        self.estimated_variance_boundary || self.estimated_person_variance_boundary
    }

    /// Whether a variance is estimated as zero.
    pub fn is_zero(&self, variance: Variance) -> bool {
        match variance {
            Variance::Ability => self.estimated_person_variance_boundary,
            Variance::Raters => self.estimated_variance_boundary,
            Variance::Halo => self.estimated_halo_variance_boundary,
            Variance::Pools => self.estimated_pool_variance_boundary,
        }
    }

    /// Whether every check passes but that on the information.
    pub fn numerical_ready(&self) -> bool {
        self.numerical_failure().is_none()
    }

    /// Whether every check passes.
    pub fn is_ready(&self) -> bool {
        self.failure().is_none()
    }

    /// The first check that fails, with its remedy.
    pub fn failure(&self) -> Option<&'static str> {
        let flat =
            "the ratings hold too little information on some parameter; simplify the model or add ratings";
        self.numerical_failure().or((!self.information_positive).then_some(flat))
    }

    /// Whether the search ended by its own rule, with a gradient within the limit.
    pub fn has_converged(&self) -> bool {
        self.converged && below(self.max_gradient, GRADIENT_LIMIT)
    }

    fn numerical_failure(&self) -> Option<&'static str> {
        if self.person_variance_upper_boundary {
            Some(
                "the variance of ability reached the limit of the search; raise `person_variance_max`, or give `person_sd` if the scores agree perfectly",
            )
        } else if !self.has_converged() {
            Some(
                "the search did not converge, as when scores separate perfectly or a variance runs away; simplify the model, as with `plain`, or add ratings",
            )
        } else if !self.person_quadrature_stable() {
            Some("a finer quadrature changes the result; leave out `gauss_hermite`, or give it more points")
        } else if self.estimated_variance_boundary
            && !below(self.higher_order_zero_variance_score, BOUNDARY_SCORE)
        {
            Some(
                "a finer quadrature does not confirm a rater variance of zero; leave out `gauss_hermite`, or give it more points",
            )
        } else {
            None
        }
    }

    /// The `checks` table.
    pub fn table(&self) -> Table {
        Self::columns(Table::of("checks", std::slice::from_ref(self)), Some).finish()
    }

    /// Adds a column for each check to a table of fits. A row without checks has empty cells.
    pub fn columns<'a, Row>(
        table: TableBuilder<'a, Row>,
        of: impl Fn(&'a Row) -> Option<&'a Self>,
    ) -> TableBuilder<'a, Row> {
        macro_rules! columns {
            ($($name:ident $(($($none:tt)*))?),*) => { table$(.column(stringify!($name), |row| of(row).map(|checks| checks.$name $(($($none)*))?)))* };
        }
        columns!(
            optimizer_code(),
            iterations,
            max_gradient,
            zero_variance_score,
            higher_order_zero_variance_score,
            estimated_variance_boundary,
            person_zero_variance_score,
            estimated_person_variance_boundary,
            estimated_halo_variance_boundary,
            estimated_pool_variance_boundary,
            person_variance_upper_boundary,
            quadrature_points,
            check_points,
            log_likelihood_difference,
            gradient_difference,
            person_quadrature_stable(),
            fixed_facet_separation,
            numerical_ready(),
            information_positive,
            information_exact
        )
    }

    fn optimizer_code(&self) -> u32 {
        u32::from(!self.converged)
    }
}

/// Whether raters have so many ratings that the bend of the Laplace term in facets and steps is of no account.
pub(crate) fn has_busy_raters(ratings: &Ratings) -> bool {
    ratings.len() >= 200 * ratings.raters().levels().len()
}

fn below(stat: Stat, limit: f64) -> bool {
    stat.value().is_some_and(|value| value < limit)
}
