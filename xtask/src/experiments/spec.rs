//! The TOML files as they are written: `profiles.toml`, and one for each experiment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use snurp::datasets::windows::{Class, Part};
use toml::Spanned;

use super::results::{ClaimSpec, FigureSpec, TableSpec};
use super::search::SearchSpec;
use super::template::Variables;

/// A file's text, for errors to name its lines.
pub struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    pub fn read<T: DeserializeOwned>(path: &Path) -> Result<(T, Self)> {
        let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
        let source = Self {
            path: path.into(),
            text,
        };
        match toml::from_str(&source.text) {
            Ok(parsed) => Ok((parsed, source)),
            Err(error) => {
                Err(source.at(error.span().map_or(0, |span| span.start), error.message()))
            }
        }
    }

    fn at(&self, offset: usize, cause: &str) -> Error {
        let line = 1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
        anyhow!("{}:{line}: {cause}", self.path.display())
    }

    /// Does `work` on an entry. An error gets the line of the word that it quotes in backticks, or
    /// else the entry's first.
    pub fn blame<T, U>(&self, entry: &Spanned<T>, work: impl FnOnce(&T) -> Result<U>) -> Result<U> {
        work(entry.get_ref()).map_err(|error| {
            let (cause, start) = (format!("{error:#}"), entry.span().start);
            let body = self.text[start..].split("\n[[").next().unwrap_or_default();
            let word = cause.split('`').nth(1).and_then(|word| body.find(word));
            self.at(start + word.unwrap_or(0), &cause)
        })
    }
}

/// `profiles.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Common {
    /// The experiments, in the order of the results page.
    pub experiments: Vec<String>,
    pub profile: BTreeMap<String, Profile>,
    #[serde(default)]
    pub genome: BTreeMap<String, GenomeSpec>,
    #[serde(default)]
    pub scan: BTreeMap<String, ScanSpec>,
}

/// How large everything is.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub seeds: Vec<u64>,
    pub budgets: BTreeMap<String, Budget>,
    /// Whether fetched assemblies take the place of their stand-ins.
    #[serde(default)]
    pub assemblies: bool,
    /// Whether a trained model is deleted once its cell has a record.
    #[serde(default)]
    pub discard_models: bool,
    /// In place of each recipe's.
    pub batch: Option<usize>,
    /// A cap on every data set.
    pub max_windows: Option<usize>,
    /// How much of the test regions each scan reads; by default all.
    #[serde(default)]
    pub scan_bases: BTreeMap<String, u64>,
    pub longest_gene: u64,
    pub explain: Explain,
    /// Of a search that cross-validates.
    pub folds: usize,
}

/// How long a model trains.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Budget {
    /// As long as its recipe says.
    Recipe,
    /// Until it has seen so many windows, or as many bases as those of DRANetSplicer hold.
    Windows(u64),
    Steps(u64),
}

/// The size of Figure 5.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explain {
    pub windows: usize,
    pub references: usize,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GenomeSpec {
    /// The assembly at NCBI.
    pub accession: Option<String>,
    /// A folder under the data folder.
    pub stand_in: Option<String>,
    /// What the stand-in holds, for the page of results.
    #[serde(default)]
    pub about: String,
    /// The regions that the stand-in has.
    #[serde(default = "every_part")]
    pub regions: Vec<Part>,
}

fn every_part() -> Vec<Part> {
    Part::ALL.into()
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScanSpec {
    pub genome: String,
    /// Whether introns and exons are measured too, anywhere and within open reading frames.
    #[serde(default)]
    pub exons: bool,
}

/// One experiment's file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExperimentSpec {
    pub title: String,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub dataset: Vec<Spanned<DatasetSpec>>,
    #[serde(default)]
    pub cell: Vec<Spanned<CellSpec>>,
    #[serde(default)]
    pub claim: Vec<Spanned<ClaimSpec>>,
    #[serde(default)]
    pub table: Vec<Spanned<TableSpec>>,
    #[serde(default)]
    pub figure: Vec<Spanned<FigureSpec>>,
    pub search: Option<Spanned<SearchSpec>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DatasetSpec {
    pub name: String,
    #[serde(default)]
    pub with: Variables,
    pub protocol: String,
    pub kind: Option<String>,
    pub flank: Option<String>,
    pub decoys: Option<String>,
    pub labels: Option<String>,
    pub genome: Option<String>,
    /// Files under the data folder. Beside a genome they make up for a small stand-in.
    #[serde(default)]
    pub windows: BTreeMap<Class, String>,
    /// All of it is test data, and a genome gives its test regions.
    #[serde(default)]
    pub test_only: bool,
    pub max_windows: Option<usize>,
    #[serde(default)]
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CellSpec {
    pub name: String,
    #[serde(default)]
    pub with: Variables,
    /// Lower stages run first.
    #[serde(default)]
    pub stage: u32,
    /// One of these four: an architecture to train, a built-in model, a model file in the data folder, or
    /// a file of predictions.
    pub architecture: Option<String>,
    pub built_in: Option<String>,
    pub weights: Option<String>,
    pub predictions: Option<String>,
    /// Changes to the architecture's published settings, and to its published recipe.
    #[serde(default)]
    pub settings: toml::Table,
    #[serde(default)]
    pub training: toml::Table,
    pub budget: Option<String>,
    /// What a window classifier learns from and is tested on.
    pub dataset: Option<String>,
    /// What a whole-sequence model learns from.
    pub genome: Option<String>,
    /// In place of the profile's.
    pub seeds: Option<Vec<u64>>,
    /// Other data sets to test on.
    #[serde(default)]
    pub tests: Vec<String>,
    /// How many whole genes to measure of each genome.
    #[serde(default)]
    pub genes: BTreeMap<String, usize>,
    #[serde(default)]
    pub scans: Vec<String>,
    #[serde(default)]
    pub explain: bool,
}
