//! Sums of table rows.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;
use snurp_kernels::Window;

use super::elementwise::{Finish, Finisher};
use super::linear::Linear;
use super::memory::{ALIGNMENT, Buffer, Gpu, line};
use crate::Input;
use crate::network::Shape;

/// The most counts to hold at once.
const MOST_COUNTS: usize = 1 << 24;

/// An [`Input`] on the GPU.
pub(super) struct Lists<R: CubeRuntime> {
    bounds: Buffer<R>,
    /// Two to a word.
    rows: Buffer<R>,
}

impl<R: CubeRuntime> Lists<R> {
    pub(super) fn arg(&self) -> BagsLaunch<R> {
        BagsLaunch::new(self.bounds.arg(), self.rows.arg())
    }
}

#[derive(CubeLaunch, CubeType)]
pub(super) struct Bags {
    bounds: Array<u32>,
    rows: Array<u32>,
}

#[cube]
impl Bags {
    /// An entry of the lists, laid end to end.
    pub(super) fn row(&self, entry: usize) -> usize {
        ((self.rows[entry / 2] >> (16 * (entry as u32 % 2))) & 0xffff) as usize
    }
}

#[cube(launch)]
fn look_up(
    bags: &Bags,
    table: &Array<f32>,
    channels: usize,
    finisher: &Finisher,
    y: &mut Array<f32>,
) {
    let at = ABSOLUTE_POS;
    if at < y.len() {
        let (position, channel) = (at / channels, at % channels);
        let mut sum = 0.0f32;
        for entry in bags.bounds[position] as usize..bags.bounds[position + 1] as usize {
            sum += table[bags.row(entry) * channels + channel];
        }
        y[at] = finisher.apply(sum, at);
    }
}

/// How often each position from the `first` lists each of the table's `rows`.
#[cube(launch)]
fn count(bags: &Bags, first: usize, rows: usize, counts: &mut Array<f32>) {
    let position = ABSOLUTE_POS;
    if position < counts.len() / rows {
        for entry in
            bags.bounds[first + position] as usize..bags.bounds[first + position + 1] as usize
        {
            counts[position * rows + bags.row(entry)] += 1.0;
        }
    }
}

impl<R: CubeRuntime> Gpu<R> {
    pub(super) fn lists(&self, input: &Input) -> Lists<R> {
        let bags = input.bags(0..input.positions());
        let (pairs, rest) = bags.rows.as_chunks();
        let words = pairs
            .iter()
            .map(|&[low, high]| u32::from(low) | u32::from(high) << 16);
        Lists {
            bounds: self.upload(bags.bounds.to_vec()),
            rows: self.upload(
                words
                    .chain([rest.first().map_or(0, |&last| last.into())])
                    .collect(),
            ),
        }
    }

    pub(super) fn look_up(
        &self,
        lists: &Lists<R>,
        table: &Buffer<R>,
        channels: usize,
        finish: &Finish<R>,
    ) -> Buffer<R> {
        let y = self.empty((lists.bounds.len() - 1) * channels);
        look_up::launch(
            &self.client,
            self.cubes(y.len()),
            line(),
            lists.arg(),
            table.arg(),
            channels,
            finish.arg(table),
            y.arg(),
        );
        y
    }

    /// As for a dense layer on the counts of each row. Atomic additions would be less work, but
    /// their order, and so their rounding, differs from run to run.
    pub(super) fn look_up_back(
        &self,
        lists: &Lists<R>,
        d_y: &Buffer<R>,
        channels: usize,
        d_table: &Buffer<R>,
    ) {
        let (positions, rows) = (d_y.len() / channels, d_table.len() / channels);
        let most = (MOST_COUNTS / rows).next_multiple_of(ALIGNMENT);
        for first in (0..positions).step_by(most) {
            let length = most.min(positions - first);
            let counts = self.zeros(length * rows);
            count::launch(
                &self.client,
                self.cubes(length),
                line(),
                lists.arg(),
                first,
                rows,
                counts.arg(),
            );
            let layer = Linear {
                batch: 1,
                input: Shape {
                    length,
                    channels: rows,
                },
                window: Window::new(1),
                outputs: channels,
            };
            self.weight_gradient(
                layer,
                &counts,
                &d_y.view(first * channels..(first + length) * channels),
                &[d_table],
            );
        }
    }
}
