//! Gradients of a loss with respect to the flat weights.

mod tuned;

use std::ops::Range;

use crate::ops::Op;
use crate::{Device, Input, Mode, Network, Result};

/// Takes some sequences of the batch and their outputs, and fills in the loss's gradient with
/// respect to each output, which starts at zero.
pub type Loss<'a> = &'a (dyn Fn(Range<usize>, &[Vec<f32>], &mut [Vec<f32>]) + Sync);

/// What one forward and backward pass gives.
#[derive(Clone, Debug, Default)]
pub struct Gradients {
    /// The outputs.
    pub outputs: Vec<Vec<f32>>,
    /// The loss's gradient, laid out as the flat weights are.
    pub weights: Vec<f32>,
    /// The batch's own value of each batch-norm statistic, with its offset in the flat weights.
    pub statistics: Vec<(usize, Vec<f32>)>,
}

impl Gradients {
    /// Takes each operand's gradient or, for a running statistic, its value in the batch.
    pub(crate) fn take_sums(&mut self, network: &Network, mut sums: Vec<&[f32]>, mode: Mode) {
        let norms = network
            .nodes
            .iter()
            .filter(|node| matches!(node.op, Op::Norm { .. }) && mode != Mode::Inference);
        for &operand in norms.flat_map(|node| &node.weights[2..]) {
            self.statistics.push((
                network.operands[operand].runs[0].from,
                sums[operand].to_vec(),
            ));
        }
        for (sum, _) in sums
            .iter_mut()
            .zip(&network.operands)
            .filter(|(_, operand)| !operand.is_trained)
        {
            *sum = &[];
        }
        network.scatter(&[&sums], &mut self.weights);
    }
}

enum Engine {
    Tuned(Box<tuned::Tuned>),
    Burn(Box<dyn crate::device::Engine>),
}

/// A network with its current weights on a device. Threads may share one, each with a part of the
/// batch. On the CPU a pass over several sequences also uses the current thread pool by itself.
pub struct Learner {
    engine: Engine,
    weight_count: usize,
}

impl Learner {
    /// Packs or uploads the weights.
    pub fn new(network: &Network, weights: &[f32], device: Device) -> Result<Self> {
        let engine = match device {
            Device::Cpu => {
                let mut tuned = Box::new(tuned::Tuned::new(network));
                tuned.load(weights)?;
                Engine::Tuned(tuned)
            }
            _ => Engine::Burn(device.engine(network, weights, Mode::Training { seed: 0 })?),
        };
        Ok(Self {
            engine,
            weight_count: weights.len(),
        })
    }

    /// Replaces the weights.
    pub fn load(&mut self, weights: &[f32]) -> Result<()> {
        match &mut self.engine {
            Engine::Tuned(tuned) => tuned.load(weights),
            Engine::Burn(engine) => engine.load(weights),
        }
    }

    /// Frees the memory of the passes so far. [`Learner::load`] must come before the next.
    pub fn release(&mut self) {
        if let Engine::Tuned(tuned) = &mut self.engine {
            tuned.release();
        }
    }

    /// Runs forward, lets `loss` turn the outputs into their gradients, and runs backward. The
    /// result replaces what `found` held. The inputs must not be empty. Only a GPU can fail.
    pub fn gradients(
        &self,
        inputs: &[Input],
        mode: Mode,
        found: &mut Gradients,
        loss: Loss,
    ) -> Result<()> {
        found.weights.resize(self.weight_count, 0.0);
        found.statistics.clear();
        match &self.engine {
            Engine::Tuned(tuned) => tuned.pass(inputs, mode, loss, found),
            Engine::Burn(engine) => engine.pass(inputs, mode, loss, found)?,
        }
        Ok(())
    }
}

/// The gradient of each output.
pub(crate) fn d_outputs(
    sequences: Range<usize>,
    outputs: &[Vec<f32>],
    loss: Loss,
) -> Vec<Vec<f32>> {
    let mut d_outputs: Vec<_> = outputs
        .iter()
        .map(|output| vec![0.0; output.len()])
        .collect();
    loss(sequences, outputs, &mut d_outputs);
    d_outputs
}
