//! Deep Splicer (Fernandez-Castillo et al. 2022): blocks of two pre-activated convolutions, each
//! followed by a pool that halves the length.

use serde::{Deserialize, Serialize};
use snurp_core::{Layers, Reduce, Tensor, Window};

use super::encoding::one_hot;
use super::{norm_relu, within};
use crate::{Result, WindowSpec};

/// Deep Splicer's settings. The default is the paper's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Each block shortens the window four times.
    pub blocks: Vec<Block>,
    /// Units of the dense layers that follow, at each position.
    pub dense: Vec<usize>,
    /// The dropout after each block, which the paper tried and left out.
    pub dropout: f32,
}

/// One convolutional block's settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// Filters in both convolutions.
    pub filters: usize,
    /// Their width.
    pub width: usize,
}

impl Default for Config {
    fn default() -> Self {
        let blocks = [(16, 11), (32, 11), (64, 21), (64, 41)]
            .map(|(filters, width)| Block { filters, width });
        Self {
            blocks: blocks.to_vec(),
            dense: vec![32, 16],
            dropout: 0.0,
        }
    }
}

impl Config {
    pub(super) fn define(&self, net: &mut Layers, window: &WindowSpec) -> Result<Vec<Tensor>> {
        within("the number of blocks", self.blocks.len(), 1..=8)?;
        within("the number of dense layers", self.dense.len(), 0..=8)?;
        let mut x = one_hot(net, window.length, b"ACGT");
        for (number, block) in (1..).zip(&self.blocks) {
            for unit in ["first", "second"] {
                let name = format!("block{number}.{unit}");
                x = norm_relu(net, &name, x);
                x = net.conv(
                    &format!("{name}.conv"),
                    x,
                    block.filters,
                    Window::new(block.width).same(x.length()),
                );
                x = net.pool(x, Reduce::Max, Window::new(2).stride(2));
            }
            x = net.dropout(x, self.dropout);
        }
        for (number, &units) in (1..).zip(&self.dense) {
            x = net.dense(&format!("dense{number}"), &[x], units);
            x = net.relu(x);
        }
        let x = net.flatten(x);
        Ok(vec![net.dense("output", &[x], window.classes())])
    }
}
