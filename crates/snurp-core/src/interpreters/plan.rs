//! The CPU plan: fused steps with packed weights, run in reused buffers.

use std::ops::Range;
use std::sync::Arc;

use snurp_kernels::{Buffer, Finish};

use super::carried::{Carried, Edges};
use super::cone::{Cone, Memory};
use super::overlap::Overlap;
use super::schedule::{Schedule, Sweep};
use crate::network::{Groups, Network, Shape};
use crate::ops::{Call, Kernel, MOST_INPUTS, Uses};
use crate::{Input, Mode, Result};

/// Rows that a streaming sweep takes at a time. At 32 channels they all but fill 32 KiB.
pub(super) const ROWS: usize = 248;

/// Memory that one thread reuses from run to run, with any predictor.
#[derive(Debug, Default)]
pub struct Workspace {
    shapes: Vec<Shape>,
    local: Vec<Buffer>,
    memory: Vec<Vec<f32>>,
    /// For each step along the sequence, the values that later sweeps read.
    kept: Vec<Vec<Buffer>>,
    spare: Vec<Buffer>,
    pub(crate) outputs: Vec<Buffer>,
}

pub(crate) struct Plan {
    network: Network,
    kernels: Vec<Arc<dyn Kernel>>,
    schedule: Schedule,
    cone: Option<Cone>,
    /// The number of declared inputs, and those that are made from them.
    derived: (usize, Vec<Groups>),
}

impl Plan {
    /// The plan, and how its windows can share work, if they can.
    pub(crate) fn new(network: &Network, weights: &[f32]) -> Result<(Self, Option<Overlap>)> {
        let length = network.nodes.first().map_or(0, |node| node.shape.length);
        let mut operands = network.gather(weights)?;
        let network = network.clone().folded(&mut operands).fused(Mode::Inference);
        let declared = network
            .nodes
            .iter()
            .filter_map(|node| node.source)
            .max()
            .map_or(0, |last| last + 1);
        let (network, derived) = network.tabulated(&mut operands, declared);
        let plan = Self::of(network, &operands, (declared, derived));
        let overlap = plan
            .cone
            .is_none()
            .then(|| Overlap::new(&plan.network, &operands, &plan.derived, length))
            .flatten();
        Ok((plan, overlap))
    }

    pub(super) fn of(
        network: Network,
        operands: &[Arc<[f32]>],
        derived: (usize, Vec<Groups>),
    ) -> Self {
        Self {
            cone: Cone::new(&network, &derived),
            kernels: network.kernels(operands, Uses::Many),
            schedule: Schedule::new(&network),
            derived,
            network,
        }
    }

    /// Fills the workspace's outputs, and notes what enters each step.
    pub(crate) fn run_noting(
        &self,
        inputs: &[Input],
        carried: &mut Carried,
        workspace: &mut Workspace,
    ) {
        self.sweeps(
            inputs,
            &Edges::default(),
            workspace,
            |sweep, step, memory| {
                if self.schedule.streams {
                    carried
                        .steps
                        .resize_with(carried.steps.len().max(step + 1), Vec::new);
                    let scans = sweep.nodes.iter().filter(|&&node| !memory[node].is_empty());
                    carried.steps[step]
                        .extend(scans.map(|&node| (node, sweep.reverse, memory[node].clone())));
                }
            },
        );
    }

    /// Fills the workspace's outputs.
    pub(crate) fn run(&self, inputs: &[Input], edges: &Edges, workspace: &mut Workspace) {
        if inputs[0].batch() > 1 || !self.run_cone(inputs, None, Memory::None, workspace) {
            self.sweeps(inputs, edges, workspace, |_, _, _| {});
        }
    }

    /// Fills the workspace's output with some rows of it, or all. False, with nothing done, unless
    /// the network is a stack of unpadded convolutions.
    pub(crate) fn run_cone(
        &self,
        inputs: &[Input],
        rows: Option<Range<usize>>,
        memory: Memory,
        workspace: &mut Workspace,
    ) -> bool {
        let Some(cone) = &self.cone else { return false };
        let inputs = Groups::with(inputs, &self.derived);
        self.network.shapes(&inputs, &mut workspace.shapes);
        let rows = rows.unwrap_or(0..workspace.shapes[self.network.outputs[0]].length);
        workspace.outputs.resize_with(1, Buffer::default);
        cone.run(
            (&self.network, &self.kernels),
            &inputs,
            rows,
            memory,
            &mut workspace.spare,
            &mut workspace.outputs[0],
        );
        true
    }

    /// Runs the nodes after `node` at their declared lengths, for a batch as large as `inputs`.
    /// `fill` turns the workspace's output into that node's values, which have so many channels.
    pub(super) fn run_after(
        &self,
        node: usize,
        inputs: &[Input],
        workspace: &mut Workspace,
        fill: impl FnOnce(&[f32], &mut [f32], usize),
    ) {
        let (nodes, batch) = (&self.network.nodes, inputs[0].batch());
        workspace
            .shapes
            .splice(.., nodes.iter().map(|node| node.shape));
        workspace
            .local
            .resize_with(nodes.len().max(workspace.local.len()), Buffer::default);
        fill(
            &workspace.outputs[0],
            workspace.local[self.schedule.local[node]].reuse(batch * nodes[node].shape.size()),
            nodes[node].shape.channels,
        );
        self.prepare(batch, 1, workspace);
        self.step(
            &Sweep {
                reverse: false,
                nodes: (node + 1..nodes.len()).collect(),
                fetched: Vec::new(),
            },
            0,
            inputs,
            workspace,
        );
    }

    /// Makes room in a workspace that has the shapes.
    fn prepare(&self, batch: usize, steps: usize, workspace: &mut Workspace) {
        let count = self.network.nodes.len().max(workspace.local.len());
        workspace.local.resize_with(count, Buffer::default);
        workspace.memory.resize_with(count, Vec::new);
        workspace.memory.iter_mut().for_each(Vec::clear);
        workspace
            .kept
            .resize_with(steps.max(workspace.kept.len()), Vec::new);
        workspace
            .outputs
            .resize_with(self.network.outputs.len(), Buffer::default);
        for (output, &node) in workspace.outputs.iter_mut().zip(&self.network.outputs) {
            output.reuse(batch * workspace.shapes[node].size());
        }
    }

    /// `watch` sees every node's memory before each step.
    fn sweeps(
        &self,
        inputs: &[Input],
        edges: &Edges,
        workspace: &mut Workspace,
        mut watch: impl FnMut(&Sweep, usize, &[Vec<f32>]),
    ) {
        let (network, schedule, inputs) = (
            &self.network,
            &self.schedule,
            &*Groups::with(inputs, &self.derived),
        );
        let steps = if schedule.streams {
            inputs[0].length().div_ceil(ROWS)
        } else {
            1
        };
        network.shapes(inputs, &mut workspace.shapes);
        self.prepare(inputs[0].batch(), steps, workspace);
        edges
            .states
            .iter()
            .for_each(|(node, state)| workspace.memory[*node].clone_from(state));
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
                ..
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
