//! Matrix products cut into fixed tiles, which skip the zero half of triangular operands.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

/// Large enough for faer's kernels to reach full speed, small enough to follow a triangle closely.
pub(crate) const TILE: usize = 192;

/// Where an operand may be non-zero (the zeros are stored), or which part of a result is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Full,
    Lower,
    Upper,
}

/// `target += factor * left * right`. Of a `Lower` target, the part above the diagonal is left undefined.
pub(crate) fn add_product(
    (target, wanted): (MatMut<'_, f64>, Shape),
    factor: f64,
    (left, left_shape): (MatRef<'_, f64>, Shape),
    (right, right_shape): (MatRef<'_, f64>, Shape),
) {
    if target.nrows() <= TILE && target.ncols() <= TILE {
        return matmul(target, Accum::Add, left, right, factor, Par::Seq);
    }
    let mut tiles = Vec::new();
    for (column, strip) in column_strips(target) {
        let rows = column_strips(strip.transpose_mut())
            .into_iter()
            .map(|(row, tile)| (row, column, tile.transpose_mut()));
        tiles.extend(rows.filter(|&(row, ..)| wanted != Shape::Lower || row >= column));
    }
    tiles.into_par_iter().with_max_len(1).for_each(|(row, column, tile)| {
        let (rows, columns) = tile.shape();
        let (mut start, mut end) = (0, left.ncols());
        match left_shape {
            Shape::Lower => end = end.min(row + rows),
            Shape::Upper => start = row,
            Shape::Full => {}
        }
        match right_shape {
            Shape::Lower => start = start.max(column),
            Shape::Upper => end = end.min(column + columns),
            Shape::Full => {}
        }
        if start < end {
            let left = left.submatrix(row, start, rows, end - start);
            matmul(
                tile,
                Accum::Add,
                left,
                right.submatrix(start, column, end - start, columns),
                factor,
                Par::Seq,
            );
        }
    });
}

/// The matrix in strips of [`TILE`] columns, each with its first column.
pub(crate) fn column_strips(mut rest: MatMut<'_, f64>) -> Vec<(usize, MatMut<'_, f64>)> {
    let mut strips = Vec::new();
    while rest.ncols() > 0 {
        let width = rest.ncols().min(TILE);
        let (strip, after) = rest.split_at_col_mut(width);
        strips.push((strips.len() * TILE, strip));
        rest = after;
    }
    strips
}
