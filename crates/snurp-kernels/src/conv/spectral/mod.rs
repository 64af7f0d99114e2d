//! Convolution by short Fourier transforms: three real products for every two positions of a tile,
//! whatever the kernel's width. Tiles start at each window's first output.
//!
//! Its weights are many times larger than the kernel, so it suits few channels and fixed weights.

mod transform;

use std::cell::RefCell;

use fearless_simd::prelude::*;

use self::transform::{ROOTS, join, split};
use super::ConvShape;
use crate::gemm::{Product, Right, Segment};
use crate::lanes::{LANES, load, splat, store, vectors};
use crate::packed::Packed;
use crate::{Buffer, Finish, Window};

/// The most bytes of transformed weights.
const LARGEST: usize = 3 << 19;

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
    /// Each tile's window and first output.
    places: &'a [(usize, usize)],
    /// The taps of the window are the positions of a tile.
    window: Window,
    length: usize,
    channels: usize,
    /// Values from one plane to the next.
    plane: usize,
}

fn knob(name: &str, default: usize) -> usize {
    std::env::var(name)
        .ok()
        .and_then(|v| v.parse().ok())
        .unwrap_or(default)
}
static ROWS: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| knob("K_ROWS", 24));

impl Spectral {
    /// The cheapest size, with its cost in multiply-accumulates.
    pub(super) fn cheapest(shape: &ConvShape) -> Option<(Self, usize)> {
        let ConvShape {
            window,
            inputs,
            outputs,
            typical_length,
        } = *shape;
        let sizes = [32, 64, 128].into_iter().filter(|&size| {
            size > window.width && window.stride == 1 && size <= knob("K_SIZE", 128)
        });
        let costs = sizes.filter_map(|size| {
            let spectral = Self { size };
            let weights = spectral.points() * inputs * outputs.next_multiple_of(LANES);
            let tiles = window.dilation
                * window
                    .outputs(typical_length)
                    .div_ceil(window.dilation * spectral.step(window));
            let transforms = knob("K_COST", 2)
                * size
                * size.ilog2() as usize
                * (inputs.next_multiple_of(LANES) + outputs.next_multiple_of(LANES));
            (4 * weights <= knob("K_LARGEST", LARGEST))
                .then_some((spectral, tiles * (weights + transforms)))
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
            .div_ceil(((places.len() + *ROWS / 2) / *ROWS).max(1))
            .next_multiple_of(4)
            .max(1);
        PLANES.with_borrow_mut(|planes| {
            for places in places.chunks(rows) {
                // An odd number of cache lines, or the planes would all compete for one set of the cache.
                let plane = (places.len() * from.max(to)) | LANES;
                let planes = planes.reuse((self.points() + 1) * plane);
                let block = Block {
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
                        places.len(),
                        &segments,
                        Right {
                            columns: to,
                            ..weights.right()
                        },
                    )
                    .write(product);
                }
                // The first positions of a tile have wrapped around, and are no outputs.
                let window = Window {
                    before: window.span() as isize - 1,
                    ..block.window
                };
                transform_outputs(
                    Block {
                        window,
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

#[inline(always)]
fn inputs<S: Simd, const R: usize>(simd: S, block: Block, input: &[f32], planes: &mut [f32]) {
    let Block {
        window,
        length,
        channels,
        plane,
        ..
    } = block;
    let (roots, zero, row) = (&*ROOTS, splat(simd, 0.0), channels.next_multiple_of(LANES));
    let mut groups = [[[zero; 2]; R]; 8];
    for (tile, &(index, first)) in block.places.iter().enumerate() {
        let input = &input[index * length * channels..][..length * channels];
        for (channel, _) in vectors(channels) {
            for offset in 0..R {
                let mut terms = [[zero; 2]; 8];
                for (group, term) in terms.iter_mut().enumerate() {
                    for (half, part) in term.iter_mut().enumerate() {
                        let position =
                            window.source(first, (8 * half + group) * R + offset) as usize;
                        if position < length {
                            *part = load(simd, input, position * channels + channel);
                        }
                    }
                }
                split(&mut terms, 1, roots);
                for (group, term) in groups.iter_mut().zip(terms) {
                    group[offset] = term;
                }
            }
            for (group, &(mut terms)) in groups.iter().enumerate() {
                split(&mut terms, 8 + group, roots);
                for (offset, [re, im]) in terms.into_iter().enumerate() {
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
        length,
        channels,
        plane,
        ..
    } = block;
    let (roots, zero, row) = (&*ROOTS, splat(simd, 0.0), channels.next_multiple_of(LANES));
    let (mut groups, mut tile_rows) = ([[[zero; 2]; 8]; R], [[[zero; R]; 8]; 2]);
    let wrapped = window.before as usize / window.dilation;
    for (tile, &(index, first)) in block.places.iter().enumerate() {
        let live = wrapped..window.live_taps(first, length).end;
        for (channel, lanes) in vectors(channels) {
            for group in 0..8 {
                let mut terms = [[zero; 2]; R];
                for (offset, term) in terms.iter_mut().enumerate() {
                    let at = 3 * (group * R + offset) * plane + tile * row + channel;
                    let (re, im) = (load(simd, planes, at), load(simd, planes, at + plane));
                    *term = [re - im, load(simd, planes, at + 2 * plane) - re - im];
                }
                join(&mut terms, 8 + group, roots);
                for (offset, term) in groups.iter_mut().zip(terms) {
                    offset[group] = term;
                }
            }
            for (offset, &(mut terms)) in groups.iter().enumerate() {
                join(&mut terms, 1, roots);
                for (group, [re, im]) in terms.into_iter().enumerate() {
                    (tile_rows[0][group][offset], tile_rows[1][group][offset]) = (re, im);
                }
            }
            let (bias, mut at) = (
                load(simd, bias, channel),
                (index * length + first) * channels + channel,
            );
            for &value in &tile_rows.as_flattened().as_flattened()[live.clone()] {
                store(finish.vector(value + bias, at), output, at, lanes);
                at += window.dilation * channels;
            }
        }
    }
}
