//! Convolution as matrix products on the input where it lies. Taps that meet only padding are
//! skipped: positions near an edge are multiplied across the batch, the others along each window.

use super::ConvShape;
use crate::Finish;
use crate::dense::GRADIENT_DEPTH;
use crate::gemm::{Product, Right, Segment, Start};
use crate::packed::Packed;

/// One side of a sweep: `[batch, length, channels]`, visited `step` positions at a time.
#[derive(Clone, Copy)]
struct Side {
    length: usize,
    channels: usize,
    step: usize,
}

impl Side {
    fn window(&self) -> usize {
        self.length * self.channels
    }
}

/// A tap of the packed weights and the source position that it meets.
type Tap = (usize, usize);

struct Sweep<'a> {
    source: &'a [f32],
    from: Side,
    to: Side,
    weights: &'a Packed,
    start: Start<'a>,
    finish: Finish<'a>,
}

impl Sweep<'_> {
    /// Fills `target`; `taps_at` lists a target position's taps in the weights' order.
    fn run(&self, target: &mut [f32], taps_at: impl Fn(usize, &mut Vec<Tap>)) {
        let (mut taps, mut next) = (Vec::new(), Vec::new());
        for phase in 0..self.to.step {
            let mut position = phase;
            while position < self.to.length {
                taps.clear();
                taps_at(position, &mut taps);
                let alike = (position..self.to.length)
                    .step_by(self.to.step)
                    .take_while(|&later| {
                        next.clear();
                        taps_at(later, &mut next);
                        next.iter()
                            .map(|tap| tap.0)
                            .eq(taps.iter().map(|tap| tap.0))
                    });
                let count = alike.count();
                self.positions(position, count, &taps, target);
                position += count * self.to.step;
            }
        }
    }

    /// Computes `count` positions that use the same taps, in every window.
    fn positions(&self, first: usize, count: usize, taps: &[Tap], target: &mut [f32]) {
        let (from, to) = (self.from, self.to);
        let along = (count, from.step * from.channels, to.step * to.channels);
        let across = (target.len() / to.window(), from.window(), to.window());
        let (inner, outer) = if along.0 >= across.0.min(24) {
            (along, across)
        } else {
            (across, along)
        };
        let mut segments: Vec<Segment> = Vec::with_capacity(taps.len());
        for index in 0..outer.0 {
            segments.clear();
            let mut adjacent = None;
            for &(tap, position) in taps {
                match segments.last_mut() {
                    Some(last) if adjacent == Some((tap, position)) => last.depth += from.channels,
                    _ => {
                        let left = &self.source[index * outer.1 + position * from.channels..];
                        segments.push(Segment::rows(
                            left,
                            inner.1,
                            from.channels,
                            tap * from.channels,
                        ));
                    }
                }
                adjacent = Some((tap + 1, position + 1));
            }
            let offset = index * outer.2 + first * to.channels;
            let product = Product {
                start: self.start,
                finish: self.finish.skip(offset),
                output_stride: inner.2,
                ..Product::new(inner.0, &segments, self.weights.right())
            };
            product.write(&mut target[offset..]);
        }
    }
}

pub(super) fn forward(
    shape: &ConvShape,
    weights: &Packed,
    bias: &[f32],
    input: &[f32],
    length: usize,
    finish: Finish,
    output: &mut [f32],
) {
    let window = shape.window;
    let from = Side {
        length,
        channels: shape.inputs,
        step: window.stride,
    };
    let to = Side {
        length: window.outputs(length),
        channels: shape.outputs,
        step: 1,
    };
    let sweep = Sweep {
        source: input,
        from,
        to,
        weights,
        start: Start::Bias(bias),
        finish,
    };
    sweep.run(output, |position, taps| {
        let live = window.live_taps(position, length);
        taps.extend(live.map(|tap| (tap, window.source(position, tap) as usize)));
    });
}

pub(super) fn input_gradient(
    shape: &ConvShape,
    reversed: &Packed,
    d_output: &[f32],
    length: usize,
    d_input: &mut [f32],
) {
    let window = shape.window;
    let from = Side {
        length: window.outputs(length),
        channels: shape.outputs,
        step: 1,
    };
    let to = Side {
        length,
        channels: shape.inputs,
        step: window.stride,
    };
    let (start, finish) = (Start::Zero, Finish::default());
    let sweep = Sweep {
        source: d_output,
        from,
        to,
        weights: reversed,
        start,
        finish,
    };
    sweep.run(d_input, |position, taps| {
        taps.extend((0..window.width).filter_map(|tap| {
            let distance =
                position.checked_add_signed(-window.source(0, window.width - 1 - tap))?;
            let output = distance / window.stride;
            (distance % window.stride == 0 && output < from.length).then_some((tap, output))
        }));
    });
}

pub(super) fn weight_gradient(
    shape: &ConvShape,
    input: &[f32],
    length: usize,
    d_output: &[f32],
    d_weights: &mut [f32],
) {
    let ConvShape {
        window,
        inputs,
        outputs,
        ..
    } = *shape;
    let (from, to) = (length * inputs, window.outputs(length) * outputs);
    let group = (2 * GRADIENT_DEPTH).div_ceil(window.outputs(length).max(1));
    let (mut spare, mut segments) = (Vec::new(), Vec::new());
    for (input, d_output) in input
        .chunks(group * from)
        .zip(d_output.chunks(group * to.max(1)))
    {
        let right = Right::unpacked(d_output, outputs, &mut spare);
        let mut tap = 0;
        while tap < window.width {
            let live = window.live_outputs(tap, length);
            // Adjacent taps that see the same outputs are adjacent rows of one product.
            let alike =
                |&later: &usize| window.dilation == 1 && window.live_outputs(later, length) == live;
            let taps = 1 + (tap + 1..window.width).take_while(alike).count();
            if !live.is_empty() {
                let first = window.source(live.start, tap) as usize * inputs;
                segments.clear();
                segments.extend((0..input.len() / from).map(|index| Segment {
                    left: &input[index * from + first..],
                    row_stride: 1,
                    step: window.stride * inputs,
                    depth: live.len(),
                    right_offset: index * to + live.start * outputs,
                }));
                Product::new(taps * inputs, &segments, right)
                    .add_to(&mut d_weights[tap * inputs * outputs..]);
            }
            tap += taps;
        }
    }
}
