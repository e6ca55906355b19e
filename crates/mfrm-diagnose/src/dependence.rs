//! Correlations between residuals, and their principal components.

use crate::grouping::{cell_name, item_facet};
use crate::sample::{Paired, Sample};
use crate::{DiagnoseError, DiagnoseOptions, Pool, Residuals};
use mfrm_design::FacetId;
use mfrm_linalg::{Eigen, Symmetric};
use mfrm_table::{Label, Observer, Reason, Stat, Table};
use serde::{Deserialize, Serialize};

/// Time and memory grow with the square of the units, and the components' time with the cube.
const MOST_UNITS: usize = 1000;
/// Two persons always give a correlation of 1 or -1.
const LEAST_OVERLAP: u32 = 3;
const NEGATIVE_EIGENVALUE: f64 = -1e-8;

/// The correlation of two cells', items' or raters' standardised residuals, over the persons who have both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Q3 {
    /// One of the two.
    pub first: Label,
    /// The other.
    pub second: Label,
    /// The number of persons who have both.
    pub overlap: usize,
    /// The correlation.
    pub q3: Stat,
    /// The correlation less the mean of them all.
    pub q3_star: Stat,
}

/// The principal components of the matrix of [`Q3`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Components {
    /// The cells, items or raters.
    pub units: Vec<Label>,
    /// The eigenvalues, largest first.
    pub eigenvalues: Vec<f64>,
    /// Each unit's loading on the first and the second component. The largest of each is positive.
    pub loadings: Vec<[f64; 2]>,
    /// Whether negative eigenvalues, which come of unequal overlaps, had to be removed first.
    pub repaired: bool,
}

pub(crate) struct Correlations {
    labels: Vec<Label>,
    /// The unit of each cell.
    pub(crate) unit_of: Vec<usize>,
    /// The lower triangle, row by row, without the diagonal.
    pairs: Vec<Paired>,
}

impl Correlations {
    pub(crate) fn new(
        residuals: &Residuals,
        options: &DiagnoseOptions,
        observer: &Observer,
    ) -> Result<Self, DiagnoseError> {
        let (labels, unit_of) = units(residuals, options)?;
        let mut pairs = vec![Paired::default(); place(labels.len(), 0)];
        let (mut own, mut pooled) = (Vec::new(), Vec::new());
        for person in 0..residuals.fit().ratings().persons().levels().len() {
            observer.check()?;
            own.clear();
            own.extend(
                residuals.of_person(person).map(|response| (unit_of[response.cell], response.standardized())),
            );
            own.sort_by_key(|&(unit, _)| unit);
            pooled.clear();
            pooled.extend(own.chunk_by(|a, b| a.0 == b.0).map(|same| {
                (same[0].0, same.iter().map(|own| own.1).sum::<f64>() / (same.len() as f64).sqrt())
            }));
            for (position, &(later, value)) in pooled.iter().enumerate() {
                pooled[..position]
                    .iter()
                    .for_each(|&(earlier, other)| pairs[place(later, earlier)].add(other, value));
            }
        }
        Ok(Self { labels, unit_of, pairs })
    }

    fn correlation(&self, later: usize, earlier: usize) -> Stat {
        let pair = &self.pairs[place(later, earlier)];
        match pair.first.count as u32 {
            found if found < LEAST_OVERLAP => Reason::TooFewPersons { found, needed: LEAST_OVERLAP }.into(),
            _ => pair.correlation(),
        }
    }

    /// The pairs that share a person, the most correlated first.
    pub(crate) fn q3(&self) -> Vec<Q3> {
        let pairs = (0..self.labels.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier)));
        let row = |(later, earlier): (usize, usize)| {
            let (overlap, q3) =
                (self.pairs[place(later, earlier)].first.count as usize, self.correlation(later, earlier));
            let label = |unit: usize| self.labels[unit].clone();
            (overlap > 0).then(|| Q3 {
                first: label(earlier),
                second: label(later),
                overlap,
                q3,
                q3_star: q3,
            })
        };
        let mut rows: Vec<Q3> = pairs.filter_map(row).collect();
        let mean = rows.iter().filter_map(|row| row.q3.value()).collect::<Sample>().mean();
        rows.iter_mut().for_each(|row| row.q3_star = row.q3.zip(mean, |own, mean| own - mean));
        let key = |row: &Q3| row.q3.value().unwrap_or(f64::NEG_INFINITY);
        rows.sort_by(|a, b| key(b).total_cmp(&key(a)));
        rows
    }

    pub(crate) fn components(&self) -> Result<Components, Reason> {
        let size = self.labels.len();
        if size < 2 {
            return Err(Reason::TooFewLevels { found: size as u32, needed: 2 });
        }
        let entry = |row: usize, column: usize| match row == column {
            true => 1.0,
            false => self.correlation(row.max(column), row.min(column)).value().unwrap_or(f64::NAN),
        };
        let mut eigen = Symmetric::from_fn(size, entry).eigen().ok_or(Reason::IncompleteCorrelations)?;
        let repaired = eigen.values[0] < NEGATIVE_EIGENVALUE;
        if repaired {
            eigen = without_negative_part(eigen).eigen().ok_or(Reason::NotFinite)?;
        }
        let eigenvalues: Vec<f64> = eigen.values.iter().rev().map(|value| value.max(0.0)).collect();
        let [first, second] = [0, 1].map(|component| {
            let vector = eigen.vectors.column(size - 1 - component);
            let largest =
                vector.iter().fold(0.0f64, |held, &own| if own.abs() > held.abs() { own } else { held });
            vector.iter().map(|own| own * eigenvalues[component].sqrt().copysign(largest)).collect::<Vec<_>>()
        });
        let loadings = first.into_iter().zip(second).map(<[f64; 2]>::from).collect();
        Ok(Components { units: self.labels.clone(), eigenvalues, loadings, repaired })
    }
}

fn place(later: usize, earlier: usize) -> usize {
    later * later.saturating_sub(1) / 2 + earlier
}

/// The labels of the units, and the unit of each cell.
fn units(
    residuals: &Residuals,
    options: &DiagnoseOptions,
) -> Result<(Vec<Label>, Vec<usize>), DiagnoseError> {
    let (fit, cells) = (residuals.fit(), 0..residuals.cells());
    let limit = |found: usize| match found > MOST_UNITS {
        true => Err(DiagnoseError::TooManyUnits { unit: options.pool.name(), found, limit: MOST_UNITS }),
        false => Ok(()),
    };
    let facet = match options.pool {
        Pool::Cell => {
            limit(cells.len())?;
            return Ok((cells.clone().map(|cell| cell_name(fit, cell)).collect(), cells.collect()));
        }
        Pool::Item => item_facet(fit, options.item.as_deref())?,
        Pool::Rater => FacetId::RATER,
    };
    let level_of = |cell: usize| fit.layout().cell_levels(cell)[facet.0];
    let mut levels: Vec<u32> = cells.clone().map(level_of).collect();
    levels.sort_unstable();
    levels.dedup();
    limit(levels.len())?;
    let labels = levels.iter().map(|&level| fit.ratings().facet(facet).levels()[level as usize].clone());
    Ok((
        labels.collect(),
        cells.map(|cell| levels.partition_point(|&level| level < level_of(cell))).collect(),
    ))
}

/// The matrix with its negative eigenvalues set to zero, scaled back to a unit diagonal.
fn without_negative_part(Eigen { values, mut vectors }: Eigen) -> Symmetric {
    for (component, value) in values.iter().enumerate() {
        vectors.column_mut(component).iter_mut().for_each(|entry| *entry *= value.max(0.0).sqrt());
    }
    let mut rebuilt = Symmetric::zeros(values.len());
    rebuilt.add_outer_products(1.0, &vectors);
    let diagonal = rebuilt.diagonal();
    Symmetric::from_fn(values.len(), |row, column| {
        rebuilt.get(row, column) / (diagonal[row] * diagonal[column]).sqrt()
    })
}

pub(crate) fn q3_table(rows: &[Q3]) -> Table {
    Table::of("q3", rows)
        .column("first", |row| &row.first)
        .column("second", |row| &row.second)
        .column("overlap", |row| row.overlap)
        .column("q3", |row| row.q3)
        .column("q3_star", |row| row.q3_star)
        .finish()
}

/// Components that do not exist give one row, with the reason.
pub(crate) fn component_tables(components: &Result<Components, Reason>) -> [Table; 2] {
    let found = components.as_ref().map_err(|&reason| reason);
    let places: Vec<usize> = (0..found.map_or(1, |found| found.units.len())).collect();
    let total = found.map_or(0.0, |found| found.eigenvalues.iter().sum());
    let eigenvalue = |&place: &usize| Stat::from(found.map(|found| found.eigenvalues[place]));
    let loading =
        |place: usize, component: usize| Stat::from(found.map(|found| found.loadings[place][component]));
    let components = Table::of("components", &places)
        .column("component", |place| place + 1)
        .column("eigenvalue", eigenvalue)
        .column("proportion", |place| eigenvalue(place).map(|value| value / total));
    let loadings = Table::of("loadings", &places)
        .column("unit", |&place| found.ok().map(|found| &found.units[place]))
        .column("first", |&place| loading(place, 0))
        .column("second", |&place| loading(place, 1));
    [components.finish(), loadings.finish()]
}
