//! EnsembleSplice (Akpokiro et al. 2022): four convolutional networks, and a layer on their votes.

use snurp_core::{Activation, Init, Layers, Reduce, Role, Tensor, Window};

use crate::WindowSpec;
use crate::architectures::encoding::one_hot;

/// Each convolution's filters, width and pool, and then the dropout.
type Member = (&'static [(usize, usize, usize)], f32);

const MEMBERS: [Member; 4] = [
    (&[(72, 5, 1), (144, 7, 1), (168, 7, 1)], 0.2),
    (&[(136, 3, 1), (72, 4, 7), (272, 7, 3)], 0.35),
    (&[(208, 9, 6), (120, 5, 3)], 0.2),
    (&[(250, 5, 1), (250, 5, 1), (250, 5, 3)], 0.2),
];

/// Each member's two logits.
pub(in crate::architectures) fn members(net: &mut Layers, window: &WindowSpec) -> Vec<Tensor> {
    let bases = one_hot(net, window.length, b"ACGT");
    let members = (1..).zip(MEMBERS).map(|(member, (convolutions, dropout))| {
        let mut x = bases;
        for (number, &(filters, width, pool)) in (1..).zip(convolutions) {
            let start = if member == 4 {
                Init::Normal(0.05)
            } else {
                Init::Glorot
            };
            x = net.conv_from(
                &format!("member{member}.conv{number}"),
                x,
                filters,
                Window::new(width).same(x.length()),
                start,
            );
            x = net.relu(x);
            x = net.pool(
                x,
                Reduce::Max,
                Window::new(pool).stride(pool).same(x.length()),
            );
        }
        let x = net.flatten(x);
        let x = net.dropout(x, dropout);
        net.dense(&format!("member{member}.output"), &[x], 2)
    });
    members.collect()
}

/// A dense layer on hard votes, which starts as a plain majority.
pub(in crate::architectures) fn combine(net: &mut Layers, members: &[Tensor]) -> Tensor {
    let lead = net.constant(vec![1.0, -1.0], 1);
    let votes = members.iter().map(|&logits| {
        let lead = net.dense_with(&[logits], lead, None);
        net.activate(lead, Activation::Step)
    });
    let votes: Vec<_> = votes.collect();
    let weight = net.parameter(
        "combiner.weight",
        &[votes.len(), 2],
        Role::Matrix,
        Init::Repeat(vec![1.0, -1.0]),
    );
    let bias = net.parameter(
        "combiner.bias",
        &[2],
        Role::Vector,
        Init::Repeat(vec![-2.0, 2.0]),
    );
    net.dense_with(&votes, weight, Some(bias))
}
