//! The layers themselves. Those that take a name declare their own parameters, with Keras's
//! defaults: Glorot kernels and zero biases.

use snurp_kernels::pool::Reduce;
use snurp_kernels::{Activation, Cell, Window};

use super::{Layers, Source, Tensor};
use crate::Error;
use crate::network::{Init, Node, Residual, Role, Shape, Weight};
use crate::ops::{MOST_INPUTS, Op};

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

    /// A dense layer at each position, over up to eight inputs joined by channel.
    pub fn dense(&mut self, name: &str, inputs: &[Tensor], outputs: usize) -> Tensor {
        let rows = inputs.iter().map(|input| input.channels()).sum();
        let weight = self.parameter(
            format!("{name}.weight"),
            &[rows, outputs],
            Role::Matrix,
            Init::Glorot,
        );
        let bias = self.vector(format!("{name}.bias"), outputs, 0.0);
        let output = self.dense_with(inputs, weight, Some(bias));
        self.named(name, output)
    }

    /// A dense layer with the given `[inputs, outputs]` matrix.
    pub fn dense_with(
        &mut self,
        inputs: &[Tensor],
        weight: Weight,
        bias: Option<Weight>,
    ) -> Tensor {
        if inputs.len() > MOST_INPUTS {
            self.fail(Error::Size(format!(
                "a dense layer {} inputs; it can take {MOST_INPUTS}",
                inputs.len()
            )));
        }
        self.linear(Op::Dense, inputs, weight, bias)
    }

    /// A convolution with a bias. The kernel is `[width, inputs, filters]`.
    pub fn conv(&mut self, name: &str, x: Tensor, filters: usize, window: Window) -> Tensor {
        self.conv_from(name, x, filters, window, Init::Glorot)
    }

    /// As [`Layers::conv`], with a kernel that starts otherwise.
    pub fn conv_from(
        &mut self,
        name: &str,
        x: Tensor,
        filters: usize,
        window: Window,
        start: Init,
    ) -> Tensor {
        let shape = [window.width, x.channels(), filters];
        let kernel = self.parameter(format!("{name}.weight"), &shape, Role::Kernel, start);
        let bias = self.vector(format!("{name}.bias"), filters, 0.0);
        let output = self.conv_with(x, kernel, Some(bias), window);
        self.named(name, output)
    }

    /// A convolution with the given kernel.
    pub fn conv_with(
        &mut self,
        x: Tensor,
        kernel: Weight,
        bias: Option<Weight>,
        window: Window,
    ) -> Tensor {
        let window = self.checked(window);
        let pointwise = window == Window::new(1);
        self.linear(
            if pointwise {
                Op::Dense
            } else {
                Op::Conv(window)
            },
            &[x],
            kernel,
            bias,
        )
    }

    /// A 2-D convolution with a bias, over an image that is long but only `breadth` broad.
    ///
    /// `[batch, length, breadth * inputs] -> [batch, along's outputs, across's outputs * filters]`.
    /// The kernel is `[along, across, inputs, filters]`. It runs as a 1-D convolution whose matrix
    /// holds only the taps that meet the image.
    pub fn conv2d(
        &mut self,
        name: &str,
        x: Tensor,
        breadth: usize,
        filters: usize,
        [along, across]: [Window; 2],
    ) -> Tensor {
        let (across, inputs) = (self.checked(across), x.channels() / breadth.max(1));
        let shape = [along.width, across.width, inputs, filters];
        let kernel = self.parameter(format!("{name}.weight"), &shape, Role::Kernel, Init::Glorot);
        let bias = self.vector(format!("{name}.bias"), filters, 0.0);
        let blocks = across.outputs(breadth);
        let kernel = self.rearrange(
            kernel,
            (along.width.saturating_mul(x.channels()), blocks),
            |row, block| {
                let (tap, column, input) =
                    (row / x.channels(), row / inputs % breadth, row % inputs);
                let side = (0..across.width)
                    .find(|&side| across.source(block, side) == column as isize)?;
                Some((tap * across.width + side) * inputs + input)
            },
        );
        let bias = self.rearrange(bias, (1, blocks), |_, _| Some(0));
        let output = self.conv_with(x, kernel, Some(bias), along);
        self.named(name, output)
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

    /// A recurrent layer's output at every position, over inputs joined by channel. It starts as
    /// Keras's does, with an orthogonal recurrent matrix and a forget bias of one, unless
    /// `recurrent` says how that matrix starts.
    pub fn recurrent(
        &mut self,
        name: &str,
        inputs: &[Tensor],
        (cell, width): (Cell, usize),
        reverse: bool,
        recurrent: Option<Init>,
    ) -> Tensor {
        let (rows, gates) = (
            inputs.iter().map(|input| input.channels()).sum(),
            width.saturating_mul(cell.gates()),
        );
        let weight = self.parameter(
            format!("{name}.weight"),
            &[rows, gates],
            Role::Matrix,
            Init::Glorot,
        );
        let forgets = |gate: usize| {
            f32::from(matches!(cell, Cell::Lstm | Cell::PeepholeLstm) && gate / width == 1)
        };
        let start = Init::Repeat((0..gates.min(1 << 16)).map(forgets).collect());
        let bias = self.parameter(format!("{name}.bias"), &[gates], Role::Vector, start);
        let sums = self.dense_with(inputs, weight, Some(bias));

        let matrix = self.parameter(
            format!("{name}.recurrent"),
            &[width, gates],
            Role::Matrix,
            recurrent.unwrap_or(Init::Orthogonal),
        );
        let extra = match cell {
            Cell::Gru => Some(self.vector(format!("{name}.recurrent_bias"), gates, 0.0)),
            Cell::PeepholeLstm => Some(self.parameter(
                format!("{name}.peepholes"),
                &[3, width],
                Role::Vector,
                Init::Glorot,
            )),
            Cell::Lstm | Cell::Relu => None,
        };
        let weights = std::iter::once(matrix)
            .chain(extra)
            .map(|weight| weight.operand)
            .collect();
        let node = Self::node(Op::Recurrent { cell, reverse }, &[sums], width);
        self.push(Node {
            name: Some(name.into()),
            weights,
            ..node
        })
    }

    /// Names a layer, for messages and for Grad-CAM.
    pub fn named(&mut self, name: &str, x: Tensor) -> Tensor {
        self.network.nodes[x.node].name = Some(name.into());
        x
    }

    fn linear(
        &mut self,
        op: Op,
        inputs: &[Tensor],
        weight: Weight,
        bias: Option<Weight>,
    ) -> Tensor {
        let weights = std::iter::once(weight)
            .chain(bias)
            .map(|weight| weight.operand)
            .collect();
        self.push(Node {
            weights,
            ..Self::node(op, inputs, self.operand(weight).columns)
        })
    }

    fn checked(&mut self, window: Window) -> Window {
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
