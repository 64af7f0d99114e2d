//! Batch norm.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::elementwise::{Finish, Finisher};
use super::memory::{Buffer, Gpu, grid, line};
use super::sums::{CHANNELS, Centred, SHARERS, channel_and_sharer, shared_total};

/// A batch norm's gamma, beta, mean and variance.
pub(super) struct Norm<'a, R: CubeRuntime> {
    pub weights: [&'a Buffer<R>; 4],
    pub epsilon: f32,
}

impl<R: CubeRuntime> Norm<'_, R> {
    fn arg(&self) -> NormaliserLaunch<R> {
        let [gamma, beta, mean, variance] = self.weights.map(Buffer::arg);
        NormaliserLaunch::new(gamma, beta, mean, variance, self.epsilon)
    }
}

#[derive(CubeLaunch, CubeType)]
struct Normaliser {
    gamma: Array<f32>,
    beta: Array<f32>,
    mean: Array<f32>,
    variance: Array<f32>,
    epsilon: f32,
}

#[cube]
impl Normaliser {
    /// One over the deviation.
    fn inverse(&self, channel: usize) -> f32 {
        1.0 / f32::sqrt(self.variance[channel] + self.epsilon)
    }
}

/// The total of this thread's channel over all the spans. Every thread must call it.
#[cube]
fn over_spans(sums: &Array<f32>, channels: usize) -> f32 {
    let (channel, sharer) = channel_and_sharer();
    let mut sum = 0.0f32;
    if channel < channels {
        for part in range_stepped(sharer, sums.len() / channels, SHARERS) {
            sum += sums[part * channels + channel];
        }
    }
    shared_total(sum)
}

/// From the means of each value's distance from the first row of `x`, and of its square.
#[cube(launch)]
fn moments(
    x: &Array<f32>,
    plain: &Array<f32>,
    squares: &Array<f32>,
    mean: &mut Array<f32>,
    variance: &mut Array<f32>,
) {
    let (channel, sharer) = channel_and_sharer();
    let (distance, square) = (
        over_spans(plain, mean.len()),
        over_spans(squares, mean.len()),
    );
    if channel < mean.len() && sharer == 0 {
        mean[channel] = x[channel] + distance;
        variance[channel] = f32::abs(square - distance * distance);
    }
}

#[cube(launch)]
fn normalise(x: &Array<f32>, norm: &Normaliser, finisher: &Finisher, y: &mut Array<f32>) {
    let at = ABSOLUTE_POS;
    if at < y.len() {
        let c = at % norm.gamma.len();
        y[at] = finisher.apply(
            (x[at] - norm.mean[c]) * norm.inverse(c) * norm.gamma[c] + norm.beta[c],
            at,
        );
    }
}

/// `totals` gets this pass's own gradient of beta, and then of gamma.
#[cube(launch)]
fn weight_gradients(
    plain: &Array<f32>,
    products: &Array<f32>,
    norm: &Normaliser,
    totals: &mut Array<f32>,
    d_gamma: &mut Array<f32>,
    d_beta: &mut Array<f32>,
) {
    let (channel, sharer) = channel_and_sharer();
    let channels = norm.gamma.len();
    let (sum, product) = (over_spans(plain, channels), over_spans(products, channels));
    if channel < channels && sharer == 0 {
        let scaled = product * norm.inverse(channel);
        totals[channel] = sum;
        totals[channels + channel] = scaled;
        d_beta[channel] += sum;
        d_gamma[channel] += scaled;
    }
}

/// `share` is each row's in the moments: none, if they are stored ones.
#[cube(launch)]
fn input_gradient(
    x: &Array<f32>,
    d_y: &Array<f32>,
    totals: &Array<f32>,
    norm: &Normaliser,
    share: f32,
    finisher: &Finisher,
    d_x: &mut Array<f32>,
) {
    let (at, channels) = (ABSOLUTE_POS, norm.gamma.len());
    if at < d_x.len() {
        let c = at % channels;
        let inverse = norm.inverse(c);
        let through_moments = totals[c] + (x[at] - norm.mean[c]) * inverse * totals[channels + c];
        d_x[at] = finisher.apply(
            norm.gamma[c] * inverse * (d_y[at] - share * through_moments),
            at,
        );
    }
}

impl<R: CubeRuntime> Gpu<R> {
    /// Sums over enough spans to use the whole GPU, and the cubes that will add those up.
    fn span_sums(
        &self,
        terms: [Centred<R>; 2],
        channels: usize,
        scale: f32,
    ) -> ([Buffer<R>; 2], CubeCount) {
        let span = (terms[0].0.len() / channels).div_ceil(128).max(64);
        (
            self.sums(terms, channels, span, scale),
            grid([1, channels.div_ceil(CHANNELS), 1]),
        )
    }

    /// Writes each channel's mean and biased variance.
    pub(super) fn moments(&self, x: &Buffer<R>, [mean, variance]: [&Buffer<R>; 2]) {
        let share = mean.len() as f32 / x.len() as f32;
        let ([plain, squares], cubes) = self.span_sums([(x, Some(x)); 2], mean.len(), share);
        moments::launch(
            &self.client,
            cubes,
            line(),
            x.arg(),
            plain.arg(),
            squares.arg(),
            mean.arg(),
            variance.arg(),
        );
    }

    pub(super) fn normalise(&self, x: &Buffer<R>, norm: &Norm<R>, finish: &Finish<R>) -> Buffer<R> {
        let y = self.empty(x.len());
        normalise::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            x.arg(),
            norm.arg(),
            finish.arg(x),
            y.arg(),
        );
        y
    }

    /// Adds to the gradients of gamma and beta, and gives the input's. `own` says whether the
    /// moments were the batch's own.
    pub(super) fn normalise_back(
        &self,
        [x, d_y]: [&Buffer<R>; 2],
        norm: &Norm<R>,
        own: bool,
        [d_gamma, d_beta]: [&Buffer<R>; 2],
        finish: &Finish<R>,
    ) -> Buffer<R> {
        let channels = d_gamma.len();
        let ([plain, products], cubes) =
            self.span_sums([(d_y, None), (x, Some(norm.weights[2]))], channels, 1.0);
        let (totals, d_x) = (self.empty(2 * channels), self.empty(x.len()));
        weight_gradients::launch(
            &self.client,
            cubes,
            line(),
            plain.arg(),
            products.arg(),
            norm.arg(),
            totals.arg(),
            d_gamma.arg(),
            d_beta.arg(),
        );
        let share = f32::from(own) * channels as f32 / x.len() as f32;
        input_gradient::launch(
            &self.client,
            self.cubes(x.len()),
            line(),
            x.arg(),
            d_y.arg(),
            totals.arg(),
            norm.arg(),
            share,
            finish.arg(x),
            d_x.arg(),
        );
        d_x
    }
}
