//! Why ratings have no likelihood.

/// Why ratings have no likelihood under a structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum IntegrateError {
    #[error("the structure has a position out of range, or cells that are not in the order of their raters")]
    Structure,
    #[error(
        "the persons have unequal numbers of covariates, or one is not finite or has no slope among the parameters"
    )]
    Covariates,
    #[error("a rating is in cell {cell}, and there are {cells} cells")]
    UnknownCell { cell: u32, cells: usize },
    #[error("a rating in cell {cell} has category {category}, which cannot occur on that cell's scale")]
    OffScale { cell: u32, category: u8 },
}
