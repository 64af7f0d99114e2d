//! Convolution by short Fourier transforms: three real products for every two positions of a tile,
//! whatever the kernel's width. Tiles start at each window's first output.
//!
//! Its weights are many times larger than the kernel, so it suits few channels and fixed weights.

mod transform;

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;

use self::transform::{ROOTS, across_groups, join, split};
use super::ConvShape;
use crate::gemm::{Product, Right, Segment};
use crate::lanes::{LANES, load, prefetch, splat, store, vectors};
use crate::packed::Packed;
use crate::{Addend, Buffer, Finish, Window};

/// The most bytes of transformed weights.
const LARGEST: usize = 3 << 19;

/// Tiles in a block: enough to repay reading the weights, and few enough to stay in cache.
const ROWS: usize = 16;

thread_local! {
    /// A block's matrices: three for each root, and a spare.
    static PLANES: RefCell<Buffer> = RefCell::default();
}

/// A convolution whose tiles read `size` positions: 32, 64 or 128.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spectral {
    size: usize,
}

/// Where a block's tiles lie in a tensor, and in the planes.
#[derive(Clone, Copy)]
struct Block<'a> {
    tiles: usize,
    /// The window and first output of each tile, and of those that follow the block.
    places: &'a [(usize, usize)],
    /// The taps of the window are the positions of a tile.
    window: Window,
    /// The first positions of a tile that have wrapped around, and are no outputs.
    wrapped: usize,
    length: usize,
    channels: usize,
    /// Values from one plane to the next.
    plane: usize,
}

impl Spectral {
    /// The cheapest size, with its cost in multiply-accumulates.
    pub(super) fn cheapest(shape: &ConvShape) -> Option<(Self, usize)> {
        let ConvShape {
            window,
            inputs,
            outputs,
            typical_length,
        } = *shape;
        let sizes = [32, 64, 128]
            .into_iter()
            .filter(|&size| size > window.width && window.stride == 1);
        let costs = sizes.filter_map(|size| {
            let spectral = Self { size };
            let weights = spectral.points() * inputs * outputs.next_multiple_of(LANES);
            let tiles = window.dilation
                * window
                    .outputs(typical_length)
                    .div_ceil(window.dilation * spectral.step(window));
            let transforms = 2
                * size
                * size.ilog2() as usize
                * (inputs.next_multiple_of(LANES) + outputs.next_multiple_of(LANES));
            (4 * weights <= LARGEST).then_some((spectral, tiles * (weights + transforms)))
        });
        costs.min_by_key(|choice| choice.1)
    }

    /// Real products in a tile.
    fn points(self) -> usize {
        3 * self.size / 2
    }

    /// Outputs in a tile.
    fn step(self, window: Window) -> usize {
        self.size + 1 - window.width
    }

    /// Transforms `[width, inputs, outputs]` weights to `[points, inputs, outputs]`.
    pub(super) fn pack(self, shape: &ConvShape, weights: &[f32]) -> Packed {
        let (tap, scale) = (shape.inputs * shape.outputs, 2.0 / self.size as f32);
        let reversed: Vec<_> = weights
            .chunks(tap)
            .rev()
            .flatten()
            .map(|weight| weight * scale)
            .collect();
        let block = Block {
            tiles: 1,
            wrapped: 0,
            places: &[(0, 0)],
            window: Window::new(self.size),
            length: shape.window.width,
            channels: tap,
            plane: tap.next_multiple_of(LANES),
        };
        let mut planes = vec![0.0; self.points() * block.plane];
        transform_inputs(block, &reversed, &mut planes);
        let matrices: Vec<_> = planes
            .chunks(block.plane)
            .map(|plane| &plane[..tap])
            .collect();
        Packed::new(&matrices.concat(), shape.outputs)
    }

    pub(super) fn forward(
        self,
        shape: &ConvShape,
        (weights, bias): (&Packed, &[f32]),
        input: &[f32],
        length: usize,
        finish: Finish,
        output: &mut [f32],
    ) {
        let ConvShape {
            window,
            inputs,
            outputs,
            ..
        } = *shape;
        let (count, step) = (window.outputs(length), self.step(window));
        let firsts = (0..count)
            .step_by(step * window.dilation)
            .flat_map(|first| first..count.min(first + window.dilation));
        let places: Vec<_> = (0..input.len() / (length * inputs))
            .flat_map(|index| firsts.clone().map(move |first| (index, first)))
            .collect();
        let [from, to] = [inputs, outputs].map(|channels| channels.next_multiple_of(LANES));
        // Blocks of about equal size, so that the last is no sliver.
        let rows = places
            .len()
            .div_ceil(((places.len() + ROWS / 2) / ROWS).max(1))
            .next_multiple_of(4)
            .max(1);
        PLANES.with_borrow_mut(|planes| {
            for places in (0..places.len())
                .step_by(rows)
                .map(|first| &places[first..])
            {
                let tiles = places.len().min(rows);
                // An odd number of cache lines, or the planes would all compete for one set of the cache.
                let plane = (tiles * from.max(to)) | LANES;
                let planes = planes.reuse((self.points() + 1) * plane);
                let block = Block {
                    tiles,
                    wrapped: 0,
                    places,
                    window: Window {
                        width: self.size,
                        ..window
                    },
                    length,
                    channels: inputs,
                    plane,
                };
                transform_inputs(block, input, &mut planes[plane..]);
                // Each product takes the place of the plane before, which is still in cache.
                for point in 0..self.points() {
                    let (product, left) = planes[point * plane..].split_at_mut(plane);
                    let segments = [Segment::rows(left, from, inputs, point * inputs)];
                    Product::new(
                        tiles,
                        &segments,
                        Right {
                            columns: to,
                            ..weights.right()
                        },
                    )
                    .write(product);
                }
                let window = Window {
                    before: window.span() as isize - 1,
                    ..block.window
                };
                transform_outputs(
                    Block {
                        window,
                        wrapped: shape.window.width - 1,
                        length: count,
                        channels: outputs,
                        ..block
                    },
                    planes,
                    bias,
                    finish,
                    output,
                );
            }
        });
    }
}

kernel! {
    /// Writes the real part at each root, the imaginary part, and their sum.
    fn transform_inputs(simd, block: Block, input: &[f32], planes: &mut [f32]) {
        match block.window.width {
            32 => inputs::<S, 2>(simd, block, input, planes),
            64 => inputs::<S, 4>(simd, block, input, planes),
            _ => inputs::<S, 8>(simd, block, input, planes),
        }
    }
}

impl Block<'_> {
    /// A tile's live positions, where the first of them is in the tensor, and how much further on
    /// the next tile is. Dilated rows lie too far apart for the processor to foresee.
    #[inline(always)]
    fn rows(&self, tile: usize) -> (Range<usize>, usize, usize) {
        let start =
            |&(index, first): &(usize, usize)| (index * self.length + first) * self.channels;
        let (index, first) = self.places[tile];
        let live = self.window.live_taps(first, self.length);
        let live = live.start.max(self.wrapped)..live.end;
        let at = (index * self.length).wrapping_add_signed(self.window.source(first, live.start))
            * self.channels;
        (
            live,
            at,
            self.places
                .get(tile + 1)
                .map_or(0, |next| start(next) - start(&self.places[tile])),
        )
    }
}

#[inline(always)]
fn inputs<S: Simd, const R: usize>(simd: S, block: Block, input: &[f32], planes: &mut [f32]) {
    let Block {
        window,
        channels,
        plane,
        ..
    } = block;
    let (roots, zero, row) = (&*ROOTS, splat(simd, 0.0), channels.next_multiple_of(LANES));
    let mut values = [[[zero; R]; 8]; 2];
    for tile in 0..block.tiles {
        let (live, first, ahead) = block.rows(tile);
        for (channel, _) in vectors(channels) {
            let (positions, mut at) = (
                values.as_flattened_mut().as_flattened_mut(),
                first + channel,
            );
            positions[..live.start].fill(zero);
            positions[live.end..].fill(zero);
            for value in &mut positions[live.clone()] {
                prefetch(input, at + ahead);
                *value = load(simd, input, at);
                at += window.dilation * channels;
            }
            across_groups::<S, R, false>(&mut values, roots);
            for (group, (re, im)) in values[0].iter().zip(&values[1]).enumerate() {
                let mut terms = [[zero; 2]; R];
                for (offset, term) in terms.iter_mut().enumerate() {
                    *term = [re[offset], im[offset]];
                }
                split(&mut terms, 8 + group, roots);
                for (offset, &[re, im]) in terms.iter().enumerate() {
                    let at = 3 * (group * R + offset) * plane + tile * row + channel;
                    store(re, planes, at, LANES);
                    store(im, planes, at + plane, LANES);
                    store(re + im, planes, at + 2 * plane, LANES);
                }
            }
        }
    }
}

kernel! {
    fn transform_outputs(simd, block: Block, planes: &[f32], bias: &[f32], finish: Finish, output: &mut [f32]) {
        match block.window.width {
            32 => outputs::<S, 2>(simd, block, planes, bias, finish, output),
            64 => outputs::<S, 4>(simd, block, planes, bias, finish, output),
            _ => outputs::<S, 8>(simd, block, planes, bias, finish, output),
        }
    }
}

#[inline(always)]
fn outputs<S: Simd, const R: usize>(
    simd: S,
    block: Block,
    planes: &[f32],
    bias: &[f32],
    finish: Finish,
    output: &mut [f32],
) {
    let Block {
        window,
        channels,
        plane,
        ..
    } = block;
    let (roots, zero, row) = (&*ROOTS, splat(simd, 0.0), channels.next_multiple_of(LANES));
    let mut values = [[[zero; R]; 8]; 2];
    for tile in 0..block.tiles {
        let (live, first, ahead) = block.rows(tile);
        for (channel, lanes) in vectors(channels) {
            let [real, imaginary] = &mut values;
            for (group, (real, imaginary)) in real.iter_mut().zip(imaginary).enumerate() {
                let mut terms = [[zero; 2]; R];
                for (offset, term) in terms.iter_mut().enumerate() {
                    let at = 3 * (group * R + offset) * plane + tile * row + channel;
                    let (re, im) = (load(simd, planes, at), load(simd, planes, at + plane));
                    *term = [re - im, load(simd, planes, at + 2 * plane) - re - im];
                }
                join(&mut terms, 8 + group, roots);
                for (offset, &[re, im]) in terms.iter().enumerate() {
                    (real[offset], imaginary[offset]) = (re, im);
                }
            }
            across_groups::<S, R, true>(&mut values, roots);
            let (bias, mut at) = (load(simd, bias, channel), first + channel);
            for &value in &values.as_flattened().as_flattened()[live.clone()] {
                prefetch(output, at + ahead);
                if let Addend::Before(addend) | Addend::After(addend) = finish.addend {
                    prefetch(addend, at + ahead);
                }
                store(finish.vector(value + bias, at), output, at, lanes);
                at += window.dilation * channels;
            }
        }
    }
}
