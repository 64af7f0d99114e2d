//! Grad-CAM (Selvaraju et al. 2017) on the probability of each window's own class.
//!
//! Each channel of a layer is weighted by its gradient's mean over positions. The sum is clipped at
//! zero, divided by its maximum, and stretched linearly to the window. A map with nothing above
//! zero stays all zeros.

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use snurp_core::Spares;
use snurp_core::explain::{Tap, Trace};
use snurp_models::architectures::{Ensemble, encode_windows};
use snurp_models::{Model, Scorer};

use super::{Progress, SYMBOLS, Scores};
use crate::{Error, Options, Result, Subjects};

const BATCH: usize = 6;

pub(crate) fn prepare(model: &Model, options: &Options) -> Result<Tap> {
    let last = model
        .network()
        .layers()
        .filter(|&(_, convolves)| convolves)
        .map(|(name, _)| name)
        .last();
    let layer = options
        .layer
        .as_deref()
        .or(last)
        .filter(|_| model.card.window.is_some())
        .ok_or_else(|| {
            Error::Request(format!(
                "Grad-CAM does not fit {} ({}); use --method mutagenesis",
                model.card.architecture.name(),
                if last.is_some() {
                    "it does not classify windows"
                } else {
                    "it has no convolution"
                }
            ))
        })?;
    // An ensemble's hard votes would pass no gradient, so its members answer for themselves.
    let network = model.card.network(snurp_models::Purpose::Train)?;
    let member = Ensemble::member_of(layer);
    let known = network.layers().any(|(name, _)| name == layer);
    Ok(Tap::new(
        &member.filter(|_| known).map_or_else(
            || model.network().clone(),
            |member| network.select(&[member]),
        ),
        model.weights(),
        layer,
    )?)
}

pub(crate) fn score(
    (model, scorer): (&Model, &Scorer),
    subjects: &Subjects,
    options: &Options,
    progress: Progress,
) -> Result<Scores> {
    let (tap, head, mut scores) = (
        prepare(model, options)?,
        model.card.architecture.head(),
        Scores::zeros(subjects),
    );
    let (site, other, length) = (
        model.card.class(subjects.kind).unwrap_or(0),
        model.card.kinds().len(),
        subjects.extent.length,
    );
    let traces = Spares::<Trace>::default();
    scores
        .rows(subjects, BATCH)
        .for_each(|((batch, by_base), outputs)| {
            let mut trace = traces.take();
            let codes = batch
                .iter()
                .map(|subject| subjects.extent.window(subject))
                .collect::<Vec<_>>()
                .concat();
            let tapped = tap.run(encode_windows(&codes, batch.len()), &mut trace, |logits| {
                let mut d_logits = Vec::new();
                for ((logits, subject), outputs) in logits
                    .chunks(other + 1)
                    .zip(batch)
                    .zip(outputs.chunks_mut(2))
                {
                    let mut logs = logits.to_vec();
                    head.log_probabilities(&mut logs);
                    outputs[0] = logs[site].exp();
                    d_logits
                        .extend(head.direction(logits, if subject.is_site { site } else { other }));
                }
                d_logits
            });
            let size = tapped.values.len() / batch.len();
            for ((values, gradient), by_base) in tapped
                .values
                .chunks(size)
                .zip(tapped.gradient.chunks(size))
                .zip(by_base.chunks_mut(length * SYMBOLS))
            {
                let shaped = |values| {
                    ArrayView2::from_shape((size / tapped.channels, tapped.channels), values)
                };
                let (Ok(values), Ok(gradient)) = (shaped(values), shaped(gradient)) else {
                    continue;
                };
                let map = normalised(
                    values.dot(&gradient.sum_axis(Axis(0))).to_vec(),
                    options.flip_sign,
                );
                by_base
                    .chunks_mut(SYMBOLS)
                    .enumerate()
                    .for_each(|(index, scores)| scores.fill(stretched(&map, length, index)));
            }
            traces.give_back(trace);
            progress(batch.len() as f64);
        });
    if model.card.architecture.ensemble().is_some() {
        let codes: Vec<_> = subjects
            .all
            .iter()
            .flat_map(|subject| subjects.extent.window(subject))
            .copied()
            .collect();
        scores
            .outputs
            .column_mut(0)
            .assign(&scorer.classify(&codes)?.column(site));
    }
    Ok(scores)
}

fn normalised(mut map: Vec<f32>, flip_sign: bool) -> Vec<f32> {
    let sign = if flip_sign && map[0] < 0.0 { -1.0 } else { 1.0 };
    let largest = map.iter().fold(f32::MIN_POSITIVE, |largest, value| {
        largest.max(sign * value)
    });
    map.iter_mut()
        .for_each(|value| *value = (sign * *value).max(0.0) / largest);
    map
}

/// Linear interpolation between the centres of the map's cells.
fn stretched(map: &[f32], length: usize, index: usize) -> f32 {
    let place = ((index as f32 + 0.5) * map.len() as f32 / length as f32 - 0.5)
        .clamp(0.0, (map.len() - 1) as f32);
    let (left, right) = (map[place.floor() as usize], map[place.ceil() as usize]);
    left + place.fract() * (right - left)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_are_clipped_scaled_and_stretched() {
        assert_eq!(normalised(vec![-1.0, 4.0, 2.0], false), [0.0, 1.0, 0.5]);
        assert_eq!(normalised(vec![-1.0, 4.0, -2.0], true), [0.5, 0.0, 1.0]);
        assert_eq!(normalised(vec![-1.0, 0.0], false), [0.0, 0.0]);
        assert_eq!(
            [0, 1, 2, 3].map(|index| stretched(&[0.0, 1.0], 4, index)),
            [0.0, 0.25, 0.75, 1.0]
        );
    }
}
