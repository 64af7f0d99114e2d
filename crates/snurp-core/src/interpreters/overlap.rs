//! Windows of one sequence that share the interior of their first layers.
//!
//! While a network is a chain of convolutions and pools, a row that sees no padding is the same in
//! every window that holds its bases. So those layers run once over the sequence, for each phase of
//! their stride, and for each window only over its two ends, joined.

use std::ops::Range;
use std::sync::Arc;

use snurp_kernels::{Buffer, Window};

use super::plan::{Plan, Workspace};
use crate::Input;
use crate::network::{Groups, Network};
use crate::ops::Op;

/// About one position in this many starts a window.
const SPARSENESS: usize = 4;

/// The rows of the last shared layer, for a whole sequence.
#[derive(Debug)]
pub(crate) struct Interiors {
    /// `[phases, rows, channels]`.
    values: Buffer,
}

pub(crate) struct Overlap {
    /// The shared layers, with kernels that suit a window's joined ends.
    first: Plan,
    layer: Layer,
    /// Positions in a window, and those that its ends leave out.
    length: usize,
    middle: Range<usize>,
}

/// A node of the chain, and how it sees a window.
#[derive(Clone, Debug)]
struct Layer {
    node: usize,
    stride: usize,
    /// Row `r` reads the positions from `r * stride + reach.start` to before `r * stride + reach.end`.
    reach: Range<isize>,
    /// The rows that see no padding.
    clean: Range<usize>,
    /// Multiply-accumulates so far.
    cost: usize,
}

impl Layer {
    fn then(&self, window: Window, length: usize) -> Self {
        let is_clean = |row: &usize| {
            window.source(*row, 0) >= self.clean.start as isize
                && window.source(*row, window.width - 1) < self.clean.end as isize
        };
        let (mut clean, stride) = (
            (0..window.outputs(length)).filter(is_clean),
            self.stride as isize,
        );
        Self {
            stride: self.stride * window.stride,
            reach: self.reach.start + window.source(0, 0) * stride
                ..self.reach.end + window.source(0, window.width - 1) * stride,
            clean: clean.clone().next().unwrap_or(0)..clean.next_back().map_or(0, |last| last + 1),
            ..*self
        }
    }

    /// The whole strides of a window that none of the rows at its ends reads.
    fn middle(&self) -> Range<usize> {
        let place = |row: isize, reach: isize| (row * self.stride as isize + reach).max(0) as usize;
        let (start, end) = (
            place(self.clean.start as isize - 1, self.reach.end),
            place(self.clean.end as isize, self.reach.start),
        );
        // One clean row stays, so that the ends are never too short for the layers.
        let spare =
            (end.saturating_sub(start) / self.stride).min(self.clean.len().saturating_sub(1));
        start..start + spare * self.stride
    }
}

impl Overlap {
    /// Shares the layers that save most, if they save a tenth of the work. `length` is a window's.
    pub(super) fn new(
        network: &Network,
        operands: &[Arc<[f32]>],
        derived: &(usize, Vec<Groups>),
        length: usize,
    ) -> Option<Self> {
        let (readers, mut rows) = (network.readers(), length);
        let mut layers = vec![Layer {
            node: 0,
            stride: 1,
            reach: 0..1,
            clean: 0..length,
            cost: 0,
        }];
        for (index, node) in network.nodes.iter().enumerate() {
            let window = match (
                &node.op,
                node.source
                    .and_then(|source| derived.1.get(source.checked_sub(derived.0)?)),
            ) {
                (_, Some(groups)) => groups.window,
                (&(Op::Conv(window) | Op::Pool(_, window)), _) => window,
                (op, _) if op.is_pointwise() && node.shape.length == rows => Window::new(1),
                _ => break,
            };
            if !node.reads().eq(index.checked_sub(1)) || readers[index] != 1 {
                break;
            }
            let before = &layers[index];
            layers.push(Layer {
                node: index,
                cost: before.cost + network.node_cost(node),
                ..before.then(window, rows)
            });
            rows = node.shape.length;
        }
        let saving = |layer: &Layer| {
            layer.cost
                * layer
                    .middle()
                    .len()
                    .saturating_sub(SPARSENESS * layer.stride)
                / length.max(1)
        };
        let layer = layers.into_iter().max_by_key(saving).filter(|layer| {
            derived.0 == 1 && 10 * saving(layer) > network.multiply_accumulates()
        })?;

        let (mut first, middle) = (network.clone(), layer.middle());
        first.outputs = vec![layer.node];
        let (mut first, mut shapes) = (first.pruned(), Vec::new());
        let ends = [Input::symbols(1, vec![0; length - middle.len()])];
        first.shapes(&Groups::with(&ends, derived), &mut shapes);
        first
            .nodes
            .iter_mut()
            .zip(shapes)
            .for_each(|(node, shape)| node.shape = shape);
        Some(Self {
            first: Plan::of(first, operands, derived.clone()),
            layer,
            length,
            middle,
        })
    }

    pub(crate) fn interiors(&self, symbols: &[u8], workspace: &mut Workspace) -> Interiors {
        // Each phase is filled up with symbols that no window reads.
        let phases = (0..self.layer.stride)
            .flat_map(|phase| symbols.iter().cycle().skip(phase).take(symbols.len()));
        self.first.run(
            &[Input::symbols(
                self.layer.stride,
                phases.map(|&symbol| symbol.into()),
            )],
            &Default::default(),
            workspace,
        );
        Interiors {
            values: std::mem::take(&mut workspace.outputs[0]),
        }
    }

    /// Fills the workspace's outputs for the windows of `symbols` that start at `starts`.
    pub(crate) fn run(
        &self,
        plan: &Plan,
        (symbols, interiors): (&[u8], &Interiors),
        starts: &[usize],
        workspace: &mut Workspace,
    ) {
        let ends = starts.iter().flat_map(|&start| {
            symbols[start..][..self.middle.start]
                .iter()
                .chain(&symbols[start..][self.middle.end..self.length])
        });
        let ends = [Input::symbols(
            starts.len(),
            ends.map(|&symbol| symbol.into()),
        )];
        self.first.run(&ends, &Default::default(), workspace);
        let Layer {
            node,
            stride,
            clean,
            ..
        } = &self.layer;
        plan.run_after(*node, &ends, workspace, |ends, values, channels| {
            let (phase, [before, inside]) = (
                interiors.values.len() / stride,
                [clean.start, clean.len()].map(|rows| rows * channels),
            );
            let size = values.len() / starts.len();
            let windows = ends
                .chunks(ends.len() / starts.len())
                .zip(values.chunks_mut(size));
            for ((ends, values), start) in windows.zip(starts) {
                let after = values.len() - before - inside;
                values[..before].copy_from_slice(&ends[..before]);
                values[before..][..inside].copy_from_slice(
                    &interiors.values
                        [start % stride * phase + start / stride * channels + before..][..inside],
                );
                values[before + inside..].copy_from_slice(&ends[ends.len() - after..]);
            }
        });
    }
}
