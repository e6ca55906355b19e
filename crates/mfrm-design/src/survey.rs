//! Looks a design over for [`Finding`]s, in time that grows with the number of ratings.

use crate::review::Load;
use crate::text::SHOWN;
use crate::{Facet, Finding, Ratings};
use mfrm_table::Label;
use std::collections::BTreeMap;

/// A rater or level with fewer persons than this is too thinly rated to be judged.
const ENOUGH_PERSONS: u32 = 5;
/// A level's scores stop short if, at the rate of all the ratings, this many would have been higher.
const EXPECTED_HIGHER: f64 = 5.0;

/// The ratings, and how often each category occurs in them.
struct Survey<'a> {
    ratings: &'a Ratings,
    counts: Vec<usize>,
    /// The lowest and highest categories that occur.
    ends: [usize; 2],
    findings: Vec<Finding>,
}

impl Ratings {
    /// What deserves a remark about the design and the scores, the gravest first. A sound design has none.
    pub fn findings(&self) -> Vec<Finding> {
        let mut counts = vec![0; self.scale().categories()];
        self.categories().iter().for_each(|&category| counts[usize::from(category)] += 1);
        let is_used = |count: &usize| *count > 0;
        let ends =
            [counts.iter().position(is_used), counts.iter().rposition(is_used)].map(|end| end.unwrap_or(0));
        let mut survey = Survey { ratings: self, counts, ends, findings: Vec::new() };
        if !self.is_empty() {
            let loads: Vec<Vec<Load>> = self.facets().iter().map(|facet| self.loads(facet)).collect();
            survey.scale();
            let is_linked = survey.links();
            let groups = survey.facets(&loads, is_linked);
            for (position, (facet, loads)) in self.facets().iter().zip(&loads).enumerate() {
                survey.levels(facet, loads);
                if position > 0 && !groups.contains(&position) {
                    survey.ranges(facet, loads);
                }
            }
        }
        survey.persons();
        survey.findings
    }
}

impl Survey<'_> {
    fn scores_vary(&self) -> bool {
        self.ends[0] < self.ends[1]
    }

    fn scale(&mut self) {
        let scale = self.ratings.scale();
        let unused = (0..self.counts.len()).filter(|&category| self.counts[category] == 0);
        let scores: Vec<String> = unused.map(|category| scale.label(category)).collect();
        if !self.scores_vary() {
            self.findings.push(Finding::OneCategory { score: scale.label(self.ends[0]) });
        } else if !scores.is_empty() {
            self.findings.push(Finding::UnusedCategories { scores });
        }
    }

    /// Returns whether the design is linked.
    fn links(&mut self) -> bool {
        let ratings = self.ratings;
        let label = |rater: usize| ratings.raters().levels[rater].clone();
        let subsets = ratings.subsets();
        if subsets.len() > 1 {
            let raters = subsets
                .iter()
                .map(|subset| subset.raters.iter().map(|&rater| label(rater as usize)).collect());
            self.findings.insert(0, Finding::Disconnected { raters: raters.collect() });
        }
        let links = ratings.weak_links(SHOWN);
        self.findings.extend(links.iter().max_by_key(|link| link.count).map(|link| Finding::WeakLink {
            person: link.person as u32,
            line: ratings.lines()[ratings.by_person().of(link.person)[0] as usize],
            raters: link.raters.iter().copied().map(label).collect(),
            count: link.count,
            others: links.len() - 1,
        }));
        subsets.len() == 1
    }

    /// Returns the facets that are person groups.
    fn facets(&mut self, loads: &[Vec<Load>], is_linked: bool) -> Vec<usize> {
        let ratings = self.ratings;
        if ratings.facets().len() == 1 {
            return Vec::new();
        }
        let Some(aliases) = ratings.aliases() else {
            self.findings.push(Finding::ConfoundingUnchecked);
            return Vec::new();
        };
        let name = |facet: usize| ratings.facets()[facet].name.clone();
        self.findings.extend(aliases.confounded.iter().map(|facets| Finding::Confounded {
            facets: facets.iter().copied().map(name).collect(),
            includes_raters: facets.contains(&0),
        }));
        // If the levels' persons add up to all the persons, nobody has two levels.
        let persons = self.scored_persons();
        let is_group = |facet: usize| {
            facet > 0 && loads[facet].iter().map(|load| load.persons as usize).sum::<usize>() == persons
        };
        for &facet in &aliases.beyond_persons {
            if is_group(facet) {
                self.findings.push(Finding::PersonGroup { facet: name(facet) });
            } else if (facet > 0 || is_linked)
                && !aliases.confounded.iter().any(|facets| facets.contains(&facet))
            {
                self.findings.push(Finding::BetweenPersons { facet: name(facet) });
            }
        }
        aliases.beyond_persons.into_iter().filter(|&facet| is_group(facet)).collect()
    }

    fn levels(&mut self, facet: &Facet, loads: &[Load]) {
        let name = || facet.name.clone();
        if loads.iter().filter(|load| load.ratings > 0).count() == 1 {
            return self.findings.push(Finding::OneLevel { facet: name() });
        }
        let levels = || facet.levels.iter().zip(loads);
        let constant = |keep: &dyn Fn(&Load) -> bool| -> Vec<Label> {
            levels()
                .filter(|(_, load)| load.categories_used() == 1 && keep(load))
                .map(|(level, _)| level.clone())
                .collect()
        };
        let ends = self.ends;
        if self.scores_vary() {
            for end in ends {
                let (levels, score) = (constant(&|load| load.uses(end)), self.ratings.scale().label(end));
                self.findings.extend((!levels.is_empty()).then(|| Finding::Extreme {
                    facet: name(),
                    levels,
                    score,
                }));
            }
            let levels =
                constant(&|load| load.persons >= ENOUGH_PERSONS && !ends.iter().any(|&end| load.uses(end)));
            self.findings.extend((!levels.is_empty()).then(|| Finding::Constant { facet: name(), levels }));
        }
        // In a very small study, a level that has a fair share of the persons is as well rated as any.
        let persons = self.scored_persons();
        let thin = levels()
            .filter(|(_, load)| load.persons < ENOUGH_PERSONS && 3 * (load.persons as usize) < persons);
        let levels: Vec<_> = thin.map(|(level, load)| (level.clone(), load.persons)).collect();
        if !levels.is_empty() {
            self.findings.push(Finding::FewPersons { facet: name(), levels, needed: ENOUGH_PERSONS });
        }
    }

    fn ranges(&mut self, facet: &Facet, loads: &[Load]) {
        let mut by_highest: BTreeMap<usize, Vec<Label>> = BTreeMap::new();
        let mut stops_short = false;
        for (level, load) in facet.levels.iter().zip(loads).filter(|(_, load)| load.categories_used() > 1) {
            let highest = load.highest().expect("the level has scores");
            let share_higher =
                self.counts[highest + 1..].iter().sum::<usize>() as f64 / self.ratings.len() as f64;
            stops_short |= share_higher * f64::from(load.ratings) >= EXPECTED_HIGHER;
            by_highest.entry(highest).or_default().push(level.clone());
        }
        if stops_short && by_highest.len() > 1 {
            let highest = by_highest
                .into_iter()
                .map(|(category, levels)| (self.ratings.scale().label(category), levels));
            self.findings
                .push(Finding::RangesDiffer { facet: facet.name.clone(), highest: highest.collect() });
        }
    }

    fn scored_persons(&self) -> usize {
        self.ratings.by_person().iter().filter(|ratings| !ratings.is_empty()).count()
    }

    fn persons(&mut self) {
        let (ratings, scored) = (self.ratings, self.scored_persons());
        if scored == 1 {
            self.findings.insert(0, Finding::OneLevel { facet: ratings.persons().name.clone() });
        }
        let all_at = |own: &[u32], end: usize| {
            own.iter().all(|&i| usize::from(ratings.categories()[i as usize]) == end)
        };
        let is_extreme = |own: &&[u32]| !own.is_empty() && self.ends.iter().any(|&end| all_at(own, end));
        let count = ratings.by_person().iter().filter(is_extreme).count();
        self.findings.extend((count > 0 && self.scores_vary()).then_some(Finding::ExtremePersons { count }));
        let count = ratings.persons().levels.len() - scored;
        self.findings.extend((count > 0).then_some(Finding::UnscoredPersons { count }));
    }
}
