//! A fit's identity, and its way to and from serde.

use super::{Fit, Inner, Record};
use crate::{FitError, Layout};
use mfrm_design::Ratings;
use mfrm_integrate::Rule;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::{Arc, OnceLock};

/// No fit needs more nodes than this, so a saved rule that asks for them has been altered.
const MOST_POINTS: usize = 1_000_000;

#[derive(Serialize, Deserialize)]
struct Saved<Id, Body> {
    id: Id,
    record: Body,
}

impl Fit {
    /// A fingerprint of the scores, the design and the estimates, by which a result names its fit.
    pub fn id(&self) -> &str {
        self.0.id.get_or_init(|| {
            let (record, ratings) = (self.record(), self.ratings());
            let mut print = Fingerprint::default();
            print.add(
                record.model.method.name().bytes().chain(ratings.categories().iter().copied()).map(u64::from),
            );
            for column in ratings.facets().iter().chain([ratings.persons()]) {
                print.add(column.codes().iter().map(|&code| u64::from(code)));
            }
            print.add(
                ratings
                    .facets()
                    .iter()
                    .flat_map(|facet| facet.levels())
                    .flat_map(|label| label.bytes().chain([0]))
                    .map(u64::from),
            );
            let stats = record.errors.iter().chain([&record.log_likelihood]).filter_map(|stat| stat.value());
            let numbers = record.values.iter().chain(&record.conditional_variances).copied().chain(stats);
            print.add(
                numbers.chain([0.0, 1.0].map(|category| ratings.scale().score(category))).map(f64::to_bits),
            );
            print.add([u64::from(self.is_ready()), u64::from(self.checks().at_boundary())].into_iter());
            let standard = record.model.anchors.standard();
            let portions = standard.iter().flat_map(|standard| &standard.portions);
            print.add(
                portions
                    .flat_map(|portion| &portion.counts)
                    .map(|&(cell, count)| u64::from(cell) << 32 | u64::from(count)),
            );
            format!("{:016x}", print.0)
        })
    }

    /// The same estimates, for the same ratings with their persons in another order and under other labels.
    ///
    /// # Errors
    /// The ratings have other levels or categories.
    pub fn reordered(&self, ratings: &Ratings) -> Result<Self, FitError> {
        Self::restore(None, Record { ratings: ratings.clone(), ..self.record().clone() })
    }

    fn restore(id: Option<&str>, record: Record) -> Result<Self, FitError> {
        let damaged = |problem| Err(FitError::Damaged { problem });
        record.model.check()?;
        let layout = Layout::new(&record.ratings, &record.model)?;
        let structure = layout.structure();
        let sized = record.values.len() == structure.parameters && record.errors.len() == layout.slots();
        if !sized
            || ![0, structure.raters].contains(&record.conditional_variances.len())
            || structure.cells() == 0
        {
            return damaged("its estimates do not match its ratings");
        }
        let sound = match record.rule {
            None => !record.model.method.is_marginal(),
            Some(Rule::GaussHermite(points)) => (1..=601).contains(&points),
            Some(Rule::Grid(grid)) => {
                let bounded = [grid.reach - 8.0, grid.person_sd, grid.rating_variance / 100.0]
                    .iter()
                    .all(|value| (0.0..=300.0).contains(value));
                let most = record.ratings.by_person().iter().map(<[u32]>::len).max().unwrap_or(0);
                bounded && grid.halvings < 8 && grid.points(most) <= MOST_POINTS
            }
        };
        let (likelihood, covariance) = Default::default();
        let fit = Self(Arc::new(Inner {
            record,
            layout,
            likelihood,
            covariance,
            displacements: OnceLock::new(),
            id: OnceLock::new(),
        }));
        if sound && id.is_none_or(|id| fit.id() == id) {
            Ok(fit)
        } else {
            damaged("its contents do not match its fingerprint")
        }
    }
}

impl Serialize for Fit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved { id: self.id(), record: self.record() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Fit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::<String, Record>::deserialize(deserializer)?;
        Self::restore(Some(&saved.id), saved.record).map_err(serde::de::Error::custom)
    }
}

/// Part of the saved format, so it is ours: the standard hashers may change between releases.
#[derive(Default)]
struct Fingerprint(u64);

impl Fingerprint {
    fn add(&mut self, words: impl Iterator<Item = u64>) {
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        self.0 = words
            .fold(self.0, |state, word| (state.rotate_left(29) ^ word).wrapping_add(1).wrapping_mul(GOLDEN));
    }
}
