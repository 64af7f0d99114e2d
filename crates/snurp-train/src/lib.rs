//! Training snurp's models: recipes, the loop, checkpoints, and the calibration that follows.
//!
//! A [`Run`] says what to train and how; [`genomes`] trains a whole-sequence model with it, and
//! [`windows`] a window classifier. Every random choice is drawn from the seed and the step's number, so the same seed, steps and threads
//! give the same model on one machine, whether or not the run was interrupted and resumed.
//! [`search`] tries many settings of a window classifier.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use snurp_train::genomes::{self, SourceFiles};
//! use snurp_train::{Length, Run};
//!
//! let files = SourceFiles {
//!     genome: "../../examples/data/arabidopsis.fa.gz".into(),
//!     annotation: "../../examples/data/arabidopsis.gff3.gz".into(),
//!     ..Default::default()
//! };
//! let mut run = Run::new(snurp_models::Architecture::named("snurpnet")?);
//! run.recipe.length = Length::Steps(3);
//! let model = genomes::train(&run, &[files.read()?], &mut |_| ControlFlow::Continue(()))?;
//! assert_eq!(model.card.provenance.steps, 3);
//! # Ok::<(), snurp_train::Error>(())
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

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
