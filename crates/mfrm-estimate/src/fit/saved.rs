//! A fit's identity, and its way to and from serde.

use super::{Fit, Inner, Record};
use crate::concave;
use mfrm_design::Ratings;
use mfrm_integrate::{Rule, Tier};
use mfrm_model::{Block, FitError, Layout};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::Arc;

/// No fit needs more nodes than this, so a saved rule that asks for them has been altered.
const MOST_POINTS: usize = 1_000_000;

/// The share by which rounding may change the checksum.
const CHECKSUM_SLACK: f64 = 1e-9;
/// The same for a recomputed log-likelihood. It is far above the error of a search, so that no good file is
/// refused, and far below what parameters in the wrong places would cost.
const LIKELIHOOD_SLACK: f64 = 1e-6;

#[derive(Serialize, Deserialize)]
struct Saved<Id, Body> {
    id: Id,
    record: Body,
    /// Format 1 has none: its parameters are in the record, by position.
    #[serde(default)]
    parameters: Option<Named>,
}

/// The parameters by name, with checks that do not mind a reader who gets a number's last bit wrong.
#[derive(Serialize, Deserialize)]
struct Named {
    blocks: Vec<Block>,
    /// A fingerprint of all that is counted or spelled.
    design: String,
    /// A sum over all that is measured.
    checksum: f64,
}

impl Fit {
    /// A fingerprint of the scores, the design and the estimates, by which a result names its fit.
    pub fn id(&self) -> &str {
        self.0.id.get_or_init(|| self.fingerprint(self.numbers()))
    }

    /// Every estimate and standard error, the log-likelihood and the scale's spacing.
    fn numbers(&self) -> impl Iterator<Item = f64> {
        let record = self.record();
        let stats = record.errors.iter().chain([&record.log_likelihood]).filter_map(|stat| stat.value());
        let numbers = record.values.iter().chain(&record.conditional_variances).copied().chain(stats);
        numbers.chain([0.0, 1.0].map(|category| self.ratings().scale().score(category)))
    }

    /// It does not depend on the order of the parameters.
    fn checksum(&self) -> f64 {
        self.numbers().map(|number| (1.0 + number.abs()).ln() * if number < 0.0 { 2.0 } else { 1.0 }).sum()
    }

    fn fingerprint(&self, numbers: impl Iterator<Item = f64>) -> String {
        let (ratings, mut print) = (self.ratings(), Fingerprint::default());
        print.add(self.method().name().bytes().chain(ratings.categories().iter().copied()).map(u64::from));
        for column in ratings.facets().iter().chain([ratings.persons()]) {
            print.add(column.codes().iter().map(|&code| u64::from(code)));
        }
        let labels = ratings.facets().iter().flat_map(|facet| facet.levels());
        print.add(labels.flat_map(|label| label.bytes().chain([0])).map(u64::from));
        print.add(numbers.map(f64::to_bits));
        print.add([u64::from(self.is_ready()), u64::from(self.checks().at_boundary())].into_iter());
        let portions = self.spec().anchors.standard().into_iter().flat_map(|standard| &standard.portions);
        let counts = portions.flat_map(|portion| &portion.counts);
        print.add(counts.map(|&(cell, count)| u64::from(cell) << 32 | u64::from(count)));
        format!("{:016x}", print.0)
    }

    /// The same estimates, for the same ratings with their persons in another order and under other labels.
    ///
    /// # Errors
    /// The ratings have other levels or categories.
    pub fn reordered(&self, ratings: &Ratings) -> Result<Self, FitError> {
        Self::restore(Record { ratings: ratings.clone(), ..self.record().clone() }, None)
    }

    fn open(Saved { id, mut record, parameters }: Saved<String, Record>) -> Result<Self, FitError> {
        // Format 1 knew only the textbook model.
        record.model.plain |= parameters.is_none();
        let fit = Self::restore(record, parameters.as_ref().map(|named| &named.blocks[..]))?;
        let is_whole = parameters.as_ref().map_or_else(
            || fit.id() == id,
            |named| {
                named.design == fit.fingerprint(std::iter::empty())
                    && (named.checksum - fit.checksum()).abs() <= CHECKSUM_SLACK * named.checksum
            },
        );
        if !is_whole {
            return Err(FitError::Damaged { problem: "its contents do not match its fingerprint" });
        }
        if parameters.is_some() && fit.is_ready() && !fit.has_its_objective() {
            return Err(FitError::Damaged { problem: "its estimates do not give its log-likelihood" });
        }
        fit.0.id.get_or_init(|| id);
        Ok(fit)
    }

    fn has_its_objective(&self) -> bool {
        let found = if self.spec().has_population() {
            self.marginal_objective()
        } else {
            concave::objective(self.estimates())
        };
        let pair = found.zip(self.log_likelihood().value());
        pair.is_some_and(|(found, saved)| (found - saved).abs() <= LIKELIHOOD_SLACK * (100.0 + saved.abs()))
    }

    fn restore(mut record: Record, blocks: Option<&[Block]>) -> Result<Self, FitError> {
        let damaged = |problem| Err(FitError::Damaged { problem });
        record.model.check()?;
        let layout = Layout::new(&record.ratings, record.model.spec())?;
        if let Some(blocks) = blocks {
            (record.values, record.errors) = layout.read_blocks(&record.ratings, blocks).unwrap_or_default();
        }
        let structure = layout.structure();
        let sized = record.values.len() == structure.parameters && record.errors.len() == layout.slots();
        if !sized
            || ![0, structure.raters].contains(&record.conditional_variances.len())
            || structure.cells() == 0
        {
            return damaged("its estimates do not match its ratings");
        }
        let sound = match record.rule {
            None => !layout.spec().has_population(),
            Some(Rule::GaussHermite(points)) => (1..=601).contains(&points),
            Some(Rule::Grid(grid)) => {
                let bounded = [grid.reach - 8.0, grid.person_sd, grid.rating_variance / 100.0]
                    .iter()
                    .all(|value| (0.0..=300.0).contains(value));
                let most = record.ratings.by_person().iter().map(<[u32]>::len).max().unwrap_or(0);
                bounded
                    && grid.halvings < 8
                    && grid.halo_sd.abs() <= 300.0
                    && grid.points(Tier { ratings: most, readings: most.max(1) }) <= MOST_POINTS
            }
        };
        if !sound {
            return damaged("its quadrature rule is none that a fit would use");
        }
        let (likelihood, covariance, displacements, id) = Default::default();
        Ok(Self(Arc::new(Inner { record, layout, likelihood, covariance, displacements, id })))
    }
}

impl Serialize for Fit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = self.record();
        let blocks = self.layout().to_blocks(&record.ratings, &record.values, &record.errors);
        let named = Named { blocks, design: self.fingerprint(std::iter::empty()), checksum: self.checksum() };
        Saved { id: self.id(), record, parameters: Some(named) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Fit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::open(Saved::deserialize(deserializer)?).map_err(serde::de::Error::custom)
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
