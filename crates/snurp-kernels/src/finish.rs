//! The cheap steps that a kernel applies to its result while that is still in registers.

use fearless_simd::prelude::*;

use crate::lanes::{Vector, load, rectify, splat, store, vectors};

/// A tensor shaped like the output, to be added to it.
#[derive(Clone, Copy, Debug, Default)]
pub enum Addend<'a> {
    /// Nothing is added.
    #[default]
    None,
    /// Added before the rectifier.
    Before(&'a [f32]),
    /// Added after the rectifier.
    After(&'a [f32]),
}

/// An optional rectifier and an optional residual.
#[derive(Clone, Copy, Debug, Default)]
pub struct Finish<'a> {
    /// The rectifier's slope below zero: `Some(0.0)` is ReLU.
    pub slope: Option<f32>,
    /// The residual.
    pub addend: Addend<'a>,
    /// Values that will be needed soon. A matrix product fetches as many into the cache as it writes.
    pub ahead: &'a [f32],
}

impl<'a> Finish<'a> {
    /// The same steps for an output that starts `offset` values later.
    #[inline]
    pub fn skip(self, offset: usize) -> Self {
        let addend = match self.addend {
            Addend::None => Addend::None,
            Addend::Before(values) => Addend::Before(&values[offset..]),
            Addend::After(values) => Addend::After(&values[offset..]),
        };
        Self { addend, ..self }
    }

    /// Finishes the vector that goes to position `at` of the output.
    #[inline(always)]
    pub(crate) fn vector<S: Simd>(&self, mut value: Vector<S>, at: usize) -> Vector<S> {
        if let Addend::Before(addend) = self.addend {
            value += load(value.simd, addend, at);
        }
        if let Some(slope) = self.slope {
            value = rectify(value, slope);
        }
        if let Addend::After(addend) = self.addend {
            value += load(value.simd, addend, at);
        }
        value
    }

    /// Writes `input`, finished, to `output`.
    pub fn apply(self, input: &[f32], output: &mut [f32]) {
        apply(self, input, output);
    }

    /// From the gradient of the finished `output`, the gradient before the rectifier.
    pub fn gradient(self, output: &[f32], d_output: &[f32], d_inner: &mut [f32]) {
        gradient(self, output, d_output, d_inner);
    }
}

kernel! {
    fn apply(simd, finish: Finish, input: &[f32], output: &mut [f32]) {
        for (at, live) in vectors(output.len()) {
            store(finish.vector(load(simd, input, at), at), output, at, live);
        }
    }
}

kernel! {
    fn gradient(simd, finish: Finish, output: &[f32], d_output: &[f32], d_inner: &mut [f32]) {
        let slope = finish.slope.unwrap_or(1.0);
        for (at, live) in vectors(output.len()) {
            let floor = match finish.addend {
                Addend::After(addend) => load(simd, addend, at),
                _ => splat(simd, 0.0),
            };
            let (active, d) = (load(simd, output, at).simd_gt(floor), load(simd, d_output, at));
            store(active.select(d, d * slope), d_inner, at, live);
        }
    }
}
