//! The gated linear scan. The inputs are the gates and the values; the weight is the decay table.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use burn::tensor::backend::Backend;
use snurp_kernels::{Buffer, scan};

use super::{Backward, Call, Kernel, Plain};

/// The state follows `h = a * h + b`, so doubling the reach at each step takes a logarithmic
/// number of steps.
pub(super) fn plain<B: Backend>(args: &Plain<B>, reverse: bool) -> Tensor<B, 3> {
    let [batch, length, channels] = args.x().dims();
    let oriented = |x: Tensor<B, 3>| if reverse { x.flip([1]) } else { x };
    let delayed = |x: Tensor<B, 3>, by: usize| {
        let zeros = Tensor::zeros([batch, by, channels], args.device);
        Tensor::cat(vec![zeros, x], 1).narrow(1, 0, length)
    };
    let gaps = args
        .source
        .bags(0..batch * length)
        .rows
        .iter()
        .map(|&gap| gap.into());
    let decay = args.weights[0]
        .clone()
        .select(0, args.indices(gaps.collect()));
    let decay = oriented(decay.reshape([batch, length, channels]));
    let gate = sigmoid(oriented(args.x()));
    let mut a = decay.clone() * (gate.clone().neg() + 1.0);
    let mut b = gate * oriented(args.inputs[1].clone());
    for reach in (0..length.next_power_of_two().ilog2()).map(|step| 1 << step) {
        b = a.clone() * delayed(b.clone(), reach) + b;
        a = a.clone() * delayed(a, reach);
    }
    oriented(decay * delayed(b, 1))
}

pub(super) struct Scan {
    decay: Buffer,
    channels: usize,
    reverse: bool,
}

impl Scan {
    pub(super) fn new(decay: &[f32], channels: usize, reverse: bool) -> Self {
        Self {
            decay: Buffer::copy_of(decay),
            channels,
            reverse,
        }
    }

    fn over<'a>(&'a self, call: &Call<'a>) -> scan::Scan<'a> {
        let gaps = &call.bags.rows[call.bags.bounds[0] as usize..][..call.bags.bounds.len() - 1];
        let (gates, values) = (call.inputs[0], call.inputs[1]);
        scan::Scan {
            channels: self.channels,
            reverse: self.reverse,
            decay: &self.decay,
            gaps,
            gates,
            values,
        }
    }
}

impl Kernel for Scan {
    fn forward(&self, call: &Call, output: &mut [f32], state: &mut Vec<f32>) {
        state.resize(self.channels, 0.0);
        scan::forward(self.over(call), state, output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        if let [d_gates, d_values] = pass.d_inputs {
            scan::backward(
                self.over(call),
                pass.output,
                pass.d_output,
                d_gates,
                d_values,
            );
        }
    }
}
