//! DeepSHAP (Lundberg and Lee 2017) on a class's probability, by the rules of the `shap` package.
//! A position's score is the sum over its channels.

use std::ops::Range;

use rand::SeedableRng;
use rayon::prelude::*;
use snurp_core::Spares;
use snurp_core::explain::{Pairs, Trace};
use snurp_models::architectures::encode_windows;
use snurp_models::{Head, Model};
use snurp_seqio::base::N;

use super::{Progress, SYMBOLS, Scores};
use crate::{Error, Options, References, Result, Subjects, shuffle};

/// References traced at a time, which bounds the memory.
const CHUNK: usize = 10;

pub(crate) fn check(model: &Model) -> Result<()> {
    Pairs::check(model.network()).map_err(|error| {
        let cause = match model.card.window {
            Some(_) => error.to_string(),
            None => "its tokens differ between an input and its reference".into(),
        };
        Error::Request(format!(
            "DeepSHAP does not fit {} ({cause}); use --method mutagenesis",
            model.card.architecture.name()
        ))
    })
}

/// The class's probability for the input's logits and for a reference's, and each logit's
/// multiplier. The head is a non-linearity on each logit, and a division by their sum.
fn through_head(head: Head, class: usize, logits: [&[f32]; 2]) -> ([f32; 2], Vec<f32>) {
    let softmax = head == Head::Softmax;
    let [x, r] = logits.map(|logits| {
        let largest = logits.iter().copied().fold(f32::MIN, f32::max);
        let term = |logit: f32| {
            if softmax {
                f64::from(logit - largest).exp()
            } else {
                1.0 / (1.0 + f64::from(-logit).exp())
            }
        };
        logits.iter().map(|&logit| term(logit)).collect::<Vec<_>>()
    });
    let [x_sum, r_sum] = [&x, &r].map(|terms| terms.iter().sum::<f64>());
    let (as_numerator, in_sum) = (
        x_sum.recip().midpoint(r_sum.recip()),
        -x[class].midpoint(r[class]) / (x_sum * r_sum),
    );
    let multipliers = (0..x.len()).map(|term| {
        let change = f64::from(logits[0][term] - logits[1][term]);
        let slope = if change.abs() < 1e-6 {
            x[term] * if softmax { 1.0 } else { 1.0 - x[term] }
        } else {
            (x[term] - r[term]) / change
        };
        (slope * (in_sum + if term == class { as_numerator } else { 0.0 })) as f32
    });
    (
        [(x[class] / x_sum) as f32, (r[class] / r_sum) as f32],
        multipliers.collect(),
    )
}

struct Comparison<'a> {
    pairs: Pairs,
    head: Head,
    class: usize,
    /// The parts of a subject's codes that the network reads, and that get scores.
    read: Range<usize>,
    scored: Range<usize>,
    /// One over the number of references.
    share: f32,
    progress: Progress<'a>,
}

/// One thread's traces, and the references that the second holds, with their logits.
#[derive(Default)]
struct Scratch {
    input: Trace,
    references: Trace,
    traced: (Vec<u8>, Vec<f32>),
}

impl Comparison<'_> {
    /// Adds what some references give to a subject's scores and its two outputs. The window and
    /// each reference are the codes that the network reads.
    fn add(
        &self,
        window: &[u8],
        references: &[u8],
        scratch: &mut Scratch,
        by_base: &mut [f32],
        outputs: &mut [f32],
    ) {
        let count = references.len() / window.len();
        if scratch.traced.0 != references {
            scratch.traced = (
                references.into(),
                self.pairs
                    .trace(encode_windows(references, count), &mut scratch.references)
                    .into(),
            );
        }
        let (logits, mut d_logits) = (
            self.pairs
                .trace(encode_windows(window, 1), &mut scratch.input),
            Vec::new(),
        );
        for reference in scratch.traced.1.chunks(logits.len()) {
            let (probabilities, multipliers) =
                through_head(self.head, self.class, [logits, reference]);
            (outputs[0], outputs[1]) =
                (probabilities[0], outputs[1] + self.share * probabilities[1]);
            d_logits.extend(multipliers);
        }
        let (table, channels) = self.pairs.encoding();
        let multipliers =
            self.pairs
                .multipliers(&scratch.input, &mut scratch.references, &d_logits);
        for (at, (multipliers, &code)) in multipliers.chunks(channels).zip(references).enumerate() {
            let place = self.read.start + at % window.len();
            if !self.scored.contains(&place) {
                continue;
            }
            let worth = |symbol: usize| {
                multipliers
                    .iter()
                    .zip(&table[symbol * channels..])
                    .map(|(multiplier, value)| multiplier * value)
                    .sum::<f32>()
            };
            let (scores, replaced) = (
                &mut by_base[(place - self.scored.start) * SYMBOLS..][..SYMBOLS],
                worth(code.min(N).into()),
            );
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(symbol, score)| *score += self.share * (worth(symbol) - replaced));
        }
        (self.progress)(f64::from(self.share) * count as f64);
    }
}

pub(crate) fn score(
    model: &Model,
    subjects: &Subjects,
    options: &Options,
    progress: Progress,
) -> Result<Scores> {
    let (extent, length) = (subjects.extent, subjects.extent.length);
    let count = match &options.references {
        References::Shuffles(count) => *count,
        References::Windows(codes) => {
            codes.len() / length * usize::from(codes.len().is_multiple_of(length))
        }
    };
    if count == 0 {
        return Err(Error::Request(format!(
            "DeepSHAP needs one reference or more, each of the model's {length} bases"
        )));
    }
    let scored = extent.context..extent.context + length;
    let (class, field) = model
        .card
        .class(subjects.kind)
        .zip(model.card.field(subjects.kind))
        .ok_or(snurp_core::Error::NoRule)?;
    let [start, end] = [field.start, field.end]
        .map(|place| (scored.start + extent.offset).saturating_add_signed(place));
    // A whole-sequence model's field is too long to trace several of.
    let (read, together) = (start..end, if extent.context == 0 { CHUNK } else { 1 });
    let comparison = Comparison {
        pairs: Pairs::new(model.network(), model.weights())?,
        head: model.card.architecture.head(),
        class,
        read,
        scored,
        share: 1.0 / count as f32,
        progress,
    };
    let (mut scores, spare) = (Scores::zeros(subjects), Spares::default());
    // Chunk by chunk, so that a thread traces shared references once for all its windows.
    for first in (0..count).step_by(together) {
        let chunk = first..count.min(first + together);
        scores
            .rows(subjects, 1)
            .with_max_len(1)
            .for_each(|((subject, by_base), outputs)| {
                let window = extent.window(&subject[0]);
                let references = match &options.references {
                    References::Windows(codes) => {
                        codes[chunk.start * length..chunk.end * length].into()
                    }
                    References::Shuffles(_) => {
                        let seed = window.iter().fold(options.seed, |seed, &code| {
                            seed.wrapping_mul(0x0100_0000_01b3) ^ u64::from(code)
                        });
                        let mut random =
                            rand_pcg::Pcg64Mcg::seed_from_u64(seed.wrapping_add(first as u64));
                        chunk
                            .clone()
                            .flat_map(|_| shuffle(window, extent.offset, &mut random))
                            .collect::<Vec<_>>()
                    }
                };
                // A reference stands in for the scored bases, amid the subject's own context.
                let (codes, Comparison { read, scored, .. }) = (&subject[0].codes, &comparison);
                let amid = |reference| {
                    [&codes[..scored.start], reference, &codes[scored.end..]].concat()[read.clone()]
                        .to_vec()
                };
                let references: Vec<_> = references.chunks(length).flat_map(amid).collect();
                spare.with(|scratch| {
                    comparison.add(&codes[read.clone()], &references, scratch, by_base, outputs)
                });
            });
    }
    Ok(scores)
}
