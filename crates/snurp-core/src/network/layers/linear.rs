//! The layers that multiply by weights. Those that take a name declare their own parameters, with
//! Keras's defaults: Glorot kernels and zero biases.

use snurp_kernels::{Cell, Window};

use super::{Layers, Tensor};
use crate::Error;
use crate::network::{Init, Node, Role, Weight};
use crate::ops::{MOST_INPUTS, Op};

impl Layers {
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
}
