//! Batch norm. The weights are gamma, beta, the mean and the variance; in training the interpreter
//! puts the batch's own moments in place of the last two.

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use snurp_kernels::{Finish, channels};

use super::{Backward, Call, Kernel, Plain};

pub(super) fn plain<B: Backend>(args: &Plain<B>, epsilon: f32) -> Tensor<B, 3> {
    let [gamma, beta, mean, variance] =
        [0, 1, 2, 3].map(|part| args.weights[part].clone().unsqueeze::<3>());
    (args.x() - mean) * (gamma / (variance + epsilon).sqrt()) + beta
}

/// Each channel's mean and biased variance, as `[1, channels]`.
pub(crate) fn plain_moments<B: Backend>(x: Tensor<B, 3>) -> [Tensor<B, 2>; 2] {
    let rows = x.flatten::<2>(0, 1);
    let mean = rows.clone().mean_dim(0);
    let centred = rows - mean.clone();
    [mean, (centred.clone() * centred).mean_dim(0)]
}

/// Each channel's mean and biased variance over some rows.
#[cfg(feature = "autodiff")]
#[derive(Default)]
pub(crate) struct Moments {
    pub rows: usize,
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
}

#[cfg(feature = "autodiff")]
impl Moments {
    /// A block at a time, so that the second reading is from the cache.
    pub(crate) fn of(x: &[f32], width: usize) -> Self {
        let blocks = x.chunks(width * (32_768 / width).max(64)).map(|x| {
            let (rows, mut mean, mut variance) =
                (x.len() / width, vec![0.0; width], vec![0.0; width]);
            channels::sum(x, &mut mean);
            mean.iter_mut().for_each(|sum| *sum /= rows as f32);
            channels::sum_products(x, &mean, x, &mean, &mut variance);
            variance.iter_mut().for_each(|sum| *sum /= rows as f32);
            Self {
                rows,
                mean,
                variance,
            }
        });
        blocks.reduce(Self::join).unwrap_or_default()
    }

    pub(crate) fn join(mut self, other: Self) -> Self {
        self.rows += other.rows;
        let share = other.rows as f32 / self.rows as f32;
        for ((mean, variance), (other_mean, other_variance)) in self
            .mean
            .iter_mut()
            .zip(&mut self.variance)
            .zip(other.mean.iter().zip(other.variance))
        {
            let gap = other_mean - *mean;
            *variance += share * (other_variance - *variance + (1.0 - share) * gap * gap);
            *mean += share * gap;
        }
        self
    }
}

pub(crate) struct Norm {
    mean: Vec<f32>,
    /// One over the deviation.
    inverse: Vec<f32>,
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
}

impl Norm {
    pub(crate) fn new(
        gamma: &[f32],
        beta: &[f32],
        mean: &[f32],
        variance: &[f32],
        epsilon: f32,
    ) -> Self {
        let inverse: Vec<_> = variance
            .iter()
            .map(|variance| (variance + epsilon).sqrt().recip())
            .collect();
        let scale: Vec<_> = gamma
            .iter()
            .zip(&inverse)
            .map(|(gamma, inverse)| gamma * inverse)
            .collect();
        let shift = (0..beta.len())
            .map(|c| beta[c] - mean[c] * scale[c])
            .collect();
        Self {
            mean: mean.to_vec(),
            inverse,
            scale,
            shift,
        }
    }

    /// The input's gradient when the moments were the batch's own, and so depend on the input.
    /// `d_gamma` and `d_beta` are sums over all `rows` of that batch.
    #[cfg(feature = "autodiff")]
    pub(crate) fn batch_gradient(
        &self,
        x: &[f32],
        d_output: &[f32],
        [d_gamma, d_beta]: &[Vec<f32>; 2],
        rows: usize,
        d_input: &mut [f32],
    ) {
        let by_channel =
            |value: &dyn Fn(usize) -> f32| (0..self.scale.len()).map(value).collect::<Vec<_>>();
        let slope = by_channel(&|c| -self.scale[c] * self.inverse[c] * d_gamma[c] / rows as f32);
        let shift =
            by_channel(&|c| -self.scale[c] * d_beta[c] / rows as f32 - slope[c] * self.mean[c]);
        channels::combine(x, &slope, d_output, &self.scale, &shift, d_input);
    }
}

impl Kernel for Norm {
    fn forward(&self, call: &Call, output: &mut [f32], _: &mut Vec<f32>) {
        channels::affine(
            call.inputs[0],
            &self.scale,
            &self.shift,
            call.finish,
            output,
        );
    }

    fn backward(&self, call: &Call, pass: Backward) {
        let zeros = vec![0.0; self.scale.len()];
        if let [d_gamma, d_beta, ..] = pass.d_weights {
            let mut sums = zeros.clone();
            channels::sum_products(call.inputs[0], &self.mean, pass.d_output, &zeros, &mut sums);
            (0..sums.len()).for_each(|c| d_gamma[c] += sums[c] * self.inverse[c]);
            channels::sum(pass.d_output, d_beta);
        }
        channels::affine(
            pass.d_output,
            &self.scale,
            &zeros,
            Finish::default(),
            pass.d_inputs[0],
        );
    }
}
