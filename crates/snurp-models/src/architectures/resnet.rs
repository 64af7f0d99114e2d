//! The ResNets of DRANetSplicer's ablation: ordinary two-dimensional ones (He et al. 2016) on the
//! window as a one-channel image. A bias on every convolution and a projection in the first block
//! of every stage give the sizes in that paper's Table 5.

use serde::{Deserialize, Serialize};
use snurp_core::{Layers, Reduce, Tensor, Window};

use super::encoding::one_hot;
use super::{KERAS_EPSILON, within};
use crate::{Result, WindowSpec};

/// A ResNet's settings, beside its depth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Filters in the stem and the first stage. Each later stage has twice as many.
    pub filters: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self { filters: 64 }
    }
}

/// A block's convolutions, each as its size and its multiple of the stage's filters.
pub(super) const BASIC: &[(usize, usize)] = &[(3, 1), (3, 1)];
pub(super) const BOTTLENECK: &[(usize, usize)] = &[(1, 1), (3, 1), (1, 4)];

impl Config {
    pub(super) fn define(
        &self,
        net: &mut Layers,
        window: &WindowSpec,
        convolutions: &[(usize, usize)],
        stages: [usize; 4],
    ) -> Result<Vec<Tensor>> {
        within("filters", self.filters, 1..=256)?;
        let x = one_hot(net, window.length, b"ATGC");
        let x = conv_norm(net, "stem", x, 4, self.filters, Window::new(7).stride(2));
        let x = net.relu(x);
        // The 3x3 pool, one axis at a time. It leaves the image one column broad.
        let x = net.pool(x, Reduce::Max, Window::new(2).stride(2));
        let mut x = net.pool(x, Reduce::Max, Window::new(3).stride(2).same(x.length()));
        for (stage, blocks) in stages.into_iter().enumerate() {
            for block in 0..blocks {
                let (name, input) = (format!("stage{}.block{}", stage + 1, block + 1), x);
                let stride = if stage > 0 && block == 0 { 2 } else { 1 };
                for (number, &(size, multiple)) in (1..).zip(convolutions) {
                    x = if number == 1 { x } else { net.relu(x) };
                    let square = Window::new(size).stride(if number == 1 { stride } else { 1 });
                    x = conv_norm(
                        net,
                        &format!("{name}.{number}"),
                        x,
                        1,
                        (self.filters << stage) * multiple,
                        square,
                    );
                }
                let shortcut = match block {
                    0 => conv_norm(
                        net,
                        &format!("{name}.shortcut"),
                        input,
                        1,
                        x.channels(),
                        Window::new(1).stride(stride),
                    ),
                    _ => input,
                };
                x = net.add(x, shortcut);
                x = net.relu(x);
            }
        }
        let x = net.mean(x);
        Ok(vec![net.dense("output", &[x], window.classes())])
    }
}

/// A square convolution and a batch norm. The result has a position for each pixel.
fn conv_norm(
    net: &mut Layers,
    name: &str,
    x: Tensor,
    breadth: usize,
    filters: usize,
    square: Window,
) -> Tensor {
    let x = net.conv2d(
        &format!("{name}.conv"),
        x,
        breadth,
        filters,
        [square.same(x.length()), square.same(breadth)],
    );
    let x = net.reshape(x, filters);
    net.batch_norm(&format!("{name}.norm"), x, KERAS_EPSILON)
}
