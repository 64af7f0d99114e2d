//! Gradients on the CPU, by our own kernels. Each thread takes a piece of the batch on a tape of
//! its own, and they meet only where a batch norm needs sums over all of it.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use snurp_kernels::Buffer;

use super::{Gradients, Loss, d_outputs};
use crate::interpreters::tape::{Flow, Tape};
use crate::ops::elementwise::Dropout;
use crate::ops::norm::{Moments, Norm};
use crate::ops::{Kernel, Op, Uses};
use crate::{Input, Mode, Network, Result, Spares};

pub(super) struct Tuned {
    network: Network,
    /// Whether each node depends on a trained weight.
    wanted: Vec<bool>,
    operands: Vec<Arc<[f32]>>,
    kernels: Vec<Arc<dyn Kernel>>,
    spare: Spares<Piece>,
}

#[derive(Default)]
struct Piece {
    sequences: Range<usize>,
    outputs: Vec<Vec<f32>>,
    tape: Tape,
    /// Each operand's gradient.
    sums: Vec<Buffer>,
    /// A batch norm's gradient, while it waits for the other pieces' sums.
    waiting: Option<Flow>,
}

/// Does `work` on each piece; in parallel only if there are several, so that a caller that is
/// itself one of many tasks never waits on the pool.
fn each<R: Send>(pieces: &mut [Piece], work: impl Fn(&mut Piece) -> R + Send + Sync) -> Vec<R> {
    match pieces {
        [only] => vec![work(only)],
        _ => pieces.par_iter_mut().map(work).collect(),
    }
}

impl Tuned {
    pub(super) fn new(network: &Network) -> Self {
        let network = network.fused(Mode::Training { seed: 0 });
        Self {
            wanted: network.trained_nodes(),
            network,
            operands: Vec::new(),
            kernels: Vec::new(),
            spare: Spares::default(),
        }
    }

    /// A batch norm makes each piece go through a layer whole.
    fn has_norm(&self) -> bool {
        self.network
            .nodes
            .iter()
            .any(|node| matches!(node.op, Op::Norm { .. }))
    }

    pub(super) fn load(&mut self, weights: &[f32]) -> Result<()> {
        // Free first, so that the allocator hands the same memory back.
        (self.kernels, self.operands) = Default::default();
        self.operands = self.network.gather(weights)?;
        // Each thread would pack for itself, which with many threads costs more than it saves.
        let uses = if self.has_norm() && rayon::current_num_threads() <= 4 {
            Uses::OnePass
        } else {
            Uses::Several
        };
        self.kernels = self.network.kernels(&self.operands, uses);
        Ok(())
    }

    pub(super) fn release(&mut self) {
        (self.kernels, self.operands, self.spare) = Default::default();
    }

    pub(super) fn pass(&self, inputs: &[Input], mode: Mode, loss: Loss, found: &mut Gradients) {
        let (network, batch) = (&self.network, inputs[0].batch());
        let size = batch.div_ceil(rayon::current_num_threads());
        let pieces = (0..batch).step_by(size).map(|first| {
            let mut piece = Piece {
                sequences: first..batch.min(first + size),
                outputs: Vec::new(),
                ..self.spare.take()
            };
            piece.outputs.resize(network.outputs.len(), Vec::new());
            piece
                .sums
                .resize_with(network.operands.len(), Buffer::default);
            piece.sums.iter_mut().for_each(|sums| _ = sums.reuse(0));
            piece
        });
        let mut pieces: Vec<_> = pieces.collect();
        let mut pass = Pass {
            tuned: self,
            inputs,
            kernels: self.kernels.clone(),
            norms: Vec::new(),
        };
        for (kernel, node) in pass.kernels.iter_mut().zip(&network.nodes) {
            if let (&Op::Dropout { rate, number }, Mode::Training { seed }) = (&node.op, mode) {
                *kernel = Arc::new(Dropout::new(rate, number, seed));
            }
        }
        if mode != Mode::Inference && self.has_norm() {
            pieces
                .iter_mut()
                .for_each(|piece| piece.tape.start(network, inputs, piece.sequences.clone()));
            pass.forward_together(&mut pieces, found);
            pieces
                .iter_mut()
                .for_each(|piece| pass.judge(piece, piece.sequences.clone(), loss));
            pass.backward_together(&mut pieces);
        } else {
            each(&mut pieces, |piece| pass.alone(piece, loss));
        }
        let output = |output: usize| {
            pieces
                .iter()
                .map(|piece| &piece.outputs[output][..])
                .collect::<Vec<_>>()
                .concat()
        };
        found.outputs = (0..network.outputs.len()).map(output).collect();
        network.scatter(
            &pieces
                .iter()
                .map(|piece| &piece.sums[..])
                .collect::<Vec<_>>(),
            &mut found.weights,
        );
        pieces
            .into_iter()
            .rev()
            .for_each(|piece| self.spare.give_back(piece));
    }
}

struct Pass<'a> {
    tuned: &'a Tuned,
    inputs: &'a [Input],
    kernels: Vec<Arc<dyn Kernel>>,
    /// The nodes that normalise by this batch's own moments, with their number of rows.
    norms: Vec<(usize, Arc<Norm>, usize)>,
}

impl Pass<'_> {
    /// With no batch norm to wait for, a piece goes forward and back a few sequences at a time: as
    /// few as stay in cache, unless it takes more to repay reading the weights.
    fn alone(&self, piece: &mut Piece, loss: Loss) {
        let Tuned {
            network, wanted, ..
        } = self.tuned;
        let values: usize = network.nodes.iter().map(|node| node.shape.size()).sum();
        let (all, most) = (
            piece.sequences.clone(),
            (1 << 20).max(2 * network.weight_count()).div_ceil(values),
        );
        let size = all.len().div_ceil(all.len().div_ceil(most));
        for sequences in all
            .clone()
            .step_by(size)
            .map(|first| first..all.end.min(first + size))
        {
            piece.tape.start(network, self.inputs, sequences.clone());
            self.run(piece, 0..wanted.len());
            self.judge(piece, sequences, loss);
            self.run_back(piece, 0..wanted.len());
        }
    }

    /// Notes the outputs of the tape's sequences, and starts their gradients on the way back.
    fn judge(&self, piece: &mut Piece, sequences: Range<usize>, loss: Loss) {
        let nodes = &self.tuned.network.outputs;
        let outputs: Vec<_> = nodes
            .iter()
            .map(|&output| piece.tape.values[output].to_vec())
            .collect();
        nodes
            .iter()
            .zip(d_outputs(sequences, &outputs, loss))
            .for_each(|(&output, d_output)| piece.tape.send_copy(output, &d_output));
        piece
            .outputs
            .iter_mut()
            .zip(outputs)
            .for_each(|(all, part)| all.extend(part));
    }

    fn forward_together(&mut self, pieces: &mut [Piece], found: &mut Gradients) {
        let (network, mut done) = (&self.tuned.network, 0);
        for (index, node) in network.nodes.iter().enumerate() {
            let Op::Norm { epsilon } = node.op else {
                continue;
            };
            let parts = each(pieces, |piece| {
                self.run(piece, done..index);
                Moments::of(&piece.tape.values[node.inputs[0]], node.shape.channels)
            });
            let Moments {
                rows,
                mean,
                variance,
            } = parts.into_iter().reduce(Moments::join).unwrap_or_default();
            let [gamma, beta] = [0, 1].map(|part| &self.tuned.operands[node.weights[part]]);
            let norm = Arc::new(Norm::new(gamma, beta, &mean, &variance, epsilon));
            (self.kernels[index], done) = (norm.clone(), index);
            self.norms.push((index, norm, rows));
            let places = node.weights[2..]
                .iter()
                .map(|&operand| network.operands[operand].runs[0].from);
            found.statistics.extend(places.zip([mean, variance]));
        }
        each(pieces, |piece| self.run(piece, done..network.nodes.len()));
    }

    fn run(&self, piece: &mut Piece, nodes: Range<usize>) {
        nodes.for_each(|index| {
            piece.tape.forward(
                &self.tuned.network,
                self.inputs,
                index,
                &*self.kernels[index],
            )
        });
    }

    fn run_back(&self, piece: &mut Piece, nodes: Range<usize>) {
        for index in nodes.rev() {
            if let Some(flow) = self.back(piece, index, &self.tuned.wanted) {
                piece
                    .tape
                    .close(&self.tuned.network, index, flow, &self.tuned.wanted);
            }
        }
    }

    fn backward_together(&self, pieces: &mut [Piece]) {
        let Tuned {
            network, wanted, ..
        } = self.tuned;
        // Each round finishes the norm that the last one stopped at, and goes back to the next.
        let (mut end, mut last) = (network.nodes.len(), None::<(&Norm, usize, [Vec<f32>; 2])>);
        for norm in self.norms.iter().rev().map(Some).chain([None]) {
            let start = norm.map_or(0, |norm| norm.0 + 1);
            let sums = each(pieces, |piece| {
                if let (Some((norm, rows, sums)), Some(flow)) = (&last, piece.waiting.take()) {
                    let input = network.nodes[end].inputs[0];
                    let mut d_input = piece.tape.buffer(input);
                    norm.batch_gradient(
                        &piece.tape.values[input],
                        flow.inner(),
                        sums,
                        *rows,
                        &mut d_input,
                    );
                    piece.tape.send(input, d_input);
                    piece.tape.close(network, end, flow, wanted);
                }
                self.run_back(piece, start..end);
                let &(index, ..) = norm?;
                piece.waiting = self.back(piece, index, &vec![false; wanted.len()]);
                Some([0, 1].map(|part| piece.sums[network.nodes[index].weights[part]].to_vec()))
            });
            let Some((index, norm, rows)) = norm else {
                break;
            };
            let total = sums.into_iter().flatten().reduce(|mut total, part| {
                total
                    .iter_mut()
                    .zip(part)
                    .for_each(|(total, part)| snurp_kernels::channels::add(&part, total));
                total
            });
            (end, last) = (*index, Some((&**norm, *rows, total.unwrap_or_default())));
        }
    }

    /// Takes a node's gradient to its weights and its `wanted` inputs.
    fn back(&self, piece: &mut Piece, index: usize, wanted: &[bool]) -> Option<Flow> {
        let network = &self.tuned.network;
        let flow = self.tuned.wanted[index].then(|| piece.tape.open(network, index))??;
        let trained = network.nodes[index]
            .weights
            .iter()
            .copied()
            .filter(|&operand| network.operands[operand].is_trained);
        let mut sums: Vec<_> = trained
            .map(|operand| (operand, std::mem::take(&mut piece.sums[operand])))
            .collect();
        for (operand, sums) in sums.iter_mut().filter(|(_, sums)| sums.is_empty()) {
            sums.reuse(network.operands[*operand].len()).fill(0.0);
        }
        let mut d_weights: Vec<_> = sums.iter_mut().map(|(_, sums)| &mut **sums).collect();
        piece.tape.backward(
            (network, self.inputs),
            index,
            &*self.kernels[index],
            &flow,
            wanted,
            &mut d_weights,
        );
        sums.into_iter()
            .for_each(|(operand, sums)| piece.sums[operand] = sums);
        Some(flow)
    }
}
