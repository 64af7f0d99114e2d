//! Model files that are compiled in.

use crate::{Model, Result};

/// The name of the model to use when none is asked for.
pub const DEFAULT_MODEL: &str = "eukaryote";

/// A model file that is compiled in.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// The name that [`Model::open`] takes.
    pub name: &'static str,
    /// What it is for, in a few words.
    pub summary: &'static str,
    /// What it does poorly, or not at all.
    pub limits: &'static str,
    /// Its model file.
    pub bytes: &'static [u8],
}

/// Every built-in model.
pub const BUILT_IN: &[BuiltIn] = &[BuiltIn {
    name: DEFAULT_MODEL,
    summary: "whole genomes of plants, animals, fungi and protists",
    limits: "scores only GT, GC and AG; weakest on vertebrates, fungi and non-coding genes",
    bytes: include_bytes!("../weights/eukaryote.safetensors"),
}];

impl BuiltIn {
    /// Reads the model.
    pub fn load(&self) -> Result<Model> {
        Model::from_bytes(self.bytes, self.name)
    }
}
