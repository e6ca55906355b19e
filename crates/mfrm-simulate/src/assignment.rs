//! Which raters a design gives to each person.

use crate::{Design, SimulateError, Simulation, Stream};

/// The raters of each person.
pub(crate) struct Assignment {
    raters: Vec<u32>,
    per_person: usize,
}

impl Assignment {
    pub(crate) fn new(simulation: &Simulation, stream: &mut Stream) -> Result<Self, SimulateError> {
        let (persons, raters, per_person) = (simulation.persons, simulation.raters, simulation.panel());
        let mut assigned = Vec::with_capacity(persons * per_person);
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
                assigned.swap(1, half * per_person + 1);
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
        let mut busy = vec![false; raters];
        assigned.iter().for_each(|&rater| busy[rater as usize] = true);
        match busy.iter().position(|&busy| !busy) {
            Some(idle) => Err(SimulateError::IdleRater { rater: idle + 1, raters }),
            None => Ok(Self { raters: assigned, per_person }),
        }
    }

    /// The raters of each person in turn.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.raters.chunks(self.per_person)
    }
}
