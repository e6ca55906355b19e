//! The MARKS options, shared by `mfrm score` and `mfrm analyze`.

use anyhow::Context;
use mfrm::{Ratings, Scoring};

#[derive(clap::Args)]
#[command(next_help_heading = "Marks", about = None, long_about = None)]
pub struct MarkArgs {
    /// Set fair averages against these cuts, in the units of one rating
    #[arg(long, alias = "cuts", value_name = "X,Y", value_delimiter = ',', allow_hyphen_values = true)]
    cut: Vec<f64>,
    /// Set fair totals against these cuts; a total is that of one whole reading
    #[arg(long, value_name = "X,Y", value_delimiter = ',', allow_hyphen_values = true)]
    cut_total: Vec<f64>,
    /// The names of the grades, from the lowest up: one more than there are cuts
    #[arg(long, value_name = "F,C,B,A", value_delimiter = ',')]
    grades: Vec<String>,
    /// The weights of criteria or tasks, as in content=3,style=1 [default: 1 each]
    #[arg(long, value_name = "LEVEL=W,LEVEL=W", value_delimiter = ',', value_parser = weight)]
    weights: Vec<(String, f64)>,
    /// Facets that never change within a person, but are tasks that were dealt and not merit
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    equate: Vec<String>,
    /// Add each person's chance of being among the best N
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The difference A - B between two persons' fair averages; may be repeated
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    contrast: Vec<String>,
    /// Add a fair average for each criterion, in the table criterion_marks
    #[arg(long)]
    by_criterion: bool,
}

impl MarkArgs {
    /// `scored` are the ratings whose persons the contrasts name.
    pub fn scoring(&self, scored: &Ratings) -> anyhow::Result<Scoring> {
        let mut scoring = Scoring::new()
            .cuts(self.cut.iter().copied())
            .cut_totals(self.cut_total.iter().copied())
            .grades(self.grades.iter().map(|grade| grade.trim()))
            .weights(self.weights.iter().cloned());
        scoring = self.equate.iter().fold(scoring, |scoring, facet| scoring.equate(facet));
        scoring = self.top.into_iter().fold(scoring, Scoring::top);
        for text in &self.contrast {
            let (first, second) = split_pair(text, |label| scored.persons().level(label).is_some())?;
            scoring = scoring.contrast(first, second);
        }
        Ok(if self.by_criterion { scoring.by_criterion() } else { scoring })
    }

    /// The table that CSV prints.
    pub fn main_table(&self) -> &'static str {
        match () {
            () if !self.cut.is_empty() || !self.cut_total.is_empty() => "decisions",
            () if !self.contrast.is_empty() => "contrasts",
            () if self.by_criterion => "criterion_marks",
            () => "persons",
        }
    }
}

/// A label may hold commas itself, as in "Lee, Kim", so the cut is where most of the halves are labels.
pub fn split_pair(text: &str, is_label: impl Fn(&str) -> bool) -> anyhow::Result<(&str, &str)> {
    let cuts = text.match_indices(',').map(|(comma, _)| (&text[..comma], &text[comma + 1..]));
    cuts.min_by_key(|(first, second)| u8::from(!is_label(first.trim())) + u8::from(!is_label(second.trim())))
        .with_context(|| format!("--contrast {text} needs two labels with a comma between them, as in A,B"))
}

fn weight(text: &str) -> Result<(String, f64), &'static str> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(level, weight)| Some((level.trim().into(), weight.trim().parse().ok()?)));
    parsed.ok_or("write each level with its weight, as in content=3,style=1.5")
}
