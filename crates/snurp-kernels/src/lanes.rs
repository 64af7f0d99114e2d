//! Sixteen-lane vectors, the unit of every kernel: one AVX-512 register, two AVX2 or four NEON.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

pub(crate) const LANES: usize = 16;

pub(crate) type Vector<S> = f32x16<S>;

/// The start and the number of live lanes of each vector that covers `count` values.
#[inline(always)]
pub(crate) fn vectors(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count.div_ceil(LANES)).map(move |index| (index * LANES, LANES.min(count - index * LANES)))
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Vector<S> {
    Vector::splat(simd, value)
}

/// The sixteen values from `at`, with zeros past the slice's end.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> Vector<S> {
    match values.get(at..at + LANES) {
        Some(lanes) => Vector::from_slice(simd, lanes),
        None => Vector::from_slice(simd, &padded(&values[at..])),
    }
}

/// Starts fetching the value at `at` into the cache. It may lie past the slice's end.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch(values: &[f32], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it reads nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(values.as_ptr().wrapping_add(at).cast());
    }
}

#[cold]
fn padded(tail: &[f32]) -> [f32; LANES] {
    let mut lanes = [0.0; LANES];
    lanes[..tail.len()].copy_from_slice(tail);
    lanes
}

/// Writes the first `live` lanes at `at`.
#[inline(always)]
pub(crate) fn store<S: Simd>(vector: Vector<S>, values: &mut [f32], at: usize, live: usize) {
    if live == LANES {
        return vector.store_slice(&mut values[at..at + LANES]);
    }
    // Fixed-size moves, because a copy of variable length would be a call.
    let (lanes, values) = (vector.to_array(), &mut values[at..at + live]);
    let mut done = 0;
    for size in [8, 4, 2, 1] {
        if live & size != 0 {
            values[done..done + size].copy_from_slice(&lanes[done..done + size]);
            done += size;
        }
    }
}

/// Adds the first `live` lanes to the values at `at`.
#[inline(always)]
pub(crate) fn add_to<S: Simd>(vector: Vector<S>, values: &mut [f32], at: usize, live: usize) {
    store(vector + load(vector.simd, values, at), values, at, live);
}

/// Two to the given power, within 2e-7 of the true value.
#[inline(always)]
fn exp2<S: Simd>(power: Vector<S>) -> Vector<S> {
    // Adding 1.5 * 2^23 rounds to an integer and leaves that integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    const POLYNOMIAL: [f32; 5] = [0.009_675_541, 0.055_507_13, 0.240_221_2, 0.693_146_97, 1.0];
    let simd = power.simd;
    let power = splat(simd, 120.0).min(splat(simd, -120.0).max(power));
    let shifted = power + ROUND;
    let fraction = power - (shifted - ROUND);
    let mut sum = splat(simd, 0.001_327_647_2);
    for coefficient in POLYNOMIAL {
        sum = sum.mul_add(fraction, coefficient);
    }
    let exponent: u32x16<S> = shifted.to_bits() << 23;
    Vector::from_bits(exponent + sum.to_bits())
}

#[inline(always)]
pub(crate) fn sigmoid<S: Simd>(x: Vector<S>) -> Vector<S> {
    (exp2(x * -std::f32::consts::LOG2_E) + 1.0).recip()
}

#[inline(always)]
pub(crate) fn tanh<S: Simd>(x: Vector<S>) -> Vector<S> {
    sigmoid(x + x).mul_add(2.0, -1.0)
}

/// ReLU whose negative side has the given slope, from 0 to 1.
#[inline(always)]
pub(crate) fn rectify<S: Simd>(x: Vector<S>, slope: f32) -> Vector<S> {
    (x * slope).max(x)
}
