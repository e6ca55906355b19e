//! The sum of the outer products of the persons' gradients.
//!
//! A person's ratings in one category have the same total with any other rating, so they go through
//! their pairs together, one to a SIMD lane.

use super::splits::{Splits, possible};
use crate::concave::cell_table::{CellTable, spread};
use crate::concave::newton::Problem;
use crate::concave::outer::OuterProducts;
use mfrm_integrate::Structure;
use mfrm_kernel::lanes::{Task, Vector, WIDTH, run};
use mfrm_linalg::Symmetric;
use mfrm_model::Responses;

/// The result is not finite if some pair is so unlikely that its weights underflow.
pub(super) fn gradient_products(problem: &Problem, responses: &Responses, values: &[f64]) -> Symmetric {
    let (structure, zeros) = (&**problem.layout.structure(), problem.zeros());
    run(Gradients { structure, responses, weights: Splits::new(structure, values).weights, zeros })
}

struct Gradients<'a> {
    structure: &'a Structure,
    responses: &'a Responses,
    weights: CellTable,
    zeros: Symmetric,
}

/// A rating's category and cell.
type Rating = (usize, usize);

/// Each has a vector for each category.
struct Lanes<V> {
    weights: Vec<V>,
    products: Vec<V>,
    /// The expected count over a rating's pairs.
    expected: Vec<V>,
}

impl Task<f64> for Gradients<'_> {
    type Output = Symmetric;

    #[inline(always)]
    fn run<V: Vector<Scalar = f64>>(self, zero: V) -> Symmetric {
        let (responses, width) = (self.responses, self.weights.width());
        let mut lanes =
            Lanes { weights: vec![zero; width], products: vec![zero; width], expected: vec![zero; width] };
        let mut products = OuterProducts::new(self.zeros, 1.0);
        let (mut own, mut residuals) = (Vec::<Rating>::new(), vec![0.0; width]);
        for ratings in responses.persons() {
            own.clear();
            own.extend(
                ratings.map(|rating| {
                    (usize::from(responses.categories[rating]), responses.cells[rating] as usize)
                }),
            );
            own.sort_unstable();
            for together in own.chunk_by(|a, b| a.0 == b.0).flat_map(|equal| equal.chunks(WIDTH)) {
                lanes.expect(zero, &self.weights, together, &own);
                for (lane, &(category, cell)) in together.iter().enumerate() {
                    for (residual, expected) in residuals.iter_mut().zip(&lanes.expected) {
                        *residual = expected.lane(lane);
                    }
                    residuals[category] -= (own.len() - 1) as f64;
                    spread(self.structure, cell, &residuals, |parameter, amount| {
                        products.add(parameter, amount)
                    });
                }
            }
            products.close(1.0);
        }
        products.finish()
    }
}

impl<V: Vector<Scalar = f64>> Lanes<V> {
    /// Finds the expected counts of ratings that are `together` in one category, over their pairs with `all`.
    #[inline(always)]
    fn expect(&mut self, zero: V, table: &CellTable, together: &[Rating], all: &[Rating]) {
        let (category, ranges) = (together[0].0, [(0, table.width() - 1); 2]);
        for (position, weights) in self.weights.iter_mut().enumerate() {
            *weights = zero.load(&std::array::from_fn(|lane| {
                table.of(together[lane.min(together.len() - 1)].1)[position]
            }));
        }
        self.expected.fill(zero);
        for &(other_category, other) in all {
            let (total, others) = (category + other_category, table.of(other));
            let (lowest, count) = possible(ranges, total);
            for split in lowest..lowest + count {
                self.products[split] = self.weights[split].times(others[total - split]);
            }
            self.add_shares(zero, lowest, count, 1.0);
        }
        // That paired each rating with itself too.
        let (lowest, count) = possible(ranges, 2 * category);
        for split in lowest..lowest + count {
            self.products[split] = self.weights[split] * self.weights[2 * category - split];
        }
        self.add_shares(zero, lowest, count, -1.0);
    }

    #[inline(always)]
    fn add_shares(&mut self, zero: V, lowest: usize, count: usize, sign: f64) {
        let (products, mut sum) = (&self.products[lowest..][..count], zero);
        for &product in products {
            sum = sum + product;
        }
        let share = sum.reciprocal().times(sign);
        for (expected, &product) in self.expected[lowest..].iter_mut().zip(products) {
            *expected = expected.plus_product(product, share);
        }
    }
}
