//! Hyperparameter search for window classifiers: DRANetSplicer's stage-wise grid, and Deep
//! Splicer's random draws.
//!
//! A point's score is its accuracy on validation windows; the test part is never read. Each
//! training is entered in a journal and has a checkpoint, so a search that is run again goes on
//! where it stopped. Of equal scores the first wins.

mod space;

use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use snurp_core::Device;
use snurp_datasets::windows::{Dataset, Part};
use snurp_models::{Card, Purpose};
use snurp_predict::Scanner;

pub use self::space::{Choice, Point};
use crate::task::generator;
use crate::{Error, Recipe, Result, Run, windows};

/// What all the trainings of a search share.
pub struct Search<'a> {
    /// The windows.
    pub dataset: &'a Dataset,
    /// Cross-validates on so many folds of the training part. `None` uses the validation part.
    pub folds: Option<usize>,
    /// Decides the draws, and every training.
    pub seed: u64,
    /// Where to compute.
    pub device: Device,
    /// An existing folder for the journal and the checkpoints.
    pub folder: &'a Path,
    /// The recipe that a point is tried with: its own, or a cheaper one.
    pub shorten: &'a dyn Fn(&Point) -> Recipe,
}

/// How a point fared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Its accuracy, or the mean of the folds'.
    Accuracy(f64),
    /// No network can be built, as when it is too deep for the window; and why.
    Skipped(String),
    /// Its loss stopped being a number.
    Diverged,
}

/// A point that was tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// Its settings.
    pub point: Point,
    /// How it fared.
    pub outcome: Outcome,
}

/// One training: all that decides it, and its outcome once it has one.
#[derive(Serialize, Deserialize)]
struct Entry {
    identity: Value,
    outcome: Option<Outcome>,
}

impl Trial {
    /// The first of the most accurate, unless none has an accuracy.
    pub fn best(trials: &[Self]) -> Option<&Self> {
        let scored = trials.iter().filter_map(|trial| match trial.outcome {
            Outcome::Accuracy(accuracy) => Some((trial, accuracy)),
            _ => None,
        });
        scored
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map(|best| best.0)
    }
}

impl Search<'_> {
    /// Tries each stage's whole grid around the best point so far, and gives the last best.
    /// `observer` hears each trial.
    pub fn stagewise(
        &self,
        start: &Point,
        stages: &[Vec<Choice>],
        observer: &mut dyn FnMut(&Trial),
    ) -> Result<Point> {
        stages.iter().try_fold(start.clone(), |best, choices| {
            self.best_of(best.grid(choices)?, observer)
        })
    }

    /// Tries `count` points drawn at random, and gives the best. A larger count starts with the
    /// same points.
    pub fn random(
        &self,
        start: &Point,
        choices: &[Choice],
        count: u64,
        observer: &mut dyn FnMut(&Trial),
    ) -> Result<Point> {
        let points =
            (0..count).map(|number| start.draw(choices, &mut generator(self.seed, number, 0)));
        self.best_of(points.collect::<Result<_>>()?, observer)
    }

    fn best_of(&self, points: Vec<Point>, observer: &mut dyn FnMut(&Trial)) -> Result<Point> {
        let mut trials = Vec::new();
        for point in points {
            let trial = Trial {
                outcome: self.score(&point)?,
                point,
            };
            observer(&trial);
            trials.push(trial);
        }
        Trial::best(&trials)
            .map(|best| best.point.clone())
            .ok_or_else(|| {
                Error::Unsuited(
                    "every point was skipped or diverged; try more points, or other values".into(),
                )
            })
    }

    fn score(&self, point: &Point) -> Result<Outcome> {
        let card = Card::new(
            point.architecture.clone(),
            Some(windows::window(&self.dataset.manifest)),
        );
        if let Err(cause) = card.network(Purpose::Train) {
            return Ok(Outcome::Skipped(cause.to_string()));
        }
        let tried = Point {
            training: (self.shorten)(point),
            ..point.clone()
        };
        let (count, mut total) = (self.folds.unwrap_or(1).max(1), 0.0);
        for fold in 0..count {
            match self.journalled(&tried, fold)? {
                Outcome::Accuracy(accuracy) => total += accuracy,
                other => return Ok(other),
            }
        }
        Ok(Outcome::Accuracy(total / count as f64))
    }

    /// The outcome that the journal has, or else that of training now.
    fn journalled(&self, point: &Point, fold: usize) -> Result<Outcome> {
        let path = self.folder.join("journal.json");
        let mut journal: Vec<Entry> = match std::fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            read => {
                serde_json::from_slice(&read.map_err(|error| snurp_seqio::Error::io(&path, error))?)
                    .map_err(|_| {
                        Error::Unsuited(format!(
                            "{}: not a whole journal; delete its folder and search again",
                            path.display()
                        ))
                    })?
            }
        };
        let identity = json!([
            point,
            fold,
            self.folds,
            self.seed,
            self.dataset.manifest.checksums
        ]);
        let index = journal
            .iter()
            .position(|entry| entry.identity == identity)
            .unwrap_or_else(|| {
                journal.push(Entry {
                    identity,
                    outcome: None,
                });
                journal.len() - 1
            });
        if let Some(outcome) = &journal[index].outcome {
            return Ok(outcome.clone());
        }
        let save =
            |journal: &[Entry]| crate::run::write(&path, [json!(journal).to_string().into()]);
        save(&journal)?;
        let checkpoint = self.folder.join(format!("{index}.checkpoint"));
        let outcome = match self.accuracy(point, fold, &checkpoint) {
            Err(Error::Diverged { .. }) => Outcome::Diverged,
            accuracy => Outcome::Accuracy(accuracy?),
        };
        journal[index].outcome = Some(outcome.clone());
        save(&journal)?;
        // A training of under half a minute leaves none.
        let _ = std::fs::remove_file(checkpoint);
        Ok(outcome)
    }

    fn accuracy(&self, point: &Point, fold: usize, checkpoint: &Path) -> Result<f64> {
        let fold = self
            .folds
            .map(|count| self.dataset.fold(fold, count))
            .transpose();
        let fold = fold.map_err(|error| Error::Unsuited(error.to_string()))?;
        let dataset = fold.as_ref().unwrap_or(self.dataset);
        let run = Run {
            recipe: point.training.clone(),
            seed: self.seed,
            device: self.device,
            checkpoint: Some(checkpoint.into()),
            resume: true,
            ..Run::new(point.architecture.clone())
        };
        let model = windows::train(&run, dataset, &mut |_| ControlFlow::Continue(()))?;
        let measures =
            windows::measure(&Scanner::new(&[model], self.device)?, dataset, Part::Valid)?;
        Ok(measures.classification.confusion.accuracy.unwrap_or(0.0))
    }
}
