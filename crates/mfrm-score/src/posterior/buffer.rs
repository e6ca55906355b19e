//! Memory that is used again for each group.

/// Makes `values` hold `length` copies of `value`.
#[inline(always)]
pub(super) fn reset<T: Copy>(values: &mut Vec<T>, length: usize, value: T) {
    values.clear();
    values.resize(length, value);
}
