//! A recorded network: its operations in order, and how they read the flat weights.

mod fold;
mod fuse;
mod layers;
mod parameter;
mod tabulate;
mod weight;

use rand::SeedableRng;

pub use layers::{Layers, Source, Tensor};
pub use parameter::{Init, Parameter, Role};
pub(crate) use tabulate::Groups;
pub(crate) use weight::Operand;
pub use weight::Weight;

use crate::Input;
use crate::ops::Op;

/// One sequence's share of a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub length: usize,
    pub channels: usize,
}

impl Shape {
    pub(crate) fn size(self) -> usize {
        self.length * self.channels
    }
}

/// A residual, by the node that holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Residual {
    BeforeRectifier(usize),
    AfterRectifier(usize),
}

impl Residual {
    pub(crate) fn node(self) -> usize {
        let (Self::BeforeRectifier(node) | Self::AfterRectifier(node)) = self;
        node
    }
}

/// An operation, then an optional rectifier and residual. It refers only to earlier nodes.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub name: Option<String>,
    pub inputs: Vec<usize>,
    pub source: Option<usize>,
    pub weights: Vec<usize>,
    pub slope: Option<f32>,
    pub residual: Option<Residual>,
    /// The output's shape at the declared input length.
    pub shape: Shape,
}

impl Node {
    /// The node whose values this one has, if it only gives them another shape.
    pub(crate) fn reshapes(&self) -> Option<usize> {
        self.inputs.first().copied().filter(|_| {
            matches!(self.op, Op::Copy) && self.slope.is_none() && self.residual.is_none()
        })
    }

    /// The inputs, then the residual.
    pub(crate) fn reads(&self) -> impl Iterator<Item = usize> {
        self.inputs
            .iter()
            .copied()
            .chain(self.residual.map(Residual::node))
    }
}

/// A network without its weights.
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) nodes: Vec<Node>,
    pub(crate) outputs: Vec<usize>,
    pub(crate) operands: Vec<Operand>,
    parameters: Vec<Parameter>,
}

impl Network {
    /// The named tensors, in the order in which the flat weights hold them.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The length of the flat weights, batch-norm statistics included.
    pub fn weight_count(&self) -> usize {
        self.parameters.last().map_or(0, |last| last.range().end)
    }

    /// Starting weights. The same seed gives the same ones.
    pub fn draw_weights(&self, seed: u64) -> Vec<f32> {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        let mut weights = vec![0.0; self.weight_count()];
        for parameter in &self.parameters {
            parameter.draw(&mut random, &mut weights[parameter.range()]);
        }
        weights
    }

    /// The network that computes only the given outputs, by their place, from the same weights.
    pub fn select(&self, outputs: &[usize]) -> Self {
        let outputs = outputs.iter().map(|&output| self.outputs[output]).collect();
        Self {
            outputs,
            ..self.clone()
        }
        .pruned()
    }

    /// Multiply-accumulates in convolutions and dense layers for one sequence of the declared
    /// length, padded taps included.
    pub fn multiply_accumulates(&self) -> usize {
        self.nodes.iter().map(|node| self.node_cost(node)).sum()
    }

    pub(crate) fn node_cost(&self, node: &Node) -> usize {
        if node.op.multiplies_weights() {
            node.shape.length * self.operands[node.weights[0]].len()
        } else {
            0
        }
    }

    /// The number of values that the largest layer gives for one sequence of the declared length.
    pub fn largest_layer(&self) -> usize {
        self.nodes
            .iter()
            .map(|node| node.shape.size())
            .max()
            .unwrap_or(0)
    }

    /// Whether each node depends on a trained weight.
    pub(crate) fn trained_nodes(&self) -> Vec<bool> {
        let mut trained = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let has_own = node
                .weights
                .iter()
                .any(|&weight| self.operands[weight].is_trained);
            trained.push(has_own || node.reads().any(|read| trained[read]));
        }
        trained
    }

    /// Every node's shape for these inputs.
    pub(crate) fn shapes(&self, inputs: &[Input], shapes: &mut Vec<Shape>) {
        shapes.clear();
        for node in &self.nodes {
            let length = match (node.inputs.first(), node.source) {
                (Some(&input), _) => node.op.length(shapes[input], node.shape.channels),
                (None, source) => inputs[source.unwrap_or(0)].length(),
            };
            shapes.push(Shape {
                length,
                channels: node.shape.channels,
            });
        }
    }
}
