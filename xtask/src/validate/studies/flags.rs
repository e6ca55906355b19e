//! The kind `flags`: how often ordinary raters are flagged, and how often unusual ones are found.

use super::{Dataset, Study};
use crate::validate::record::{Record, share_of};
use mfrm::RaterFlags;
use mfrm::inference::{RaterFlag, Resampling};
use mfrm::simulate::RaterStyle;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flags {
    /// By default it is what the program would choose.
    replicates: Option<usize>,
}

impl Study for Flags {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let mut resampling = Resampling::default().seed(dataset.seed);
        resampling.replicates = self.replicates;
        let flags = RaterFlags::new(&dataset.fit(record)?, &resampling)?;
        let of = |style| {
            let rows = flags.rows.iter().zip(&dataset.truth.styles);
            rows.filter(move |(_, own)| **own == style).map(|(row, _)| row)
        };
        record.share("tested", share_of(flags.rows.iter().map(|row| Some(row.is_tested()))));
        record.event("false alarm", of(RaterStyle::Ordinary).any(RaterFlag::is_flagged));
        let mut found = |style: RaterStyle, is_found: fn(&RaterFlag) -> bool| {
            if let Some(share) = share_of(of(style).map(|row| Some(is_found(row)))) {
                record.share(&format!("{} found", style.name()), Some(share));
            }
        };
        found(RaterStyle::Erratic, |row| row.inconsistent);
        found(RaterStyle::Central, |row| row.central);
        found(RaterStyle::Halo, RaterFlag::is_flagged);
        Ok(())
    }
}
