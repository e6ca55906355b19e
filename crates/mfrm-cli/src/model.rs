//! The MODEL options.

use crate::data::choice;
use mfrm::{Level, Method, Model};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Model", about = None, long_about = None)]
pub struct ModelArgs {
    /// How persons and raters are treated
    #[arg(long, default_value = "shared", value_parser = choice(&[("shared", Method::Shared), ("fixed", Method::Fixed), ("pairwise", Method::Pairwise), ("joint", Method::Joint)]))]
    method: Method,
    /// Give each level of this facet its own steps [default: one rating scale]
    #[arg(long, value_name = "FACET")]
    partial_credit: Option<String>,
    /// Estimate an effect for each pair of levels of two facets
    #[arg(long, value_name = "A:B", value_parser = pair)]
    interaction: Option<[String; 2]>,
    /// Hold levels and steps at the values in a saved fit, or in a CSV shaped like the measures or steps table; may be repeated
    #[arg(long, value_name = "FILE")]
    anchors: Vec<PathBuf>,
    /// The known SD of the raters; 0 is allowed [default: estimated]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    rater_sd: Option<f64>,
    /// The known SD of ability [default: estimated]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    person_sd: Option<f64>,
    /// Limit the search for the variance of ability
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    person_variance_max: Option<f64>,
    /// In a joint fit, the one facet that does not sum to zero [default: the persons]
    #[arg(long, value_name = "FACET", alias = "uncentered")]
    uncentred: Option<String>,
    /// Link subsets that share no person by assuming one population of ability
    #[arg(long)]
    allow_disconnected: bool,
    /// Integrate with a fixed rule of N points, checked at 2N+1 [default: an automatic grid]
    #[arg(long, value_name = "N")]
    gauss_hermite: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct LevelArgs {
    /// The coverage of intervals
    #[arg(long, default_value = "0.95", value_parser = level, allow_negative_numbers = true)]
    pub level: Level,
}

impl ModelArgs {
    /// The model, with its options checked before any ratings are read.
    pub fn model(&self) -> mfrm::Result<Model> {
        let mut model = Model::new(self.method);
        model.partial_credit.clone_from(&self.partial_credit);
        model.interaction.clone_from(&self.interaction);
        model.uncentred.clone_from(&self.uncentred);
        model.rater_sd = self.rater_sd;
        model.person_sd = self.person_sd;
        model.person_variance_max = self.person_variance_max;
        model.allow_disconnected = self.allow_disconnected;
        model.gauss_hermite = self.gauss_hermite;
        model.check()?;
        for path in &self.anchors {
            model.anchors.merge(mfrm::read_anchors(path)?);
        }
        Ok(model)
    }
}

fn pair(text: &str) -> Result<[String; 2], &'static str> {
    text.split_once(':')
        .map(|(first, second)| [first.into(), second.into()])
        .ok_or("write two facets, as in item:rater")
}

pub fn level(text: &str) -> anyhow::Result<Level> {
    Ok(Level::new(text.parse()?)?)
}
