//! DRANetSplicer (Liu et al. 2024): pre-activation residual blocks, each opened by efficient
//! channel attention. The order of layers follows the authors' code where their text differs.

use serde::{Deserialize, Serialize};
use snurp_core::{Activation, Init, Layers, Reduce, Role, Tensor, Window};

use super::encoding::one_hot;
use super::{norm_relu, within};
use crate::{Result, WindowSpec};

/// DRANetSplicer's settings. The default is the paper's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Filters in the first convolution.
    pub stem_filters: usize,
    /// The first convolution's width.
    pub stem_width: usize,
    /// Each stage is a convolutional block and then an identity block.
    pub stages: Vec<Stage>,
    /// Whether the pools take the maximum, which the paper tried, and not the mean.
    pub max_pooling: bool,
}

/// One stage's settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// Filters in each convolution.
    pub filters: usize,
    /// The width of each convolution on the main path.
    pub width: usize,
    /// The pool's width and stride.
    pub pool: usize,
}

impl Default for Config {
    fn default() -> Self {
        let stages = [(64, 1), (128, 3), (128, 4), (256, 4)].map(|(filters, pool)| Stage {
            filters,
            width: 7,
            pool,
        });
        Self {
            stem_filters: 64,
            stem_width: 7,
            stages: stages.to_vec(),
            max_pooling: false,
        }
    }
}

impl Config {
    pub(super) fn define(&self, net: &mut Layers, window: &WindowSpec) -> Result<Vec<Tensor>> {
        within("the number of stages", self.stages.len(), 0..=16)?;
        // The window is a one-channel image, so the four bases share one batch norm.
        let x = one_hot(net, window.length, b"ATGC");
        let x = net.reshape(x, 1);
        let x = norm_relu(net, "stem", x);
        let x = net.reshape(x, 4);
        let mut x = net.conv(
            "stem.conv",
            x,
            self.stem_filters,
            Window::new(self.stem_width),
        );
        let reduce = if self.max_pooling {
            Reduce::Max
        } else {
            Reduce::Mean
        };
        for (number, stage) in (1..).zip(&self.stages) {
            x = conv_block(net, &format!("conv_block{number}"), x, stage, reduce);
            x = identity_block(net, &format!("identity_block{number}"), x, stage);
        }
        let x = net.mean(x);
        Ok(vec![net.dense("output", &[x], window.classes())])
    }
}

fn conv_block(
    net: &mut Layers,
    name: &str,
    input: Tensor,
    stage: &Stage,
    reduce: Reduce,
) -> Tensor {
    let pool = Window::new(stage.pool).stride(stage.pool);
    let x = attention(net, name, input);
    let x = unit(net, &format!("{name}.first"), x, stage.filters, stage.width);
    let x = net.pool(x, reduce, pool);
    let x = unit(
        net,
        &format!("{name}.second"),
        x,
        stage.filters,
        stage.width,
    );

    // The shortcut pools after its 1x1 convolution. A mean commutes with that, and is cheaper first.
    let (before, after) = if reduce == Reduce::Mean {
        (pool, Window::new(1))
    } else {
        (Window::new(1), pool)
    };
    let shortcut = norm_relu(net, &format!("{name}.shortcut"), input);
    let shortcut = net.pool(shortcut, reduce, before);
    let shortcut = net.conv(
        &format!("{name}.shortcut.conv"),
        shortcut,
        stage.filters,
        Window::new(1),
    );
    let shortcut = net.pool(shortcut, reduce, after);
    net.add(x, shortcut)
}

fn identity_block(net: &mut Layers, name: &str, input: Tensor, stage: &Stage) -> Tensor {
    let x = attention(net, name, input);
    let x = unit(net, &format!("{name}.first"), x, stage.filters, stage.width);
    let x = unit(
        net,
        &format!("{name}.second"),
        x,
        stage.filters,
        stage.width,
    );
    net.add(x, input)
}

/// Efficient channel attention: each channel is scaled by a gate on its neighbours' means.
fn attention(net: &mut Layers, name: &str, x: Tensor) -> Tensor {
    let width = (x.channels().max(1).ilog2() as usize).div_ceil(2) | 1;
    let kernel = net.parameter(
        format!("{name}.attention.weight"),
        &[width, 1, 1],
        Role::Kernel,
        Init::Glorot,
    );
    let means = net.mean(x);
    let means = net.reshape(means, 1);
    let gates = net.conv_with(means, kernel, None, Window::new(width).same(x.channels()));
    let gates = net.activate(gates, Activation::Sigmoid);
    let gates = net.reshape(gates, x.channels());
    net.scale(x, gates)
}

fn unit(net: &mut Layers, name: &str, x: Tensor, filters: usize, width: usize) -> Tensor {
    let x = norm_relu(net, name, x);
    net.conv(
        &format!("{name}.conv"),
        x,
        filters,
        Window::new(width).same(x.length()),
    )
}
