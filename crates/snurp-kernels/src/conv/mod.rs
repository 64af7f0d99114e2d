//! One-dimensional convolution (cross-correlation), channels last, forward and backward.
//!
//! The method depends on the layer's shape alone, never on the batch, so a window's output is the
//! same bits in any batch.

mod direct;

use std::sync::OnceLock;

use crate::dense::padded_bias;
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
    weights: Packed,
    bias: Vec<f32>,
    reversed: OnceLock<Packed>,
}

impl Conv {
    /// `weights` is `[width, inputs, outputs]`; an empty `bias` means none.
    pub fn new(shape: ConvShape, weights: &[f32], bias: &[f32]) -> Self {
        let (weights, bias) = (Packed::new(weights, shape.outputs), padded_bias(bias, shape.outputs));
        Self { shape, weights, bias, reversed: OnceLock::new() }
    }

    /// Convolves every window of `input`, each of `length` positions.
    pub fn forward(&self, input: &[f32], length: usize, finish: Finish, output: &mut [f32]) {
        direct::forward(&self.shape, &self.weights, &self.bias, input, length, finish, output);
    }

    /// Writes the input's gradient. `weights` are those given to [`Conv::new`].
    pub fn input_gradient(&self, weights: &[f32], d_output: &[f32], length: usize, d_input: &mut [f32]) {
        let reversed = self.reversed.get_or_init(|| Packed::new(&reverse(&self.shape, weights), self.shape.inputs));
        direct::input_gradient(&self.shape, reversed, d_output, length, d_input);
    }

    /// Adds to the gradients of the weights and, unless `d_bias` is empty, of the bias.
    pub fn weight_gradient(&self, input: &[f32], length: usize, d_output: &[f32], d_weights: &mut [f32], d_bias: &mut [f32]) {
        direct::weight_gradient(&self.shape, input, length, d_output, d_weights);
        channels::sum(d_output, d_bias);
    }
}

/// The weights that carry gradients back: `[width, outputs, inputs]`, last tap first.
fn reverse(shape: &ConvShape, weights: &[f32]) -> Vec<f32> {
    let mut reversed = vec![0.0; weights.len()];
    let tap = shape.inputs * shape.outputs;
    for (source, target) in weights.chunks_exact(tap).zip(reversed.chunks_exact_mut(tap).rev()) {
        transpose(source, shape.outputs, target);
    }
    reversed
}
