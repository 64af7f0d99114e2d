//! The models that DRANetSplicer is compared with. They have no settings.

pub(super) mod ensemblesplice;
pub(super) mod splice2deep;

use snurp_core::{Layers, Reduce, Tensor, Window};

use super::encoding::one_hot;
use crate::WindowSpec;

/// SpliceFinder (Wang et al. 2019).
pub(super) fn splicefinder(net: &mut Layers, window: &WindowSpec) -> Tensor {
    let x = one_hot(net, window.length, b"ACGT");
    let x = net.conv("conv", x, 50, Window::new(9).same(window.length));
    let x = net.relu(x);
    dense_head(net, x, 100, 0.3, window)
}

/// SpliceRover (Zuallaert et al. 2018). Its pools and its lack of padding are not confirmed by the
/// authors' code.
pub(super) fn splicerover(net: &mut Layers, window: &WindowSpec) -> Tensor {
    let mut x = one_hot(net, window.length, b"ACGT");
    for (number, (filters, width, pool)) in (1..).zip([
        (70, 9, 1),
        (100, 7, 1),
        (100, 7, 3),
        (200, 7, 4),
        (250, 7, 4),
    ]) {
        x = net.conv(&format!("conv{number}"), x, filters, Window::new(width));
        x = net.relu(x);
        x = net.pool(x, Reduce::Max, Window::new(pool).stride(pool));
        x = net.dropout(x, 0.2);
    }
    dense_head(net, x, 512, 0.2, window)
}

fn dense_head(
    net: &mut Layers,
    x: Tensor,
    units: usize,
    dropout: f32,
    window: &WindowSpec,
) -> Tensor {
    let x = net.flatten(x);
    let x = net.dense("dense", &[x], units);
    let x = net.relu(x);
    let x = net.dropout(x, dropout);
    net.dense("output", &[x], window.classes())
}

/// By how much each of two logits leads the other.
fn leads(net: &mut Layers, logits: Tensor) -> Tensor {
    let difference = net.constant(vec![1.0, -1.0, -1.0, 1.0], 2);
    net.dense_with(&[logits], difference, None)
}
