//! Each kernel on one thread, as a share of the machine's limit: the multiply-accumulates that a
//! direct method would need, over those that the processor can do in the same time. Fast
//! convolution does fewer, so it can pass 100%.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::measurement::{Measurement, ValueFormatter, WallTime};
use criterion::{Criterion, Throughput};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use snurp_kernels::{
    Buffer, Cell, Conv, ConvShape, Dense, Finish, Recurrent, Window, lookup, scan,
};

/// Wall time, with throughput shown against this many multiply-accumulates a nanosecond.
struct Limit(f64);

/// Twelve independent chains of multiply-accumulates in registers; returns how many it did.
#[inline(always)]
fn chains<S: Simd>(simd: S) -> usize {
    const ROUNDS: usize = 1_000_000;
    let (mut sums, factor) = (
        black_box([S::f32s::splat(simd, 1.0); 12]),
        black_box(S::f32s::splat(simd, 1e-3)),
    );
    for _ in 0..ROUNDS {
        for sum in &mut sums {
            *sum = sum.mul_add(factor, factor);
        }
    }
    ROUNDS * black_box(sums).len() * S::f32s::LEN
}

impl Limit {
    fn measure() -> Self {
        let rates = (0..50).map(|_| {
            let started = Instant::now();
            dispatch!(Level::new(), simd => chains(simd)) as f64
                / started.elapsed().as_nanos() as f64
        });
        Self(rates.fold(0.0, f64::max))
    }
}

impl Measurement for Limit {
    type Intermediate = Instant;
    type Value = Duration;

    fn start(&self) -> Instant {
        Instant::now()
    }

    fn end(&self, started: Instant) -> Duration {
        started.elapsed()
    }

    fn add(&self, first: &Duration, second: &Duration) -> Duration {
        *first + *second
    }

    fn zero(&self) -> Duration {
        Duration::ZERO
    }

    fn to_f64(&self, time: &Duration) -> f64 {
        WallTime.to_f64(time)
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        self
    }
}

impl ValueFormatter for Limit {
    fn scale_values(&self, typical: f64, values: &mut [f64]) -> &'static str {
        WallTime.formatter().scale_values(typical, values)
    }

    fn scale_throughputs(
        &self,
        _: f64,
        work: &Throughput,
        nanoseconds: &mut [f64],
    ) -> &'static str {
        if let Throughput::Elements(products) = work {
            nanoseconds
                .iter_mut()
                .for_each(|value| *value = 100.0 * *products as f64 / *value / self.0);
        }
        "% of the limit"
    }

    fn scale_for_machines(&self, values: &mut [f64]) -> &'static str {
        WallTime.formatter().scale_for_machines(values)
    }
}

fn values(count: usize) -> Buffer {
    Buffer::copy_of(
        &(0..count)
            .map(|at| (at * 7919 % 101) as f32 / 500.0 - 0.1)
            .collect::<Vec<_>>(),
    )
}

fn bench(criterion: &mut Criterion<Limit>, name: &str, products: usize, mut work: impl FnMut()) {
    let mut group = criterion.benchmark_group("kernels");
    group
        .throughput(Throughput::Elements(products as u64))
        .bench_function(name, |bencher| bencher.iter(&mut work));
}

fn convolutions(criterion: &mut Criterion<Limit>) {
    for (batch, length, channels, width) in [
        (2, 396, 64, 7),
        (4, 132, 128, 7),
        (24, 8, 256, 7),
        (12, 200, 16, 11),
        (24, 12, 64, 21),
        (24, 6, 64, 41),
        (8, 26, 256, 3),
    ] {
        let shape = ConvShape {
            window: Window::new(width).same(length),
            inputs: channels,
            outputs: channels,
            typical_length: length,
        };
        let (weights, input) = (
            values(width * channels * channels),
            values(batch * length * channels),
        );
        let (conv, mut output, mut d_weights) = (
            Conv::new(shape, &weights, &[]),
            values(input.len()),
            values(weights.len()),
        );
        let (name, products) = (
            format!("{length}x{channels} by {width}"),
            batch * length * weights.len(),
        );
        bench(criterion, &format!("conv {name}"), products, || {
            conv.forward(&input, length, Finish::default(), &mut output)
        });
        bench(
            criterion,
            &format!("conv gradient {name}"),
            products,
            || conv.weight_gradient(&input, length, &output, &mut d_weights, &mut []),
        );
    }
}

fn main() {
    let limit = Limit::measure();
    println!(
        "the limit is {:.1} billion multiply-accumulates a second",
        limit.0
    );
    let criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .nresamples(2000);
    let criterion = &mut criterion.with_measurement(limit).configure_from_args();
    for (rows, inputs, outputs) in [
        (96, 32, 32),
        (96, 96, 32),
        (48, 128, 128),
        (48, 20_000, 100),
    ] {
        let (dense, input, mut output) = (
            Dense::new(&[inputs], outputs, &values(inputs * outputs), &[]),
            values(rows * inputs),
            values(rows * outputs),
        );
        bench(
            criterion,
            &format!("dense {inputs} to {outputs}"),
            rows * inputs * outputs,
            || dense.forward(&[&input], Finish::default(), &mut output),
        );
    }
    convolutions(criterion);
    for (cell, width) in [(Cell::Lstm, 70), (Cell::Gru, 40)] {
        let (matrix, input, mut output) = (
            values(width * width * cell.gates()),
            values(12 * 70 * width * cell.gates()),
            values(12 * 70 * width),
        );
        let layer = Recurrent::new(cell, width, false, &matrix, &[]);
        bench(
            criterion,
            &format!("{cell:?} of {width}"),
            12 * 70 * matrix.len(),
            || layer.forward(&input, 70, &mut output, None),
        );
    }

    // These have no products to speak of: a value added or scanned counts as one.
    let (table, input, mut output) = (values(480 * 32), values(96 * 32), values(96 * 32));
    let (rows, bounds): (Vec<_>, Vec<_>) = (
        (0..96 * 48)
            .map(|at| (at % 48 * 5 + at * at / 7 % 4) as u16)
            .collect(),
        (0..=96).map(|bag| 48 * bag).collect(),
    );
    bench(criterion, "lookup of 48 rows", rows.len() * 32, || {
        lookup::forward(
            &table,
            32,
            lookup::Bags {
                bounds: &bounds,
                rows: &rows,
            },
            Finish::default(),
            &mut output,
        )
    });
    let over = scan::Scan {
        channels: 32,
        reverse: false,
        decay: &table,
        gaps: &rows[..96],
        gates: &input,
        values: &input,
    };
    bench(criterion, "gated scan", input.len(), || {
        scan::forward(over, &mut [0.0; 32], &mut output)
    });
    criterion.final_summary();
}
