//! The exponential and the logarithm of SIMD vectors, good to a few units in the last place.

use fearless_simd::{Simd, SimdBase, SimdFloat, f64x8};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding this to a small number leaves its nearest integer in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// What `LN_2` lacks of the true logarithm, after its low bits are cleared so that multiples are exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xFFFF_FFFF);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_3e-17;
/// Products of results stay clear of subnormal numbers, which are slow.
const EXP_LIMIT: f64 = 300.0;
const MANTISSA_BITS: u32 = 52;

/// `1/k!`, the series of the exponential.
const EXP_SERIES: [f64; 14] = {
    let mut series = [1.0; 14];
    let mut k = 1;
    while k < series.len() {
        series[k] = series[k - 1] / k as f64;
        k += 1;
    }
    series
};

/// `2/(2k+1)`, the series of `2 atanh(s)/s` in `s²`.
const LN_SERIES: [f64; 10] = {
    let mut series = [2.0; 10];
    let mut k = 1;
    while k < series.len() {
        series[k] = 2.0 / (2 * k + 1) as f64;
        k += 1;
    }
    series
};

/// `exp(x)`, with `x` held within ±300.
#[inline(always)]
pub(crate) fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let x = x.max(-EXP_LIMIT).min(EXP_LIMIT);
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let twos = rounded - ROUNDER;
    let rest = twos.mul_add(-LN_2_LOW, twos.mul_add(-LN_2_HIGH, x));
    f64x8::from_bits(polynomial(rest, &EXP_SERIES).to_bits() + (rounded.to_bits() << MANTISSA_BITS))
}

/// `ln(x)` for positive, normal `x`.
#[inline(always)]
pub(crate) fn ln<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Split x into 2^twos times a mantissa between 1/√2 and √2.
    let shifted = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let mantissa = f64x8::from_bits((shifted & ((1u64 << MANTISSA_BITS) - 1)) + FRAC_1_SQRT_2.to_bits());
    let twos = f64x8::from_bits((shifted >> MANTISSA_BITS) + ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    twos.mul_add(LN_2, ratio * polynomial(ratio * ratio, &LN_SERIES))
}

/// Even and odd terms run as two chains, which halves the latency of Horner's rule.
#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize>(x: f64x8<S>, series: &[f64; TERMS]) -> f64x8<S> {
    let square = x * x;
    let mut even = f64x8::splat(x.simd, series[TERMS - 2]);
    let mut odd = f64x8::splat(x.simd, series[TERMS - 1]);
    for pair in (0..TERMS / 2 - 1).rev() {
        even = even.mul_add(square, series[2 * pair]);
        odd = odd.mul_add(square, series[2 * pair + 1]);
    }
    odd.mul_add(x, even)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn both_match_the_standard_library(x in proptest::array::uniform8(-1.0..1.0f64), scale in 0.0..300.0) {
            let x = x.map(|value| value * scale);
            let powers = x.map(f64::exp);
            for level in [Level::new(), Level::baseline()] {
                let (found_powers, found_logs) = dispatch!(level, simd => {
                    (exp(f64x8::load_array(simd, x)).to_array(), ln(f64x8::load_array(simd, powers)).to_array())
                });
                for lane in 0..8 {
                    // A few roundings.
                    prop_assert!((found_powers[lane] / powers[lane] - 1.0).abs() < 1e-15);
                    prop_assert!((found_logs[lane] - powers[lane].ln()).abs() < 1e-15 * (1.0 + x[lane].abs()));
                }
            }
        }
    }
}
