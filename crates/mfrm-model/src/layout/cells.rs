//! The distinct combinations of levels among the ratings.

use mfrm_design::Ratings;

/// Cells in the order of their levels, the rater first.
pub(super) struct Cells {
    pub(super) of_rating: Vec<u32>,
    levels: Vec<u32>,
    facets: usize,
}

impl Cells {
    pub(super) fn new(ratings: &Ratings) -> Self {
        let table_limit = 4 * ratings.len() + 1024;
        let mut keys = ratings.raters().codes().to_vec();
        let mut range = ratings.raters().levels().len();
        for facet in &ratings.facets()[1..] {
            let levels = facet.levels().len();
            if range * levels <= table_limit {
                keys.iter_mut().zip(facet.codes()).for_each(|(key, code)| *key = *key * levels as u32 + code);
                range *= levels;
            } else {
                range = rank_pairs(&mut keys, facet.codes());
            }
        }
        let mut example = vec![None; range];
        keys.iter().enumerate().for_each(|(rating, &key)| example[key as usize] = Some(rating as u32));
        let (mut levels, mut cell_of_key, mut cells) = (Vec::new(), vec![0; range], 0);
        for (key, rating) in example.into_iter().enumerate() {
            let Some(rating) = rating else { continue };
            levels.extend(ratings.facets().iter().map(|facet| facet.codes()[rating as usize]));
            cell_of_key[key] = cells;
            cells += 1;
        }
        keys.iter_mut().for_each(|key| *key = cell_of_key[*key as usize]);
        Self { of_rating: keys, levels, facets: ratings.facets().len() }
    }

    pub(super) fn len(&self) -> usize {
        self.levels.len() / self.facets
    }

    pub(super) fn levels(&self, cell: usize) -> &[u32] {
        &self.levels[cell * self.facets..][..self.facets]
    }
}

/// Replaces each key by the rank of its pair `(key, code)`, when a table of all pairs would be too large.
fn rank_pairs(keys: &mut [u32], codes: &[u32]) -> usize {
    let mut order: Vec<(u32, u32, u32)> =
        (0..keys.len()).map(|rating| (keys[rating], codes[rating], rating as u32)).collect();
    order.sort_unstable();
    let mut ranks = 0;
    for equal in order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        equal.iter().for_each(|&(_, _, rating)| keys[rating as usize] = ranks);
        ranks += 1;
    }
    ranks as usize
}
