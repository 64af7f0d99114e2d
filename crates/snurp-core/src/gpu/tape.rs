//! A pass through a network's nodes on a GPU, forward and then back.
//!
//! No kernel changes a value or a gradient in place, so a reshape or a residual just shares one.

use burn_cubecl::CubeRuntime;
use snurp_kernels::Window;
use snurp_kernels::pool::Pool;

use super::elementwise::Finish;
use super::linear::Linear;
use super::lookup::Lists;
use super::memory::{Buffer, Gpu};
use super::norm::Norm;
use super::recurrent::Recurrent;
use super::scan::Scan;
use crate::network::{Network, Residual, Shape};
use crate::ops::Op;
use crate::ops::elementwise::Dropout;
use crate::{Input, Mode};

pub(super) struct Tape<'a, R: CubeRuntime> {
    gpu: &'a Gpu<R>,
    network: &'a Network,
    operands: &'a [Buffer<R>],
    /// Each operand's gradient, or a statistic's value in this batch. Empty in prediction.
    sums: &'a [Buffer<R>],
    mode: Mode,
    batch: usize,
    shapes: Vec<Shape>,
    lists: Vec<Lists<R>>,
    values: Vec<Buffer<R>>,
    /// What else a node leaves for the way back.
    notes: Vec<Option<Buffer<R>>>,
}

impl<'a, R: CubeRuntime> Tape<'a, R> {
    /// Runs forward. With no `sums` there is no way back, and only the outputs are kept.
    pub(super) fn run(
        gpu: &'a Gpu<R>,
        network: &'a Network,
        [operands, sums]: [&'a [Buffer<R>]; 2],
        inputs: &[Input],
        mode: Mode,
    ) -> Self {
        let mut tape = Self {
            gpu,
            network,
            operands,
            sums,
            mode,
            batch: inputs[0].batch(),
            shapes: Vec::new(),
            lists: inputs.iter().map(|input| gpu.lists(input)).collect(),
            values: Vec::new(),
            notes: Vec::new(),
        };
        network.shapes(inputs, &mut tape.shapes);
        let (mut readers, nothing) = (network.readers(), gpu.empty(1));
        for (index, node) in network.nodes.iter().enumerate() {
            let (value, note) = tape.forward(index);
            tape.values.push(value);
            tape.notes.push(note.filter(|_| !sums.is_empty()));
            for read in node.reads() {
                readers[read] -= 1;
                if readers[read] == 0 && sums.is_empty() {
                    tape.values[read] = nothing.clone();
                }
            }
        }
        tape
    }

    pub(super) fn outputs(&self) -> Result<Vec<Vec<f32>>, String> {
        self.network
            .outputs
            .iter()
            .map(|&output| self.values[output].to_vec())
            .collect()
    }

    fn inputs(&self, index: usize) -> Vec<&Buffer<R>> {
        self.network.nodes[index]
            .inputs
            .iter()
            .map(|&input| &self.values[input])
            .collect()
    }

    /// A node's share of the operands or of their sums.
    fn share(&self, index: usize, all: &'a [Buffer<R>]) -> Vec<&'a Buffer<R>> {
        self.network.nodes[index]
            .weights
            .iter()
            .map(|&operand| &all[operand])
            .collect()
    }

    fn source(&self, index: usize) -> &Lists<R> {
        &self.lists[self.network.nodes[index].source.unwrap_or(0)]
    }

    fn input_shape(&self, index: usize) -> Shape {
        self.shapes[self.network.nodes[index].inputs[0]]
    }

    fn finish(&self, index: usize) -> Finish<'_, R> {
        let node = &self.network.nodes[index];
        Finish {
            slope: node.slope,
            addend: node.residual.map(|residual| &self.values[residual.node()]),
            is_after: matches!(node.residual, Some(Residual::AfterRectifier(_))),
        }
    }

    /// A dense layer or a convolution, on so many `channels` of its input.
    fn linear(&self, index: usize, channels: usize) -> Linear {
        Linear {
            batch: self.batch,
            input: Shape {
                channels,
                ..self.input_shape(index)
            },
            window: match self.network.nodes[index].op {
                Op::Conv(window) => window,
                _ => Window::new(1),
            },
            outputs: self.shapes[index].channels,
        }
    }

    fn rows(&self, index: usize) -> usize {
        self.batch * self.input_shape(index).length
    }

    fn norm(&self, index: usize, epsilon: f32) -> Norm<'a, R> {
        let (operands, moments) = (
            &self.network.nodes[index].weights,
            if self.mode == Mode::Inference {
                self.operands
            } else {
                self.sums
            },
        );
        Norm {
            weights: [0, 1, 2, 3].map(|part| &[self.operands, moments][part / 2][operands[part]]),
            epsilon,
        }
    }

    fn pool(&self, index: usize, reduce: crate::Reduce, window: Window) -> Pool {
        let Shape { length, channels } = self.input_shape(index);
        Pool {
            reduce,
            window,
            length,
            channels,
        }
    }

    fn scan(&self, index: usize, reverse: bool) -> Scan<'_, R> {
        let inputs = self.inputs(index);
        Scan {
            gates: inputs[0],
            values: inputs[1],
            gaps: self.source(index),
            decay: self.share(index, self.operands)[0],
            shape: self.shapes[index],
            reverse,
        }
    }

    fn dropout(&self, x: &Buffer<R>, rate: f32, number: usize) -> Buffer<R> {
        match self.mode {
            Mode::Inference => x.clone(),
            Mode::Training { seed } => self.gpu.dropout(x, rate, Dropout::seed(number, seed)),
        }
    }

    /// A node's value and its note.
    fn forward(&self, index: usize) -> (Buffer<R>, Option<Buffer<R>>) {
        let (gpu, batch, shape) = (self.gpu, self.batch, self.shapes[index]);
        let (inputs, weights, finish) = (
            self.inputs(index),
            self.share(index, self.operands),
            self.finish(index),
        );
        let noted = |[value, note]: [Buffer<R>; 2]| (value, Some(note));
        let value = match self.network.nodes[index].op {
            Op::Lookup { .. } => {
                gpu.look_up(self.source(index), weights[0], shape.channels, &finish)
            }
            Op::Dense | Op::Conv(_) => {
                let x = gpu.join(&inputs, self.rows(index));
                let layer = self.linear(index, x.len() / self.rows(index));
                return noted([
                    gpu.linear(layer, &x, &weights, &finish, !self.sums.is_empty()),
                    x,
                ]);
            }
            Op::Norm { epsilon } => {
                let norm = self.norm(index, epsilon);
                if self.mode != Mode::Inference {
                    gpu.moments(inputs[0], [norm.weights[2], norm.weights[3]]);
                }
                gpu.normalise(inputs[0], &norm, &finish)
            }
            Op::Copy => gpu.finish(inputs[0], &finish),
            Op::Activate(activation) => gpu.activate(inputs[0], activation),
            Op::Dropout { rate, number } => self.dropout(inputs[0], rate, number),
            Op::Scale => gpu.spread(inputs[1], Some(inputs[0]), shape, &finish),
            Op::Pool(reduce, window) => {
                return noted(gpu.pool(self.pool(index, reduce, window), inputs[0]));
            }
            Op::Mean => {
                let length = self.input_shape(index).length;
                let [means, _] = gpu.sums(
                    [(inputs[0], None); 2],
                    shape.channels,
                    length,
                    1.0 / length as f32,
                );
                means
            }
            Op::Scan { reverse } => gpu.scan(&self.scan(index, reverse)),
            Op::Recurrent { cell, reverse } => {
                return noted(gpu.recur(
                    &Recurrent {
                        cell,
                        reverse,
                        batch,
                        shape,
                        weights: &weights,
                    },
                    inputs[0],
                ));
            }
        };
        (value, None)
    }

    /// Carries the outputs' gradients back, and adds the operands' to their sums.
    pub(super) fn run_back(mut self, d_outputs: Vec<Vec<f32>>) {
        let (gpu, network) = (self.gpu, self.network);
        let mut sent = Sent {
            gpu,
            wanted: network.trained_nodes(),
            gradients: vec![None; network.nodes.len()],
        };
        for (&output, d_output) in network.outputs.iter().zip(d_outputs) {
            sent.add(output, gpu.upload(d_output));
        }
        for (index, node) in network.nodes.iter().enumerate().rev() {
            if let Some(outer) = sent.gradients[index].take() {
                let finish = self.finish(index);
                let inner = gpu.unfinish(&self.values[index], &outer, &finish);
                if let Some(residual) = node.residual {
                    sent.add(
                        residual.node(),
                        if finish.is_after {
                            outer
                        } else {
                            inner.clone()
                        },
                    );
                }
                self.backward(index, &inner, &mut sent);
            }
            self.values.truncate(index);
            self.notes.truncate(index);
        }
    }

    fn backward(&self, index: usize, d_y: &Buffer<R>, sent: &mut Sent<R>) {
        let (gpu, node, batch, shape) = (
            self.gpu,
            &self.network.nodes[index],
            self.batch,
            self.shapes[index],
        );
        let (inputs, weights, sums) = (
            self.inputs(index),
            self.share(index, self.operands),
            self.share(index, self.sums),
        );
        let (reads, y) = (&node.inputs, &self.values[index]);
        let note = self.notes[index].as_ref().unwrap_or(y);
        let is_trained = node
            .weights
            .first()
            .is_some_and(|&operand| self.network.operands[operand].is_trained);
        match node.op {
            Op::Lookup { .. } => gpu.look_up_back(self.source(index), d_y, shape.channels, sums[0]),
            Op::Dense | Op::Conv(_) => {
                if is_trained {
                    gpu.weight_gradient(
                        self.linear(index, note.len() / self.rows(index)),
                        note,
                        d_y,
                        &sums,
                    );
                }
                let mut first_row = 0;
                for &read in reads {
                    let layer = self.linear(index, self.shapes[read].channels);
                    sent.with(read, |earlier| {
                        gpu.input_gradient(layer, (weights[0], first_row), d_y, earlier)
                    });
                    first_row += layer.input.channels;
                }
            }
            Op::Norm { epsilon } => {
                let (norm, own) = (self.norm(index, epsilon), self.mode != Mode::Inference);
                sent.replace(reads[0], |earlier| {
                    gpu.normalise_back([inputs[0], d_y], &norm, own, [sums[0], sums[1]], earlier)
                });
            }
            Op::Copy => sent.add(reads[0], d_y.clone()),
            Op::Activate(activation) => sent.add(reads[0], gpu.activate_back(y, d_y, activation)),
            Op::Dropout { rate, number } => sent.add(reads[0], self.dropout(d_y, rate, number)),
            Op::Scale => {
                sent.with(reads[0], |earlier| {
                    gpu.spread(inputs[1], Some(d_y), shape, earlier)
                });
                let [_, d_factors] = gpu.sums(
                    [(d_y, None), (inputs[0], None)],
                    shape.channels,
                    shape.length,
                    1.0,
                );
                sent.add(reads[1], d_factors);
            }
            Op::Pool(reduce, window) => {
                sent.with(reads[0], |earlier| {
                    gpu.pool_back(self.pool(index, reduce, window), note, d_y, earlier)
                });
            }
            Op::Mean => sent.with(reads[0], |earlier| {
                gpu.spread(d_y, None, self.input_shape(index), earlier)
            }),
            Op::Scan { reverse } => {
                let earlier = sent.gradients[reads[1]].take();
                let [d_gates, d_values] = gpu.scan_back(
                    &self.scan(index, reverse),
                    [y, d_y],
                    &Finish::adding(earlier.as_ref()),
                );
                sent.add(reads[1], d_values);
                sent.add(reads[0], d_gates);
            }
            Op::Recurrent { cell, reverse } => {
                let layer = Recurrent {
                    cell,
                    reverse,
                    batch,
                    shape,
                    weights: &weights,
                };
                sent.add(reads[0], gpu.recur_back(&layer, [y, note, d_y], &sums));
            }
        }
    }
}

/// What each node has been sent by the readers passed so far.
struct Sent<'a, R: CubeRuntime> {
    gpu: &'a Gpu<R>,
    wanted: Vec<bool>,
    gradients: Vec<Option<Buffer<R>>>,
}

impl<R: CubeRuntime> Sent<'_, R> {
    /// `kernel` adds what was sent earlier to its own result.
    fn replace(&mut self, node: usize, kernel: impl FnOnce(&Finish<R>) -> Buffer<R>) {
        let total = kernel(&Finish::adding(self.gradients[node].as_ref()));
        self.gradients[node] = self.wanted[node].then_some(total);
    }

    /// The same, but only if the node's gradient is wanted.
    fn with(&mut self, node: usize, kernel: impl FnOnce(&Finish<R>) -> Buffer<R>) {
        if self.wanted[node] {
            self.replace(node, kernel);
        }
    }

    fn add(&mut self, node: usize, gradient: Buffer<R>) {
        let gpu = self.gpu;
        self.with(node, |earlier| gpu.finish(&gradient, earlier));
    }
}
