//! The values that simulated ratings were drawn from.

use crate::assignment::Assignment;
use crate::{Simulation, Stream};
use mfrm_design::Ratings;
use mfrm_table::{Cell, Label, Table, Tables};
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
    /// The ability of each person, with their pile's mean, and on average over the criteria.
    pub abilities: Vec<f64>,
    /// The severity of each rater, not centred.
    pub severities: Vec<f64>,
    /// How each rater behaves.
    pub styles: Vec<RaterStyle>,
    /// The difficulty of each criterion. They sum to zero.
    pub difficulties: Vec<f64>,
    /// The steps of each criterion, which sum to zero. On a rating scale all criteria have the same.
    pub steps: Vec<Vec<f64>>,
    /// For each rater, what is added to the ability of the persons whom they mark first. Empty without piles.
    pub piles: Vec<f64>,
    /// The halo of each reading, by person and then in the order of their raters. Empty without halo.
    pub halos: Vec<ReadingHalo>,
    /// For each person, what is added to their ability on each criterion, summing to zero. Empty without profiles.
    pub profiles: Vec<Vec<f64>>,
}

/// The impression that colours all of one rater's scores of one person.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReadingHalo {
    /// The person's position.
    pub person: u32,
    /// The rater's position.
    pub rater: u32,
    /// What is added to the person's ability.
    pub value: f64,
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

struct Row<'a> {
    kind: &'static str,
    level: &'a Label,
    score: Cell,
    value: f64,
    style: Option<&'static str>,
    person: Option<&'a Label>,
}

impl Simulated {
    /// The table `truth`: a row for each rater, criterion, step and person, and for any pile, halo and profile.
    pub fn tables(&self) -> Tables {
        let (ratings, truth) = (&self.ratings, &self.truth);
        let (raters, criteria) = (ratings.raters(), &ratings.facets()[1]);
        let persons = ratings.persons().levels();
        let row =
            |kind, level, value| Row { kind, level, score: Cell::Empty, value, style: None, person: None };
        let mut rows = Vec::new();
        for ((rater, &severity), style) in raters.levels().iter().zip(&truth.severities).zip(&truth.styles) {
            rows.push(Row { style: Some(style.name()), ..row("rater", rater, severity) });
        }
        for (criterion, &difficulty) in criteria.levels().iter().zip(&truth.difficulties) {
            rows.push(row("criterion", criterion, difficulty));
        }
        for (criterion, steps) in criteria.levels().iter().zip(&truth.steps) {
            let own = |(below, &step)| Row {
                score: ratings.scale().cell(below + 1),
                ..row("step", criterion, step)
            };
            rows.extend(steps.iter().enumerate().map(own));
        }
        for (person, &ability) in persons.iter().zip(&truth.abilities) {
            rows.push(row("person", person, ability));
        }
        for (rater, &pile) in raters.levels().iter().zip(&truth.piles) {
            rows.push(row("pile", rater, pile));
        }
        for halo in &truth.halos {
            let person = Some(&persons[halo.person as usize]);
            rows.push(Row { person, ..row("halo", &raters.levels()[halo.rater as usize], halo.value) });
        }
        for (person, profile) in persons.iter().zip(&truth.profiles) {
            let own = |(criterion, &value)| Row { person: Some(person), ..row("profile", criterion, value) };
            rows.extend(criteria.levels().iter().zip(profile).map(own));
        }
        let table = Table::of("truth", &rows)
            .column("kind", |row| row.kind)
            .column("level", |row| row.level)
            .column("score", |row| row.score.clone())
            .column("value", |row| row.value)
            .column("style", |row| row.style)
            .column("person", |row| row.person);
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
        let [stream, for_piles, for_halos, for_profiles] = &mut stream.forks();
        let steps = (0..simulation.criteria).map(|_| own_steps(simulation, stream)).collect();
        let mut abilities =
            give_weakest_to_first_rater(persons, assignment, simulation.weak_candidates, stream);
        abilities.iter_mut().for_each(|z| *z = simulation.person_mean + simulation.person_sd * *z);
        for (ability, &group) in abilities.iter_mut().zip(groups) {
            if group as usize + 1 == simulation.group_count() {
                *ability += simulation.group_difference;
            }
        }
        let piles = normal_draws(simulation.raters, simulation.pile_sd, for_piles);
        for (person, (ability, raters)) in abilities.iter_mut().zip(assignment.marking()).enumerate() {
            *ability += piles.get(raters[0] as usize).unwrap_or(&0.0);
            if simulation.is_at_second_site(person) {
                *ability += simulation.site_difference;
            }
        }
        let halos = normal_draws(simulation.persons * simulation.panel(), simulation.halo_sd, for_halos)
            .into_iter()
            .zip(assignment.readings())
            .filter_map(|(value, reading)| {
                reading.map(|(person, rater)| ReadingHalo { person, rater, value })
            })
            .collect();
        let profiles =
            normal_draws(simulation.persons * simulation.criteria, simulation.profile_sd, for_profiles)
                .chunks(simulation.criteria)
                .map(centred)
                .collect();
        // Adding zero turns the -0 of a zero SD into 0.
        let drawn = || raters.iter().map(|z| simulation.rater_sd * z + 0.0).collect();
        let mut severities: Vec<f64> = simulation.severities.clone().unwrap_or_else(drawn);
        severities[0] += simulation.severe_rater;
        let gap = 2.0 * simulation.item_spread / (simulation.criteria - 1).max(1) as f64;
        let difficulties = evenly_spaced(simulation.criteria, gap).collect();
        Self {
            abilities,
            severities,
            styles: styles(simulation),
            difficulties,
            steps,
            piles,
            halos,
            profiles,
        }
    }
}

/// `count` values that sum to zero, `gap` apart.
pub(crate) fn evenly_spaced(count: usize, gap: f64) -> impl Iterator<Item = f64> {
    (0..count).map(move |position| gap * (position as f64 - (count - 1) as f64 / 2.0) + 0.0)
}

/// Nothing if the SD is zero.
fn normal_draws(count: usize, sd: f64, stream: &mut Stream) -> Vec<f64> {
    (0..if sd > 0.0 { count } else { 0 }).map(|_| sd * stream.normal()).collect()
}

fn centred(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| value - mean).collect()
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
    let (weak, others) =
        ranked.split_at_mut(assignment.marking().filter(|raters| raters.contains(&0)).count());
    stream.shuffle(weak);
    stream.shuffle(others);
    let (mut weak, mut others) = (weak.iter(), others.iter());
    let dealt = assignment
        .marking()
        .filter_map(|raters| if raters.contains(&0) { weak.next() } else { others.next() });
    dealt.map(|&(_, ability)| ability).collect()
}
