//! The CPU plan: fused steps with packed weights, run in reused buffers.

use std::ops::Range;
use std::sync::Arc;

use snurp_kernels::Buffer;

use super::schedule::{Schedule, Sweep};
use crate::network::{Network, Shape};
use crate::ops::{Call, Kernel, MOST_INPUTS};
use crate::{Input, Mode, Result};

/// Rows that a streaming sweep takes at a time.
const ROWS: usize = 96;

/// Memory that one thread reuses from run to run, with any predictor.
#[derive(Debug, Default)]
pub struct Workspace {
    shapes: Vec<Shape>,
    local: Vec<Buffer>,
    memory: Vec<Vec<f32>>,
    pub(crate) kept: Vec<Buffer>,
}

pub(crate) struct Plan {
    network: Network,
    kernels: Vec<Arc<dyn Kernel>>,
    schedule: Schedule,
}

/// The rows of a streamed sequence that are being computed; `None` for everything at once.
type Rows = Option<Range<usize>>;

fn part(rows: &Rows, channels: usize, total: usize) -> Range<usize> {
    rows.as_ref()
        .map_or(0..total, |rows| rows.start * channels..rows.end * channels)
}

impl Plan {
    pub(crate) fn new(network: &Network, weights: &[f32]) -> Result<Self> {
        let network = network.fused(Mode::Inference);
        let mut operands = network.gather(weights)?;
        let network = network.tabulated(&mut operands);
        let kernels = network.kernels(&operands);
        Ok(Self {
            schedule: Schedule::new(&network),
            network,
            kernels,
        })
    }

    pub(crate) fn run<'a>(&self, inputs: &[Input], workspace: &'a mut Workspace) -> Vec<&'a [f32]> {
        let (nodes, batch, length) = (
            self.network.nodes.len(),
            inputs[0].batch(),
            inputs[0].length(),
        );
        self.network.shapes(inputs, &mut workspace.shapes);
        let count = nodes.max(workspace.local.len());
        workspace.local.resize_with(count, Buffer::default);
        workspace.kept.resize_with(count, Buffer::default);
        workspace.memory.resize_with(count, Vec::new);
        workspace.memory.iter_mut().for_each(Vec::clear);
        for (shape, kept) in workspace.shapes.iter().zip(&self.schedule.kept) {
            if let Some(kept) = *kept {
                workspace.kept[kept].reuse(batch * shape.size());
            }
        }
        for sweep in &self.schedule.sweeps {
            if !self.schedule.streams {
                self.sweep(sweep, &None, inputs, workspace);
                continue;
            }
            let steps = length.div_ceil(ROWS);
            for step in 0..steps {
                let first = ROWS
                    * if sweep.reverse {
                        steps - 1 - step
                    } else {
                        step
                    };
                self.sweep(
                    sweep,
                    &Some(first..length.min(first + ROWS)),
                    inputs,
                    workspace,
                );
            }
        }
        let kept = self
            .network
            .outputs
            .iter()
            .filter_map(|&output| self.schedule.kept[output]);
        kept.map(|kept| &*workspace.kept[kept]).collect()
    }

    fn sweep(&self, sweep: &Sweep, rows: &Rows, inputs: &[Input], workspace: &mut Workspace) {
        let Workspace {
            shapes,
            local,
            memory,
            kept,
        } = workspace;
        let schedule = &self.schedule;
        let span = |index: usize| {
            part(
                rows,
                shapes[index].channels,
                inputs[0].batch() * shapes[index].size(),
            )
        };
        for &index in &sweep.nodes {
            let node = &self.network.nodes[index];
            let mut output = std::mem::take(&mut local[schedule.local[index]]);
            let read = |value: usize| match schedule.kept[value] {
                Some(place) if schedule.sweep_of[value] < schedule.sweep_of[index] => {
                    &kept[place][span(value)]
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
                bags: source.bags(part(rows, 1, source.positions())),
                finish: node.finish(read),
                taped_from: None,
            };
            self.kernels[index].forward(&call, output.reuse(span(index).len()), &mut memory[index]);
            local[schedule.local[index]] = output;
        }
        for &index in &sweep.nodes {
            if let Some(place) = schedule.kept[index] {
                kept[place][span(index)].copy_from_slice(&local[schedule.local[index]]);
            }
        }
    }
}
