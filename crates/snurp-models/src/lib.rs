//! Splice-site models: their [`architectures`], the model file, and the built-in default.
//!
//! A [`Model`] is an architecture, its weights and a [`Card`] that says how to use them. A
//! [`Scorer`] is a model made ready on a device; it hides whether the model reads whole sequences
//! or classifies windows.
//!
//! ```
//! let model = snurp_models::Model::open("eukaryote")?;
//! assert_eq!(model.card.architecture.name(), "snurpnet");
//! assert_eq!(model.weights().len(), 62_260);
//! # Ok::<(), snurp_models::Error>(())
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

pub mod architectures;
mod builtin;
mod card;
mod error;
mod file;
#[cfg(feature = "foreign")]
mod foreign;
mod model;
mod open;
mod scorer;

pub use architectures::{Architecture, Head, Purpose};
pub use builtin::{BUILT_IN, BuiltIn, DEFAULT_MODEL};
pub use card::{Card, DataFile, Provenance, Tested, WindowSpec};
pub use error::{Error, Result};
pub use model::Model;
pub use scorer::{Baseline, Change, Edit, Positions, Score, Scorer, Stretch, Track};
