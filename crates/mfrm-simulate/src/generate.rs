//! Drawing the ratings of a [`Simulation`].

use crate::assignment::Assignment;
use crate::truth::evenly_spaced;
use crate::twister::Twister;
use crate::{RaterDistribution, RaterStyle, SimulateError, Simulated, Simulation, Stream, Truth};
use mfrm_design::{Facet, Factor, Ratings, Scale};
use mfrm_kernel::Steps;
use mfrm_table::{Cancelled, Label, Observer};

/// An observer hears of the persons this many at a time.
const PERSONS_PER_REPORT: usize = 1000;

impl Simulation {
    /// Draws one data set. The same options and seed always give the same ratings.
    ///
    /// # Errors
    /// As [`check`](Self::check), or the design leaves a rater with nobody to mark.
    pub fn generate(&self, seed: u64) -> Result<Simulated, SimulateError> {
        self.generate_observed(seed, &Observer::default())
    }

    /// As [`generate`](Self::generate), telling `observer` of the stage `simulate`, which counts persons.
    ///
    /// # Errors
    /// As [`generate`](Self::generate), or the observer cancels it.
    pub fn generate_observed(&self, seed: u64, observer: &Observer) -> Result<Simulated, SimulateError> {
        self.draw_observed(&mut Stream::new(seed, 0), observer)
    }

    /// Draws one data set from a replicate's stream.
    ///
    /// Persons, raters, assignment and scores each take their own share of it, so planting an effect
    /// changes only the ratings that the effect touches.
    ///
    /// # Errors
    /// As [`generate`](Self::generate).
    pub fn draw(&self, stream: &mut Stream) -> Result<Simulated, SimulateError> {
        self.draw_observed(stream, &Observer::default())
    }

    /// As [`draw`](Self::draw), telling `observer` of the stage `simulate`, which counts persons.
    ///
    /// # Errors
    /// As [`draw`](Self::draw), or the observer cancels it.
    pub fn draw_observed(
        &self,
        stream: &mut Stream,
        observer: &Observer,
    ) -> Result<Simulated, SimulateError> {
        self.check()?;
        let [mut persons, mut raters, mut scores] = [(); 3].map(|()| stream.fork());
        let persons: Vec<f64> = (0..self.persons).map(|_| persons.normal()).collect();
        let raters: Vec<f64> = (0..self.raters).map(|_| self.rater_distribution.draw(&mut raters)).collect();
        self.draw_from(&persons, &raters, &mut || scores.uniform(), stream, observer)
    }

    /// Draws the data set that an R script gets from `set.seed(seed)`, if it draws the abilities, then
    /// `rater_draws` severities, then one uniform for each rating. That is how mfrmr's studies do it.
    ///
    /// Spare severities are not used. With too few, the remaining raters have severity zero.
    /// Random assignments and planted effects do not come from R's generator.
    ///
    /// # Errors
    /// As [`generate`](Self::generate), or the raters' distribution is not normal.
    pub fn generate_as_r(&self, seed: u32, rater_draws: u16) -> Result<Simulated, SimulateError> {
        self.check()?;
        if self.rater_distribution != RaterDistribution::Normal {
            return Err(SimulateError::Needs { what: "R's generator", needs: "normal raters" });
        }
        let mut twister = Twister::new(seed);
        let persons: Vec<f64> = (0..self.persons).map(|_| twister.normal()).collect();
        let mut raters: Vec<f64> = (0..rater_draws).map(|_| twister.normal()).collect();
        raters.resize(self.raters, 0.0);
        let stream = &mut Stream::new(seed.into(), 0);
        self.draw_from(&persons, &raters, &mut || twister.uniform(), stream, &Observer::default())
    }

    /// `persons` and `raters` are standardised draws, and `uniform` is called once for each rating.
    fn draw_from(
        &self,
        persons: &[f64],
        raters: &[f64],
        uniform: &mut dyn FnMut() -> f64,
        stream: &mut Stream,
        observer: &Observer,
    ) -> Result<Simulated, SimulateError> {
        observer.check()?;
        let assignment = Assignment::new(self, &mut stream.fork())?;
        let groups = self.draw_groups(&mut stream.fork());
        let truth = Truth::new(self, &assignment, &groups, (persons, raters), stream);
        let mut categories = self.draw_scores(&assignment, &groups, &truth, uniform, observer)?;
        let [for_styles, for_gaps] = &mut stream.forks();
        self.disturb(&mut categories, &assignment, &truth, for_styles);
        Ok(Simulated { ratings: self.label(&assignment, &groups, &categories, for_gaps)?, truth })
    }

    /// The group of each person, or nothing if there are no groups.
    fn draw_groups(&self, stream: &mut Stream) -> Vec<u32> {
        let mut groups: Vec<u32> = (0..self.group_count() as u32).cycle().take(self.persons).collect();
        stream.shuffle(&mut groups);
        groups
    }

    /// A score for each place on each panel, marked or not, so that leaving some out changes no other.
    fn draw_scores(
        &self,
        assignment: &Assignment,
        groups: &[u32],
        truth: &Truth,
        uniform: &mut dyn FnMut() -> f64,
        observer: &Observer,
    ) -> Result<Vec<u8>, Cancelled> {
        let stage = observer.stage("simulate", Some(self.persons as u64));
        let scales = |widening: f64| -> Vec<Steps> {
            let widen = |steps: &Vec<f64>| -> Vec<f64> {
                steps
                    .iter()
                    .zip(evenly_spaced(steps.len(), widening))
                    .map(|(step, shift)| step + shift)
                    .collect()
            };
            truth.steps.iter().map(|steps| Steps::from_steps(&widen(steps))).collect()
        };
        let (ordinary, central) = (scales(0.0), scales(self.central_spacing));
        let mut scratch = vec![0.0; self.categories];
        let mut categories = Vec::with_capacity(self.persons * self.panel() * self.criteria);
        let mut halos = truth.halos.iter().peekable();
        for (person, raters) in assignment.panels().enumerate() {
            let (ability, profile) = (truth.abilities[person], truth.profiles.get(person));
            let in_last_group =
                groups.get(person).is_some_and(|&group| group as usize + 1 == self.group_count());
            let dif =
                if in_last_group { self.dif - self.dif_slope * (ability - self.person_mean) } else { 0.0 };
            for rater in raters.iter().map(|&rater| rater as usize) {
                let scales = if truth.styles[rater] == RaterStyle::Central { &central } else { &ordinary };
                let on_first = dif + if rater == 0 { self.interaction } else { 0.0 };
                let halo =
                    halos.next_if(|halo| halo.person as usize == person).map_or(0.0, |halo| halo.value);
                for (criterion, steps) in scales.iter().enumerate() {
                    let planted = if criterion == 0 { on_first } else { 0.0 };
                    let seen = ability + halo + profile.map_or(0.0, |profile| profile[criterion]);
                    let predictor = seen - truth.severities[rater] - truth.difficulties[criterion] - planted;
                    categories.push(steps.draw(predictor, uniform(), &mut scratch) as u8);
                }
            }
            let unreported = person % PERSONS_PER_REPORT + 1;
            if unreported == PERSONS_PER_REPORT || person + 1 == self.persons {
                stage.advance(unreported as u64)?;
            }
        }
        Ok(categories)
    }

    /// Replaces some scores of the erratic and the halo raters.
    fn disturb(&self, categories: &mut [u8], assignment: &Assignment, truth: &Truth, stream: &mut Stream) {
        for (scores, &rater) in categories.chunks_mut(self.criteria).zip(assignment.panels().flatten()) {
            for criterion in 0..scores.len() {
                match truth.styles[rater as usize] {
                    RaterStyle::Erratic if stream.uniform() < self.erratic_share => {
                        scores[criterion] = stream.below(self.categories) as u8;
                    }
                    RaterStyle::Halo if stream.uniform() < self.halo_share => scores[criterion] = scores[0],
                    _ => {}
                }
            }
        }
    }

    /// The ratings that were made and did not go missing.
    fn label(
        &self,
        assignment: &Assignment,
        groups: &[u32],
        drawn: &[u8],
        stream: &mut Stream,
    ) -> Result<Ratings, SimulateError> {
        let [mut persons, mut raters, mut criteria] = [(); 3].map(|()| Vec::with_capacity(drawn.len()));
        let mut categories = Vec::with_capacity(drawn.len());
        for (reading, scores) in assignment.readings().zip(drawn.chunks(self.criteria)) {
            for (&category, criterion) in scores.iter().zip(0..) {
                let is_missing = self.missing_share > 0.0 && stream.uniform() < self.missing_share;
                let Some((person, rater)) = reading.filter(|_| !is_missing) else { continue };
                persons.push(person);
                raters.push(rater);
                criteria.push(criterion);
                categories.push(category);
            }
        }
        if categories.is_empty() {
            return Err(SimulateError::Needs {
                what: "`missing_share`",
                needs: "to leave at least one score",
            });
        }
        let facets = vec![
            Facet::new("rater", numbered("R", self.raters), raters),
            Facet::new("criterion", numbered("C", self.criteria), criteria),
        ];
        let mut factors = Vec::new();
        if !groups.is_empty() {
            let codes = groups.iter().copied().map(Some).collect();
            factors.push(Factor::new("group", numbered("G", self.group_count()), codes));
        }
        if self.site_difference != 0.0 {
            let codes = (0..self.persons).map(|person| Some(self.is_at_second_site(person).into())).collect();
            factors.push(Factor::new("site", numbered("S", 2), codes));
        }
        let persons = Facet::new("person", numbered("P", self.persons), persons);
        Ok(Ratings::from_codes(persons, facets, factors, Scale::counting(self.categories), categories)
            .expect("checked options give a sound design"))
    }
}

fn numbered(prefix: &str, count: usize) -> Vec<Label> {
    (1..=count).map(|number| format!("{prefix}{number}").into()).collect()
}
