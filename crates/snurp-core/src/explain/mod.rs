//! Looking inside a network with fixed weights, on the CPU: a [`Tap`] on one layer for Grad-CAM,
//! and [`Pairs`] of input and reference for DeepSHAP. Both run the definition that trains, in
//! inference mode, and both read the network's first output.

mod pairs;
mod tap;

use std::ops::Range;
use std::sync::Arc;

pub use self::pairs::Pairs;
pub use self::tap::{Tap, Tapped};
use crate::interpreters::tape::Tape;
use crate::ops::{Kernel, Uses};
use crate::{Input, Network, Result};

/// Every value of one forward pass. Reusing one reuses its memory.
#[derive(Default)]
pub struct Trace {
    tape: Tape,
    inputs: Vec<Input>,
}

struct Program {
    network: Network,
    operands: Vec<Arc<[f32]>>,
    kernels: Vec<Arc<dyn Kernel>>,
    /// Whether a gradient must reach each node.
    wanted: Vec<bool>,
}

impl Program {
    /// Gradients go back as far as the node `last`.
    fn new(network: Network, weights: &[f32], last: usize, uses: Uses) -> Result<Self> {
        let (operands, mut wanted) = (network.gather(weights)?, Vec::new());
        for (index, node) in network.nodes.iter().enumerate() {
            wanted.push(index == last || node.reads().any(|read| wanted[read]));
        }
        Ok(Self {
            kernels: network.kernels(&operands, uses),
            network,
            operands,
            wanted,
        })
    }

    fn forward<'a>(&self, inputs: Vec<Input>, trace: &'a mut Trace) -> &'a [f32] {
        trace
            .tape
            .start(&self.network, &inputs, 0..inputs[0].batch());
        for (index, kernel) in self.kernels.iter().enumerate() {
            trace.tape.forward(&self.network, &inputs, index, &**kernel);
        }
        trace.inputs = inputs;
        &trace.tape.values[self.network.outputs[0]]
    }

    /// Carries the first output's gradient back through `nodes`. `own_rule` may deal with a node
    /// itself, and says if it did.
    fn backward(
        &self,
        trace: &mut Trace,
        d_output: &[f32],
        nodes: Range<usize>,
        mut own_rule: impl FnMut(&mut Trace, usize) -> bool,
    ) {
        let network = &self.network;
        trace.tape.send_copy(network.outputs[0], d_output);
        for index in nodes.rev() {
            if !own_rule(trace, index)
                && let Some(flow) = trace.tape.open(network, index)
            {
                trace.tape.backward(
                    (network, &trace.inputs),
                    index,
                    &*self.kernels[index],
                    &flow,
                    &self.wanted,
                    &mut [],
                );
                trace.tape.close(network, index, flow, &self.wanted);
            }
        }
    }
}
