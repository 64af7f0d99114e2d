//! What to train and how, apart from the data.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use snurp_core::Device;
use snurp_models::{Architecture, Card, Model, Purpose, WindowSpec};
use snurp_seqio::Output;

use crate::{Error, Recipe, Result};

/// One training run's settings.
#[derive(Clone, Debug)]
pub struct Run {
    /// What to train.
    pub architecture: Architecture,
    /// How.
    pub recipe: Recipe,
    /// Decides the starting weights and every sample.
    pub seed: u64,
    /// Where to compute.
    pub device: Device,
    /// A model of the same architecture to start from.
    pub init: Option<Model>,
    /// Where the state is saved, every half minute and on stopping.
    pub checkpoint: Option<PathBuf>,
    /// Whether to go on from the checkpoint. Otherwise an existing one is an error, never replaced.
    pub resume: bool,
    /// The terms of use to record in the model.
    pub licence: Option<String>,
    /// When the clock of [`Length::Minutes`](crate::Length::Minutes) started.
    pub started: Instant,
}

impl Run {
    /// A run of the architecture's own recipe, on the CPU, with seed 0 and no checkpoint.
    pub fn new(architecture: Architecture) -> Self {
        Self {
            recipe: Recipe::for_architecture(&architecture),
            architecture,
            seed: 0,
            device: Device::Cpu,
            init: None,
            checkpoint: None,
            resume: false,
            licence: None,
            started: Instant::now(),
        }
    }

    /// The checkpoint that goes with a model file: its name with `.checkpoint` added.
    pub fn checkpoint_for(model: &Path) -> PathBuf {
        model.with_added_extension("checkpoint")
    }

    /// Writes the finished model, whole or not at all, and only then removes the checkpoint.
    pub fn save(&self, model: &Model, path: &Path) -> Result<()> {
        write(path, [model.to_bytes()?])?;
        match self
            .checkpoint
            .as_deref()
            .filter(|checkpoint| checkpoint.exists())
        {
            Some(checkpoint) => Ok(std::fs::remove_file(checkpoint)
                .map_err(|error| snurp_seqio::Error::io(checkpoint, error))?),
            None => Ok(()),
        }
    }

    /// Weights for the card's training network: drawn from the seed, or else those of `init`.
    pub(crate) fn starting_weights(&self, card: &Card) -> Result<Vec<f32>> {
        let mut weights = card.network(Purpose::Train)?.draw_weights(self.seed);
        if let Some(init) = &self.init {
            let unlike = |(from, to): (&WindowSpec, &WindowSpec)| !from.is_like(to);
            if init.card.architecture != card.architecture
                || init
                    .card
                    .window
                    .as_ref()
                    .zip(card.window.as_ref())
                    .is_some_and(unlike)
            {
                let (from, to) = (init.card.architecture.name(), card.architecture.name());
                return Err(Error::Unsuited(format!(
                    "the model to start from ({from}) differs from the one to train ({to}) in its architecture, settings or window; start from one that matches"
                )));
            }
            weights[..init.weights().len()].copy_from_slice(init.weights());
        }
        Ok(weights)
    }
}

pub(crate) fn write(
    path: &Path,
    parts: impl IntoIterator<Item = Vec<u8>>,
) -> snurp_seqio::Result<()> {
    let mut output = Output::create(Some(path))?;
    parts
        .into_iter()
        .try_for_each(|part| output.write_all(&part))?;
    output.finish()
}
