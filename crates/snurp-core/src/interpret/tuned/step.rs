//! One node's kernel on burn's CPU tensors, with the batch shared among the pool's threads.

use std::ops::Range;
use std::sync::Arc;

use burn::backend::flex::FlexTensor;
use burn::tensor::{TensorData, TensorMetadata};
use rayon::prelude::*;
use snurp_kernels::channels;

use crate::Input;
use crate::network::{Node, Residual, Shape};
use crate::ops::norm::Norm;
use crate::ops::{Backward, Call, Kernel};

pub(super) struct Step {
    pub node: Node,
    pub kernel: Arc<dyn Kernel>,
    /// The kernel again, if it normalises by this batch's own moments.
    pub batch_norm: Option<Arc<Norm>>,
    pub source: Arc<Input>,
    /// The inputs, then the residual; all contiguous.
    pub reads: Vec<FlexTensor>,
    /// The weights' shapes.
    pub weights: Vec<[usize; 2]>,
    pub batch: usize,
    pub length: usize,
}

/// A batch, cut into one piece a thread.
#[derive(Clone, Copy)]
struct Pieces {
    batch: usize,
    each: usize,
}

impl Pieces {
    fn new(batch: usize) -> Self {
        Self {
            batch,
            each: batch.div_ceil(rayon::current_num_threads()),
        }
    }

    fn count(self) -> usize {
        self.batch.div_ceil(self.each)
    }

    /// A piece's share of `total` values.
    fn range(self, piece: usize, total: usize) -> Range<usize> {
        let size = total / self.batch * self.each;
        piece * size..total.min((piece + 1) * size)
    }

    fn of(self, piece: usize, values: &[f32]) -> &[f32] {
        &values[self.range(piece, values.len())]
    }

    fn split(self, mut values: &mut [f32]) -> Vec<&mut [f32]> {
        let total = values.len();
        (0..self.count())
            .filter_map(|piece| values.split_off_mut(..self.range(piece, total).len()))
            .collect()
    }
}

/// Does `work` on each numbered item; in parallel only if there are several, so that a caller that
/// is itself one of many tasks never waits on the pool.
fn each<T: Send, R: Send>(items: Vec<T>, work: impl Fn((usize, T)) -> R + Send + Sync) -> Vec<R> {
    match items.len() {
        1 => items.into_iter().enumerate().map(work).collect(),
        _ => items.into_par_iter().enumerate().map(work).collect(),
    }
}

fn values(tensor: &FlexTensor) -> &[f32] {
    tensor.as_slice().unwrap_or_default()
}

fn tensor(values: Vec<f32>, shape: impl Into<burn::tensor::Shape>) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}

fn total(parts: impl IntoIterator<Item = Vec<f32>>) -> Vec<f32> {
    let sum = parts.into_iter().reduce(|mut total, part| {
        total
            .iter_mut()
            .zip(part)
            .for_each(|(total, value)| *total += value);
        total
    });
    sum.unwrap_or_default()
}

/// Each channel's mean and biased variance.
pub(super) fn batch_moments(x: &FlexTensor, batch: usize, width: usize) -> [Vec<f32>; 2] {
    let (x, pieces) = (values(x), Pieces::new(batch));
    let average = |add: &(dyn Fn(&[f32], &mut [f32]) + Sync)| {
        let sums = each(
            vec![vec![0.0; width]; pieces.count()],
            |(piece, mut sums)| {
                add(pieces.of(piece, x), &mut sums);
                sums
            },
        );
        total(sums)
            .into_iter()
            .map(|sum| sum / (x.len() / width) as f32)
            .collect::<Vec<_>>()
    };
    let mean = average(&channels::sum);
    let variance = average(&|x, sums| channels::sum_products(x, &mean, x, &mean, sums));
    [mean, variance]
}

impl Step {
    fn call<R>(&self, pieces: Pieces, piece: usize, work: impl FnOnce(&Call) -> R) -> R {
        let reads: Vec<_> = self
            .reads
            .iter()
            .map(|read| pieces.of(piece, values(read)))
            .collect();
        let (inputs, residual) = reads.split_at(self.node.inputs.len());
        let bags = self
            .source
            .bags(pieces.range(piece, self.source.positions()));
        work(&Call {
            inputs,
            length: self.length,
            bags,
            finish: self.node.finish(|_| residual[0]),
            goes_back: true,
        })
    }

    /// The output, and what each piece's kernel remembers for the way back.
    pub(super) fn forward(&self, shape: Shape) -> (FlexTensor, Vec<Vec<f32>>) {
        let (pieces, mut output) = (
            Pieces::new(self.batch),
            vec![0.0; self.batch * shape.size()],
        );
        let memory = each(pieces.split(&mut output), |(piece, output)| {
            let mut memory = Vec::new();
            self.call(pieces, piece, |call| {
                self.kernel.forward(call, output, &mut memory)
            });
            memory
        });
        (
            tensor(output, [self.batch, shape.length, shape.channels]),
            memory,
        )
    }

    /// The gradients of the inputs, the residual and the weights, where they are `wanted`.
    pub(super) fn backward(
        &self,
        output: &FlexTensor,
        memory: &[Vec<f32>],
        d_output: FlexTensor,
        wanted: &[bool],
    ) -> Vec<Option<FlexTensor>> {
        let (pieces, d_output) = (Pieces::new(self.batch), d_output.to_contiguous());
        let d_inner = match self.node.slope {
            None => d_output.clone(),
            Some(_) => {
                let mut d_inner = vec![0.0; values(output).len()];
                each(pieces.split(&mut d_inner), |(piece, d_inner)| {
                    let [output, d_output] =
                        [output, &d_output].map(|whole| pieces.of(piece, values(whole)));
                    self.call(pieces, piece, |call| {
                        call.finish.gradient(output, d_output, d_inner)
                    });
                });
                tensor(d_inner, output.shape())
            }
        };
        let inputs = &self.reads[..self.node.inputs.len()];
        let size =
            |(input, &wanted): (&FlexTensor, &bool)| if wanted { values(input).len() } else { 0 };
        let mut d_inputs: Vec<_> = inputs
            .iter()
            .zip(wanted)
            .map(|input| vec![0.0; size(input)])
            .collect();
        let trains = wanted[self.reads.len()..][..self.weights.len()].contains(&true);
        let d_weights = self.through_kernel(
            [output, &d_inner].map(values),
            memory,
            &mut d_inputs,
            trains,
        );

        let d_inputs = d_inputs
            .into_iter()
            .zip(inputs)
            .map(|(d, input)| (!d.is_empty()).then(|| tensor(d, input.shape())));
        let d_residual = self.node.residual.map(|residual| match residual {
            Residual::BeforeRectifier(_) => Some(d_inner),
            Residual::AfterRectifier(_) => Some(d_output),
        });
        let d_weights = d_weights
            .into_iter()
            .zip(&self.weights)
            .map(|(d, &shape)| Some(tensor(d, shape)));
        d_inputs.chain(d_residual).chain(d_weights).collect()
    }

    /// Fills `d_inputs`, and returns the weights' gradients if the node `trains`.
    fn through_kernel(
        &self,
        [output, d_inner]: [&[f32]; 2],
        memory: &[Vec<f32>],
        d_inputs: &mut [Vec<f32>],
        trains: bool,
    ) -> Vec<Vec<f32>> {
        let pieces = Pieces::new(self.batch);
        let mut shares: Vec<Vec<&mut [f32]>> = (0..pieces.count()).map(|_| Vec::new()).collect();
        for d_input in d_inputs.iter_mut() {
            // A batch norm's input must wait for the sums over the whole batch.
            let now = if self.batch_norm.is_some() {
                &mut []
            } else {
                &mut d_input[..]
            };
            shares
                .iter_mut()
                .zip(pieces.split(now))
                .for_each(|(shares, share)| shares.push(share));
        }
        let weights = if trains { &self.weights[..] } else { &[] };
        let mut sums = each(shares, |(piece, mut d_inputs)| {
            let mut sums: Vec<_> = weights
                .iter()
                .map(|[rows, columns]| vec![0.0; rows * columns])
                .collect();
            let mut d_inputs: Vec<_> = d_inputs.iter_mut().map(|d_input| &mut **d_input).collect();
            let mut d_weights: Vec<_> = sums.iter_mut().map(Vec::as_mut_slice).collect();
            let (output, d_output) = (pieces.of(piece, output), pieces.of(piece, d_inner));
            let pass = Backward {
                output,
                memory: &memory[piece],
                d_output,
                d_inputs: &mut d_inputs,
                d_weights: &mut d_weights,
            };
            self.call(pieces, piece, |call| self.kernel.backward(call, pass));
            sums
        });
        let d_weights: Vec<_> = (0..weights.len())
            .map(|weight| {
                total(
                    sums.iter_mut()
                        .map(|sums| std::mem::take(&mut sums[weight])),
                )
            })
            .collect();
        if let (Some(norm), [d_gamma, d_beta, ..]) = (&self.batch_norm, &d_weights[..]) {
            each(pieces.split(&mut d_inputs[0]), |(piece, d_input)| {
                let (x, d_output) = (
                    pieces.of(piece, values(&self.reads[0])),
                    pieces.of(piece, d_inner),
                );
                norm.batch_gradient(
                    x,
                    d_output,
                    [d_gamma, d_beta],
                    self.batch * self.length,
                    d_input,
                );
            });
        }
        d_weights
    }
}
