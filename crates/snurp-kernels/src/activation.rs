//! Element-wise non-linearities.

use fearless_simd::prelude::*;

use crate::lanes::{Vector, load, rectify, sigmoid, splat, store, tanh, vectors};

/// An element-wise non-linearity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    /// `x` above zero, and `x` times this slope (0 to 1) below.
    Rectifier(f32),
    /// The logistic function.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
    /// One above zero, and otherwise zero.
    Step,
}

impl Activation {
    /// The plain rectifier.
    pub const RELU: Self = Self::Rectifier(0.0);

    /// Applies the function in place.
    pub fn apply(self, values: &mut [f32]) {
        apply(self, values);
    }

    /// The input's gradient, from the function's output and that output's gradient.
    pub fn gradient(self, output: &[f32], d_output: &[f32], d_input: &mut [f32]) {
        gradient(self, output, d_output, d_input);
    }

    #[inline(always)]
    pub(crate) fn value<S: Simd>(self, x: Vector<S>) -> Vector<S> {
        match self {
            Self::Rectifier(slope) => rectify(x, slope),
            Self::Sigmoid => sigmoid(x),
            Self::Tanh => tanh(x),
            Self::Step => Self::RELU.derivative(x),
        }
    }

    /// The derivative at the input that gave `y`.
    #[inline(always)]
    pub(crate) fn derivative<S: Simd>(self, y: Vector<S>) -> Vector<S> {
        let one = splat(y.simd, 1.0);
        match self {
            Self::Rectifier(slope) => y.simd_gt(0.0).select(one, splat(y.simd, slope)),
            Self::Sigmoid => y * (one - y),
            Self::Tanh => one - y * y,
            Self::Step => splat(y.simd, 0.0),
        }
    }
}

kernel! {
    fn apply(simd, activation: Activation, values: &mut [f32]) {
        for (at, live) in vectors(values.len()) {
            store(activation.value(load(simd, values, at)), values, at, live);
        }
    }
}

kernel! {
    fn gradient(simd, activation: Activation, output: &[f32], d_output: &[f32], d_input: &mut [f32]) {
        for (at, live) in vectors(output.len()) {
            let slope = activation.derivative(load(simd, output, at));
            store(slope * load(simd, d_output, at), d_input, at, live);
        }
    }
}
