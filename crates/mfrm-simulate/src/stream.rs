//! Seeded random numbers.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// The random numbers of one replicate.
///
/// Each replicate of a seed has a ChaCha stream of its own, so its draws do not depend on which other
/// replicates run, in what order, or on how many threads.
///
/// ```
/// use mfrm_simulate::Stream;
///
/// assert_eq!(Stream::new(7, 3).normal(), Stream::new(7, 3).normal());
/// assert_ne!(Stream::new(7, 3).normal(), Stream::new(7, 4).normal());
/// ```
#[derive(Debug)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// The start of one replicate's stream.
    pub fn new(seed: u64, replicate: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(replicate);
        Self(generator)
    }

    /// A draw from [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A standard normal draw.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// A draw from `0..count`.
    ///
    /// # Panics
    /// `count` is zero.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    /// A seed for work that has replicates of its own, such as a bootstrap inside a study.
    pub fn seed(&mut self) -> u64 {
        self.0.random()
    }

    /// An independent stream. However much is drawn from it, this one goes on the same.
    pub(crate) fn fork(&mut self) -> Self {
        Self::new(self.seed(), 0)
    }

    /// Several independent streams for the price of one [`fork`](Self::fork), which is the first of them.
    pub(crate) fn forks<const N: usize>(&mut self) -> [Self; N] {
        let seed = self.seed();
        std::array::from_fn(|position| Self::new(seed, position as u64))
    }
}
