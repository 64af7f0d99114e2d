//! The layers that look up, normalise, pool or rearrange.

use snurp_kernels::pool::Reduce;
use snurp_kernels::{Activation, Window};

use super::{Layers, Source, Tensor};
use crate::Error;
use crate::network::{Init, Node, Residual, Role, Shape, Weight};
use crate::ops::Op;

impl Layers {
    /// Each position's sum of the table rows that the input lists.
    pub fn lookup(&mut self, source: Source, table: Weight) -> Tensor {
        let shape = Shape {
            length: source.length,
            channels: self.operand(table).columns,
        };
        let node = Self::node(
            Op::Lookup {
                single: source.single,
            },
            &[],
            shape.channels,
        );
        self.push(Node {
            source: Some(source.index),
            weights: vec![table.operand],
            shape,
            ..node
        })
    }

    /// Batch norm over the batch and all positions, by channel.
    pub fn batch_norm(&mut self, name: &str, x: Tensor, epsilon: f32) -> Tensor {
        let parts = [
            ("gamma", Role::Vector, 1.0),
            ("beta", Role::Vector, 0.0),
            ("mean", Role::Statistic, 0.0),
            ("variance", Role::Statistic, 1.0),
        ];
        let weights = parts.map(|(part, role, start)| {
            self.parameter(
                format!("{name}.{part}"),
                &[x.channels()],
                role,
                Init::constant(start),
            )
            .operand
        });
        let node = Self::node(Op::Norm { epsilon }, &[x], x.channels());
        self.push(Node {
            name: Some(name.into()),
            weights: weights.to_vec(),
            ..node
        })
    }

    /// An element-wise non-linearity.
    pub fn activate(&mut self, x: Tensor, activation: Activation) -> Tensor {
        self.push(match activation {
            Activation::Rectifier(slope) => Node {
                slope: Some(slope),
                ..Self::node(Op::Copy, &[x], x.channels())
            },
            smooth => Self::node(Op::Activate(smooth), &[x], x.channels()),
        })
    }

    /// The plain rectifier.
    pub fn relu(&mut self, x: Tensor) -> Tensor {
        self.activate(x, Activation::RELU)
    }

    /// The sum of two tensors of one shape. It costs nothing if only this reads `main`.
    pub fn add(&mut self, main: Tensor, shortcut: Tensor) -> Tensor {
        if main.shape != shortcut.shape {
            self.fail(Error::Size(format!(
                "a sum of {:?} and {:?}",
                main.shape, shortcut.shape
            )));
        }
        let residual = Some(Residual::BeforeRectifier(shortcut.node));
        self.push(Node {
            residual,
            ..Self::node(Op::Copy, &[main], main.channels())
        })
    }

    /// Each channel of `x` times its factor in `factors`, `[batch, 1, channels]`.
    pub fn scale(&mut self, x: Tensor, factors: Tensor) -> Tensor {
        self.push(Self::node(Op::Scale, &[x, factors], x.channels()))
    }

    /// Pooling. Padding neither wins a maximum nor counts in a mean.
    pub fn pool(&mut self, x: Tensor, reduce: Reduce, window: Window) -> Tensor {
        let window = self.checked(window);
        let op = if window == Window::new(1) {
            Op::Copy
        } else {
            Op::Pool(reduce, window)
        };
        self.push(Self::node(op, &[x], x.channels()))
    }

    /// The mean over all positions: `[batch, length, channels] -> [batch, 1, channels]`.
    pub fn mean(&mut self, x: Tensor) -> Tensor {
        self.push(Self::node(Op::Mean, &[x], x.channels()))
    }

    /// Drops positions from each end.
    pub fn crop(&mut self, x: Tensor, before: usize, after: usize) -> Tensor {
        let window = Window {
            before: -(before as isize),
            after: -(after as isize),
            ..Window::new(1)
        };
        self.pool(x, Reduce::Mean, window)
    }

    /// The same values in the same order, with this many channels to a position.
    pub fn reshape(&mut self, x: Tensor, channels: usize) -> Tensor {
        self.push(Self::node(Op::Copy, &[x], channels))
    }

    /// `[batch, length, channels] -> [batch, 1, length * channels]`.
    pub fn flatten(&mut self, x: Tensor) -> Tensor {
        self.reshape(x, x.shape.size())
    }

    /// Zeroes this share of values in training, and scales up the rest.
    pub fn dropout(&mut self, x: Tensor, rate: f32) -> Tensor {
        if !(0.0..1.0).contains(&rate) {
            self.fail(Error::Size(format!(
                "a dropout rate of {rate}; it must be from 0 to below 1"
            )));
        }
        if rate == 0.0 {
            x
        } else {
            self.push(Self::node(
                Op::Dropout {
                    rate,
                    number: x.node,
                },
                &[x],
                x.channels(),
            ))
        }
    }

    /// What a gated linear scan remembers on reaching each position of a single sequence.
    ///
    /// With `memory = decay[gap] * state`, the next state is `memory + sigmoid(gate) * (value -
    /// memory)`. `gaps` lists one row of the constant `decay` for each position.
    pub fn gated_scan(
        &mut self,
        gates: Tensor,
        values: Tensor,
        gaps: Source,
        decay: Weight,
        reverse: bool,
    ) -> Tensor {
        let node = Self::node(Op::Scan { reverse }, &[gates, values], gates.channels());
        self.push(Node {
            source: Some(gaps.index),
            weights: vec![decay.operand],
            ..node
        })
    }

    /// Names a layer, for messages and for Grad-CAM.
    pub fn named(&mut self, name: &str, x: Tensor) -> Tensor {
        self.network.nodes[x.node].name = Some(name.into());
        x
    }

    pub(super) fn checked(&mut self, window: Window) -> Window {
        if [window.width, window.stride, window.dilation]
            .iter()
            .all(|size| (1..1 << 20).contains(size))
        {
            return window;
        }
        self.fail(Error::Size(format!(
            "a window of width {} and stride {}",
            window.width, window.stride
        )));
        Window::new(1)
    }
}
