//! Kernels that give each value a thread: rectifiers and residuals, activations, dropout, scales.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;
use snurp_kernels::Activation;

use super::memory::{Buffer, Gpu, Optional, OptionalLaunch, line, optional};
use crate::network::Shape;

/// The rectifier and the residual that follow an operation.
pub(super) struct Finish<'a, R: CubeRuntime> {
    pub slope: Option<f32>,
    pub addend: Option<&'a Buffer<R>>,
    /// Whether the addend comes after the rectifier.
    pub is_after: bool,
}

impl<'a, R: CubeRuntime> Finish<'a, R> {
    pub(super) fn adding(addend: Option<&'a Buffer<R>>) -> Self {
        Self {
            slope: None,
            addend,
            is_after: false,
        }
    }

    pub(super) fn arg(&self, stand_in: &Buffer<R>) -> FinisherLaunch<R> {
        let addend: OptionalLaunch<R> = optional(self.addend, stand_in);
        FinisherLaunch::new(addend, self.slope.unwrap_or(1.0), self.is_after.into())
    }
}

/// A [`Finish`] inside a kernel.
#[derive(CubeLaunch, CubeType)]
pub(super) struct Finisher {
    addend: Optional,
    slope: f32,
    is_after: u32,
}

#[cube]
impl Finisher {
    pub(super) fn apply(&self, value: f32, at: usize) -> f32 {
        let addend = self.addend.at(at);
        let sum = select(self.is_after != 0, value, value + addend);
        let rectified = select(sum > 0.0, sum, sum * self.slope);
        select(self.is_after != 0, rectified + addend, rectified)
    }
}

#[cube]
pub(super) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + f32::exp(-x))
}

#[cube(launch)]
fn finish(x: &Array<f32>, finisher: &Finisher, y: &mut Array<f32>) {
    if ABSOLUTE_POS < y.len() {
        y[ABSOLUTE_POS] = finisher.apply(x[ABSOLUTE_POS], ABSOLUTE_POS);
    }
}

#[cube(launch)]
fn unfinish(y: &Array<f32>, d_y: &Array<f32>, finisher: &Finisher, d_x: &mut Array<f32>) {
    let at = ABSOLUTE_POS;
    if at < d_x.len() {
        let mut floor = 0.0f32;
        if finisher.is_after != 0 {
            floor = finisher.addend.at(at);
        }
        d_x[at] = d_y[at] * select(y[at] > floor, 1.0, finisher.slope);
    }
}

const RECTIFIER: u32 = 0;
const SIGMOID: u32 = 1;
const TANH: u32 = 2;
const STEP: u32 = 3;

fn code(activation: Activation) -> (u32, f32) {
    match activation {
        Activation::Rectifier(slope) => (RECTIFIER, slope),
        Activation::Sigmoid => (SIGMOID, 0.0),
        Activation::Tanh => (TANH, 0.0),
        Activation::Step => (STEP, 0.0),
    }
}

#[cube(launch)]
fn activate(input: &Array<f32>, function: u32, slope: f32, output: &mut Array<f32>) {
    if ABSOLUTE_POS < output.len() {
        let x = input[ABSOLUTE_POS];
        let mut y = select(x > 0.0, x, x * slope);
        if function == SIGMOID {
            y = sigmoid(x);
        } else if function == TANH {
            y = f32::tanh(x);
        } else if function == STEP {
            y = select(x > 0.0, 1.0f32, 0.0f32);
        }
        output[ABSOLUTE_POS] = y;
    }
}

#[cube(launch)]
fn activate_back(
    output: &Array<f32>,
    d_y: &Array<f32>,
    function: u32,
    slope: f32,
    d_x: &mut Array<f32>,
) {
    if ABSOLUTE_POS < d_x.len() {
        let y = output[ABSOLUTE_POS];
        let mut derivative = select(y > 0.0 && function == RECTIFIER, 1.0, slope);
        if function == SIGMOID {
            derivative = y * (1.0 - y);
        } else if function == TANH {
            derivative = 1.0 - y * y;
        }
        d_x[ABSOLUTE_POS] = d_y[ABSOLUTE_POS] * derivative;
    }
}

/// The mask of [`snurp_kernels::dropout`].
#[cube(launch)]
fn dropout(x: &Array<f32>, low: u32, high: u32, cut: u32, kept: f32, y: &mut Array<f32>) {
    if ABSOLUTE_POS < y.len() {
        let first = (ABSOLUTE_POS as u32 + low) * 0x9e37_79b1u32;
        let second = (first ^ (first >> 16) ^ high) * 0x85eb_ca6bu32;
        let hash = (second ^ (second >> 13)) * 0xc2b2_ae35u32;
        y[ABSOLUTE_POS] = select(hash < cut, 0.0, x[ABSOLUTE_POS] * kept);
    }
}

/// Each sequence's row of `factors` at all its positions, times `x` or else times `share`.
#[cube(launch)]
fn spread(
    factors: &Array<f32>,
    x: &Optional,
    share: f32,
    size: usize,
    channels: usize,
    finisher: &Finisher,
    y: &mut Array<f32>,
) {
    let at = ABSOLUTE_POS;
    if at < y.len() {
        let factor = factors[at / size * channels + at % channels];
        y[at] = finisher.apply(factor * (x.at(at) + share), at);
    }
}

impl<R: CubeRuntime> Gpu<R> {
    pub(super) fn finish(&self, x: &Buffer<R>, how: &Finish<R>) -> Buffer<R> {
        if how.slope.is_none() && how.addend.is_none() {
            return x.clone();
        }
        let y = self.empty(x.len());
        finish::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            x.arg(),
            how.arg(x),
            y.arg(),
        );
        y
    }

    /// The gradient before the rectifier.
    pub(super) fn unfinish(&self, y: &Buffer<R>, d_y: &Buffer<R>, how: &Finish<R>) -> Buffer<R> {
        if how.slope.is_none() {
            return d_y.clone();
        }
        let d_x = self.empty(y.len());
        unfinish::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            y.arg(),
            d_y.arg(),
            how.arg(y),
            d_x.arg(),
        );
        d_x
    }

    pub(super) fn activate(&self, x: &Buffer<R>, activation: Activation) -> Buffer<R> {
        let (y, (function, slope)) = (self.empty(x.len()), code(activation));
        activate::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            x.arg(),
            function,
            slope,
            y.arg(),
        );
        y
    }

    pub(super) fn activate_back(
        &self,
        y: &Buffer<R>,
        d_y: &Buffer<R>,
        activation: Activation,
    ) -> Buffer<R> {
        let (d_x, (function, slope)) = (self.empty(y.len()), code(activation));
        activate_back::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            y.arg(),
            d_y.arg(),
            function,
            slope,
            d_x.arg(),
        );
        d_x
    }

    /// Forward or backward, which are the same.
    pub(super) fn dropout(&self, x: &Buffer<R>, rate: f32, seed: u64) -> Buffer<R> {
        let (y, (cut, kept)) = (
            self.empty(x.len()),
            snurp_kernels::dropout::cut_and_scale(rate),
        );
        dropout::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            x.arg(),
            seed as u32,
            (seed >> 32) as u32,
            cut,
            kept,
            y.arg(),
        );
        y
    }

    /// `[batch, 1, channels]` factors at every position of `shape`: times `x`, or with no `x` shared
    /// out among the positions.
    pub(super) fn spread(
        &self,
        factors: &Buffer<R>,
        x: Option<&Buffer<R>>,
        shape: Shape,
        how: &Finish<R>,
    ) -> Buffer<R> {
        let y = self.empty(factors.len() * shape.length);
        let share = if x.is_some() {
            0.0
        } else {
            1.0 / shape.length as f32
        };
        spread::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            factors.arg(),
            optional(x, factors),
            share,
            shape.size(),
            shape.channels,
            how.arg(factors),
            y.arg(),
        );
        y
    }
}
