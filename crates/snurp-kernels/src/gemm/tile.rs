//! The product's inner loops: tiles of sums that stay in registers. They read through pointers,
//! whose range [`Product::write`] has checked.

#![allow(unsafe_code)]

use fearless_simd::prelude::*;

use super::{Product, Right, Segment, Start};
use crate::Addend;
use crate::lanes::{LANES, Vector, load, prefetch, rectify, splat, store};

/// Rows that share one pass over the right matrix. Every tile height divides it.
const ROW_BLOCK: usize = 96;

kernel! {
    pub(super) fn multiply(simd, product: &Product, output: &mut [f32]) {
        let panels = product.right.columns.div_ceil(LANES);
        // Only AVX-512 has the registers for more than six vectors of sums.
        let wide = <S::f32s as SimdBase<S>>::LEN == LANES;
        for first in (0..product.rows).step_by(ROW_BLOCK) {
            let rows = first..product.rows.min(first + ROW_BLOCK);
            let mut panel = 0;
            while panel < panels {
                let rows = rows.clone();
                panel += match panels - panel {
                    _ if !wide => tiles::<S, 6, 1>(simd, product, rows, panel, output),
                    1 => tiles::<S, 8, 1>(simd, product, rows, panel, output),
                    2 => tiles::<S, 8, 2>(simd, product, rows, panel, output),
                    3 | 5 | 6 => tiles::<S, 8, 3>(simd, product, rows, panel, output),
                    _ => tiles::<S, 6, 4>(simd, product, rows, panel, output),
                };
            }
        }
    }
}

/// Computes `N` panels of the given rows, `M` rows at a time, and returns `N`.
#[inline(always)]
fn tiles<S: Simd, const M: usize, const N: usize>(
    simd: S,
    product: &Product,
    rows: std::ops::Range<usize>,
    panel: usize,
    output: &mut [f32],
) -> usize {
    let mut row = rows.start;
    while row < rows.end {
        row += match rows.end - row {
            left if left >= M => tile::<S, M, N>(simd, product, row, panel, output),
            4.. => tile::<S, 4, N>(simd, product, row, panel, output),
            2.. => tile::<S, 2, N>(simd, product, row, panel, output),
            _ => tile::<S, 1, N>(simd, product, row, panel, output),
        };
    }
    N
}

/// Computes `M` rows of `N` panels, and returns `M`.
#[inline(always)]
fn tile<S: Simd, const M: usize, const N: usize>(
    simd: S,
    product: &Product,
    row: usize,
    panel: usize,
    output: &mut [f32],
) -> usize {
    let (right, stride) = (product.right, product.output_stride);
    let corner = row * stride + panel * LANES;
    let mut sums = [[splat(simd, 0.0); N]; M];
    if let Start::Bias(bias) = product.start {
        let mut first = [splat(simd, 0.0); N];
        for (n, sum) in first.iter_mut().enumerate() {
            *sum = load(simd, bias, (panel + n) * LANES);
        }
        sums = [first; M];
    }
    product
        .finish
        .ahead
        .get(corner..corner + M * N * LANES)
        .unwrap_or_default()
        .chunks_exact(LANES)
        .for_each(|line| prefetch(line, 0));
    for segment in product.segments {
        // Rows of 32 are common and cheap enough for addressing to matter, so they get a loop in
        // which the strides are constants.
        match (N, segment.row_stride, segment.step, right.step) {
            (2, 32, 1, LANES) => accumulate(
                simd,
                &mut sums,
                Segment {
                    row_stride: 32,
                    step: 1,
                    ..*segment
                },
                Right {
                    step: LANES,
                    ..right
                },
                row,
                panel,
                true,
            ),
            _ => accumulate(simd, &mut sums, *segment, right, row, panel, false),
        }
    }
    let span = (M - 1) * stride + N * LANES;
    let last_live = LANES.min(right.columns - (panel + N - 1) * LANES);
    if let Start::Output = product.start {
        add(simd, &mut sums, &output[corner..], stride);
    }
    if let Addend::Before(addend) = product.finish.addend {
        add(simd, &mut sums, &addend[corner..], stride);
    }
    if let Some(slope) = product.finish.slope {
        for sum in sums.as_flattened_mut() {
            *sum = rectify(*sum, slope);
        }
    }
    if let Addend::After(addend) = product.finish.addend {
        add(simd, &mut sums, &addend[corner..], stride);
    }
    if last_live == LANES {
        let output = output[corner..corner + span].as_mut_ptr();
        for (m, sums) in sums.iter().enumerate() {
            for (n, sum) in sums.iter().enumerate() {
                // SAFETY: the slice above spans the whole tile.
                sum.store_array(unsafe { &mut *output.add(m * stride + n * LANES).cast() });
            }
        }
    } else {
        // A copy, since indexing the sums themselves in a loop would keep them out of registers.
        let spilled = sums;
        store_partial(
            spilled.as_flattened(),
            N,
            &mut output[corner..],
            stride,
            last_live,
        );
    }
    M
}

/// Adds one segment's products to the tile at `row` and `panel`.
#[inline(always)]
fn accumulate<S: Simd, const M: usize, const N: usize>(
    simd: S,
    sums: &mut [[Vector<S>; N]; M],
    segment: Segment,
    right: Right,
    row: usize,
    panel: usize,
    twice: bool,
) {
    let mut left = segment.left.as_ptr().wrapping_add(row * segment.row_stride);
    let mut again = if twice {
        std::hint::black_box(left)
    } else {
        left
    };
    let mut weights = right
        .values
        .as_ptr()
        .wrapping_add(segment.right_offset + panel * right.panel_stride);
    for _ in 0..segment.depth {
        let mut columns = [splat(simd, 0.0); N];
        for (n, column) in columns.iter_mut().enumerate() {
            // SAFETY: `write` checked the last vector of the last panel of every segment.
            let lanes = unsafe { &*weights.add(n * right.panel_stride).cast::<[f32; LANES]>() };
            *column = Vector::load_array_ref(simd, lanes);
        }
        for (m, sums) in sums.iter_mut().enumerate() {
            for n in 0..N {
                // A factor that is loaded for one product alone is broadcast by that product's own
                // instruction. Doing so in half the rows balances loads against instructions.
                let left = if n == 1 && m % 2 == 0 { again } else { left };
                // SAFETY: `write` checked the last element of the last row of every segment.
                let factor = splat(simd, unsafe { *left.add(m * segment.row_stride) });
                sums[n] = factor.mul_add(columns[n], sums[n]);
            }
        }
        (left, again) = (
            left.wrapping_add(segment.step),
            again.wrapping_add(segment.step),
        );
        weights = weights.wrapping_add(right.step);
    }
}

/// Adds a tile of `values`, whose rows are `stride` apart, to the sums.
#[inline(always)]
fn add<S: Simd, const M: usize, const N: usize>(
    simd: S,
    sums: &mut [[Vector<S>; N]; M],
    values: &[f32],
    stride: usize,
) {
    let mut spare = std::mem::MaybeUninit::uninit();
    let (values, stride) = match values.get(..(M - 1) * stride + N * LANES) {
        Some(values) => (values, stride),
        None => (
            padded_tile::<M, N>(values, stride, spare.write([[[0.0; LANES]; N]; M])),
            N * LANES,
        ),
    };
    for (m, sums) in sums.iter_mut().enumerate() {
        for (n, sum) in sums.iter_mut().enumerate() {
            // SAFETY: both slices above span the whole tile.
            let lanes = unsafe { &*values.as_ptr().add(m * stride + n * LANES).cast() };
            *sum += Vector::load_array_ref(simd, lanes);
        }
    }
}

/// A copy of a tile whose last row ends early.
#[cold]
fn padded_tile<'a, const M: usize, const N: usize>(
    values: &[f32],
    stride: usize,
    tile: &'a mut [[[f32; LANES]; N]; M],
) -> &'a [f32] {
    for (m, row) in tile.iter_mut().enumerate() {
        let source = &values[m * stride..];
        let live = source.len().min(N * LANES);
        row.as_flattened_mut()[..live].copy_from_slice(&source[..live]);
    }
    tile.as_flattened().as_flattened()
}

#[inline(always)]
fn store_partial<S: Simd>(
    sums: &[Vector<S>],
    panels: usize,
    output: &mut [f32],
    stride: usize,
    last_live: usize,
) {
    for (m, sums) in std::hint::black_box(sums).chunks_exact(panels).enumerate() {
        for (n, sum) in sums.iter().enumerate() {
            let live = if n + 1 == panels { last_live } else { LANES };
            store(*sum, output, m * stride + n * LANES, live);
        }
    }
}
