//! The recurrent classifiers of Canatalay and Ucan 2022: the BiLSTM-GRU, and its one-way variants.
//! The paper contradicts itself on their sizes; these are the ones that fit most of what it says.

use serde::{Deserialize, Serialize};
use snurp_core::{Cell, Init, Layers, Tensor};

use super::encoding::embedded;
use super::within;
use crate::{Result, WindowSpec};

/// The settings of `bilstm-gru`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BiLstmGru {
    /// Channels of a base's embedding.
    pub embedding: usize,
    /// The dropout on the embedding.
    pub dropout: f32,
    /// The LSTM's units in each direction.
    pub lstm: usize,
    /// The GRU's units in each direction; 0 leaves it out, as the paper's list of layers does.
    pub gru: usize,
}

/// The settings of `lstm` and `gru`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stack {
    /// Channels of a base's embedding.
    pub embedding: usize,
    /// The dropout on the embedding.
    pub dropout: f32,
    /// Each layer's units.
    pub layers: Vec<usize>,
}

/// The settings of `irnn`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Irnn {
    /// Channels of a base's embedding.
    pub embedding: usize,
    /// The dropout on the embedding.
    pub dropout: f32,
    /// Units.
    pub units: usize,
    /// The recurrent matrix starts as the identity times this.
    pub scale: f32,
}

impl Default for BiLstmGru {
    fn default() -> Self {
        Self {
            embedding: 70,
            dropout: 0.25,
            lstm: 70,
            gru: 40,
        }
    }
}

impl Default for Stack {
    fn default() -> Self {
        Self {
            embedding: 4,
            dropout: 0.25,
            layers: vec![70, 40],
        }
    }
}

impl Default for Irnn {
    fn default() -> Self {
        Self {
            embedding: 4,
            dropout: 0.25,
            units: 70,
            scale: 1.0,
        }
    }
}

impl BiLstmGru {
    pub(super) fn define(&self, net: &mut Layers, window: &WindowSpec) -> Result<Vec<Tensor>> {
        let x = embedded(net, window.length, self.embedding);
        let x = net.dropout(x, self.dropout);
        let mut sweeps = both_ways(net, "lstm", &[x], (Cell::Lstm, self.lstm));
        if self.gru > 0 {
            sweeps = both_ways(net, "gru", &sweeps, (Cell::Gru, self.gru));
        }
        let last = window.length - 1;
        let final_states = [net.crop(sweeps[0], last, 0), net.crop(sweeps[1], 0, last)];
        Ok(vec![net.dense("output", &final_states, window.classes())])
    }
}

fn both_ways(net: &mut Layers, name: &str, inputs: &[Tensor], layer: (Cell, usize)) -> [Tensor; 2] {
    [("forward", false), ("backward", true)]
        .map(|(way, reverse)| net.recurrent(&format!("{name}.{way}"), inputs, layer, reverse, None))
}

impl Stack {
    pub(super) fn define(
        &self,
        net: &mut Layers,
        window: &WindowSpec,
        cell: Cell,
        start: Option<Init>,
    ) -> Result<Vec<Tensor>> {
        within("the number of layers", self.layers.len(), 1..=8)?;
        let x = embedded(net, window.length, self.embedding);
        let mut x = net.dropout(x, self.dropout);
        for (number, &units) in (1..).zip(&self.layers) {
            x = net.recurrent(
                &format!("layer{number}"),
                &[x],
                (cell, units),
                false,
                start.clone(),
            );
        }
        let final_state = net.crop(x, window.length - 1, 0);
        Ok(vec![net.dense("output", &[final_state], window.classes())])
    }
}

impl Irnn {
    pub(super) fn define(&self, net: &mut Layers, window: &WindowSpec) -> Result<Vec<Tensor>> {
        let stack = Stack {
            embedding: self.embedding,
            dropout: self.dropout,
            layers: vec![self.units],
        };
        stack.define(net, window, Cell::Relu, Some(Init::Identity(self.scale)))
    }
}
