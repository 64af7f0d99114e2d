//! Rewrites that keep a network's result and save passes over memory.

use super::{Network, Node, Residual};
use crate::Mode;
use crate::ops::Op;

impl Network {
    /// Moves each rectifier and residual into the operation before it, where nothing else reads
    /// what lies between.
    pub(crate) fn fused(&self, mode: Mode) -> Self {
        let (mut network, readers) = (self.clone(), self.readers());
        for index in 0..network.nodes.len() {
            let node = &network.nodes[index];
            let idle = matches!(
                (&node.op, mode),
                (Op::Copy, _) | (Op::Dropout { .. }, Mode::Inference)
            );
            if let (true, &[input]) = (idle, &node.inputs[..])
                && readers[input] == 1
                && let Some(merged) = merge(&network.nodes[input], node)
            {
                network.nodes[index] = merged;
            }
        }
        network.pruned()
    }

    /// How often each node is read, by others or as an output.
    pub(crate) fn readers(&self) -> Vec<usize> {
        let mut readers = vec![0; self.nodes.len()];
        self.nodes
            .iter()
            .flat_map(Node::reads)
            .chain(self.outputs.iter().copied())
            .for_each(|read| readers[read] += 1);
        readers
    }

    /// Drops the nodes that no output needs.
    pub(crate) fn pruned(mut self) -> Self {
        let mut needed = vec![false; self.nodes.len()];
        self.outputs
            .iter()
            .for_each(|&output| needed[output] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if needed[index] {
                node.reads().for_each(|read| needed[read] = true);
            }
        }
        let mut places = Vec::with_capacity(needed.len());
        for (mut node, needed) in std::mem::take(&mut self.nodes).into_iter().zip(needed) {
            places.push(self.nodes.len());
            if needed {
                node.inputs
                    .iter_mut()
                    .for_each(|input| *input = places[*input]);
                if let Some(Residual::BeforeRectifier(read) | Residual::AfterRectifier(read)) =
                    &mut node.residual
                {
                    *read = places[*read];
                }
                self.nodes.push(node);
            }
        }
        self.outputs
            .iter_mut()
            .for_each(|output| *output = places[*output]);
        self
    }
}

/// `first` with the work of `second`, a copy that rectifies, adds or does neither.
fn merge(first: &Node, second: &Node) -> Option<Node> {
    if first.shape != second.shape {
        return None;
    }
    let mut merged = first.clone();
    match (second.slope, second.residual) {
        (None, None) => {}
        _ if !first.op.finishes() => return None,
        (Some(slope), None) if first.slope.is_none() => merged.slope = Some(slope),
        (None, Some(residual)) if first.residual.is_none() => {
            let after = first
                .slope
                .map(|_| Residual::AfterRectifier(residual.node()));
            merged.residual = after.or(Some(residual));
        }
        _ => return None,
    }
    Some(merged)
}
