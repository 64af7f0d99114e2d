//! Each channel's sums over spans of rows.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::memory::{Buffer, Gpu, Optional, UNITS, grid, line, optional};

/// Channels in a cube. Its other threads share the rows.
pub(super) const CHANNELS: usize = 32;
pub(super) const SHARERS: usize = UNITS / CHANNELS;

/// This thread's channel, and its place among the threads that share it.
#[cube]
pub(super) fn channel_and_sharer() -> (usize, usize) {
    (
        CUBE_POS_Y as usize * CHANNELS + UNIT_POS as usize % CHANNELS,
        UNIT_POS as usize / CHANNELS,
    )
}

/// The total of `value` over the threads that share a channel. Every thread must call it.
#[cube]
pub(super) fn shared_total(value: f32) -> f32 {
    let mut values = SharedMemory::<f32>::new(UNITS);
    values[UNIT_POS as usize] = value;
    sync_cube();
    let mut total = 0.0f32;
    #[unroll]
    for sharer in 0..SHARERS {
        total += values[sharer * CHANNELS + UNIT_POS as usize % CHANNELS];
    }
    total
}

#[cube(launch)]
fn sums(
    a: &Array<f32>,
    a_centre: &Optional,
    b: &Array<f32>,
    b_centre: &Optional,
    channels: usize,
    span: usize,
    scale: f32,
    plain: &mut Array<f32>,
    products: &mut Array<f32>,
) {
    let (channel, sharer) = channel_and_sharer();
    let part = CUBE_POS_X as usize;
    let mut sum = 0.0f32;
    let mut product_sum = 0.0f32;
    if channel < channels {
        let (from_a, from_b) = (a_centre.at(channel), b_centre.at(channel));
        for row in range_stepped(
            part * span + sharer,
            usize::min((part + 1) * span, a.len() / channels),
            SHARERS,
        ) {
            let value = a[row * channels + channel] - from_a;
            sum += value;
            product_sum += value * (b[row * channels + channel] - from_b);
        }
    }
    let (total, product_total) = (shared_total(sum), shared_total(product_sum));
    if channel < channels && sharer == 0 {
        plain[part * channels + channel] = total * scale;
        products[part * channels + channel] = product_total * scale;
    }
}

/// Rows of values, and a row to subtract from each.
pub(super) type Centred<'a, R> = (&'a Buffer<R>, Option<&'a Buffer<R>>);

impl<R: CubeRuntime> Gpu<R> {
    /// For each `span` of rows, the sums of `a` and of `a` times `b`, both times `scale`.
    pub(super) fn sums(
        &self,
        [a, b]: [Centred<R>; 2],
        channels: usize,
        span: usize,
        scale: f32,
    ) -> [Buffer<R>; 2] {
        let parts = (a.0.len() / channels).div_ceil(span);
        let [plain, products] = [(); 2].map(|()| self.empty(parts * channels));
        sums::launch(
            &self.client,
            grid([parts, channels.div_ceil(CHANNELS), 1]),
            line(),
            a.0.arg(),
            optional(a.1, a.0),
            b.0.arg(),
            optional(b.1, b.0),
            channels,
            span,
            scale,
            plain.arg(),
            products.arg(),
        );
        [plain, products]
    }
}
