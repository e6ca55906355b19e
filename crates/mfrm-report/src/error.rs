//! Why results cannot be put together.

/// Why results cannot be put together.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ReportError {
    #[error("this file holds {found}, where {wanted} is needed")]
    WrongKind { found: &'static str, wanted: &'static str },
}
