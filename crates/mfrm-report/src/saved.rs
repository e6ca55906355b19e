//! Everything that can be saved.

use crate::{Analysis, Part, ReportError};
use mfrm_estimate::{Calibrated, Calibration};
use mfrm_inference::{Bootstrap, Intervals, LaplaceCheck, Profile};
use mfrm_table::Tables;
use serde::{Deserialize, Serialize};

/// Each line gives a variant, the result that it holds, and what messages call it. Every result has
/// the methods `tables` and `fit_id`.
macro_rules! saved {
    ($($variant:ident($result:ty) = $name:literal,)*) => {
        /// A fit, or a result that names the fit it came from.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "a file holds one")]
        pub enum Saved {
            $(#[doc = concat!("Holds ", $name, ".")] $variant($result),)*
        }

        impl Saved {
            /// The tables and notes, from the saved values alone.
            pub fn tables(&self) -> Tables {
                match self { $(Self::$variant(result) => result.tables(),)* }
            }

            /// The fingerprint of the fit that this is, or came from.
            pub fn fit_id(&self) -> &str {
                match self { $(Self::$variant(result) => result.fit_id(),)* }
            }

            /// The part of an analysis that this is.
            pub fn part(&self) -> Part {
                match self { $(Self::$variant(_) => Part::$variant,)* }
            }

            /// What this holds, in words.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }
        }

        $(
            impl From<$result> for Saved {
                fn from(result: $result) -> Self {
                    Self::$variant(result)
                }
            }

            impl TryFrom<Saved> for $result {
                type Error = ReportError;
                fn try_from(saved: Saved) -> Result<Self, ReportError> {
                    match saved {
                        Saved::$variant(result) => Ok(result),
                        other => Err(ReportError::WrongKind { found: other.kind(), wanted: $name }),
                    }
                }
            }
        )*
    };
}

saved! {
    Fit(Analysis) = "a fit",
    Calibration(Calibration) = "a calibration",
    Skipped(crate::Skipped) = "a list of skipped parts",
    Scores(mfrm_score::Scores) = "scores",
    Comparison(crate::Comparison) = "a comparison",
    Predictions(mfrm_score::Predictions) = "predictions",
    Intervals(Intervals) = "intervals",
    Profile(Profile) = "a profile",
    Bootstrap(Bootstrap) = "a bootstrap",
    Diagnostics(mfrm_inference::Diagnostics) = "diagnostics",
    Dif(mfrm_inference::Dif) = "a DIF analysis",
    Bias(mfrm_diagnose::Bias) = "a bias analysis",
    Laplace(LaplaceCheck) = "a Laplace check",
}

impl Saved {
    /// The fit or the calibration that this holds.
    ///
    /// # Errors
    /// It holds another kind of result.
    pub fn calibrated(&self) -> Result<&dyn Calibrated, ReportError> {
        match self {
            Self::Fit(analysis) => Ok(analysis.fit()),
            Self::Calibration(calibration) => Ok(calibration),
            other => Err(ReportError::WrongKind { found: other.kind(), wanted: "a fit or a calibration" }),
        }
    }
}
