//! Whether common persons link all the raters.

use crate::Ratings;
use petgraph::unionfind::UnionFind;

/// Raters and persons who are linked to each other, and to nobody else, by ratings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Subset {
    /// The positions of its raters.
    pub raters: Vec<u32>,
    /// The positions of its persons.
    pub persons: Vec<u32>,
}

impl Ratings {
    /// The linked subsets of the design, in the order of their first raters. A linked design has one.
    pub fn subsets(&self) -> Vec<Subset> {
        self.subsets_where(|_| true)
    }

    /// The subsets that remain when only the ratings that pass `keep`, by position, count.
    pub fn subsets_where(&self, keep: impl Fn(usize) -> bool) -> Vec<Subset> {
        let raters = self.raters().codes();
        let count = self.raters().levels().len();
        let mut links = UnionFind::<u32>::new(count);
        let mut active = vec![false; count];
        let mut first_raters = Vec::new();
        for (person, ratings) in self.by_person().iter().enumerate() {
            let mut met = ratings.iter().filter(|&&i| keep(i as usize)).map(|&i| raters[i as usize]);
            let Some(first) = met.next() else { continue };
            first_raters.push((person as u32, first));
            active[first as usize] = true;
            let mut last = first;
            for rater in met {
                if rater != last {
                    active[rater as usize] = true;
                    links.union(first, rater);
                    last = rater;
                }
            }
        }
        let roots = links.into_labeling();
        let mut subset_of_root = vec![None; count];
        let mut subsets: Vec<Subset> = Vec::new();
        for rater in (0..count).filter(|&rater| active[rater]) {
            let subset = *subset_of_root[roots[rater] as usize].get_or_insert(subsets.len());
            if subset == subsets.len() {
                subsets.push(Subset::default());
            }
            subsets[subset].raters.push(rater as u32);
        }
        for (person, rater) in first_raters {
            let subset = subset_of_root[roots[rater as usize] as usize].expect("a person's rater is active");
            subsets[subset].persons.push(person);
        }
        subsets
    }
}
