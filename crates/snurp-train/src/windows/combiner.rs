//! Fitting an ensemble's combiner on what its finished members say of the training windows.

use ndarray::ArrayView2;
use rayon::prelude::*;
use snurp_core::{Device, Gradients, Input, Learner, Mode, Predictor, Workspace};
use snurp_models::architectures::{Ensemble, encode_windows};
use snurp_models::{Model, Purpose};

use crate::optimiser::{Moments, Update};
use crate::{Method, Recipe, Result};

/// Plenty for its twenty or so weights.
pub(super) const MOST_WINDOWS: usize = 8192;

/// Steps of Adam on all the windows at once, with a rate that falls to zero: enough to converge.
const STEPS: u64 = 400;
const RATE: f32 = 0.05;

pub(super) fn fit(
    ensemble: Ensemble,
    model: &Model,
    (codes, labels): (&[u8], &[u8]),
    device: Device,
) -> Result<Model> {
    let (length, members) = (
        codes.len() / labels.len(),
        Predictor::new(
            &model.card.network(Purpose::Train)?,
            model.weights(),
            device,
        )?,
    );
    let batches = codes
        .par_chunks(12 * length)
        .map_init(Workspace::default, |workspace, codes| {
            let outputs = members.run(&encode_windows(codes, codes.len() / length), workspace)?;
            Ok(outputs.into_iter().map(<[f32]>::to_vec).collect::<Vec<_>>())
        });
    let joined = batches
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .reduce(|mut all, batch| {
            all.iter_mut()
                .zip(batch)
                .for_each(|(all, logits)| all.extend(logits));
            all
        });
    let logits = joined.unwrap_or_default();
    let logits: Vec<_> = logits
        .iter()
        .map(|logits| ArrayView2::from(logits.as_chunks::<2>().0))
        .collect();

    let (network, architecture) = (ensemble.combiner(&logits)?, &model.card.architecture);
    let recipe = Recipe {
        optimiser: Method::Adam,
        ..Recipe::for_architecture(architecture)
    };
    let (mut weights, mut moments) = (network.draw_weights(0), Moments::default());
    let (mut learner, mut gradients) = (
        Learner::new(&network, &weights, Device::Cpu)?,
        Gradients::default(),
    );
    let numbers = [Input::symbols(labels.len(), 0..labels.len() as u16)];
    for step in 0..STEPS {
        learner.load(&weights)?;
        super::learn(
            &learner,
            &numbers,
            Mode::Inference,
            (architecture.head(), labels),
            &mut gradients,
        )?;
        let rate = |_: &str| RATE * (1.0 - step as f32 / STEPS as f32);
        Update {
            recipe: &recipe,
            rate: &rate,
            number: step + 1,
            scale: 1.0,
        }
        .apply(&network, &mut weights, &gradients.weights, &mut moments);
    }
    let members = &model.weights()[..model.weights().len() - weights.len()];
    Ok(Model::with_weights(
        model.card.clone(),
        [members, &weights].concat(),
    )?)
}
