//! Pooling, and the mean over all positions.

use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData};
use snurp_kernels::pool::{self, Reduce};
use snurp_kernels::{Window, channels};

use super::{Backward, Call, Kernel, Plain};

/// Gathers each output's taps. burn's own pools cannot pad unevenly or crop.
pub(super) fn plain<B: Backend>(args: &Plain<B>, reduce: Reduce, window: Window) -> Tensor<B, 3> {
    let [batch, length, channels] = args.x().dims();
    let count = window.outputs(length);
    let (mut sources, mut shares) = (Vec::new(), Vec::new());
    for output in 0..count {
        let live = window.live_taps(output, length);
        for tap in 0..window.width {
            sources.push(window.source(output, tap.clamp(live.start, live.end - 1)) as i32);
            shares.push(if live.contains(&tap) {
                1.0 / live.len() as f32
            } else {
                0.0
            });
        }
    }
    let taps =
        args.x()
            .select(1, args.indices(sources))
            .reshape([batch, count, window.width, channels]);
    let pooled = match reduce {
        Reduce::Max => taps.clone().gather(2, taps.argmax(2)),
        Reduce::Mean => {
            let shares = TensorData::new(shares, [1, count, window.width, 1]);
            (taps * Tensor::from_data(shares, args.device)).sum_dim(2)
        }
    };
    pooled.reshape([batch, count, channels])
}

pub(super) struct Pool {
    pub reduce: Reduce,
    pub window: Window,
    pub channels: usize,
}

impl Pool {
    fn over(&self, call: &Call) -> pool::Pool {
        pool::Pool {
            reduce: self.reduce,
            window: self.window,
            length: call.length,
            channels: self.channels,
        }
    }
}

impl Kernel for Pool {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        pool::forward(&self.over(call), call.inputs[0], output);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        pool::backward(
            &self.over(call),
            call.inputs[0],
            pass.output,
            pass.d_output,
            pass.d_inputs[0],
        );
    }
}

pub(super) struct Mean {
    pub channels: usize,
}

impl Kernel for Mean {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        output.fill(0.0);
        for (x, mean) in call.inputs[0]
            .chunks(call.length * self.channels)
            .zip(output.chunks_mut(self.channels))
        {
            channels::sum(x, mean);
        }
        output.iter_mut().for_each(|sum| *sum /= call.length as f32);
    }

    fn backward(&self, call: &Call, pass: Backward) {
        let windows = pass.d_inputs[0].chunks_mut(call.length * self.channels);
        for (d_window, d_mean) in windows.zip(pass.d_output.chunks(self.channels)) {
            let share: Vec<_> = d_mean.iter().map(|d| d / call.length as f32).collect();
            d_window
                .chunks_mut(self.channels)
                .for_each(|row| row.copy_from_slice(&share));
        }
    }
}
