//! Inputs that are the same on every run and every machine.

use std::f64::consts::TAU;

/// The SplitMix64 generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// `count` samples, uniform on [0, 1).
    pub fn uniform(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.unit()).collect()
    }

    /// `count` standard normal samples, by the Box-Muller transform.
    pub fn normal(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (TAU * self.unit()).cos()).collect()
    }

    fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }
}
