//! A dense layer over one or several inputs, as if they were concatenated by channel.

use std::sync::OnceLock;

use crate::gemm::{Product, Right, Segment, Start};
use crate::packed::Packed;
use crate::{Finish, channels};

/// Rows summed at a time into a weight gradient, so that both operands stay in cache.
pub(crate) const GRADIENT_DEPTH: usize = 128;

/// `[rows, widths[0]], [rows, widths[1]], ... -> [rows, outputs]`.
#[derive(Debug)]
pub struct Dense {
    widths: Vec<usize>,
    outputs: usize,
    weights: Packed,
    bias: Vec<f32>,
    transposed: OnceLock<Transposed>,
}

/// A dense layer's weights, packed to carry gradients back to each input.
#[derive(Debug)]
pub struct Transposed(Vec<Packed>);

impl Transposed {
    /// The arguments are those of [`Dense::new`].
    pub fn new(widths: &[usize], outputs: usize, mut weights: &[f32]) -> Self {
        Self(
            widths
                .iter()
                .map(|&width| {
                    Packed::transposed(
                        weights.split_off(..width * outputs).unwrap_or_default(),
                        outputs,
                    )
                })
                .collect(),
        )
    }
}

impl Dense {
    /// `weights` is `[sum of widths, outputs]`; an empty `bias` means none.
    pub fn new(widths: &[usize], outputs: usize, weights: &[f32], bias: &[f32]) -> Self {
        Self {
            widths: widths.to_vec(),
            outputs,
            weights: Packed::new(weights, outputs),
            bias: padded_bias(bias, outputs),
            transposed: OnceLock::new(),
        }
    }

    /// Supplies what [`Dense::input_gradient`] would otherwise pack when first called.
    #[must_use]
    pub fn with_transposed(self, transposed: Transposed) -> Self {
        Self {
            transposed: transposed.into(),
            ..self
        }
    }

    /// Computes as many rows as `output` holds.
    pub fn forward(&self, inputs: &[&[f32]], finish: Finish, output: &mut [f32]) {
        let mut first = 0;
        let segments: Vec<_> = std::iter::zip(inputs, &self.widths)
            .map(|(input, &width)| {
                first += width;
                Segment::rows(input, width, width, first - width)
            })
            .collect();
        let product = Product::new(output.len() / self.outputs, &segments, self.weights.right());
        Product {
            start: Start::Bias(&self.bias),
            finish,
            ..product
        }
        .write(output);
    }

    /// Writes the gradient of input number `index`. `weights` are those given to [`Dense::new`].
    pub fn input_gradient(
        &self,
        weights: &[f32],
        index: usize,
        d_output: &[f32],
        d_input: &mut [f32],
    ) {
        let Transposed(transposed) = self
            .transposed
            .get_or_init(|| Transposed::new(&self.widths, self.outputs, weights));
        let segments = [Segment::rows(d_output, self.outputs, self.outputs, 0)];
        Product::new(
            d_output.len() / self.outputs,
            &segments,
            transposed[index].right(),
        )
        .write(d_input);
    }

    /// Adds to the gradients of the weights and, unless `d_bias` is empty, of the bias.
    pub fn weight_gradient(
        &self,
        inputs: &[&[f32]],
        d_output: &[f32],
        d_weights: &mut [f32],
        d_bias: &mut [f32],
    ) {
        let mut spare = Vec::new();
        for (block, d_output) in d_output.chunks(GRADIENT_DEPTH * self.outputs).enumerate() {
            let depth = d_output.len() / self.outputs;
            let right = Right::unpacked(d_output, self.outputs, &mut spare);
            let mut first = 0;
            for (input, &width) in std::iter::zip(inputs, &self.widths) {
                let left = &input[block * GRADIENT_DEPTH * width..];
                let segments = [Segment {
                    left,
                    row_stride: 1,
                    step: width,
                    depth,
                    right_offset: 0,
                }];
                Product::new(width, &segments, right)
                    .add_to(&mut d_weights[first * self.outputs..]);
                first += width;
            }
            channels::sum(d_output, d_bias);
        }
    }
}

/// The bias, or zeros, with room to read whole vectors.
pub(crate) fn padded_bias(bias: &[f32], outputs: usize) -> Vec<f32> {
    let mut padded = bias.to_vec();
    padded.resize(outputs.next_multiple_of(crate::lanes::LANES), 0.0);
    padded
}
