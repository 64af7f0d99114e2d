//! The geometry that convolutions and pools share.

use std::ops::Range;

/// Which input positions each output position sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The number of taps.
    pub width: usize,
    /// The distance between neighbouring outputs.
    pub stride: usize,
    /// The distance between neighbouring taps.
    pub dilation: usize,
    /// Padding before the first position; a negative value crops.
    pub before: isize,
    /// Padding after the last position; a negative value crops.
    pub after: isize,
}

impl Window {
    /// `width` adjacent taps at every position where all of them fit.
    pub fn new(width: usize) -> Self {
        Self {
            width,
            stride: 1,
            dilation: 1,
            before: 0,
            after: 0,
        }
    }

    /// The same window, moved `stride` positions at a time.
    pub fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// The same window, with `dilation` positions from tap to tap.
    pub fn dilation(self, dilation: usize) -> Self {
        Self { dilation, ..self }
    }

    /// Padded as Keras's "same" is, for an input of `length`: the larger half goes after.
    pub fn same(self, length: usize) -> Self {
        let last = length.div_ceil(self.stride.max(1)).saturating_sub(1) * self.stride;
        let covered = last.saturating_add(self.span());
        let padding = covered.saturating_sub(length) as isize;
        Self {
            before: padding / 2,
            after: padding - padding / 2,
            ..self
        }
    }

    /// The number of positions from the first tap to the last.
    pub fn span(&self) -> usize {
        self.width
            .saturating_sub(1)
            .saturating_mul(self.dilation)
            .saturating_add(1)
    }

    /// The number of outputs for an input of `length`.
    pub fn outputs(&self, length: usize) -> usize {
        let padded = length.saturating_add_signed(self.before + self.after);
        padded
            .checked_sub(self.span())
            .map_or(0, |spare| spare / self.stride + 1)
    }

    /// The input position under a tap, which may lie in the padding.
    #[inline]
    pub fn source(&self, output: usize, tap: usize) -> isize {
        (output * self.stride + tap * self.dilation) as isize - self.before
    }

    /// The taps of `output` that meet an input of `length` and not its padding.
    #[inline]
    pub fn live_taps(&self, output: usize, length: usize) -> Range<usize> {
        inside(self.source(output, 0), self.dilation, self.width, length)
    }

    /// The outputs at which `tap` meets an input of `length` and not its padding.
    pub(crate) fn live_outputs(&self, tap: usize, length: usize) -> Range<usize> {
        inside(
            self.source(0, tap),
            self.stride,
            self.outputs(length),
            length,
        )
    }
}

/// The `i` below `count` for which `first + i * step` lies in `0..length`.
#[inline]
fn inside(first: isize, step: usize, count: usize, length: usize) -> Range<usize> {
    if first >= 0 && first as usize + count * step < length + step {
        return 0..count;
    }
    let steps_to = |target: isize| ((target - first).max(0) as usize).div_ceil(step).min(count);
    steps_to(0)..steps_to(length as isize)
}
