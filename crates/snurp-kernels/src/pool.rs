//! Maximum and mean pooling over `[batch, length, channels]`.
//!
//! Padding is ignored: it neither wins a maximum nor counts in a mean. A tied maximum sends its
//! gradient to the first position.

use fearless_simd::prelude::*;

use crate::Window;
use crate::lanes::{add_to, load, splat, store, vectors};

/// How a pool's positions are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduce {
    /// The largest value.
    Max,
    /// The mean.
    Mean,
}

/// A pool's sizes.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    /// Maximum or mean.
    pub reduce: Reduce,
    /// Taps, stride and padding. Every output must meet at least one input.
    pub window: Window,
    /// Positions in each input window.
    pub length: usize,
    /// Channels.
    pub channels: usize,
}

impl Pool {
    /// Where the rows under an output start, within their window.
    #[inline(always)]
    fn rows(&self, output: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let (window, channels) = (self.window, self.channels);
        window
            .live_taps(output, self.length)
            .map(move |tap| window.source(output, tap) as usize * channels)
    }
}

kernel! {
    /// Pools every window of `input`.
    pub fn forward(simd, pool: &Pool, input: &[f32], output: &mut [f32]) {
        let (count, channels) = (pool.window.outputs(pool.length), pool.channels);
        for (input, output) in input.chunks_exact(pool.length * channels).zip(output.chunks_exact_mut(count * channels)) {
            if (pool.reduce, pool.window) == (Reduce::Max, Window::new(2).stride(2)) {
                // The commonest pool, and so cheap that finding its taps would take longer.
                for (pair, output) in input.chunks_exact(2 * channels).zip(output.chunks_exact_mut(channels)) {
                    for (channel, live) in vectors(channels) {
                        store(load(simd, pair, channel).max(load(simd, pair, channels + channel)), output, channel, live);
                    }
                }
                continue;
            }
            for position in 0..count {
                let rows = pool.rows(position);
                for (channel, live) in vectors(channels) {
                    let mut value;
                    if pool.reduce == Reduce::Max {
                        value = splat(simd, f32::NEG_INFINITY);
                        for row in rows.clone() {
                            value = value.max(load(simd, input, row + channel));
                        }
                    } else {
                        value = splat(simd, 0.0);
                        for row in rows.clone() {
                            value += load(simd, input, row + channel);
                        }
                        value *= 1.0 / rows.len() as f32;
                    }
                    store(value, output, position * channels + channel, live);
                }
            }
        }
    }
}

kernel! {
    /// Writes the input's gradient.
    pub fn backward(simd, pool: &Pool, input: &[f32], output: &[f32], d_output: &[f32], d_input: &mut [f32]) {
        let (count, channels) = (pool.window.outputs(pool.length), pool.channels);
        let (size, zero) = (pool.length * channels, splat(simd, 0.0));
        for (index, (input, d_input)) in input.chunks_exact(size).zip(d_input.chunks_exact_mut(size)).enumerate() {
            d_input.fill(0.0);
            for position in 0..count {
                let rows = pool.rows(position);
                for (channel, live) in vectors(channels) {
                    let at = (index * count + position) * channels + channel;
                    let mut d = load(simd, d_output, at);
                    if pool.reduce == Reduce::Max {
                        let largest = load(simd, output, at);
                        for row in rows.clone() {
                            let won = load(simd, input, row + channel).simd_eq(largest);
                            add_to(won.select(d, zero), d_input, row + channel, live);
                            d = won.select(zero, d);
                        }
                    } else {
                        d *= 1.0 / rows.len() as f32;
                        for row in rows.clone() {
                            add_to(d, d_input, row + channel, live);
                        }
                    }
                }
            }
        }
    }
}
