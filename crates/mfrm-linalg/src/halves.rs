//! Symmetric matrices whose indices are of two kinds: those before a `split`, and the rest.

use crate::{Symmetric, dot};

/// One number for each pair of kinds. It is symmetric.
pub type ByHalves = [[f64; 2]; 2];

impl Symmetric {
    /// The matrix with each entry multiplied by the factor of its two kinds, plus `shift * I`.
    #[must_use]
    pub fn scaled_by_halves(&self, split: usize, factors: ByHalves, shift: f64) -> Self {
        let mut scaled = self.clone();
        scaled.scale_by_halves(split, factors);
        (0..self.size()).for_each(|column| scaled.lower_mut(column)[0] += shift);
        scaled
    }

    /// Multiplies each entry by the factor of its two kinds.
    pub fn scale_by_halves(&mut self, split: usize, factors: ByHalves) {
        for column in 0..self.size() {
            let (kind, end) = (usize::from(column >= split), self.first_half_end(column, split));
            let lower = self.lower_mut(column);
            lower[0] *= factors[kind][kind];
            lower[1..end].iter_mut().for_each(|value| *value *= factors[kind][0]);
            lower[end..].iter_mut().for_each(|value| *value *= factors[kind][1]);
        }
    }

    /// The sum of `self[i, j] * other[i, j]` over the `i` of one kind and the `j` of another. The two are stored alike.
    pub fn traces_by_halves(&self, other: &Self, split: usize) -> ByHalves {
        let mut traces = [[0.0; 2]; 2];
        for column in 0..self.size() {
            let (kind, end) = (usize::from(column >= split), self.first_half_end(column, split));
            let (own, others) = (self.lower(column), other.lower(column));
            traces[kind][kind] += own[0] * others[0];
            for (half, part) in [1..end, end..own.len()].into_iter().enumerate() {
                let sum = dot(&own[part.clone()], &others[part]);
                traces[kind][half] += sum;
                traces[half][kind] += sum;
            }
        }
        traces
    }

    /// A column stores its diagonal, then rows before the split up to this place, then the rest.
    fn first_half_end(&self, column: usize, split: usize) -> usize {
        match &self.pattern {
            Some(pattern) => 1 + pattern.later(column).partition_point(|&row| (row as usize) < split),
            None => split.saturating_sub(column).clamp(1, self.lower(column).len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Pattern, Symmetric};
    use std::sync::Arc;

    #[test]
    fn halves_are_scaled_and_traced_alike_in_any_storage() {
        let (size, split) = (140, 60);
        let links = || (0..size as u32 - 70).map(|index| [index, index + 1, index + 70].into_iter());
        let pattern = Arc::new(Pattern::of_cliques(size, links()).unwrap());
        let factors = [[2.0, -3.0], [-3.0, 0.5]];
        for mut matrix in [Symmetric::zeros(size), Symmetric::sparse_zeros(&pattern)] {
            for link in links().map(|link| link.map(|index| index as usize).collect::<Vec<_>>()) {
                for (a, b) in [(0, 0), (1, 0), (2, 0), (2, 2)] {
                    matrix.add(link[a], link[b], (a + link[b]) as f64);
                }
            }
            let (scaled, mut traces) = (matrix.scaled_by_halves(split, factors, 1.0), [[0.0; 2]; 2]);
            for (row, column) in (0..size).flat_map(|row| (0..size).map(move |column| (row, column))) {
                let ([a, b], entry) =
                    ([row, column].map(|index| usize::from(index >= split)), matrix.get(row, column));
                assert_eq!(scaled.get(row, column), factors[a][b] * entry + f64::from(row == column));
                traces[a][b] += entry * scaled.get(row, column);
            }
            assert_eq!(matrix.traces_by_halves(&scaled, split), traces);
        }
    }
}
