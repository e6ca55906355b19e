//! Inverses of positive definite matrices. That of a sparse matrix is dense, so only part of it is stored.

use crate::tiles::{Shape, TILE, add_product, column_strips};
use crate::{Cholesky, Matrix, Symmetric, dot, elimination};
use faer::Par;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use rayon::prelude::*;
use std::sync::Arc;

/// The inverse of a Cholesky factor, `U = L⁻¹`, so that `U A U' = I` and `A⁻¹ = U'U`.
#[derive(Clone, Debug)]
pub struct InverseFactor(Form);

#[derive(Clone, Debug)]
enum Form {
    /// Dense storage holds real zeros above the diagonal.
    Explicit(Symmetric),
    /// A sparse factor stands for its inverse.
    Implicit(Arc<Cholesky>),
}

/// `U S U'`, in a form that gives `tr(A⁻¹ S₁ A⁻¹ S₂)`.
#[derive(Clone, Debug)]
pub struct Whitened {
    /// `U S U'` itself or, if `A` is sparse, `S`.
    matrix: Symmetric,
    /// If `A` is sparse, `A⁻¹ S A⁻¹` on its pattern.
    sandwich: Option<Symmetric>,
}

/// `A⁻¹`, or a [sandwich](Cholesky::sandwiched) of it. It stores the entries that `A` stores, and solves for any others that are asked for.
#[derive(Clone, Debug)]
pub struct Inverse {
    stored: Symmetric,
    rest: Option<Rest>,
}

/// What the entries off a sparse pattern are found from.
#[derive(Clone, Debug)]
struct Rest {
    factor: Arc<Cholesky>,
    /// Present if the matrix is `A⁻¹ S A⁻¹`, with this `S`.
    filling: Option<Symmetric>,
    /// What each row, and each column, is multiplied by.
    sides: Vec<f64>,
}

impl Cholesky {
    /// The whole of `A⁻¹`. [`InverseFactor::inverse`] is far cheaper if `A` is sparse.
    pub fn inverse(&self) -> Symmetric {
        self.inverse_factor().inverse().into_whole()
    }

    /// `L⁻¹`.
    pub fn inverse_factor(&self) -> InverseFactor {
        if self.factor.pattern.is_some() {
            return InverseFactor(Form::Implicit(Arc::new(self.clone())));
        }
        let (size, factor) = (self.size(), self.factor.storage.view());
        let mut inverse = self.factor.zeros_like();
        if inverse.is_diagonal() {
            (0..size).for_each(|column| inverse.lower_mut(column)[0] = factor[(column, 0)].recip());
        } else if size <= TILE {
            invert_lower_triangular(inverse.storage.view_mut(), factor, Par::Seq);
        } else {
            column_strips(inverse.storage.view_mut()).into_par_iter().with_max_len(1).for_each(
                |(start, strip)| {
                    let mut strip = strip.subrows_mut(start, size - start);
                    (0..strip.ncols()).for_each(|column| strip[(column, column)] = 1.0);
                    solve_lower_triangular_in_place(
                        factor.submatrix(start, start, size - start, size - start),
                        strip,
                        Par::Seq,
                    );
                },
            );
        }
        InverseFactor(Form::Explicit(inverse))
    }

    /// `A⁻¹ S A⁻¹`, given the factor of an `S` that stores the entries that `A` does.
    pub fn sandwiched(&self, filling: &Self) -> Inverse {
        let size = self.size();
        if self.factor.pattern.is_none() {
            let half =
                self.solve_columns(&Matrix::from_fn(size, size, |row, column| filling.get(row, column)));
            let mut whole = Symmetric::zeros(size);
            whole.add_outer_products(1.0, &half);
            return whole.into();
        }
        let mut matrix = self.factor.zeros_like();
        matrix.storage.values_mut().copy_from_slice(&filling.sparse_original);
        let stored = self.sandwich(matrix.clone());
        let rest = Rest { factor: Arc::new(self.clone()), filling: Some(matrix), sides: vec![1.0; size] };
        Inverse { stored, rest: Some(rest) }
    }

    /// For a sparse `A`, the entries of `A⁻¹` on its pattern.
    fn selected_inverse(&self) -> Symmetric {
        let mut inverse = self.factor.clone();
        elimination::invert(self.factor.sparse_pattern(), inverse.storage.values_mut());
        inverse
    }

    /// For a sparse `A`, the entries of `A⁻¹ S A⁻¹` on the pattern that it shares with `S`.
    fn sandwich(&self, mut filling: Symmetric) -> Symmetric {
        elimination::sandwich(
            self.factor.sparse_pattern(),
            &self.sparse_original,
            filling.storage.values_mut(),
        );
        filling
    }
}

impl InverseFactor {
    /// `A⁻¹`.
    pub fn inverse(&self) -> Inverse {
        let factor = match &self.0 {
            Form::Explicit(factor) => factor,
            Form::Implicit(factor) => {
                let rest =
                    Rest { factor: Arc::clone(factor), filling: None, sides: vec![1.0; factor.size()] };
                return Inverse { stored: factor.selected_inverse(), rest: Some(rest) };
            }
        };
        let mut inverse = factor.zeros_like();
        if inverse.is_diagonal() {
            inverse.storage.values_mut().copy_from_slice(&self.inverse_diagonal());
        } else {
            let factor = factor.storage.view();
            add_product(
                (inverse.storage.view_mut(), Shape::Lower),
                1.0,
                (factor.transpose(), Shape::Upper),
                (factor, Shape::Lower),
            );
        }
        inverse.into()
    }

    /// The diagonal of `A⁻¹`, at less cost than the rest.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        match &self.0 {
            Form::Explicit(factor) => {
                (0..factor.size()).map(|column| dot(factor.lower(column), factor.lower(column))).collect()
            }
            Form::Implicit(factor) => factor.selected_inverse().diagonal(),
        }
    }

    /// `U S U'`, for an `S` that is stored as `A` is.
    pub fn congruence(&self, matrix: Symmetric) -> Whitened {
        match &self.0 {
            Form::Explicit(factor) => Whitened { matrix: congruence(factor, matrix), sandwich: None },
            Form::Implicit(factor) => Whitened { sandwich: Some(factor.sandwich(matrix.clone())), matrix },
        }
    }
}

fn congruence(factor: &Symmetric, mut matrix: Symmetric) -> Symmetric {
    let size = matrix.size();
    if factor.is_diagonal() {
        (0..size).for_each(|column| matrix.lower_mut(column)[0] *= factor.lower(column)[0].powi(2));
        return matrix;
    }
    // With S = T + T' for a lower triangular T, the result is (U T) U' + U (U T)': three triangular products.
    for column in 0..size {
        matrix.storage.column_mut(column)[column - column % TILE..column].fill(0.0);
        matrix.storage[(column, column)] *= 0.5;
    }
    let factor = factor.storage.view();
    let mut half = Matrix::lower_zeros(size);
    add_product(
        (half.view_mut(), Shape::Lower),
        1.0,
        (factor, Shape::Lower),
        (matrix.storage.view(), Shape::Lower),
    );
    (0..size).for_each(|column| matrix.lower_mut(column).fill(0.0));
    for (left, right) in [(half.view(), factor), (factor, half.view())] {
        add_product(
            (matrix.storage.view_mut(), Shape::Lower),
            1.0,
            (left, Shape::Lower),
            (right.transpose(), Shape::Upper),
        );
    }
    matrix
}

impl Whitened {
    /// `tr(A⁻¹ S₁ A⁻¹ S₂)`.
    pub fn trace_with(&self, other: &Self) -> f64 {
        self.sandwich.as_ref().unwrap_or(&self.matrix).trace_with(&other.matrix)
    }
}

impl From<Symmetric> for Inverse {
    /// An inverse that is known in full.
    fn from(stored: Symmetric) -> Self {
        Self { stored, rest: None }
    }
}

impl Inverse {
    /// The number of rows and of columns.
    pub fn size(&self) -> usize {
        self.stored.size()
    }

    /// The entries that `A` stores. They are enough for a trace with any matrix that is stored as `A` is.
    #[inline]
    pub fn stored(&self) -> &Symmetric {
        &self.stored
    }

    /// The diagonal.
    pub fn diagonal(&self) -> Vec<f64> {
        self.stored.diagonal()
    }

    /// One entry. One that is not stored costs a solve.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        self.stored.find(row, column).unwrap_or_else(|| self.between(&[(row, 1.0)], &[(column, 1.0)]))
    }

    /// `first' A⁻¹ second`, for vectors given as `(index, value)`. It costs one solve at most.
    pub fn between(&self, first: &[(usize, f64)], second: &[(usize, f64)]) -> f64 {
        let entry = |row, column| self.stored.find(row, column).or(self.rest.is_none().then_some(0.0));
        let row = |a: &(usize, f64)| second.iter().map(|b| Some(b.1 * entry(a.0, b.0)?)).sum::<Option<f64>>();
        first
            .iter()
            .map(|a| Some(a.1 * row(a)?))
            .sum::<Option<f64>>()
            .unwrap_or_else(|| terms_times(first, &self.apply_terms(second)))
    }

    /// [`between`](Self::between) for every pair of `vectors`, with one solve at most for each vector.
    pub fn among(&self, vectors: &[Vec<(usize, f64)>]) -> Symmetric {
        if self.rest.is_none() {
            return Symmetric::from_fn(vectors.len(), |row, column| {
                self.between(&vectors[row], &vectors[column])
            });
        }
        let mut matrix = Symmetric::zeros(vectors.len());
        for (column, terms) in vectors.iter().enumerate().filter(|vector| !vector.1.is_empty()) {
            let product = self.apply_terms(terms);
            let entries = matrix.lower_mut(column).iter_mut().zip(&vectors[column..]);
            entries.for_each(|(entry, other)| *entry = terms_times(other, &product));
        }
        matrix
    }

    /// `A⁻¹ vector`, for a vector given as `(index, value)`.
    pub fn apply_terms(&self, terms: &[(usize, f64)]) -> Vec<f64> {
        if self.rest.is_none() {
            return (0..self.size()).map(|row| self.between(&[(row, 1.0)], terms)).collect();
        }
        let mut vector = vec![0.0; self.size()];
        terms.iter().for_each(|&(index, value)| vector[index] += value);
        self.apply(&vector)
    }

    /// `A⁻¹ vector`.
    pub fn apply(&self, vector: &[f64]) -> Vec<f64> {
        match &self.rest {
            Some(rest) => rest.apply(vector),
            None => self.stored.apply(vector),
        }
    }

    /// `A⁻¹ columns`.
    pub fn times(&self, columns: &Matrix) -> Matrix {
        match &self.rest {
            Some(_) => columns.map_columns(self.size(), |column| self.apply(column)),
            None => self.stored.times(columns),
        }
    }

    /// The diagonal of the square of `A⁻¹`.
    pub fn square_diagonal(&self) -> Vec<f64> {
        if let Some(rest) = &self.rest {
            assert!(rest.filling.is_none(), "a sparse sandwich is never squared");
            let mut squares = self.stored.zeros_like();
            rest.sides.iter().enumerate().for_each(|(index, side)| squares.add(index, index, side * side));
            return rest.sided(rest.sided(rest.factor.sandwich(squares).diagonal()));
        }
        let mut squares = vec![0.0; self.size()];
        for column in 0..self.size() {
            let lower = self.stored.lower(column);
            squares[column] += dot(lower, lower);
            squares[column + 1..].iter_mut().zip(&lower[1..]).for_each(|(sum, entry)| *sum += entry * entry);
        }
        squares
    }

    /// Sets rows and their columns to zero. In `A`, they must be zero off the diagonal.
    pub fn clear(&mut self, indices: &[usize]) {
        self.stored.clear_all(indices);
        self.rest.iter_mut().for_each(|rest| indices.iter().for_each(|&index| rest.sides[index] = 0.0));
    }

    /// Multiplies every entry by `factor`, which is not negative.
    pub fn scale(&mut self, factor: f64) {
        self.scale_sides(self.size(), [factor.sqrt(); 2]);
    }

    /// Multiplies the rows and columns before `split` by the first of `sides`, and the rest by the second.
    pub fn scale_sides(&mut self, split: usize, sides: [f64; 2]) {
        self.stored.scale_by_halves(split, sides.map(|row| sides.map(|column| row * column)));
        let own = self.rest.iter_mut().flat_map(|rest| rest.sides.iter_mut().enumerate());
        own.for_each(|(index, side)| *side *= sides[usize::from(index >= split)]);
    }

    /// Every entry, in a dense or a diagonal matrix.
    pub fn into_whole(self) -> Symmetric {
        if self.rest.is_none() {
            return self.stored;
        }
        self.among(&(0..self.size()).map(|index| vec![(index, 1.0)]).collect::<Vec<_>>())
    }
}

fn terms_times(terms: &[(usize, f64)], vector: &[f64]) -> f64 {
    terms.iter().map(|&(index, value)| value * vector[index]).sum()
}

impl Rest {
    fn apply(&self, vector: &[f64]) -> Vec<f64> {
        let mut solution = self.factor.solve(&self.sided(vector.to_vec()));
        if let Some(filling) = &self.filling {
            solution = self.factor.solve(&filling.apply(&solution));
        }
        self.sided(solution)
    }

    fn sided(&self, mut vector: Vec<f64>) -> Vec<f64> {
        vector.iter_mut().zip(&self.sides).for_each(|(value, side)| *value *= side);
        vector
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pattern;
    use std::collections::BTreeSet;
    use std::sync::LazyLock;

    const SIZE: usize = 400;
    const APART: usize = 17;

    /// Overlapping triples in a scrambled ring, and one hub.
    fn cliques() -> impl Iterator<Item = impl Iterator<Item = u32>> {
        let label = |place: usize| (place * 37 % SIZE) as u32;
        (1..SIZE).map(move |at| BTreeSet::from([label(at), label(at + 1), label(at + 3), 5]).into_iter())
    }

    /// The same matrix twice, sparse and dense.
    fn both(shift: f64, phase: f64) -> [Symmetric; 2] {
        static PATTERN: LazyLock<Arc<Pattern>> =
            LazyLock::new(|| Arc::new(Pattern::of_cliques(SIZE, cliques()).unwrap()));
        [Symmetric::sparse_zeros(&PATTERN), Symmetric::zeros(SIZE)].map(|mut matrix| {
            for (count, clique) in cliques().enumerate() {
                let members: Vec<u32> = clique.collect();
                let weight = |member: u32| (phase + f64::from(member) + count as f64).sin();
                for (place, &first) in members.iter().enumerate() {
                    let products = members[place..]
                        .iter()
                        .map(|&second| (second as usize, weight(first) * weight(second)));
                    matrix.add_to_column(first as usize, products);
                }
            }
            matrix.clear_all(&[APART]);
            matrix.scaled(1.0, shift)
        })
    }

    fn agree([sparse, dense]: [Vec<f64>; 2]) {
        assert_eq!(sparse.len(), dense.len());
        assert!(sparse.iter().zip(dense).all(|(a, b)| (a - b).abs() < 1e-11 * (1.0 + b.abs())));
    }

    #[test]
    fn sparse_storage_gives_what_dense_storage_gives() {
        let vector: Vec<f64> = (0..SIZE).map(|index| (index as f64).cos()).collect();
        let matrices = both(0.3, 0.0);
        agree(matrices.each_ref().map(|matrix| matrix.to_matrix().values().to_vec()));
        agree(matrices.each_ref().map(|matrix| matrix.apply(&vector)));
        let factors = matrices.each_ref().map(|matrix| matrix.cholesky().unwrap());
        agree(factors.each_ref().map(|factor| vec![factor.log_determinant()]));
        agree(factors.each_ref().map(|factor| factor.solve(&vector)));

        let (first, second) = (both(0.0, 1.0), both(2.0, 2.0));
        agree([0, 1].map(|form| {
            let whitener = factors[form].inverse_factor();
            let [first, second] = [&first, &second].map(|matrix| whitener.congruence(matrix[form].clone()));
            vec![first.trace_with(&second), second.trace_with(&first), first.trace_with(&first)]
        }));

        agree([0, 1].map(|form| {
            let sandwich = factors[form].sandwiched(&second[form].cholesky().unwrap());
            (0..SIZE).map(|row| sandwich.get(row, 74)).chain(sandwich.diagonal()).collect()
        }));

        let inverses = factors.map(|factor| {
            let mut inverse = factor.inverse_factor().inverse();
            inverse.clear(&[APART]);
            inverse.scale(0.7);
            inverse
        });
        agree(inverses.each_ref().map(Inverse::diagonal));
        agree(inverses.each_ref().map(Inverse::square_diagonal));
        agree(inverses.each_ref().map(|inverse| inverse.apply(&vector)));
        agree(inverses.each_ref().map(|inverse| (0..SIZE).map(|row| inverse.get(row, 74)).collect()));
        agree([0, 1].map(|form| vec![inverses[form].stored().trace_with(&first[form])]));
        agree(inverses.map(|inverse| inverse.into_whole().to_matrix().values().to_vec()));
    }

    #[test]
    fn a_sparse_matrix_that_is_not_positive_is_refused() {
        assert!(both(-0.5, 0.0)[0].cholesky().is_err());
        let [flat, _] = both(0.0, 0.0);
        let direction = flat.flat_direction(flat.cholesky().unwrap_err());
        assert!(crate::largest(&direction) >= 1.0 && dot(&direction, &flat.apply(&direction)) < 1e-9);
    }
}
