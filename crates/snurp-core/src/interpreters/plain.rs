//! The burn interpreter: any backend, with or without autodiff.

use std::sync::Arc;

use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData};
use snurp_kernels::Activation;

use crate::network::{Network, Residual};
use crate::ops::elementwise::plain_activate;
use crate::ops::{Op, Plain, norm};
use crate::{Input, Mode};

/// A batch's statistics, each with the operand that holds its running value.
pub(crate) type Moments<B> = Vec<(usize, Tensor<B, 2>)>;

/// The operands as tensors, in one transfer; `None` for those that no node reads.
pub(crate) fn upload<B: Backend>(
    network: &Network,
    operands: &[Arc<[f32]>],
    device: &B::Device,
) -> Vec<Option<Tensor<B, 2>>> {
    let (values, mut end) = (operands.concat(), 0);
    let shape = [values.len()];
    let all = Tensor::<B, 1>::from_data(TensorData::new(values, shape), device);
    let tensors = network
        .operands
        .iter()
        .zip(operands)
        .map(|(operand, values)| {
            end += values.len();
            (!values.is_empty()).then(|| {
                all.clone()
                    .narrow(0, end - values.len(), values.len())
                    .reshape([operand.rows, operand.columns])
            })
        });
    let tensors = tensors.collect();
    // A driver may crash if the program ends with work under way. A failure shows in the results.
    B::sync(device).ok();
    tensors
}

/// The tensors' values, in one transfer.
pub(crate) fn download<B: Backend, const D: usize>(tensors: Vec<Tensor<B, D>>) -> Vec<Vec<f32>> {
    let sizes: Vec<_> = tensors
        .iter()
        .map(|tensor| tensor.shape().num_elements())
        .collect();
    if sizes.is_empty() {
        return Vec::new();
    }
    let all = Tensor::cat(
        tensors
            .into_iter()
            .map(|tensor| tensor.flatten::<1>(0, D - 1))
            .collect(),
        0,
    )
    .into_data();
    let mut rest = all.as_slice().unwrap_or_default();
    sizes
        .into_iter()
        .map(|size| {
            rest.split_off(..size)
                .map_or(vec![f32::NAN; size], <[f32]>::to_vec)
        })
        .collect()
}

/// Computes each node by its plain definition, and returns the outputs and the batch's statistics.
pub(crate) fn walk<B: Backend>(
    network: &Network,
    operands: &[Option<Tensor<B, 2>>],
    inputs: &[Input],
    mode: Mode,
    device: &B::Device,
) -> (Vec<Tensor<B, 3>>, Moments<B>) {
    let mut last_read = vec![0; network.nodes.len()];
    for (index, node) in network.nodes.iter().enumerate() {
        node.reads().for_each(|read| last_read[read] = index);
    }
    network
        .outputs
        .iter()
        .for_each(|&output| last_read[output] = usize::MAX);
    let (mut values, mut moments) = (Vec::<Option<Tensor<B, 3>>>::new(), Vec::new());
    for (index, node) in network.nodes.iter().enumerate() {
        let mut args = Plain {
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
            source: &inputs[node.source.unwrap_or(0)],
            channels: node.shape.channels,
            mode,
            device,
        };
        let residual = node
            .residual
            .and_then(|residual| values[residual.node()].clone());
        node.reads()
            .filter(|&read| last_read[read] == index)
            .for_each(|read| values[read] = None);
        if let (Op::Norm { .. }, Mode::Training { .. }) = (&node.op, mode) {
            for (part, moment) in (2..).zip(norm::plain_moments(args.inputs[0].clone())) {
                moments.push((node.weights[part], moment.clone().detach()));
                args.weights[part] = moment;
            }
        }
        let rectified = |x| match node.slope {
            Some(slope) => plain_activate(x, Activation::Rectifier(slope)),
            None => x,
        };
        let output = node.op.plain(&args);
        values.push(Some(match (node.residual, residual) {
            (Some(Residual::BeforeRectifier(_)), Some(residual)) => rectified(output + residual),
            (_, Some(residual)) => rectified(output) + residual,
            (_, None) => rectified(output),
        }));
    }
    (
        network
            .outputs
            .iter()
            .filter_map(|&output| values[output].clone())
            .collect(),
        moments,
    )
}
