//! Whether two sets of cells measure the same thing.

use crate::dependence::Correlations;
use crate::grouping::{find_level, item_facet};
use crate::sample::Sample;
use crate::{DiagnoseError, DiagnoseOptions, Residuals};
use mfrm_design::text::list;
use mfrm_kernel::distributions::{binomial_interval, normal_quantile, t_two_sided};
use mfrm_table::{Cancelled, Label, Observer, Reason, Stat, Table};
use serde::{Deserialize, Serialize};

const LEAST_PERSONS: u32 = 10;
const LEAST_CELLS: usize = 2;
const LEVEL: f64 = 0.05;

/// Each person is measured on both sides of a split, by Warm's estimate with the thresholds held,
/// and the two measures are compared by a t-test. Where the fit has halo, the test allows for the part of it that
/// the two sides do not share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dimensionality {
    /// The levels on the first side, or none where the first residual component made the split.
    pub split: Option<Label>,
    /// The number of cells on each side.
    pub cells: [usize; 2],
    /// The mean of the persons' greatest possible totals on each side, in categories.
    pub score_points: [Stat; 2],
    /// The persons with a measure on both sides that is not extreme.
    pub persons: usize,
    /// The other measured persons.
    pub excluded: usize,
    /// The share of persons whose measures differ at the 5% level.
    pub share: Stat,
    /// The lower limit of its exact 95% interval.
    pub lower: Stat,
    /// The upper limit.
    pub upper: Stat,
    /// The mean of the first measure less the second, in logits.
    pub mean_difference: Stat,
    /// The paired t statistic of that mean, on `persons - 1` degrees of freedom.
    pub t: Stat,
}

impl Dimensionality {
    /// Tests the split that the options give, or else that of the first residual component.
    ///
    /// # Errors
    /// The split names an unknown level or leaves a side almost empty, there are too many units to correlate,
    /// or the observer cancels it.
    pub fn new(
        residuals: &Residuals,
        options: &DiagnoseOptions,
        observer: &Observer,
    ) -> Result<Self, DiagnoseError> {
        let Some((name, labels)) = &options.split else {
            let correlations = Correlations::new(residuals, options, observer)?;
            let sides = correlations.components().map(|found| {
                correlations.unit_of.iter().map(|&unit| usize::from(found.loadings[unit][0] <= 0.0)).collect()
            });
            return Ok(Self::of_sides(residuals, sides, observer)?);
        };
        let (fit, id) = (residuals.fit(), item_facet(residuals.fit(), Some(name))?);
        let facet = fit.ratings().facet(id);
        let levels = labels.iter().map(|label| find_level(facet, label)).collect::<Result<Vec<_>, _>>()?;
        let side = |cell| usize::from(!levels.contains(&(fit.layout().cell_levels(cell)[id.0] as usize)));
        let found = Self::of_sides(residuals, Ok((0..residuals.cells()).map(side).collect()), observer)?;
        match found.cells {
            [first, second] if first.min(second) < LEAST_CELLS => {
                Err(DiagnoseError::OneSidedSplit { first, second })
            }
            _ => Ok(Self { split: Some(format!("{}: {}", facet.name(), list(labels)).into()), ..found }),
        }
    }

    /// For a split chosen in advance, whether the share is clearly above 5%.
    ///
    /// The first component's split is chosen to make the sides differ, so this rule gives no verdict on it.
    pub fn is_multidimensional(&self) -> Option<bool> {
        self.split.as_ref().and(self.lower.value()).map(|lower| lower > LEVEL)
    }

    /// `sides` holds 0 or 1 for each cell.
    fn of_sides(
        residuals: &Residuals,
        sides: Result<Vec<usize>, Reason>,
        observer: &Observer,
    ) -> Result<Self, Cancelled> {
        let count = |side| sides.iter().flatten().filter(|&&own| own == side).count();
        let cells = [count(0), count(1)];
        let sides = sides.and_then(|sides| match cells[0].min(cells[1]) as u32 {
            found if found < LEAST_CELLS as u32 => {
                Err(Reason::TooFewLevels { found, needed: LEAST_CELLS as u32 })
            }
            _ => Ok(sides),
        });
        let found = sides.as_ref().map(|sides| Comparison::new(residuals, sides, observer));
        let found = found.ok().transpose()?.unwrap_or_default();
        let persons = found.differences.count as usize;
        let too_few = Reason::TooFewPersons { found: persons as u32, needed: LEAST_PERSONS };
        let absent = sides.err().or((persons < LEAST_PERSONS as usize).then_some(too_few));
        let given = |stat: Stat| absent.map_or(stat, Stat::from);
        let (lower, upper) = binomial_interval(found.significant, persons, 1.0 - LEVEL);
        let (mean, sd) = (found.differences.mean(), found.differences.sd());
        Ok(Self {
            split: None,
            cells,
            score_points: found.points.map(|points| given(points.mean())),
            persons,
            excluded: found.excluded,
            share: given(Stat::new(found.significant as f64 / persons as f64)),
            lower: given(Stat::new(lower)),
            upper: given(Stat::new(upper)),
            mean_difference: given(mean),
            t: given(mean.zip(sd, |mean, sd| mean / sd * (persons as f64).sqrt())),
        })
    }

    pub(crate) fn table(&self) -> Table {
        let verdict = |differs| if differs { "multidimensional" } else { "no_evidence" };
        let df = self.persons.saturating_sub(1);
        Table::of("dimensionality", &[self])
            .column("split", |row| row.split.as_deref().unwrap_or("first_component"))
            .column("first_cells", |row| row.cells[0])
            .column("second_cells", |row| row.cells[1])
            .column("persons", |row| row.persons)
            .column("excluded", |row| row.excluded)
            .column("share", |row| row.share)
            .column("lower", |row| row.lower)
            .column("upper", |row| row.upper)
            .column("mean_difference", |row| row.mean_difference)
            .column("t", |row| row.t)
            .column("df", |_| df)
            .column("p_mean_difference", |row| {
                row.split.as_ref().map(|_| row.t.map(|t| t_two_sided(t, df as f64)))
            })
            .column("verdict", |row| row.is_multidimensional().map(verdict))
            .finish()
    }
}

#[derive(Default)]
struct Comparison {
    differences: Sample,
    points: [Sample; 2],
    significant: usize,
    excluded: usize,
}

impl Comparison {
    fn new(residuals: &Residuals, sides: &[usize], observer: &Observer) -> Result<Self, Cancelled> {
        let (layout, ratings) = (residuals.fit().layout(), residuals.fit().ratings());
        let (mut found, critical) = (Self::default(), normal_quantile(1.0 - LEVEL / 2.0));
        let mut own = [Vec::new(), Vec::new()];
        for person in
            (0..ratings.persons().levels().len()).filter(|&person| residuals.measure(person).is_some())
        {
            observer.check()?;
            own.iter_mut().for_each(Vec::clear);
            layout.ratings_of(ratings, person).for_each(|rated| own[sides[rated.0 as usize]].push(rated));
            let [Some(first), Some(second)] = own.each_ref().map(|own| residuals.warm_estimate(own)) else {
                found.excluded += 1;
                continue;
            };
            found.differences.add(first.0 - second.0);
            let se = first.1.hypot(second.1).hypot(unshared_halo(residuals, &own, [first, second]));
            found.significant += usize::from((first.0 - second.0).abs() > critical * se);
            for (points, own) in found.points.iter_mut().zip(&own) {
                let ranges = own.iter().map(|&(cell, _)| residuals.steps(cell as usize).range());
                points.add(ranges.map(|(lowest, highest)| (highest - lowest) as f64).sum());
            }
        }
        Ok(found)
    }
}

/// The SD that halo gives the difference of two measures. Each takes a reading's halo in proportion to the
/// reading's share of its information.
fn unshared_halo(residuals: &Residuals, sides: &[Vec<(u32, u8)>; 2], measures: [(f64, f64); 2]) -> f64 {
    if !residuals.halo().exists() {
        return 0.0;
    }
    let (fit, mut shares) = (residuals.fit(), Vec::new());
    let mut scratch = vec![0.0; fit.ratings().scale().categories()];
    for ((rated, (measure, se)), sign) in sides.iter().zip(measures).zip([1.0, -1.0]) {
        for cell in rated.iter().map(|own| own.0 as usize) {
            let variance =
                residuals.steps(cell).moments(measure - residuals.offset(cell), &mut scratch).variance;
            shares.push((fit.layout().structure().rater_of(cell), sign * variance * se * se));
        }
    }
    shares.sort_by_key(|share| share.0);
    let readings = shares.chunk_by(|a, b| a.0 == b.0).map(|own| own.iter().map(|share| share.1).sum::<f64>());
    (residuals.halo().variance * readings.map(|share| share * share).sum::<f64>()).sqrt()
}
