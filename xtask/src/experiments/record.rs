//! What a finished cell leaves: one small JSON file. All of it but `timings` repeats from run to run.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use snurp::datasets::windows::Class;
use snurp::seqio::Output;

use super::cell::Cell;
use super::clock::Machine;
use super::plan::Plan;
use super::store::Checksums;

/// Figures by name. One that is undefined is `null`.
#[derive(Default, Serialize, Deserialize)]
pub struct Figures(pub BTreeMap<String, Value>);

pub fn rounded(value: f64) -> f64 {
    (value * 1e7).round() / 1e7
}

impl Figures {
    pub fn put<'a>(
        &mut self,
        prefix: &str,
        figures: impl IntoIterator<Item = (&'a str, Option<f64>)>,
    ) {
        for (name, figure) in figures {
            self.0
                .insert(format!("{prefix}.{name}"), figure.map(rounded).into());
        }
    }

    /// Adds counts, or names.
    pub fn put_exact<'a>(
        &mut self,
        prefix: &str,
        values: impl IntoIterator<Item = (&'a str, impl Into<Value>)>,
    ) {
        self.0.extend(
            values
                .into_iter()
                .map(|(name, value)| (format!("{prefix}.{name}"), value.into())),
        );
    }
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub cell: String,
    pub seed: u64,
    pub config: Value,
    pub data: Checksums,
    pub commit: Option<String>,
    pub machine: Machine,
    /// Every machine that took training steps. The weights depend on their threads.
    pub trained_on: BTreeSet<Machine>,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    /// The accessions or folders that `training` and each evaluation read. Empty where there was
    /// no data.
    pub origins: BTreeMap<String, Vec<String>>,
    pub measures: Figures,
    pub timings: Figures,
    pub history: Vec<snurp::train::Record>,
    /// Of the cell's own test part: its classes, their confusion matrix, and the first one's ROC
    /// curve as false and true positive rates.
    pub classes: Vec<Class>,
    pub confusion: Vec<Vec<usize>>,
    pub roc: Vec<[f64; 2]>,
    /// SVG files beside the record.
    pub figures: Vec<String>,
}

/// Writes a file whole or not at all, and makes its folder.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .with_context(|| path.display().to_string())?;
    let mut output = Output::create(Some(path))?;
    output.write_all(bytes.as_ref())?;
    Ok(output.finish()?)
}

/// `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let read =
        serde_json::from_slice(&std::fs::read(path).with_context(|| path.display().to_string())?);
    read.with_context(|| format!("{} is damaged; delete it and run again", path.display()))
}

/// A value as its JSON text reads, in which an `f32` has its shortest digits.
pub fn as_written(value: &impl Serialize) -> Result<Value> {
    Ok(serde_json::from_str(&serde_json::to_string(value)?)?)
}

impl Record {
    pub fn path(plan: &Plan, cell: &Cell, seed: u64) -> PathBuf {
        plan.records.join(format!("{}.{seed}.json", cell.name))
    }

    /// The cell's record, if it has one of its present configuration.
    pub fn find(plan: &Plan, cell: &Cell, seed: u64) -> Result<Option<Self>> {
        let config = as_written(&cell.config)?;
        let found: Option<Self> = read_json(&Self::path(plan, cell, seed))?;
        Ok(found.filter(|record| record.config == config && record.seed == seed))
    }

    /// JSON with a line for each field.
    pub fn text(&self) -> Result<String> {
        let fields: BTreeMap<String, Value> = serde_json::from_value(serde_json::to_value(self)?)?;
        let lines: Vec<_> = fields
            .iter()
            .map(|(name, value)| format!("{name:?}: {value}"))
            .collect();
        Ok(format!("{{\n{}\n}}\n", lines.join(",\n")))
    }
}
