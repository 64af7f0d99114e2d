//! The matrix product under every dense, convolutional and recurrent kernel.
//!
//! A product is a sum over *segments*, each a strided view of a left matrix and a run of the right
//! matrix's rows. That covers concatenated inputs, a convolution's taps and a weight gradient's
//! transposed input with no copying. Each output is summed in segment order, whatever its tile.

mod tile;

use self::tile::multiply;
use crate::Finish;
use crate::lanes::LANES;

/// Left element `(row, k)` is `left[row * row_stride + k * step]`, and meets the right matrix's
/// row that starts at `right_offset + k * right.step`.
#[derive(Clone, Copy)]
pub(crate) struct Segment<'a> {
    pub left: &'a [f32],
    pub row_stride: usize,
    pub step: usize,
    pub depth: usize,
    pub right_offset: usize,
}

impl<'a> Segment<'a> {
    /// Contiguous rows of `depth` values that meet a packed matrix from its row `first`.
    pub(crate) fn rows(left: &'a [f32], row_stride: usize, depth: usize, first: usize) -> Self {
        Self {
            left,
            row_stride,
            step: 1,
            depth,
            right_offset: first * LANES,
        }
    }
}

/// A right matrix, read sixteen columns at a time; the last panel is read in full too.
#[derive(Clone, Copy)]
pub(crate) struct Right<'a> {
    pub values: &'a [f32],
    pub step: usize,
    pub panel_stride: usize,
    pub columns: usize,
}

impl<'a> Right<'a> {
    /// A row-major matrix. If its last panel is partial it is copied to `spare`, with room after.
    pub(crate) fn unpacked(mut values: &'a [f32], columns: usize, spare: &'a mut Vec<f32>) -> Self {
        if !columns.is_multiple_of(LANES) {
            spare.clear();
            spare.extend(values.iter().chain(&[0.0; LANES]));
            values = spare;
        }
        Self {
            values,
            step: columns,
            panel_stride: LANES,
            columns,
        }
    }
}

/// What the sums start from.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Zero,
    /// One value a column.
    Bias(&'a [f32]),
    /// What the output already holds.
    Output,
}

#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    pub rows: usize,
    pub segments: &'a [Segment<'a>],
    pub right: Right<'a>,
    pub start: Start<'a>,
    pub finish: Finish<'a>,
    pub output_stride: usize,
}

impl<'a> Product<'a> {
    /// A product that overwrites a contiguous output.
    pub(crate) fn new(rows: usize, segments: &'a [Segment<'a>], right: Right<'a>) -> Self {
        let (start, finish) = (Start::Zero, Finish::default());
        Self {
            rows,
            segments,
            right,
            start,
            finish,
            output_stride: right.columns,
        }
    }

    pub(crate) fn add_to(self, output: &mut [f32]) {
        Self {
            start: Start::Output,
            ..self
        }
        .write(output);
    }

    pub(crate) fn write(&self, output: &mut [f32]) {
        if self.rows == 0 || self.right.columns == 0 {
            return;
        }
        let right = &self.right;
        let last_panel = (right.columns - 1) / LANES;
        for segment in self.segments.iter().filter(|segment| segment.depth > 0) {
            let k = segment.depth - 1;
            let left_end = reach(0, [(self.rows - 1, segment.row_stride), (k, segment.step)]);
            let steps = [(k, right.step), (last_panel, right.panel_stride)];
            let right_end = reach(segment.right_offset, steps).saturating_add(LANES);
            assert!(left_end < segment.left.len() && right_end <= right.values.len());
        }
        if self
            .segments
            .iter()
            .map(|segment| segment.depth)
            .sum::<usize>()
            <= 2 * DEPTH_BLOCK
        {
            return multiply(self, output);
        }
        let pieces = self.segments.iter().flat_map(|&segment| {
            (0..segment.depth)
                .step_by(DEPTH_BLOCK)
                .map(move |first| Segment {
                    left: &segment.left[first * segment.step..],
                    depth: DEPTH_BLOCK.min(segment.depth - first),
                    right_offset: segment.right_offset + first * right.step,
                    ..segment
                })
        });
        let pieces: Vec<_> = pieces.collect();
        let (mut rest, mut start) = (&pieces[..], self.start);
        while !rest.is_empty() {
            let mut depth = 0;
            let fits = |piece: &&Segment| {
                depth += piece.depth;
                depth <= DEPTH_BLOCK
            };
            let segments;
            (segments, rest) = rest.split_at(rest.iter().take_while(fits).count());
            let finish = if rest.is_empty() {
                self.finish
            } else {
                Finish::default()
            };
            multiply(
                &Product {
                    segments,
                    start,
                    finish,
                    ..*self
                },
                output,
            );
            start = Start::Output;
        }
    }
}

/// `first` plus each count times its stride, saturating.
fn reach(first: usize, steps: [(usize, usize); 2]) -> usize {
    steps.iter().fold(first, |at, (count, stride)| {
        at.saturating_add(count.saturating_mul(*stride))
    })
}

/// A deep product is summed this much at a time, so that its part of the right matrix stays in cache.
const DEPTH_BLOCK: usize = 512;
