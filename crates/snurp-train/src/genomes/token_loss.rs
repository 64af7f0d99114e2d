//! SnurpNet's loss: each token's cross-entropy as a site, a fifth as much for its local logit, and
//! a little for the kind of sequence that it lies in.

use std::sync::OnceLock;

use rayon::prelude::*;
use snurp_core::{Gradients, Input, Learner, Mode};
use snurp_datasets::tiles::{Label, SPACER, Tile};
use snurp_models::architectures::snurpnet::{AUXILIARY_CLASSES, Tokens};
use snurp_seqio::{SiteKind, base};

use crate::Result;

const SITE_WEIGHTS: [f32; 2] = [30.0, 6.0];
const AUXILIARY_WEIGHT: f32 = 0.2;
/// The loss is divided by this nominal number of tokens, so that sparse crops count for less.
const TOKENS_PER_BASE: f32 = 0.15;

/// Tokens whose loss one thread takes.
const PIECE: usize = 4096;

/// Some crops as one sequence, with its tokens.
pub(super) struct Joined {
    /// Each token's kind and label.
    targets: Vec<(SiteKind, Label)>,
    inputs: [Input; 4],
}

impl Joined {
    /// `None` if the crops hold no candidate.
    pub(super) fn new(crops: Vec<Tile>) -> Option<Self> {
        let tile = crops.into_iter().reduce(|mut joined, crop| {
            joined
                .codes
                .extend([base::N; SPACER].iter().chain(&crop.codes));
            joined
                .labels
                .extend([Label::default(); SPACER].iter().chain(&crop.labels));
            joined
        })?;
        let (mut tokens, mut inputs) = (Tokens::default(), <[Input; 4]>::default());
        if tokens.find(&tile.codes) == 0 {
            return None;
        }
        tokens.encode(&mut inputs);
        Some(Self {
            targets: tokens
                .iter()
                .map(|token| (token.kind, tile.labels[token.offset]))
                .collect(),
            inputs,
        })
    }

    /// Their share of the gradients and the loss of a step of `step_bases`.
    pub(super) fn gradients(&self, learner: &Learner, step_bases: u64) -> Result<(Gradients, f64)> {
        let (scale, total) = (1.0 / (TOKENS_PER_BASE * step_bases as f32), OnceLock::new());
        let mut gradients = Gradients::default();
        learner.gradients(
            &self.inputs,
            Mode::Training { seed: 0 },
            &mut gradients,
            &|_, outputs, d_outputs| {
                let [d_logits, d_local, d_classes] = d_outputs else {
                    return;
                };
                let pieces = (
                    d_logits.par_chunks_mut(2 * PIECE),
                    d_local.par_chunks_mut(2 * PIECE),
                    d_classes.par_chunks_mut(AUXILIARY_CLASSES * PIECE),
                );
                let losses = pieces
                    .into_par_iter()
                    .enumerate()
                    .map(|(piece, slopes)| self.loss(piece * PIECE, outputs, slopes.into(), scale));
                let losses: Vec<_> = losses.collect();
                total.get_or_init(|| losses.iter().sum());
            },
        )?;
        Ok((gradients, total.into_inner().unwrap_or(0.0)))
    }

    /// The loss of a piece of the tokens, whose share of each output's gradient is in `slopes`.
    fn loss(&self, first: usize, outputs: &[Vec<f32>], slopes: [&mut [f32]; 3], scale: f32) -> f64 {
        let mut loss = 0.0;
        for (index, &(kind, label)) in self.targets[first..].iter().take(PIECE).enumerate() {
            let at = 2 * index + kind.index();
            for (output, weight) in SITE_WEIGHTS
                .into_iter()
                .enumerate()
                .filter(|_| label.site_loss())
            {
                let (entropy, slope) =
                    binary_entropy(outputs[output][2 * first + at], label.is_site(kind));
                loss += f64::from(weight * scale * entropy);
                slopes[output][at] = weight * scale * slope;
            }
            if label.classes() != 0 {
                let (entropy, d_logits) =
                    class_entropy(&outputs[2].as_chunks().0[first + index], label.classes());
                loss += f64::from(AUXILIARY_WEIGHT * scale * entropy);
                slopes[2].as_chunks_mut().0[index] =
                    d_logits.map(|slope| AUXILIARY_WEIGHT * scale * slope);
            }
        }
        loss
    }
}

/// The cross-entropy of a logit, and its derivative.
fn binary_entropy(logit: f32, truth: bool) -> (f32, f32) {
    let small = (-logit.abs()).exp();
    let probability = if logit > 0.0 { 1.0 } else { small } / (1.0 + small);
    let wrong_by = if truth { -logit } else { logit };
    (
        wrong_by.max(0.0) + (1.0 + small).ln(),
        probability - f32::from(truth),
    )
}

/// Minus the log probability of any class in the mask, and its derivatives.
fn class_entropy(
    logits: &[f32; AUXILIARY_CLASSES],
    allowed: u8,
) -> (f32, [f32; AUXILIARY_CLASSES]) {
    let largest = logits
        .iter()
        .fold(f32::MIN, |largest, &logit| largest.max(logit));
    let all = logits.map(|logit| (logit - largest).max(-60.0).exp());
    let right: [f32; AUXILIARY_CLASSES] =
        std::array::from_fn(|class| all[class] * f32::from(allowed >> class & 1));
    let (total, right_total) = (all.iter().sum::<f32>(), right.iter().sum::<f32>());
    (
        (total / right_total).ln(),
        std::array::from_fn(|class| all[class] / total - right[class] / right_total),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slopes_are_the_derivatives_of_the_entropies() {
        for (logit, truth) in [(-3.0, true), (2.0, true), (0.5, false)] {
            let rise =
                binary_entropy(logit + 0.01, truth).0 - binary_entropy(logit - 0.01, truth).0;
            assert!((rise / 0.02 - binary_entropy(logit, truth).1).abs() < 1e-3);
        }
        let logits = [0.1, -1.0, 2.0, 0.0, 0.3, 1.0, -2.0, 0.7];
        let (entropy, slopes) = class_entropy(&logits, 0b1010);
        for (class, slope) in slopes.into_iter().enumerate() {
            let mut moved = logits;
            moved[class] += 0.001;
            assert!(((class_entropy(&moved, 0b1010).0 - entropy) / 0.001 - slope).abs() < 2e-3);
        }
    }
}
