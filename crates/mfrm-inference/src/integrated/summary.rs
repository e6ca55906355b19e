//! A summary of the spectrum of many raters, from one factorisation.
//!
//! Many raters fix their variance `τ` closely, so everything can be carried outwards from
//! `G = (I + τ₀J*)⁻¹` at one central `τ₀`. A few Lanczos steps on `G` give the means for every `τ`.
//! For a variance `w'Pw`, the eigenvalues that `w` touches are lumped into zero and one other value
//! (a Gauss-Radau rule), which is exact in value and slope at `τ₀`.

use super::quadratic::{Quadratic, shrunk};
use mfrm_linalg::{Eigen, Inverse, Matrix, Symmetric, add_scaled, dot};

/// Each step cuts the error in the means to a tenth or less.
const LANCZOS_STEPS: usize = 6;
/// Below this share of `w'w`, the part of a direction that the ratings inform is rounding error.
const UNINFORMED: f64 = 1e-7;

pub(super) struct Summary {
    shrinkage: Shrinkage,
    pub(super) raters: Vec<Lump>,
}

/// `G = (I + τ₀J)⁻¹ + LL'`, by Woodbury's identity, so that a diagonal or sparse `J` stays cheap.
struct Shrinkage {
    centre: f64,
    own: Inverse,
    update: Matrix,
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
    /// About the variance `centre`.
    pub(super) fn new(quadratic: &Quadratic, centre: f64) -> Option<Self> {
        let shrinkage = Shrinkage::new(quadratic, centre)?;
        Some(Self { raters: shrinkage.rater_lumps(), shrinkage })
    }

    /// A few directions that span `P linear` for every `τ`, with the information and the part of `linear` along each.
    pub(super) fn along(&self, linear: &[f64]) -> Option<(Eigen, Vec<f64>)> {
        let start = self.shrinkage.apply(linear);
        let (basis, projected) = self.shrinkage.lanczos(start.clone());
        let eigen = projected.eigen()?;
        let vectors = basis.times(&eigen.vectors);
        let along = vectors.apply_transposed(&start);
        let loadings = along.iter().zip(&eigen.values).map(|(along, kept)| along / kept).collect();
        let values = eigen.values.iter().map(|kept| (kept.recip() - 1.0) / self.shrinkage.centre).collect();
        Some((Eigen { values, vectors }, loadings))
    }

    /// `w'Pw` at each variance (a row), for each rater or else each of the `directions` (a column).
    pub(super) fn variances(&self, directions: Option<&Matrix>, variances: &[f64]) -> Matrix {
        let found = directions.map(|directions| self.shrinkage.lumps(directions));
        let lumps = found.as_ref().unwrap_or(&self.raters);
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
        let centre = self.shrinkage.centre;
        let distances: Vec<f64> =
            variances.iter().map(|variance| (variance / centre - 1.0).powi(2)).collect();
        let reliance =
            |lump: &Lump| lump.informed * (lump.information * shrunk(centre, lump.information)).powi(2);
        dot(weights, &distances) * self.raters.iter().map(reliance).fold(0.0, f64::max)
    }
}

impl Shrinkage {
    fn new(quadratic: &Quadratic, centre: f64) -> Option<Self> {
        let expansion = &quadratic.expansion;
        let own = expansion.raters.scaled(centre, 1.0).into_cholesky().ok()?.inverse_factor().inverse();
        let shrunk_cross = own.times(&expansion.cross);
        let lost = expansion.cross.transposed_times(&shrunk_cross);
        let left = Symmetric::from_fn(lost.rows(), |a, b| expansion.own.get(a, b) / centre - lost[(a, b)]);
        let (factor, mut update) = (left.into_cholesky().ok()?, shrunk_cross.transposed());
        (0..update.columns()).for_each(|rater| factor.solve_lower(update.column_mut(rater)));
        Some(Self { centre, own, update: update.transposed() })
    }

    fn apply(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = self.own.apply(vector);
        add_scaled(&mut product, 1.0, &self.update.apply(&self.update.apply_transposed(vector)));
        product
    }

    fn times(&self, columns: &Matrix) -> Matrix {
        let mut product = self.own.times(columns);
        add_scaled(
            product.values_mut(),
            1.0,
            self.update.times(&self.update.transposed_times(columns)).values(),
        );
        product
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
            next = self.apply(&unit);
            images.push(next.clone());
            basis.push(unit);
        }
        let projected = Symmetric::from_fn(basis.len(), |row, column| dot(&basis[row], &images[column]));
        (Matrix::from_fn(self.own.size(), basis.len(), |rater, column| basis[column][rater]), projected)
    }

    fn lumps(&self, directions: &Matrix) -> Vec<Lump> {
        let images = self.times(directions);
        let lump = |column| {
            let (direction, image) = (directions.column(column), images.column(column));
            self.lump([dot(direction, direction), dot(direction, image), dot(image, image)])
        };
        (0..directions.columns()).map(lump).collect()
    }

    /// [`lumps`](Self::lumps) of the identity, from the diagonals of `G` and `G²`.
    fn rater_lumps(&self) -> Vec<Lump> {
        let diagonals = self.own.diagonal().into_iter().zip(self.own.square_diagonal());
        let mut moments: Vec<[f64; 3]> = diagonals.map(|(entry, square)| [1.0, entry, square]).collect();
        // The rest of G² has the diagonal of (2AL + LL'L)L', where A is the first term of G.
        let mut partner = self.update.times(&self.update.transposed_times(&self.update));
        add_scaled(partner.values_mut(), 2.0, self.own.times(&self.update).values());
        for column in 0..self.update.columns() {
            for ((own, entry), partner) in
                moments.iter_mut().zip(self.update.column(column)).zip(partner.column(column))
            {
                own[1] += entry * entry;
                own[2] += entry * partner;
            }
        }
        moments.into_iter().map(|moments| self.lump(moments)).collect()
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
