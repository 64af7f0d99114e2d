//! Training data from genomes and their annotations: labelled [`tiles`] for whole-sequence models
//! and labelled [`windows`] for window classifiers.

pub mod tiles;
pub mod windows;
