//! The operations. Each has a short definition in plain burn operations, which tests trust,
//! and a [`Kernel`] that runs it on the CPU.

pub(crate) mod elementwise;
mod linear;
mod lookup;
pub(crate) mod norm;
mod pool;
mod recurrent;
mod scan;

use std::sync::Arc;

use burn::tensor::backend::Backend;
use burn::tensor::{Int, Tensor, TensorData};
use rayon::prelude::*;
use snurp_kernels::lookup::Bags;
use snurp_kernels::pool::Reduce;
use snurp_kernels::{Activation, Addend, Cell, Finish, Window};

use crate::network::{Network, Node, Residual, Shape};
use crate::{Input, Mode};

/// The most tensors that a dense layer joins.
pub(crate) const MOST_INPUTS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// `single` if the input lists exactly one row at each position.
    Lookup {
        single: bool,
    },
    Dense,
    Conv(Window),
    Norm {
        epsilon: f32,
    },
    /// A reshape, a rectifier or a sum, by the node's shape, slope and residual.
    Copy,
    Activate(Activation),
    /// `number` tells it from the network's other dropouts.
    Dropout {
        rate: f32,
        number: usize,
    },
    Scale,
    Pool(Reduce, Window),
    Mean,
    Scan {
        reverse: bool,
    },
    Recurrent {
        cell: Cell,
        reverse: bool,
    },
}

/// What a plain definition reads.
pub(crate) struct Plain<'a, B: Backend> {
    pub inputs: Vec<Tensor<B, 3>>,
    pub weights: Vec<Tensor<B, 2>>,
    pub source: &'a Input,
    pub channels: usize,
    pub mode: Mode,
    pub device: &'a B::Device,
}

impl<B: Backend> Plain<'_, B> {
    fn x(&self) -> Tensor<B, 3> {
        self.inputs[0].clone()
    }

    fn indices(&self, indices: Vec<i32>) -> Tensor<B, 1, Int> {
        let shape = [indices.len()];
        Tensor::from_data(TensorData::new(indices, shape), self.device)
    }
}

/// What a kernel reads, for some whole sequences or for some rows of one.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub inputs: &'a [&'a [f32]],
    /// Positions in each sequence of the first input.
    pub length: usize,
    pub bags: Bags<'a>,
    pub finish: Finish<'a>,
    /// If a backward pass will follow, the place of the first output value in the whole batch.
    pub taped_from: Option<usize>,
}

/// A backward pass through an operation, short of its rectifier and residual.
pub(crate) struct Backward<'a, 'b> {
    pub output: &'a [f32],
    pub memory: &'a [f32],
    pub d_output: &'a [f32],
    /// To overwrite. An empty slice is a gradient that nobody needs.
    pub d_inputs: &'a mut [&'b mut [f32]],
    /// Sums to add to; none if nobody needs them.
    pub d_weights: &'a mut [&'b mut [f32]],
}

/// How often a kernel's weights will be used, which decides how they are packed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Uses {
    /// They are fixed.
    Many,
    /// A few times, as in a training step that takes some sequences at a time.
    Several,
    /// Once forward and once back on each thread.
    OnePass,
}

/// An operation with its weights made ready for the CPU.
pub(crate) trait Kernel: Send + Sync {
    /// `memory` starts empty. It lasts to the next rows of the same sequence, and to `backward`.
    fn forward(&self, call: &Call, output: &mut [f32], memory: &mut Vec<f32>);

    fn backward(&self, call: &Call, pass: Backward);
}

impl Op {
    /// The output's length, given the first input's shape and the output's channels.
    pub(crate) fn length(&self, input: Shape, channels: usize) -> usize {
        match self {
            Self::Conv(window) | Self::Pool(_, window) => window.outputs(input.length),
            Self::Copy => input.size() / channels,
            Self::Mean => 1,
            _ => input.length,
        }
    }

    /// Whether the kernel applies a rectifier and a residual.
    pub(crate) fn finishes(&self) -> bool {
        matches!(
            self,
            Self::Lookup { .. } | Self::Dense | Self::Conv(_) | Self::Norm { .. } | Self::Copy
        )
    }

    /// Whether an output position reads only that position of the inputs.
    pub(crate) fn is_pointwise(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Lookup { .. } | Dense | Norm { .. } | Copy | Activate(_) | Dropout { .. }
        )
    }

    /// Whether each output position costs one product per element of the first weight.
    pub(crate) fn multiplies_weights(&self) -> bool {
        matches!(self, Self::Dense | Self::Conv(_) | Self::Recurrent { .. })
    }

    pub(crate) fn plain<B: Backend>(&self, args: &Plain<B>) -> Tensor<B, 3> {
        match *self {
            Self::Lookup { .. } => lookup::plain(args),
            Self::Dense => linear::plain_dense(args),
            Self::Conv(window) => linear::plain_conv(args, window),
            Self::Norm { epsilon } => norm::plain(args, epsilon),
            Self::Copy => elementwise::plain_reshape(args),
            Self::Activate(activation) => elementwise::plain_activate(args.x(), activation),
            Self::Dropout { rate, number } => elementwise::plain_dropout(args, rate, number),
            Self::Scale => args.x() * args.inputs[1].clone(),
            Self::Pool(reduce, window) => pool::plain(args, reduce, window),
            Self::Mean => args.x().mean_dim(1),
            Self::Scan { reverse } => scan::plain(args, reverse),
            Self::Recurrent { cell, reverse } => recurrent::plain(args, cell, reverse),
        }
    }
}

impl Node {
    /// The rectifier and the residual, whose values `read` gives by node.
    pub(crate) fn finish<'a>(&self, read: impl FnOnce(usize) -> &'a [f32]) -> Finish<'a> {
        let addend = match self.residual {
            None => Addend::None,
            Some(Residual::BeforeRectifier(node)) => Addend::Before(read(node)),
            Some(Residual::AfterRectifier(node)) => Addend::After(read(node)),
        };
        Finish {
            slope: self.slope,
            addend,
            ahead: &[],
        }
    }

    /// The kernel, given the values of all the network's operands. Batch norm and dropout are as in
    /// inference.
    pub(crate) fn kernel(
        &self,
        network: &Network,
        operands: &[Arc<[f32]>],
        uses: Uses,
    ) -> Arc<dyn Kernel> {
        let inputs: Vec<Shape> = self
            .inputs
            .iter()
            .map(|&input| network.nodes[input].shape)
            .collect();
        let weights: Vec<_> = self
            .weights
            .iter()
            .map(|&weight| operands[weight].clone())
            .collect();
        let channels = self.shape.channels;
        match self.op {
            Op::Lookup { .. } => Arc::new(lookup::Lookup::new(&weights[0], channels)),
            Op::Dense => Arc::new(linear::Dense::new(&inputs, channels, weights, uses)),
            Op::Conv(window) => Arc::new(linear::Conv::new(
                inputs[0], window, channels, weights, uses,
            )),
            Op::Norm { epsilon } => Arc::new(norm::Norm::new(
                &weights[0],
                &weights[1],
                &weights[2],
                &weights[3],
                epsilon,
            )),
            Op::Copy | Op::Dropout { .. } => Arc::new(elementwise::Identity),
            Op::Activate(activation) => Arc::new(activation),
            Op::Scale => Arc::new(elementwise::Scale { channels }),
            Op::Pool(reduce, window) => Arc::new(pool::Pool {
                reduce,
                window,
                channels,
            }),
            Op::Mean => Arc::new(pool::Mean { channels }),
            Op::Scan { reverse } => Arc::new(scan::Scan::new(&weights[0], channels, reverse)),
            Op::Recurrent { cell, reverse } => {
                Arc::new(recurrent::Recurrent::new(cell, channels, reverse, &weights))
            }
        }
    }
}

impl Network {
    /// Every node's [`kernel`](Node::kernel).
    pub(crate) fn kernels(&self, operands: &[Arc<[f32]>], uses: Uses) -> Vec<Arc<dyn Kernel>> {
        self.nodes
            .par_iter()
            .with_min_len(self.grain())
            .map(|node| node.kernel(self, operands, uses))
            .collect()
    }
}
