//! What a fit expects of each rating. Every other table is built on this.

use crate::halo::{Halo, InReading, known_share};
use crate::selection::Selection;
use crate::{Basis, DiagnoseError, RatingStatus};
use mfrm_design::FacetId;
use mfrm_estimate::{Fit, Target};
use mfrm_kernel::Steps;
use mfrm_score::{Estimator, FairAverages, Item, Measures, PredictedRating, Predictive, locate};
use mfrm_table::{Observer, Reason, Stat};

/// The expectation and variance of every rating of a fit, with the measures of its persons.
///
/// Ratings and persons are counted from 0, in the order of the fit's ratings.
#[derive(Debug)]
pub struct Residuals {
    fit: Fit,
    basis: Basis,
    source: Source,
    fair: FairAverages,
    mean_ability: Stat,
    scales: Vec<Steps>,
    offsets: Vec<f64>,
    /// The measure of each scale's partial credit level, which its steps include.
    locations: Vec<f64>,
    /// Of each person; NaN without a measure.
    abilities: Vec<Ability>,
    /// Of each rating, in categories: the mean, the variance and the fourth central moment. Zeros where there are none.
    moments: Vec<[f64; 3]>,
    halo: Halo,
    /// Of each rating. It is empty without halo.
    readings: Vec<InReading>,
    df_per_rating: f64,
}

#[derive(Debug)]
enum Source {
    Predictive(Predictive),
    Point(Measures),
}

#[derive(Clone, Copy, Debug)]
struct Ability {
    measure: f64,
    variance: f64,
    extreme: bool,
}

/// A rating that has a residual. Its numbers are in categories.
#[derive(Clone, Copy)]
pub(crate) struct Response {
    pub(crate) rating: usize,
    pub(crate) person: usize,
    pub(crate) cell: usize,
    pub(crate) category: usize,
    pub(crate) expected: f64,
    pub(crate) variance: f64,
    pub(crate) fourth_moment: f64,
}

impl Residuals {
    /// Measures the persons, and works out what is expected of each rating.
    ///
    /// # Errors
    /// The fit is not ready.
    pub fn new(fit: &Fit) -> Result<Self, DiagnoseError> {
        Self::new_observed(fit, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the measuring.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(fit: &Fit, observer: &Observer) -> Result<Self, DiagnoseError> {
        let basis = Basis::of(fit.spec());
        let source = match basis {
            Basis::Predictive => Source::Predictive(mfrm_score::predictive_observed(fit, observer)?),
            _ => Source::Point(mfrm_score::measures_observed(fit, observer)?),
        };
        observer.check()?;
        let ability = |person| match source.measures().of(person) {
            Ok(found) => {
                Ability { measure: found.estimate, variance: found.sd * found.sd, extreme: found.extreme }
            }
            Err(_) => Ability { measure: f64::NAN, variance: 0.0, extreme: false },
        };
        let scales = fit.scales();
        let location = |scale| fit.estimate_of(Target::Level(fit.layout().partial_credit()?, scale)).value();
        let mut residuals = Self {
            fit: fit.clone(),
            basis,
            abilities: (0..fit.ratings().persons().levels().len()).map(ability).collect(),
            fair: FairAverages::new(fit),
            mean_ability: source.measures().mean_ability(),
            source,
            locations: (0..scales.len()).map(|scale| location(scale).unwrap_or(0.0)).collect(),
            scales,
            offsets: fit.offsets(),
            moments: Vec::new(),
            halo: Halo::of(fit),
            readings: Vec::new(),
            df_per_rating: 1.0,
        };
        let mut scratch = vec![0.0; fit.ratings().scale().categories()];
        let moments = |rating| residuals.distribution(rating, &mut scratch).map_or([0.0; 3], central_moments);
        residuals.moments = (0..fit.ratings().len()).map(moments).collect();
        if residuals.halo.exists() {
            residuals.readings = residuals.in_readings();
        }
        if basis == Basis::Pairwise {
            let counted = residuals.counted(&Selection::default()).count() as f64;
            let persons =
                residuals.abilities.iter().filter(|own| own.measure.is_finite() && !own.extreme).count();
            residuals.df_per_rating = 1.0 - (persons + fit.layout().free_parameters()?) as f64 / counted;
        }
        Ok(residuals)
    }

    /// The fit.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// What the ratings are compared with.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// A rating less its expectation, in SDs.
    ///
    /// # Errors
    /// Why it has no residual, or the fit has no such rating.
    #[inline]
    pub fn standardized(&self, rating: usize) -> Result<f64, Reason> {
        self.moments.get(rating).ok_or(Reason::NoRatings)?;
        self.response(rating).map(|response| response.standardized())
    }

    /// What became of a scored rating.
    #[inline]
    pub(crate) fn status(&self, rating: usize) -> RatingStatus {
        match self.fit.layout().cell_of(rating) {
            _ if self.moments[rating][1] > 0.0 => RatingStatus::AvailableConditional,
            Some(_) => RatingStatus::Unavailable,
            None => RatingStatus::LeftOut,
        }
    }

    /// A person's measure in logits, by the fit's method, if their ratings give one.
    #[inline]
    pub fn measure(&self, person: usize) -> Option<f64> {
        Some(self.abilities.get(person)?.measure).filter(|measure| measure.is_finite())
    }

    /// Whether all a person's scores are at one end of the scale.
    #[inline]
    pub(crate) fn is_extreme(&self, person: usize) -> bool {
        self.abilities[person].extreme
    }

    #[inline]
    pub(crate) fn response(&self, rating: usize) -> Result<Response, Reason> {
        let (ratings, [expected, variance, fourth_moment]) = (self.fit.ratings(), self.moments[rating]);
        let cell = self
            .fit
            .layout()
            .cell_of(rating)
            .filter(|_| variance > 0.0)
            .ok_or_else(|| self.reason(rating))?;
        let (person, category) =
            (ratings.persons().codes()[rating] as usize, ratings.categories()[rating].into());
        Ok(Response { rating, person, cell, category, expected, variance, fourth_moment })
    }

    #[inline]
    pub(crate) fn of_person(&self, person: usize) -> impl Iterator<Item = Response> {
        self.fit
            .ratings()
            .by_person()
            .of(person)
            .iter()
            .filter_map(|&rating| self.response(rating as usize).ok())
    }

    #[inline]
    pub(crate) fn chosen(&self, selection: &Selection) -> impl Iterator<Item = Response> {
        selection.of(self.fit.ratings()).filter_map(|rating| self.response(rating).ok())
    }

    /// The chosen ratings of the persons who [count](Self::counts).
    #[inline]
    pub(crate) fn counted(&self, selection: &Selection) -> impl Iterator<Item = Response> {
        self.chosen(selection).filter(|response| self.counts(response.person))
    }

    /// Without a population, an extreme person's measure is a convention, so their residuals say nothing of others.
    #[inline]
    pub(crate) fn counts(&self, person: usize) -> bool {
        self.basis == Basis::Predictive || !self.is_extreme(person)
    }

    /// `scratch` has room for every category.
    #[inline]
    pub(crate) fn probabilities<'a>(&'a self, response: &Response, scratch: &'a mut [f64]) -> &'a [f64] {
        self.distribution(response.rating, scratch).expect("a response has a distribution")
    }

    /// Ability less every measure of the cell.
    #[inline]
    pub(crate) fn predictor(&self, response: &Response) -> f64 {
        // Persons have residuals without measures only when they do not vary, and so are all at the mean.
        self.measure(response.person).or(self.mean_ability.value()).unwrap_or(f64::NAN)
            - self.offsets[response.cell]
            - self.locations[self.scale_of(response.cell)]
    }

    /// On the predictive basis, a probability `p` moves by about `p (k - mean)` times this with one posterior SD
    /// of ability. That ties a person's ratings together. It is zero on the other bases, which hold ability fixed.
    #[inline]
    pub(crate) fn shared_uncertainty(&self, response: &Response) -> f64 {
        if self.basis != Basis::Predictive {
            return 0.0;
        }
        let uncertainty = self.error_variance(response.person);
        match self.readings.get(response.rating) {
            // What a reading's scores do not put down to ability, they put down to its halo.
            Some(own) => uncertainty.sqrt() * self.halo.kept(own.whole) * own.own / response.variance,
            None => uncertainty.sqrt() * known_share(response.variance, uncertainty),
        }
    }

    pub(crate) fn halo(&self) -> Halo {
        self.halo
    }

    /// What halo adds to the error variance of a shift that is common to these ratings, each with a residual.
    pub(crate) fn halo_error(&self, ratings: impl Iterator<Item = usize>) -> f64 {
        if !self.halo.exists() {
            return 0.0;
        }
        let (persons, raters) = (self.fit.ratings().persons().codes(), self.fit.ratings().raters().codes());
        let mut members: Vec<_> = ratings.map(|rating| ((persons[rating], raters[rating]), rating)).collect();
        members.sort_unstable();
        let (mut known, mut lost) = (0.0, 0.0);
        for reading in members.chunk_by(|a, b| a.0 == b.0) {
            let own: f64 = reading.iter().map(|&(_, rating)| self.readings[rating].own).sum();
            known += own;
            lost += own * own * self.halo.variance * self.halo.kept(self.readings[reading[0].1].whole);
        }
        (known - lost).recip() - known.recip()
    }

    /// The share of a rating's squared residual that is left after its reading's halo is estimated.
    #[inline]
    pub(crate) fn left_by_halo(&self, response: &Response) -> f64 {
        self.readings.get(response.rating).map_or(1.0, |own| own.left)
    }

    /// The response as it would be expected of a new reading, whose halo is not known.
    #[inline]
    pub(crate) fn before_halo(&self, response: Response) -> Response {
        self.readings.get(response.rating).map_or(response, |own| Response {
            expected: response.expected - own.own * own.halo,
            variance: response.variance
                + own.own.powi(2) * self.halo.variance * (1.0 - self.halo.kept(own.whole)),
            ..response
        })
    }

    fn in_readings(&self) -> Vec<InReading> {
        let (mut found, mut own) = (vec![InReading::default(); self.moments.len()], Vec::new());
        let (raters, mut rated) = (self.fit.ratings().raters().codes(), Vec::new());
        for person in 0..self.abilities.len() {
            own.clear();
            own.extend(self.of_person(person));
            own.sort_by_key(|response| raters[response.rating]);
            rated.clear();
            rated.extend(
                own.iter().map(|response| (raters[response.rating], response.variance, InReading::default())),
            );
            self.halo.apportion(&mut rated, self.error_variance(person));
            own.iter().zip(&rated).for_each(|(response, rated)| found[response.rating] = rated.2);
            for reading in own.chunk_by(|a, b| raters[a.rating] == raters[b.rating]) {
                let halo = self.halo.variance * reading.iter().map(Response::residual).sum::<f64>();
                reading.iter().for_each(|response| found[response.rating].halo = halo);
            }
        }
        found
    }

    #[inline]
    pub(crate) fn error_variance(&self, person: usize) -> f64 {
        self.abilities[person].variance
    }

    /// The estimate, its error and the fair average.
    pub(crate) fn person_measure(&self, person: usize) -> [Stat; 3] {
        let found = self.source.measures().of(person);
        let estimate = Stat::from(found.map(|found| found.estimate));
        [estimate, found.map(|found| found.sd).into(), estimate.map(|ability| self.fair.of_person(ability))]
    }

    /// As [`person_measure`](Self::person_measure).
    pub(crate) fn level_measure(&self, facet: FacetId, level: usize) -> [Stat; 3] {
        let estimate = self.fit.estimate_of(Target::Level(facet, level));
        let fair =
            || self.fair.of_level(facet, level, estimate.result()?, self.mean_ability.result()?).result();
        [estimate, self.fit.standard_error(Target::Level(facet, level)), fair().into()]
    }

    /// A rating's numerical checks, on the predictive basis.
    pub(crate) fn predicted(&self, rating: usize) -> Option<PredictedRating<'_>> {
        if let Source::Predictive(predictive) = &self.source { predictive.of(rating).ok() } else { None }
    }

    /// Warm's estimate and its standard error from some cells and categories, unless their total is extreme.
    pub(crate) fn warm_estimate(&self, rated: &[(u32, u8)]) -> Option<(f64, f64)> {
        let item = |&(cell, _): &(u32, u8)| Item {
            steps: self.steps(cell as usize),
            offset: self.offset(cell as usize),
            count: 1.0,
        };
        let total = rated.iter().map(|&(_, category)| f64::from(category)).sum();
        let found = locate(Estimator::Warm, &rated.iter().map(item).collect::<Vec<_>>(), total)?;
        (!found.extreme).then_some((found.estimate, found.se))
    }

    pub(crate) fn df_per_rating(&self) -> f64 {
        self.df_per_rating
    }

    pub(crate) fn cells(&self) -> usize {
        self.offsets.len()
    }

    pub(crate) fn scales(&self) -> &[Steps] {
        &self.scales
    }

    #[inline]
    pub(crate) fn steps(&self, cell: usize) -> &Steps {
        &self.scales[self.scale_of(cell)]
    }

    #[inline]
    pub(crate) fn offset(&self, cell: usize) -> f64 {
        self.offsets[cell]
    }

    pub(crate) fn location(&self, scale: usize) -> f64 {
        self.locations[scale]
    }

    #[inline]
    fn scale_of(&self, cell: usize) -> usize {
        self.fit.layout().structure().scale_of[cell] as usize
    }

    #[inline]
    fn distribution<'a>(&'a self, rating: usize, scratch: &'a mut [f64]) -> Result<&'a [f64], Reason> {
        let cell = self.fit.layout().cell_of(rating).ok_or(Reason::UnmeasuredLevel)?;
        let person = self.fit.ratings().persons().codes()[rating] as usize;
        if let Source::Predictive(predictive) = &self.source {
            return predictive.of(rating).map(|predicted| predicted.probabilities);
        }
        let unmeasured = || self.source.measures().of(person).err().unwrap_or(Reason::NoRatings);
        self.steps(cell).moments(self.measure(person).ok_or_else(unmeasured)? - self.offsets[cell], scratch);
        Ok(&scratch[..self.steps(cell).categories()])
    }

    #[cold]
    fn reason(&self, rating: usize) -> Reason {
        let mut scratch = vec![0.0; self.fit.ratings().scale().categories()];
        self.distribution(rating, &mut scratch).err().unwrap_or(Reason::ZeroVariance)
    }
}

impl Source {
    fn measures(&self) -> &Measures {
        match self {
            Self::Predictive(predictive) => predictive.measures(),
            Self::Point(measures) => measures,
        }
    }
}

impl Response {
    #[inline]
    pub(crate) fn residual(&self) -> f64 {
        self.category as f64 - self.expected
    }

    #[inline]
    pub(crate) fn standardized(&self) -> f64 {
        self.residual() / self.variance.sqrt()
    }
}

#[inline]
fn central_moments(probabilities: &[f64]) -> [f64; 3] {
    let weighted =
        || probabilities.iter().enumerate().map(|(category, probability)| (category as f64, probability));
    let mean: f64 = weighted().map(|(category, probability)| category * probability).sum();
    weighted().fold([mean, 0.0, 0.0], |sums, (category, probability)| {
        let square = (category - mean).powi(2);
        [mean, sums[1] + probability * square, sums[2] + probability * square * square]
    })
}
