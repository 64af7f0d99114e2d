//! Every kernel against its plain burn definition, forward and backward, on every instruction set
//! that this processor has, at sizes either side of each vector, tile and block. With the `cuda` or
//! `wgpu` feature, also on each of those devices that works here.

use std::fmt::Debug;
use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use snurp_core::{
    Activation, Cell, Device, Init, Input, Isa, Layers, Network, Parity, Reduce, Role, Tensor,
    Window,
};

const ROWS: usize = 23;

static GPUS: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let gpus: Vec<_> = [Device::Cuda, Device::Wgpu]
        .into_iter()
        .filter(|gpu| gpu.check().is_ok())
        .collect();
    assert_eq!(
        gpus.is_empty(),
        !cfg!(any(feature = "cuda", feature = "wgpu")),
        "no GPU works"
    );
    gpus
});

#[track_caller]
fn compare(network: &Network, weights: &[f32], inputs: &[Input], tolerance: f32, case: impl Debug) {
    for (threads, isa) in (1..).zip(Isa::available().into_iter().rev()) {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(move |_| isa.install());
        let parity = pool
            .build()
            .unwrap()
            .install(|| Parity::measure(network, weights, inputs, Device::Cpu))
            .unwrap();
        assert!(
            parity.holds(tolerance),
            "{case:?} on {}: {parity:?}",
            isa.name()
        );
    }
    for &device in &*GPUS {
        let parity = Parity::measure(network, weights, inputs, device).unwrap();
        assert!(parity.holds(tolerance), "{case:?} on {device}: {parity:?}");
    }
}

/// Compares `layers` on `[batch, length, channels]` values, which come from a trained table so
/// that their gradient is compared too.
#[track_caller]
fn check([batch, length, channels]: [usize; 3], layers: impl Fn(&mut Layers, Tensor) -> Tensor) {
    let mut net = Layers::new();
    let source = net.input(length);
    let table = net.parameter("table", &[ROWS, channels], Role::Table, Init::Normal(1.0));
    let x = net.lookup(source, table);
    let output = layers(&mut net, x);
    let network = net.finish(&[output]).unwrap();

    let mut random = Pcg64Mcg::seed_from_u64(7);
    let weights = Parity::weights(&network, 1);
    let mut rows = || {
        (0..batch * length)
            .map(|_| random.random_range(0..ROWS as u16))
            .collect::<Vec<_>>()
    };
    let inputs = [Input::symbols(batch, rows()), Input::symbols(batch, rows())];
    compare(&network, &weights, &inputs, 2e-4, [batch, length, channels]);
}

#[test]
fn lookups_with_any_number_of_rows_at_a_position() {
    for channels in [1, 16, 31, 32, 33] {
        let mut net = Layers::new();
        let source = net.input(1);
        let table = net.parameter("table", &[ROWS, channels], Role::Table, Init::Normal(1.0));
        let sums = net.lookup(source, table);
        let output = net.relu(sums);
        let network = net.finish(&[output]).unwrap();
        let mut input = Input::default();
        (0..9).for_each(|count| input.push(&[3, 22, 3, 0, 7, 9, 11, 5][..count]));
        compare(&network, &network.draw_weights(2), &[input], 1e-5, channels);
    }
}

#[test]
fn dense_layers() {
    for (length, inputs, outputs) in [
        (1, 1, 1),
        (7, 5, 2),
        (9, 16, 17),
        (97, 33, 48),
        (130, 32, 80),
        (13, 70, 100),
        (5, 300, 64),
        (3, 1300, 20),
    ] {
        check([2, length, inputs], |net, x| {
            net.dense("dense", &[x], outputs)
        });
    }
}

#[test]
fn joined_inputs_rectifiers_and_residuals_in_either_order() {
    for channels in [3, 32, 40] {
        check([3, 11, channels], |net, x| {
            let first = net.dense("first", &[x], channels);
            let first = net.relu(first);
            let first = net.add(first, x);
            let second = net.dense("second", &[x, first, x], channels);
            let second = net.add(second, first);
            net.activate(second, Activation::Rectifier(0.1))
        });
    }
}

#[test]
fn convolutions() {
    let sizes = [
        ([1, 1, 1], 1),
        ([2, 3, 64], 64),
        ([3, 37, 4], 16),
        ([30, 8, 32], 48),
        ([2, 131, 32], 32),
        ([5, 33, 72], 50),
    ];
    for (shape, filters) in sizes {
        for width in [2, 3, 4, 5, 7, 9, 11, 21, 41] {
            check(shape, |net, x| {
                net.conv("conv", x, filters, Window::new(width).same(shape[1]))
            });
        }
    }
}

#[test]
fn convolutions_that_are_unpadded_strided_or_dilated() {
    let windows = [
        Window::new(7),
        Window::new(1).stride(2),
        Window::new(3).stride(2),
        Window::new(7).stride(2),
        Window::new(5).dilation(3),
        Window::new(11).dilation(4),
    ];
    for window in windows {
        for shape @ [_, length, _] in [[3, 50, 5], [2, 201, 32]] {
            check(shape, |net, x| net.conv("conv", x, 32, window));
            check(shape, |net, x| {
                let y = net.conv("conv", x, 32, window.same(length));
                net.relu(y)
            });
        }
    }
}

#[test]
fn wide_dilated_convolutions_either_side_of_a_tile() {
    for (width, dilation) in [(11, 1), (21, 10), (41, 25)] {
        let window = Window::new(width).dilation(dilation);
        for outputs in [129 - width, 130 - width, 18 * (129 - width)]
            .map(|outputs| (outputs * dilation).min(4000))
        {
            check([1, outputs + window.span() - 1, 20], |net, x| {
                let y = net.conv("conv", x, 20, window);
                let y = net.batch_norm("norm", y, 1e-3);
                let shortcut = net.crop(x, window.span() / 2, window.span() / 2);
                net.add(y, shortcut)
            });
        }
    }
}

#[test]
fn convolutions_with_a_residual() {
    for shape @ [_, length, channels] in [[2, 45, 64], [4, 10, 40]] {
        check(shape, |net, x| {
            let y = net.batch_norm("norm", x, 1e-3);
            let y = net.relu(y);
            let y = net.conv("conv", y, channels, Window::new(7).same(length));
            net.add(y, x)
        });
    }
}

#[test]
fn two_dimensional_convolutions() {
    let [along, across] =
        [(7, 30), (7, 4)].map(|(width, length)| Window::new(width).stride(2).same(length));
    check([2, 30, 4 * 3], |net, x| {
        net.conv2d("conv", x, 4, 8, [along, across])
    });
}

#[test]
fn batch_norms() {
    for shape in [[4, 9, 1], [3, 70, 4], [2, 5, 17], [5, 33, 64]] {
        check(shape, |net, x| net.batch_norm("norm", x, 1e-3));
        check(shape, |net, x| {
            let y = net.batch_norm("norm", x, 1e-3);
            net.relu(y)
        });
    }
}

#[test]
fn smooth_activations_and_dropout() {
    for activation in [Activation::Sigmoid, Activation::Tanh] {
        check([2, 7, 19], |net, x| {
            let y = net.dropout(x, 0.25);
            net.activate(y, activation)
        });
    }
}

#[test]
fn pools_crops_and_means() {
    for shape @ [_, length, _] in [[1, 7, 3], [3, 25, 16], [2, 14, 33]] {
        for reduce in [Reduce::Max, Reduce::Mean] {
            for window in [
                Window::new(2).stride(2),
                Window::new(3).stride(2).same(length),
                Window::new(7).stride(7).same(length),
            ] {
                check(shape, |net, x| net.pool(x, reduce, window));
            }
        }
        check(shape, |net, x| net.crop(x, 2, 1));
        check(shape, |net, x| {
            let means = net.mean(x);
            net.scale(x, means)
        });
    }
}

#[test]
fn gated_scans_in_both_directions() {
    for (length, channels) in [(1, 32), (2, 5), (95, 32), (97, 17), (300, 32)] {
        check([1, length, channels], |net, x| {
            let gaps = net.input(length);
            let decay = net.constant(
                (0..ROWS * channels)
                    .map(|at| (at % 11) as f32 / 10.0)
                    .collect(),
                channels,
            );
            let gates = net.dense("gates", &[x], channels);
            let [left, right] =
                [false, true].map(|reverse| net.gated_scan(gates, x, gaps, decay, reverse));
            let mixed = net.dense("mix", &[x, left, right], channels);
            net.gated_scan(mixed, left, gaps, decay, false)
        });
    }
}

#[test]
fn recurrent_cells_in_both_directions() {
    for cell in [Cell::Lstm, Cell::PeepholeLstm, Cell::Gru, Cell::Relu] {
        for (shape, width) in [([1, 1, 3], 1), ([2, 2, 4], 16), ([7, 12, 5], 35)] {
            for reverse in [false, true] {
                check(shape, |net, x| {
                    net.recurrent("layer", &[x], (cell, width), reverse, None)
                });
            }
        }
    }
}

#[test]
fn layers_on_symbols_that_become_tables() {
    for window in [
        Window::new(2),
        Window::new(3).same(20),
        Window::new(4).same(20),
        Window::new(11).same(20),
        Window::new(41).same(20),
    ] {
        let mut net = Layers::new();
        let symbols = net.symbols(20);
        let table = net.parameter("table", &[5, 4], Role::Table, Init::Normal(1.0));
        let x = net.lookup(symbols, table);
        let x = net.batch_norm("norm", x, 1e-3);
        let x = net.dense("dense", &[x], 6);
        let x = net.conv("conv", x, 18, window);
        let output = net.relu(x);
        let network = net.finish(&[output]).unwrap();
        let inputs = [Input::symbols(3, (0..60).map(|at| at * at / 3 % 5))];
        compare(
            &network,
            &Parity::weights(&network, 1),
            &inputs,
            2e-4,
            window,
        );
    }
}
