//! How a convolution's outputs are cut into tiles, and its tiles into blocks that fit the cache.

use std::ops::Range;

use super::transform::POINTS;
use crate::{ConvShape, Window};

/// A tile has `step` outputs. A kernel too wide for one transform is cut into `chunks` that start
/// `step` taps apart, so that each chunk reads the transformed input of a later tile.
#[derive(Clone, Copy, Debug)]
pub(in crate::conv) struct Tiling {
    pub step: usize,
    pub chunks: usize,
}

impl Tiling {
    /// The cheapest tiling, with its cost in multiply-accumulates.
    pub(in crate::conv) fn cheapest(shape: &ConvShape) -> Option<(Self, usize)> {
        let ConvShape {
            window,
            inputs,
            outputs,
            typical_length,
        } = *shape;
        let length = window.outputs(typical_length);
        let tilings = (3..POINTS - 1).filter_map(|step| {
            let beyond = window.width.saturating_sub(POINTS + 1 - step);
            (beyond == 0 || 2 * step <= POINTS + 1).then(|| Self {
                step,
                chunks: 1 + beyond.div_ceil(step),
            })
        });
        // A channel's transform takes about as long as 80, and the
        // transformed weights must be made, and read from further away.
        let cost = |tiling: &Self| {
            let (tiles, weights) = (
                window.dilation * tiling.tiles(window, length),
                POINTS * tiling.chunks * inputs * outputs,
            );
            tiles * (weights + 80 * (inputs + outputs)) + weights / 2
        };
        tilings
            .filter(|_| window.stride == 1)
            .min_by_key(cost)
            .map(|tiling| (tiling, cost(&tiling)))
    }

    /// The number of taps that a transform takes.
    pub(super) fn terms(self) -> usize {
        POINTS + 1 - self.step
    }

    /// The taps of one chunk.
    pub(super) fn taps(self, chunk: usize, width: usize) -> Range<usize> {
        chunk * self.step..if chunk + 1 == self.chunks {
            width
        } else {
            (chunk + 1) * self.step
        }
    }

    /// Tiles in each line of `length` outputs.
    fn tiles(self, window: Window, length: usize) -> usize {
        length.div_ceil(window.dilation * self.step)
    }

    /// Blocks of about `rows` tiles that cover `batch` windows of `length` outputs.
    pub(super) fn blocks(
        self,
        window: Window,
        batch: usize,
        length: usize,
        rows: usize,
    ) -> impl Iterator<Item = Block> {
        let (lines, tiles) = (batch * window.dilation, self.tiles(window, length));
        let together = if self.chunks == 1 {
            lines
        } else {
            (rows + tiles / 2) / tiles.max(1)
        }
        .max(1);
        (0..lines).step_by(together).flat_map(move |first| {
            let lines = first..lines.min(first + together);
            let count = tiles * lines.len();
            // Blocks of about equal size, so that the last is no sliver.
            let size = count
                .div_ceil(((count + rows / 2) / rows).max(1))
                .next_multiple_of(12)
                .max(1);
            (0..count).step_by(size).map(move |start| Block {
                lines: lines.clone(),
                tiles: start..count.min(start + size),
            })
        })
    }
}

/// A *line* is one window's positions of one residue modulo the dilation. The tiles of some lines
/// are numbered by their place along the line first, and then by line.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub lines: Range<usize>,
    pub tiles: Range<usize>,
}

impl Block {
    /// Each tile's window and first output, and those of the tiles that later chunks read.
    pub(super) fn places(&self, tiling: Tiling, dilation: usize, places: &mut Vec<(usize, usize)>) {
        let count = self.lines.len();
        places.clear();
        places.extend(
            (self.tiles.start..self.tiles.end + (tiling.chunks - 1) * count).map(|tile| {
                let line = self.lines.start + tile % count;
                (
                    line / dilation,
                    line % dilation + tile / count * tiling.step * dilation,
                )
            }),
        );
    }
}
