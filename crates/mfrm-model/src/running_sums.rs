//! Saves each scale as the running sums of its steps, with none for an unused category.

use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::Steps;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub(crate) fn serialize<S: Serializer>(scales: &[Steps], serializer: S) -> Result<S::Ok, S::Error> {
    let sums =
        |steps: &Steps| (0..steps.categories()).map(|category| steps.sum(category)).collect::<Vec<_>>();
    serializer.collect_seq(scales.iter().map(sums))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Steps>, D::Error> {
    let steps = |sums: Vec<Option<f64>>| match sums.len() {
        1..=CATEGORIES => Ok(Steps::from_sums(sums)),
        _ => Err(D::Error::custom("a scale has no categories, or too many")),
    };
    Vec::deserialize(deserializer)?.into_iter().map(steps).collect()
}
