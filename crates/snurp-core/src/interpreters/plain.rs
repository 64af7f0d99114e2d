//! The plain definitions on burn's CPU backend, with gradients by burn's autodiff: the oracle that
//! every kernel is tested against.

use burn::backend::Flex;
use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData};
use snurp_kernels::Activation;

use crate::device::Engine;
use crate::network::{Network, Residual};
use crate::ops::elementwise::plain_activate;
use crate::ops::{Op, Plain, norm};
use crate::{Input, Mode, Result};

/// A tensor for each operand; `None` for those that no node reads.
type Operands<B> = Vec<Option<Tensor<B, 2>>>;

pub(crate) struct Reference {
    network: Network,
    operands: Operands<Flex>,
}

impl Reference {
    pub(crate) fn new(network: &Network) -> Self {
        Self {
            network: network.clone(),
            operands: Vec::new(),
        }
    }
}

fn values<B: Backend, const D: usize>(tensor: &Tensor<B, D>) -> Vec<f32> {
    tensor.to_data().iter().collect()
}

impl Engine for Reference {
    fn load(&mut self, weights: &[f32]) -> Result<()> {
        let operands = self
            .network
            .operands
            .iter()
            .zip(self.network.gather(weights)?);
        let tensors = operands.map(|(operand, values)| {
            (!values.is_empty())
                .then(|| TensorData::new(values.to_vec(), [operand.rows, operand.columns]).into())
        });
        self.operands = tensors.collect();
        Ok(())
    }

    fn predict(&self, inputs: &[Input]) -> Result<Vec<Vec<f32>>> {
        let outputs = walk(
            &self.network,
            &mut self.operands.clone(),
            inputs,
            Mode::Inference,
        );
        Ok(outputs.iter().map(values).collect())
    }

    #[cfg(feature = "autodiff")]
    fn pass(
        &self,
        inputs: &[Input],
        mode: Mode,
        loss: crate::Loss,
        found: &mut crate::Gradients,
    ) -> Result<()> {
        let network = &self.network;
        // Leaves of its own give each thread a graph of its own.
        let leaves = self
            .operands
            .iter()
            .zip(&network.operands)
            .map(|(tensor, operand)| {
                Some(Tensor::from_inner(tensor.clone()?).set_require_grad(operand.is_trained))
            });
        let mut leaves: Operands<burn::backend::Autodiff<Flex>> = leaves.collect();
        let outputs = walk(network, &mut leaves, inputs, mode);
        found.outputs = outputs.iter().map(values).collect();
        let d_outputs = crate::learner::d_outputs(0..inputs[0].batch(), &found.outputs, loss);
        let terms = outputs
            .into_iter()
            .zip(d_outputs)
            .map(|(output, d_output)| {
                let d_output = TensorData::new(d_output, output.dims());
                (output * Tensor::from(d_output)).sum()
            });
        let Some(total) = terms.reduce(|total, term| total + term) else {
            return Ok(());
        };
        let gradients = total.backward();
        let sums = leaves
            .into_iter()
            .zip(&network.operands)
            .map(|(leaf, operand)| {
                let sum = leaf.and_then(|leaf| {
                    if operand.is_trained {
                        leaf.grad(&gradients)
                    } else {
                        Some(leaf.inner())
                    }
                });
                sum.as_ref().map_or_else(Vec::new, values)
            });
        let sums: Vec<_> = sums.collect();
        found.take_sums(network, sums.iter().map(Vec::as_slice).collect(), mode);
        Ok(())
    }
}

/// Computes each node by its plain definition, and returns the outputs. In training, the batch's
/// statistics replace the running ones among the `operands`.
fn walk<B: Backend>(
    network: &Network,
    operands: &mut Operands<B>,
    inputs: &[Input],
    mode: Mode,
) -> Vec<Tensor<B, 3>> {
    let (mut values, mut readers) = (Vec::<Option<Tensor<B, 3>>>::new(), network.readers());
    for node in &network.nodes {
        let reads: Vec<_> = node
            .inputs
            .iter()
            .filter_map(|&input| values[input].clone())
            .collect();
        if let (Op::Norm { .. }, Mode::Training { .. }) = (&node.op, mode) {
            for (part, moment) in (2..).zip(norm::plain_moments(reads[0].clone())) {
                operands[node.weights[part]] = Some(moment);
            }
        }
        let output = node.op.plain(&Plain {
            inputs: reads,
            weights: node
                .weights
                .iter()
                .filter_map(|&weight| operands[weight].clone())
                .collect(),
            source: &inputs[node.source.unwrap_or(0)],
            channels: node.shape.channels,
            mode,
            device: &Default::default(),
        });
        let residual = node
            .residual
            .and_then(|residual| values[residual.node()].clone());
        let rectified = |x| match node.slope {
            Some(slope) => plain_activate(x, Activation::Rectifier(slope)),
            None => x,
        };
        values.push(Some(match (node.residual, residual) {
            (Some(Residual::BeforeRectifier(_)), Some(residual)) => rectified(output + residual),
            (_, Some(residual)) => rectified(output) + residual,
            (_, None) => rectified(output),
        }));
        for read in node.reads() {
            readers[read] -= 1;
            values[read].take_if(|_| readers[read] == 0);
        }
    }
    network
        .outputs
        .iter()
        .filter_map(|&output| values[output].clone())
        .collect()
}
