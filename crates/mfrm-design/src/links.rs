//! Links between groups of raters that rest on one person: the cut vertices of the person-rater graph.

use crate::{ByPerson, Ratings};
use petgraph::unionfind::UnionFind;

/// A person without whom a linked subset would fall in two, each with raters and persons of its own.
pub(crate) struct WeakLink {
    pub person: usize,
    /// The first few raters on the side that has fewer of them.
    pub raters: Vec<usize>,
    /// How many raters that side has.
    pub count: usize,
}

/// What the depth-first search knows of a rater or a person.
#[derive(Clone, Copy, Default)]
struct Node {
    /// When it was reached, from 1.
    order: u32,
    /// The earliest node that it or a descendant touches.
    low: u32,
    /// How many of its ratings have been followed.
    followed: u32,
    /// How many raters had been reached before it.
    raters_before: u32,
}

/// The raters, as a range of those reached, that hang from one person.
struct Cut {
    person: usize,
    raters: std::ops::Range<usize>,
    persons: usize,
}

/// Raters are the first nodes, and persons follow them.
struct Search<'a> {
    ratings: &'a Ratings,
    by_rater: ByPerson,
    nodes: Vec<Node>,
    reached: u32,
    raters: Vec<usize>,
}

impl Ratings {
    /// The weak links, each with up to `shown` raters, in the order of their persons.
    pub(crate) fn weak_links(&self, shown: usize) -> Vec<WeakLink> {
        if self.is_linked_twice() {
            return Vec::new();
        }
        let raters = self.raters().levels.len();
        let nodes = vec![Node::default(); raters + self.persons().levels.len()];
        let mut search = Search {
            ratings: self,
            by_rater: ByPerson::new(self.raters()),
            nodes,
            reached: 0,
            raters: Vec::new(),
        };
        let mut links = Vec::new();
        for root in 0..raters {
            if search.nodes[root].order > 0 {
                continue;
            }
            let (start, before) = (search.raters.len(), search.reached as usize);
            let cuts = search.explore(root);
            let all = &search.raters;
            let persons = search.reached as usize - before - (all.len() - start);
            // A side that has no other person is only a rater with one person, which is reported as that.
            for cut in cuts.into_iter().filter(|cut| cut.persons > 0 && cut.persons + 1 < persons) {
                let outside = [&all[start..cut.raters.start], &all[cut.raters.end..]];
                let inside = [&all[cut.raters], &[]];
                let size = |side: &[&[usize]; 2]| side[0].len() + side[1].len();
                let side = if size(&outside) < size(&inside) { outside } else { inside };
                let mut raters: Vec<usize> = side.into_iter().flatten().copied().take(shown).collect();
                raters.sort_unstable();
                links.push(WeakLink { person: cut.person, raters, count: size(&side) });
            }
        }
        links.sort_by_key(|link| link.person);
        links.dedup_by_key(|link| link.person);
        links
    }

    /// Whether two separate sets of persons each link all the raters. Most designs show it within their first
    /// persons, and need no search.
    fn is_linked_twice(&self) -> bool {
        let raters = self.raters();
        let mut forests = [(); 2].map(|()| UnionFind::<u32>::new(raters.levels.len()));
        let mut needed = 2 * (raters.levels.len() - 1);
        for ratings in self.by_person().iter() {
            for forest in &mut forests {
                let pairs = ratings
                    .windows(2)
                    .map(|pair| (raters.codes[pair[0] as usize], raters.codes[pair[1] as usize]));
                let joined = pairs.filter(|&(a, b)| a != b && forest.union(a, b)).count();
                needed -= joined;
                if joined > 0 {
                    break;
                }
            }
            if needed == 0 {
                return true;
            }
        }
        false
    }
}

impl Search<'_> {
    /// Tarjan's search of one subset, with a stack of its own because a ring of raters is very deep.
    fn explore(&mut self, root: usize) -> Vec<Cut> {
        let (mut path, mut cuts) = (vec![root], Vec::new());
        self.reach(root);
        while let Some(&node) = path.last() {
            if let Some(next) = self.next_unreached(node) {
                self.reach(next);
                path.push(next);
                continue;
            }
            path.pop();
            let Some(&parent) = path.last() else { break };
            let done = self.nodes[node];
            self.nodes[parent].low = self.nodes[parent].low.min(done.low);
            if let Some(person) = self.person(parent).filter(|_| done.low >= self.nodes[parent].order) {
                let raters = done.raters_before as usize..self.raters.len();
                cuts.push(Cut {
                    person,
                    persons: (self.reached - done.order + 1) as usize - raters.len(),
                    raters,
                });
            }
        }
        cuts
    }

    fn person(&self, node: usize) -> Option<usize> {
        node.checked_sub(self.ratings.raters().levels.len())
    }

    fn reach(&mut self, node: usize) {
        self.reached += 1;
        self.nodes[node] = Node {
            order: self.reached,
            low: self.reached,
            followed: 0,
            raters_before: self.raters.len() as u32,
        };
        if self.person(node).is_none() {
            self.raters.push(node);
        }
    }

    /// Follows the node's remaining ratings up to the first that leads somewhere new.
    fn next_unreached(&mut self, node: usize) -> Option<usize> {
        let (ratings, codes, offset) = match self.person(node) {
            Some(person) => (self.ratings.by_person().of(person), &self.ratings.raters().codes, 0),
            None => {
                (self.by_rater.of(node), &self.ratings.persons().codes, self.ratings.raters().levels.len())
            }
        };
        for &rating in &ratings[self.nodes[node].followed as usize..] {
            self.nodes[node].followed += 1;
            let neighbour = offset + codes[rating as usize] as usize;
            match self.nodes[neighbour].order {
                0 => return Some(neighbour),
                order => self.nodes[node].low = self.nodes[node].low.min(order),
            }
        }
        None
    }
}
