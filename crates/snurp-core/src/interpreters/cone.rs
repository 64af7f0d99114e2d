//! Running a stack of unpadded convolutions on one sequence, and again after a change to it.
//!
//! Each layer computes only the rows that the change can reach and that can reach the wanted
//! outputs; it takes their neighbours from the first run. A crop is a view, and costs nothing.

use std::ops::Range;
use std::sync::Arc;

use snurp_kernels::{Buffer, Window};

use crate::Input;
use crate::network::{Groups, Network, Node};
use crate::ops::{Call, Kernel, MOST_INPUTS, Op};

/// Rows of an input that were replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The rows as they were.
    pub replaced: Range<usize>,
    /// How many rows stand in their place.
    pub rows: usize,
}

/// What a run computed near the rows that may be changed.
#[derive(Debug, Default)]
pub struct Remembered {
    /// By node.
    pub(super) values: Vec<Rows>,
}

/// Some rows of one node's value.
#[derive(Debug, Default)]
pub(super) struct Rows {
    first: usize,
    values: Buffer,
}

impl Rows {
    fn get(&self, rows: Range<usize>, channels: usize) -> &[f32] {
        &self.values[(rows.start - self.first) * channels..][..rows.len() * channels]
    }
}

/// What a run does besides computing its output.
pub(crate) enum Memory<'a> {
    None,
    /// Keeps what changes within these input rows will need.
    Keep(Range<usize>, &'a mut Remembered),
    Recall(&'a Splice, &'a Remembered),
}

/// How a network's rows depend on one another.
pub(super) struct Cone {
    /// By node: the node that holds its values, and the row there of its first.
    views: Vec<(usize, usize)>,
    /// By node: row `r` depends on the input's rows from `r + reach.start` to before `r + reach.end`.
    reach: Vec<Range<usize>>,
    last_reader: Vec<usize>,
}

/// The rows of its inputs that a node reads beyond its own.
fn overhang(node: &Node) -> usize {
    match node.op {
        Op::Conv(window) => window.span() - 1,
        _ => 0,
    }
}

fn hull(a: &Range<usize>, b: Range<usize>) -> Range<usize> {
    if a.is_empty() {
        b
    } else {
        a.start.min(b.start)..a.end.max(b.end)
    }
}

/// The part of `rows` in `bounds`; if there is none, the nearer end of `rows`.
fn part(rows: &Range<usize>, bounds: Range<usize>) -> Range<usize> {
    let start = bounds.start.clamp(rows.start, rows.end);
    start..bounds.end.clamp(start, rows.end)
}

impl Cone {
    /// `None` unless the network has one input and one output, with only pointwise layers, crops and
    /// unpadded convolutions between.
    pub(super) fn new(
        network: &Network,
        (declared, derived): &(usize, Vec<Groups>),
    ) -> Option<Self> {
        let unpadded =
            |window: Window| window == Window::new(window.width).dilation(window.dilation);
        let mut cone = Self {
            views: Vec::new(),
            reach: Vec::new(),
            last_reader: vec![0; network.nodes.len()],
        };
        for (index, node) in network.nodes.iter().enumerate() {
            let read = node
                .reads()
                .map(|read| cone.reach[read].clone())
                .reduce(|all, one| hull(&all, one))
                .unwrap_or(0..1);
            let (mut view, mut reach) = ((index, 0), read.start..read.end + overhang(node));
            let same_rows = |&input: &usize| network.nodes[input].shape.length == node.shape.length;
            match (
                &node.op,
                node.source
                    .and_then(|source| derived.get(source.checked_sub(*declared)?)),
            ) {
                (
                    Op::Pool(
                        _,
                        Window {
                            width: 1,
                            stride: 1,
                            before: before @ ..=0,
                            after: ..=0,
                            ..
                        },
                    ),
                    _,
                ) => {
                    let ((holder, first), dropped) =
                        (cone.views[node.inputs[0]], before.unsigned_abs());
                    (view, reach) = (
                        (holder, first + dropped),
                        read.start + dropped..read.end + dropped,
                    );
                }
                (&Op::Conv(window), _) if unpadded(window) => {}
                (_, Some(groups)) if unpadded(groups.window) => {
                    reach = hull(&reach, 0..groups.window.span())
                }
                (op, None) if op.is_pointwise() && node.inputs.iter().all(same_rows) => {}
                _ => return None,
            }
            cone.views.push(view);
            cone.reach.push(reach);
            node.reads()
                .for_each(|read| cone.last_reader[cone.views[read].0] = index);
        }
        let &[output] = &network.outputs[..] else {
            return None;
        };
        cone.last_reader[cone.views[output].0] = usize::MAX;
        (*declared == 1).then_some(cone)
    }

    /// A node's rows, as those of the node that holds them.
    fn held(&self, node: usize, rows: Range<usize>) -> (usize, Range<usize>) {
        let (holder, first) = self.views[node];
        (holder, rows.start + first..rows.end + first)
    }

    /// By node, the rows that others read and those of them that `changed` input rows reach.
    fn rows(
        &self,
        network: &Network,
        outputs: Range<usize>,
        changed: Range<usize>,
    ) -> Vec<[Range<usize>; 2]> {
        let mut rows = vec![[0..0, 0..0]; network.nodes.len()];
        let (output, wanted) = self.held(network.outputs[0], outputs);
        rows[output][0] = wanted;
        for (index, node) in network.nodes.iter().enumerate().rev() {
            let reach = &self.reach[index];
            let own = part(
                &rows[index][0],
                (changed.start + 1).saturating_sub(reach.end)
                    ..changed.end.saturating_sub(reach.start),
            );
            for (place, read) in node.reads().enumerate().filter(|_| !own.is_empty()) {
                let beyond = if place < node.inputs.len() {
                    overhang(node)
                } else {
                    0
                };
                let (holder, read) = self.held(read, own.start..own.end + beyond);
                rows[holder][0] = hull(&rows[holder][0], read);
            }
            rows[index][1] = own;
        }
        rows
    }

    /// Writes these rows of the output. `spare` lends buffers, and gets them back.
    pub(super) fn run(
        &self,
        (network, kernels): (&Network, &[Arc<dyn Kernel>]),
        inputs: &[Input],
        outputs: Range<usize>,
        mut memory: Memory,
        spare: &mut Vec<Buffer>,
        output: &mut Buffer,
    ) {
        let changed = match &memory {
            Memory::Recall(splice, _) => splice.replaced.start..splice.replaced.start + splice.rows,
            _ => 0..usize::MAX,
        };
        let mut kept = Vec::new();
        if let Memory::Keep(changeable, remembered) = &mut memory {
            kept = self.rows(network, outputs.clone(), changeable.clone());
            remembered.values.resize_with(kept.len(), Rows::default);
        }
        let mut values: Vec<Option<Rows>> = Vec::new();
        for (index, [wanted, own]) in self
            .rows(network, outputs.clone(), changed.clone())
            .into_iter()
            .enumerate()
        {
            let (node, channels) = (&network.nodes[index], network.nodes[index].shape.channels);
            let value = (!wanted.is_empty()).then(|| {
                let mut buffer = spare.pop().unwrap_or_default();
                let (before, rest) = buffer
                    .reuse(wanted.len() * channels)
                    .split_at_mut((own.start - wanted.start) * channels);
                let (middle, after) = rest.split_at_mut(own.len() * channels);
                if let Memory::Recall(splice, remembered) = &memory {
                    for (target, first) in [
                        (before, wanted.start),
                        (
                            after,
                            (own.end + splice.replaced.end).saturating_sub(changed.end),
                        ),
                    ] {
                        if !target.is_empty() {
                            target.copy_from_slice(
                                remembered.values[index]
                                    .get(first..first + target.len() / channels, channels),
                            );
                        }
                    }
                }
                if !own.is_empty() {
                    let mut slices = [&[][..]; MOST_INPUTS];
                    for (slice, &input) in slices.iter_mut().zip(&node.inputs) {
                        *slice =
                            self.read(network, &values, input, own.start..own.end + overhang(node));
                    }
                    let call = Call {
                        inputs: &slices[..node.inputs.len()],
                        length: own.len() + overhang(node),
                        bags: inputs[node.source.unwrap_or(0)]
                            .bags(node.source.map_or(0..0, |_| own.clone())),
                        finish: node
                            .finish(|residual| self.read(network, &values, residual, own.clone())),
                        taped_from: None,
                    };
                    kernels[index].forward(&call, middle, &mut Vec::new());
                }
                Rows {
                    first: wanted.start,
                    values: buffer,
                }
            });
            if let (Memory::Keep(_, remembered), Some(value), Some([rows, _])) = (
                &mut memory,
                &value,
                kept.get(index).filter(|rows| !rows[0].is_empty()),
            ) {
                let copy = &mut remembered.values[index];
                copy.first = rows.start;
                copy.values
                    .reuse(rows.len() * channels)
                    .copy_from_slice(value.get(rows.clone(), channels));
            }
            values.push(value);
            let done = node
                .reads()
                .map(|read| self.views[read].0)
                .filter(|&holder| self.last_reader[holder] == index);
            spare.extend(done.filter_map(|holder| Some(values[holder].take()?.values)));
        }
        let result = self.read(network, &values, network.outputs[0], outputs);
        output.reuse(result.len()).copy_from_slice(result);
        spare.extend(values.into_iter().flatten().map(|rows| rows.values));
    }

    fn read<'a>(
        &self,
        network: &Network,
        values: &'a [Option<Rows>],
        node: usize,
        rows: Range<usize>,
    ) -> &'a [f32] {
        let (holder, rows) = self.held(node, rows);
        values[holder].as_ref().map_or(&[], |value| {
            value.get(rows, network.nodes[holder].shape.channels)
        })
    }
}
