//! SnurpNet, the whole-genome model: one token per candidate site, and gated linear scans in both
//! directions whose memory fades with distance in bases.
//!
//! Nothing depends on absolute position, so a gene scores the same wherever it sits. [`Tokens`]
//! says what the network reads.

mod tokens;

use serde::{Deserialize, Serialize};
use snurp_core::{Init, Layers, Role, Source, Tensor, Weight};

use self::tokens::{FAR, FRAME_BINS, KMERS, LOCAL_WINDOW, NEAR};
pub use self::tokens::{Token, Tokens};
use super::{Purpose, within};
use crate::Result;

/// Classes of the training-only output, which says what kind of sequence a token lies in.
pub const AUXILIARY_CLASSES: usize = 8;

/// SnurpNet's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Channels of each token.
    pub channels: usize,
    /// Pairs of scans.
    pub blocks: usize,
    /// Channels in the head's hidden layer.
    pub hidden: usize,
    /// Bases read either side of a tile. At the default, reading more moves no probability by 1e-4.
    pub context: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            channels: 32,
            blocks: 5,
            hidden: 16,
            context: 24_576,
        }
    }
}

/// The distance in bases over which a channel's memory falls to 1/e.
fn time_constant(channel: usize) -> f32 {
    (16 << (channel % 8)) as f32
}

/// What every block's scans share.
struct Distances {
    before: Source,
    after: Source,
    decay: Weight,
}

impl Config {
    /// The outputs are `[1, tokens, _]`: a logit for each kind of site, the same from the local
    /// window alone, and the auxiliary classes.
    pub(super) fn define(&self, net: &mut Layers, purpose: Purpose) -> Result<Vec<Tensor>> {
        within("channels", self.channels, 1..=512)?;
        within("blocks", self.blocks, 1..=64)?;
        within("context", self.context, 1024..=1 << 20)?;
        let channels = self.channels;
        let [local_rows, stem_rows, before, after] = [(); 4].map(|()| net.input(1));
        let mut table = |name, rows: &[usize], deviation| {
            net.parameter(
                name,
                &[rows, &[channels]].concat(),
                Role::Table,
                Init::Normal(deviation),
            )
        };
        let local = table("local", &[2, LOCAL_WINDOW, 5], 0.072);
        let stem_tables = [
            table("before", &[3, FRAME_BINS], 0.1),
            table("after", &[3, FRAME_BINS], 0.1),
            table("gap_before", &[NEAR], 0.1),
            table("gap_after", &[NEAR], 0.1),
            table("kmer", &[KMERS], 0.05),
        ];

        let local = net.lookup(local_rows, local);
        let local = net.relu(local);
        let stem_table = net.stack(&stem_tables);
        let surroundings = net.lookup(stem_rows, stem_table);
        let x = dense(net, "stem", &[local], channels, 1.0, 0.0);
        let mut x = net.add(x, surroundings);

        let fade = |gap, channel| {
            if gap == FAR {
                0.0
            } else {
                (-(gap as f32) / time_constant(channel)).exp()
            }
        };
        let decay = (0..=FAR).flat_map(|gap| (0..channels).map(move |channel| fade(gap, channel)));
        let distances = Distances {
            before,
            after,
            decay: net.constant(decay.collect(), channels),
        };
        for number in 0..self.blocks {
            x = block(net, &format!("blocks.{number}"), x, &distances);
        }

        let hidden = dense(net, "hidden", &[x, local], self.hidden, 1.0, 0.0);
        let hidden = net.relu(hidden);
        let local_logit = dense(net, "local_logit", &[local], 2, 0.0, -5.0);
        let logit = dense(net, "logit", &[hidden], 2, 0.3, 0.0);
        let mut outputs = vec![net.add(logit, local_logit), local_logit];
        if purpose == Purpose::Train {
            outputs.push(dense(net, "auxiliary", &[x], AUXILIARY_CLASSES, 0.3, 0.0));
        }
        Ok(outputs)
    }
}

fn block(net: &mut Layers, name: &str, x: Tensor, distances: &Distances) -> Tensor {
    let channels = x.channels();
    // Slow channels start with their gates nearly shut, so that they remember far.
    let shut = (0..channels).map(|channel| -0.7 * (time_constant(channel) / 8.0).ln());
    let bias = shut
        .clone()
        .chain(shut)
        .chain(vec![0.0; channels])
        .collect();
    let (weight, bias) = linear(
        net,
        &format!("{name}.gates"),
        [channels, 3 * channels],
        1.0,
        bias,
    );
    let [forward_gate, backward_gate, value] = [0, 1, 2].map(|third| {
        let [weight, bias] = [weight, bias]
            .map(|whole| net.columns(whole, third * channels..(third + 1) * channels));
        net.dense_with(&[x], weight, Some(bias))
    });
    let from_left = net.gated_scan(
        forward_gate,
        value,
        distances.before,
        distances.decay,
        false,
    );
    let from_right = net.gated_scan(backward_gate, value, distances.after, distances.decay, true);
    let mixed = dense(
        net,
        &format!("{name}.mix"),
        &[x, from_left, from_right],
        channels,
        1.0,
        0.0,
    );
    let mixed = net.relu(mixed);
    net.add(mixed, x)
}

fn dense(
    net: &mut Layers,
    name: &str,
    inputs: &[Tensor],
    outputs: usize,
    gain: f32,
    bias: f32,
) -> Tensor {
    let shape = [inputs.iter().map(|input| input.channels()).sum(), outputs];
    let (weight, bias) = linear(net, name, shape, gain, vec![bias]);
    net.dense_with(inputs, weight, Some(bias))
}

/// A matrix that starts with a deviation of `gain / sqrt(inputs)`, and its bias.
fn linear(
    net: &mut Layers,
    name: &str,
    shape: [usize; 2],
    gain: f32,
    bias: Vec<f32>,
) -> (Weight, Weight) {
    let start = Init::Normal(gain / (shape[0] as f32).sqrt());
    let weight = net.parameter(format!("{name}.weight"), &shape, Role::Matrix, start);
    (
        weight,
        net.parameter(
            format!("{name}.bias"),
            &shape[1..],
            Role::Vector,
            Init::Repeat(bias),
        ),
    )
}
