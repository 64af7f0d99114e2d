//! One step of each recurrent cell, for a batch, forward and backward. Gates are in Keras's order.

use fearless_simd::prelude::*;

use super::Cell;
use crate::lanes::{add_to, load, rectify, sigmoid, splat, store, tanh, vectors};

/// What stays the same through a sweep.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub cell: Cell,
    pub width: usize,
    /// `[3, width]`, for the input, forget and output gates.
    pub peepholes: &'a [f32],
    /// Positions in each sequence.
    pub length: usize,
    pub batch: usize,
}

impl Cell {
    /// Rows of `width` that a step leaves for each sequence. The first is the LSTM's cell.
    pub(super) fn kept(self) -> usize {
        match self {
            Self::Lstm | Self::PeepholeLstm => 5,
            Self::Gru => 4,
            Self::Relu => 1,
        }
    }
}

/// One step. `inputs` starts at the step's position in the first sequence; the rest are by sequence.
pub(super) struct Forward<'a> {
    pub inputs: &'a [f32],
    /// The last output times the recurrent matrix.
    pub carried: &'a [f32],
    pub last_output: &'a [f32],
    pub last_kept: &'a [f32],
    pub output: &'a mut [f32],
    pub kept: &'a mut [f32],
}

kernel! {
    pub(super) fn forward(simd, unit: Unit, step: Forward) {
        let Unit { cell, width, peepholes, length, batch } = unit;
        let gates = cell.gates() * width;
        for index in 0..batch {
            let (inputs, carried) = (&step.inputs[index * length * gates..], &step.carried[index * gates..]);
            let first_kept = index * cell.kept() * width;
            for (channel, live) in vectors(width) {
                let at = [channel, width + channel, 2 * width + channel, 3 * width + channel, 4 * width + channel];
                let mut kept = [splat(simd, 0.0); 5];
                let first = load(simd, inputs, at[0]) + load(simd, carried, at[0]);
                let output = match cell {
                    Cell::Relu => {
                        kept[0] = first;
                        rectify(first, 0.0)
                    }
                    Cell::Gru => {
                        let (update, reset) = (sigmoid(first), sigmoid(load(simd, inputs, at[1]) + load(simd, carried, at[1])));
                        let offered = load(simd, carried, at[2]);
                        let candidate = tanh(reset.mul_add(offered, load(simd, inputs, at[2])));
                        [kept[0], kept[1], kept[2], kept[3]] = [update, reset, candidate, offered];
                        update.mul_add(load(simd, step.last_output, index * width + channel) - candidate, candidate)
                    }
                    Cell::Lstm | Cell::PeepholeLstm => {
                        let mut sums = [first; 4];
                        for gate in 1..4 {
                            sums[gate] = load(simd, inputs, at[gate]) + load(simd, carried, at[gate]);
                        }
                        let before = load(simd, step.last_kept, first_kept + channel);
                        let admit = sigmoid(before.mul_add(load(simd, peepholes, at[0]), sums[0]));
                        let retain = sigmoid(before.mul_add(load(simd, peepholes, at[1]), sums[1]));
                        let candidate = tanh(sums[2]);
                        let state = retain.mul_add(before, admit * candidate);
                        let show = sigmoid(state.mul_add(load(simd, peepholes, at[2]), sums[3]));
                        kept = [state, admit, retain, candidate, show];
                        show * tanh(state)
                    }
                };
                store(output, step.output, index * width + channel, live);
                for row in 0..5 {
                    if row < cell.kept() {
                        store(kept[row], step.kept, first_kept + at[row], live);
                    }
                }
            }
        }
    }
}

/// One step back. `d_outputs` and `d_inputs` start at the step's position in the first sequence.
pub(super) struct Backward<'a> {
    pub last_output: &'a [f32],
    pub last_kept: &'a [f32],
    pub kept: &'a [f32],
    pub d_outputs: &'a [f32],
    /// The output's gradient by way of the next step's recurrent matrix.
    pub d_onward: &'a [f32],
    /// The gradient of the LSTM's cell, or that of the GRU's output past the gates; updated.
    pub d_state: &'a mut [f32],
    pub d_inputs: &'a mut [f32],
    pub d_carried: &'a mut [f32],
    pub d_peepholes: &'a mut [f32],
}

kernel! {
    pub(super) fn backward(simd, unit: Unit, step: Backward) {
        let Unit { cell, width, peepholes, length, batch } = unit;
        let (gates, one) = (cell.gates() * width, splat(simd, 1.0));
        for index in 0..batch {
            let first_kept = index * cell.kept() * width;
            for (channel, live) in vectors(width) {
                let (own, at) = (index * width + channel, [channel, width + channel, 2 * width + channel, 3 * width + channel]);
                let mut kept = [one; 5];
                for (row, value) in kept.iter_mut().enumerate() {
                    if row < cell.kept() {
                        *value = load(simd, step.kept, first_kept + row * width + channel);
                    }
                }
                let d = load(simd, step.d_outputs, index * length * width + channel) + load(simd, step.d_onward, own);
                let (d_inputs, d_carried, d_state) = match cell {
                    Cell::Relu => {
                        let d = kept[0].simd_gt(0.0).select(d, splat(simd, 0.0));
                        ([d; 4], [d; 4], d)
                    }
                    Cell::Gru => {
                        let ([update, reset, candidate, offered, _], d) = (kept, d + load(simd, step.d_state, own));
                        let d_update = d * (load(simd, step.last_output, own) - candidate) * update * (one - update);
                        let d_candidate = d * (one - update) * (one - candidate * candidate);
                        let d_reset = d_candidate * offered * reset * (one - reset);
                        ([d_update, d_reset, d_candidate, d], [d_update, d_reset, d_candidate * reset, d], d * update)
                    }
                    Cell::Lstm | Cell::PeepholeLstm => {
                        let [state, admit, retain, candidate, show] = kept;
                        let (before, shown) = (load(simd, step.last_kept, first_kept + channel), tanh(state));
                        let d_show = d * shown * show * (one - show);
                        let d = (d * show).mul_add(one - shown * shown, load(simd, step.d_state, own));
                        let d = d_show.mul_add(load(simd, peepholes, at[2]), d);
                        let (d_admit, d_retain) = (d * candidate * admit * (one - admit), d * before * retain * (one - retain));
                        if !step.d_peepholes.is_empty() {
                            add_to(d_admit * before, step.d_peepholes, at[0], live);
                            add_to(d_retain * before, step.d_peepholes, at[1], live);
                            add_to(d_show * state, step.d_peepholes, at[2], live);
                        }
                        let d_sums = [d_admit, d_retain, d * admit * (one - candidate * candidate), d_show];
                        let d_before = d_admit.mul_add(load(simd, peepholes, at[0]), d * retain);
                        (d_sums, d_sums, d_retain.mul_add(load(simd, peepholes, at[1]), d_before))
                    }
                };
                store(d_state, step.d_state, own, live);
                for gate in 0..4 {
                    if gate < cell.gates() {
                        store(d_inputs[gate], step.d_inputs, index * length * gates + at[gate], live);
                        store(d_carried[gate], step.d_carried, index * gates + at[gate], live);
                    }
                }
            }
        }
    }
}
