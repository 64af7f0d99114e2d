//! Maximum and mean pooling, with [the CPU's rules](snurp_kernels::pool) for padding and ties.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;
use snurp_kernels::pool::{Pool, Reduce};

use super::elementwise::{Finish, Finisher};
use super::memory::{Buffer, Gpu, line};

#[derive(CubeLaunch, CubeType)]
struct Sizes {
    is_max: u32,
    width: usize,
    stride: usize,
    dilation: usize,
    before: i32,
    length: usize,
    count: usize,
    channels: usize,
}

fn sizes<R: Runtime>(pool: Pool) -> SizesLaunch<R> {
    let Pool {
        reduce,
        window,
        length,
        channels,
    } = pool;
    SizesLaunch::new(
        (reduce == Reduce::Max).into(),
        window.width,
        window.stride,
        window.dilation,
        window.before as i32,
        length,
        window.outputs(length),
        channels,
    )
}

/// `notes` gets the tap that won each maximum, or the number of taps in each mean.
#[cube(launch)]
fn pool(x: &Array<f32>, pool: &Sizes, y: &mut Array<f32>, notes: &mut Array<u32>) {
    let at = ABSOLUTE_POS;
    if at < y.len() {
        let row = at / pool.channels;
        let first = row / pool.count * pool.length * pool.channels + at % pool.channels;
        let mut value = 0.0f32;
        let mut live = 0u32;
        let mut winner = 0u32;
        for tap in 0..pool.width {
            let source =
                (row % pool.count * pool.stride + tap * pool.dilation) as i32 - pool.before;
            if source >= 0 && source < pool.length as i32 {
                let next = x[first + source as usize * pool.channels];
                if pool.is_max == 0 {
                    value += next;
                } else if live == 0 || next > value {
                    value = next;
                    winner = tap as u32;
                }
                live += 1;
            }
        }
        y[at] = select(pool.is_max != 0, value, value / live as f32);
        notes[at] = select(pool.is_max != 0, winner, live);
    }
}

#[cube(launch)]
fn pool_back(
    d_y: &Array<f32>,
    notes: &Array<u32>,
    pool: &Sizes,
    finisher: &Finisher,
    d_x: &mut Array<f32>,
) {
    let at = ABSOLUTE_POS;
    if at < d_x.len() {
        let row = at / pool.channels;
        let first = row / pool.length * pool.count * pool.channels + at % pool.channels;
        let mut sum = 0.0f32;
        for tap in 0..pool.width {
            let start = (row % pool.length) as i32 + pool.before - (tap * pool.dilation) as i32;
            let output = start as usize / pool.stride;
            if start >= 0 && output * pool.stride == start as usize && output < pool.count {
                let (d, note) = (
                    d_y[first + output * pool.channels],
                    notes[first + output * pool.channels],
                );
                if pool.is_max == 0 {
                    sum += d / note as f32;
                } else if note == tap as u32 {
                    sum += d;
                }
            }
        }
        d_x[at] = finisher.apply(sum, at);
    }
}

impl<R: CubeRuntime> Gpu<R> {
    /// The output, and the notes that the way back needs.
    pub(super) fn pool(&self, layer: Pool, x: &Buffer<R>) -> [Buffer<R>; 2] {
        let [y, notes] = [(); 2]
            .map(|()| self.empty(x.len() / layer.length * layer.window.outputs(layer.length)));
        pool::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            x.arg(),
            sizes(layer),
            y.arg(),
            notes.arg(),
        );
        [y, notes]
    }

    pub(super) fn pool_back(
        &self,
        layer: Pool,
        notes: &Buffer<R>,
        d_y: &Buffer<R>,
        finish: &Finish<R>,
    ) -> Buffer<R> {
        let d_x = self.empty(d_y.len() / layer.window.outputs(layer.length) * layer.length);
        pool_back::launch(
            &self.client,
            self.cubes(d_x.len()),
            line(),
            d_y.arg(),
            notes.arg(),
            sizes(layer),
            finish.arg(d_y),
            d_x.arg(),
        );
        d_x
    }
}
