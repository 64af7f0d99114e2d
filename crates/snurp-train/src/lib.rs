//! Training snurp's models: recipes, the loop, checkpoints, and the calibration that follows.
//!
//! A [`Run`] says what to train and how; [`genomes`] trains a whole-sequence model with it, and
//! [`windows`] a window classifier. Every random choice is drawn from the seed and the step's number, so the same seed, steps and threads
//! give the same model on one machine, whether or not the run was interrupted and resumed.
//! [`search`] tries many settings of a window classifier.

mod checkpoint;
mod error;
mod fit;
pub mod genomes;
mod optimiser;
mod progress;
mod recipe;
mod run;
pub mod search;
mod task;
mod trainer;
pub mod windows;

pub use error::{Error, Result};
pub use progress::{Event, Observer, Record};
pub use recipe::{Keep, Length, Method, Patience, Recipe, RecipeFile, Schedule};
pub use run::Run;
