//! The values that simulated ratings were drawn from.

use crate::assignment::Assignment;
use crate::{Simulation, Stream};
use mfrm_design::Ratings;
use mfrm_table::{Cell, Table, Tables};
use serde::{Deserialize, Serialize};

/// Simulated ratings, with the values that they were drawn from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Simulated {
    /// The ratings, ordered by person, rater and criterion.
    pub ratings: Ratings,
    /// The true values.
    pub truth: Truth,
}

/// True values in logits, each list in the order of the ratings' levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Truth {
    /// The ability of each person.
    pub abilities: Vec<f64>,
    /// The severity of each rater, not centred.
    pub severities: Vec<f64>,
    /// How each rater behaves.
    pub styles: Vec<RaterStyle>,
    /// The difficulty of each criterion. They sum to zero.
    pub difficulties: Vec<f64>,
    /// The steps of each criterion, which sum to zero. On a rating scale all criteria have the same.
    pub steps: Vec<Vec<f64>>,
}

/// How a simulated rater behaves, apart from their severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RaterStyle {
    /// They follow the model.
    Ordinary,
    /// Some of their scores are random.
    Erratic,
    /// They avoid the ends of the scale.
    Central,
    /// They often repeat their first score for a person on the other criteria.
    Halo,
}

impl RaterStyle {
    /// The word in the truth's table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::Erratic => "erratic",
            Self::Central => "central",
            Self::Halo => "halo",
        }
    }
}

impl Simulated {
    /// The table `truth`: a row for each rater, criterion, step and person.
    pub fn tables(&self) -> Tables {
        let (ratings, truth) = (&self.ratings, &self.truth);
        let (raters, criteria) = (ratings.raters(), &ratings.facets()[1]);
        let mut rows = Vec::new();
        for ((rater, &severity), style) in raters.levels().iter().zip(&truth.severities).zip(&truth.styles) {
            rows.push(("rater", rater, Cell::Empty, severity, Some(style.name())));
        }
        for (criterion, &difficulty) in criteria.levels().iter().zip(&truth.difficulties) {
            rows.push(("criterion", criterion, Cell::Empty, difficulty, None));
        }
        for (criterion, steps) in criteria.levels().iter().zip(&truth.steps) {
            let row = |(below, &step)| ("step", criterion, ratings.scale().cell(below + 1), step, None);
            rows.extend(steps.iter().enumerate().map(row));
        }
        for (person, &ability) in ratings.persons().levels().iter().zip(&truth.abilities) {
            rows.push(("person", person, Cell::Empty, ability, None));
        }
        let table = Table::of("truth", &rows)
            .column("kind", |row| row.0)
            .column("level", |row| row.1)
            .column("score", |row| row.2.clone())
            .column("value", |row| row.3)
            .column("style", |row| row.4);
        Tables::from_iter([table.finish()])
    }
}

impl Truth {
    /// Turns standardised draws of persons and raters into the values that the options ask for.
    pub(crate) fn new(
        simulation: &Simulation,
        assignment: &Assignment,
        groups: &[u32],
        (persons, raters): (&[f64], &[f64]),
        stream: &mut Stream,
    ) -> Self {
        let steps = (0..simulation.criteria).map(|_| own_steps(simulation, stream)).collect();
        let mut abilities =
            give_weakest_to_first_rater(persons, assignment, simulation.weak_candidates, stream);
        abilities.iter_mut().for_each(|z| *z = simulation.person_mean + simulation.person_sd * *z);
        for (ability, &group) in abilities.iter_mut().zip(groups) {
            if group as usize + 1 == simulation.group_count() {
                *ability += simulation.group_difference;
            }
        }
        // Adding zero turns the -0 of a zero SD into 0.
        let drawn = || raters.iter().map(|z| simulation.rater_sd * z + 0.0).collect();
        let mut severities: Vec<f64> = simulation.severities.clone().unwrap_or_else(drawn);
        severities[0] += simulation.severe_rater;
        let gap = 2.0 * simulation.item_spread / (simulation.criteria - 1).max(1) as f64;
        let difficulties = evenly_spaced(simulation.criteria, gap).collect();
        Self { abilities, severities, styles: styles(simulation), difficulties, steps }
    }
}

/// `count` values that sum to zero, `gap` apart.
pub(crate) fn evenly_spaced(count: usize, gap: f64) -> impl Iterator<Item = f64> {
    (0..count).map(move |position| gap * (position as f64 - (count - 1) as f64 / 2.0) + 0.0)
}

fn own_steps(simulation: &Simulation, stream: &mut Stream) -> Vec<f64> {
    let count = simulation.categories - 1;
    let departures: Vec<f64> = (0..count).map(|_| simulation.partial_credit * stream.normal()).collect();
    let mean = departures.iter().sum::<f64>() / count as f64;
    let shared = evenly_spaced(count, simulation.step_spacing);
    shared.zip(departures).map(|(step, departure)| step + departure - mean).collect()
}

fn styles(simulation: &Simulation) -> Vec<RaterStyle> {
    let unusual = [
        (RaterStyle::Halo, simulation.halo_raters),
        (RaterStyle::Central, simulation.central_raters),
        (RaterStyle::Erratic, simulation.erratic_raters),
    ];
    let ordinary = simulation.raters - unusual.iter().map(|&(_, count)| count).sum::<usize>();
    let runs = [(RaterStyle::Ordinary, ordinary)].into_iter().chain(unusual);
    runs.flat_map(|(style, count)| std::iter::repeat_n(style, count)).collect()
}

/// Deals the same abilities out again, so the population is unchanged and only the assignment is biased.
fn give_weakest_to_first_rater(
    abilities: &[f64],
    assignment: &Assignment,
    correlation: f64,
    stream: &mut Stream,
) -> Vec<f64> {
    if correlation == 0.0 {
        return abilities.to_vec();
    }
    let noise = (1.0 - correlation * correlation).sqrt();
    let mut ranked: Vec<(f64, f64)> =
        abilities.iter().map(|&ability| (correlation * ability + noise * stream.normal(), ability)).collect();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (weak, others) = ranked.split_at_mut(assignment.iter().filter(|raters| raters.contains(&0)).count());
    stream.shuffle(weak);
    stream.shuffle(others);
    let (mut weak, mut others) = (weak.iter(), others.iter());
    let dealt =
        assignment.iter().filter_map(|raters| if raters.contains(&0) { weak.next() } else { others.next() });
    dealt.map(|&(_, ability)| ability).collect()
}
