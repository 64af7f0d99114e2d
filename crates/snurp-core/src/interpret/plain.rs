//! The burn interpreter: any backend, with or without autodiff.

use std::sync::Arc;

use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData};
use snurp_kernels::Activation;

use crate::network::{Network, Node, Residual};
use crate::ops::elementwise::plain_activate;
use crate::ops::{Op, Plain, norm};
use crate::{Input, Mode};

/// A batch's statistics, each with the operand that holds its running value.
pub(crate) type Moments<B> = Vec<(usize, Tensor<B, 2>)>;

/// The operands as tensors; `None` for those that no node reads.
pub(crate) fn upload<B: Backend>(
    network: &Network,
    operands: &[Arc<[f32]>],
    device: &B::Device,
) -> Vec<Option<Tensor<B, 2>>> {
    let tensors = network
        .operands
        .iter()
        .zip(operands)
        .map(|(operand, values)| {
            let data = || TensorData::new(values.to_vec(), [operand.rows, operand.columns]);
            (!values.is_empty()).then(|| Tensor::from_data(data(), device))
        });
    tensors.collect()
}

pub(crate) fn download<B: Backend, const D: usize>(tensor: Tensor<B, D>) -> Vec<f32> {
    let data = tensor.into_data();
    data.as_slice()
        .map_or_else(|_| data.iter().collect(), <[f32]>::to_vec)
}

/// A node, ready to be computed.
pub(crate) struct Visit<'a, B: Backend> {
    #[cfg_attr(not(feature = "autodiff"), expect(dead_code))]
    pub index: usize,
    pub node: &'a Node,
    pub args: Plain<'a, B>,
    pub residual: Option<Tensor<B, 3>>,
}

impl<B: Backend> Visit<'_, B> {
    /// Computes the node by its plain definition.
    pub(crate) fn plain(mut self, moments: &mut Moments<B>) -> Tensor<B, 3> {
        let node = self.node;
        if let (Op::Norm { .. }, Mode::Training { .. }) = (&node.op, self.args.mode) {
            for (part, moment) in (2..).zip(norm::plain_moments(self.args.inputs[0].clone())) {
                moments.push((node.weights[part], moment.clone().detach()));
                self.args.weights[part] = moment;
            }
        }
        let rectified = |x| match node.slope {
            Some(slope) => plain_activate(x, Activation::Rectifier(slope)),
            None => x,
        };
        let output = node.op.plain(&self.args);
        match (node.residual, self.residual) {
            (Some(Residual::BeforeRectifier(_)), Some(residual)) => rectified(output + residual),
            (_, Some(residual)) => rectified(output) + residual,
            (_, None) => rectified(output),
        }
    }
}

/// Has `compute` do each node in turn, and returns the outputs.
pub(crate) fn walk<B: Backend>(
    network: &Network,
    operands: &[Option<Tensor<B, 2>>],
    inputs: &[impl std::borrow::Borrow<Input>],
    mode: Mode,
    device: &B::Device,
    mut compute: impl FnMut(Visit<B>) -> Tensor<B, 3>,
) -> Vec<Tensor<B, 3>> {
    let mut last_read = vec![0; network.nodes.len()];
    for (index, node) in network.nodes.iter().enumerate() {
        node.reads().for_each(|read| last_read[read] = index);
    }
    network
        .outputs
        .iter()
        .for_each(|&output| last_read[output] = usize::MAX);
    let mut values: Vec<Option<Tensor<B, 3>>> = Vec::with_capacity(network.nodes.len());
    for (index, node) in network.nodes.iter().enumerate() {
        let args = Plain {
            inputs: node
                .inputs
                .iter()
                .filter_map(|&input| values[input].clone())
                .collect(),
            weights: node
                .weights
                .iter()
                .filter_map(|&weight| operands[weight].clone())
                .collect(),
            source: inputs[node.source.unwrap_or(0)].borrow(),
            channels: node.shape.channels,
            mode: mode.for_node(index),
            device,
        };
        let residual = node
            .residual
            .and_then(|residual| values[residual.node()].clone());
        node.reads()
            .filter(|&read| last_read[read] == index)
            .for_each(|read| values[read] = None);
        values.push(Some(compute(Visit {
            index,
            node,
            args,
            residual,
        })));
    }
    network
        .outputs
        .iter()
        .filter_map(|&output| values[output].clone())
        .collect()
}
