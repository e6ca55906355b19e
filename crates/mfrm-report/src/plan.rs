//! The whole analysis, from ratings to results.

use crate::{Analysis, Comparison, PlanError, Results, Saved, Skipped};
use mfrm_design::{Disguise, Ratings};
use mfrm_diagnose::{DiagnoseOptions, Extra, Pool};
use mfrm_estimate::{Fit, Method, Model};
use mfrm_inference::{Bootstrap, Diagnostics, Dif, DifOptions, Profile, Resampling};
use mfrm_score::Scoring;
use mfrm_table::Level;
use std::error::Error;
use std::fmt::Display;

/// Residuals are correlated between this many items, or else raters.
const CORRELATED: std::ops::RangeInclusive<usize> = 3..=100;
/// Past this many persons, their comparison would be a third of the archive, and is left to `mfrm compare`.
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
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Plan {
    model: Model,
    level: Level,
    scoring: Scoring,
    anonymize: bool,
    bootstrap: Option<usize>,
    dif: Vec<String>,
    item: Option<String>,
    resampling: Resampling,
}

/// The parts so far.
struct Run<'a> {
    saved: Vec<Saved>,
    skipped: Vec<(String, String)>,
    progress: &'a (dyn Fn(&str) + Sync),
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
    pub fn cuts(self, cuts: impl IntoIterator<Item = f64>) -> Self {
        Self { scoring: self.scoring.cuts(cuts), ..self }
    }

    /// Sets all the options for scoring, the cuts among them. The level stays the plan's.
    pub fn scoring(self, scoring: Scoring) -> Self {
        Self { scoring, ..self }
    }

    /// Disguises the ratings before anything is computed. Their order is then random, so what is simulated
    /// differs a little from run to run, whatever the seed.
    pub fn anonymize(self) -> Self {
        Self { anonymize: true, ..self }
    }

    /// Adds bootstrap intervals for the raters, from this many refits.
    pub fn bootstrap(self, replicates: usize) -> Self {
        Self { bootstrap: Some(replicates), ..self }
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
    pub fn seed(mut self, seed: u64) -> Self {
        self.resampling.seed = seed;
        self
    }

    /// Runs the analysis. A part that cannot be computed is recorded with its reason, and the rest goes on.
    ///
    /// # Errors
    /// The options for scoring do not suit the ratings, which is found before any work, or the model cannot be fitted.
    pub fn run(&self, ratings: &Ratings) -> Result<Results, PlanError> {
        self.run_with_progress(ratings, &|_| {})
    }

    /// As [`run`](Self::run), calling `progress` with the name of each part as it starts, and at each refit.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_with_progress(
        &self,
        ratings: &Ratings,
        progress: &(dyn Fn(&str) + Sync),
    ) -> Result<Results, PlanError> {
        self.scoring.check(ratings, &self.model)?;
        if self.anonymize {
            let (disguise, mut plan) = (Disguise::of(ratings), Self { anonymize: false, ..self.clone() });
            plan.scoring = plan.scoring.disguised(&disguise);
            plan.model.anchors.disguise(&disguise, ratings, self.model.partial_credit.as_deref());
            return plan.run_with_progress(&disguise.apply(ratings).ratings, progress);
        }
        progress("fit");
        let fit = &self.model.fit(ratings)?;
        let mut run =
            Run { saved: vec![Analysis::new(fit.clone(), self.level).into()], skipped: Vec::new(), progress };
        let is_shared = fit.method() == Method::Shared;
        if is_shared && fit.model().rater_sd.is_none() {
            run.part("profile", || Profile::new(fit, self.level));
        }
        if let Some(replicates) = self.bootstrap {
            let refits = || {
                Bootstrap::run_with_progress(fit, self.resampling.seed, replicates, &|| progress("bootstrap"))
            };
            run.part("bootstrap", || refits().map(|bootstrap| bootstrap.with_level(self.level)));
        }
        run.part("scores", || self.scoring.clone().level(self.level).score(fit));
        run.part("diagnostics", || Diagnostics::new(fit, &self.diagnose_options(fit), &self.resampling));
        if let Some((first, rest)) = self.dif.split_first() {
            let options = rest.iter().fold(DifOptions::new(first), |options, factor| options.factor(factor));
            let options = self.item_of(fit).into_iter().fold(options, |options, item| options.item(item.0));
            run.part("dif", || Dif::new(fit, &options));
        }
        if fit.method().is_marginal() {
            fit.likelihood().free_workspaces();
        }
        if is_shared {
            self.compare(fit, &mut run);
        }
        if !run.skipped.is_empty() {
            run.saved.push(Skipped { parts: run.skipped, fit_id: fit.id().into() }.into());
        }
        Ok(Results::new(run.saved).expect("each part comes once, and from this fit"))
    }

    /// Fits fixed raters to the same ratings, and sets the two fits side by side.
    fn compare(&self, shared: &Fit, run: &mut Run) {
        let mut model = self.model.clone();
        (model.method, model.rater_sd) = (Method::Fixed, None);
        (run.progress)("comparison");
        let compare = || -> Result<[Saved; 2], Box<dyn Error>> {
            let fixed = model.fit(shared.ratings())?;
            let mut comparison = Comparison::new(&fixed, shared)?;
            let own = run
                .saved
                .iter()
                .find_map(|saved| if let Saved::Scores(scores) = saved { Some(scores) } else { None });
            if let Some(own) = own.filter(|own| own.persons.len() <= MOST_COMPARED)
                && let Ok(other) = Scoring::new().level(self.level).score(&fixed)
            {
                comparison = comparison.with_scores([&other, own])?;
            }
            let analysis = Analysis::new(fixed, self.level);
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
    fn part<T: Into<Saved>, E: Display>(&mut self, name: &str, compute: impl FnOnce() -> Result<T, E>) {
        (self.progress)(name);
        match compute() {
            Ok(part) => self.saved.push(part.into()),
            Err(error) => self.skipped.push((name.into(), error.to_string())),
        }
    }
}
