//! The gated linear scan. At each position, in the scan's direction and channel by channel:
//!
//! ```text
//! memory = decay[gap] * state
//! state  = memory + sigmoid(gate) * (value - memory)
//! ```
//!
//! The output is `memory`, so a position never sees its own value.

use fearless_simd::prelude::*;

use crate::lanes::{LANES, load, sigmoid, splat, store, vectors};

/// A scan's inputs. `gates` and `values` are `[gaps.len(), channels]`.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    /// Channels.
    pub channels: usize,
    /// Whether the scan runs from the last position to the first.
    pub reverse: bool,
    /// `[rows, channels]` factors.
    pub decay: &'a [f32],
    /// Each position's row of `decay`.
    pub gaps: &'a [u16],
    /// Gates, before the sigmoid.
    pub gates: &'a [f32],
    /// Values.
    pub values: &'a [f32],
}

kernel! {
    /// Scans on from `state`, and leaves there the state for the positions that follow.
    pub fn forward(simd, scan: Scan, state: &mut [f32], memory: &mut [f32]) {
        // A constant number of channels spares every check of a vector's end.
        match scan.channels {
            32 => run::<S, 2>(simd, Scan { channels: 32, ..scan }, 0, LANES, state, memory),
            channels => {
                for (channel, live) in vectors(channels) {
                    run::<S, 1>(simd, scan, channel, live, state, memory);
                }
            }
        }
    }
}

/// Scans `V` vectors of channels, each of `live` lanes, from the channel `first`.
#[inline(always)]
fn run<S: Simd, const V: usize>(
    simd: S,
    scan: Scan,
    first: usize,
    live: usize,
    state: &mut [f32],
    memory: &mut [f32],
) {
    let Scan {
        channels,
        reverse,
        decay,
        gaps,
        gates,
        values,
    } = scan;
    let mut held = [splat(simd, 0.0); V];
    for (vector, held) in held.iter_mut().enumerate() {
        *held = load(simd, state, first + vector * LANES);
    }
    for step in 0..gaps.len() {
        let position = if reverse { gaps.len() - 1 - step } else { step };
        let (at, decay) = (
            position * channels,
            &decay[gaps[position] as usize * channels..][..channels],
        );
        let (gates, values, memory) = (
            &gates[at..][..channels],
            &values[at..][..channels],
            &mut memory[at..][..channels],
        );
        for (vector, held) in held.iter_mut().enumerate() {
            let channel = first + vector * LANES;
            let (fade, gate) = (
                load(simd, decay, channel),
                sigmoid(load(simd, gates, channel)),
            );
            let faded = fade * *held;
            store(faded, memory, channel, live);
            *held = gate.mul_add(load(simd, values, channel) - faded, faded);
        }
    }
    for (vector, held) in held.iter().enumerate() {
        store(*held, state, first + vector * LANES, live);
    }
}

kernel! {
    /// Writes the gradients of the gates and the values.
    pub fn backward(simd, scan: Scan, memory: &[f32], d_memory: &[f32], d_gates: &mut [f32], d_values: &mut [f32]) {
        let Scan { channels, reverse, decay, gaps, gates, values } = scan;
        for (channel, live) in vectors(channels) {
            let mut d_state = splat(simd, 0.0);
            for step in 0..gaps.len() {
                let position = if reverse { step } else { gaps.len() - 1 - step };
                let at = position * channels + channel;
                let fade = load(simd, decay, gaps[position] as usize * channels + channel);
                let gate = sigmoid(load(simd, gates, at));
                let (keep, d_value) = (splat(simd, 1.0) - gate, d_state * gate);
                let change = load(simd, values, at) - load(simd, memory, at);
                store(d_value, d_values, at, live);
                store(d_value * (keep * change), d_gates, at, live);
                d_state = d_state.mul_add(keep * fade, load(simd, d_memory, at) * fade);
            }
        }
    }
}
