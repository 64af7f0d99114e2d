//! How window classifiers see bases. The input is always base codes; an encoding is a table.

use rand::{RngExt, SeedableRng};
use snurp_core::{Init, Input, Layers, Role, Tensor};
use snurp_seqio::base;

use super::snurpnet::Tokens;
use crate::{Architecture, Card};

/// A window classifier's input, from the base codes of `batch` windows laid end to end.
pub fn encode_windows(codes: &[u8], batch: usize) -> Vec<Input> {
    vec![Input::symbols(
        batch,
        codes.iter().map(|&code| code.min(base::N).into()),
    )]
}

impl Card {
    /// Inputs for checks: `batch` random windows, or as many short stretches of random bases.
    pub fn random_inputs(&self, batch: usize, seed: u64) -> Vec<Input> {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        let length = match &self.architecture {
            Architecture::SpliceAi(config) => config.context + 100,
            _ => self.window.as_ref().map_or(1000, |window| window.length),
        };
        let codes: Vec<_> = (0..batch * length)
            .map(|_| random.random_range(0..=base::N * 32) / 32)
            .collect();
        if !matches!(self.architecture, Architecture::SnurpNet(_)) {
            return encode_windows(&codes, batch);
        }
        let (mut tokens, mut inputs) = (Tokens::default(), <[Input; 4]>::default());
        tokens.find(&codes);
        tokens.encode(&mut inputs);
        inputs.into()
    }
}

/// Declares the input, and gives `[batch, length, 4]` with a channel for each base of `order`.
/// N is all zeros.
pub(super) fn one_hot(net: &mut Layers, length: usize, order: &[u8; 4]) -> Tensor {
    let row = |code| order.map(|letter| f32::from(base::from_ascii(letter) == code));
    let table = net.constant((0..=base::N).flat_map(row).collect(), order.len());
    let codes = net.symbols(length);
    net.lookup(codes, table)
}

/// Declares the input, and gives a trained vector for each base and for N.
pub(super) fn embedded(net: &mut Layers, length: usize, channels: usize) -> Tensor {
    let table = net.parameter(
        "embedding",
        &[usize::from(base::N) + 1, channels],
        Role::Table,
        Init::Uniform(0.05),
    );
    let codes = net.symbols(length);
    net.lookup(codes, table)
}
