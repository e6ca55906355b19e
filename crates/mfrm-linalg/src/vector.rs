//! Operations on slices.

/// The inner product, summed in a fixed order.
#[inline]
pub fn dot(first: &[f64], second: &[f64]) -> f64 {
    debug_assert_eq!(first.len(), second.len());
    // Separate partial sums let the compiler use vector instructions.
    let ((left, left_rest), (right, right_rest)) = (first.as_chunks::<4>(), second.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in left.iter().zip(right) {
        for lane in 0..4 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    left_rest
        .iter()
        .zip(right_rest)
        .fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}

/// Adds `factor` times `source` to `target`.
#[inline]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    debug_assert_eq!(target.len(), source.len());
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// The largest absolute value; infinity if any value is NaN, so that a failure cannot look small.
pub fn largest(values: &[f64]) -> f64 {
    values
        .iter()
        .fold(0.0, |largest, value| if value.is_nan() { f64::INFINITY } else { value.abs().max(largest) })
}
