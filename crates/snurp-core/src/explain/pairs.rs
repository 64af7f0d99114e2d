//! DeepLIFT's multipliers between one input and several references, by the rules of DeepSHAP.
//!
//! A linear layer passes its gradient. A non-linearity passes its change in output over its change
//! in input. A product gives each factor the mean of the other's two values. A maximum sends its
//! change to the winner of whichever side is larger. So the multipliers times the changes in the
//! input add up to the change in the output.

use snurp_kernels::pool::{self, Reduce};
use snurp_kernels::{Activation, Finish, Window, channels};

use super::{Program, Trace};
use crate::interpreters::tape::Tape;
use crate::ops::{Op, Uses};
use crate::{Error, Input, Network, Result};

/// Below this change in its input, a non-linearity passes its gradient.
const NO_CHANGE: f32 = 1e-6;

/// A network that starts with one look-up of symbols. Threads may share one.
pub struct Pairs(Program);

/// The sequences of a reference's tensor, each with the input's one.
fn paired<'a>(
    input: &'a Tape,
    references: &'a Tape,
    node: usize,
) -> impl Iterator<Item = (&'a [f32], &'a [f32])> {
    references.values[node]
        .chunks(input.values[node].len())
        .map(move |reference| (&*input.values[node], reference))
}

impl Pairs {
    /// Fails as [`Pairs::check`] does.
    pub fn new(network: &Network, weights: &[f32]) -> Result<Self> {
        Self::check(network)?;
        // The rules divide by small differences, over which a Fourier transform would spread its rounding.
        Program::new(network.clone(), weights, 0, Uses::Several).map(Self)
    }

    /// Fails for a network with a recurrent layer or a scan, whose insides the rules cannot see.
    pub fn check(network: &Network) -> Result<()> {
        let fits = |(index, node): (usize, &crate::network::Node)| match node.op {
            Op::Lookup { single } => single && index == 0,
            Op::Scan { .. } | Op::Recurrent { .. } => false,
            _ => true,
        };
        network
            .nodes
            .iter()
            .enumerate()
            .all(fits)
            .then_some(())
            .ok_or(Error::NoRule)
    }

    /// The `[symbols, channels]` table of the look-up, and its channels.
    pub fn encoding(&self) -> (&[f32], usize) {
        let first = &self.0.network.nodes[0];
        (&self.0.operands[first.weights[0]], first.shape.channels)
    }

    /// Runs forward, and gives the output.
    pub fn trace<'a>(&self, inputs: Vec<Input>, trace: &'a mut Trace) -> &'a [f32] {
        self.0.forward(inputs, trace)
    }

    /// From the output's multiplier for each reference, the `[references, length, channels]`
    /// multipliers of the look-up's values. `input` must hold a single sequence.
    pub fn multipliers<'a>(
        &self,
        input: &Trace,
        references: &'a mut Trace,
        d_output: &[f32],
    ) -> &'a [f32] {
        let nodes = &self.0.network.nodes;
        references.tape.forget_gradients();
        self.0
            .backward(references, d_output, 1..nodes.len(), |references, index| {
                let (tapes, reads) = ((&input.tape, &mut references.tape), &nodes[index].inputs);
                match (&nodes[index].op, nodes[index].slope) {
                    (_, Some(slope)) => {
                        rescale(tapes, index, reads[0], Activation::Rectifier(slope))
                    }
                    (&Op::Activate(function), _) => rescale(tapes, index, reads[0], function),
                    (Op::Scale, _) => product(tapes, index, [reads[0], reads[1]]),
                    (&Op::Pool(Reduce::Max, window), _) => {
                        maximum(tapes, index, reads[0], window, nodes[index].shape.channels)
                    }
                    _ => return false,
                }
                true
            });
        references.tape.gradient(0)
    }
}

fn rescale(
    (input, references): (&Tape, &mut Tape),
    node: usize,
    read: usize,
    function: Activation,
) {
    let Some(d_output) = references.take(node) else {
        return;
    };
    let (mut d_input, size) = (references.buffer(read), input.values[node].len());
    let values = paired(input, references, read).zip(paired(input, references, node));
    for ((((x, r), (fx, fr)), d_output), d_input) in values
        .zip(d_output.chunks(size))
        .zip(d_input.chunks_mut(size))
    {
        function.gradient(fx, d_output, d_input);
        for ((((d_input, d), x), r), (fx, fr)) in d_input
            .iter_mut()
            .zip(d_output)
            .zip(x)
            .zip(r)
            .zip(fx.iter().zip(fr))
        {
            *d_input = if (x - r).abs() < NO_CHANGE {
                *d_input
            } else {
                d * (fx - fr) / (x - r)
            };
        }
    }
    references.release(d_output);
    references.send(read, d_input);
}

fn product((input, references): (&Tape, &mut Tape), node: usize, reads: [usize; 2]) {
    let Some(d_output) = references.take(node) else {
        return;
    };
    let ([mut d_values, mut d_factors], [size, width]) = (
        reads.map(|read| references.buffer(read)),
        reads.map(|read| input.values[read].len()),
    );
    let (zeros, values) = (
        vec![0.0; width],
        paired(input, references, reads[0]).zip(paired(input, references, reads[1])),
    );
    let gradients = d_output
        .chunks(size)
        .zip(d_values.chunks_mut(size))
        .zip(d_factors.chunks_mut(width));
    for (((x, r), (x_factors, r_factors)), ((d_output, d_values), d_factors)) in
        values.zip(gradients)
    {
        let means: Vec<_> = x_factors
            .iter()
            .zip(r_factors)
            .map(|(x, r)| x.midpoint(*r))
            .collect();
        channels::affine(d_output, &means, &zeros, Finish::default(), d_values);
        d_factors.fill(0.0);
        [x, r]
            .into_iter()
            .for_each(|values| channels::sum_products(values, &zeros, d_output, &zeros, d_factors));
        d_factors.iter_mut().for_each(|sum| *sum /= 2.0);
    }
    references.release(d_output);
    references.send(reads[0], d_values);
    references.send(reads[1], d_factors);
}

fn maximum(
    (input, references): (&Tape, &mut Tape),
    node: usize,
    read: usize,
    window: Window,
    channels: usize,
) {
    let Some(d_output) = references.take(node) else {
        return;
    };
    let (mut d_input, [size, pooled]) = (
        references.buffer(read),
        [read, node].map(|node| input.values[node].len()),
    );
    let (pool, mut to_references) = (
        pool::Pool {
            reduce: Reduce::Max,
            window,
            length: size / channels,
            channels,
        },
        vec![0.0; size],
    );
    let values = paired(input, references, read).zip(paired(input, references, node));
    for ((((x, r), (fx, fr)), d_output), d_input) in values
        .zip(d_output.chunks(pooled))
        .zip(d_input.chunks_mut(size))
    {
        let changes = || {
            d_output
                .iter()
                .zip(fx.iter().zip(fr).map(|(fx, fr)| fx - fr))
        };
        pool::backward(
            &pool,
            x,
            fx,
            &changes()
                .map(|(d, change)| d * change.max(0.0))
                .collect::<Vec<_>>(),
            d_input,
        );
        pool::backward(
            &pool,
            r,
            fr,
            &changes()
                .map(|(d, change)| d * change.min(0.0))
                .collect::<Vec<_>>(),
            &mut to_references,
        );
        for (((d_input, other), x), r) in d_input.iter_mut().zip(&to_references).zip(x).zip(r) {
            *d_input = if (x - r).abs() < 1e-7 {
                0.0
            } else {
                (*d_input + other) / (x - r)
            };
        }
    }
    references.release(d_output);
    references.send(read, d_input);
}
