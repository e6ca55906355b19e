//! A summary of the spectrum of many raters, from one factorisation.
//!
//! Many raters fix their variance `τ` closely, so everything can be carried outwards from
//! `G = (I + τ₀J*)⁻¹` at one central `τ₀`. A few Lanczos steps on `G` give the means for every `τ`.
//! For a variance `w'Pw`, the eigenvalues that `w` touches are lumped into zero and one other value
//! (a Gauss-Radau rule), which is exact in value and slope at `τ₀`.

use super::quadratic::{Quadratic, shrunk};
use super::shrinkage::Shrinkage;
use mfrm_linalg::{Eigen, Matrix, Symmetric, add_scaled, dot};

/// Each step cuts the error in the means to a tenth or less.
const LANCZOS_STEPS: usize = 6;
/// Below this share of `w'w`, the part of a direction that the ratings inform is rounding error.
const UNINFORMED: f64 = 1e-7;

pub(super) struct Summary {
    shrinkage: Shrinkage,
    centre: f64,
    /// The diagonals of `G` and `G²`.
    diagonals: Vec<[f64; 2]>,
    pub(super) raters: Vec<Lump>,
}

/// Weighted sums of the raters.
#[derive(Clone, Copy)]
pub(super) enum Sums<'a> {
    /// Each rater, less this sum.
    Each(&'a [f64]),
    /// The columns.
    These(&'a Matrix),
}

/// The spectrum as one direction sees it.
pub(super) struct Lump {
    /// The weight at zero.
    uninformed: f64,
    /// The weight at `information`.
    pub(super) informed: f64,
    pub(super) information: f64,
}

impl Summary {
    /// About these `variances` of the raters and of the pools.
    pub(super) fn new(quadratic: &Quadratic, variances: [f64; 2]) -> Option<Self> {
        let shrinkage = Shrinkage::new(quadratic, variances)?.among_first(quadratic.leading);
        let diagonals = diagonals(&shrinkage, quadratic.leading);
        let summary = Self { shrinkage, centre: variances[0], diagonals, raters: Vec::new() };
        Some(Self { raters: summary.lumps(Sums::Each(&vec![0.0; quadratic.leading])), ..summary })
    }

    /// A few directions that span `P linear` for every `τ`, with the information and the part of `linear` along each.
    pub(super) fn along(&self, linear: &[f64]) -> Option<(Eigen, Vec<f64>)> {
        let start = self.shrinkage.apply(linear);
        let (basis, projected) = self.lanczos(start.clone());
        let eigen = projected.eigen()?;
        let vectors = basis.times(&eigen.vectors);
        let along = vectors.apply_transposed(&start);
        let loadings = along.iter().zip(&eigen.values).map(|(along, kept)| along / kept).collect();
        let values = eigen.values.iter().map(|kept| (kept.recip() - 1.0) / self.centre).collect();
        Some((Eigen { values, vectors }, loadings))
    }

    /// `w'Pw` at each variance (a row), for each of the sums (a column).
    pub(super) fn variances(&self, sums: Sums, variances: &[f64]) -> Matrix {
        let lumps = self.lumps(sums);
        Matrix::from_fn(variances.len(), lumps.len(), |node, column| {
            let (lump, variance) = (&lumps[column], variances[node]);
            lump.uninformed * variance + lump.informed * shrunk(variance, lump.information)
        })
    }

    /// Nearly `P vector`, at a variance close to the centre.
    pub(super) fn covariance_times(&self, vector: &[f64], variance: f64) -> Vec<f64> {
        self.shrinkage.apply(vector).into_iter().map(|entry| variance * entry).collect()
    }

    /// A bound, to second order, on the relative error of any rater's variance under these weights of `τ`.
    pub(super) fn error_bound(&self, variances: &[f64], weights: &[f64]) -> f64 {
        let centre = self.centre;
        let distances: Vec<f64> =
            variances.iter().map(|variance| (variance / centre - 1.0).powi(2)).collect();
        let reliance =
            |lump: &Lump| lump.informed * (lump.information * shrunk(centre, lump.information)).powi(2);
        dot(weights, &distances) * self.raters.iter().map(reliance).fold(0.0, f64::max)
    }

    /// An orthonormal basis of `start`, `G start` and so on, and `G` within it.
    fn lanczos(&self, mut next: Vec<f64>) -> (Matrix, Symmetric) {
        let (mut basis, mut images): (Vec<Vec<f64>>, Vec<Vec<f64>>) = Default::default();
        while basis.len() < LANCZOS_STEPS {
            let before = dot(&next, &next);
            for earlier in basis.iter().chain(&basis) {
                let overlap = dot(earlier, &next);
                add_scaled(&mut next, -overlap, earlier);
            }
            let after = dot(&next, &next);
            if after <= 1e-16 * before {
                break;
            }
            let unit: Vec<f64> = next.iter().map(|entry| entry / after.sqrt()).collect();
            next = self.shrinkage.apply(&unit);
            images.push(next.clone());
            basis.push(unit);
        }
        let projected = Symmetric::from_fn(basis.len(), |row, column| dot(&basis[row], &images[column]));
        (Matrix::from_fn(self.diagonals.len(), basis.len(), |rater, column| basis[column][rater]), projected)
    }

    fn lumps(&self, sums: Sums) -> Vec<Lump> {
        let moments = |direction: &[f64], image: &[f64]| {
            [dot(direction, direction), dot(direction, image), dot(image, image)]
        };
        match sums {
            Sums::These(directions) => {
                let directions = (0..directions.columns()).map(|column| directions.column(column));
                directions
                    .map(|direction| self.lump(moments(direction, &self.shrinkage.apply(direction))))
                    .collect()
            }
            Sums::Each(centre) => {
                let once = self.shrinkage.apply(centre);
                let (twice, common) = (self.shrinkage.apply(&once), moments(centre, &once));
                let lump = |(rater, &[first, second]): (usize, &[f64; 2])| {
                    let own =
                        [1.0 - 2.0 * centre[rater], first - 2.0 * once[rater], second - 2.0 * twice[rater]];
                    self.lump([0, 1, 2].map(|power| own[power] + common[power]))
                };
                self.diagonals.iter().enumerate().map(lump).collect()
            }
        }
    }

    /// The lump with these values of `w'w`, `w'Gw` and `w'G²w`.
    fn lump(&self, [size, first, second]: [f64; 3]) -> Lump {
        let removed = size - first;
        if removed <= UNINFORMED * size {
            return Lump { uninformed: size, informed: 0.0, information: 0.0 };
        }
        // The share of the variance that the ratings remove in the informed part.
        let share = ((removed - first + second) / removed).max(removed / size).min(1.0 - f64::EPSILON);
        let informed = removed / share;
        Lump {
            uninformed: (size - informed).max(0.0),
            informed,
            information: share / (1.0 - share) / self.centre,
        }
    }
}

/// The first `count` entries of the diagonals of `G` and `G²`.
fn diagonals(Shrinkage { own, update, .. }: &Shrinkage, count: usize) -> Vec<[f64; 2]> {
    let mut diagonals: Vec<[f64; 2]> =
        own.diagonal().into_iter().zip(own.square_diagonal()).map(Into::into).take(count).collect();
    // The rest of G² has the diagonal of (2AL + LL'L)L', where A is the first term of G.
    let mut partner = update.times(&update.transposed_times(update));
    add_scaled(partner.values_mut(), 2.0, own.times(update).values());
    for column in 0..update.columns() {
        for ((sums, entry), partner) in
            diagonals.iter_mut().zip(update.column(column)).zip(partner.column(column))
        {
            *sums = [sums[0] + entry * entry, sums[1] + entry * partner];
        }
    }
    diagonals
}
