//! Dense layers and convolutions. The weights are the matrix, then the bias if there is one.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use burn::tensor::module::conv1d;
use burn::tensor::ops::ConvOptions;
use snurp_kernels::{ConvShape, Transposed, Window};

use super::{Backward, Call, Kernel, Plain, Uses};
use crate::network::Shape;

pub(super) fn plain_dense<B: Backend>(args: &Plain<B>) -> Tensor<B, 3> {
    let x = Tensor::cat(args.inputs.clone(), 2);
    let [batch, length, inputs] = x.dims();
    let y = x
        .reshape([batch * length, inputs])
        .matmul(args.weights[0].clone());
    add_bias(args, y.reshape([batch, length, args.channels]))
}

pub(super) fn plain_conv<B: Backend>(args: &Plain<B>, window: Window) -> Tensor<B, 3> {
    let [batch, length, inputs] = args.x().dims();
    let zeros = |count: isize| {
        (count > 0).then(|| Tensor::zeros([batch, count as usize, inputs], args.device))
    };
    let padded = Tensor::cat(
        [zeros(window.before), Some(args.x()), zeros(window.after)]
            .into_iter()
            .flatten()
            .collect(),
        1,
    );
    let used = (window.outputs(length) - 1) * window.stride + window.span();
    let x = padded.narrow(1, (-window.before).max(0) as usize, used);
    let kernel = args.weights[0]
        .clone()
        .reshape([window.width, inputs, args.channels])
        .swap_dims(0, 2);
    let options = ConvOptions::new([window.stride], [0], [window.dilation], 1);
    add_bias(
        args,
        conv1d(x.swap_dims(1, 2), kernel, None, options).swap_dims(1, 2),
    )
}

fn add_bias<B: Backend>(args: &Plain<B>, y: Tensor<B, 3>) -> Tensor<B, 3> {
    match args.weights.get(1) {
        Some(bias) => y + bias.clone().unsqueeze(),
        None => y,
    }
}

pub(super) fn bias(weights: &[Arc<[f32]>]) -> &[f32] {
    weights.get(1).map_or(&[], |bias| bias)
}

/// The gradients of the matrix and the bias, if they are wanted.
pub(super) fn wanted<'a>(
    d_weights: &'a mut [&mut [f32]],
) -> Option<(&'a mut [f32], &'a mut [f32])> {
    let (matrix, rest) = d_weights.split_first_mut()?;
    Some((matrix, rest.first_mut().map_or(&mut [], |bias| bias)))
}

/// From this size, weights that are used once are packed only while they are used.
const LARGE: usize = 3 << 16;

pub(super) struct Dense {
    /// `None` if it is made for each call.
    kernel: Option<snurp_kernels::Dense>,
    widths: Vec<usize>,
    outputs: usize,
    weights: Vec<Arc<[f32]>>,
}

impl Dense {
    pub(super) fn new(
        inputs: &[Shape],
        outputs: usize,
        weights: Vec<Arc<[f32]>>,
        uses: Uses,
    ) -> Self {
        let mut dense = Self {
            kernel: None,
            widths: inputs.iter().map(|input| input.channels).collect(),
            outputs,
            weights,
        };
        dense.kernel = match (uses, dense.weights[0].len()) {
            (Uses::OnePass, LARGE..) => None,
            // Packing a large matrix for the way back would hold every thread up later.
            (Uses::Several, size) if size > 2 * LARGE => {
                let (kernel, transposed) = rayon::join(
                    || dense.packed(),
                    || Transposed::new(&dense.widths, outputs, &dense.weights[0]),
                );
                Some(kernel.with_transposed(transposed))
            }
            _ => Some(dense.packed()),
        };
        dense
    }

    fn packed(&self) -> snurp_kernels::Dense {
        snurp_kernels::Dense::new(
            &self.widths,
            self.outputs,
            &self.weights[0],
            bias(&self.weights),
        )
    }
}

impl Kernel for Dense {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        let mut made = None;
        self.kernel
            .as_ref()
            .unwrap_or_else(|| made.insert(self.packed()))
            .forward(call.inputs, call.finish, output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        let mut made = None;
        let kernel = self.kernel.as_ref().unwrap_or_else(|| {
            made.insert(snurp_kernels::Dense::new(
                &self.widths,
                self.outputs,
                &[],
                &[],
            ))
        });
        if let Some((d_matrix, d_bias)) = wanted(pass.d_weights) {
            kernel.weight_gradient(call.inputs, pass.d_output, d_matrix, d_bias);
        }
        for (index, d_input) in pass
            .d_inputs
            .iter_mut()
            .enumerate()
            .filter(|(_, d)| !d.is_empty())
        {
            kernel.input_gradient(&self.weights[0], index, pass.d_output, d_input);
        }
    }
}

pub(super) struct Conv {
    /// `None` if it is made for each call.
    kernel: Option<snurp_kernels::Conv>,
    shape: ConvShape,
    weights: Vec<Arc<[f32]>>,
}

impl Conv {
    pub(super) fn new(
        input: Shape,
        window: Window,
        outputs: usize,
        weights: Vec<Arc<[f32]>>,
        uses: Uses,
    ) -> Self {
        let shape = ConvShape {
            window,
            inputs: input.channels,
            outputs,
            typical_length: input.length,
        };
        let kernel = match (uses, weights[0].len()) {
            (Uses::Many, _) => Some(snurp_kernels::Conv::fixed(
                shape,
                &weights[0],
                bias(&weights),
            )),
            (Uses::OnePass, LARGE..) => None,
            _ => Some(snurp_kernels::Conv::new(shape, &weights[0], bias(&weights))),
        };
        Self {
            kernel,
            shape,
            weights,
        }
    }
}

impl Kernel for Conv {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        let mut made = None;
        let kernel = self.kernel.as_ref().unwrap_or_else(|| {
            made.insert(snurp_kernels::Conv::new(
                self.shape,
                &self.weights[0],
                bias(&self.weights),
            ))
        });
        kernel.forward(call.inputs[0], call.length, call.finish, output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        let mut made = None;
        let kernel = self
            .kernel
            .as_ref()
            .unwrap_or_else(|| made.insert(snurp_kernels::Conv::backward_only(self.shape)));
        if let Some((d_matrix, d_bias)) = wanted(pass.d_weights) {
            kernel.weight_gradient(call.inputs[0], call.length, pass.d_output, d_matrix, d_bias);
        }
        if !pass.d_inputs[0].is_empty() {
            kernel.input_gradient(
                &self.weights[0],
                pass.d_output,
                call.length,
                pass.d_inputs[0],
            );
        }
    }
}
