//! Sums of table rows: embeddings, one-hot encodings and first convolutions in one operation.

use crate::Finish;
use crate::lanes::{LANES, add_to, load, splat, store, vectors};

/// A list of table rows for each position: position `p` has `rows[bounds[p]..bounds[p + 1]]`.
#[derive(Clone, Copy, Debug)]
pub struct Bags<'a> {
    /// One more entry than there are positions.
    pub bounds: &'a [u32],
    /// Indices into the table.
    pub rows: &'a [u16],
}

impl<'a> Bags<'a> {
    /// Each position's rows.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = &'a [u16]> {
        self.bounds
            .windows(2)
            .map(move |pair| &self.rows[pair[0] as usize..pair[1] as usize])
    }
}

/// Two vectors: the row size that has a path of its own, with all its sums in registers.
const PAIR: usize = 2 * LANES;

kernel! {
    /// Writes each position's sum of rows of the `[rows, channels]` table, finished.
    pub fn forward(simd, table: &[f32], channels: usize, bags: Bags, finish: Finish, output: &mut [f32]) {
        let zero = splat(simd, 0.0);
        let (paired, _) = table.as_chunks::<PAIR>();
        if channels == LANES {
            let (rows, _) = table.as_chunks::<LANES>();
            for ((position, bag), output) in bags.iter().enumerate().zip(output.as_chunks_mut::<LANES>().0) {
                let (mut sum, (fours, rest)) = (zero, bag.as_chunks::<4>());
                for four in fours {
                    for &row in four {
                        sum += load(simd, &rows[row as usize], 0);
                    }
                }
                for &row in rest {
                    sum += load(simd, &rows[row as usize], 0);
                }
                store(finish.vector(sum, position * LANES), output, 0, LANES);
            }
            return;
        }
        for (position, bag) in bags.iter().enumerate() {
            let at = position * channels;
            if channels == PAIR {
                // Four independent chains hide the latency of the additions.
                let mut sums = [[zero; 2]; 2];
                let (pairs, rest) = bag.as_chunks::<2>();
                for pair in pairs {
                    for (sums, &row) in sums.iter_mut().zip(pair) {
                        sums[0] += load(simd, &paired[row as usize], 0);
                        sums[1] += load(simd, &paired[row as usize], LANES);
                    }
                }
                for (half, mut sum) in [sums[0][0] + sums[1][0], sums[0][1] + sums[1][1]].into_iter().enumerate() {
                    if let [row] = rest {
                        sum += load(simd, &paired[*row as usize], half * LANES);
                    }
                    store(finish.vector(sum, at + half * LANES), output, at + half * LANES, LANES);
                }
                continue;
            }
            for (channel, live) in vectors(channels) {
                let mut sum = zero;
                for &row in bag {
                    sum += load(simd, table, row as usize * channels + channel);
                }
                store(finish.vector(sum, at + channel), output, at + channel, live);
            }
        }
    }
}

kernel! {
    /// Adds to the table's gradient.
    pub fn backward(simd, channels: usize, bags: Bags, d_output: &[f32], d_table: &mut [f32]) {
        for (position, bag) in bags.iter().enumerate() {
            let at = position * channels;
            if channels == PAIR {
                let (paired, _) = d_table.as_chunks_mut::<PAIR>();
                let d = [load(simd, d_output, at), load(simd, d_output, at + LANES)];
                for &row in bag {
                    add_to(d[0], &mut paired[row as usize], 0, LANES);
                    add_to(d[1], &mut paired[row as usize], LANES, LANES);
                }
                continue;
            }
            for (channel, live) in vectors(channels) {
                let d = load(simd, d_output, at + channel);
                for &row in bag {
                    add_to(d, d_table, row as usize * channels + channel, live);
                }
            }
        }
    }
}
