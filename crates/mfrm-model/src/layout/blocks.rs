//! The parameters by name, as a saved fit holds them. Their positions are no part of the format.

use super::Layout;
use mfrm_design::{CovariateValues, FacetId, Ratings};
use mfrm_table::{Label, Reason, Stat};
use serde::{Deserialize, Serialize};

/// Some parameters of one kind, with their standard errors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    kind: Kind,
    /// The facet of levels, the second level of interactions, or the partial credit level of steps.
    of: Option<Label>,
    labels: Vec<Label>,
    values: Vec<f64>,
    errors: Vec<Stat>,
    /// Of steps alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    threshold_errors: Vec<Stat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Levels,
    Pools,
    Interactions,
    /// Minus the mean ability.
    Origin,
    /// Running sums of steps.
    Steps,
    /// Of one covariate. That of a numeric one is for each SD of it.
    Slopes,
    Sds,
}

/// A block's name and labels, and its first parameter.
type Place = (Kind, Option<Label>, Vec<Label>, usize);

impl Layout {
    /// Names the `values` of the parameters, and the `errors` at their slots.
    pub fn to_blocks(&self, ratings: &Ratings, values: &[f64], errors: &[Stat]) -> Vec<Block> {
        let block = |(kind, of, labels, first): Place| {
            let own = first..first + labels.len();
            let thresholds =
                own.clone().filter(|_| kind == Kind::Steps).map(|step| errors[self.threshold_slot(step)]);
            let threshold_errors = thresholds.collect();
            Block {
                kind,
                of,
                labels,
                values: values[own.clone()].to_vec(),
                errors: errors[own].to_vec(),
                threshold_errors,
            }
        };
        self.places(ratings).into_iter().map(block).collect()
    }

    /// The reverse of [`to_blocks`](Self::to_blocks), unless a block is missing or has other labels.
    pub fn read_blocks(&self, ratings: &Ratings, blocks: &[Block]) -> Option<(Vec<f64>, Vec<Stat>)> {
        let named: rustc_hash::FxHashMap<_, _> =
            blocks.iter().map(|block| ((block.kind, block.of.clone()), block)).collect();
        let (mut values, mut errors) =
            (vec![0.0; self.structure.parameters], vec![Reason::NotApplicable.into(); self.slots()]);
        for (kind, of, labels, first) in self.places(ratings) {
            let block = named.get(&(kind, of)).filter(|block| block.labels == labels)?;
            for position in 0..labels.len() {
                (values[first + position], errors[first + position]) =
                    (*block.values.get(position)?, *block.errors.get(position)?);
                if kind == Kind::Steps {
                    errors[self.threshold_slot(first + position)] = *block.threshold_errors.get(position)?;
                }
            }
        }
        Some((values, errors))
    }

    fn places(&self, ratings: &Ratings) -> Vec<Place> {
        let labels = |facet| ratings.facet(facet).levels();
        let levels = |facet| {
            (
                Kind::Levels,
                Some(ratings.facet(facet).name().clone()),
                labels(facet).to_vec(),
                self.levels(facet).start,
            )
        };
        let mut places: Vec<Place> = self.facets().map(levels).collect();
        if self.spec.pools {
            places.push((Kind::Pools, None, labels(FacetId::RATER).to_vec(), self.pools().start));
        }
        if let Some([first, second]) = self.interaction {
            let starts = (self.starts[self.starts.len() - 1]..).step_by(labels(first).len());
            places.extend(
                labels(second)
                    .iter()
                    .zip(starts)
                    .map(|(of, start)| (Kind::Interactions, Some(of.clone()), labels(first).to_vec(), start)),
            );
        }
        places.push((Kind::Origin, None, vec!["origin".into()], self.origin));
        places.extend(self.structure.scales.iter().enumerate().map(|(position, scale)| {
            let scores = (0..scale.used.len()).map(|category| ratings.scale().label(category).into());
            (
                Kind::Steps,
                self.partial_credit.map(|facet| labels(facet)[position].clone()),
                scores.collect(),
                scale.first,
            )
        }));
        places.extend(self.slopes.iter().zip(ratings.covariates()).map(|(slopes, covariate)| {
            let labels = match &covariate.values {
                CovariateValues::Numeric(_) => vec!["slope".into()],
                CovariateValues::Categorical { levels, .. } => levels.clone(),
            };
            (Kind::Slopes, Some(covariate.name.clone()), labels, slopes.parameters.start)
        }));
        let sds = self.structure.sds().filter(|&(variance, _)| self.spec.has(variance));
        places.extend(
            sds.map(|(variance, sd)| (Kind::Sds, Some(variance.name().into()), vec!["sd".into()], sd)),
        );
        places
    }
}
