//! The CPU plan: fused steps with packed weights, run in reused buffers.

use std::ops::Range;
use std::sync::Arc;

use snurp_kernels::{Buffer, Finish};

use super::schedule::{Schedule, Sweep};
use crate::network::{Groups, Network, Shape};
use crate::ops::{Call, Kernel, MOST_INPUTS};
use crate::{Input, Mode, Result};

/// Rows that a streaming sweep takes at a time. At 32 channels they all but fill 32 KiB.
const ROWS: usize = 248;

/// Memory that one thread reuses from run to run, with any predictor.
#[derive(Debug, Default)]
pub struct Workspace {
    shapes: Vec<Shape>,
    local: Vec<Buffer>,
    memory: Vec<Vec<f32>>,
    /// For each step along the sequence, the values that later sweeps read.
    kept: Vec<Vec<Buffer>>,
    pub(crate) outputs: Vec<Buffer>,
}

/// What the scans of one sequence carry into some of its rows, from either side.
#[derive(Clone, Debug, Default)]
pub struct Edges {
    pub(crate) rows: Range<usize>,
    /// By node.
    pub(crate) states: Vec<Vec<f32>>,
}

impl Edges {
    /// The rows.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }
}

pub(crate) struct Plan {
    network: Network,
    kernels: Vec<Arc<dyn Kernel>>,
    schedule: Schedule,
    /// The number of declared inputs, and those that are made from them.
    derived: (usize, Vec<Groups>),
}

impl Plan {
    pub(crate) fn new(network: &Network, weights: &[f32]) -> Result<Self> {
        let network = network.fused(Mode::Inference);
        let mut operands = network.gather(weights)?;
        let declared = network
            .nodes
            .iter()
            .filter_map(|node| node.source)
            .max()
            .map_or(0, |last| last + 1);
        let (network, derived) = network.tabulated(&mut operands, declared);
        Ok(Self {
            kernels: network.kernels(&operands, false),
            schedule: Schedule::new(&network),
            derived: (declared, derived),
            network,
        })
    }

    /// The edges of the whole steps that cover `rows`.
    pub(crate) fn edges(
        &self,
        inputs: &[Input],
        rows: Range<usize>,
        workspace: &mut Workspace,
    ) -> Edges {
        let (first, end, length) = (
            rows.start / ROWS,
            rows.end.div_ceil(ROWS),
            inputs[0].length(),
        );
        let mut states = vec![Vec::new(); self.network.nodes.len()];
        self.sweeps(
            inputs,
            &Edges::default(),
            workspace,
            |sweep, step, memory| {
                if step
                    == if sweep.reverse {
                        end.saturating_sub(1)
                    } else {
                        first
                    }
                {
                    sweep
                        .nodes
                        .iter()
                        .for_each(|&index| states[index].clone_from(&memory[index]));
                }
            },
        );
        Edges {
            rows: if self.schedule.streams {
                first * ROWS..length.min(end * ROWS)
            } else {
                0..length
            },
            states,
        }
    }

    /// Fills the workspace's outputs.
    pub(crate) fn run(&self, inputs: &[Input], edges: &Edges, workspace: &mut Workspace) {
        self.sweeps(inputs, edges, workspace, |_, _, _| {});
    }

    /// `watch` sees every node's memory before each step.
    fn sweeps(
        &self,
        inputs: &[Input],
        edges: &Edges,
        workspace: &mut Workspace,
        mut watch: impl FnMut(&Sweep, usize, &[Vec<f32>]),
    ) {
        let (network, schedule, (declared, derived)) =
            (&self.network, &self.schedule, &self.derived);
        let all: Option<Vec<_>> = (!derived.is_empty()).then(|| {
            inputs[..*declared]
                .iter()
                .cloned()
                .chain(derived.iter().map(|groups| groups.input(inputs)))
                .collect()
        });
        let inputs = all.as_deref().unwrap_or(inputs);
        let steps = if schedule.streams {
            inputs[0].length().div_ceil(ROWS)
        } else {
            1
        };
        network.shapes(inputs, &mut workspace.shapes);
        let count = network.nodes.len().max(workspace.local.len());
        workspace.local.resize_with(count, Buffer::default);
        workspace.memory.resize_with(count, Vec::new);
        workspace.memory.iter_mut().for_each(Vec::clear);
        workspace.memory[..edges.states.len()].clone_from_slice(&edges.states);
        workspace
            .kept
            .resize_with(steps.max(workspace.kept.len()), Vec::new);
        workspace
            .outputs
            .resize_with(network.outputs.len(), Buffer::default);
        for (output, &node) in workspace.outputs.iter_mut().zip(&network.outputs) {
            output.reuse(inputs[0].batch() * workspace.shapes[node].size());
        }
        for sweep in &schedule.sweeps {
            for step in (0..steps).map(|step| {
                if sweep.reverse {
                    steps - 1 - step
                } else {
                    step
                }
            }) {
                watch(sweep, step, &workspace.memory);
                self.step(sweep, step, inputs, workspace);
            }
        }
    }

    fn step(&self, sweep: &Sweep, step: usize, inputs: &[Input], workspace: &mut Workspace) {
        let (
            Workspace {
                shapes,
                local,
                memory,
                kept,
                outputs,
            },
            schedule,
        ) = (workspace, &self.schedule);
        // Each dense layer fetches one of the buffers that the next step will read.
        let next = kept.get(if sweep.reverse {
            step.wrapping_sub(1)
        } else {
            step + 1
        });
        let mut ahead = sweep.fetched.iter().filter_map(|&place| next?.get(place));
        // This step's part of all the values that have so many channels.
        let part = |total: usize, channels: usize| -> Range<usize> {
            if schedule.streams {
                step * ROWS * channels..total.min((step + 1) * ROWS * channels)
            } else {
                0..total
            }
        };
        let span = |index: usize| {
            part(
                inputs[0].batch() * shapes[index].size(),
                shapes[index].channels,
            )
        };
        for &index in &sweep.nodes {
            let node = &self.network.nodes[index];
            if !schedule.streams
                && node
                    .reshapes()
                    .is_some_and(|input| schedule.local[input] == schedule.local[index])
            {
                continue;
            }
            let mut output = std::mem::take(&mut local[schedule.local[index]]);
            let read = |value: usize| match schedule.kept[value] {
                Some(place) if schedule.sweep_of[value] < schedule.sweep_of[index] => {
                    &*kept[step][place]
                }
                _ => &*local[schedule.local[value]],
            };
            let mut values = [&[][..]; MOST_INPUTS];
            values
                .iter_mut()
                .zip(&node.inputs)
                .for_each(|(value, &input)| *value = read(input));
            let source = &inputs[node.source.unwrap_or(0)];
            let call = Call {
                inputs: &values[..node.inputs.len()],
                length: node
                    .inputs
                    .first()
                    .map_or(source.length(), |&input| shapes[input].length),
                bags: source.bags(part(source.positions(), 1)),
                finish: Finish {
                    ahead: node
                        .op
                        .multiplies_weights()
                        .then(|| ahead.next())
                        .flatten()
                        .map_or(&[], |buffer| buffer),
                    ..node.finish(read)
                },
                taped_from: None,
            };
            self.kernels[index].forward(&call, output.reuse(span(index).len()), &mut memory[index]);
            local[schedule.local[index]] = output;
        }
        for (output, &index) in outputs
            .iter_mut()
            .zip(&self.network.outputs)
            .filter(|(_, index)| sweep.nodes.contains(index))
        {
            output[span(index)].copy_from_slice(&local[schedule.local[index]]);
        }
        let kept = &mut kept[step];
        // A swap saves the copy, and the buffer that comes back was just read, so it is in cache.
        for (place, index) in sweep
            .nodes
            .iter()
            .filter_map(|&index| Some((schedule.kept[index]?, index)))
        {
            kept.resize_with(kept.len().max(place + 1), Buffer::default);
            std::mem::swap(&mut kept[place], &mut local[schedule.local[index]]);
        }
    }
}
