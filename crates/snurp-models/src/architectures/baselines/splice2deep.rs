//! Splice2Deep (Albaradei et al. 2020): networks on the whole window and on each flank, and a small
//! one on their probabilities. The flank networks are not published, so they copy the other.

use snurp_core::{Activation, Init, Layers, Reduce, Role, Tensor, Window};

use crate::WindowSpec;
use crate::architectures::encoding::one_hot;

const FILTERS: usize = 32;

/// Each member's two logits.
pub(in crate::architectures) fn members(net: &mut Layers, window: &WindowSpec) -> Vec<Tensor> {
    let site = window
        .kinds
        .first()
        .map_or(0, |kind| window.offsets[kind.index()]);
    let bases = one_hot(net, window.length, b"ACGT");
    let values = net.constant(
        [
            1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.5, 0.0, 0.0, 0.0, 0.0, 2.0,
        ]
        .into(),
        4,
    );
    let image = net.dense_with(&[bases], values, None);
    let upstream = net.crop(bases, 0, window.length - site - 2);
    let upstream = trinucleotides(net, upstream);
    let downstream = net.crop(image, site + 2, 0);
    vec![
        member(net, "member1", image, 4),
        member(net, "member2", upstream, 1),
        member(net, "member3", downstream, 4),
    ]
}

/// One-hot trinucleotides: a channel is 1 only where all its three bases are.
fn trinucleotides(net: &mut Layers, bases: Tensor) -> Tensor {
    let holds = |at: usize| f32::from((at % 64) >> (4 - 2 * (at / 256)) & 3 == at / 64 % 4);
    let (kernel, bias) = (
        net.constant((0..3 * 4 * 64).map(holds).collect(), 64),
        net.constant(vec![-2.0; 64], 64),
    );
    let matches = net.conv_with(bases, kernel, Some(bias), Window::new(3));
    net.relu(matches)
}

/// Eight convolutions side by side, as broad as the image and 1 to 8 long, each pooled.
fn member(net: &mut Layers, name: &str, image: Tensor, breadth: usize) -> Tensor {
    let branches = (1..).zip([3, 3, 3, 4, 5, 6, 7, 8]).map(|(width, pool)| {
        let windows = [
            Window::new(width).same(image.length()),
            Window::new(breadth).same(breadth),
        ];
        let x = net.conv2d(
            &format!("{name}.conv{width}"),
            image,
            breadth,
            FILTERS,
            windows,
        );
        // The pool and the rectifier commute, and this order is cheaper.
        let x = net.reshape(x, FILTERS);
        let x = net.pool(
            x,
            Reduce::Max,
            Window::new(breadth * pool).stride(breadth * pool),
        );
        let x = net.relu(x);
        let x = net.flatten(x);
        net.dropout(x, 0.1)
    });
    let branches: Vec<_> = branches.collect();
    net.dense(&format!("{name}.output"), &branches, 2)
}

/// Two rectified units and a logistic one, which start as the members' mean.
pub(in crate::architectures) fn combine(net: &mut Layers, members: &[Tensor]) -> Tensor {
    let probabilities = members.iter().map(|&logits| {
        let leads = super::leads(net, logits);
        net.activate(leads, Activation::Sigmoid)
    });
    let probabilities: Vec<_> = probabilities.collect();
    let weight = net.parameter(
        "combiner.hidden.weight",
        &[2 * members.len(), 2],
        Role::Matrix,
        Init::Repeat(vec![1.0, 0.0, 0.0, 1.0]),
    );
    let bias = net.vector("combiner.hidden.bias", 2, 0.0);
    let hidden = net.dense_with(&probabilities, weight, Some(bias));
    let hidden = net.relu(hidden);
    let weight = net.parameter(
        "combiner.output.weight",
        &[2, 1],
        Role::Matrix,
        Init::Repeat(vec![1.0, -1.0]),
    );
    let bias = net.vector("combiner.output.bias", 1, 0.0);
    let logit = net.dense_with(&[hidden], weight, Some(bias));
    let as_two = net.constant(vec![0.5, -0.5], 2);
    net.dense_with(&[logit], as_two, None)
}
