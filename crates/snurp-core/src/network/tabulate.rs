//! Layers that see only symbols become look-ups. An embedding followed by a recurrent layer's input
//! matrix is a table of five rows, and a first convolution is a sum of one row for every three taps.

use std::borrow::Cow;
use std::sync::Arc;

use snurp_kernels::Window;

use super::{Network, Node, Operand};
use crate::Input;
use crate::ops::{Call, Op, Uses};

/// Taps that share a row.
const GROUP: usize = 3;
/// The most symbols for which a group's table stays small.
const MOST_SYMBOLS: usize = 7;

/// An input that is made from a declared one: for each output of a convolution, a row for each
/// group of its taps.
#[derive(Clone)]
pub(crate) struct Groups {
    source: usize,
    pub window: Window,
    /// One more than there are symbols. The last stands for padding.
    radix: usize,
}

impl Groups {
    /// So many declared inputs, and then those that these groups make of them.
    pub(crate) fn with<'a>(
        inputs: &'a [Input],
        (declared, derived): &(usize, Vec<Self>),
    ) -> Cow<'a, [Input]> {
        if derived.is_empty() {
            return inputs.into();
        }
        inputs[..*declared]
            .iter()
            .cloned()
            .chain(derived.iter().map(|groups| groups.input(inputs)))
            .collect()
    }

    fn input(&self, declared: &[Input]) -> Input {
        let (source, window, radix) = (&declared[self.source], self.window, self.radix as u16);
        let (groups, outputs) = (
            window.width.div_ceil(GROUP),
            window.outputs(source.length()),
        );
        let (mut rows, mut padded, mut triples) = (
            vec![0; source.batch() * outputs * groups],
            Vec::new(),
            Vec::new(),
        );
        let symbols = source
            .bags(0..source.positions())
            .rows
            .chunks(source.length());
        for (symbols, rows) in symbols.zip(rows.chunks_mut(outputs * groups)) {
            padded.clear();
            padded.resize(window.before as usize, radix - 1);
            padded.extend_from_slice(symbols);
            padded.resize(outputs + groups * GROUP, radix - 1);
            triples.clear();
            triples.extend(
                padded
                    .iter()
                    .zip(&padded[1..])
                    .zip(&padded[2..])
                    .map(|((a, b), c)| (a * radix + b) * radix + c),
            );
            for group in 0..groups {
                let first = group as u16 * radix.pow(GROUP as u32);
                rows[group..]
                    .iter_mut()
                    .step_by(groups)
                    .zip(&triples[group * GROUP..])
                    .for_each(|(row, triple)| *row = first + triple);
            }
        }
        Input::lists(source.batch(), groups, rows)
    }

    /// `encoding` is `[symbols, channels]`, and `kernel` is `[width, channels, columns]`.
    fn table(&self, encoding: &[f32], kernel: &[f32], bias: &[f32], columns: usize) -> Vec<f32> {
        let (radix, channels, groups) = (
            self.radix,
            encoding.len() / (self.radix - 1),
            self.window.width.div_ceil(GROUP),
        );
        let mut by_tap = vec![vec![0.0; columns]; groups * GROUP * radix];
        for (rows, weights) in by_tap
            .chunks_mut(radix)
            .zip(kernel.chunks(channels * columns))
        {
            let layer = snurp_kernels::Dense::new(&[channels], columns, weights, &[]);
            rows.iter_mut()
                .zip(encoding.chunks(channels))
                .for_each(|(row, symbol)| layer.forward(&[symbol], Default::default(), row));
        }
        let (each, mut table) = (
            radix.pow(GROUP as u32),
            vec![0.0; groups * radix.pow(GROUP as u32) * columns],
        );
        for (index, row) in table.chunks_mut(columns).enumerate() {
            let symbols = [index / radix / radix, index / radix, index].map(|digit| digit % radix);
            let taps = (index / each * GROUP..)
                .zip(symbols)
                .map(|(tap, symbol)| &by_tap[tap * radix + symbol][..]);
            taps.chain((index < each).then_some(bias)).for_each(|part| {
                row.iter_mut()
                    .zip(part)
                    .for_each(|(sum, value)| *sum += value)
            });
        }
        table
    }
}

impl Network {
    /// For inference with the given operands, to which it adds its tables. Its inputs are `declared`
    /// ones, and then one for each of the groups returned.
    pub(crate) fn tabulated(
        mut self,
        operands: &mut Vec<Arc<[f32]>>,
        declared: usize,
    ) -> (Self, Vec<Groups>) {
        let mut derived = Vec::new();
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            let Some(first) = node.inputs.first().map(|&input| &self.nodes[input]) else {
                continue;
            };
            let is_table = |read: usize| {
                let read = &self.nodes[read];
                let plain = read.slope.is_none() && read.residual.is_none();
                matches!(read.op, Op::Lookup { single: true })
                    && plain
                    && read.source == first.source
            };
            if !node.reads().all(is_table) {
                continue;
            }
            let table = |read: usize| &*operands[self.nodes[read].weights[0]];
            let (rows, columns) = (self.operands[first.weights[0]].rows, node.shape.channels);
            let mut lookup = Node {
                weights: vec![operands.len()],
                shape: node.shape,
                ..first.clone()
            };
            let values = match node.op {
                Op::Conv(
                    window @ Window {
                        stride: 1,
                        dilation: 1,
                        before: 0..,
                        width: ..=96,
                        ..
                    },
                ) if rows <= MOST_SYMBOLS && node.residual.is_none() => {
                    let groups = Groups {
                        source: first.source.unwrap_or(0),
                        window,
                        radix: rows + 1,
                    };
                    let bias = node.weights.get(1).map_or(&[][..], |&bias| &operands[bias]);
                    let values = groups.table(
                        table(node.inputs[0]),
                        &operands[node.weights[0]],
                        bias,
                        columns,
                    );
                    (lookup.op, lookup.source, lookup.slope) = (
                        Op::Lookup { single: false },
                        Some(declared + derived.len()),
                        node.slope,
                    );
                    derived.push(groups);
                    values
                }
                _ if node.op.is_pointwise() && node.shape.length == first.shape.length => {
                    let (inputs, none): (Vec<_>, _) = (
                        node.inputs.iter().map(|&input| table(input)).collect(),
                        Input::default(),
                    );
                    let call = Call {
                        inputs: &inputs,
                        length: rows,
                        bags: none.bags(0..0),
                        finish: node.finish(table),
                        taped_from: None,
                    };
                    let mut values = vec![0.0; rows * columns];
                    node.kernel(&self, operands, Uses::Many).forward(
                        &call,
                        &mut values,
                        &mut Vec::new(),
                    );
                    values
                }
                _ => continue,
            };
            self.nodes[index] = lookup;
            let rows = values.len() / columns;
            operands.push(values.into());
            self.operands.push(Operand {
                rows,
                columns,
                runs: Vec::new(),
                constant: operands.last().cloned(),
                is_trained: false,
            });
        }
        (self.pruned(), derived)
    }
}
