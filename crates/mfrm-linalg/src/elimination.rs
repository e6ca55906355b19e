//! Factorisation and selected inversion on a [`Pattern`], for plain and dual numbers.
//!
//! Both spread one column out in full, with zeros off its rows, and then run along the columns that
//! those rows name. The pattern holds all the fill, so nothing falls outside it.

use crate::Pattern;
use num_dual::{Dual64, DualNum};

/// Replaces `A` by its Cholesky factor. From a pivot that is not positive onwards, it holds NaN.
pub(crate) fn factorise<T: DualNum<Primitive = f64> + Copy>(pattern: &Pattern, values: &mut [T]) {
    let zero = T::from(0.0);
    let mut spread = vec![zero; pattern.size()];
    for column in pattern.order.iter().map(|&column| column as usize) {
        let (rows, own) = (pattern.later(column), &mut values[pattern.span(column)]);
        own[0] = own[0].sqrt();
        let scale = own[0].recip();
        for (&row, value) in rows.iter().zip(&mut own[1..]) {
            *value *= scale;
            spread[row as usize] = *value;
        }
        for other in rows.iter().map(|&row| row as usize) {
            let (target, factor) = (&mut values[pattern.span(other)], spread[other]);
            target[0] -= factor * factor;
            for (&row, value) in pattern.later(other).iter().zip(&mut target[1..]) {
                *value -= factor * spread[row as usize];
            }
        }
        rows.iter().for_each(|&row| spread[row as usize] = zero);
    }
}

/// Replaces the Cholesky factor of `A` by the entries of `A⁻¹` on the pattern (Takahashi's recurrence).
pub(crate) fn invert<T: DualNum<Primitive = f64> + Copy>(pattern: &Pattern, values: &mut [T]) {
    let zero = T::from(0.0);
    let (mut spread, mut product) = (vec![zero; pattern.size()], vec![zero; pattern.size()]);
    for column in pattern.order.iter().rev().map(|&column| column as usize) {
        let (rows, own) = (pattern.later(column), &values[pattern.span(column)]);
        let scale = own[0].recip();
        for (&row, &value) in rows.iter().zip(&own[1..]) {
            (spread[row as usize], product[row as usize]) = (value * scale, zero);
        }
        for other in rows.iter().map(|&row| row as usize) {
            let (known, factor) = (&values[pattern.span(other)], spread[other]);
            let mut sum = known[0] * factor;
            for (&row, &value) in pattern.later(other).iter().zip(&known[1..]) {
                sum += value * spread[row as usize];
                product[row as usize] += value * factor;
            }
            product[other] += sum;
        }
        let (own, mut diagonal) = (&mut values[pattern.span(column)], scale * scale);
        for (&row, value) in rows.iter().zip(&mut own[1..]) {
            *value = -product[row as usize];
            diagonal += product[row as usize] * std::mem::replace(&mut spread[row as usize], zero);
        }
        own[0] = diagonal;
    }
}

/// The entries of `A⁻¹ S A⁻¹` on the pattern: the derivative of `A⁻¹` as `A` moves along `-S`.
pub(crate) fn sandwich(pattern: &Pattern, matrix: &[f64], filling: &mut [f64]) {
    let mut moving: Vec<_> =
        matrix.iter().zip(&*filling).map(|(&at, &rate)| Dual64::new(at, -rate)).collect();
    factorise(pattern, &mut moving);
    invert(pattern, &mut moving);
    filling.iter_mut().zip(moving).for_each(|(entry, moved)| *entry = moved.eps);
}
