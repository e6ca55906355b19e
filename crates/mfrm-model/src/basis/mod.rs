//! Free coordinates for parameters under linear constraints.
//!
//! Centring, anchors and known values are all linear constraints. Each one eliminates a parameter,
//! so a free coordinate is simply a parameter that was left, and the map back stays sparse.

mod centring;
mod sparse;

use centring::Centring;
use mfrm_linalg::{Matrix, Symmetric, add_scaled};
use std::collections::BTreeMap;

/// Coefficients that cancel to less than this are zero.
const NEGLIGIBLE: f64 = 1e-9;

/// The parameters as a linear function of free coordinates.
#[derive(Clone, Debug)]
pub struct Basis {
    roles: Vec<Role>,
    /// The parameter that each coordinate is, in rising order.
    free: Vec<usize>,
    dependents: Vec<Dependent>,
    /// The number of raters, if the information is to be kept sparse.
    sparse_raters: Option<usize>,
    centring: Option<Centring>,
}

#[derive(Clone, Copy, Debug)]
enum Role {
    Free(usize),
    Pinned(f64),
    Dependent(usize),
}

/// `parameter = constant + sum of coefficient * term`.
#[derive(Clone, Debug)]
struct Dependent {
    parameter: usize,
    constant: f64,
    /// Parameters while constraints are being added; coordinates once the basis is finished.
    terms: Vec<(usize, f64)>,
}

/// Gathers constraints. Pins come before the equations that mention them.
#[derive(Clone, Debug)]
pub(crate) struct Constraints {
    roles: Vec<Role>,
    dependents: Vec<Dependent>,
}

impl Constraints {
    pub(crate) fn new(parameters: usize) -> Self {
        Self { roles: vec![Role::Free(0); parameters], dependents: Vec::new() }
    }

    pub(crate) fn pin(&mut self, parameter: usize, value: f64) {
        self.roles[parameter] = Role::Pinned(value);
    }

    /// Makes a free parameter that no equation has mentioned a sum of others, plus a constant.
    pub(crate) fn define(
        &mut self,
        parameter: usize,
        terms: impl IntoIterator<Item = (usize, f64)>,
        constant: f64,
    ) {
        let (terms, settled) = self.substitute(terms);
        self.roles[parameter] = Role::Dependent(self.dependents.len());
        self.dependents.push(Dependent { parameter, constant: constant + settled, terms });
    }

    /// Requires `sum of coefficient * parameter = value`. If earlier constraints already settle that
    /// sum, nothing is added, and the result is by how much they miss the value.
    pub(crate) fn require(
        &mut self,
        terms: impl IntoIterator<Item = (usize, f64)>,
        value: f64,
    ) -> Option<f64> {
        let (mut row, constant) = self.substitute(terms);
        let largest = row.iter().fold(0.0, |largest, term| term.1.abs().max(largest));
        let Some(pivot) = row.iter().rposition(|term| term.1.abs() > 0.5 * largest) else {
            return Some(constant - value);
        };
        let (parameter, coefficient) = row.remove(pivot);
        row.iter_mut().for_each(|term| term.1 /= -coefficient);
        self.roles[parameter] = Role::Dependent(self.dependents.len());
        self.dependents.push(Dependent { parameter, constant: (value - constant) / coefficient, terms: row });
        None
    }

    /// The same sum in parameters that are still free, and a constant.
    fn substitute(&self, terms: impl IntoIterator<Item = (usize, f64)>) -> (Vec<(usize, f64)>, f64) {
        let (mut row, mut constant) = (Vec::new(), 0.0);
        // A dependent mentions only later dependents, so taking the earliest first visits each once.
        let mut waiting: BTreeMap<usize, f64> = BTreeMap::new();
        let mut pending: Vec<(usize, f64)> = terms.into_iter().collect();
        loop {
            for (parameter, coefficient) in pending.drain(..) {
                match self.roles[parameter] {
                    Role::Free(_) => row.push((parameter, coefficient)),
                    Role::Pinned(value) => constant += coefficient * value,
                    Role::Dependent(index) => *waiting.entry(index).or_default() += coefficient,
                }
            }
            let Some((index, weight)) = waiting.pop_first() else { return (merged(row), constant) };
            constant += weight * self.dependents[index].constant;
            pending.extend(
                self.dependents[index]
                    .terms
                    .iter()
                    .map(|&(parameter, coefficient)| (parameter, weight * coefficient)),
            );
        }
    }

    pub(crate) fn finish(mut self) -> Basis {
        for index in (0..self.dependents.len()).rev() {
            let terms = std::mem::take(&mut self.dependents[index].terms);
            let (terms, constant) = self.substitute(terms);
            self.dependents[index].terms = terms;
            self.dependents[index].constant += constant;
        }
        let free: Vec<usize> = (0..self.roles.len())
            .filter(|&parameter| matches!(self.roles[parameter], Role::Free(_)))
            .collect();
        free.iter()
            .enumerate()
            .for_each(|(coordinate, &parameter)| self.roles[parameter] = Role::Free(coordinate));
        for term in self.dependents.iter_mut().flat_map(|dependent| &mut dependent.terms) {
            let Role::Free(coordinate) = self.roles[term.0] else {
                unreachable!("substitution leaves free parameters")
            };
            term.0 = coordinate;
        }
        Basis { roles: self.roles, free, dependents: self.dependents, sparse_raters: None, centring: None }
    }
}

/// Terms in rising order, with equal indices added up and zeros dropped.
fn merged(terms: Vec<(usize, f64)>) -> Vec<(usize, f64)> {
    let mut terms = mfrm_linalg::summed_by_key(terms);
    terms.retain(|term| term.1.abs() > NEGLIGIBLE);
    terms
}

impl Basis {
    /// The number of free coordinates.
    pub fn size(&self) -> usize {
        self.free.len()
    }

    /// The coordinate that a parameter is, if it is free.
    pub fn coordinate(&self, parameter: usize) -> Option<usize> {
        if let Role::Free(coordinate) = self.roles[parameter] { Some(coordinate) } else { None }
    }

    /// The same basis with parameters pinned that no equation mentions, and that stand last: the SDs.
    pub fn pinning(&self, pins: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut basis = self.clone();
        pins.into_iter().for_each(|(parameter, value)| basis.roles[parameter] = Role::Pinned(value));
        basis.free.retain(|&parameter| matches!(basis.roles[parameter], Role::Free(_)));
        basis
            .free
            .iter()
            .enumerate()
            .for_each(|(coordinate, &parameter)| basis.roles[parameter] = Role::Free(coordinate));
        basis
    }

    /// Makes the parameters from `first` on meet the constraints, keeping the free ones.
    pub fn conform(&self, values: &mut [f64], first: usize) {
        for (value, role) in values.iter_mut().zip(&self.roles).skip(first) {
            if let Role::Pinned(pinned) = role {
                *value = *pinned;
            }
        }
        for dependent in &self.dependents {
            let sum: f64 = dependent
                .terms
                .iter()
                .map(|&(coordinate, coefficient)| coefficient * values[self.free[coordinate]])
                .sum();
            values[dependent.parameter] = dependent.constant + sum;
        }
        self.centring.iter().for_each(|centring| centring.conform(values));
    }

    /// Moves the parameters by `share` of a step in the coordinates.
    pub fn advance(&self, values: &mut [f64], share: f64, step: &[f64]) {
        self.free.iter().zip(step).for_each(|(&parameter, step)| values[parameter] += share * step);
        for dependent in &self.dependents {
            let change: f64 =
                dependent.terms.iter().map(|&(coordinate, coefficient)| coefficient * step[coordinate]).sum();
            values[dependent.parameter] += share * change;
        }
        self.centring.iter().for_each(|centring| centring.recentre(values, share, step));
    }

    /// A gradient in the parameters, as one in the coordinates.
    pub fn pull(&self, gradient: &[f64]) -> Vec<f64> {
        let mut pulled: Vec<f64> = self.free.iter().map(|&parameter| gradient[parameter]).collect();
        for dependent in &self.dependents {
            let slope = gradient[dependent.parameter];
            dependent
                .terms
                .iter()
                .for_each(|&(coordinate, coefficient)| pulled[coordinate] += coefficient * slope);
        }
        pulled
    }

    /// The varying part of a sum of parameters, as a sum of coordinates. It is empty if the sum is fixed.
    /// A centring is left to the caller.
    pub fn terms(&self, combination: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let mut terms = Vec::new();
        for &(parameter, weight) in combination {
            match self.roles[parameter] {
                Role::Free(coordinate) => terms.push((coordinate, weight)),
                Role::Pinned(_) => {}
                Role::Dependent(index) => {
                    terms.extend(
                        self.dependents[index]
                            .terms
                            .iter()
                            .map(|&(coordinate, coefficient)| (coordinate, weight * coefficient)),
                    );
                }
            }
        }
        merged(terms)
    }

    /// The columns of `M B` for the coordinates from parameter `first` on, given those of `M`.
    pub fn combine(&self, columns: &Matrix, first: usize) -> Matrix {
        let skipped = self.free.partition_point(|&parameter| parameter < first);
        let mut combined = Matrix::zeros(columns.rows(), self.size() - skipped);
        for (column, &parameter) in self.free[skipped..].iter().enumerate() {
            combined.column_mut(column).copy_from_slice(columns.column(parameter - first));
        }
        for dependent in &self.dependents {
            for &(coordinate, coefficient) in &dependent.terms {
                add_scaled(
                    combined.column_mut(coordinate - skipped),
                    coefficient,
                    columns.column(dependent.parameter - first),
                );
            }
        }
        combined
    }

    /// `B' M B`, given the result of [`combine`](Self::combine) for a symmetric `M`.
    pub fn project(&self, combined: &Matrix) -> Symmetric {
        let mut projected = Symmetric::zeros(self.size());
        for coordinate in 0..self.size() {
            projected
                .lower_mut(coordinate)
                .copy_from_slice(&self.pull(combined.column(coordinate))[coordinate..]);
        }
        projected
    }

    /// `B' M B`, without a full copy of `M`.
    pub fn reduce(&self, matrix: Symmetric) -> Symmetric {
        if let Some(raters) = self.sparse_raters {
            let entry = |row, column| matrix.get(row, raters + column);
            return self
                .reduce_bordered(&matrix, &Matrix::from_fn(matrix.size(), matrix.size() - raters, entry));
        }
        let mut reduced = Symmetric::zeros(self.size());
        for (coordinate, &parameter) in self.free.iter().enumerate() {
            let (source, target) = (matrix.lower(parameter), reduced.lower_mut(coordinate));
            target
                .iter_mut()
                .zip(&self.free[coordinate..])
                .for_each(|(entry, row)| *entry = source[row - parameter]);
        }
        for dependent in &self.dependents {
            let column: Vec<f64> =
                (0..matrix.size()).map(|row| matrix.get(row, dependent.parameter)).collect();
            let pulled = self.pull(&column);
            for &(coordinate, coefficient) in &dependent.terms {
                add_scaled(reduced.lower_mut(coordinate), coefficient, &pulled[coordinate..]);
            }
            let mut later = &dependent.terms[..];
            for (coordinate, &parameter) in self.free.iter().enumerate() {
                later = &later[later.iter().take_while(|term| term.0 < coordinate).count()..];
                let target = reduced.lower_mut(coordinate);
                later.iter().for_each(|term| target[term.0 - coordinate] += term.1 * column[parameter]);
            }
        }
        reduced
    }

    /// Columns of `B`: how each of some `coordinates`, which rise, moves the parameters.
    pub fn directions(&self, coordinates: &[usize]) -> Matrix {
        let mut directions = Matrix::zeros(self.roles.len(), coordinates.len());
        coordinates
            .iter()
            .enumerate()
            .for_each(|(column, &coordinate)| directions[(self.free[coordinate], column)] = 1.0);
        for dependent in &self.dependents {
            for &(coordinate, coefficient) in &dependent.terms {
                if let Ok(column) = coordinates.binary_search(&coordinate) {
                    directions[(dependent.parameter, column)] = coefficient;
                }
            }
        }
        directions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_that_sums_to_zero_both_ways_keeps_its_interior() {
        let mut constraints = Constraints::new(12);
        let rows = (0..3).map(|row| (0..4).map(|column| (4 * row + column, 1.0)).collect::<Vec<_>>());
        let columns = (0..4).map(|column| (0..3).map(|row| (4 * row + column, 1.0)).collect::<Vec<_>>());
        let sums: Vec<_> = rows.chain(columns).collect();
        let redundant: Vec<_> = sums.iter().filter_map(|sum| constraints.require(sum.clone(), 0.0)).collect();
        assert_eq!(redundant, [0.0]);

        let basis = constraints.finish();
        assert_eq!(basis.size(), 6);
        let mut values: Vec<f64> = (0..12).map(|index| f64::from(index * index)).collect();
        basis.conform(&mut values, 0);
        assert!(sums.iter().all(|sum| sum.iter().map(|term| values[term.0]).sum::<f64>() == 0.0));
    }
}
