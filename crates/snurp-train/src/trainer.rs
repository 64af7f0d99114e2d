//! The training loop, for every shape of model.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use snurp_core::{Device, Gradients, Learner, Network};
use snurp_models::{Card, DataFile, Model, Provenance, Purpose};

use crate::checkpoint::{State, Sums, refusal};
use crate::optimiser::{Update, norm, penalise};
use crate::task::{Cadence, Figures, Outcome, Task, VALID_ACCURACY};
use crate::{Error, Event, Keep, Length, Observer, Record, Result, Run};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(30);

/// Keras's momentum for a batch norm's running statistics.
const STATISTICS_MOMENTUM: f32 = 0.99;

struct Trainer<'a, T: Task> {
    run: &'a Run,
    task: &'a T,
    card: Card,
    network: Network,
    learner: Learner,
    gradients: Gradients,
    /// The next step's batch, if it was prepared ahead.
    ahead: Option<T::Batch>,
    identity: Value,
    state: State,
    /// Time that earlier attempts spent.
    earlier: f64,
    /// Time to set aside for what follows the last step.
    closing: f64,
    /// When this attempt's first step began, and how much of the run was done by then.
    origin: (f64, f64),
}

/// Trains a model for `card`, whose provenance it fills in.
pub(crate) fn train(
    run: &Run,
    task: &impl Task,
    mut card: Card,
    data: Vec<DataFile>,
    settings: Value,
    observer: Observer,
) -> Result<Model> {
    run.recipe.check()?;
    run.device.check()?;
    let start = run.init.as_ref().map(Model::checksum);
    card.provenance = Provenance {
        maker: concat!("snurp ", env!("CARGO_PKG_VERSION")).into(),
        recipe: json!({ "training": run.recipe, "data": settings, "init": start }),
        seed: run.seed,
        licence: run.licence.clone(),
        data,
        ..Default::default()
    };
    let identity = json!({
        "architecture": [card.architecture, card.window],
        "recipe or length": run.recipe,
        "seed": run.seed,
        "set of data": [card.provenance.data, settings],
        "model to start from": start,
    });
    let network = card.network(Purpose::Train)?;
    let state = match run.checkpoint.as_deref().filter(|path| path.exists()) {
        Some(path) if run.resume => State::load(path, &identity, network.weight_count())?,
        Some(path) => {
            return Err(refusal(
                path,
                "an unfinished run left this checkpoint; give --resume to go on from it, or delete it",
            ));
        }
        None => State {
            weights: run.starting_weights(&card)?,
            ..Default::default()
        },
    };
    if run.resume {
        let note = match state.step {
            0 => "there is no checkpoint to resume, so training starts afresh".into(),
            step => format!("resuming after step {step}"),
        };
        let _ = observer(Event::Note(&note));
    }
    let (learner, gradients) = (
        Learner::new(&network, &state.weights, run.device)?,
        Gradients::default(),
    );
    let (earlier, origin) = (state.seconds, (0.0, 0.0));
    Trainer {
        run,
        task,
        card,
        network,
        learner,
        gradients,
        ahead: None,
        identity,
        state,
        earlier,
        closing: task.closing_seconds(),
        origin,
    }
    .go(observer)
}

impl<T: Task> Trainer<'_, T> {
    fn go(mut self, observer: Observer) -> Result<Model> {
        if let Length::Minutes(minutes) = self.run.recipe.length {
            self.origin = (self.seconds(), self.earlier / (60.0 * minutes));
        }
        let mut saved = Instant::now();
        while self.state.step == 0 || (self.done(0.0) < 1.0 && !self.is_out_of_patience()) {
            let loss = self.step()?;
            let done = self.done(0.0);
            let due = match T::CADENCE {
                Cadence::Epochs => self.state.step.is_multiple_of(self.task.steps_per_epoch()),
                Cadence::Fifths => done < 1.0 && (done * 5.0) as usize > self.state.history.len(),
            };
            if due {
                self.validate(observer)?;
            }
            let stop = observer(Event::Step {
                step: self.state.step,
                done: done.min(1.0),
                loss,
            })
            .is_break();
            if stop || saved.elapsed() > CHECKPOINT_EVERY {
                self.save()?;
                saved = Instant::now();
            }
            if stop {
                return Err(Error::Stopped {
                    step: self.state.step,
                    checkpoint: self.run.checkpoint.clone(),
                });
            }
        }
        self.finish(observer)
    }

    fn finish(mut self, observer: Observer) -> Result<Model> {
        if T::CADENCE == Cadence::Epochs && self.state.since.steps > 0 {
            self.validate(observer)?;
        }
        let best = self
            .best_record()
            .filter(|_| !self.state.best.is_empty())
            .cloned();
        if let Some(best) = &best {
            self.state.weights = std::mem::take(&mut self.state.best);
            let _ = observer(Event::Note(&format!("keeping {best}")));
        }
        self.release();
        self.state.moments = Default::default();
        let mut model = self.model()?;
        let figures = self.task.finish(
            &mut model,
            best.as_ref()
                .or(self.state.history.last())
                .map(|record| &record.figures),
        )?;
        if T::CADENCE == Cadence::Fifths {
            self.record(figures, observer);
        }
        model.card.provenance.steps = self.state.step;
        model.card.provenance.history = json!(self.state.history);
        Ok(model)
    }

    fn validate(&mut self, observer: Observer) -> Result<()> {
        let started = Instant::now();
        self.release();
        let figures = match self.model().and_then(|model| self.task.validate(&model)) {
            Err(Error::Model(snurp_models::Error::Network(snurp_core::Error::NotFinite))) => {
                return Err(self.diverged(self.state.step));
            }
            figures => figures?,
        };
        self.closing = self
            .task
            .closing_seconds()
            .max(1.5 * started.elapsed().as_secs_f64());
        self.record(figures, observer);
        if self.run.recipe.keep == Keep::BestAccuracy
            && self
                .best_record()
                .is_some_and(|best| best.step == self.state.step)
        {
            self.state.best = self.state.weights.clone();
        }
        Ok(())
    }

    /// Frees what only a step needs, before a model is made and run beside it.
    fn release(&mut self) {
        self.learner.release();
        self.gradients = Gradients::default();
    }

    fn best_record(&self) -> Option<&Record> {
        let validated = self
            .state
            .history
            .iter()
            .filter_map(|record| Some((record, record.figures.get(VALID_ACCURACY)?)));
        validated
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map(|best| best.0)
    }

    fn is_out_of_patience(&self) -> bool {
        self.run.recipe.patience.is_some_and(|patience| {
            patience.is_spent(self.state.history.iter().map(|record| record.loss))
        })
    }

    fn diverged(&self, step: u64) -> Error {
        Error::Diverged {
            step,
            checkpoint: self.run.checkpoint.clone().filter(|path| path.exists()),
        }
    }

    fn seconds(&self) -> f64 {
        self.earlier + self.run.started.elapsed().as_secs_f64()
    }

    /// The share of the run that is done, `ahead` steps from now.
    fn done(&self, ahead: f64) -> f64 {
        let step = self.state.step as f64 + ahead;
        match self.run.recipe.length {
            Length::Steps(steps) => step / steps as f64,
            Length::Epochs(epochs) => step / (epochs as f64 * self.task.steps_per_epoch() as f64),
            Length::Minutes(minutes) => {
                let (began, done) = self.origin;
                let left = 60.0 * minutes - self.closing - began;
                if left > 0.0 {
                    done + (1.0 - done) * (self.seconds() - began) / left
                } else {
                    1.0
                }
            }
        }
    }

    fn step(&mut self) -> Result<f64> {
        let (recipe, step, done) = (&self.run.recipe, self.state.step, self.done(0.5));
        self.learner.load(&self.state.weights)?;
        let (task, learner, found) = (self.task, &self.learner, &mut self.gradients);
        let batch = self.ahead.take().unwrap_or_else(|| task.batch(step));
        // The host is idle while a GPU works.
        let outcome;
        (outcome, self.ahead) = match self.run.device {
            Device::Cpu => (task.gradients(learner, &batch, found), None),
            _ => rayon::join(
                || task.gradients(learner, &batch, found),
                || Some(task.batch(step + 1)),
            ),
        };
        let Outcome { loss, accuracy } = outcome?;
        let Gradients {
            weights: gradient,
            statistics,
            ..
        } = &mut self.gradients;
        gradient.resize(self.state.weights.len(), 0.0);
        let loss = loss + penalise(recipe, &self.network, &self.state.weights, gradient);
        let length = norm(gradient);
        if !(loss.is_finite() && length.is_finite()) {
            return Err(self.diverged(step + 1));
        }
        let scale = recipe
            .clip_norm
            .map_or(1.0, |limit| (limit / length).min(1.0));
        let State {
            weights,
            moments,
            since,
            ..
        } = &mut self.state;
        Update {
            recipe,
            rate: &|name| recipe.rate(name, step, done),
            number: step + 1,
            scale,
        }
        .apply(&self.network, weights, gradient, moments);
        // Early on the statistics follow the batches closely, or a short run would end with
        // those that it started from.
        let momentum = if self.run.init.is_some() {
            STATISTICS_MOMENTUM
        } else {
            STATISTICS_MOMENTUM.min(step as f32 / (step as f32 + 20.0))
        };
        for (offset, batch) in statistics.drain(..) {
            weights[offset..]
                .iter_mut()
                .zip(batch)
                .for_each(|(running, batch)| *running = batch + momentum * (*running - batch));
        }
        *since = Sums {
            steps: since.steps + 1,
            loss: since.loss + loss,
            accuracy: accuracy.map(|accuracy| accuracy + since.accuracy.unwrap_or(0.0)),
        };
        self.state.step += 1;
        Ok(loss)
    }

    fn model(&self) -> Result<Model> {
        Ok(Model::with_weights(
            self.card.clone(),
            self.state.weights.clone(),
        )?)
    }

    fn record(&mut self, mut figures: Figures, observer: Observer) {
        let (step, since) = (self.state.step, std::mem::take(&mut self.state.since));
        let steps = since.steps.max(1) as f64;
        figures.extend(since.accuracy.map(|sum| ("accuracy".into(), sum / steps)));
        let epoch = (T::CADENCE == Cadence::Epochs)
            .then(|| step as f64 / self.task.steps_per_epoch() as f64);
        let record = Record {
            step,
            epoch,
            loss: since.loss / steps,
            figures,
        };
        let _ = observer(Event::Validated(&record));
        self.state.history.push(record);
    }

    fn save(&mut self) -> Result<()> {
        self.state.seconds = self.seconds();
        self.run
            .checkpoint
            .as_deref()
            .map_or(Ok(()), |path| self.state.save(path, &self.identity))
    }
}
