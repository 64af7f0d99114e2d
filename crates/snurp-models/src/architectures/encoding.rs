//! How window classifiers see bases. The input is always base codes; an encoding is a fixed table.

use snurp_core::{Input, Layers, Tensor};
use snurp_seqio::base;

pub(super) fn bases(codes: &[u8], batch: usize) -> Input {
    Input::symbols(batch, codes.iter().map(|&code| code.min(base::N).into()))
}

/// Declares the input, and gives `[batch, length, 4]` with a channel for each base of `order`.
/// N is all zeros.
pub(super) fn one_hot(net: &mut Layers, length: usize, order: &[u8; 4]) -> Tensor {
    let row = |code| order.map(|letter| f32::from(base::from_ascii(letter) == code));
    let table = net.constant((0..=base::N).flat_map(row).collect(), order.len());
    let codes = net.input(length);
    net.lookup(codes, table)
}
