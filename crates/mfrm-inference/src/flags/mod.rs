//! Flags for raters who are inconsistent, or who overuse the middle of the scale.

mod bundles;
mod halo;
mod panel;
mod reference;
mod split;

use crate::{InferenceError, Resampling};
use mfrm_design::FacetId;
use mfrm_design::text::{counted, list};
use mfrm_estimate::{Fit, Target};
use mfrm_table::{Cancelled, Label, Note, Observer, Reason, Stat, Table, Tables, note};
use panel::{Panel, RaterSums};
use reference::{Deviation, Deviations};
use serde::{Deserialize, Serialize};

/// With two raters, nothing says which of them is the unusual one.
const LEAST_RATERS: u32 = 3;
const MOST_ROUNDS: usize = 4;
/// A deviation under this share of the largest may be its echo, so it waits for the next round.
const DOMINANT: f64 = 0.75;
/// Up to this many ratings, simulation is cheap.
const SMALL_DATA: usize = 5_000;
/// From this many ratings of a rater, three moments describe the far tail well.
const MANY_RATINGS: usize = 100;

/// Each rater's inconsistency and use of the middle, beside the range that chance allows.
///
/// When the model is true, the chance that any rater is flagged is about 5%. Each rater is compared with
/// the rest of the panel, given every person's total and the rater's own severity, so severity is never a flag.
/// Where the fit has halo, every rater is allowed that much of it.
/// One rater's habits show in their partners' residuals too, so the most unusual raters are set aside
/// and the rest are judged again without them.
///
/// ```
/// use mfrm_estimate::Model;
/// use mfrm_inference::{RaterFlags, Resampling};
///
/// let fit = Model::shared_raters().fit(&mfrm_simulate::example())?;
/// let flags = RaterFlags::new(&fit, &Resampling::default())?;
/// let flagged: Vec<_> = flags.rows.iter().filter(|row| row.is_flagged()).collect();
/// assert_eq!((flagged.len(), &*flagged[0].rater, flagged[0].flag()), (1, "Hugo", "inconsistent"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RaterFlags {
    /// The seed.
    pub seed: u64,
    /// The number of simulated data sets, or 0 where the counts are large enough for moments alone.
    pub replicates: usize,
    /// Every rater, in the order of the ratings' raters.
    pub rows: Vec<RaterFlag>,
}

/// The two checks of one rater.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RaterFlag {
    /// The rater.
    pub rater: Label,
    /// Their ratings that could have been otherwise, given the persons' totals.
    pub count: usize,
    /// Their squared residuals given the persons' totals, over what the model expects. About 1 is usual.
    pub inconsistency: Reference,
    /// The mean centrality of their scores, which is 1 in the middle of the scale and 0 at its ends.
    /// With three or four categories it is the share of middle scores.
    pub middle_use: Reference,
    /// Whether their inconsistency is above its range.
    pub inconsistent: bool,
    /// Whether their use of the middle is above its range.
    pub central: bool,
}

/// A statistic, with the range that chance allows it. Only the upper limit raises a flag.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reference {
    /// What was observed.
    pub value: Stat,
    /// What to expect of a rater like the others, with these persons and this severity.
    pub expected: Stat,
    /// The lower limit.
    pub lower: Stat,
    /// The upper limit.
    pub upper: Stat,
}

impl RaterFlags {
    /// Checks the raters of a fit by any method.
    ///
    /// # Errors
    /// The fit is not ready, or the number of replicates is out of range.
    pub fn new(fit: &Fit, resampling: &Resampling) -> Result<Self, InferenceError> {
        Self::new_observed(fit, resampling, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the search `flags`, which counts passes over the ratings,
    /// and of `flag_ranges`, which counts the ratings that have been simulated.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        resampling: &Resampling,
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        resampling.check(fit)?;
        InferenceError::require_ready(fit, "flagging raters")?;
        let labels = fit.ratings().raters().levels();
        let excuses = excuses(fit);
        let mut included: Vec<bool> = excuses.iter().map(Option::is_none).collect();
        let untested = |(label, excuse): (&Label, &Option<Reason>)| {
            RaterFlag::new(label, &RaterSums::default(), [Err(excuse.unwrap_or(Reason::NoRatings)); 2], 0.0)
        };
        let mut flags = Self {
            seed: resampling.seed,
            replicates: 0,
            rows: labels.iter().zip(&excuses).map(untested).collect(),
        };
        let (mut values, mut critical) = (panel::starting_values(fit), 0.0);
        let search = observer.stage("flags", None);
        for round in 1..=MOST_ROUNDS {
            let panel = Panel::new(fit, &included, &mut values, observer, &search)?;
            let deviations = testable(&panel, round)?;
            // Normal scores do not depend on the panel, so the first round's critical value serves for all.
            if round == 1 {
                critical = flags.critical_value(&panel, &deviations, resampling)?;
            }
            let present: Vec<usize> = (0..labels.len()).filter(|&rater| included[rater]).collect();
            for &rater in &present {
                flags.rows[rater] =
                    RaterFlag::new(&labels[rater], &panel.raters[rater], deviations[rater], critical);
            }
            if !present.iter().any(|&rater| flags.rows[rater].is_flagged()) {
                break;
            }
            most_unusual(&deviations, critical).for_each(|rater| included[rater] = false);
        }
        Ok(flags)
    }

    /// `flags`, and a note that names the flagged raters.
    pub fn tables(&self) -> Tables {
        let table = Table::of("flags", &self.rows)
            .column("rater", |row| &row.rater)
            .column("flag", RaterFlag::flag)
            .column("count", |row| row.count)
            .column("inconsistency", |row| row.inconsistency.value)
            .column("inconsistency_lower", |row| row.inconsistency.lower)
            .column("inconsistency_upper", |row| row.inconsistency.upper)
            .column("middle_use", |row| row.middle_use.value)
            .column("middle_use_expected", |row| row.middle_use.expected)
            .column("middle_use_lower", |row| row.middle_use.lower)
            .column("middle_use_upper", |row| row.middle_use.upper)
            .finish();
        Tables { tables: vec![table], notes: vec![self.summary()] }
    }

    fn summary(&self) -> Note {
        let raters = |is: fn(&RaterFlag) -> bool| -> Vec<&Label> {
            self.rows.iter().filter(|row| is(row)).map(|row| &row.rater).collect()
        };
        let [inconsistent, central, not_tested] =
            [raters(|row| row.inconsistent), raters(|row| row.central), raters(|row| !row.is_tested())];
        let named = |what: &str, raters: &[&Label]| {
            (!raters.is_empty()).then(|| format!("{what}: {}.", list(raters)))
        };
        let any_tested = self.rows.iter().any(RaterFlag::is_tested);
        let source = match self.replicates {
            0 => "exact moments".to_owned(),
            replicates => format!("{} with seed {}", counted(replicates, "simulated data set"), self.seed),
        };
        let sentences = [
            named("Flagged as inconsistent", &inconsistent),
            named("Flagged for overuse of the middle", &central),
            (any_tested && !self.rows.iter().any(RaterFlag::is_flagged)).then(|| "No rater is flagged.".into()),
            named("Not tested, for the reasons in the flags table", &not_tested),
            any_tested.then(|| format!("A sound panel gets any flag about 5% of the time (ranges from {source}). Severity is never a flag.")),
        ];
        let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
        note!(
            Remark,
            "rater_flags",
            "{text}",
            inconsistent,
            central,
            not_tested,
            replicates = self.replicates,
            seed = self.seed
        )
    }

    /// Also records the number of replicates.
    fn critical_value(
        &mut self,
        panel: &Panel,
        deviations: &[Deviations],
        resampling: &Resampling,
    ) -> Result<f64, Cancelled> {
        let tested = || deviations.iter().zip(&panel.raters).filter(|(own, _)| own.iter().any(Result::is_ok));
        let thin = tested().filter(|(_, rater)| rater.count < MANY_RATINGS).count();
        self.replicates = match resampling.replicates {
            _ if tested().count() == 0 => 0,
            Some(replicates) => replicates,
            None if panel.bundles.ratings() <= SMALL_DATA => 999,
            None if 10 * thin > tested().count() => 199,
            None => 0,
        };
        let critical = match self.replicates {
            0 => reference::critical_by_moments(deviations),
            replicates => reference::critical_by_simulation(panel, deviations, replicates, self.seed)?,
        };
        Ok(critical * panel.allowance())
    }
}

/// Why each rater can take no part, if they cannot. A random rater may have only top or only bottom scores.
fn excuses(fit: &Fit) -> Vec<Option<Reason>> {
    let (layout, structure) = (fit.layout(), fit.layout().structure());
    let ranges: Vec<_> = structure.scales.iter().map(|scale| scale.range()).collect();
    let mut inside = vec![[false; 2]; structure.raters];
    for (rating, &category) in fit.ratings().categories().iter().enumerate() {
        let Some(cell) = layout.cell_of(rating) else { continue };
        let ((lowest, highest), own) =
            (ranges[structure.scale_of[cell] as usize], &mut inside[structure.rater_of(cell) as usize]);
        *own = [own[0] || usize::from(category) > lowest, own[1] || usize::from(category) < highest];
    }
    let excuse = |(rater, inside): (usize, [bool; 2])| {
        fit.estimate_of(Target::Level(FacetId::RATER, rater)).reason().or(match inside {
            [true, true] => None,
            [false, false] => Some(Reason::NoRatings),
            _ => Some(Reason::ExtremeScore),
        })
    };
    inside.into_iter().enumerate().map(excuse).collect()
}

/// The deviations, less those that the model or the size of the panel leaves without a meaning.
fn testable(panel: &Panel, round: usize) -> Result<Vec<Deviations>, Cancelled> {
    let (layout, mut deviations) = (panel.fit.layout(), reference::deviations(panel)?);
    let has_middle = layout.structure().scales.iter().any(|scale| scale.categories().count() > 2);
    if !has_middle || layout.partial_credit() == Some(FacetId::RATER) {
        deviations.iter_mut().for_each(|own| own[1] = Err(Reason::NotApplicable));
    }
    let found = panel.raters.iter().filter(|rater| rater.count > 0).count() as u32;
    if round == 1 && (1..LEAST_RATERS).contains(&found) {
        deviations.fill([Err(Reason::TooFewLevels { found, needed: LEAST_RATERS }); 2]);
    }
    Ok(deviations)
}

/// The raters furthest outside a range, on either side: one who avoids the middle makes the others look central.
fn most_unusual(deviations: &[Deviations], critical: f64) -> impl Iterator<Item = usize> {
    let outside = move |own: &&Deviation| own.observed > own.at(critical) || own.observed < own.at(-critical);
    let size =
        move |own: &Deviations| own.iter().flatten().filter(outside).map(Deviation::size).fold(0.0, f64::max);
    let largest = deviations.iter().map(size).fold(0.0, f64::max);
    (0..deviations.len()).filter(move |&rater| size(&deviations[rater]) >= DOMINANT * largest)
}

impl RaterFlag {
    /// Whether either flag is raised.
    pub fn is_flagged(&self) -> bool {
        self.inconsistent || self.central
    }

    /// Whether either statistic has a range.
    pub fn is_tested(&self) -> bool {
        self.inconsistency.upper.value().or(self.middle_use.upper.value()).is_some()
    }

    /// `none`, `inconsistent`, `central`, `inconsistent_and_central` or `not_tested`.
    pub fn flag(&self) -> &'static str {
        match (self.inconsistent, self.central) {
            (true, true) => "inconsistent_and_central",
            (true, false) => "inconsistent",
            (false, true) => "central",
            _ if self.is_tested() => "none",
            _ => "not_tested",
        }
    }

    fn new(rater: &Label, sums: &RaterSums, deviations: Deviations, critical: f64) -> Self {
        let reference = |side: usize, divisor: f64, most: f64| {
            let at = |deviation: &dyn Fn(Deviation) -> f64| {
                let sum = deviations[side].map(|own| sums.observed[side] - own.observed + deviation(own));
                Stat::from(sum.map(|sum| (sum / divisor).clamp(0.0, most)))
            };
            Reference {
                value: at(&|own| own.observed),
                expected: at(&|_| 0.0),
                lower: at(&|own| own.at(-critical)),
                upper: at(&|own| own.at(critical)),
            }
        };
        let [inconsistent, central] =
            deviations.map(|own| own.is_ok_and(|own| own.observed > own.at(critical)));
        Self {
            rater: rater.clone(),
            count: sums.count,
            inconsistency: reference(0, sums.variance, f64::INFINITY),
            middle_use: reference(1, sums.count as f64, 1.0),
            inconsistent,
            central,
        }
    }
}
