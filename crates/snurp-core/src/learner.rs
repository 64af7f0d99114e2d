//! Gradients of a loss with respect to the flat weights, through burn's autodiff.

use std::sync::Arc;

use burn::backend::Autodiff;
use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData};

use crate::device::OnBackend;
use crate::interpret::plain::{self, Moments, Visit};
use crate::interpret::tuned::Tuned;
use crate::{Device, Input, Mode, Network, Result};

/// Takes the outputs, and fills in the loss's gradient with respect to each, which starts at zero.
type Loss<'a> = &'a mut dyn FnMut(&[Vec<f32>], &mut [Vec<f32>]);

type Pass = Box<dyn Fn(&[Arc<Input>], Mode, Loss) -> Gradients + Send + Sync>;

/// What one forward and backward pass gives.
#[derive(Clone, Debug, Default)]
pub struct Gradients {
    /// The loss's gradient, laid out as the flat weights are.
    pub weights: Vec<f32>,
    /// The batch's own value of each batch-norm statistic, with its offset in the flat weights.
    pub statistics: Vec<(usize, Vec<f32>)>,
}

/// A network with one step's weights on a device. Threads may share one, each with a part of the
/// batch. On the CPU a pass over several sequences also uses the current thread pool by itself.
pub struct Learner(Pass);

impl Learner {
    /// Packs or uploads the weights.
    pub fn new(network: &Network, weights: &[f32], device: Device) -> Result<Self> {
        if device != Device::Cpu {
            return device
                .with_backend(PlainPass(network.clone(), network.gather(weights)?))
                .map(Self);
        }
        let network = network.fused(Mode::Training { seed: 0 });
        let operands = network.gather(weights)?;
        let tuned = Tuned::new(&network, &operands);
        Ok(Self(pass(
            network,
            &operands,
            Default::default(),
            move |visit, inputs, moments| tuned.compute(visit, inputs, moments),
        )))
    }

    /// Runs forward, lets `loss` turn the outputs into their gradients, and runs backward.
    /// The inputs must not be empty.
    pub fn gradients(
        &self,
        inputs: Vec<Input>,
        mode: Mode,
        mut loss: impl FnMut(&[Vec<f32>], &mut [Vec<f32>]),
    ) -> Gradients {
        let inputs: Vec<_> = inputs.into_iter().map(Arc::new).collect();
        (self.0)(&inputs, mode, &mut loss)
    }
}

struct PlainPass(Network, Vec<Arc<[f32]>>);

impl OnBackend for PlainPass {
    type Output = Pass;

    fn run<B: Backend>(self, device: B::Device) -> Pass {
        pass::<B>(self.0, &self.1, device, |visit, _, moments| {
            visit.plain(moments)
        })
    }
}

fn pass<B: Backend>(
    network: Network,
    operands: &[Arc<[f32]>],
    device: B::Device,
    compute: impl Fn(
        Visit<Autodiff<B>>,
        &[Arc<Input>],
        &mut Moments<Autodiff<B>>,
    ) -> Tensor<Autodiff<B>, 3>
    + Send
    + Sync
    + 'static,
) -> Pass {
    let operands = plain::upload::<B>(&network, operands, &device);
    Box::new(move |inputs, mode, loss| {
        // Leaves of its own give each thread a graph of its own.
        let leaves = operands
            .iter()
            .zip(&network.operands)
            .map(|(tensor, operand)| {
                Some(Tensor::from_inner(tensor.clone()?).set_require_grad(operand.is_trained))
            });
        let (leaves, mut moments): (Vec<_>, _) = (leaves.collect(), Vec::new());
        let outputs = plain::walk(&network, &leaves, inputs, mode, &device, |visit| {
            compute(visit, inputs, &mut moments)
        });

        let values: Vec<_> = outputs
            .iter()
            .map(|output| plain::download(output.clone().inner()))
            .collect();
        let mut d_outputs: Vec<_> = values
            .iter()
            .map(|output| vec![0.0; output.len()])
            .collect();
        loss(&values, &mut d_outputs);
        let terms = outputs
            .into_iter()
            .zip(d_outputs)
            .map(|(output, d_output)| {
                let d_output = Tensor::from_data(TensorData::new(d_output, output.dims()), &device);
                (output * d_output).sum()
            });
        let Some(total) = terms.reduce(|total, term| total + term) else {
            return Gradients::default();
        };
        let mut found = total.backward();

        let mut weights = vec![0.0; network.weight_count()];
        for (leaf, operand) in leaves
            .iter()
            .zip(&network.operands)
            .filter(|(_, operand)| operand.is_trained)
        {
            if let Some(gradient) = leaf.as_ref().and_then(|leaf| leaf.grad_remove(&mut found)) {
                operand.scatter(&plain::download(gradient), &mut weights);
            }
        }
        let statistics = moments.into_iter().map(|(operand, moment)| {
            (
                network.operands[operand].runs[0].from,
                plain::download(moment),
            )
        });
        Gradients {
            weights,
            statistics: statistics.collect(),
        }
    })
}
