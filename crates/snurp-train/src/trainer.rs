//! The training loop, for every shape of model.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};
use snurp_core::{Gradients, Learner, Network};
use snurp_models::{Card, DataFile, Model, Provenance, Purpose};

use crate::checkpoint::{State, refusal};
use crate::optimiser::{Update, norm};
use crate::recipe::Moment;
use crate::{Error, Event, Length, Observer, Record, Result, Run};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(30);

/// Validations in a run.
const VALIDATIONS: usize = 5;

/// Data to learn from.
pub(crate) trait Task {
    fn steps_per_epoch(&self) -> u64;

    /// One step's gradients and loss. They depend on nothing but the weights and `step`.
    fn gradients(&self, learner: &Learner, step: u64) -> (Gradients, f64);

    /// Figures on validation data.
    fn validate(&self, model: &Model) -> Result<BTreeMap<String, f64>>;

    /// Fits the calibration and the threshold, and records the final figures. It takes about as
    /// long as a validation, and stands in for the last.
    fn finish(&self, model: &mut Model) -> Result<BTreeMap<String, f64>>;
}

/// The generator for one part of one step.
pub(crate) fn generator(seed: u64, step: u64, part: u64) -> Pcg64Mcg {
    let mix =
        |state: u64, value: u64| rand::Rng::next_u64(&mut Pcg64Mcg::seed_from_u64(state ^ value));
    Pcg64Mcg::seed_from_u64([seed, step, part].into_iter().fold(0, mix))
}

struct Trainer<'a, T> {
    run: &'a Run,
    task: &'a T,
    card: Card,
    network: Network,
    identity: Value,
    state: State,
    /// Time that earlier attempts spent.
    earlier: f64,
    /// Time that the last validation took.
    validation: f64,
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
    let (earlier, origin) = (state.seconds, (0.0, 0.0));
    Trainer {
        run,
        task,
        card,
        network,
        identity,
        state,
        earlier,
        validation: 0.0,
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
        while self.state.step == 0 || self.done(0.0) < 1.0 {
            let loss = self.step()?;
            let done = self.done(0.0);
            if done < 1.0 && (done * VALIDATIONS as f64) as usize > self.state.history.len() {
                let started = Instant::now();
                let figures = self.task.validate(&self.model()?)?;
                self.validation = started.elapsed().as_secs_f64();
                self.record(figures, observer);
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
        let mut model = self.model()?;
        let figures = self.task.finish(&mut model)?;
        self.record(figures, observer);
        model.card.provenance.steps = self.state.step;
        model.card.provenance.history = json!(self.state.history);
        Ok(model)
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
                let left = 60.0 * minutes - 1.5 * self.validation - began;
                if left > 0.0 {
                    done + (1.0 - done) * (self.seconds() - began) / left
                } else {
                    1.0
                }
            }
        }
    }

    fn step(&mut self) -> Result<f64> {
        let recipe = &self.run.recipe;
        let learner = Learner::new(&self.network, &self.state.weights, self.run.device)?;
        let (
            Gradients {
                weights: mut gradient,
                ..
            },
            loss,
        ) = self.task.gradients(&learner, self.state.step);
        gradient.resize(self.state.weights.len(), 0.0);
        let length = norm(&gradient);
        if !(loss.is_finite() && length.is_finite()) {
            let checkpoint = self.run.checkpoint.clone().filter(|path| path.exists());
            return Err(Error::Diverged {
                step: self.state.step + 1,
                checkpoint,
            });
        }
        if let Some(limit) = recipe.clip_norm.filter(|&limit| length > limit) {
            gradient
                .iter_mut()
                .for_each(|value| *value *= limit / length);
        }
        let rate = recipe.rate
            * recipe.schedule.factor(Moment {
                done: self.done(0.5) as f32,
            });
        let state = &mut self.state;
        state.step += 1;
        Update {
            recipe,
            rate,
            number: state.step,
        }
        .apply(
            &self.network,
            &mut state.weights,
            &gradient,
            &mut state.moments,
        );
        state.loss = (state.loss.0 + loss, state.loss.1 + 1);
        Ok(loss)
    }

    fn model(&self) -> Result<Model> {
        Ok(Model::with_weights(
            self.card.clone(),
            self.state.weights.clone(),
        )?)
    }

    fn record(&mut self, figures: BTreeMap<String, f64>, observer: Observer) {
        let (sum, count) = std::mem::take(&mut self.state.loss);
        let record = Record {
            step: self.state.step,
            loss: sum / count.max(1) as f64,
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
