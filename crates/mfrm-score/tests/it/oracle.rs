//! The full definitions, slowly: Laplace's approximation over all the raters is done again for each
//! ability and for each extra rating. It shares no integration with the code under test.

use mfrm_design::FacetId;
use mfrm_estimate::{Fit, Method, Status};
use mfrm_kernel::Steps;
use mfrm_linalg::{Symmetric, add_scaled, dot, largest};

/// The nodes for other persons' abilities, in population SDs.
const NODES: i32 = 60;
const NODE_SPACING: f64 = 0.125;

#[derive(Clone, Copy)]
struct Rating {
    /// None for a rater who is known.
    rater: Option<usize>,
    scale: usize,
    /// Without a random rater.
    offset: f64,
    category: usize,
}

pub struct Oracle {
    persons: Vec<Vec<Rating>>,
    scales: Vec<Steps>,
    modes: Vec<f64>,
    mean: f64,
    sd: f64,
    variance: f64,
}

/// A log-likelihood in the raters, with its gradient and negative Hessian.
struct Terms {
    value: f64,
    gradient: Vec<f64>,
    curvature: Symmetric,
}

impl Oracle {
    pub fn new(fit: &Fit) -> Self {
        let (layout, offsets) = (fit.layout(), fit.offsets());
        let modes = fit.values()[..layout.structure().raters].to_vec();
        let rating = |(cell, category): (u32, u8)| {
            let rater = Some(layout.structure().rater_of(cell as usize) as usize).filter(|&rater| {
                fit.method() == Method::Shared && layout.status(FacetId::RATER, rater) != Status::Anchored
            });
            let offset = offsets[cell as usize] - rater.map_or(0.0, |rater| modes[rater]);
            Rating {
                rater,
                scale: layout.structure().scale_of[cell as usize] as usize,
                offset,
                category: category.into(),
            }
        };
        let persons = 0..fit.ratings().persons().levels().len();
        let persons =
            persons.map(|person| layout.ratings_of(fit.ratings(), person).map(rating).collect()).collect();
        let [mean, sd, rater_sd] =
            [fit.person_mean(), fit.person_sd(), fit.rater_sd()].map(|stat| stat.value().unwrap_or(1.0));
        Self { persons, scales: fit.scales(), modes, mean, sd, variance: rater_sd * rater_sd }
    }

    /// The mean and SD of a person's posterior, and its probability below each of `abilities`.
    pub fn posterior(&self, person: usize, around: (f64, f64), abilities: [f64; 2]) -> ([f64; 2], [f64; 2]) {
        let log_density = |ability: f64| {
            self.laplace(&self.persons, Some((person, ability)))
                - 0.5 * ((ability - self.mean) / self.sd).powi(2)
        };
        let top = log_density(around.0);
        // Boole's rule on each of three stretches.
        let stretch = |from: f64, to: f64| {
            let mut sums = [0.0; 3];
            for node in 0..=32 {
                let ability = from + (to - from) * f64::from(node) / 32.0;
                let share = if node % 32 == 0 { 7.0 } else { [14.0, 32.0, 12.0, 32.0][node as usize % 4] };
                let weight = share * (to - from) * (log_density(ability) - top).exp();
                add_scaled(&mut sums, weight, &[1.0, ability, ability * ability]);
            }
            sums
        };
        let ends = [around.0 - 8.0 * around.1, abilities[0], abilities[1], around.0 + 8.0 * around.1];
        let parts = [0, 1, 2].map(|part| stretch(ends[part], ends[part + 1]));
        let [total, first, second] =
            [0, 1, 2].map(|moment| parts.iter().map(|sums| sums[moment]).sum::<f64>());
        let mean = first / total;
        ([mean, (second / total - mean * mean).sqrt()], [parts[0][0] / total, 1.0 - parts[2][0] / total])
    }

    /// The probabilities of one more rating like a person's `nth`.
    pub fn probabilities(&self, person: usize, nth: usize) -> Vec<f64> {
        let (like, before) = (self.persons[person][nth], self.laplace(&self.persons, None));
        let with = |category| {
            let mut persons = self.persons.clone();
            persons[person].push(Rating { category, ..like });
            (self.laplace(&persons, None) - before).exp()
        };
        let weights: Vec<f64> = (0..self.scales[like.scale].categories()).map(with).collect();
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
    }

    /// The log-likelihood up to a constant, perhaps with one person's ability `held`.
    fn laplace(&self, persons: &[Vec<Rating>], held: Option<(usize, f64)>) -> f64 {
        let grid: Vec<f64> =
            (-NODES..=NODES).map(|node| self.mean + self.sd * NODE_SPACING * f64::from(node)).collect();
        let mut severities = self.modes.clone();
        loop {
            let mut terms = Terms {
                value: -0.5 * dot(&severities, &severities) / self.variance,
                gradient: severities.iter().map(|severity| -severity / self.variance).collect(),
                curvature: Symmetric::zeros(severities.len()).scaled(0.0, self.variance.recip()),
            };
            for (person, ratings) in persons.iter().enumerate() {
                let own = held.filter(|held| held.0 == person).map(|held| [held.1]);
                self.add_person(&mut terms, ratings, &severities, own.as_ref().map_or(&grid, |own| own));
            }
            let factor = terms.curvature.cholesky().unwrap();
            let step = factor.solve(&terms.gradient);
            if largest(&step) < 1e-7 {
                return terms.value - 0.5 * factor.log_determinant();
            }
            add_scaled(&mut severities, largest(&step).max(1.0).recip(), &step);
        }
    }

    fn add_person(&self, terms: &mut Terms, ratings: &[Rating], severities: &[f64], abilities: &[f64]) {
        let at = |&ability: &f64| {
            let mut log =
                if abilities.len() > 1 { -0.5 * ((ability - self.mean) / self.sd).powi(2) } else { 0.0 };
            let (mut slopes, mut variances) = (vec![0.0; severities.len()], vec![0.0; severities.len()]);
            for rating in ratings {
                let mut probabilities = [0.0; 8];
                let predictor = ability - rating.offset - rating.rater.map_or(0.0, |rater| severities[rater]);
                let moments = self.scales[rating.scale].moments(predictor, &mut probabilities);
                log += probabilities[rating.category].ln();
                if let Some(rater) = rating.rater {
                    slopes[rater] += moments.mean - rating.category as f64;
                    variances[rater] += moments.variance;
                }
            }
            (log.exp(), slopes, variances)
        };
        let nodes: Vec<_> = abilities.iter().map(at).collect();
        let total: f64 = nodes.iter().map(|node| node.0).sum();
        let mut mean = vec![0.0; severities.len()];
        nodes.iter().for_each(|(weight, slopes, _)| add_scaled(&mut mean, weight / total, slopes));
        terms.value += total.ln();
        add_scaled(&mut terms.gradient, 1.0, &mean);
        for (weight, slopes, variances) in &nodes {
            for row in (0..mean.len()).filter(|&rater| variances[rater] > 0.0) {
                terms.curvature.add(row, row, weight / total * variances[row]);
                for column in 0..=row {
                    let product = (slopes[row] - mean[row]) * (slopes[column] - mean[column]);
                    terms.curvature.add(row, column, -weight / total * product);
                }
            }
        }
    }
}
