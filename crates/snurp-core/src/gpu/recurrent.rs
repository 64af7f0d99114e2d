//! A recurrent sweep in one launch. A cube takes a sequence, and keeps its state in shared memory.
//!
//! Each step leaves rows of `width` for the way back: an LSTM's four gates and its cell, or a GRU's
//! three and the recurrent part of its candidate.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;
use snurp_kernels::{Cell, Window};

use super::elementwise::sigmoid;
use super::linear::Linear;
use super::memory::{Buffer, Gpu, Optional, UNITS, grid, line, optional};
use crate::network::Shape;

const KEPT: usize = 5;
const GRU: usize = 3;
const LSTM: usize = 4;

pub(super) struct Recurrent<'a, R: CubeRuntime> {
    pub cell: Cell,
    pub reverse: bool,
    pub batch: usize,
    /// The output's.
    pub shape: Shape,
    /// The matrix, then the GRU's recurrent bias or the peepholes.
    pub weights: &'a [&'a Buffer<R>],
}

/// The row of this cube's sequence at a step.
#[cube]
fn row_at(step: usize, length: usize, reverse: u32) -> usize {
    CUBE_POS_X as usize * length + select(reverse != 0, length - 1 - step, step)
}

#[cube(launch)]
fn sweep(
    x: &Array<f32>,
    matrix: &Array<f32>,
    extra: &Optional,
    length: usize,
    reverse: u32,
    y: &mut Array<f32>,
    kept: &mut Array<f32>,
    #[comptime] gates: usize,
    #[comptime] width: usize,
) {
    let mut output = SharedMemory::<f32>::new(width);
    let mut cells = SharedMemory::<f32>::new(width);
    let mut carried = SharedMemory::<f32>::new(gates * width);
    for j in range_stepped(UNIT_POS as usize, width, UNITS) {
        output[j] = 0.0;
        cells[j] = 0.0;
    }
    for step in 0..length {
        sync_cube();
        for column in range_stepped(UNIT_POS as usize, gates * width, UNITS) {
            let mut sum = 0.0f32;
            for k in 0..width {
                sum += output[k] * matrix[k * gates * width + column];
            }
            carried[column] = sum;
        }
        sync_cube();
        let row = row_at(step, length, reverse);
        for j in range_stepped(UNIT_POS as usize, width, UNITS) {
            let (at, to) = (row * gates * width + j, row * KEPT * width + j);
            let first = x[at] + carried[j];
            if comptime![gates == LSTM] {
                let admit = sigmoid(first + cells[j] * extra.at(j));
                let retain =
                    sigmoid(x[at + width] + carried[width + j] + cells[j] * extra.at(width + j));
                let candidate = f32::tanh(x[at + 2 * width] + carried[2 * width + j]);
                let cell = retain * cells[j] + admit * candidate;
                let emit = sigmoid(
                    x[at + 3 * width] + carried[3 * width + j] + cell * extra.at(2 * width + j),
                );
                cells[j] = cell;
                output[j] = emit * f32::tanh(cell);
                kept[to] = admit;
                kept[to + width] = retain;
                kept[to + 2 * width] = candidate;
                kept[to + 3 * width] = emit;
                kept[to + 4 * width] = cell;
            } else if comptime![gates == GRU] {
                let update = sigmoid(first + extra.at(j));
                let reset = sigmoid(x[at + width] + carried[width + j] + extra.at(width + j));
                let recalled = carried[2 * width + j] + extra.at(2 * width + j);
                let candidate = f32::tanh(x[at + 2 * width] + reset * recalled);
                output[j] = update * (output[j] - candidate) + candidate;
                kept[to] = update;
                kept[to + width] = reset;
                kept[to + 2 * width] = candidate;
                kept[to + 3 * width] = recalled;
            } else {
                output[j] = select(first > 0.0, first, first * 0.0);
            }
            y[row * width + j] = output[j];
        }
    }
}

#[cube(launch)]
fn transpose(matrix: &Array<f32>, rows: usize, transposed: &mut Array<f32>) {
    let at = ABSOLUTE_POS;
    if at < transposed.len() {
        transposed[at] = matrix[at % rows * (matrix.len() / rows) + at / rows];
    }
}

/// `d_carried` gets the gradient of each step's recurrent product, and `d_peepholes` each
/// sequence's share of theirs.
#[cube(launch)]
fn sweep_back(
    y: &Array<f32>,
    d_y: &Array<f32>,
    kept: &Array<f32>,
    transposed: &Array<f32>,
    extra: &Optional,
    length: usize,
    reverse: u32,
    d_x: &mut Array<f32>,
    d_carried: &mut Array<f32>,
    d_peepholes: &mut Array<f32>,
    #[comptime] gates: usize,
    #[comptime] width: usize,
) {
    // What the next step sends back: through each gate's product, and by its cell or update gate.
    let mut sent = SharedMemory::<f32>::new(gates * width);
    let mut direct = SharedMemory::<f32>::new(width);
    let mut d_sums = SharedMemory::<f32>::new(gates * width);
    for j in range_stepped(UNIT_POS as usize, width, UNITS) {
        direct[j] = 0.0;
        #[unroll]
        for gate in 0..gates {
            sent[gate * width + j] = 0.0;
        }
    }
    for done in 0..length {
        sync_cube();
        let step = length - 1 - done;
        let (row, last_row) = (
            row_at(step, length, reverse),
            row_at(usize::max(step, 1) - 1, length, reverse),
        );
        for j in range_stepped(UNIT_POS as usize, width, UNITS) {
            let from = row * KEPT * width + j;
            let mut d = d_y[row * width + j];
            #[unroll]
            for gate in 0..gates {
                d += sent[gate * width + j];
            }
            if comptime![gates == LSTM] {
                let (admit, retain) = (kept[from], kept[from + width]);
                let (candidate, emit, cell) = (
                    kept[from + 2 * width],
                    kept[from + 3 * width],
                    kept[from + 4 * width],
                );
                let last_cell = select(step > 0, kept[(last_row * KEPT + 4) * width + j], 0.0);
                let squashed = f32::tanh(cell);
                let d_emit = d * squashed * emit * (1.0 - emit);
                let d_cell = direct[j]
                    + d * emit * (1.0 - squashed * squashed)
                    + d_emit * extra.at(2 * width + j);
                let d_admit = d_cell * candidate * admit * (1.0 - admit);
                let d_retain = d_cell * last_cell * retain * (1.0 - retain);
                d_sums[j] = d_admit;
                d_sums[width + j] = d_retain;
                d_sums[2 * width + j] = d_cell * admit * (1.0 - candidate * candidate);
                d_sums[3 * width + j] = d_emit;
                direct[j] =
                    d_cell * retain + d_admit * extra.at(j) + d_retain * extra.at(width + j);
                let own = CUBE_POS_X as usize * 3 * width + j;
                d_peepholes[own] += d_admit * last_cell;
                d_peepholes[own + width] += d_retain * last_cell;
                d_peepholes[own + 2 * width] += d_emit * cell;
            } else if comptime![gates == GRU] {
                let (update, reset) = (kept[from], kept[from + width]);
                let (candidate, recalled) = (kept[from + 2 * width], kept[from + 3 * width]);
                let last = select(step > 0, y[last_row * width + j], 0.0);
                d += direct[j];
                let d_candidate = d * (1.0 - update) * (1.0 - candidate * candidate);
                d_sums[j] = d * (last - candidate) * update * (1.0 - update);
                d_sums[width + j] = d_candidate * recalled * reset * (1.0 - reset);
                d_sums[2 * width + j] = d_candidate * reset;
                d_x[(row * GRU + 2) * width + j] = d_candidate;
                direct[j] = d * update;
            } else {
                d_sums[j] = select(y[row * width + j] > 0.0, d, 0.0);
            }
            #[unroll]
            for gate in 0..gates {
                let at = (row * gates + gate) * width + j;
                d_carried[at] = d_sums[gate * width + j];
                if comptime![gates != GRU || gate < 2] {
                    d_x[at] = d_sums[gate * width + j];
                }
            }
        }
        sync_cube();
        for item in range_stepped(UNIT_POS as usize, gates * width, UNITS) {
            let first = item / width * width;
            let mut sum = 0.0f32;
            for k in 0..width {
                sum += d_sums[first + k] * transposed[(first + k) * width + item - first];
            }
            sent[item] = sum;
        }
    }
}

impl<R: CubeRuntime> Gpu<R> {
    /// The output, and what the steps kept.
    pub(super) fn recur(&self, layer: &Recurrent<R>, x: &Buffer<R>) -> [Buffer<R>; 2] {
        let &Recurrent {
            cell,
            reverse,
            batch,
            shape,
            weights,
        } = layer;
        let [y, kept] = [1, KEPT].map(|rows| self.empty(batch * shape.size() * rows));
        sweep::launch(
            &self.client,
            grid([batch, 1, 1]),
            line(),
            x.arg(),
            weights[0].arg(),
            optional(weights.get(1).copied(), x),
            shape.length,
            reverse.into(),
            y.arg(),
            kept.arg(),
            cell.gates(),
            shape.channels,
        );
        [y, kept]
    }

    /// Adds to the weights' gradients, and gives the input's.
    pub(super) fn recur_back(
        &self,
        layer: &Recurrent<R>,
        [y, kept, d_y]: [&Buffer<R>; 3],
        d_weights: &[&Buffer<R>],
    ) -> Buffer<R> {
        let &Recurrent {
            cell,
            reverse,
            batch,
            shape,
            weights,
        } = layer;
        let (transposed, d_peepholes) = (
            self.empty(weights[0].len()),
            self.zeros(batch * 3 * shape.channels),
        );
        transpose::launch(
            &self.client,
            self.cubes(transposed.len()),
            line(),
            weights[0].arg(),
            shape.channels,
            transposed.arg(),
        );
        let [d_x, d_carried] = [(); 2].map(|()| self.empty(y.len() * cell.gates()));
        sweep_back::launch(
            &self.client,
            grid([batch, 1, 1]),
            line(),
            y.arg(),
            d_y.arg(),
            kept.arg(),
            transposed.arg(),
            optional(weights.get(1).copied(), y),
            shape.length,
            reverse.into(),
            d_x.arg(),
            d_carried.arg(),
            d_peepholes.arg(),
            cell.gates(),
            shape.channels,
        );
        let mut d_weights = d_weights;
        if cell == Cell::PeepholeLstm {
            self.accumulate(&d_peepholes, d_weights[1], None);
            d_weights = &d_weights[..1];
        }
        // The recurrent product is a convolution whose one tap is the step before.
        let before = if reverse { -1 } else { 1 };
        let window = Window {
            before,
            after: -before,
            ..Window::new(1)
        };
        self.weight_gradient(
            Linear {
                batch,
                input: shape,
                window,
                outputs: cell.gates() * shape.channels,
            },
            y,
            &d_carried,
            d_weights,
        );
        d_x
    }
}
