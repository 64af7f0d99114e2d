//! A network with fixed weights, ready to predict.

use std::sync::Arc;

use burn::tensor::backend::Backend;
use snurp_kernels::Buffer;

use crate::device::OnBackend;
use crate::interpret::plain;
use crate::interpret::plan::Plan;
use crate::{Device, Edges, Error, Input, Mode, Network, Result, Workspace};

type Run = Box<dyn Fn(&[Input]) -> Vec<Vec<f32>> + Send + Sync>;

enum Engine {
    Plan(Box<Plan>),
    Burn(Run),
}

/// A network with its weights on a device. Threads may share one, each with its own [`Workspace`].
pub struct Predictor {
    engine: Engine,
    outputs: usize,
}

impl Predictor {
    /// Packs or uploads the weights.
    pub fn new(network: &Network, weights: &[f32], device: Device) -> Result<Self> {
        let engine = match device {
            Device::Cpu => Engine::Plan(Box::new(Plan::new(network, weights)?)),
            _ => Engine::Burn(
                device.with_backend(Upload(network.clone(), network.gather(weights)?))?,
            ),
        };
        Ok(Self {
            engine,
            outputs: network.outputs.len(),
        })
    }

    /// Each output as row-major `[batch, length, channels]`, computed on the calling thread.
    ///
    /// There must be an input for each one declared, all of one batch size, whose rows lie within
    /// their tables. A value that is not finite is an error.
    pub fn run<'a>(
        &self,
        inputs: &[Input],
        workspace: &'a mut Workspace,
    ) -> Result<Vec<&'a [f32]>> {
        self.run_within(inputs, &Edges::default(), workspace)
    }

    /// Runs on a single sequence, and notes what its scans carry into at least these rows. Only
    /// the CPU can: elsewhere the edges are those of the whole sequence.
    pub fn edges(
        &self,
        inputs: &[Input],
        rows: std::ops::Range<usize>,
        workspace: &mut Workspace,
    ) -> Edges {
        match &self.engine {
            Engine::Plan(plan) => plan.edges(inputs, rows, workspace),
            Engine::Burn(_) => Edges {
                rows: 0..inputs[0].length(),
                ..Default::default()
            },
        }
    }

    /// As [`Predictor::run`], for inputs that stand in for the rows of this predictor's `edges`.
    pub fn run_within<'a>(
        &self,
        inputs: &[Input],
        edges: &Edges,
        workspace: &'a mut Workspace,
    ) -> Result<Vec<&'a [f32]>> {
        if inputs.iter().all(|input| input.positions() == 0) {
            return Ok(vec![&[]; self.outputs]);
        }
        match &self.engine {
            Engine::Plan(plan) => plan.run(inputs, edges, workspace),
            Engine::Burn(run) => {
                workspace.outputs = run(inputs)
                    .iter()
                    .map(|output| Buffer::copy_of(output))
                    .collect()
            }
        }
        let outputs: Vec<_> = workspace.outputs.iter().map(|output| &**output).collect();
        let finite = |output: &&[f32]| {
            output
                .iter()
                .fold(true, |finite, value| finite & value.is_finite())
        };
        if outputs.iter().all(finite) {
            Ok(outputs)
        } else {
            Err(Error::NotFinite)
        }
    }
}

struct Upload(Network, Vec<Arc<[f32]>>);

impl OnBackend for Upload {
    type Output = Run;

    fn run<B: Backend>(self, device: B::Device) -> Run {
        let Self(network, operands) = self;
        let operands = plain::upload::<B>(&network, &operands, &device);
        Box::new(move |inputs| {
            plain::download(plain::walk(&network, &operands, inputs, Mode::Inference, &device).0)
        })
    }
}
