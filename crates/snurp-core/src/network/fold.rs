//! In inference a batch norm only scales and shifts, so the layer before it can do its work.

use std::sync::Arc;

use super::Network;
use crate::ops::Op;
use crate::ops::norm::Norm;

impl Network {
    /// Changes the operands of each dense layer or convolution that only a batch norm reads, and
    /// leaves a copy in the norm's place for [`Network::fused`] to remove.
    pub(crate) fn folded(mut self, operands: &mut [Arc<[f32]>]) -> Self {
        let (readers, mut users) = (self.readers(), vec![0; operands.len()]);
        self.nodes
            .iter()
            .flat_map(|node| &node.weights)
            .for_each(|&operand| users[operand] += 1);
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            let (Op::Norm { epsilon }, &[input]) = (&node.op, &node.inputs[..]) else {
                continue;
            };
            let layer = &self.nodes[input];
            let plain = layer.slope.is_none() && layer.residual.is_none() && readers[input] == 1;
            let (Op::Dense | Op::Conv(_), &[matrix, bias], true) =
                (&layer.op, &layer.weights[..], plain)
            else {
                continue;
            };
            if users[matrix] + users[bias] > 2 {
                continue;
            }
            let [gamma, beta, mean, variance] =
                [0, 1, 2, 3].map(|part| &operands[node.weights[part]]);
            let Norm { scale, shift, .. } = Norm::new(gamma, beta, mean, variance, *epsilon);
            for operand in [matrix, bias] {
                for row in Arc::make_mut(&mut operands[operand]).chunks_mut(scale.len()) {
                    row.iter_mut()
                        .zip(&scale)
                        .for_each(|(weight, scale)| *weight *= scale);
                }
            }
            snurp_kernels::channels::add(&shift, Arc::make_mut(&mut operands[bias]));
            (self.nodes[index].op, self.nodes[index].weights) = (Op::Copy, Vec::new());
        }
        self
    }
}
