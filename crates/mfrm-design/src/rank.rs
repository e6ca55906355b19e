//! Which facets' effects the design cannot separate: a rank check that stays sparse.
//!
//! An effect for each level is *invisible* if adding it changes no comparison between ratings. Each comparison
//! is a linear equation in the effects. Elimination keeps every level as a combination of the effects that are
//! still free, and always removes the free effect that is used least, so with one facet it is union-find.
//! Arithmetic is exact, modulo a large prime.

use crate::Ratings;

const PRIME: u64 = (1 << 31) - 1;
/// Elimination gives up after this much work for each rating, with an allowance for small designs.
const WORK_PER_RATING: usize = 100;
const WORK_ALLOWANCE: usize = 10_000_000;

/// The facets, by position, whose levels the ratings cannot all compare.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Aliases {
    /// Sets of facets whose effects can be traded for each other, whatever is assumed of the persons.
    pub confounded: Vec<Vec<usize>>,
    /// Facets that are not settled by comparisons within persons. The confounded ones are among them.
    pub beyond_persons: Vec<usize>,
}

/// Free effects and their coefficients, in the order of the effects.
type Combination = Vec<(u32, u32)>;

struct Elimination<'a> {
    ratings: &'a Ratings,
    /// The effect of each facet's first level.
    offsets: Vec<usize>,
    /// For each facet, the effects of its levels that have ratings.
    rated: Vec<Vec<usize>>,
    effects: Vec<Combination>,
    /// For each free effect, the effects whose combinations hold it or once did.
    users: Vec<Vec<u32>>,
    /// The free effects beyond the one that each facet always keeps as its origin.
    surplus: usize,
    work_left: usize,
    equation: Combination,
}

impl Ratings {
    /// `None` if the design is so large and tangled that the check would be slow.
    pub(crate) fn aliases(&self) -> Option<Aliases> {
        let mut elimination = Elimination::new(self);
        let within = self.by_person().iter().flat_map(|ratings| ratings.windows(2));
        elimination.compare(within.map(|pair| (pair[0], pair[1])))?;
        let mut beyond_persons = elimination.traded().concat();
        beyond_persons.sort_unstable();
        beyond_persons.dedup();
        elimination.compare(self.by_person().iter().filter_map(|ratings| Some((0, *ratings.first()?))))?;
        Some(Aliases { confounded: elimination.traded(), beyond_persons })
    }
}

impl<'a> Elimination<'a> {
    fn new(ratings: &'a Ratings) -> Self {
        let (mut offsets, mut rated, mut count) = (Vec::new(), Vec::<Vec<usize>>::new(), 0);
        for facet in ratings.facets() {
            let mut is_rated = vec![false; facet.levels.len()];
            facet.codes.iter().for_each(|&level| is_rated[level as usize] = true);
            rated.push(
                (0..is_rated.len()).filter(|&level| is_rated[level]).map(|level| count + level).collect(),
            );
            offsets.push(count);
            count += is_rated.len();
        }
        Self {
            ratings,
            offsets,
            effects: (0..count as u32).map(|effect| vec![(effect, 1)]).collect(),
            users: (0..count as u32).map(|effect| vec![effect]).collect(),
            surplus: rated.iter().map(|levels| levels.len().saturating_sub(1)).sum(),
            rated,
            work_left: WORK_ALLOWANCE + WORK_PER_RATING * ratings.len(),
            equation: Vec::new(),
        }
    }

    /// Requires the two ratings of each pair to have the same total effect.
    fn compare(&mut self, pairs: impl Iterator<Item = (u32, u32)>) -> Option<()> {
        for (first, second) in pairs {
            if self.surplus == 0 {
                break;
            }
            self.equation.clear();
            for (facet, offset) in self.ratings.facets().iter().zip(&self.offsets) {
                let effect = |rating: u32| &self.effects[offset + facet.codes[rating as usize] as usize];
                self.work_left = self.work_left.checked_sub(effect(first).len())?;
                if effect(first) != effect(second) {
                    self.equation.extend(effect(first));
                    self.equation.extend(scaled(effect(second), PRIME - 1));
                }
            }
            collect_terms(&mut self.equation);
            self.eliminate()?;
        }
        Some(())
    }

    /// Solves the equation, unless it is empty, for one free effect, and substitutes that everywhere.
    fn eliminate(&mut self) -> Option<()> {
        let Some(&(pivot, coefficient)) =
            self.equation.iter().min_by_key(|term| self.users[term.0 as usize].len())
        else {
            return Some(());
        };
        let inverse = inverse(coefficient.into());
        for user in std::mem::take(&mut self.users[pivot as usize]) {
            let combination = &mut self.effects[user as usize];
            let Ok(at) = combination.binary_search_by_key(&pivot, |term| term.0) else { continue };
            self.work_left = self.work_left.checked_sub(4 * (combination.len() + self.equation.len()))?;
            for &(effect, _) in &self.equation {
                if combination.binary_search_by_key(&effect, |term| term.0).is_err() {
                    self.users[effect as usize].push(user);
                }
            }
            let multiple = PRIME - u64::from(combination[at].1) * inverse % PRIME;
            combination.extend(scaled(&self.equation, multiple));
            collect_terms(combination);
        }
        self.surplus -= 1;
        Some(())
    }

    /// The distinct sets of facets within which some free effect still moves levels apart.
    fn traded(&self) -> Vec<Vec<usize>> {
        if self.surplus == 0 {
            return Vec::new();
        }
        let mut moved = vec![Vec::new(); self.effects.len()];
        for (facet, levels) in self.rated.iter().enumerate() {
            for pair in levels.windows(2) {
                let mut difference = self.effects[pair[0]].clone();
                difference.extend(scaled(&self.effects[pair[1]], PRIME - 1));
                collect_terms(&mut difference);
                for (effect, _) in difference {
                    if moved[effect as usize].last() != Some(&facet) {
                        moved[effect as usize].push(facet);
                    }
                }
            }
        }
        moved.retain(|facets| !facets.is_empty());
        moved.sort_unstable();
        moved.dedup();
        moved
    }
}

fn scaled(combination: &Combination, by: u64) -> impl Iterator<Item = (u32, u32)> {
    combination
        .iter()
        .map(move |&(effect, coefficient)| (effect, (u64::from(coefficient) * by % PRIME) as u32))
}

/// Sorts the terms, adds up those of one effect, and drops zeros.
fn collect_terms(terms: &mut Combination) {
    terms.sort_by_key(|term| term.0);
    terms.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        if same {
            kept.1 = (kept.1 + later.1) % PRIME as u32;
        }
        same
    });
    terms.retain(|term| term.1 != 0);
}

fn inverse(value: u64) -> u64 {
    // PRIME = (PRIME / value) * value + PRIME % value, and the remainder is smaller each time.
    match value {
        1 => 1,
        _ => (PRIME - PRIME / value) * inverse(PRIME % value) % PRIME,
    }
}
