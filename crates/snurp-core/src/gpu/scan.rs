//! The gated linear scan. Forward and back, its state follows `h = a * h + b`. So a first kernel
//! finds the `a` and `b` of each whole chunk, and a second starts each chunk from those before it.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::elementwise::{Finish, Finisher, sigmoid};
use super::lookup::{Bags, BagsLaunch, Lists};
use super::memory::{Buffer, Gpu, line};
use crate::network::Shape;

const CHUNK: usize = 32;
/// A state that has faded to this share is lost in rounding.
const FADED: f32 = 1e-9;

pub(super) struct Scan<'a, R: CubeRuntime> {
    pub gates: &'a Buffer<R>,
    pub values: &'a Buffer<R>,
    pub gaps: &'a Lists<R>,
    pub decay: &'a Buffer<R>,
    pub shape: Shape,
    pub reverse: bool,
}

impl<R: CubeRuntime> Scan<'_, R> {
    /// Gradients travel against the scan's direction.
    fn arg(&self, back: bool) -> WalkLaunch<R> {
        let (Shape { length, channels }, gaps): (_, BagsLaunch<R>) = (self.shape, self.gaps.arg());
        WalkLaunch::new(
            self.gates.arg(),
            gaps,
            self.decay.arg(),
            length,
            channels,
            (self.reverse != back).into(),
        )
    }
}

/// Each thread walks one channel of one chunk.
#[derive(CubeLaunch, CubeType)]
struct Walk {
    gates: Array<f32>,
    gaps: Bags,
    decay: Array<f32>,
    length: usize,
    channels: usize,
    reverse: u32,
}

#[cube]
impl Walk {
    fn chunks(&self) -> usize {
        (self.length + (CHUNK - 1)) / CHUNK
    }

    fn chunk(&self) -> usize {
        ABSOLUTE_POS / self.channels % self.chunks()
    }

    fn steps(&self) -> usize {
        usize::min(self.length - self.chunk() * CHUNK, CHUNK)
    }

    /// A step's place in the tensors, its gate and its decay.
    fn step(&self, step: usize) -> (usize, f32, f32) {
        let (sequence, channel) = (
            ABSOLUTE_POS / self.channels / self.chunks(),
            ABSOLUTE_POS % self.channels,
        );
        let done = self.chunk() * CHUNK + step;
        let row = sequence * self.length + select(self.reverse != 0, self.length - 1 - done, done);
        let at = row * self.channels + channel;
        (
            at,
            sigmoid(self.gates[at]),
            self.decay[self.gaps.row(row) * self.channels + channel],
        )
    }

    /// The state that this thread's chunk starts from.
    fn carried(&self, factors: &Array<f32>, offsets: &Array<f32>) -> f32 {
        let mut state = 0.0f32;
        let mut share = 1.0f32;
        let mut back = 1usize;
        let chunk = self.chunk();
        while back <= chunk && share > FADED {
            state += share * offsets[ABSOLUTE_POS - back * self.channels];
            share *= factors[ABSOLUTE_POS - back * self.channels];
            back += 1;
        }
        state
    }
}

/// `fed` is the values or, on the way `back`, the output's gradient.
#[cube(launch)]
fn summarise(
    walk: &Walk,
    fed: &Array<f32>,
    back: u32,
    factors: &mut Array<f32>,
    offsets: &mut Array<f32>,
) {
    if ABSOLUTE_POS < factors.len() {
        let mut factor = 1.0f32;
        let mut offset = 0.0f32;
        for step in 0..walk.steps() {
            let (at, gate, decay) = walk.step(step);
            let kept = decay * (1.0 - gate);
            factor *= kept;
            offset = kept * offset + select(back != 0, decay, gate) * fed[at];
        }
        factors[ABSOLUTE_POS] = factor;
        offsets[ABSOLUTE_POS] = offset;
    }
}

#[cube(launch)]
fn sweep(
    walk: &Walk,
    factors: &Array<f32>,
    offsets: &Array<f32>,
    values: &Array<f32>,
    y: &mut Array<f32>,
) {
    if ABSOLUTE_POS < factors.len() {
        let mut state = walk.carried(factors, offsets);
        for step in 0..walk.steps() {
            let (at, gate, decay) = walk.step(step);
            let memory = decay * state;
            y[at] = memory;
            state = memory + gate * (values[at] - memory);
        }
    }
}

#[cube(launch)]
fn sweep_back(
    walk: &Walk,
    factors: &Array<f32>,
    offsets: &Array<f32>,
    values: &Array<f32>,
    y: &Array<f32>,
    d_y: &Array<f32>,
    finisher: &Finisher,
    d_gates: &mut Array<f32>,
    d_values: &mut Array<f32>,
) {
    if ABSOLUTE_POS < factors.len() {
        let mut d_state = walk.carried(factors, offsets);
        for step in 0..walk.steps() {
            let (at, gate, decay) = walk.step(step);
            d_gates[at] = d_state * (values[at] - y[at]) * gate * (1.0 - gate);
            d_values[at] = finisher.apply(d_state * gate, at);
            d_state = (d_state * (1.0 - gate) + d_y[at]) * decay;
        }
    }
}

impl<R: CubeRuntime> Gpu<R> {
    fn summarise(&self, scan: &Scan<R>, fed: &Buffer<R>, back: bool) -> [Buffer<R>; 2] {
        let count = fed.len() / scan.shape.length * scan.shape.length.div_ceil(CHUNK);
        let [factors, offsets] = [(); 2].map(|()| self.empty(count));
        summarise::launch(
            &self.client,
            self.cubes(count),
            line(),
            scan.arg(back),
            fed.arg(),
            back.into(),
            factors.arg(),
            offsets.arg(),
        );
        [factors, offsets]
    }

    pub(super) fn scan(&self, scan: &Scan<R>) -> Buffer<R> {
        let ([factors, offsets], y) = (
            self.summarise(scan, scan.values, false),
            self.empty(scan.values.len()),
        );
        sweep::launch(
            &self.client,
            self.cubes(factors.len()),
            line(),
            scan.arg(false),
            factors.arg(),
            offsets.arg(),
            scan.values.arg(),
            y.arg(),
        );
        y
    }

    /// The gradient of the gates, and the finished one of the values.
    pub(super) fn scan_back(
        &self,
        scan: &Scan<R>,
        [y, d_y]: [&Buffer<R>; 2],
        finish: &Finish<R>,
    ) -> [Buffer<R>; 2] {
        let [factors, offsets] = self.summarise(scan, d_y, true);
        let [d_gates, d_values] = [(); 2].map(|()| self.empty(y.len()));
        sweep_back::launch(
            &self.client,
            self.cubes(factors.len()),
            line(),
            scan.arg(true),
            factors.arg(),
            offsets.arg(),
            scan.values.arg(),
            y.arg(),
            d_y.arg(),
            finish.arg(y),
            d_gates.arg(),
            d_values.arg(),
        );
        [d_gates, d_values]
    }
}
