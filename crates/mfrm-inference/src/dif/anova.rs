//! An unbalanced analysis of variance with Type II sums of squares, from the sums in each class.
//!
//! A class is a class interval with one level of every factor. All of a class share one row of the
//! design, so its count, sum and sum of squares are all that is needed, for the HC3 covariance too.

use super::term::Term;
use mfrm_kernel::distributions::f_tail;
use mfrm_linalg::{Symmetric, add_scaled, dot};
use mfrm_table::{Cancelled, Observer, Reason};

/// An item needs this many persons, and so does each group in a test of uniform DIF.
pub(super) const FEWEST_PERSONS: u32 = 10;
/// A column that keeps less than this share of its squared length adds nothing to those before it.
const DEPENDENT: f64 = 1e-10;

#[derive(Clone, Copy, Default)]
pub(super) struct ClassSums {
    count: f64,
    sum: f64,
    squares: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub(super) df: usize,
    pub(super) df2: usize,
    pub(super) f: f64,
    pub(super) p: f64,
    pub(super) sum_sq: f64,
    pub(super) eta2_partial: f64,
}

/// The classes that have persons.
pub(super) struct Anova<'a> {
    /// The class intervals first.
    terms: &'a [Term],
    classes: Vec<usize>,
    sums: Vec<ClassSums>,
    /// The root of each class's count, which weighs its row.
    roots: Vec<f64>,
    /// Each class's weighted mean.
    response: Vec<f64>,
}

/// Orthonormal columns, with a row for each class.
type Columns = Vec<Vec<f64>>;

impl ClassSums {
    #[inline]
    pub(super) fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.sum += value;
        self.squares += value * value;
    }

    /// The sum of squares about `centre`.
    fn about(&self, centre: f64) -> f64 {
        (self.squares - centre * (2.0 * self.sum - self.count * centre)).max(0.0)
    }
}

impl<'a> Anova<'a> {
    pub(super) fn new(terms: &'a [Term], all: &[ClassSums]) -> Self {
        let classes: Vec<usize> = (0..all.len()).filter(|&class| all[class].count > 0.0).collect();
        let sums: Vec<ClassSums> = classes.iter().map(|&class| all[class]).collect();
        let roots: Vec<f64> = sums.iter().map(|sums| sums.count.sqrt()).collect();
        let response = sums.iter().zip(&roots).map(|(sums, root)| sums.sum / root).collect();
        Self { terms, classes, sums, roots, response }
    }

    pub(super) fn persons(&self) -> usize {
        self.sums.iter().map(|sums| sums.count as usize).sum()
    }

    /// The test of every term but the class intervals, whose own effect is of no interest.
    pub(super) fn tests(&self, observer: &Observer) -> Result<Vec<Result<Test, Reason>>, Cancelled> {
        let residual = match self.residual(&self.span(self.terms.iter(), observer)?) {
            Ok(residual) => residual,
            Err(reason) => return Ok(vec![Err(reason); self.terms.len() - 1]),
        };
        let test = |term: &Term| {
            let others = self.terms.iter().filter(|other| !other.contains(term));
            let mut columns = self.span(others, observer)?;
            let before = columns.len();
            self.extend(&mut columns, term, observer)?;
            Ok(self.test(term, &columns, before, residual))
        };
        self.terms[1..].iter().map(test).collect()
    }

    /// The residual sum of squares of the whole model, and its degrees of freedom.
    fn residual(&self, columns: &Columns) -> Result<(f64, usize), Reason> {
        let found = self.persons() as u32;
        let needed = FEWEST_PERSONS.max(columns.len() as u32 + 1);
        if found < needed {
            return Err(Reason::TooFewPersons { found, needed });
        }
        let squares: f64 = self.residual_squares(columns).sum();
        let varies = squares > DEPENDENT * self.sums.iter().map(|sums| sums.squares).sum::<f64>();
        varies.then_some((squares, found as usize - columns.len())).ok_or(Reason::ZeroVariance)
    }

    /// The term's own columns are those from `before` on.
    fn test(
        &self,
        term: &Term,
        columns: &Columns,
        before: usize,
        (residual, df2): (f64, usize),
    ) -> Result<Test, Reason> {
        let effects: Vec<f64> = columns[before..].iter().map(|column| dot(column, &self.response)).collect();
        let (df, sum_sq) = (effects.len(), dot(&effects, &effects));
        if df == 0 {
            return Err(Reason::NotIdentified);
        }
        let wald = if term.uniform {
            self.check_groups(term)?;
            self.robust_wald(columns, &effects)?
        } else {
            sum_sq / (residual / df2 as f64)
        };
        let f = wald / df as f64;
        Ok(Test {
            df,
            df2,
            f,
            p: f_tail(f, df as f64, df2 as f64),
            sum_sq,
            eta2_partial: sum_sq / (sum_sq + residual),
        })
    }

    /// The robust test takes each group's variance from that group alone.
    fn check_groups(&self, term: &Term) -> Result<(), Reason> {
        let mut counts = vec![0; term.levels];
        self.classes
            .iter()
            .zip(&self.sums)
            .for_each(|(&class, sums)| counts[term.level_of[class]] += sums.count as u32);
        let smallest = counts.into_iter().filter(|count| (1..FEWEST_PERSONS).contains(count)).min();
        smallest.map_or(Ok(()), |found| Err(Reason::TooFewPersons { found, needed: FEWEST_PERSONS }))
    }

    /// `b' S⁻¹ b` for the `effects` of the last columns, with the HC3 covariance.
    fn robust_wald(&self, columns: &Columns, effects: &[f64]) -> Result<f64, Reason> {
        let variance = |(row, squares): (usize, f64)| {
            let count = self.sums[row].count;
            let leverage = columns.iter().map(|column| column[row] * column[row]).sum::<f64>() / count;
            squares / count / (1.0 - leverage.min(1.0 - 1e-4)).powi(2)
        };
        let variances: Vec<f64> = self.residual_squares(columns).enumerate().map(variance).collect();
        let own = &columns[columns.len() - effects.len()..];
        let entry = |a: usize, b: usize| {
            (0..variances.len()).map(|row| own[a][row] * own[b][row] * variances[row]).sum()
        };
        let factor =
            Symmetric::from_fn(own.len(), entry).into_cholesky().map_err(|_| Reason::ZeroVariance)?;
        Ok(dot(&factor.solve(effects), effects))
    }

    /// The sum of each class's squared residuals.
    fn residual_squares(&self, columns: &Columns) -> impl Iterator<Item = f64> {
        let mut fitted = vec![0.0; self.sums.len()];
        columns.iter().for_each(|column| add_scaled(&mut fitted, dot(column, &self.response), column));
        fitted.into_iter().enumerate().map(|(row, fitted)| self.sums[row].about(fitted / self.roots[row]))
    }

    fn span(
        &self,
        mut terms: impl Iterator<Item = &'a Term>,
        observer: &Observer,
    ) -> Result<Columns, Cancelled> {
        let mut columns = Columns::new();
        terms.try_for_each(|term| self.extend(&mut columns, term, observer))?;
        Ok(columns)
    }

    /// Adds what is new in the indicators of a term's levels, by Gram-Schmidt.
    fn extend(&self, columns: &mut Columns, term: &Term, observer: &Observer) -> Result<(), Cancelled> {
        let mut column = vec![0.0; self.classes.len()];
        for level in 0..term.levels {
            if columns.len() == self.classes.len() {
                break;
            }
            observer.check()?;
            for (row, &class) in self.classes.iter().enumerate() {
                column[row] = if term.level_of[class] == level { self.roots[row] } else { 0.0 };
            }
            let whole = dot(&column, &column);
            for earlier in columns.iter() {
                let along = dot(earlier, &column);
                add_scaled(&mut column, -along, earlier);
            }
            let left = dot(&column, &column);
            if left > DEPENDENT * whole {
                let scale = left.sqrt().recip();
                columns.push(column.iter().map(|entry| entry * scale).collect());
            }
        }
        Ok(())
    }
}
