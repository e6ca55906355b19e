//! Which raters a design gives to each person.

use crate::{Design, SimulateError, Simulation, Stream};

/// The raters of each person.
pub(crate) struct Assignment {
    raters: Vec<u32>,
    per_person: usize,
    /// Whether each person is marked by their first rater alone.
    single: Vec<bool>,
}

impl Assignment {
    pub(crate) fn new(simulation: &Simulation, stream: &mut Stream) -> Result<Self, SimulateError> {
        let (persons, raters, per_person) = (simulation.persons, simulation.raters, simulation.panel());
        let mut assigned = Vec::with_capacity(persons * per_person);
        let mut linking = vec![false; persons];
        let mut rotate = |persons: std::ops::Range<usize>, first: usize, team: usize| {
            for person in persons {
                assigned.extend((0..per_person).map(|slot| (first + (person + slot) % team) as u32));
            }
        };
        match simulation.design {
            Design::Crossed => (0..persons).for_each(|_| assigned.extend(0..raters as u32)),
            Design::Rotating => rotate(0..persons, 0, raters),
            Design::WeaklyLinked => {
                let (half, team) = (persons / 2, raters / 2);
                rotate(0..half, 0, team);
                rotate(half..persons, team, raters - team);
                let unlinked = assigned.clone();
                for link in 0..simulation.links {
                    let [person, opposite] = [link, link + 1].map(|side| side % 2 * half + link / 2);
                    assigned[person * per_person + 1] = unlinked[opposite * per_person + 1];
                    linking[person] = true;
                }
            }
            Design::RandomPairs => {
                // How many places after the first rater each other rater stands; a partial shuffle picks them.
                let mut distances: Vec<usize> = (1..raters).collect();
                for person in 0..persons {
                    assigned.push((person % raters) as u32);
                    for slot in 0..per_person - 1 {
                        distances.swap(slot, slot + stream.below(raters - 1 - slot));
                        assigned.push(((person + distances[slot]) % raters) as u32);
                    }
                }
            }
        }
        let single = marked_once(simulation.double_share, &linking, stream);
        let assignment = Self { raters: assigned, per_person, single };
        let mut busy = vec![false; raters];
        assignment.marking().flatten().for_each(|&rater| busy[rater as usize] = true);
        match busy.iter().position(|&busy| !busy) {
            Some(idle) => Err(SimulateError::IdleRater { rater: idle + 1, raters }),
            None => Ok(assignment),
        }
    }

    /// The raters of each person in turn, as if nobody were marked only once.
    pub(crate) fn panels(&self) -> impl Iterator<Item = &[u32]> {
        self.raters.chunks(self.per_person)
    }

    /// The raters who do mark each person: the whole panel, or its first.
    pub(crate) fn marking(&self) -> impl Iterator<Item = &[u32]> {
        self.panels().zip(&self.single).map(|(panel, &single)| if single { &panel[..1] } else { panel })
    }

    /// For each place on each panel, the person and the rater, if that rater does mark them.
    pub(crate) fn readings(&self) -> impl Iterator<Item = Option<(u32, u32)>> {
        self.marking().zip(0..).flat_map(|(raters, person)| {
            (0..self.per_person).map(move |slot| Some((person, *raters.get(slot)?)))
        })
    }
}

/// Picks at random the persons who have one rater. Those who link two teams are never among them.
fn marked_once(double_share: f64, linking: &[bool], stream: &mut Stream) -> Vec<bool> {
    let mut single = vec![false; linking.len()];
    let count = linking.len() - (double_share * linking.len() as f64).round() as usize;
    if count > 0 {
        let mut persons: Vec<usize> = (0..linking.len()).filter(|&person| !linking[person]).collect();
        stream.shuffle(&mut persons);
        persons.into_iter().take(count).for_each(|person| single[person] = true);
    }
    single
}
