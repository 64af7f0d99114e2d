//! Gradients on any burn backend, by burn's autodiff through the plain definitions. The weights go
//! to the device in one piece, and their gradient and the statistics come back in one.

use burn::backend::Autodiff;
use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData};

use super::{Engine, Gradients, Loss, d_outputs};
use crate::device::OnBackend;
use crate::interpreters::plain;
use crate::{Input, Mode, Network, Result};

pub(super) struct Start(pub Network);

impl OnBackend for Start {
    type Output = Box<dyn Engine>;

    fn run<B: Backend>(self, device: B::Device) -> Self::Output {
        Box::new(Plain::<B> {
            network: self.0,
            operands: Vec::new(),
            device,
        })
    }
}

struct Plain<B: Backend> {
    network: Network,
    operands: Vec<Option<Tensor<B, 2>>>,
    device: B::Device,
}

impl<B: Backend> Engine for Plain<B> {
    fn load(&mut self, weights: &[f32]) -> Result<()> {
        self.operands = plain::upload(&self.network, &self.network.gather(weights)?, &self.device);
        Ok(())
    }

    fn pass(&self, inputs: &[Input], mode: Mode, loss: Loss, found: &mut Gradients) {
        let Self {
            network,
            operands,
            device,
        } = self;
        // Leaves of its own give each thread a graph of its own.
        let leaves = operands
            .iter()
            .zip(&network.operands)
            .map(|(tensor, operand)| {
                Some(
                    Tensor::<Autodiff<B>, 2>::from_inner(tensor.clone()?)
                        .set_require_grad(operand.is_trained),
                )
            });
        let leaves: Vec<_> = leaves.collect();
        let (outputs, moments) = plain::walk(network, &leaves, inputs, mode, device);
        found.outputs = plain::download(
            outputs
                .iter()
                .map(|output| output.clone().inner())
                .collect(),
        );
        let terms = outputs
            .into_iter()
            .zip(d_outputs(0..inputs[0].batch(), &found.outputs, loss))
            .map(|(output, d_output)| {
                let d_output = Tensor::from_data(TensorData::new(d_output, output.dims()), device);
                (output * d_output).sum()
            });
        let Some(total) = terms.reduce(|total, term| total + term) else {
            return;
        };
        let mut gradients = total.backward();

        let trained = leaves.iter().enumerate().filter_map(|(operand, leaf)| {
            Some((operand, leaf.as_ref()?.grad_remove(&mut gradients)?))
        });
        let (operands, tensors): (Vec<_>, Vec<_>) = trained
            .chain(
                moments
                    .into_iter()
                    .map(|(operand, moment)| (operand, moment.inner())),
            )
            .unzip();
        let mut sums = vec![Vec::new(); leaves.len()];
        for (operand, values) in operands.into_iter().zip(plain::download(tensors)) {
            match network.operands[operand].is_trained {
                true => sums[operand] = values,
                false => found
                    .statistics
                    .push((network.operands[operand].runs[0].from, values)),
            }
        }
        network.scatter(&[&sums], &mut found.weights);
    }
}
