//! Starting values, from an analysis of variance of the scores.
//!
//! The slope of the expected score in the predictor is the score's own variance. So a difference in
//! mean scores, divided by the variance that persons and facets leave over, is roughly one in logits.

use crate::{Layout, Status};
use mfrm_design::{FacetId, Ratings};
use mfrm_integrate::ScaleParameters;
use mfrm_linalg::dot;
use mfrm_model::Basis;

/// No starting effect or SD is larger than this, so that an odd design cannot start far out on a flat.
const LARGEST_START: f64 = 3.0;

#[derive(Clone)]
pub(crate) struct Start<'a> {
    layout: &'a Layout,
    /// The number of ratings in each category, at its parameter.
    counts: Vec<f64>,
    /// The mean and variance of the categories on each scale.
    scales: Vec<(f64, f64)>,
    /// How much each level lowers the score, at its parameter.
    effects: Vec<f64>,
    total_variance: f64,
    person_variance: f64,
    halo_variance: f64,
    error_variance: f64,
}

impl<'a> Start<'a> {
    pub(crate) fn new(layout: &'a Layout, ratings: &Ratings) -> Self {
        let structure = layout.structure();
        let persons = layout.counted_ratings(ratings);
        let first_sums: Vec<usize> =
            structure.scale_of.iter().map(|&scale| structure.scales[scale as usize].first).collect();
        let mut counts = vec![0u32; structure.parameters];
        let mut cells = vec![(0u32, 0u64); structure.cells()];
        persons.clone().flatten().for_each(|(cell, category)| {
            counts[first_sums[cell as usize] + usize::from(category)] += 1;
            cells[cell as usize] = (cells[cell as usize].0 + 1, cells[cell as usize].1 + u64::from(category));
        });
        let counts: Vec<f64> = counts.into_iter().map(f64::from).collect();
        let sizes: Vec<f64> = cells.iter().map(|cell| cell.0.into()).collect();
        let moments = |scale: &ScaleParameters| {
            let sum = |power| {
                scale
                    .categories()
                    .map(|category| counts[scale.first + category] * (category as f64).powi(power))
                    .sum::<f64>()
            };
            let (size, mean) = (sum(0).max(1.0), sum(1) / sum(0).max(1.0));
            (mean, (sum(2) / size - mean * mean).max(0.01))
        };
        let scales: Vec<(f64, f64)> = structure.scales.iter().map(moments).collect();
        let size: f64 = sizes.iter().sum();
        let total_variance = structure
            .scale_of
            .iter()
            .zip(&sizes)
            .map(|(&scale, size)| size * scales[scale as usize].1)
            .sum::<f64>()
            / size;

        let mut expected: Vec<f64> =
            structure.scale_of.iter().map(|&scale| scales[scale as usize].0).collect();
        let mut residuals: Vec<f64> =
            (0..cells.len()).map(|cell| cells[cell].1 as f64 - sizes[cell] * expected[cell]).collect();
        let mut effects = vec![0.0; structure.parameters];
        absorb(layout, &sizes, &mut residuals, &mut expected, &mut effects);

        let (mut within, mut between, mut noise, mut count) = (0.0, 0.0, 0.0, 0.0);
        let mut readings = Readings::new(if structure.terms.halo { structure.raters } else { 0 });
        for own in persons {
            let (mut size, mut sum, mut squares) = (0.0, 0.0, 0.0);
            for (cell, category) in own.clone() {
                let residual = f64::from(category) - expected[cell as usize];
                (size, sum, squares) = (size + 1.0, sum + residual, squares + residual * residual);
                readings.add(structure.rater_of(cell as usize), residual);
            }
            let mean = sum / size;
            readings.close(size, mean);
            (within, between, noise, count) =
                (within + squares - sum * mean, between + mean * mean, noise + 1.0 / size, count + 1.0);
            // A shrunken mean: a person's own ratings are part of it.
            own.for_each(|(cell, _)| residuals[cell as usize] -= sum / (size + 1.0));
        }
        absorb(layout, &sizes, &mut residuals, &mut expected, &mut effects);
        let (within, degrees) = (within - readings.between, size - count - readings.differences);
        let error_variance = if degrees > 0.0 {
            (within / degrees).clamp(0.05 * total_variance, total_variance)
        } else {
            0.6 * total_variance
        };
        let halo_variance =
            ((readings.between - readings.differences * error_variance) / readings.weight.max(1.0)).max(0.0);
        let person_variance = ((between - error_variance * noise - halo_variance * readings.shares) / count)
            .max(0.1 * error_variance * noise / count);
        Self {
            layout,
            counts,
            scales,
            effects,
            total_variance,
            person_variance,
            halo_variance,
            error_variance,
        }
    }

    /// The same ratings as they look when all raters are taken to be alike. About half of their
    /// spread then passes for error.
    pub(crate) fn without_raters(&self) -> Self {
        let raters = &self.effects[..self.layout.structure().raters];
        let half = 0.5 * dot(raters, raters) / raters.len() as f64;
        Self { error_variance: (self.error_variance + half).min(self.total_variance), ..self.clone() }
    }

    /// The same ratings as they look when all persons are taken to be equally able.
    pub(crate) fn without_persons(self) -> Self {
        Self {
            error_variance: (self.error_variance + self.person_variance).min(self.total_variance),
            person_variance: 0.0,
            ..self
        }
    }

    /// Values that meet the constraints. Random raters keep their starting effects.
    pub(crate) fn values(&self, basis: &Basis, random_raters: bool) -> Vec<f64> {
        let (layout, structure) = (self.layout, self.layout.structure());
        let logits = |score: f64| (score / self.error_variance).clamp(-LARGEST_START, LARGEST_START);
        let mut values: Vec<f64> = self.effects.iter().map(|&effect| logits(effect)).collect();
        // Spread in the predictor flattens the counts, so the steps lie further apart than their log ratios.
        let stretch = (self.total_variance / self.error_variance - 1.0) / 2.0;
        for (position, (scale, &(mean, variance))) in structure.scales.iter().zip(&self.scales).enumerate() {
            let sum = |category: usize| {
                if layout.is_smooth(position) {
                    // A parabola is on every curve, and gives ratings of about the error's variance.
                    return (0.5 + stretch) * (category as f64 - mean).powi(2) / variance;
                }
                // A far category of a skewed scale is not as rare as a normal curve would have it.
                let distance = (category as f64 - mean).abs() / variance.sqrt();
                let near = distance.min(2.0);
                stretch * near * (2.0 * distance - near) - (self.counts[scale.first + category] + 0.5).ln()
            };
            scale
                .categories()
                .for_each(|category| values[scale.first + category] = sum(category) - sum(scale.range().0));
        }
        let raters = &values[..structure.raters];
        values[structure.rater_sd()] =
            (dot(raters, raters) / raters.len() as f64).sqrt().max(0.1 * logits(self.error_variance.sqrt()));
        values[structure.person_sd()] = logits(self.person_variance.sqrt());
        let least = 0.2 * logits(self.error_variance.sqrt());
        structure
            .halo_sd()
            .into_iter()
            .for_each(|sd| values[sd] = logits(self.halo_variance.sqrt()).max(least));
        structure.pool_sd().into_iter().for_each(|sd| values[sd] = 0.3 * values[structure.person_sd()]);
        self.move_origin(&mut values, random_raters);
        layout.rebase_steps(&mut values);
        let effects = values[..structure.raters].to_vec();
        basis.conform(&mut values, 0);
        if random_raters {
            let free = (0..structure.raters)
                .filter(|&rater| layout.status(FacetId::RATER, rater) != Status::Anchored);
            free.for_each(|rater| values[rater] = effects[rater]);
        }
        values
    }

    /// Shifts each facet and the steps to where the constraints want them, leaving the predictors as they are.
    fn move_origin(&self, values: &mut [f64], random_raters: bool) {
        let (layout, structure) = (self.layout, self.layout.structure());
        let value = |values: &[f64], combination: &[(usize, f64)]| {
            combination.iter().map(|term| term.1 * values[term.0]).sum::<f64>()
        };
        let shift_steps = |values: &mut [f64], shift: f64| {
            for scale in &structure.scales {
                scale.categories().for_each(|category| {
                    values[scale.first + category] += shift * (category - scale.range().0) as f64
                });
            }
        };
        for facet in layout
            .facets()
            .filter(|&facet| layout.partial_credit() != Some(facet) && !(random_raters && facet.0 == 0))
        {
            let levels = layout.levels(facet);
            let anchors = layout.anchor_equations().filter(|anchor| levels.contains(&anchor.0[0].0));
            let misses: Vec<f64> = match layout.is_centred(facet) {
                true => layout.active_levels(facet).map(|level| -values[levels.start + level]).collect(),
                false => anchors.map(|anchor| anchor.1 - value(values, &anchor.0)).collect(),
            };
            let shift = misses.iter().sum::<f64>() / misses.len().max(1) as f64;
            values[levels].iter_mut().for_each(|value| *value += shift);
            shift_steps(values, -shift);
        }
        let shift = if layout.steps_are_located() {
            // The least-squares shift: each anchor moves by its own multiple of it.
            let mut unit = vec![0.0; values.len()];
            shift_steps(&mut unit, 1.0);
            let terms = layout
                .anchor_equations()
                .map(|anchor| (value(&unit, &anchor.0), anchor.1 - value(values, &anchor.0)));
            let (product, square) =
                terms.fold((0.0, 0.0), |sums, (rate, miss)| (sums.0 + rate * miss, sums.1 + rate * rate));
            product / square
        } else if layout.spec().random_raters {
            0.0
        } else {
            -value(values, &layout.step_centre())
        };
        shift_steps(values, shift);
        values[layout.origin()] = -shift;
    }
}

/// How the mean residuals of a person's readings differ. With no raters, it counts nothing.
#[derive(Default)]
struct Readings {
    /// For each rater, the number and the sum of the present person's residuals.
    open: Vec<(f64, f64)>,
    raters: Vec<u32>,
    /// The sum of squares between readings, its degrees of freedom, and how many times it holds the halo's variance.
    between: f64,
    differences: f64,
    weight: f64,
    /// How many times the persons' squared means hold it.
    shares: f64,
}

impl Readings {
    fn new(raters: usize) -> Self {
        Self { open: vec![(0.0, 0.0); raters], ..Self::default() }
    }

    fn add(&mut self, rater: u32, residual: f64) {
        if let Some((size, sum)) = self.open.get_mut(rater as usize) {
            self.raters.extend((*size == 0.0).then_some(rater));
            (*size, *sum) = (*size + 1.0, *sum + residual);
        }
    }

    /// Ends a person, who has so many residuals with this mean.
    fn close(&mut self, ratings: f64, mean: f64) {
        self.differences += self.raters.len().saturating_sub(1) as f64;
        for rater in self.raters.drain(..) {
            let (size, sum) = std::mem::take(&mut self.open[rater as usize]);
            self.between += (sum - size * mean).powi(2) / size;
            self.weight += size * (1.0 - size / ratings);
            self.shares += (size / ratings).powi(2);
        }
    }
}

/// Moves each level's mean residual into its effect, one facet after another.
fn absorb(layout: &Layout, sizes: &[f64], residuals: &mut [f64], expected: &mut [f64], effects: &mut [f64]) {
    for facet in layout.facets().filter(|&facet| layout.partial_credit() != Some(facet)) {
        // One extra rating at zero keeps a thin level from starting far out.
        let mut sums = vec![(0.0, 1.0); layout.levels(facet).len()];
        let level_of = |cell: usize| layout.cell_levels(cell)[facet.0] as usize;
        for cell in 0..sizes.len() {
            let sum = &mut sums[level_of(cell)];
            *sum = (sum.0 + residuals[cell], sum.1 + sizes[cell]);
        }
        let means: Vec<f64> = sums.into_iter().map(|(sum, size)| sum / size).collect();
        for cell in 0..sizes.len() {
            residuals[cell] -= sizes[cell] * means[level_of(cell)];
            expected[cell] += means[level_of(cell)];
        }
        effects[layout.levels(facet)].iter_mut().zip(means).for_each(|(effect, mean)| *effect -= mean);
    }
}
