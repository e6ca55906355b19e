//! The kind `diagnostics`: where the tables of residuals centre, and how often their screens and tests go off.

use super::{Dataset, Study};
use crate::validate::record::{Record, mean, share_of};
use mfrm::diagnose::{Extra, Pool};
use mfrm::inference::Resampling;
use mfrm::{Bias, DiagnoseOptions, Diagnosis, Diagnostics, Fit, Stat};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tables {
    /// The size of the simulation behind the tests of residuals, if they are wanted.
    replicates: Option<usize>,
}

impl Study for Tables {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let fit = dataset.fit(record)?;
        let options = DiagnoseOptions::default().with([Extra::Dimensionality]);
        let diagnosis = Diagnosis::new(&fit, &options.clone().split("criterion", &["C1", "C2"]))?;
        centres(&diagnosis, dataset, record);
        record.event("criteria differ", diagnosis.dimensionality.and_then(|own| own.is_multidimensional()));
        let by_raters = Diagnosis::new(&fit, &options.clone().split("rater", &["R1", "R3", "R5"]))?;
        record.event("raters differ", by_raters.dimensionality.and_then(|own| own.is_multidimensional()));
        for other in ["criterion", "group", "person"] {
            record.share(&format!("bias by {other}"), past_two(&fit, other)?);
        }
        if let Some(replicates) = self.replicates {
            let resampling = Resampling::default().seed(dataset.seed).replicates(replicates);
            let found =
                Diagnostics::new(&fit, &options.with([Extra::ItemTrait]).pool(Pool::Item), &resampling)?;
            for (name, test) in [("item trait", found.item_trait), ("first component", found.first_component)]
            {
                record.event(name, test.and_then(|test| test.p.value()).map(|p| p <= 0.05));
            }
        }
        Ok(())
    }
}

fn centres(diagnosis: &Diagnosis, dataset: &Dataset, record: &mut Record) {
    let rows = |facet: &'static str| diagnosis.fit.iter().filter(move |row| &*row.facet == facet);
    record.number("infit", mean(rows("rater").filter_map(|row| row.squares.infit.value())));
    record.number("outfit", mean(rows("rater").filter_map(|row| row.squares.outfit.value())));
    let measures: Option<Vec<f64>> = rows("person").map(|row| row.estimate.and_then(Stat::value)).collect();
    let truth = measures.and_then(|measures| squared_correlation(&measures, &dataset.truth.abilities));
    let reliability = diagnosis.separation.last().and_then(|persons| persons.reliability.value());
    record.number("reliability", reliability);
    record.number("reliability excess", reliability.zip(truth).map(|(claimed, truth)| claimed - truth));
    let panel = &diagnosis.agreement[0];
    record.number("agreement excess", panel.share(panel.exact as f64 - panel.expected).value());
    let top =
        diagnosis.categories.last().map(|top| top.average_measure.zip(top.expected_measure, |a, b| a - b));
    record.number("top measure excess", top.and_then(Stat::value));
}

fn squared_correlation(first: &[f64], second: &[f64]) -> Option<f64> {
    let covariance = |a: &[f64], b: &[f64]| {
        Some(mean(a.iter().zip(b).map(|(a, b)| a * b))? - mean(a.iter().copied())? * mean(b.iter().copied())?)
    };
    Some(covariance(first, second)?.powi(2) / (covariance(first, first)? * covariance(second, second)?))
}

/// The share of the raters' bias terms whose t is over 2 in size.
fn past_two(fit: &Fit, other: &str) -> anyhow::Result<Option<f64>> {
    let terms = Bias::new(fit, "rater", other)?.terms;
    Ok(share_of(terms.iter().map(|term| term.t().value().map(|t| t.abs() > 2.0))))
}
