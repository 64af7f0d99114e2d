//! A window classifier's loss on one batch.

use snurp_core::{Gradients, Input, Learner, Mode};
use snurp_models::Head;

use crate::Result;
use crate::task::Outcome;

pub(super) fn likeliest(values: &[f32]) -> usize {
    (0..values.len())
        .reduce(|best, class| {
            if values[class] > values[best] {
                class
            } else {
                best
            }
        })
        .unwrap_or(0)
}

/// Runs a batch forward and back. Its loss is the mean over the windows, summed over the outputs.
pub(super) fn learn(
    learner: &Learner,
    inputs: &[Input],
    mode: Mode,
    (head, labels): (Head, &[u8]),
    found: &mut Gradients,
) -> Result<Outcome> {
    let share = 1.0 / labels.len() as f32;
    learner.gradients(inputs, mode, found, &|windows, outputs, d_outputs| {
        for (output, d_output) in outputs.iter().zip(d_outputs) {
            let classes = output.len() / windows.len();
            for ((logits, slopes), &label) in output
                .chunks(classes)
                .zip(d_output.chunks_mut(classes))
                .zip(&labels[windows.clone()])
            {
                head.loss(logits, label.into(), slopes);
                slopes.iter_mut().for_each(|slope| *slope *= share);
            }
        }
    })?;
    let (mut loss, mut right) = (0.0, 0.0);
    for (logits, &label) in found
        .outputs
        .iter()
        .flat_map(|output| output.chunks(output.len() / labels.len()).zip(labels))
    {
        loss += f64::from(share * head.loss(logits, label.into(), &mut logits.to_vec()));
        right += f64::from(likeliest(logits) == usize::from(label));
    }
    Ok(Outcome {
        loss,
        accuracy: Some(right / (labels.len() * found.outputs.len()) as f64),
    })
}
