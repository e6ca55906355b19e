//! The options for scoring.

use crate::ScoreError;
use crate::marks::Weights;
use crate::roster::positions;
use mfrm_design::text::nearest;
use mfrm_design::{Disguise, FacetId, Ratings, Scale};
use mfrm_estimate::Model;
use mfrm_model::{Calibration, Standard};
use mfrm_table::{Label, Level};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// A cut that is off the scale by no more than this share of a category is at its end.
const ROUNDING: f64 = 1e-9;

/// What to score, and how. By default: everyone in the fit, with equal weights, 95% limits and no cut.
///
/// ```
/// use mfrm_score::Scoring;
///
/// let fit = mfrm_estimate::Model::shared_raters().fit(&mfrm_simulate::example())?;
/// let scores = Scoring::new().weights([("content", 3.0)]).cut_totals([18.0]).top(10).score(&fit)?;
///
/// // Content counts three times, and the three other criteria once.
/// let first = &scores.persons[0];
/// assert_eq!(first.fair_total, first.fair_average.map(|average| 6.0 * average));
/// # Ok::<(), mfrm_score::ScoreError>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[must_use]
pub struct Scoring {
    /// Give rows for these persons only; everyone's ratings still inform the raters.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ',', value_parser = parse::label))]
    persons: Option<Vec<Label>>,
    /// Accept raters whom the fit does not know, as of average severity.
    #[cfg_attr(feature = "clap", arg(long))]
    pub(crate) new_raters: bool,
    /// The rules for marks.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub rules: Rules,
    #[cfg_attr(feature = "clap", command(flatten))]
    pub(crate) level: Level,
    #[serde(skip)]
    #[cfg_attr(feature = "clap", arg(skip))]
    pub(crate) other: Option<(Ratings, Source)>,
}

/// The rules for marks. Scores keep them, so that they can be made again. [`Scoring`] has a method to set each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Marks", about = None, long_about = None))]
#[non_exhaustive]
pub struct Rules {
    /// Set fair averages against these cuts, in the units of one rating.
    #[serde(alias = "cut")]
    #[cfg_attr(feature = "clap", arg(long = "cut", alias = "cuts", value_name = "X,Y"))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ',', allow_hyphen_values = true))]
    pub cuts: Vec<f64>,
    /// Set fair totals against these cuts; a total is that of one whole reading.
    #[serde(alias = "cut_total")]
    #[cfg_attr(feature = "clap", arg(long = "cut-total", value_name = "X,Y"))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ',', allow_hyphen_values = true))]
    pub cut_totals: Vec<f64>,
    /// The names of the grades, from the lowest up: one more than there are cuts.
    #[cfg_attr(feature = "clap", arg(long, value_name = "F,C,B,A"))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ',', value_parser = parse::label))]
    pub grades: Vec<Label>,
    /// The weights of criteria or tasks, as in content=3,style=1. The rest weigh one.
    #[cfg_attr(feature = "clap", arg(long, value_name = "LEVEL=W,LEVEL=W"))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ',', value_parser = parse::weight))]
    pub weights: Vec<(String, f64)>,
    /// Facets that never change within a person, but are tasks that were dealt and not merit.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub equate: Vec<String>,
    /// Add each person's chance of being among the best N.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub top: Option<usize>,
    /// The difference A - B between two persons' fair averages; there may be several.
    #[serde(alias = "contrast")]
    #[cfg_attr(feature = "clap", arg(long = "contrast", value_name = "A,B", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(value_parser = mfrm_design::text::halves::<Label>))]
    pub contrasts: Vec<[Label; 2]>,
    /// Add a fair average for each criterion, in the table criterion_marks.
    #[cfg_attr(feature = "clap", arg(long))]
    pub by_criterion: bool,
}

/// Whose ratings were scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// The fit's own.
    Fitted,
    /// Others, in place of the fit's own.
    Roster,
    /// Those of late candidates, beside the fit's own.
    Late,
}

impl Source {
    /// The word in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fitted => "fitted",
            Self::Roster => "roster",
            Self::Late => "late",
        }
    }
}

/// The rules, checked against a fit's facets and scale.
pub(crate) struct Checked {
    pub(crate) weights: Weights,
    pub(crate) whole_reading: f64,
    /// As averages, rising.
    pub(crate) cuts: Vec<f64>,
}

/// The persons whom the options name, by their positions in some ratings.
pub(crate) struct Named {
    pub(crate) chosen: Vec<usize>,
    pub(crate) contrasts: Vec<[usize; 2]>,
}

impl Scoring {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The coverage of the limits.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Gives rows for these persons only, in this order. Everyone still counts in the raters, ranks and groups.
    pub fn persons(self, persons: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { persons: Some(persons.into_iter().map(|person| person.as_ref().into()).collect()), ..self }
    }

    /// Sets each fair average against these cuts, which are in the units of one rating.
    pub fn cuts(mut self, cuts: impl IntoIterator<Item = f64>) -> Self {
        self.rules.cuts = cuts.into_iter().collect();
        self
    }

    /// Sets each fair total against these cuts.
    pub fn cut_totals(mut self, totals: impl IntoIterator<Item = f64>) -> Self {
        self.rules.cut_totals = totals.into_iter().collect();
        self
    }

    /// Names the grades, from the lowest up: one more than there are cuts.
    pub fn grades(mut self, grades: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.rules.grades = grades.into_iter().map(|grade| grade.as_ref().into()).collect();
        self
    }

    /// Weights some levels of the facets, each named as `level` or `facet:level`. The rest weigh one.
    pub fn weights(mut self, weights: impl IntoIterator<Item = (impl AsRef<str>, f64)>) -> Self {
        self.rules.weights =
            weights.into_iter().map(|(level, weight)| (level.as_ref().into(), weight)).collect();
        self
    }

    /// Takes a facet that never changes within a person as a task that they were dealt, and not as their merit.
    pub fn equate(mut self, facet: &str) -> Self {
        self.rules.equate.push(facet.into());
        self
    }

    /// Adds each person's chance of being among this many of the best.
    pub fn top(mut self, places: usize) -> Self {
        self.rules.top = Some(places);
        self
    }

    /// Adds the difference between the fair averages of two persons, the first less the second.
    pub fn contrast(mut self, first: &str, second: &str) -> Self {
        self.rules.contrasts.push([first.trim().into(), second.trim().into()]);
        self
    }

    /// Adds a fair average for each level of each facet that changes within a person.
    pub fn by_criterion(mut self) -> Self {
        self.rules.by_criterion = true;
        self
    }

    /// Scores these ratings in place of the fit's own, to the fit's standard.
    ///
    /// A shared fit gives only its calibration: its raters are judged afresh from this roster, even where
    /// their labels are the same, and there may be new ones. Anchored raters keep their anchors.
    pub fn roster(self, ratings: &Ratings) -> Self {
        Self { other: Some((ratings.clone(), Source::Roster)), ..self }
    }

    /// Scores these ratings of new persons, to the fit's standard and with the fit's raters.
    ///
    /// A fair mark depends on no other late person. The posteriors are those of a roster of the fit's
    /// ratings and these together.
    pub fn late(self, ratings: &Ratings) -> Self {
        Self { other: Some((ratings.clone(), Source::Late)), ..self }
    }

    /// Accepts raters whom the fit does not know. Fair marks take each as of average severity.
    pub fn new_raters(self) -> Self {
        Self { new_raters: true, ..self }
    }

    /// The same options for ratings under a disguise.
    pub fn disguised(mut self, disguise: &Disguise) -> Self {
        let contrasted = self.rules.contrasts.iter_mut().flatten();
        contrasted.chain(self.persons.iter_mut().flatten()).for_each(|person| disguise.rename(person));
        self
    }

    /// Checks the options against the ratings and the model of a fit that is yet to be made.
    ///
    /// # Errors
    /// A cut is off the scale, a weight is negative, the grades do not match the cuts, or a level, facet
    /// or person is not there.
    pub fn check(&self, ratings: &Ratings, model: &Model) -> Result<(), ScoreError> {
        self.checked(ratings, model.anchors.standard())?;
        self.named(self.other.as_ref().map_or(ratings, |(other, _)| other)).map(drop)
    }

    pub(crate) fn checked(
        &self,
        fitted: &Ratings,
        standard: Option<&Standard>,
    ) -> Result<Checked, ScoreError> {
        let facets = fitted.facets().iter().map(|facet| (facet.name(), facet.levels()));
        let level = |rating: u32, facet: usize| fitted.facets()[1 + facet].codes()[rating as usize];
        self.rules.checked(facets.clone(), fitted.scale(), standard, |weights| {
            weights.whole_reading(facets.skip(1), fitted.by_person().iter(), level)
        })
    }

    pub(crate) fn checked_against(&self, calibration: &Calibration) -> Result<Checked, ScoreError> {
        let (parameters, own) = (&calibration.predictor.parameters, &calibration.own);
        let facets = parameters.facets.iter().map(|facet| (&facet.name, &facet.levels[..]));
        let level = |(cell, _): (u32, u32), facet: usize| own.cells.levels(cell as usize)[1 + facet];
        self.rules.checked(facets.clone(), &parameters.scale, Some(calibration.standard()), |weights| {
            weights.whole_reading(
                facets.skip(1),
                own.portions.iter().map(|portion| &portion.counts[..]),
                level,
            )
        })
    }

    pub(crate) fn named(&self, scored: &Ratings) -> Result<Named, ScoreError> {
        let rules = &self.rules;
        let everyone = || Ok((0..scored.persons().levels().len()).collect());
        let mut chosen: Vec<usize> =
            self.persons.as_ref().map_or_else(everyone, |labels| find(scored, labels))?;
        if self.persons.is_some() {
            let mut seen = FxHashSet::default();
            chosen.retain(|&person| seen.insert(person));
        }
        let contrasts = find(scored, rules.contrasts.as_flattened())?.as_chunks().0.to_vec();
        if let Some(pair) = rules.contrasts.iter().find(|pair| pair[0] == pair[1]) {
            return Err(ScoreError::SamePerson { person: pair[0].clone() });
        }
        Ok(Named { chosen, contrasts })
    }
}

impl Rules {
    /// The `facets` are the fit's, the raters first, each with its levels.
    fn checked<'a>(
        &self,
        facets: impl Iterator<Item = (&'a Label, &'a [Label])> + Clone,
        scale: &Scale,
        standard: Option<&'a Standard>,
        whole_reading: impl FnOnce(&Weights) -> f64,
    ) -> Result<Checked, ScoreError> {
        let weights = Weights::resolve(&self.weights, facets.clone().skip(1), standard)?;
        let (whole_reading, names) = (whole_reading(&weights), facets.map(|(name, _)| name));
        if whole_reading == 0.0 && !self.weights.is_empty() {
            return Err(ScoreError::NothingWeighted);
        }
        if let Some(facet) = self.equate.iter().find(|name| FacetId::find(names.clone(), name).is_none()) {
            return Err(ScoreError::UnknownFacet {
                facet: facet.as_str().into(),
                known: names.skip(1).cloned().collect(),
            });
        }
        if self.top == Some(0) {
            return Err(ScoreError::NoPlaces);
        }
        Ok(Checked { cuts: self.averages(scale, whole_reading)?, weights, whole_reading })
    }

    /// Every cut as an average, rising.
    fn averages(&self, scale: &Scale, whole_reading: f64) -> Result<Vec<f64>, ScoreError> {
        let (lowest, highest) = (scale.value(0), scale.value(scale.categories() - 1));
        let slack = ROUNDING * scale.spacing();
        let is_off = |average: f64| !(lowest - slack..=highest + slack).contains(&average);
        if let Some(&cut) = self.cuts.iter().find(|&&cut| is_off(cut)) {
            return Err(ScoreError::CutOutOfRange { cut, lowest, highest });
        }
        if let Some(&cut) = self.cut_totals.iter().find(|&&total| is_off(total / whole_reading)) {
            let [lowest, highest] = [lowest, highest].map(|end| mfrm_design::tidy(end * whole_reading));
            return Err(ScoreError::TotalOutOfRange { cut, lowest, highest });
        }
        let mut cuts: Vec<f64> = self.cut_totals.iter().map(|total| total / whole_reading).collect();
        cuts.extend(&self.cuts);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        if !self.grades.is_empty() && self.grades.len() != cuts.len() + 1 {
            return Err(ScoreError::GradeCount { grades: self.grades.len(), cuts: cuts.len() });
        }
        Ok(cuts)
    }
}

/// The position of each of these persons.
fn find(ratings: &Ratings, labels: &[Label]) -> Result<Vec<usize>, ScoreError> {
    if labels.is_empty() {
        return Ok(Vec::new());
    }
    let positions = positions(ratings.persons().levels());
    let persons: Vec<Label> = labels.iter().filter(|label| !positions.contains_key(label)).cloned().collect();
    match persons.first() {
        None => Ok(labels.iter().map(|label| positions[label]).collect()),
        Some(first) => Err(ScoreError::UnknownPersons {
            nearest: nearest(first, ratings.persons().levels()).cloned(),
            persons,
        }),
    }
}

#[cfg(feature = "clap")]
mod parse {
    pub fn label(text: &str) -> Result<mfrm_table::Label, std::convert::Infallible> {
        Ok(text.trim().into())
    }

    pub fn weight(text: &str) -> Result<(String, f64), &'static str> {
        let parse = |(level, weight): (&str, &str)| Some((level.trim().into(), weight.trim().parse().ok()?));
        text.rsplit_once('=')
            .and_then(parse)
            .ok_or("write each level with its weight, as in content=3,style=1.5")
    }
}
