//! The record of how a data set was made.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use snurp_seqio::SiteKind;

use super::error::Result;
use super::layout::{Class, Layout};
use super::protocol::Protocol;
use super::split::Part;

/// What a data set holds and where it came from; `manifest.json` in its folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// Always [`Manifest::FORMAT`].
    pub format: String,
    /// The version of the folder's format.
    pub version: u64,
    /// The recipe.
    pub protocol: Protocol,
    /// The windows' layout.
    pub layout: Layout,
    /// What the labels index.
    pub classes: Vec<Class>,
    /// The split in words, for every result to name.
    pub split: String,
    /// The seed of every random choice.
    pub seed: u64,
    /// The cap on the number of windows, if there was one.
    pub max_windows: Option<usize>,
    /// How many windows there are.
    pub counts: Counts,
    /// The 1st and 99th percentiles of intron length, in the sequence that training windows were
    /// drawn from. `None` without a genome.
    pub intron_lengths: Option<(u64, u64)>,
    /// The genomes and files.
    pub sources: Vec<Source>,
    /// The SHA-256 of each FASTA file of the folder, by its name.
    pub checksums: BTreeMap<String, String>,
    /// What was left out or fell short, in sentences for the user.
    pub notes: Vec<String>,
}

impl Manifest {
    /// What tells this manifest from other programs'.
    pub const FORMAT: &str = "snurp-windows";
    /// The newest format version that this release reads, and the one that it writes.
    pub const VERSION: u64 = 1;

    /// The kinds of site among the classes.
    pub fn kinds(&self) -> Vec<SiteKind> {
        self.classes
            .iter()
            .filter_map(|class| class.kind())
            .collect()
    }
}

/// The number of windows of each class, in the order of [`Manifest::classes`], in each part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// In the training part.
    pub train: Vec<usize>,
    /// In the validation part.
    pub valid: Vec<usize>,
    /// In the test part.
    pub test: Vec<usize>,
    /// All the windows of the genomic sample.
    pub genomic: usize,
}

impl Counts {
    /// The counts of one part.
    pub fn of(&self, part: Part) -> &[usize] {
        [&self.train, &self.valid, &self.test][part as usize]
    }
}

/// One origin of windows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Source {
    /// An annotated genome.
    Genome {
        /// The first field of its windows' names.
        name: String,
        /// The files that it was read from, where the caller named them.
        inputs: Vec<Input>,
    },
    /// A labelled window file.
    File {
        /// The file.
        input: Input,
        /// Its windows' class.
        class: Class,
        /// Its fixed part.
        part: Option<Part>,
    },
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Its path, as it was given.
    pub path: String,
    /// Its SHA-256. `None` for a pipe, which cannot be read twice.
    pub sha256: Option<String>,
}

impl Input {
    pub(super) fn new(path: &Path) -> Result<Self> {
        let sha256 = path
            .is_file()
            .then(|| snurp_seqio::checksum(path))
            .transpose()?;
        Ok(Self {
            path: path.display().to_string(),
            sha256,
        })
    }
}
