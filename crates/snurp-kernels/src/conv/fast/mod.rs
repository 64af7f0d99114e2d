//! Fast convolution (Toom-Cook, or Winograd): ten products a tile, which for seven taps is 2.8
//! times fewer than direct ones. Tiles start at each window's first output.

mod tiling;
mod transform;

use std::cell::RefCell;

use fearless_simd::prelude::*;

pub(super) use self::tiling::Tiling;
use self::transform::{Evaluation, POINTS, Points, Terms, spread};
use super::ConvShape;
use crate::gemm::{Product, Right, Segment};
use crate::lanes::{LANES, load, splat, store, vectors};
use crate::packed::Packed;
use crate::{Buffer, Finish};

/// A matrix for each point.
#[derive(Default)]
struct Planes {
    values: Buffer,
    /// Values from one row to the next, and from one plane to the next.
    row: usize,
    plane: usize,
}

impl Planes {
    fn reuse(&mut self, rows: usize, columns: usize) {
        self.row = columns.next_multiple_of(LANES);
        // An odd number of cache lines, or the planes would all compete for one set of the cache.
        self.plane = (rows * self.row) | LANES;
        self.values.reuse(POINTS * self.plane);
    }

    fn plane(&self, point: usize, first_row: usize) -> &[f32] {
        &self.values[point * self.plane + first_row * self.row..]
    }

    fn plane_mut(&mut self, point: usize, first_row: usize) -> &mut [f32] {
        &mut self.values[point * self.plane + first_row * self.row..]
    }
}

#[inline(always)]
fn load_points<S: Simd>(simd: S, values: &[f32], at: usize, stride: usize) -> Points<S> {
    let mut points = [splat(simd, 0.0); POINTS];
    for (point, value) in points.iter_mut().enumerate() {
        *value = load(simd, values, at + point * stride);
    }
    points
}

#[inline(always)]
fn store_points<S: Simd>(
    points: Points<S>,
    values: &mut [f32],
    at: usize,
    stride: usize,
    live: usize,
) {
    for (point, value) in points.iter().enumerate() {
        store(*value, values, at + point * stride, live);
    }
}

thread_local! {
    /// A block's transformed inputs and outputs.
    static PLANES: RefCell<[Planes; 2]> = RefCell::default();
}

/// One convolution over windows of `length`.
#[derive(Clone, Copy)]
pub(super) struct Fast {
    pub shape: ConvShape,
    pub tiling: Tiling,
    pub length: usize,
}

type Places<'a> = &'a [(usize, usize)];

impl Fast {
    /// Transforms `[width, inputs, outputs]` weights to `[points, chunks, inputs, outputs]`.
    pub(super) fn pack(shape: &ConvShape, tiling: Tiling, weights: &[f32]) -> Packed {
        let mut packed = Packed::zeros(POINTS * tiling.chunks * shape.inputs, shape.outputs);
        transform_weights(shape, tiling, weights, packed.panels_mut());
        packed
    }

    /// Transforms the input a block at a time, and hands `work` each block's tiles, the rows from
    /// one chunk's inputs to the next, those inputs, and planes for the outputs.
    fn each_block(
        &self,
        input: &[f32],
        rows: usize,
        mut work: impl FnMut(Places, usize, &Planes, &mut Planes),
    ) {
        let ConvShape {
            window,
            inputs,
            outputs,
            ..
        } = self.shape;
        let (batch, mut places) = (input.len() / (self.length * inputs), Vec::new());
        let zeros = vec![0.0; inputs + LANES];
        PLANES.with_borrow_mut(|[spread, products]| {
            for block in self
                .tiling
                .blocks(window, batch, window.outputs(self.length), rows)
            {
                block.places(self.tiling, window.dilation, &mut places);
                spread.reuse(places.len(), inputs);
                products.reuse(block.tiles.len(), outputs);
                transform_inputs(self, &places, input, &zeros, spread);
                work(
                    &places[..block.tiles.len()],
                    block.lines.len(),
                    spread,
                    products,
                );
            }
        });
    }

    pub(super) fn forward(
        &self,
        weights: &Packed,
        bias: &[f32],
        input: &[f32],
        finish: Finish,
        output: &mut [f32],
    ) {
        let (inputs, chunks) = (self.shape.inputs, self.tiling.chunks);
        let rows = if chunks > 1 && inputs <= 32 { 96 } else { 48 };
        self.each_block(input, rows, |places, shift, spread, products| {
            let mut segments = Vec::with_capacity(chunks);
            for point in 0..POINTS {
                segments.clear();
                segments.extend((0..chunks).map(|chunk| {
                    Segment::rows(
                        spread.plane(point, chunk * shift),
                        spread.row,
                        inputs,
                        (point * chunks + chunk) * inputs,
                    )
                }));
                let right = Right {
                    columns: products.row,
                    ..weights.right()
                };
                Product::new(places.len(), &segments, right).write(products.plane_mut(point, 0));
            }
            transform_outputs(self, places, products, bias, finish, output);
        });
    }

    pub(super) fn weight_gradient(&self, input: &[f32], d_output: &[f32], d_weights: &mut [f32]) {
        let (inputs, chunks) = (self.shape.inputs, self.tiling.chunks);
        let (mut sums, mut started) = (Planes::default(), false);
        sums.reuse(chunks * inputs, self.shape.outputs);
        self.each_block(input, 96, |places, shift, spread, d_products| {
            transform_output_gradients(self, places, d_output, d_products);
            for (point, chunk) in
                (0..POINTS).flat_map(|point| (0..chunks).map(move |chunk| (point, chunk)))
            {
                let left = spread.plane(point, chunk * shift);
                let segments = [Segment {
                    left,
                    row_stride: 1,
                    step: spread.row,
                    depth: places.len(),
                    right_offset: 0,
                }];
                let right = Right {
                    values: d_products.plane(point, 0),
                    step: d_products.row,
                    panel_stride: LANES,
                    columns: d_products.row,
                };
                let (product, sums) = (
                    Product::new(inputs, &segments, right),
                    sums.plane_mut(point, chunk * inputs),
                );
                if started {
                    product.add_to(sums)
                } else {
                    product.write(sums)
                }
            }
            started = true;
        });
        transform_weight_gradients(self, &sums, d_weights);
    }

    /// Where each output of a tile starts, short of those past its window's end.
    #[inline(always)]
    fn output_rows(
        &self,
        (index, first): (usize, usize),
        count: usize,
    ) -> impl Iterator<Item = (usize, usize)> + Clone {
        let (dilation, outputs) = (self.shape.window.dilation, self.shape.outputs);
        let whole = first + (self.tiling.step - 1) * dilation < count;
        let live = if whole {
            self.tiling.step
        } else {
            count.saturating_sub(first).div_ceil(dilation)
        };
        (0..live).map(move |term| (term, (index * count + first + term * dilation) * outputs))
    }
}

kernel! {
    fn transform_weights(simd, shape: &ConvShape, tiling: Tiling, weights: &[f32], panels: &mut [f32]) {
        let ConvShape { window, inputs, outputs, .. } = *shape;
        let rows = tiling.chunks * inputs;
        for row in 0..rows {
            let taps = tiling.taps(row / inputs, window.width);
            for (column, live) in vectors(outputs) {
                let mut polynomial = Evaluation::new(simd, tiling.terms());
                for term in 0..taps.len() {
                    polynomial.set(term, load(simd, weights, ((taps.start + term) * inputs + row % inputs) * outputs + column));
                }
                store_points(polynomial.points(), panels, column * POINTS * rows + row * LANES, rows * LANES, live);
            }
        }
    }
}

kernel! {
    fn transform_weight_gradients(simd, conv: &Fast, sums: &Planes, d_weights: &mut [f32]) {
        let ConvShape { window, inputs, outputs, .. } = conv.shape;
        for row in 0..conv.tiling.chunks * inputs {
            let taps = conv.tiling.taps(row / inputs, window.width);
            for (column, live) in vectors(outputs) {
                let terms = Terms::new(&load_points(simd, &sums.values, row * sums.row + column, sums.plane), conv.tiling.terms());
                for term in 0..taps.len() {
                    let at = ((taps.start + term) * inputs + row % inputs) * outputs + column;
                    store(terms.add(term, load(simd, d_weights, at)), d_weights, at, live);
                }
            }
        }
    }
}

kernel! {
    fn transform_inputs(simd, conv: &Fast, places: Places, input: &[f32], zeros: &[f32], planes: &mut Planes) {
        let (ConvShape { window, inputs, .. }, length) = (conv.shape, conv.length);
        let (row, plane, values) = (planes.row, planes.plane, &mut *planes.values);
        for (tile, &(index, first)) in places.iter().enumerate() {
            let mut rows = [zeros; POINTS];
            for (tap, row) in rows.iter_mut().enumerate() {
                let position = window.source(first, tap) as usize;
                if position < length {
                    *row = &input[(index * length + position) * inputs..];
                }
            }
            for (channel, _) in vectors(inputs) {
                let mut neighbours = [splat(simd, 0.0); POINTS];
                for (value, row) in neighbours.iter_mut().zip(&rows) {
                    *value = load(simd, row, channel);
                }
                store_points(spread(&neighbours), values, tile * row + channel, plane, LANES);
            }
        }
    }
}

kernel! {
    fn transform_outputs(simd, conv: &Fast, places: Places, planes: &Planes, bias: &[f32], finish: Finish, output: &mut [f32]) {
        let (count, values) = (conv.shape.window.outputs(conv.length), &*planes.values);
        for (tile, &place) in places.iter().enumerate() {
            let rows = conv.output_rows(place, count);
            for (channel, live) in vectors(conv.shape.outputs) {
                let terms = Terms::new(&load_points(simd, values, tile * planes.row + channel, planes.plane), conv.tiling.step);
                let bias = load(simd, bias, channel);
                for (term, row) in rows.clone() {
                    store(finish.vector(terms.add(term, bias), row + channel), output, row + channel, live);
                }
            }
        }
    }
}

kernel! {
    fn transform_output_gradients(simd, conv: &Fast, places: Places, d_output: &[f32], planes: &mut Planes) {
        let count = conv.shape.window.outputs(conv.length);
        let (row, plane, values) = (planes.row, planes.plane, &mut *planes.values);
        for (tile, &place) in places.iter().enumerate() {
            let rows = conv.output_rows(place, count);
            for (channel, _) in vectors(conv.shape.outputs) {
                let mut polynomial = Evaluation::new(simd, conv.tiling.step);
                for (term, row) in rows.clone() {
                    polynomial.set(term, load(simd, d_output, row + channel));
                }
                store_points(polynomial.points(), values, tile * row + channel, plane, LANES);
            }
        }
    }
}
