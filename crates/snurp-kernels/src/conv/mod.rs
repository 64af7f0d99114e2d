//! One-dimensional convolution (cross-correlation), channels last, forward and backward.
//!
//! The method depends on the layer's shape alone, never on the batch, so a window's output is the
//! same bits in any batch.

mod direct;
mod fast;
mod spectral;

use std::sync::OnceLock;

use self::fast::{Fast, Tiling};
use self::spectral::Spectral;
use crate::dense::padded_bias;
use crate::lanes::LANES;
use crate::packed::{Packed, transpose};
use crate::{Finish, Window, channels};

/// A convolution's sizes.
#[derive(Clone, Copy, Debug)]
pub struct ConvShape {
    /// Taps, stride and padding.
    pub window: Window,
    /// Input channels.
    pub inputs: usize,
    /// Output channels.
    pub outputs: usize,
    /// The input length to choose a method for. Any length works with any method.
    pub typical_length: usize,
}

/// `[batch, length, inputs] -> [batch, window.outputs(length), outputs]`.
#[derive(Debug)]
pub struct Conv {
    shape: ConvShape,
    method: Method,
    weights: Packed,
    bias: Vec<f32>,
    reversed: OnceLock<Packed>,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Direct,
    Fast(Tiling),
    Spectral(Spectral),
}

impl ConvShape {
    /// The cheapest method. A transform must save a fifth of the direct products.
    fn method(&self, trains: bool) -> Method {
        let taps: usize = (0..self.window.width)
            .map(|tap| self.window.live_outputs(tap, self.typical_length).len())
            .sum();
        let direct = (Method::Direct, 4 * taps * self.inputs * self.outputs / 5);
        let fast = Tiling::cheapest(self).map(|(tiling, cost)| (Method::Fast(tiling), cost));
        let spectral = Spectral::cheapest(self)
            .filter(|_| !trains)
            .map(|(size, cost)| (Method::Spectral(size), cost));
        fast.into_iter()
            .chain(spectral)
            .fold(
                direct,
                |best, next| if next.1 < best.1 { next } else { best },
            )
            .0
    }

    /// The convolution that carries gradients back, if the stride is 1.
    fn backwards(&self) -> Self {
        let reach = self.window.span() as isize - 1;
        let window = Window {
            before: reach - self.window.before,
            after: reach - self.window.after,
            ..self.window
        };
        Self {
            window,
            inputs: self.outputs,
            outputs: self.inputs,
            typical_length: self.window.outputs(self.typical_length),
        }
    }

    fn pack(&self, method: Method, weights: &[f32]) -> Packed {
        match method {
            Method::Direct => Packed::new(weights, self.outputs),
            Method::Fast(tiling) => Fast::pack(self, tiling, weights),
            Method::Spectral(spectral) => spectral.pack(self, weights),
        }
    }

    fn convolve(
        &self,
        method: Method,
        (weights, bias): (&Packed, &[f32]),
        input: &[f32],
        length: usize,
        finish: Finish,
        output: &mut [f32],
    ) {
        match method {
            Method::Direct => direct::forward(self, weights, bias, input, length, finish, output),
            Method::Fast(tiling) => Fast {
                shape: *self,
                tiling,
                length,
            }
            .forward(weights, bias, input, finish, output),
            Method::Spectral(spectral) => {
                spectral.forward(self, (weights, bias), input, length, finish, output)
            }
        }
    }
}

impl Conv {
    /// `weights` is `[width, inputs, outputs]`; an empty `bias` means none.
    pub fn new(shape: ConvShape, weights: &[f32], bias: &[f32]) -> Self {
        Self::by(shape.method(true), shape, weights, bias)
    }

    /// As [`Conv::new`], for weights that are not being trained and so repay a longer preparation.
    pub fn fixed(shape: ConvShape, weights: &[f32], bias: &[f32]) -> Self {
        Self::by(shape.method(false), shape, weights, bias)
    }

    /// As [`Conv::new`], for the gradients alone.
    pub fn backward_only(shape: ConvShape) -> Self {
        Self {
            shape,
            method: shape.method(true),
            weights: Packed::zeros(0, shape.outputs),
            bias: Vec::new(),
            reversed: OnceLock::new(),
        }
    }

    fn by(method: Method, shape: ConvShape, weights: &[f32], bias: &[f32]) -> Self {
        Self {
            shape,
            method,
            weights: shape.pack(method, weights),
            bias: padded_bias(bias, shape.outputs),
            reversed: OnceLock::new(),
        }
    }

    /// Convolves every window of `input`, each of `length` positions.
    pub fn forward(&self, input: &[f32], length: usize, finish: Finish, output: &mut [f32]) {
        self.shape.convolve(
            self.method,
            (&self.weights, &self.bias),
            input,
            length,
            finish,
            output,
        );
    }

    /// Writes the input's gradient. `weights` are those given to [`Conv::new`].
    pub fn input_gradient(
        &self,
        weights: &[f32],
        d_output: &[f32],
        length: usize,
        d_input: &mut [f32],
    ) {
        let shape = self.shape.backwards();
        let reversed = self
            .reversed
            .get_or_init(|| shape.pack(self.method, &reverse(&self.shape, weights)));
        match self.method {
            Method::Direct => {
                direct::input_gradient(&self.shape, reversed, d_output, length, d_input)
            }
            method => shape.convolve(
                method,
                (reversed, &padded_bias(&[], shape.outputs)),
                d_output,
                self.shape.window.outputs(length),
                Finish::default(),
                d_input,
            ),
        }
    }

    /// Adds to the gradients of the weights and, unless `d_bias` is empty, of the bias.
    pub fn weight_gradient(
        &self,
        input: &[f32],
        length: usize,
        d_output: &[f32],
        d_weights: &mut [f32],
        d_bias: &mut [f32],
    ) {
        match self.method {
            Method::Fast(tiling) => Fast {
                shape: self.shape,
                tiling,
                length,
            }
            .weight_gradient(input, d_output, d_weights),
            _ => direct::weight_gradient(&self.shape, input, length, d_output, d_weights),
        }
        channels::sum(d_output, d_bias);
    }
}

/// The weights that carry gradients back: `[width, outputs, inputs]`, last tap first.
fn reverse(shape: &ConvShape, weights: &[f32]) -> Vec<f32> {
    let mut reversed = vec![0.0; weights.len()];
    let tap = shape.inputs * shape.outputs;
    for (source, target) in weights
        .chunks_exact(tap)
        .zip(reversed.chunks_exact_mut(tap).rev())
    {
        transpose(source, shape.outputs, [shape.inputs, LANES], target);
    }
    reversed
}
