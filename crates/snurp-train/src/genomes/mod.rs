//! Training a whole-sequence model on annotated genomes, of one species or several.

mod row_loss;
mod source;
mod token_loss;
mod validation;

use rand::RngExt;
use rayon::prelude::*;
use serde_json::json;
use snurp_core::{Device, Gradients, Learner};
use snurp_datasets::tiles::{self, Tile};
use snurp_models::{Architecture, Card, Model, Purpose};
use snurp_seqio::Regions;

use self::row_loss::Rows;
pub use self::source::{Source, SourceFiles};
use self::token_loss::Joined;
use crate::task::{Cadence, Figures, Outcome, Task, generator};
use crate::trainer;
use crate::{Error, Length, Observer, Result, Run};

/// Trains on random crops of the sources, then fits the calibration and the default threshold on
/// their validation regions. Work runs on the current rayon pool.
pub fn train(run: &Run, sources: &[Source], observer: Observer) -> Result<Model> {
    let (mut card, crop) = (Card::new(run.architecture.clone(), None), run.recipe.crop);
    card.network(Purpose::Train)?;
    if !(256..=1 << 24).contains(&crop) {
        return Err(Error::Unsuited(format!(
            "the crop is {crop} bases, but must be from 256 to {}",
            1 << 24
        )));
    }
    if sources.iter().all(|source| source.valid.is_none()) {
        return Err(Error::Unsuited("no source has validation regions, so no threshold could be fitted; let one hold sequence out".into()));
    }
    let validated = sources.iter().filter(|source| source.valid.is_some());
    let introns: Vec<_> = validated
        .flat_map(|source| tiles::intron_lengths(&source.genome, &source.train))
        .collect();
    card.intron_lengths = tiles::percentile_range(&introns);

    let mut task = Genomes {
        run,
        sources,
        samples: Vec::new(),
    };
    task.samples = validation::samples(sources, task.planned_bases());
    let data = sources
        .iter()
        .flat_map(|source| source.files.clone())
        .collect();
    let settings = sources.iter().map(Source::settings).collect();
    trainer::train(run, &task, card, data, settings, observer)
}

struct Genomes<'a> {
    run: &'a Run,
    sources: &'a [Source],
    /// The regions of each source that are validated on.
    samples: Vec<(&'a Source, Regions)>,
}

impl Genomes<'_> {
    fn bases_per_step(&self) -> u64 {
        (self.run.recipe.batch as u64)
            .saturating_mul(self.run.recipe.crop as u64)
            .max(1)
    }

    /// Roughly how many bases the whole run will read.
    fn planned_bases(&self) -> u64 {
        const BASES_A_MINUTE: f64 = 2e8;
        match self.run.recipe.length {
            Length::Steps(steps) => steps.saturating_mul(self.bases_per_step()),
            Length::Epochs(epochs) => {
                epochs.saturating_mul(self.steps_per_epoch() * self.bases_per_step())
            }
            Length::Minutes(minutes) => (minutes * BASES_A_MINUTE) as u64,
        }
    }

    fn crop(&self, step: u64, number: usize, context: usize) -> Tile {
        let mut random = generator(self.run.seed, step, number as u64);
        let mut place =
            random.random::<f64>() * self.sources.iter().map(|source| source.weight).sum::<f64>();
        let chosen = self.sources.iter().find(|source| {
            place -= source.weight;
            place < 0.0
        });
        let mut tile = Tile::default();
        chosen.or(self.sources.last()).inspect(|source| {
            source
                .tiles
                .sample(&mut random, self.run.recipe.crop + context, &mut tile)
        });
        tile
    }
}

enum Batch {
    Tokens(Vec<Joined>),
    Rows(Rows),
}

impl Task for Genomes<'_> {
    type Batch = Batch;

    const CADENCE: Cadence = Cadence::Fifths;

    fn closing_seconds(&self) -> f64 {
        0.0
    }

    fn steps_per_epoch(&self) -> u64 {
        self.sources
            .iter()
            .map(|source| source.tiles.bases())
            .sum::<u64>()
            .div_ceil(self.bases_per_step())
    }

    fn batch(&self, step: u64) -> Batch {
        if let Architecture::SpliceAi(config) = &self.run.architecture {
            let crops: Vec<_> = (0..self.run.recipe.batch)
                .map(|number| self.crop(step, number, config.context))
                .collect();
            return Batch::Rows(Rows::new(config, &crops));
        }
        // A CPU thread takes a crop at a time, which stays in its cache; a GPU takes them joined.
        let crops: Vec<_> = (0..self.run.recipe.batch).collect();
        let together = if self.run.device == Device::Cpu {
            1
        } else {
            crops.len()
        };
        let parts = crops.par_chunks(together).filter_map(|crops| {
            Joined::new(
                crops
                    .par_iter()
                    .map(|&number| self.crop(step, number, 0))
                    .collect(),
            )
        });
        Batch::Tokens(parts.collect())
    }

    fn gradients(
        &self,
        learner: &Learner,
        batch: &Batch,
        found: &mut Gradients,
    ) -> Result<Outcome> {
        let parts = match batch {
            Batch::Rows(rows) => {
                return Ok(Outcome {
                    loss: rows.gradients(learner, found)?,
                    accuracy: None,
                });
            }
            Batch::Tokens(parts) => parts
                .par_iter()
                .with_max_len(1)
                .map(|part| part.gradients(learner, self.bases_per_step())),
        };
        let mut total = Outcome::default();
        found.weights.clear();
        for (part, loss) in parts.collect::<Result<Vec<_>>>()? {
            found.weights.resize(part.weights.len(), 0.0);
            found
                .weights
                .iter_mut()
                .zip(part.weights)
                .for_each(|(total, value)| *total += value);
            total.loss += loss;
        }
        Ok(total)
    }

    fn validate(&self, model: &Model) -> Result<Figures> {
        Ok(
            validation::scan(model, &self.samples, self.run.device, None)?
                .figures(model)?
                .0,
        )
    }

    fn finish(&self, model: &mut Model, _: Option<&Figures>) -> Result<Figures> {
        // A calibration needs many sites, so it reads more unless the clock limits the run.
        let times = match self.run.recipe.length {
            Length::Minutes(_) => 1,
            _ => 5,
        };
        let samples = validation::samples(self.sources, self.planned_bases().saturating_mul(times));
        let mut candidates = Default::default();
        let scans = validation::scan(model, &samples, self.run.device, Some(&mut candidates))?;
        candidates.fit(&mut model.card);
        let (figures, evaluations) = scans.figures(model)?;
        model.card.provenance.validation = json!(evaluations);
        Ok(figures)
    }
}
