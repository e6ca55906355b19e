//! Small symmetric matrices, one in each lane, held as the rows of the lower triangle.
//!
//! The dense algebra elsewhere works on one matrix at a time, and allocates for it.

use mfrm_kernel::lanes::Lanes;

/// Where an entry is held, if `column <= row`.
#[inline(always)]
pub(super) fn at(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

/// Inverts a positive definite matrix by sweeping out each row in turn, and gives its log determinant.
/// `column` is scratch space, as long as the matrix's side.
#[inline(always)]
pub(super) fn invert<L: Lanes<Scalar = f64>>(zero: L, matrix: &mut [L], column: &mut [L]) -> L {
    let (size, mut log_determinant) = (column.len(), zero);
    for pivot in 0..size {
        for row in 0..size {
            column[row] = matrix[at(row.max(pivot), row.min(pivot))];
        }
        let share = column[pivot].reciprocal();
        log_determinant = log_determinant + column[pivot].logarithm();
        for row in 0..size {
            let factor = zero - column[row] * share;
            for (entry, &other) in matrix[at(row, 0)..=at(row, row)].iter_mut().zip(column.iter()) {
                *entry = entry.plus_product(factor, other);
            }
        }
        for row in 0..size {
            matrix[at(row.max(pivot), row.min(pivot))] = column[row] * share;
        }
        matrix[at(pivot, pivot)] = zero - share;
    }
    for entry in matrix {
        *entry = zero - *entry;
    }
    log_determinant
}

/// Sets `product` to a matrix times `vector`. `lanes` puts an entry of the matrix into lanes.
#[inline(always)]
pub(super) fn apply<Entry: Copy, L: Lanes>(
    matrix: &[Entry],
    lanes: impl Fn(Entry) -> L,
    vector: &[L],
    product: &mut [L],
) {
    for (row, &own) in vector.iter().enumerate() {
        let mut sum = lanes(matrix[at(row, row)]) * own;
        for ((&entry, &other), earlier) in
            matrix[at(row, 0)..at(row, row)].iter().zip(vector).zip(&mut *product)
        {
            sum = sum.plus_product(lanes(entry), other);
            *earlier = earlier.plus_product(lanes(entry), own);
        }
        product[row] = sum;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hilbert_matrix_has_its_known_inverse() {
        let mut matrix = [1.0, 1.0 / 2.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 4.0, 1.0 / 5.0];
        let log_determinant = invert(0.0, &mut matrix, &mut [0.0; 3]);
        assert!((log_determinant + 2160f64.ln()).abs() < 1e-12);
        // The inverse is [9, -36, 30], [-36, 192, -180], [30, -180, 180].
        let mut product = [0.0; 3];
        apply(&matrix, |entry| entry, &[1.0, 2.0, 3.0], &mut product);
        for (found, expected) in product.iter().zip([27.0, -192.0, 210.0]) {
            assert!((found - expected).abs() < 1e-9);
        }
    }
}
