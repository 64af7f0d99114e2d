//! What the training loop needs of its data.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use snurp_core::{Gradients, Learner};
use snurp_models::Model;

use crate::Result;

/// The figure that [`Keep::BestAccuracy`](crate::Keep::BestAccuracy) goes by.
pub(crate) const VALID_ACCURACY: &str = "validation accuracy";

pub(crate) type Figures = BTreeMap<String, f64>;

/// When a task is validated.
#[derive(PartialEq)]
pub(crate) enum Cadence {
    /// After each epoch, and after the last step.
    Epochs,
    /// After each fifth of the run; [`Task::finish`] stands in for the last.
    Fifths,
}

/// What one step gives beside its gradients.
#[derive(Default)]
pub(crate) struct Outcome {
    pub loss: f64,
    pub accuracy: Option<f64>,
}

/// Data to learn from.
pub(crate) trait Task: Sync {
    /// One step's data, ready for the network.
    type Batch: Send + Sync;

    const CADENCE: Cadence;

    fn steps_per_epoch(&self) -> u64;

    /// A guess at the time that the last validation and [`Task::finish`] will take.
    fn closing_seconds(&self) -> f64;

    /// It depends on nothing but the seed and `step`.
    fn batch(&self, step: u64) -> Self::Batch;

    /// Overwrites `found`.
    fn gradients(
        &self,
        learner: &Learner,
        batch: &Self::Batch,
        found: &mut Gradients,
    ) -> Result<Outcome>;

    /// Figures on validation data.
    fn validate(&self, model: &Model) -> Result<Figures>;

    /// Fits the calibration and the threshold, and records the final figures. `kept` are those of
    /// the model's epoch, if it was validated.
    fn finish(&self, model: &mut Model, kept: Option<&Figures>) -> Result<Figures>;
}

/// The generator for one part of one step.
pub(crate) fn generator(seed: u64, step: u64, part: u64) -> Pcg64Mcg {
    let mix =
        |state: u64, value: u64| rand::Rng::next_u64(&mut Pcg64Mcg::seed_from_u64(state ^ value));
    Pcg64Mcg::seed_from_u64([seed, step, part].into_iter().fold(0, mix))
}
