//! Dense layers and convolutions. The weights are the matrix, then the bias if there is one.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use burn::tensor::module::conv1d;
use burn::tensor::ops::ConvOptions;
use snurp_kernels::{ConvShape, Transposed, Window};

use super::{Backward, Call, Kernel, Plain};
use crate::network::Shape;

pub(super) fn plain_dense<B: Backend>(args: &Plain<B>) -> Tensor<B, 3> {
    multiply(args, Tensor::cat(args.inputs.clone(), 2))
}

fn multiply<B: Backend>(args: &Plain<B>, x: Tensor<B, 3>) -> Tensor<B, 3> {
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
    if window.stride > 1 {
        // On CubeCL, burn 0.21 gets the gradients of a strided convolution wrong.
        let unpadded = Window {
            before: 0,
            ..window
        };
        let taps = (0..window.outputs(length)).flat_map(|output| {
            (0..window.width).map(move |tap| unpadded.source(output, tap) as i32)
        });
        return multiply(
            args,
            x.select(1, args.indices(taps.collect())).reshape([
                batch,
                window.outputs(length),
                window.width * inputs,
            ]),
        );
    }
    let kernel = args.weights[0]
        .clone()
        .reshape([window.width, inputs, args.channels])
        .swap_dims(0, 2);
    let options = ConvOptions::new([1], [0], [window.dilation], 1);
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

pub(super) struct Dense {
    kernel: snurp_kernels::Dense,
    matrix: Arc<[f32]>,
}

impl Dense {
    pub(super) fn new(
        inputs: &[Shape],
        outputs: usize,
        weights: &[Arc<[f32]>],
        trains: bool,
    ) -> Self {
        let widths: Vec<_> = inputs.iter().map(|input| input.channels).collect();
        let forward = || snurp_kernels::Dense::new(&widths, outputs, &weights[0], bias(weights));
        // Packing a large matrix for the way back would hold every thread up later.
        let kernel = if trains && weights[0].len() > 1 << 18 {
            let (kernel, transposed) =
                rayon::join(forward, || Transposed::new(&widths, outputs, &weights[0]));
            kernel.with_transposed(transposed)
        } else {
            forward()
        };
        Self {
            kernel,
            matrix: weights[0].clone(),
        }
    }
}

impl Kernel for Dense {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        self.kernel.forward(call.inputs, call.finish, output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        if let Some((d_matrix, d_bias)) = wanted(pass.d_weights) {
            self.kernel
                .weight_gradient(call.inputs, pass.d_output, d_matrix, d_bias);
        }
        for (index, d_input) in pass
            .d_inputs
            .iter_mut()
            .enumerate()
            .filter(|(_, d)| !d.is_empty())
        {
            self.kernel
                .input_gradient(&self.matrix, index, pass.d_output, d_input);
        }
    }
}

pub(super) struct Conv {
    kernel: snurp_kernels::Conv,
    matrix: Arc<[f32]>,
}

impl Conv {
    pub(super) fn new(
        input: Shape,
        window: Window,
        outputs: usize,
        weights: &[Arc<[f32]>],
        trains: bool,
    ) -> Self {
        let shape = ConvShape {
            window,
            inputs: input.channels,
            outputs,
            typical_length: input.length,
        };
        let prepare = if trains {
            snurp_kernels::Conv::new
        } else {
            snurp_kernels::Conv::fixed
        };
        Self {
            kernel: prepare(shape, &weights[0], bias(weights)),
            matrix: weights[0].clone(),
        }
    }
}

impl Kernel for Conv {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        self.kernel
            .forward(call.inputs[0], call.length, call.finish, output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        if let Some((d_matrix, d_bias)) = wanted(pass.d_weights) {
            self.kernel.weight_gradient(
                call.inputs[0],
                call.length,
                pass.d_output,
                d_matrix,
                d_bias,
            );
        }
        if !pass.d_inputs[0].is_empty() {
            self.kernel
                .input_gradient(&self.matrix, pass.d_output, call.length, pass.d_inputs[0]);
        }
    }
}
