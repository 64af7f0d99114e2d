//! A network with fixed weights, ready to predict.

use std::ops::Range;
use std::sync::Arc;

use burn::tensor::backend::Backend;
use snurp_kernels::Buffer;

use crate::device::OnBackend;
use crate::interpret::cone::Memory;
use crate::interpret::overlap::Overlap;
use crate::interpret::plain;
use crate::interpret::plan::Plan;
use crate::{
    Carried, Device, Edges, Error, Input, Interiors, Mode, Network, Remembered, Result, Splice,
    Workspace,
};

type Run = Box<dyn Fn(&[Input]) -> Vec<Vec<f32>> + Send + Sync>;

enum Engine {
    Plan(Box<Plan>),
    Burn(Run),
}

/// A network with its weights on a device. Threads may share one, each with its own [`Workspace`].
pub struct Predictor {
    engine: Engine,
    overlap: Option<Overlap>,
    /// Each output's channels.
    outputs: Vec<usize>,
}

impl Predictor {
    /// Packs or uploads the weights.
    pub fn new(network: &Network, weights: &[f32], device: Device) -> Result<Self> {
        let (engine, overlap) = match device {
            Device::Cpu => Plan::new(network, weights)
                .map(|(plan, overlap)| (Engine::Plan(Box::new(plan)), overlap))?,
            _ => (
                Engine::Burn(
                    device.with_backend(Upload(network.clone(), network.gather(weights)?))?,
                ),
                None,
            ),
        };
        Ok(Self {
            engine,
            overlap,
            outputs: network
                .outputs
                .iter()
                .map(|&output| network.nodes[output].shape.channels)
                .collect(),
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

    /// As [`Predictor::run`] on a single sequence, and with what its scans carry along it.
    pub fn run_noting<'a>(
        &self,
        inputs: &[Input],
        workspace: &'a mut Workspace,
    ) -> Result<(Vec<&'a [f32]>, Carried)> {
        let mut carried = Carried {
            length: inputs[0].length(),
            steps: Vec::new(),
        };
        match &self.engine {
            Engine::Plan(plan) if carried.length > 0 => {
                plan.run_noting(inputs, &mut carried, workspace);
                Ok((finite(workspace)?, carried))
            }
            _ => Ok((self.run(inputs, workspace)?, carried)),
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
            return Ok(vec![&[]; self.outputs.len()]);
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
        finite(workspace)
    }

    /// What the windows of one sequence of symbols have in common; `None` if that would save little,
    /// or off the CPU.
    pub fn interiors(&self, symbols: &[u8], workspace: &mut Workspace) -> Option<Interiors> {
        Some(self.overlap.as_ref()?.interiors(symbols, workspace))
    }

    /// As [`Predictor::run`], for the windows that start at `starts` in a sequence whose interiors
    /// this predictor found. There must be one at least.
    pub fn run_windows<'a>(
        &self,
        sequence: (&[u8], &Interiors),
        starts: &[usize],
        workspace: &'a mut Workspace,
    ) -> Result<Vec<&'a [f32]>> {
        if let (Engine::Plan(plan), Some(overlap)) = (&self.engine, &self.overlap) {
            overlap.run(plan, sequence, starts, workspace);
        }
        finite(workspace)
    }

    /// The first output for a single sequence. If the network is a stack of unpadded convolutions
    /// on the CPU, `remembered` gets what changes within the `changeable` input rows will need.
    pub fn run_remembering<'a>(
        &self,
        input: &Input,
        changeable: Range<usize>,
        remembered: &mut Remembered,
        workspace: &'a mut Workspace,
    ) -> Result<&'a [f32]> {
        let inputs = std::slice::from_ref(input);
        match &self.engine {
            Engine::Plan(plan)
                if plan.run_cone(
                    inputs,
                    None,
                    Memory::Keep(changeable, remembered),
                    workspace,
                ) =>
            {
                Ok(finite(workspace)?[0])
            }
            _ => Ok(self.run(inputs, workspace)?[0]),
        }
    }

    /// Some `rows` of the first output, for an input that differs by `splice` from the one that was
    /// remembered. Only what the change can reach is computed again.
    pub fn run_changed<'a>(
        &self,
        input: &Input,
        (remembered, splice): (&Remembered, &Splice),
        rows: Range<usize>,
        workspace: &'a mut Workspace,
    ) -> Result<&'a [f32]> {
        let inputs = std::slice::from_ref(input);
        match &self.engine {
            Engine::Plan(plan)
                if plan.run_cone(
                    inputs,
                    Some(rows.clone()),
                    Memory::Recall(splice, remembered),
                    workspace,
                ) =>
            {
                Ok(finite(workspace)?[0])
            }
            _ => Ok(&self.run(inputs, workspace)?[0]
                [rows.start * self.outputs[0]..rows.end * self.outputs[0]]),
        }
    }
}

/// The workspace's outputs, unless one is not a number.
fn finite(workspace: &Workspace) -> Result<Vec<&[f32]>> {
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
