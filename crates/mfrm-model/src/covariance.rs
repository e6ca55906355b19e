//! The covariance of a fit's estimates.

use crate::basis::Basis;
use mfrm_linalg::{Inverse, Matrix, Symmetric, add_scaled, dot};

/// The covariance of any two sums of parameters. For a random rater it is that of the prediction error.
#[derive(Clone, Debug)]
pub struct Covariance {
    basis: Basis,
    /// Of the free coordinates.
    free: Inverse,
    /// Where the basis leaves the raters' mean in: its covariance with each coordinate, and its variance.
    mean: (Vec<f64>, f64),
    random: Option<RandomRaters>,
}

#[derive(Clone, Debug)]
struct RandomRaters {
    /// Given the calibration.
    conditional: Inverse,
    /// How each rater's mode moves with the coordinates, a column for each rater.
    sensitivity: Matrix,
}

impl Covariance {
    /// From the covariance of the `free` coordinates.
    pub fn new(basis: Basis, free: Inverse) -> Self {
        let mean = basis.centring().map_or_else(Default::default, |centring| {
            let weights = columns(free.size(), [centring.mean().collect()].into_iter());
            let covariances = free.apply(weights.values());
            let variance = dot(&covariances, weights.values());
            (covariances, variance)
        });
        Self { basis, free, mean, random: None }
    }

    /// Adds random raters, given their conditional covariance and the change in their modes with each coordinate.
    pub fn with_random_raters(self, conditional: Inverse, sensitivity: &Matrix) -> Self {
        Self { random: Some(RandomRaters { conditional, sensitivity: sensitivity.transposed() }), ..self }
    }

    /// The variance of a sum of parameters. It is exactly zero if the constraints fix the sum.
    pub fn variance(&self, combination: &[(usize, f64)]) -> f64 {
        let terms = self.terms(combination);
        self.of_terms([combination; 2], [&terms; 2])
    }

    /// The covariance of two sums of parameters.
    pub fn between(&self, first: &[(usize, f64)], second: &[(usize, f64)]) -> f64 {
        self.of_terms([first, second], [&self.terms(first), &self.terms(second)])
    }

    /// The covariance of one sum of parameters with each of many, at the cost of one solve.
    pub fn with_each(&self, first: &[(usize, f64)], others: &[Vec<(usize, f64)>]) -> Vec<f64> {
        let terms = self.terms(first);
        let centred = self.centred(first, &terms);
        let product = self.free.apply_terms(&terms);
        let with = |other: &Vec<(usize, f64)>| {
            let terms = self.terms(other);
            terms.iter().map(|term| term.1 * product[term.0]).sum::<f64>()
                + self.centring([centred, self.centred(other, &terms)])
                + self.conditional(first, other)
        };
        others.iter().map(with).collect()
    }

    /// The covariance matrix of several sums of parameters.
    pub fn matrix(&self, combinations: &[Vec<(usize, f64)>]) -> Symmetric {
        let terms: Vec<_> = combinations.iter().map(|sum| self.terms(sum)).collect();
        let mut matrix = if self.basis.is_sparse() {
            let among = self.free.among(&terms);
            let centred: Vec<_> =
                combinations.iter().zip(&terms).map(|(sum, terms)| self.centred(sum, terms)).collect();
            Symmetric::from_fn(terms.len(), |row, column| {
                among.get(row, column) + self.centring([centred[row], centred[column]])
            })
        } else {
            let weights = columns(self.free.size(), terms.into_iter());
            Symmetric::from_lower(weights.transposed_times(&self.free.times(&weights)))
        };
        if let Some(random) = &self.random {
            let raters: Vec<_> = combinations.iter().map(|sum| random.among(sum)).collect();
            matrix.add_scaled(1.0, &random.conditional.among(&raters));
        }
        matrix
    }

    /// The covariance of two `sums` of parameters, given their `terms` in the coordinates.
    fn of_terms(&self, sums: [&[(usize, f64)]; 2], terms: [&[(usize, f64)]; 2]) -> f64 {
        self.free.between(terms[0], terms[1])
            + self.centring([0, 1].map(|side| self.centred(sums[side], terms[side])))
            + self.conditional(sums[0], sums[1])
    }

    /// How much of the raters' mean a sum loses, and its covariance with that mean.
    fn centred(&self, sum: &[(usize, f64)], terms: &[(usize, f64)]) -> (f64, f64) {
        let Some(centring) = self.basis.centring() else { return (0.0, 0.0) };
        (centring.loss(sum), terms.iter().map(|term| term.1 * self.mean.0[term.0]).sum())
    }

    /// What taking out that mean adds to the covariance of two sums.
    fn centring(&self, [first, second]: [(f64, f64); 2]) -> f64 {
        first.0 * second.0 * self.mean.1 - first.0 * second.1 - second.0 * first.1
    }

    fn terms(&self, combination: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let terms = self.basis.terms(combination);
        let Some(random) = self.random.as_ref().filter(|random| !random.among(combination).is_empty()) else {
            return terms;
        };
        let mut dense = vec![0.0; self.free.size()];
        terms.into_iter().for_each(|(coordinate, weight)| dense[coordinate] = weight);
        random
            .among(combination)
            .into_iter()
            .for_each(|(rater, weight)| add_scaled(&mut dense, weight, random.sensitivity.column(rater)));
        dense.into_iter().enumerate().collect()
    }

    fn conditional(&self, first: &[(usize, f64)], second: &[(usize, f64)]) -> f64 {
        let Some(random) = &self.random else { return 0.0 };
        random.conditional.between(&random.among(first), &random.among(second))
    }
}

impl RandomRaters {
    fn among(&self, combination: &[(usize, f64)]) -> Vec<(usize, f64)> {
        combination.iter().copied().filter(|term| term.0 < self.conditional.size()).collect()
    }
}

fn columns(rows: usize, sums: impl ExactSizeIterator<Item = Vec<(usize, f64)>>) -> Matrix {
    let mut columns = Matrix::zeros(rows, sums.len());
    for (column, terms) in sums.enumerate() {
        terms.into_iter().for_each(|(row, weight)| columns[(row, column)] = weight);
    }
    columns
}
