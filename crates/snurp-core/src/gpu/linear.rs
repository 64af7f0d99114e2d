//! Convolutions and their gradients as matrix products. A dense layer is one of width 1.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;
use snurp_kernels::Window;

use super::elementwise::Finish;
use super::memory::{Buffer, Gpu, line};
use super::product::{Axis, Factor};
use crate::network::Shape;

/// A convolution's sizes.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub batch: usize,
    pub input: Shape,
    pub window: Window,
    pub outputs: usize,
}

impl Linear {
    /// A row for each output position, and a column for each channel of each tap.
    fn patches<R: CubeRuntime>(self, x: &Buffer<R>) -> Factor<'_, R> {
        let Window {
            width,
            stride,
            dilation,
            before,
            ..
        } = self.window;
        let (count, channels) = (self.window.outputs(self.input.length), self.input.channels);
        let [stride, dilation, pitch] = [stride, dilation, channels].map(|size| size as isize);
        Factor {
            values: x,
            kept: Axis {
                size: self.batch * count,
                inner: count,
                steps: [self.input.size() as isize, stride * pitch],
                shifts: [0, stride],
                start: [-before * pitch, -before],
            },
            summed: Axis {
                size: width * channels,
                inner: channels,
                steps: [dilation * pitch, 1],
                shifts: [dilation, 0],
                start: [0, 0],
            },
            length: self.input.length,
        }
    }

    /// A matrix with a column for each output, as a right factor.
    fn by_output<R: CubeRuntime>(self, values: &Buffer<R>) -> Factor<'_, R> {
        Factor {
            values,
            kept: Axis::even(self.outputs, 1),
            summed: Axis::even(values.len() / self.outputs, self.outputs),
            length: 1,
        }
    }
}

/// Copies each row of `x` to its place, `pitch` after the last one's.
#[cube(launch)]
fn place(x: &Array<f32>, width: usize, start: usize, pitch: usize, y: &mut Array<f32>) {
    let at = ABSOLUTE_POS;
    if at < x.len() {
        y[start + at / width * pitch + at % width] = x[at];
    }
}

impl<R: CubeRuntime> Gpu<R> {
    /// Tensors of so many `rows`, side by side.
    pub(super) fn join(&self, parts: &[&Buffer<R>], rows: usize) -> Buffer<R> {
        if let [only] = parts {
            return Buffer::clone(only);
        }
        let (joined, mut start) = (self.empty(parts.iter().map(|part| part.len()).sum()), 0);
        for part in parts {
            place::launch(
                &self.client,
                self.cubes(part.len()),
                line(),
                part.arg(),
                part.len() / rows,
                start,
                joined.len() / rows,
                joined.arg(),
            );
            start += part.len() / rows;
        }
        joined
    }

    /// The weights are the matrix, then the bias if there is one.
    pub(super) fn linear(
        &self,
        layer: Linear,
        x: &Buffer<R>,
        weights: &[&Buffer<R>],
        finish: &Finish<R>,
        may_split: bool,
    ) -> Buffer<R> {
        self.multiply(
            [&layer.patches(x), &layer.by_output(weights[0])],
            weights.get(1).copied(),
            finish,
            may_split,
        )
    }

    pub(super) fn weight_gradient(
        &self,
        layer: Linear,
        x: &Buffer<R>,
        d_y: &Buffer<R>,
        d_weights: &[&Buffer<R>],
    ) {
        self.multiply_into(
            [&layer.patches(x).transposed(), &layer.by_output(d_y)],
            d_weights[0],
            d_weights.get(1).copied(),
        );
    }

    /// The gradient of the input whose weights start at `first_row` of the matrix. It is the
    /// convolution of the output's gradient with the taps in reverse.
    pub(super) fn input_gradient(
        &self,
        layer: Linear,
        (matrix, first_row): (&Buffer<R>, usize),
        d_y: &Buffer<R>,
        finish: &Finish<R>,
    ) -> Buffer<R> {
        let Linear {
            batch,
            input,
            window,
            outputs,
        } = layer;
        let mut spaced = d_y.clone();
        if window.stride > 1 {
            spaced = self.zeros(d_y.len() * window.stride);
            place::launch(
                &self.client,
                self.cubes(d_y.len()),
                line(),
                d_y.arg(),
                outputs,
                0,
                outputs * window.stride,
                spaced.arg(),
            );
        }
        let (length, reach) = (
            window.outputs(input.length) * window.stride,
            window.span() as isize - 1,
        );
        let back = Linear {
            batch,
            input: Shape {
                length,
                channels: outputs,
            },
            window: Window {
                stride: 1,
                before: reach - window.before,
                after: input.length as isize - length as isize + window.before,
                ..window
            },
            outputs: input.channels,
        };
        let tap = (input.channels * outputs) as isize;
        let taps = Factor {
            values: matrix,
            kept: Axis::even(input.channels, outputs),
            summed: Axis {
                size: window.width * outputs,
                inner: outputs,
                steps: [-tap, 1],
                shifts: [0, 0],
                start: [
                    (first_row * outputs) as isize + (window.width as isize - 1) * tap,
                    0,
                ],
            },
            length: 1,
        };
        self.multiply([&back.patches(&spaced), &taps], None, finish, true)
    }
}
