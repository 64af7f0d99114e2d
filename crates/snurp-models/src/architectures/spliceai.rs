//! The SpliceAI family (Jaganathan et al. 2019; Chao et al.'s OpenSpliceAI): groups of dilated
//! residual units, whose skip taps are summed.
//!
//! The published networks pad each convolution and crop at the end. Here nothing is padded, which
//! gives the same outputs for less work: `context + n` bases give `n` rows.

use serde::{Deserialize, Serialize};
use snurp_core::{Activation, Init, Layers, Role, Tensor, Window};
use snurp_seqio::SiteKind;

use super::KERAS_EPSILON;
use super::encoding::one_hot;
use crate::{Error, Result};

/// The width and the dilation of each group's convolutions.
const GROUPS: [(usize, usize); 4] = [(11, 1), (11, 4), (21, 10), (41, 25)];

/// The context of one, two, three and four groups.
pub const CONTEXTS: [usize; 4] = [80, 400, 2000, 10_000];

/// Residual units in a group.
pub(crate) const UNITS: usize = 4;

/// Neither, acceptor and donor.
pub const CLASSES: usize = 3;

/// The number of rows that the kernels are chosen for.
const TYPICAL_ROWS: usize = 1 << 14;

/// The settings. The default is SpliceAI-10k's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Bases read around a position, half on each side: one of [`CONTEXTS`].
    pub context: usize,
    /// Channels of every layer.
    pub channels: usize,
    /// The rectifiers' slope below zero.
    pub slope: f32,
    /// The batch norms' epsilon.
    pub epsilon: f32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            context: 10_000,
            channels: 32,
            slope: 0.0,
            epsilon: KERAS_EPSILON,
        }
    }
}

/// The output's class for a kind of site.
pub fn class(kind: SiteKind) -> usize {
    match kind {
        SiteKind::Acceptor => 1,
        SiteKind::Donor => 2,
    }
}

/// How far from the start of a site's dinucleotide its row lies: on the exon's edge base.
pub fn labelled_base(kind: SiteKind) -> isize {
    match kind {
        SiteKind::Donor => -1,
        SiteKind::Acceptor => 2,
    }
}

impl Config {
    /// The output is `[batch, length - context, 3]`.
    pub(super) fn define(&self, net: &mut Layers) -> Result<Vec<Tensor>> {
        let groups = CONTEXTS.iter().position(|&context| context == self.context);
        let Some(last) = groups.filter(|_| (0.0..=1.0).contains(&self.slope) && self.epsilon > 0.0)
        else {
            return Err(Error::Unsuited(format!(
                "spliceai's context must be one of {CONTEXTS:?}, its slope from 0 to 1, and its epsilon above 0"
            )));
        };
        let x = one_hot(net, self.context + TYPICAL_ROWS, b"ACGT");
        let mut x = net.conv("stem", x, self.channels, Window::new(1));
        let mut skip = self.tap(net, "stem", x);
        for (group, &(width, dilation)) in (1..).zip(&GROUPS[..=last]) {
            for unit in 1..=UNITS {
                x = self.unit(
                    net,
                    &format!("group{group}.unit{unit}"),
                    x,
                    Window::new(width).dilation(dilation),
                );
            }
            let tap = self.tap(net, &format!("group{group}"), x);
            skip = net.add(tap, skip);
        }
        // Sites start as rare as they are, which spares training its first thousand steps.
        let weight = net.parameter(
            "output.weight",
            &[1, self.channels, CLASSES],
            Role::Kernel,
            Init::Glorot,
        );
        let bias = net.parameter(
            "output.bias",
            &[CLASSES],
            Role::Vector,
            Init::Repeat(vec![0.0, -7.0, -7.0]),
        );
        Ok(vec![net.dense_with(&[skip], weight, Some(bias))])
    }

    fn unit(&self, net: &mut Layers, name: &str, x: Tensor, window: Window) -> Tensor {
        let mut y = x;
        for half in ["first", "second"] {
            y = net.batch_norm(&format!("{name}.{half}.norm"), y, self.epsilon);
            y = net.activate(y, Activation::Rectifier(self.slope));
            y = net.conv(&format!("{name}.{half}.conv"), y, self.channels, window);
        }
        let shortcut = middle(net, x, y.length());
        net.add(y, shortcut)
    }

    fn tap(&self, net: &mut Layers, name: &str, x: Tensor) -> Tensor {
        let x = middle(net, x, TYPICAL_ROWS);
        net.conv(&format!("{name}.skip"), x, self.channels, Window::new(1))
    }
}

fn middle(net: &mut Layers, x: Tensor, length: usize) -> Tensor {
    let side = x.length().saturating_sub(length) / 2;
    net.crop(x, side, side)
}
