//! R's default generator, for regenerating data sets that were published by their seeds alone.

use mfrm_kernel::distributions::normal_quantile;

const WORDS: usize = 624;
const SHIFT: usize = 397;
/// R scrambles a seed 50 times, and spends one more value on a position that it then overwrites.
const DISCARDED: usize = 51;
/// A normal draw takes this many leading bits from one uniform, and the rest from a second.
const LEADING: f64 = (1 << 27) as f64;

/// The 32-bit Mersenne Twister of Matsumoto and Nishimura (1998), seeded as by `set.seed`.
pub(crate) struct Twister {
    state: [u32; WORDS],
    next: usize,
}

impl Twister {
    pub(crate) fn new(mut seed: u32) -> Self {
        let mut scramble = || {
            seed = seed.wrapping_mul(69069).wrapping_add(1);
            seed
        };
        for _ in 0..DISCARDED {
            scramble();
        }
        Self { state: std::array::from_fn(|_| scramble()), next: WORDS }
    }

    /// As `runif(1)`.
    pub(crate) fn uniform(&mut self) -> f64 {
        if self.next == WORDS {
            self.twist();
        }
        let mut word = self.state[self.next];
        self.next += 1;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^= word >> 18;
        // R never gives zero, whose normal quantile is infinite.
        f64::from(word).max(0.5) / (1u64 << 32) as f64
    }

    /// As `rnorm(1)`.
    pub(crate) fn normal(&mut self) -> f64 {
        let leading = (LEADING * self.uniform()).floor();
        normal_quantile((leading + self.uniform()) / LEADING)
    }

    fn twist(&mut self) {
        for at in 0..WORDS {
            let joined = (self.state[at] & 0x8000_0000) | (self.state[(at + 1) % WORDS] & 0x7fff_ffff);
            self.state[at] = self.state[(at + SHIFT) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        }
        self.next = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_draws_are_those_of_r() {
        // R prints 15 digits.
        let mut twister = Twister::new(92_326_001);
        assert!((twister.uniform() - 0.449540310772136).abs() < 1e-15);
        assert!((twister.uniform() - 0.762775721028447).abs() < 1e-15);
        assert!((Twister::new(92_326_001).normal() + 0.126822824098509).abs() < 1e-14);
    }
}
