//! One-dimensional convolution (cross-correlation), channels last, forward and backward.
//!
//! The method depends on the layer's shape alone, never on the batch, so a window's output is the
//! same bits in any batch.

mod direct;
mod fast;

use std::sync::OnceLock;

use self::fast::{Fast, Tiling};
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
    /// `None` for direct products.
    tiling: Option<Tiling>,
    weights: Packed,
    bias: Vec<f32>,
    reversed: OnceLock<Packed>,
}

impl ConvShape {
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

    fn pack(&self, tiling: Option<Tiling>, weights: &[f32]) -> Packed {
        tiling.map_or_else(
            || Packed::new(weights, self.outputs),
            |tiling| Fast::pack(self, tiling, weights),
        )
    }
}

impl Conv {
    /// `weights` is `[width, inputs, outputs]`; an empty `bias` means none.
    pub fn new(shape: ConvShape, weights: &[f32], bias: &[f32]) -> Self {
        let (tiling, bias) = (Tiling::choose(&shape), padded_bias(bias, shape.outputs));
        Self {
            shape,
            tiling,
            weights: shape.pack(tiling, weights),
            bias,
            reversed: OnceLock::new(),
        }
    }

    /// Convolves every window of `input`, each of `length` positions.
    pub fn forward(&self, input: &[f32], length: usize, finish: Finish, output: &mut [f32]) {
        match self.tiling {
            Some(tiling) => Fast {
                shape: self.shape,
                tiling,
                length,
            }
            .forward(&self.weights, &self.bias, input, finish, output),
            None => direct::forward(
                &self.shape,
                &self.weights,
                &self.bias,
                input,
                length,
                finish,
                output,
            ),
        }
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
            .get_or_init(|| shape.pack(self.tiling, &reverse(&self.shape, weights)));
        match self.tiling {
            Some(tiling) => {
                let backwards = Fast {
                    shape,
                    tiling,
                    length: self.shape.window.outputs(length),
                };
                backwards.forward(
                    reversed,
                    &padded_bias(&[], shape.outputs),
                    d_output,
                    Finish::default(),
                    d_input,
                );
            }
            None => direct::input_gradient(&self.shape, reversed, d_output, length, d_input),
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
        match self.tiling {
            Some(tiling) => Fast {
                shape: self.shape,
                tiling,
                length,
            }
            .weight_gradient(input, d_output, d_weights),
            None => direct::weight_gradient(&self.shape, input, length, d_output, d_weights),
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
