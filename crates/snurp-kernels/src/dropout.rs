//! Dropout whose mask is a hash of the seed and each value's place, so that it is the same however
//! a batch is divided, and need not be stored for the way back.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use crate::lanes::{load, splat, store, vectors};

/// The hash below which a value is dropped, and the factor on the others.
pub fn cut_and_scale(rate: f32) -> (u32, f32) {
    (
        (f64::from(rate) * f64::from(u32::MAX)) as u32,
        1.0 / (1.0 - rate),
    )
}

kernel! {
    /// Zeroes the share `rate` of the values and scales up the rest. `first` is the place of
    /// `input[0]` in the whole batch.
    pub fn apply(simd, seed: u64, rate: f32, first: usize, input: &[f32], output: &mut [f32]) {
        let lanes = u32x16::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let (cut, kept) = cut_and_scale(rate);
        for (at, live) in vectors(output.len()) {
            let mut hash = (lanes + ((first + at) as u32).wrapping_add(seed as u32)) * 0x9e37_79b1;
            hash = (hash ^ (hash >> 16) ^ (seed >> 32) as u32) * 0x85eb_ca6b;
            hash = (hash ^ (hash >> 13)) * 0xc2b2_ae35;
            store(hash.simd_lt(cut).select(splat(simd, 0.0), load(simd, input, at) * kept), output, at, live);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_share_is_dropped_and_neighbouring_seeds_are_unrelated() {
        let masks = [1 << 32, 2 << 32].map(|seed| {
            let mut mask = vec![0.0; 100_000];
            super::apply(seed, 0.25, 0, &vec![0.75; 100_000], &mut mask);
            mask
        });
        let both: f32 = std::iter::zip(&masks[0], &masks[1])
            .map(|(a, b)| a * b)
            .sum();
        assert!(
            (masks[0].iter().sum::<f32>() - 75_000.0).abs() < 500.0
                && (both - 56_250.0).abs() < 500.0
        );
    }
}
