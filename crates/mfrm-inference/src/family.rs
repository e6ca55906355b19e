//! Families of tests, held to one error rate together.

use mfrm_kernel::distributions::holm;
use mfrm_table::Stat;

const FAMILYWISE_ERROR: f64 = 0.05;

/// Holm's adjustment. A test without a p-value keeps its reason, and counts in the family.
pub(crate) fn adjust(p_values: &[Stat]) -> Vec<Stat> {
    let adjusted = holm(&p_values.iter().map(|p| p.value()).collect::<Vec<_>>());
    adjusted.into_iter().zip(p_values).map(|(adjusted, &p)| adjusted.map_or(p, Stat::new)).collect()
}

/// The verdict of a familywise p-value, if there is one.
pub(crate) fn is_significant(p: Stat) -> Option<bool> {
    p.value().map(|p| p < FAMILYWISE_ERROR)
}
