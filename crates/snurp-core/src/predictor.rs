//! A network with fixed weights, ready to predict.

use std::ops::Range;

use snurp_kernels::Buffer;

use crate::interpreters::cone::Memory;
use crate::interpreters::overlap::{Interiors, Overlap};
use crate::interpreters::plan::Plan;
use crate::{
    Carried, Device, Edges, Error, Input, Mode, Network, Remembered, Result, Splice, Workspace,
};

enum Engine {
    Plan(Box<Plan>),
    Burn(Box<dyn crate::device::Engine>),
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
                Engine::Burn(device.engine(network, weights, Mode::Inference)?),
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
            Engine::Burn(engine) => {
                workspace.outputs = engine
                    .predict(inputs)?
                    .iter()
                    .map(|output| Buffer::copy_of(output))
                    .collect()
            }
        }
        finite(workspace)
    }

    /// Prepares for many windows of one sequence of symbols; `None` if they would share little, or
    /// off the CPU.
    pub fn overlapping<'a>(
        &'a self,
        symbols: &'a [u8],
        workspace: &mut Workspace,
    ) -> Option<Overlapping<'a>> {
        let (Engine::Plan(plan), Some(overlap)) = (&self.engine, &self.overlap) else {
            return None;
        };
        Some(Overlapping {
            interiors: overlap.interiors(symbols, workspace),
            plan,
            overlap,
            symbols,
        })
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
        self.run_cone(input, None, Memory::Keep(changeable, remembered), workspace)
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
        self.run_cone(
            input,
            Some(rows),
            Memory::Recall(splice, remembered),
            workspace,
        )
    }

    fn run_cone<'a>(
        &self,
        input: &Input,
        rows: Option<Range<usize>>,
        memory: Memory,
        workspace: &'a mut Workspace,
    ) -> Result<&'a [f32]> {
        let inputs = std::slice::from_ref(input);
        if let Engine::Plan(plan) = &self.engine
            && plan.run_cone(inputs, rows.clone(), memory, workspace)
        {
            return Ok(finite(workspace)?[0]);
        }
        let (all, channels) = (self.run(inputs, workspace)?[0], self.outputs[0]);
        Ok(rows.map_or(all, |rows| &all[rows.start * channels..rows.end * channels]))
    }
}

/// A predictor, with what the windows of one sequence have in common. Threads may share one.
pub struct Overlapping<'a> {
    plan: &'a Plan,
    overlap: &'a Overlap,
    symbols: &'a [u8],
    interiors: Interiors,
}

impl Overlapping<'_> {
    /// As [`Predictor::run`], for the windows that start at `starts`. There must be one at least.
    pub fn run<'a>(
        &self,
        starts: &[usize],
        workspace: &'a mut Workspace,
    ) -> Result<Vec<&'a [f32]>> {
        self.overlap.run(
            self.plan,
            (self.symbols, &self.interiors),
            starts,
            workspace,
        );
        finite(workspace)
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
