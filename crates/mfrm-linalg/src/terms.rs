//! Sparse sums, as lists of keys with their weights.

/// One entry for each key, in rising order, with equal keys added up.
pub fn summed_by_key<Key: Copy + Ord>(mut entries: Vec<(Key, f64)>) -> Vec<(Key, f64)> {
    entries.sort_by_key(|&(key, _)| key);
    entries.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        kept.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
    entries
}
