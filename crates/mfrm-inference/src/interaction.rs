//! Whether two facets interact: the Wald test of all the terms, and a test of each.

use crate::family::{adjust, is_significant};
use mfrm_design::FacetId;
use mfrm_estimate::{Abilities, Fit, InteractionEffect, Target};
use mfrm_kernel::distributions::{chi_square_tail, f_tail, t_two_sided};
use mfrm_linalg::dot;
use mfrm_table::{Cancelled, Label, Limit, Observer, Reason, Stage, Stat, Table, Tables, note};
use serde::{Deserialize, Serialize};

/// Every pair of levels needs this many effective persons, and two more than the test's degrees of freedom.
const FEWEST_PERSONS: usize = 30;
/// Equal weights must give a whole number of effective persons, whatever the rounding.
const SLACK: f64 = 1.5e-8;

/// The test that every term of a fit's interaction is zero.
///
/// With `q` free terms, `wald` is `b' Cov(b)⁻¹ b`. A pairwise fit estimates that covariance from its
/// persons, so with `n` effective persons in the thinnest pair of levels, Hotelling's
/// `wald (n - q) / (q (n - 1))` is referred to F on `q` and `n - q` degrees of freedom. A marginal fit's
/// covariance is from the model, so `wald / q` is referred to F on `q` and infinitely many.
///
/// No p-value is given unless `n` is at least 30 and `q + 2`, nor for a joint fit, whose estimates spread too wide.
///
/// ```
/// use mfrm_estimate::Model;
/// use mfrm_inference::InteractionTest;
/// use mfrm_simulate::Simulation;
///
/// let ratings = Simulation { interaction: 1.5, ..Simulation::default() }.generate(1)?.ratings;
/// let fit = Model::pairwise().interaction("criterion", "rater").fit(&ratings)?;
/// let test = InteractionTest::of(&fit).expect("the model has an interaction");
/// assert!(test.df == 10 && test.cells[0].significant == Some(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InteractionTest {
    /// The number of free terms.
    pub df: usize,
    /// The Wald statistic.
    pub wald: Stat,
    /// The F statistic.
    pub f: Stat,
    /// Its denominator degrees of freedom.
    pub df2: Limit,
    /// The p-value.
    pub p: Stat,
    /// The effective persons of the thinnest pair of levels, rounded down.
    pub min_effective_persons: usize,
    /// How many the p-values need.
    pub minimum_required: usize,
    /// The test of each term, in the order of [`Fit::interactions`].
    pub cells: Vec<InteractionCell>,
}

/// The test of one pair of levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InteractionCell {
    /// The level of the first facet.
    pub first: Label,
    /// The level of the second facet.
    pub second: Label,
    /// The persons who inform the fit and have a rating here.
    pub persons: usize,
    /// `(sum w)² / sum w²`, for each such person's number of ratings here, `w`.
    pub effective_persons: f64,
    /// The estimate over its standard error.
    pub t: Stat,
    /// The two-sided p-value.
    pub p: Stat,
    /// The same after Holm's adjustment over all the pairs.
    pub p_adjusted: Stat,
    /// Whether that is below 0.05.
    pub significant: Option<bool>,
}

/// The persons of one pair of levels.
#[derive(Clone, Copy, Default)]
struct Support {
    persons: usize,
    ratings: f64,
    squares: f64,
}

impl InteractionTest {
    /// The test, if the fit has an interaction.
    pub fn of(fit: &Fit) -> Option<Self> {
        Self::of_observed(fit, &Observer::default()).expect("nobody else holds this observer")
    }

    /// As [`of`](Self::of), telling `observer` of the stage `interaction`.
    ///
    /// # Errors
    /// The observer cancels it.
    pub fn of_observed(fit: &Fit, observer: &Observer) -> Result<Option<Self>, Cancelled> {
        let Some(facets) = fit.layout().interaction() else { return Ok(None) };
        // The persons, the terms' covariance, and its factor.
        let stage = observer.stage("interaction", Some(3));
        let (effects, support) = (fit.interactions(), support(fit, facets));
        let estimated = effects.iter().zip(&support).filter(|(effect, _)| effect.estimate.value().is_some());
        let persons = estimated.map(|(_, support)| (support.effective() + SLACK) as usize).min().unwrap_or(0);
        stage.advance(1)?;
        let free = free_terms(fit, facets);
        let (df, needed, wald) = (free.len(), FEWEST_PERSONS.max(free.len() + 2), wald(fit, &free, &stage)?);
        // The size of the sample behind the covariance.
        let sample = match fit.spec().abilities {
            Abilities::Fitted => Err(Reason::NotCalibrated),
            _ if persons < needed => {
                Err(Reason::TooFewEffectivePersons { found: persons as u32, needed: needed as u32 })
            }
            Abilities::ConditionedOut => Ok(persons as f64),
            Abilities::Population => Ok(f64::INFINITY),
        };
        let q = df as f64;
        let test = wald.result().and_then(|wald| {
            Ok(match sample? {
                f64::INFINITY => (wald / q, chi_square_tail(wald, q)),
                n => {
                    let f = wald * (n - q) / (q * (n - 1.0));
                    (f, f_tail(f, q, n - q))
                }
            })
        });
        Ok(Some(Self {
            df,
            wald,
            f: test.map(|test| test.0).into(),
            df2: sample.map_or_else(Limit::from, |n| Limit::new(n - q)),
            p: test.map(|test| test.1).into(),
            min_effective_persons: persons,
            minimum_required: needed,
            cells: cells(effects, &support, sample),
        }))
    }

    /// Adds the tests to the fit's `interactions` table, and the table `interaction_test` after it.
    pub fn add_to(&self, tables: &mut Tables) {
        if let Some(effects) = tables.get("interactions").filter(|table| table.len() == self.cells.len()) {
            let table = effects
                .clone()
                .extend(&self.cells)
                .column("persons", |cell| cell.persons)
                .column("effective_persons", |cell| cell.effective_persons)
                .column("t", |cell| cell.t)
                .column("p", |cell| cell.p)
                .column("p_adjusted", |cell| cell.p_adjusted)
                .column("significant", |cell| cell.significant);
            tables.insert(table.finish());
        }
        let rows = [self];
        let test = Table::of("interaction_test", &rows)
            .column("df", |test| test.df)
            .column("wald", |test| test.wald)
            .column("f", |test| test.f)
            .column("df2", |test| test.df2)
            .column("p", |test| test.p)
            .column("min_effective_persons", |test| test.min_effective_persons)
            .column("minimum_required", |test| test.minimum_required);
        tables.insert(test.finish());
        match self.p.reason() {
            Some(Reason::NotCalibrated) => tables.note(note!(Advice, "interaction_not_calibrated", "A joint fit gives no p-values for an interaction, because its estimates spread too wide; test it with `method = pairwise` or fixed.")),
            Some(Reason::TooFewEffectivePersons { found, needed }) if found as usize == self.min_effective_persons => {
                tables.note(note!(Remark, "interaction_too_thin", "The interaction has no p-values: every pair of levels needs {needed} effective persons, and the thinnest has {found}.", needed, found));
            }
            _ => {}
        }
    }
}

impl Support {
    fn effective(&self) -> f64 {
        if self.persons == 0 { 0.0 } else { self.ratings * self.ratings / self.squares }
    }
}

fn support(fit: &Fit, [first, second]: [FacetId; 2]) -> Vec<Support> {
    let (layout, ratings) = (fit.layout(), fit.ratings());
    let firsts = layout.levels(first).len();
    let mut support = vec![Support::default(); firsts * layout.levels(second).len()];
    let mut pairs = Vec::new();
    for person in (0..ratings.persons().levels().len()).filter(|&person| layout.counts(person)) {
        let levels = layout.ratings_of(ratings, person).map(|(cell, _)| layout.cell_levels(cell as usize));
        pairs.clear();
        pairs.extend(levels.map(|levels| levels[first.0] as usize + firsts * levels[second.0] as usize));
        pairs.sort_unstable();
        for same in pairs.chunk_by(|a, b| a == b) {
            let (support, count) = (&mut support[same[0]], same.len() as f64);
            support.persons += 1;
            support.ratings += count;
            support.squares += count * count;
        }
    }
    support
}

/// The terms sum to zero both ways, so those of each facet's first level follow from the rest.
fn free_terms(fit: &Fit, facets: [FacetId; 2]) -> Vec<Target> {
    let [firsts, seconds] = facets.map(|facet| fit.layout().active_levels(facet).skip(1));
    seconds.flat_map(|second| firsts.clone().map(move |first| Target::Interaction(first, second))).collect()
}

fn wald(fit: &Fit, terms: &[Target], stage: &Stage) -> Result<Stat, Cancelled> {
    let gather = || {
        terms.first().ok_or(Reason::NotApplicable)?;
        let sums = terms.iter().map(|&term| fit.layout().combination(term)).collect::<Result<Vec<_>, _>>()?;
        let estimates =
            terms.iter().map(|&term| fit.estimate_of(term).result()).collect::<Result<Vec<_>, _>>()?;
        Ok((estimates, fit.covariance()?.matrix(&sums)))
    };
    let gathered = gather();
    stage.advance(1)?;
    let statistic = gathered.and_then(|(estimates, covariance)| {
        let factor = covariance.into_cholesky().map_err(|_| Reason::NotIdentified)?;
        Ok(dot(&factor.solve(&estimates), &estimates))
    });
    stage.advance(1).map(|()| statistic.into())
}

fn cells(
    effects: Vec<InteractionEffect>,
    support: &[Support],
    sample: Result<f64, Reason>,
) -> Vec<InteractionCell> {
    let ratios: Vec<Stat> =
        effects.iter().map(|effect| effect.estimate.zip(effect.se, |estimate, se| estimate / se)).collect();
    let p_values: Vec<Stat> = ratios
        .iter()
        .map(|t| t.zip(Stat::from(sample.map(|n| n.min(f64::MAX))), |t, n| t_two_sided(t, n - 1.0)))
        .collect();
    let adjusted = adjust(&p_values);
    let cell = |(position, effect): (usize, InteractionEffect)| InteractionCell {
        first: effect.first,
        second: effect.second,
        persons: support[position].persons,
        effective_persons: support[position].effective(),
        t: ratios[position],
        p: p_values[position],
        p_adjusted: adjusted[position],
        significant: is_significant(adjusted[position]),
    };
    effects.into_iter().enumerate().map(cell).collect()
}
