//! Sums and affine maps by channel over `[rows, channels]`: the arithmetic of batch norm, biases
//! and channel attention. The number of channels is the length of the per-channel arguments.

use fearless_simd::prelude::*;

use crate::Finish;
use crate::lanes::{LANES, add_to, load, splat, store, vectors};

/// Rows summed in registers at a time, which also keeps rounding errors small.
const BLOCK: usize = 64;

/// Per-channel values, repeated until they fill whole vectors. Reading several rows as one lets
/// any channel count, even 1, run at full width.
fn repeated(values: &[f32]) -> Vec<f32> {
    values.repeat(LANES >> values.len().trailing_zeros().min(LANES.ilog2()))
}

fn fold(repeated: &[f32], totals: &mut [f32]) {
    for row in repeated.chunks_exact(totals.len()) {
        std::iter::zip(&mut *totals, row).for_each(|(total, value)| *total += value);
    }
}

/// Adds each channel's sum to `totals`; with no channels it does nothing.
pub fn sum(x: &[f32], totals: &mut [f32]) {
    if !totals.is_empty() {
        let mut wide = repeated(&vec![0.0; totals.len()]);
        sum_wide(x, &mut wide);
        fold(&wide, totals);
    }
}

kernel! {
    fn sum_wide(simd, x: &[f32], totals: &mut [f32]) {
        let width = totals.len();
        for block in x.chunks(BLOCK * width) {
            for (channel, _) in vectors(width) {
                let mut total = splat(simd, 0.0);
                for at in (channel..block.len()).step_by(width) {
                    total += load(simd, block, at);
                }
                add_to(total, totals, channel, LANES);
            }
        }
    }
}

/// Adds each channel's sum of `(x - x_centre) * (y - y_centre)` to `totals`.
pub fn sum_products(x: &[f32], x_centre: &[f32], y: &[f32], y_centre: &[f32], totals: &mut [f32]) {
    let centres = (repeated(x_centre), repeated(y_centre));
    let mut wide = vec![0.0; centres.0.len()];
    let whole = x.len() - x.len() % wide.len();
    sum_products_wide(&x[..whole], &centres.0, &y[..whole], &centres.1, &mut wide);
    for (index, (x, y)) in std::iter::zip(&x[whole..], &y[whole..]).enumerate() {
        wide[index] += (x - centres.0[index]) * (y - centres.1[index]);
    }
    fold(&wide, totals);
}

kernel! {
    fn sum_products_wide(simd, x: &[f32], x_centre: &[f32], y: &[f32], y_centre: &[f32], totals: &mut [f32]) {
        let width = totals.len();
        for (x, y) in x.chunks(BLOCK * width).zip(y.chunks(BLOCK * width)) {
            for (channel, _) in vectors(width) {
                let centres = (load(simd, x_centre, channel), load(simd, y_centre, channel));
                let mut total = splat(simd, 0.0);
                for at in (channel..x.len()).step_by(width) {
                    total = (load(simd, x, at) - centres.0).mul_add(load(simd, y, at) - centres.1, total);
                }
                add_to(total, totals, channel, LANES);
            }
        }
    }
}

/// Writes `x * scale + shift`, finished.
pub fn affine(x: &[f32], scale: &[f32], shift: &[f32], finish: Finish, output: &mut [f32]) {
    affine_wide(x, &repeated(scale), &repeated(shift), finish, output);
}

kernel! {
    fn affine_wide(simd, x: &[f32], scale: &[f32], shift: &[f32], finish: Finish, output: &mut [f32]) {
        let mut channel = 0;
        for (at, live) in vectors(output.len()) {
            let value = load(simd, x, at).mul_add(load(simd, scale, channel), load(simd, shift, channel));
            store(finish.vector(value, at), output, at, live);
            channel = if channel + LANES == scale.len() { 0 } else { channel + LANES };
        }
    }
}

/// Writes `x * x_scale + y * y_scale + shift`.
pub fn combine(
    x: &[f32],
    x_scale: &[f32],
    y: &[f32],
    y_scale: &[f32],
    shift: &[f32],
    output: &mut [f32],
) {
    combine_wide(
        x,
        &repeated(x_scale),
        y,
        &repeated(y_scale),
        &repeated(shift),
        output,
    );
}

kernel! {
    fn combine_wide(simd, x: &[f32], x_scale: &[f32], y: &[f32], y_scale: &[f32], shift: &[f32], output: &mut [f32]) {
        let mut channel = 0;
        for (at, live) in vectors(output.len()) {
            let value = load(simd, x, at).mul_add(load(simd, x_scale, channel), load(simd, shift, channel));
            store(load(simd, y, at).mul_add(load(simd, y_scale, channel), value), output, at, live);
            channel = if channel + LANES == shift.len() { 0 } else { channel + LANES };
        }
    }
}

kernel! {
    /// Adds each value to its total.
    pub fn add(simd, values: &[f32], totals: &mut [f32]) {
        for (at, live) in vectors(totals.len()) {
            add_to(load(simd, values, at), totals, at, live);
        }
    }
}
