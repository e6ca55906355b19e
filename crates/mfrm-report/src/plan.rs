//! The whole analysis, from ratings to results.

use crate::{Analysis, Comparison, PlanError, Results, Saved, Skipped};
use mfrm_design::{Disguise, FacetId, Ratings};
use mfrm_diagnose::{DiagnoseOptions, Extra, Pool};
use mfrm_estimate::{Fit, FitError, Method, Model};
use mfrm_inference::{Bootstrap, Diagnostics, Dif, DifOptions, Profile, Resampling};
use mfrm_score::{Rules, Scoring};
use mfrm_table::{Cancelled, Level, Observer};
use serde::{Deserialize, Serialize};
use std::error::Error;
use std::fmt::Display;

/// Residuals are correlated between this many items, or else raters.
const CORRELATED: std::ops::RangeInclusive<usize> = 3..=100;
/// Past this many persons, their comparison would be a third of the archive, and is left to a comparison of its own.
const MOST_COMPARED: usize = 20_000;

/// What a whole analysis includes. Start from a model, add what is wanted, then [`run`](Self::run) it.
///
/// It always has the fit with its intervals, scores, diagnostics and rater flags. A shared fit also gets the
/// profile of the raters' SD, and a fixed fit to compare with.
///
/// ```
/// use mfrm_report::Plan;
///
/// let results = Plan::default().cuts([3.0]).run(&mfrm_simulate::example())?;
/// let tables = results.tables();
/// assert_eq!(tables.get("persons").map(|persons| persons.len()), Some(180));
/// # Ok::<(), mfrm_report::PlanError>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Analysis", about = None, long_about = None))]
#[must_use]
pub struct Plan {
    /// Test for differential item functioning by these columns of person attributes.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub dif: Vec<String>,
    /// The item facet, for DIF and correlations of residuals. By default, the partial credit facet or the largest.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACET"))]
    item: Option<String>,
    /// Add bootstrap intervals for the raters of a shared fit.
    #[cfg_attr(feature = "clap", arg(long))]
    bootstrap: bool,
    /// The number of the bootstrap's refits.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", requires = "bootstrap"))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().replicates))]
    replicates: usize,
    /// The seed of the bootstrap and of the rater flags.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().seed))]
    seed: u64,
    /// Replace the identifiers of persons by random numbers in every file, the saved results included.
    #[cfg_attr(feature = "clap", arg(long, alias = "anonymise"))]
    anonymize: bool,
    /// The rules for marks.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub rules: Rules,
    /// The model.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub model: Model,
    #[cfg_attr(feature = "clap", command(flatten))]
    level: Level,
    /// Whom to score. The rules and the level above replace its own.
    #[serde(skip)]
    #[cfg_attr(feature = "clap", arg(skip))]
    scoring: Scoring,
}

/// The parts so far.
struct Run<'a> {
    saved: Vec<Saved>,
    skipped: Vec<(String, String)>,
    observer: &'a Observer,
}

impl Default for Plan {
    fn default() -> Self {
        let (dif, item, bootstrap, anonymize, rules, model, level, scoring) = Default::default();
        let (replicates, seed) = (Bootstrap::DEFAULT_REPLICATES, Resampling::default().seed);
        Self { dif, item, bootstrap, replicates, seed, anonymize, rules, model, level, scoring }
    }
}

impl Plan {
    /// The usual analysis under this model.
    pub fn new(model: Model) -> Self {
        Self { model, ..Self::default() }
    }

    /// The coverage of every interval. The default is 0.95.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Sets each fair average against these cut scores, which are in the file's units.
    pub fn cuts(mut self, cuts: impl IntoIterator<Item = f64>) -> Self {
        self.rules.cuts = cuts.into_iter().collect();
        self
    }

    /// Sets all the options for scoring, the cuts among them. The level stays the plan's.
    pub fn scoring(self, scoring: Scoring) -> Self {
        Self { rules: scoring.rules.clone(), scoring, ..self }
    }

    /// Disguises the ratings before anything is computed. Their order is then random, so what is simulated
    /// differs a little from run to run, whatever the seed.
    pub fn anonymize(self) -> Self {
        Self { anonymize: true, ..self }
    }

    /// Adds bootstrap intervals for the raters, from this many refits.
    pub fn bootstrap(self, replicates: usize) -> Self {
        Self { bootstrap: true, replicates, ..self }
    }

    /// Adds a test of DIF by this factor, and by any others so named.
    pub fn dif(mut self, factor: &str) -> Self {
        self.dif.push(factor.into());
        self
    }

    /// Names the item facet, for DIF and for correlations of residuals. The default is the partial credit
    /// facet, or else the facet with the most levels.
    pub fn item(self, facet: &str) -> Self {
        Self { item: Some(facet.into()), ..self }
    }

    /// The seed of the bootstrap and of the rater flags. The default is 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Runs the analysis. A part that cannot be computed is recorded with its reason, and the rest goes on.
    ///
    /// # Errors
    /// The options for scoring do not suit the ratings, which is found before any work, or the model cannot be fitted.
    pub fn run(&self, ratings: &Ratings) -> Result<Results, PlanError> {
        self.run_observed(ratings, &Observer::default())
    }

    /// As [`run`](Self::run), telling an observer of each part.
    ///
    /// # Errors
    /// As [`run`](Self::run), or the observer cancels.
    pub fn run_observed(&self, ratings: &Ratings, observer: &Observer) -> Result<Results, PlanError> {
        let mut scoring = self.scoring.clone().level(self.level);
        scoring.rules.clone_from(&self.rules);
        scoring.check(ratings, &self.model)?;
        if self.anonymize {
            let disguise = Disguise::of(ratings);
            let mut plan = Self { anonymize: false, ..self.clone() }.scoring(scoring.disguised(&disguise));
            plan.model.anchors.disguise(&disguise, ratings, self.model.partial_credit.as_deref());
            observer.stage("anonymize", None).advance(0).map_err(FitError::from)?;
            return plan.run_observed(&disguise.apply(ratings).ratings, observer);
        }
        let fit = &self.model.fit_observed(ratings, observer)?;
        let saved = self.parts(fit, &scoring, observer).map_err(FitError::from)?;
        Ok(Results::new(saved).expect("each part comes once, and from this fit"))
    }

    fn parts(&self, fit: &Fit, scoring: &Scoring, observer: &Observer) -> Result<Vec<Saved>, Cancelled> {
        let mut run = Run {
            saved: vec![Analysis::new_observed(fit.clone(), self.level, observer)?.into()],
            skipped: Vec::new(),
            observer,
        };
        let has_random_raters = fit.spec().is_random(FacetId::RATER);
        if has_random_raters && fit.model().rater_sd.is_none() {
            run.part("profile", || Profile::with_points_observed(fit, self.level, &[], observer))?;
        }
        if self.bootstrap {
            let refits = || Bootstrap::new_observed(fit, self.replicates, self.seed, observer);
            run.part("bootstrap", || refits().map(|bootstrap| bootstrap.with_level(self.level)))?;
        }
        run.part("scores", || scoring.score_observed(fit, observer))?;
        let resampling = Resampling::default().seed(self.seed);
        run.part("diagnostics", || {
            Diagnostics::new_observed(fit, &self.diagnose_options(fit), &resampling, observer)
        })?;
        if let Some((first, rest)) = self.dif.split_first() {
            let options = rest.iter().fold(DifOptions::new(first), |options, factor| options.factor(factor));
            let options = self.item_of(fit).into_iter().fold(options, |options, item| options.item(item.0));
            run.part("dif", || Dif::new_observed(fit, &options, observer))?;
        }
        if fit.spec().has_population() {
            fit.likelihood().free_workspaces();
        }
        if has_random_raters {
            self.compare(fit, &mut run);
        }
        if !run.skipped.is_empty() {
            run.saved.push(Skipped { parts: run.skipped, fit_id: fit.id().into() }.into());
        }
        observer.check().map(|()| run.saved)
    }

    /// Fits fixed raters to the same ratings, and sets the two fits side by side.
    fn compare(&self, shared: &Fit, run: &mut Run) {
        let mut model = self.model.clone();
        (model.method, model.rater_sd) = (Method::Fixed, None);
        run.observer.stage("comparison", None);
        let compare = || -> Result<[Saved; 2], Box<dyn Error>> {
            let fixed = model.fit_observed(shared.ratings(), run.observer)?;
            let mut comparison = Comparison::new(&fixed, shared)?;
            let own = run
                .saved
                .iter()
                .find_map(|saved| if let Saved::Scores(scores) = saved { Some(scores) } else { None });
            if let Some(own) = own.filter(|own| own.persons.len() <= MOST_COMPARED)
                && let Ok(other) = Scoring::new().level(self.level).score_observed(&fixed, run.observer)
            {
                comparison = comparison.with_scores([&other, own])?;
            }
            let analysis = Analysis::new_observed(fixed, self.level, run.observer)?;
            analysis.fit().likelihood().free_workspaces();
            Ok([analysis.into(), comparison.into()])
        };
        match compare() {
            Ok(both) => run.saved.extend(both),
            Err(error) => run.skipped.push(("comparison".into(), error.to_string())),
        }
    }

    /// The name of the item facet, and its number of levels.
    fn item_of<'a>(&'a self, fit: &'a Fit) -> Option<(&'a str, usize)> {
        let ratings = fit.ratings();
        let facet = match (&self.item, fit.layout().partial_credit()) {
            (Some(name), _) => {
                return Some((
                    name,
                    ratings.find_facet(name).map_or(0, |id| ratings.facet(id).levels().len()),
                ));
            }
            (None, Some(facet)) if facet.0 > 0 => ratings.facet(facet),
            _ => ratings.facets()[1..].iter().rev().max_by_key(|facet| facet.levels().len())?,
        };
        Some((facet.name(), facet.levels().len()))
    }

    fn diagnose_options(&self, fit: &Fit) -> DiagnoseOptions {
        let options = DiagnoseOptions::default().with(Extra::PLOTTED);
        let dependence = [Extra::Q3, Extra::Components];
        match self.item_of(fit) {
            Some((item, levels)) if CORRELATED.contains(&levels) => {
                options.with(dependence).pool(Pool::Item).item(item)
            }
            _ if CORRELATED.contains(&fit.ratings().raters().levels().len()) => {
                options.with(dependence).pool(Pool::Rater)
            }
            _ => options,
        }
    }
}

impl Run<'_> {
    /// Keeps a part, or why it failed.
    fn part<T: Into<Saved>, E: Display>(
        &mut self,
        name: &'static str,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<(), Cancelled> {
        self.observer.stage(name, None).advance(0)?;
        match compute() {
            Ok(part) => self.saved.push(part.into()),
            Err(error) => self.skipped.push((name.into(), error.to_string())),
        }
        Ok(())
    }
}
