//! Layers that see one symbol at a time become look-ups: an embedding followed by a recurrent
//! layer's input matrix is a table of five rows.

use std::sync::Arc;

use super::{Network, Node, Operand};
use crate::Input;
use crate::ops::{Call, Op};

impl Network {
    /// For inference with the given operands, to which it adds its tables.
    pub(crate) fn tabulated(mut self, operands: &mut Vec<Arc<[f32]>>) -> Self {
        let no_input = Input::default();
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
            if !(node.op.is_pointwise()
                && node.shape.length == first.shape.length
                && node.reads().all(is_table))
            {
                continue;
            }
            let table = |read: usize| &*operands[self.nodes[read].weights[0]];
            let (rows, columns) = (self.operands[first.weights[0]].rows, node.shape.channels);
            let inputs: Vec<_> = node.inputs.iter().map(|&input| table(input)).collect();
            let call = Call {
                inputs: &inputs,
                length: rows,
                bags: no_input.bags(0..0),
                finish: node.finish(table),
                taped_from: None,
            };
            let mut values = vec![0.0; rows * columns];
            node.kernel(&self, operands, false)
                .forward(&call, &mut values, &mut Vec::new());

            self.nodes[index] = Node {
                weights: vec![operands.len()],
                shape: node.shape,
                ..first.clone()
            };
            operands.push(values.into());
            self.operands.push(Operand {
                rows,
                columns,
                runs: Vec::new(),
                constant: operands.last().cloned(),
                is_trained: false,
            });
        }
        self.pruned()
    }
}
