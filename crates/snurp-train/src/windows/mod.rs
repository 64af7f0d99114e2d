//! Training a window classifier on a data set, and measuring one on it.

mod combiner;
mod loss;
mod measures;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::json;
use snurp_core::{Gradients, Input, Learner, Mode};
use snurp_datasets::windows::{Candidate, Dataset, GenomicSample, Manifest, Windows};
use snurp_models::architectures::encode_windows;
use snurp_models::{Card, DataFile, Head, Model, Scorer, WindowSpec};
use snurp_seqio::SiteKind;
use snurp_seqio::base::{C, G};

use self::loss::{learn, likeliest};
pub use self::measures::{Measures, measure};
use crate::fit::Candidates;
use crate::task::{Cadence, Figures, Outcome, Task, VALID_ACCURACY, generator};
use crate::trainer;
use crate::{Error, Event, Length, Observer, Result, Run};

/// A short run looks at no fewer validation windows, or genomic candidates, than this.
const FEWEST_JUDGED: usize = 256;

/// The window that a model of this data set reads.
pub(crate) fn window(manifest: &Manifest) -> WindowSpec {
    let layout = manifest.layout;
    WindowSpec {
        length: layout.length,
        offsets: [layout.donor_offset, layout.acceptor_offset],
        kinds: manifest.kinds(),
        gc_donors: false,
    }
}

/// Whether enough of the other windows show GC where a donor would be, for a model to learn that
/// most GCs are no site.
fn has_gc_decoys(windows: &Windows, spec: &WindowSpec) -> bool {
    let others = windows
        .iter()
        .zip(windows.labels())
        .filter(|&(_, &label)| usize::from(label) == spec.kinds.len());
    let (gc, all) = others.fold((0, 0), |(gc, all), (window, _)| {
        (
            gc + usize::from(
                window
                    .get(spec.offsets[SiteKind::Donor.index()]..)
                    .is_some_and(|rest| rest.starts_with(&[G, C])),
            ),
            all + 1,
        )
    });
    50 * gc >= all
}

/// Trains on the training part in a new order each epoch, and validates after each. Then fits the
/// calibration and the default threshold on the data set's genomic sample, if it has one. Work
/// runs on the current rayon pool.
pub fn train(run: &Run, dataset: &Dataset, observer: Observer) -> Result<Model> {
    run.recipe.check()?;
    let (manifest, mut spec) = (&dataset.manifest, window(&dataset.manifest));
    spec.gc_donors = spec.kinds.contains(&SiteKind::Donor) && has_gc_decoys(&dataset.train, &spec);
    let card = Card {
        intron_lengths: manifest.intron_lengths,
        ..Card::new(run.architecture.clone(), Some(spec))
    };
    if dataset.train.is_empty() {
        return Err(Error::Unsuited(
            "the data set has no training windows; build one that has".into(),
        ));
    }
    let mut task = Classes {
        run,
        dataset,
        head: run.architecture.head(),
        order: Mutex::default(),
        judged: 0,
        seconds_a_window: 0.0,
    };
    task.plan(&card)?;
    let data = manifest.checksums.iter().map(|(file, sha256)| DataFile {
        source: manifest.protocol.name().into(),
        file: file.clone(),
        sha256: Some(sha256.clone()),
    });
    let settings = json!({ "protocol": manifest.protocol, "split": manifest.split, "counts": manifest.counts });
    let model = trainer::train(run, &task, card, data.collect(), settings, observer)?;
    if !model.card.fitted {
        let _ = observer(Event::Note(
            "the data set has no genomic sequence to fit a threshold on, so a scan with this model will call far too much; build it with --genome to get one",
        ));
    }
    Ok(model)
}

struct Classes<'a> {
    run: &'a Run,
    dataset: &'a Dataset,
    head: Head,
    /// The latest epoch, and its order of windows.
    order: Mutex<Option<(u64, Arc<[usize]>)>>,
    /// The most windows that one validation, or the calibration, looks at.
    judged: usize,
    seconds_a_window: f64,
}

/// The first `most` windows, which are in random order, and their labels.
fn first(windows: &Windows, most: usize) -> (&[u8], &[u8]) {
    let count = windows.len().min(most);
    (
        &windows.codes()[..count * windows.window_length()],
        &windows.labels()[..count],
    )
}

impl Classes<'_> {
    /// Keeps validation and calibration a small part of a short run.
    fn plan(&mut self, card: &Card) -> Result<()> {
        let recipe = &self.run.recipe;
        self.judged = FEWEST_JUDGED.max(match recipe.length {
            Length::Epochs(epochs) => self.dataset.train.len().saturating_mul(epochs as usize),
            Length::Steps(steps) => recipe.batch.saturating_mul(steps as usize),
            Length::Minutes(minutes) => {
                let scorer = Scorer::new(&Model::untrained(card.clone(), 0)?, self.run.device)?;
                let (codes, labels) = first(&self.dataset.train, 96);
                scorer.classify(codes)?;
                let started = Instant::now();
                scorer.classify(codes)?;
                self.seconds_a_window = started.elapsed().as_secs_f64() / labels.len() as f64;
                (0.08 * 60.0 * minutes / self.seconds_a_window) as usize
            }
        });
        Ok(())
    }

    fn order(&self, epoch: u64) -> Arc<[usize]> {
        let mut held = self.order.lock().unwrap_or_else(PoisonError::into_inner);
        held.take_if(|held| held.0 != epoch);
        let shuffled = || {
            let mut order: Vec<_> = (0..self.dataset.train.len()).collect();
            order.shuffle(&mut generator(self.run.seed, epoch, 0));
            (epoch, order.into())
        };
        held.get_or_insert_with(shuffled).1.clone()
    }

    /// Fits the card on an even share of the sample, less the GCs that the model will not score.
    fn calibrate(&self, sample: &GenomicSample, scorer: &Scorer, card: &mut Card) -> Result<()> {
        let (spec, every) = (scorer.window()?, sample.len().div_ceil(self.judged).max(1));
        let scored = sample
            .candidates()
            .iter()
            .zip(sample.windows().iter())
            .filter(|(candidate, window)| {
                spec.gc_donors
                    || !window[spec.offsets[candidate.kind.index()]..].starts_with(&[G, C])
            });
        let (chosen, windows): (Vec<&Candidate>, Vec<_>) = scored.step_by(every).unzip();
        let mut candidates = Candidates::default();
        for (candidate, logits) in chosen
            .into_iter()
            .zip(scorer.class_logits(&windows.concat())?.rows())
        {
            if let Some(class) = spec.kinds.iter().position(|&kind| kind == candidate.kind) {
                candidates.push(
                    candidate.kind,
                    logits[class],
                    candidate.truth,
                    candidate.weight,
                );
            }
        }
        candidates.fit(card);
        Ok(())
    }
}

impl Task for Classes<'_> {
    type Batch = (Vec<Input>, Vec<u8>, Mode);

    const CADENCE: Cadence = Cadence::Epochs;

    fn steps_per_epoch(&self) -> u64 {
        self.dataset.train.len().div_ceil(self.run.recipe.batch) as u64
    }

    fn closing_seconds(&self) -> f64 {
        let fitted = self
            .run
            .architecture
            .ensemble()
            .map_or(0, |_| self.dataset.train.len().min(combiner::MOST_WINDOWS));
        let counts = [
            self.dataset.valid.len(),
            self.dataset.manifest.counts.genomic,
            fitted,
        ];
        counts
            .iter()
            .map(|&count| count.min(self.judged) as f64 * self.seconds_a_window)
            .sum()
    }

    fn batch(&self, step: u64) -> Self::Batch {
        let (windows, order) = (
            &self.dataset.train,
            self.order(step / self.steps_per_epoch()),
        );
        let batch = order
            .chunks(self.run.recipe.batch)
            .nth((step % self.steps_per_epoch()) as usize)
            .unwrap_or_default();
        let codes = batch
            .iter()
            .map(|&index| windows.window(index))
            .collect::<Vec<_>>()
            .concat();
        let labels: Vec<_> = batch.iter().map(|&index| windows.labels()[index]).collect();
        let mode = Mode::Training {
            seed: generator(self.run.seed, step, 1).next_u64(),
        };
        (encode_windows(&codes, batch.len()), labels, mode)
    }

    fn gradients(
        &self,
        learner: &Learner,
        (inputs, labels, mode): &Self::Batch,
        found: &mut Gradients,
    ) -> Result<Outcome> {
        learn(learner, inputs, *mode, (self.head, labels), found)
    }

    fn validate(&self, model: &Model) -> Result<Figures> {
        let (codes, labels) = first(&self.dataset.valid, self.judged);
        if labels.is_empty() {
            return Ok(Figures::new());
        }
        let (mut loss, mut right) = (0.0, 0.0);
        for (row, &label) in Scorer::new(model, self.run.device)?
            .classify(codes)?
            .rows()
            .into_iter()
            .zip(labels)
        {
            loss -= f64::from(row[usize::from(label)].max(1e-7).ln());
            right += f64::from(likeliest(&row.to_vec()) == usize::from(label));
        }
        let count = labels.len() as f64;
        Ok(BTreeMap::from([
            (VALID_ACCURACY.into(), right / count),
            ("validation loss".into(), loss / count),
        ]))
    }

    fn finish(&self, model: &mut Model, kept: Option<&Figures>) -> Result<Figures> {
        let mut figures = kept.cloned().unwrap_or_default();
        if let Some(ensemble) = self.run.architecture.ensemble() {
            *model = combiner::fit(
                ensemble,
                model,
                first(&self.dataset.train, self.judged.min(combiner::MOST_WINDOWS)),
                self.run.device,
            )?;
            figures.extend(self.validate(model)?);
        }
        if let Some(sample) = &self.dataset.genomic {
            self.calibrate(
                sample,
                &Scorer::new(model, self.run.device)?,
                &mut model.card,
            )?;
        }
        let [accuracy, loss] = [VALID_ACCURACY, "validation loss"].map(|name| figures.get(name));
        model.card.provenance.validation =
            json!({ "split": self.dataset.manifest.split, "accuracy": accuracy, "loss": loss });
        Ok(figures)
    }
}
