//! Training data from genomes and their annotations: labelled [`tiles`] for whole-sequence models
//! and labelled [`windows`] for window classifiers.

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

pub mod tiles;
pub mod windows;
