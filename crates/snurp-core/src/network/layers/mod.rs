//! The vocabulary in which architectures are written.

mod linear;
mod operations;
mod weights;

use super::{Network, Node, Shape};
use crate::ops::Op;
use crate::{Error, Result};

/// The most values that one layer may give for one sequence.
const LARGEST_LAYER: usize = 1 << 24;

/// A layer's output, `[batch, length, channels]`.
#[derive(Clone, Copy, Debug)]
pub struct Tensor {
    node: usize,
    shape: Shape,
}

impl Tensor {
    /// Positions, for an input of the declared length.
    pub fn length(self) -> usize {
        self.shape.length
    }

    /// Channels.
    pub fn channels(self) -> usize {
        self.shape.channels
    }
}

/// One of the network's [`Input`](crate::Input)s.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    index: usize,
    length: usize,
    single: bool,
}

/// Records an architecture's layers and declares its parameters.
///
/// No method fails: the first impossible size is remembered, and [`Layers::finish`] reports it.
#[derive(Debug)]
pub struct Layers {
    network: Network,
    sources: usize,
    error: Option<Error>,
}

impl Default for Layers {
    fn default() -> Self {
        Self::new()
    }
}

impl Layers {
    /// An empty network.
    pub fn new() -> Self {
        let network = Network {
            nodes: vec![],
            outputs: vec![],
            operands: vec![],
            parameters: vec![],
        };
        Self {
            network,
            sources: 0,
            error: None,
        }
    }

    /// Declares the next input. A network that neither flattens nor takes a [`mean`](Self::mean)
    /// also accepts other lengths.
    pub fn input(&mut self, length: usize) -> Source {
        self.sources += 1;
        Source {
            index: self.sources - 1,
            length,
            single: false,
        }
    }

    /// Declares the next input as one that lists exactly one row at each position, which lets the
    /// layers that follow it be looked up too.
    pub fn symbols(&mut self, length: usize) -> Source {
        Source {
            single: true,
            ..self.input(length)
        }
    }

    /// The network that computes `outputs`.
    pub fn finish(mut self, outputs: &[Tensor]) -> Result<Network> {
        self.network.outputs = outputs.iter().map(|output| output.node).collect();
        self.error.map_or(Ok(self.network.pruned()), Err)
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// A node that reads `inputs` and gives `channels`.
    fn node(op: Op, inputs: &[Tensor], channels: usize) -> Node {
        let length = inputs
            .first()
            .map_or(0, |first| op.length(first.shape, channels.max(1)));
        Node {
            op,
            name: None,
            inputs: inputs.iter().map(|input| input.node).collect(),
            source: None,
            weights: Vec::new(),
            slope: None,
            residual: None,
            shape: Shape { length, channels },
        }
    }

    fn push(&mut self, mut node: Node) -> Tensor {
        let Shape { length, channels } = node.shape;
        if length == 0 {
            let named = self
                .network
                .nodes
                .iter()
                .rev()
                .find_map(|node| node.name.clone());
            self.fail(Error::TooDeep {
                layer: named.unwrap_or_else(|| "the input".into()),
            });
        } else if channels == 0 || length.saturating_mul(channels) > LARGEST_LAYER {
            self.fail(Error::Size(format!(
                "a layer of {length} positions and {channels} channels"
            )));
        }
        if self.error.is_some() {
            node.shape = Shape {
                length: 1,
                channels: 1,
            };
        }
        let shape = node.shape;
        self.network.nodes.push(node);
        Tensor {
            node: self.network.nodes.len() - 1,
            shape,
        }
    }
}
