//! Operations that touch each value once.

use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData, activation};
use rand::{Rng, SeedableRng};
use snurp_kernels::{Activation, Finish, channels, dropout};

use super::{Backward, Call, Kernel, Plain};
use crate::Mode;

pub(super) fn plain_reshape<B: Backend>(args: &Plain<B>) -> Tensor<B, 3> {
    let [batch, length, channels] = args.x().dims();
    args.x()
        .reshape([batch, length * channels / args.channels, args.channels])
}

pub(crate) fn plain_activate<B: Backend, const D: usize>(
    x: Tensor<B, D>,
    function: Activation,
) -> Tensor<B, D> {
    match function {
        Activation::Rectifier(0.0) => activation::relu(x),
        Activation::Rectifier(slope) => activation::leaky_relu(x, slope.into()),
        Activation::Sigmoid => activation::sigmoid(x),
        Activation::Tanh => activation::tanh(x),
        Activation::Step => x.greater_elem(0.0).float(),
    }
}

/// The mask comes from our own kernel, so that every device has the same one.
pub(super) fn plain_dropout<B: Backend>(args: &Plain<B>, rate: f32, number: usize) -> Tensor<B, 3> {
    let Mode::Training { seed } = args.mode else {
        return args.x();
    };
    let shape = args.x().dims();
    let (ones, mut mask) = (
        vec![1.0; shape.iter().product()],
        vec![0.0; shape.iter().product()],
    );
    dropout::apply(Dropout::seed(number, seed), rate, 0, &ones, &mut mask);
    args.x() * Tensor::from_data(TensorData::new(mask, shape), args.device)
}

/// Dropout in training.
pub(crate) struct Dropout {
    rate: f32,
    seed: u64,
}

impl Dropout {
    pub(crate) fn new(rate: f32, number: usize, seed: u64) -> Self {
        Self {
            rate,
            seed: Self::seed(number, seed),
        }
    }

    /// The seed of one layer's mask, from that of the pass.
    pub(crate) fn seed(number: usize, seed: u64) -> u64 {
        rand_pcg::Pcg64Mcg::seed_from_u64(seed.rotate_left(16) ^ number as u64).next_u64()
    }

    fn apply(&self, call: &Call, input: &[f32], output: &mut [f32]) {
        dropout::apply(
            self.seed,
            self.rate,
            call.taped_from.unwrap_or(0),
            input,
            output,
        );
    }
}

impl Kernel for Dropout {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        self.apply(call, call.inputs[0], output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        self.apply(call, pass.d_output, pass.d_inputs[0]);
    }
}

pub(super) struct Identity;

impl Kernel for Identity {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        call.finish.apply(call.inputs[0], output);
    }

    fn backward(&self, _: &Call, pass: Backward) {
        if !pass.d_inputs[0].is_empty() {
            pass.d_inputs[0].copy_from_slice(pass.d_output);
        }
    }
}

impl Kernel for Activation {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        output.copy_from_slice(call.inputs[0]);
        self.apply(output);
    }

    fn backward(&self, _: &Call, pass: Backward) {
        self.gradient(pass.output, pass.d_output, pass.d_inputs[0]);
    }
}

/// The inputs are the tensor and its `[batch, 1, channels]` factors.
pub(super) struct Scale {
    pub channels: usize,
}

impl Scale {
    fn apply(&self, call: &Call, x: &[f32], output: &mut [f32]) {
        let (size, zeros) = (call.length * self.channels, vec![0.0; self.channels]);
        for ((x, factors), output) in x
            .chunks(size)
            .zip(call.inputs[1].chunks(self.channels))
            .zip(output.chunks_mut(size))
        {
            channels::affine(x, factors, &zeros, Finish::default(), output);
        }
    }
}

impl Kernel for Scale {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        self.apply(call, call.inputs[0], output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        self.apply(call, pass.d_output, pass.d_inputs[0]);
        let (size, zeros) = (call.length * self.channels, vec![0.0; self.channels]);
        pass.d_inputs[1].fill(0.0);
        let windows = call.inputs[0].chunks(size).zip(pass.d_output.chunks(size));
        for ((x, d_output), d_factors) in windows.zip(pass.d_inputs[1].chunks_mut(self.channels)) {
            channels::sum_products(x, &zeros, d_output, &zeros, d_factors);
        }
    }
}
