//! One layer's values, and the gradient that reaches them.

use super::{Program, Trace};
use crate::ops::Uses;
use crate::{Error, Input, Mode, Network, Result};

/// A network that lets one named layer be read. Threads may share one.
pub struct Tap(Program);

/// The tapped layer in one pass.
pub struct Tapped<'a> {
    /// Its channels.
    pub channels: usize,
    /// Its `[batch, length, channels]` values.
    pub values: &'a [f32],
    /// Their gradient; empty if the output does not depend on them.
    pub gradient: &'a [f32],
}

impl Network {
    /// The named layers, in order, each with whether it is a convolution.
    pub fn layers(&self) -> impl Iterator<Item = (&str, bool)> {
        self.nodes.iter().filter_map(|node| {
            let first = node
                .weights
                .first()
                .and_then(|&operand| self.operands[operand].runs.first());
            let parameter = first.and_then(|run| {
                self.parameters()
                    .iter()
                    .find(|parameter| parameter.range().contains(&run.from))
            });
            Some((
                node.name.as_deref()?,
                parameter.is_some_and(|parameter| parameter.role == crate::Role::Kernel),
            ))
        })
    }
}

impl Tap {
    /// Taps the layer of this name, before any rectifier or sum that follows it.
    pub fn new(network: &Network, weights: &[f32], layer: &str) -> Result<Self> {
        let node = network
            .nodes
            .iter()
            .position(|node| node.name.as_deref() == Some(layer))
            .ok_or_else(|| {
                let known: Vec<_> = network.layers().map(|(name, _)| name).collect();
                Error::UnknownLayer {
                    name: layer.into(),
                    known: known.join(", "),
                }
            })?;
        let mut network = network.clone();
        network.outputs = vec![network.outputs[0], node];
        let network = network.fused(Mode::Inference);
        let node = network.outputs[1];
        Program::new(network, weights, node, Uses::Many).map(Self)
    }

    /// Runs forward, lets `target` turn the output into its gradient, and runs back to the layer.
    pub fn run<'a>(
        &self,
        inputs: Vec<Input>,
        trace: &'a mut Trace,
        target: impl FnOnce(&[f32]) -> Vec<f32>,
    ) -> Tapped<'a> {
        let (network, d_output) = (&self.0.network, target(self.0.forward(inputs, trace)));
        let layer = network.outputs[1];
        self.0
            .backward(trace, &d_output, layer + 1..network.nodes.len(), |_, _| {
                false
            });
        Tapped {
            channels: network.nodes[layer].shape.channels,
            values: &trace.tape.values[layer],
            gradient: trace.tape.gradient(layer),
        }
    }
}
