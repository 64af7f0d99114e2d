//! The matrix product, in plain float32: tensor cores would round the factors to ten bits.
//!
//! A factor is read through two [`Axis`] maps, so one kernel serves a convolution's patches, a
//! transposed matrix and a plain one.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::elementwise::{Finish, Finisher};
use super::memory::{Buffer, Gpu, Optional, UNITS, grid, line, optional};

/// Terms of each sum that a tile holds at once.
const DEPTH: usize = 16;
/// Cubes that keep a large GPU busy. A product of fewer tiles is also split by depth.
const BUSY: usize = 256;
/// A position that lies outside every sequence, whatever is added to it.
const NOWHERE: i32 = -(1 << 30);

type Four = Vector<f32, Const<4>>;

/// The rows or the columns of a factor. Index `i` is `i / inner` outer steps and `i % inner` inner
/// ones, each of which moves the address and the position within a sequence.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub size: usize,
    pub inner: usize,
    /// Outer, then inner.
    pub steps: [isize; 2],
    pub shifts: [isize; 2],
    /// The address and the position of index zero.
    pub start: [isize; 2],
}

impl Axis {
    pub(super) fn even(size: usize, step: usize) -> Self {
        Self {
            size,
            inner: 1,
            steps: [step as isize, 0],
            shifts: [0, 0],
            start: [0, 0],
        }
    }

    fn is_adjacent(self) -> bool {
        self.steps[usize::from(self.inner > 1)] == 1
    }

    fn arg<R: Runtime>(self) -> MapLaunch<R> {
        let [[a, b], [c, d], [e, f]] =
            [self.steps, self.shifts, self.start].map(|pair| pair.map(|value| value as i32));
        MapLaunch::new(self.size, self.inner, a, b, c, d, e, f)
    }
}

/// A factor. An element whose position is not below `length` is padding, and reads as zero.
pub(super) struct Factor<'a, R: CubeRuntime> {
    pub values: &'a Buffer<R>,
    /// The axis that the product keeps.
    pub kept: Axis,
    /// The axis that it sums over.
    pub summed: Axis,
    pub length: usize,
}

impl<R: CubeRuntime> Factor<'_, R> {
    pub(super) fn transposed(self) -> Self {
        Self {
            kept: self.summed,
            summed: self.kept,
            ..self
        }
    }

    fn arg(&self) -> ReaderLaunch<R> {
        let along_sum = self.summed.is_adjacent().into();
        ReaderLaunch::new(
            self.values.arg(),
            self.kept.arg(),
            self.summed.arg(),
            self.length as u32,
            along_sum,
        )
    }
}

#[derive(CubeLaunch, CubeType)]
struct Map {
    size: usize,
    inner: usize,
    outer_step: i32,
    inner_step: i32,
    outer_shift: i32,
    inner_shift: i32,
    address: i32,
    position: i32,
}

#[cube]
impl Map {
    /// The address and the position of an index.
    fn locate(&self, index: usize) -> (i32, i32) {
        let outer = index / self.inner;
        let (q, r) = (outer as i32, (index - outer * self.inner) as i32);
        let position = self.position + q * self.outer_shift + r * self.inner_shift;
        (
            self.address + q * self.outer_step + r * self.inner_step,
            select(index < self.size, position, NOWHERE),
        )
    }
}

#[derive(CubeLaunch, CubeType)]
struct Reader {
    values: Array<f32>,
    kept: Map,
    summed: Map,
    length: u32,
    /// Whether neighbouring threads should read neighbouring terms.
    along_sum: u32,
}

/// A thread's part in bringing a factor's tile to shared memory, by way of registers.
///
/// Vector `v` of a tile's `lanes` holds the indices `v + lanes * j`, so that neighbouring threads
/// touch neighbouring addresses.
#[derive(CubeType)]
struct Loader {
    addresses: Array<i32>,
    positions: Array<i32>,
    fetched: Array<Four>,
    tile: SharedMemory<Four>,
    term: usize,
    lane: usize,
    #[cube(comptime)]
    lanes: usize,
}

#[cube]
impl Loader {
    fn new(reader: &Reader, first: usize, #[comptime] lanes: usize) -> Loader {
        let (low, high) = (UNIT_POS as usize % DEPTH, UNIT_POS as usize / DEPTH);
        let lane = select(reader.along_sum != 0, high, low);
        let rounds = comptime![lanes.div_ceil(DEPTH)];
        let mut addresses = Array::<i32>::new(4 * rounds);
        let mut positions = Array::<i32>::new(4 * rounds);
        #[unroll]
        for round in 0..rounds {
            #[unroll]
            for j in 0..4usize {
                let (address, position) =
                    reader.kept.locate(first + lane + DEPTH * round + lanes * j);
                addresses[4 * round + j] = address;
                positions[4 * round + j] = position;
            }
        }
        Loader {
            addresses,
            positions,
            fetched: Array::<Four>::new(rounds),
            tile: SharedMemory::<Four>::new(comptime![DEPTH * (lanes + 1)]),
            term: select(reader.along_sum != 0, low, high),
            lane,
            lanes,
        }
    }

    fn fetch(&mut self, reader: &Reader, first_term: usize) {
        let lanes = comptime![self.lanes];
        if self.lane < lanes {
            let (address, position) = reader.summed.locate(first_term + self.term);
            #[unroll]
            for round in 0..comptime![lanes.div_ceil(DEPTH)] {
                let mut four = Four::new(0.0);
                #[unroll]
                for j in 0..4usize {
                    let is_inside =
                        ((position + self.positions[4 * round + j]) as u32) < reader.length;
                    let value = reader.values[(address + self.addresses[4 * round + j]) as usize];
                    four[j] = select(is_inside, value, 0.0);
                }
                self.fetched[round] = four;
            }
        }
    }

    fn share(&mut self) {
        let lanes = comptime![self.lanes];
        if self.lane < lanes {
            #[unroll]
            for round in 0..comptime![lanes.div_ceil(DEPTH)] {
                self.tile[self.term * (lanes + 1) + self.lane + DEPTH * round] =
                    self.fetched[round];
            }
        }
    }

    fn at(&self, term: usize, lane: usize) -> Four {
        self.tile[term * comptime![self.lanes + 1] + lane]
    }
}

/// Each cube sums `span` terms for a tile of `4 * down` rows and `4 * across` columns. The spans'
/// sums lie `size` apart, each followed by the sums of the right factor's columns if there is room.
#[cube(launch)]
fn product(
    left: &Reader,
    right: &Reader,
    span: usize,
    size: usize,
    bias: &Optional,
    finisher: &Finisher,
    output: &mut Array<f32>,
    #[comptime] down: usize,
    #[comptime] across: usize,
) {
    let (rows, columns) = (left.kept.size, right.kept.size);
    let (first_row, first_column) = (
        CUBE_POS_X as usize * 4 * down,
        CUBE_POS_Y as usize * 4 * across,
    );
    let (x, y) = (UNIT_POS as usize % across, UNIT_POS as usize / across);
    let stride = comptime![UNITS / across];
    let rounds = comptime![down / stride];
    let mut a = Loader::new(left, first_row, down);
    let mut b = Loader::new(right, first_column, across);
    let mut sums = Array::<Four>::new(4 * rounds);
    #[unroll]
    for i in 0..4 * rounds {
        sums[i] = Four::new(0.0);
    }
    let sums_columns = size > rows * columns && first_row + y == 0;
    let mut column_sums = Four::new(0.0);

    let mut term = CUBE_POS_Z as usize * span;
    let end = usize::min(term + span, left.summed.size);
    a.fetch(left, term);
    b.fetch(right, term);
    while term < end {
        a.share();
        b.share();
        sync_cube();
        // A count that the compiler cannot know keeps it from holding a whole tile in registers.
        let groups = usize::min(end - term + 3, DEPTH) / 4;
        term += DEPTH;
        if term < end {
            a.fetch(left, term);
            b.fetch(right, term);
        }
        for group in 0..groups {
            #[unroll]
            for k in 0..4usize {
                let row = b.at(4 * group + k, x);
                #[unroll]
                for round in 0..rounds {
                    let factors = a.at(4 * group + k, y + stride * round);
                    #[unroll]
                    for j in 0..4usize {
                        sums[4 * round + j] += Four::new(factors[j]) * row;
                    }
                }
            }
        }
        if sums_columns {
            for k in 0..DEPTH {
                column_sums += b.at(k, x);
            }
        }
        sync_cube();
    }

    let start = CUBE_POS_Z as usize * size;
    #[unroll]
    for i in 0..4usize {
        let column = first_column + x + across * i;
        if column < columns {
            let offset = bias.at(column);
            #[unroll]
            for part in 0..4 * rounds {
                let row = first_row + y + comptime![stride * (part / 4) + down * (part % 4)];
                if row < rows {
                    let (at, four) = (row * columns + column, sums[part]);
                    output[start + at] = finisher.apply(four[i] + offset, at);
                }
            }
            if sums_columns {
                output[start + rows * columns + column] = column_sums[i];
            }
        }
    }
}

#[cube]
fn total(parts: &Array<f32>, at: usize, size: usize) -> f32 {
    let mut sum = 0.0f32;
    for part in 0..parts.len() / size {
        sum += parts[part * size + at];
    }
    sum
}

#[cube(launch)]
fn join(
    parts: &Array<f32>,
    columns: usize,
    bias: &Optional,
    finisher: &Finisher,
    output: &mut Array<f32>,
) {
    let at = ABSOLUTE_POS;
    if at < output.len() {
        output[at] = finisher.apply(total(parts, at, output.len()) + bias.at(at % columns), at);
    }
}

/// Adds the first values of each part to `head`, and the rest to `tail`.
#[cube(launch)]
fn accumulate(parts: &Array<f32>, size: usize, head: &mut Array<f32>, tail: &mut Array<f32>) {
    let at = ABSOLUTE_POS;
    if at < size {
        let sum = total(parts, at, size);
        if at < head.len() {
            head[at] += sum;
        } else {
            tail[at - head.len()] += sum;
        }
    }
}

/// How a product is shared among cubes.
struct Division {
    /// A quarter of a tile's rows, and of its columns.
    lanes: [usize; 2],
    cubes: [usize; 3],
    span: usize,
}

impl Division {
    fn new<R: CubeRuntime>(left: &Factor<R>, right: &Factor<R>, may_split: bool) -> Self {
        let (rows, columns, terms) = (left.kept.size, right.kept.size, left.summed.size);
        let lanes = match (rows, columns) {
            (_, ..=32) => [32, 8],
            (..=64, _) => [16, 16],
            _ => [32, 16],
        };
        let tiles = [rows.div_ceil(4 * lanes[0]), columns.div_ceil(4 * lanes[1])];
        let parts = if may_split {
            (BUSY / (tiles[0] * tiles[1])).max(1)
        } else {
            1
        };
        let span = terms.div_ceil(parts).max(8 * DEPTH).next_multiple_of(DEPTH);
        Self {
            lanes,
            cubes: [tiles[0], tiles[1], terms.div_ceil(span)],
            span,
        }
    }
}

impl<R: CubeRuntime> Gpu<R> {
    fn parts(
        &self,
        [left, right]: [&Factor<R>; 2],
        division: &Division,
        size: usize,
        bias: Option<&Buffer<R>>,
        finish: &Finish<R>,
    ) -> Buffer<R> {
        let (parts, [down, across]) = (self.empty(division.cubes[2] * size), division.lanes);
        let any = right.values;
        product::launch(
            &self.client,
            grid(division.cubes),
            line(),
            left.arg(),
            right.arg(),
            division.span,
            size,
            optional(bias, any),
            finish.arg(any),
            parts.arg(),
            down,
            across,
        );
        parts
    }

    /// The finished product. Unless it `may_split`, no row's sums depend on how many rows there are.
    pub(super) fn multiply(
        &self,
        factors: [&Factor<R>; 2],
        bias: Option<&Buffer<R>>,
        finish: &Finish<R>,
        may_split: bool,
    ) -> Buffer<R> {
        let [rows, columns] = factors.map(|factor| factor.kept.size);
        let division = Division::new(factors[0], factors[1], may_split);
        if division.cubes[2] == 1 {
            return self.parts(factors, &division, rows * columns, bias, finish);
        }
        let (parts, output) = (
            self.parts(
                factors,
                &division,
                rows * columns,
                None,
                &Finish::adding(None),
            ),
            self.empty(rows * columns),
        );
        join::launch(
            &self.client,
            self.cubes(output.len()),
            line(),
            parts.arg(),
            columns,
            optional(bias, &parts),
            finish.arg(&parts),
            output.arg(),
        );
        output
    }

    /// Adds the product to `matrix`, and the sums of the right factor's columns to `bias`.
    pub(super) fn multiply_into(
        &self,
        factors: [&Factor<R>; 2],
        matrix: &Buffer<R>,
        bias: Option<&Buffer<R>>,
    ) {
        let (division, size) = (
            Division::new(factors[0], factors[1], true),
            matrix.len() + bias.map_or(0, Buffer::len),
        );
        self.accumulate(
            &self.parts(factors, &division, size, None, &Finish::adding(None)),
            matrix,
            bias,
        );
    }

    /// Adds up `parts`, each as long as `head` and `tail` together, into those.
    pub(super) fn accumulate(&self, parts: &Buffer<R>, head: &Buffer<R>, tail: Option<&Buffer<R>>) {
        let size = head.len() + tail.map_or(0, Buffer::len);
        accumulate::launch(
            &self.client,
            self.cubes(size),
            line(),
            parts.arg(),
            size,
            head.arg(),
            tail.unwrap_or(head).arg(),
        );
    }
}
