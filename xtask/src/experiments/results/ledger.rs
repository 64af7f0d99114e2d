//! The records of a profile, read through references such as `cell-{donor,acceptor}: own.accuracy`.
//!
//! A reference stands for the mean over all its alternatives, of cells and of measures.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use indicatif::HumanCount;
use serde::Deserialize;
use serde_json::Value;
use snurp::datasets::windows::Part;

use crate::experiments::cell::Cell;
use crate::experiments::plan::Plan;
use crate::experiments::record::Record;
use crate::experiments::template::alternatives;

pub struct Ledger<'a> {
    pub plan: &'a Plan,
    /// The cells that have a record of their present configuration for every seed.
    pub records: BTreeMap<&'a str, Vec<Record>>,
}

#[derive(Clone, PartialEq)]
pub enum Reading {
    /// A figure for each seed.
    Numbers(Vec<f64>),
    Text(String),
    Undefined,
    NotRun,
    NoData,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Percent,
    /// To three significant digits.
    Number,
    Count,
    Millions,
    /// As a number, but the sum over the alternatives in place of their mean.
    Sum,
}

/// `text` as Markdown that shows just that text.
pub fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        _ if letter.is_control() => " ".into(),
        _ if "\\`*_[]<>|&~$".contains(letter) => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

impl Format {
    pub fn number(self, value: f64) -> String {
        match self {
            Self::Percent => format!("{:.2}", 100.0 * value),
            Self::Millions => format!("{:.2}", value / 1e6),
            Self::Number | Self::Sum if value.abs() < 1000.0 => {
                let decimals = if value == 0.0 {
                    0.0
                } else {
                    2.0 - value.abs().log10().floor()
                };
                format!("{value:.*}", decimals.min(4.0) as usize)
            }
            _ => HumanCount(value.round() as u64).to_string(),
        }
    }
}

impl Reading {
    /// The mean over the seeds.
    pub fn mean(&self) -> Option<f64> {
        let Self::Numbers(numbers) = self else {
            return None;
        };
        snurp::metrics::mean(numbers.iter().copied().map(Some))
    }

    /// With several seeds, the standard deviation follows the mean.
    pub fn show(&self, format: Format) -> String {
        match (self, self.mean()) {
            (Self::Numbers(numbers), Some(mean))
                if numbers.iter().any(|number| *number != numbers[0]) =>
            {
                let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
                let deviation = (squares / (numbers.len() - 1) as f64).sqrt();
                format!("{} ± {}", format.number(mean), format.number(deviation))
            }
            (_, Some(mean)) => format.number(mean),
            (Self::Text(text), _) => escaped(text),
            (Self::NotRun, _) => "not run".into(),
            (Self::NoData, _) => "no data".into(),
            _ => "undefined".into(),
        }
    }
}

fn halves(reference: &str) -> Result<(&str, &str)> {
    reference
        .split_once(": ")
        .with_context(|| format!("`{reference}` is not of the form CELL: MEASURE"))
}

impl<'a> Ledger<'a> {
    pub fn new(plan: &'a Plan) -> Result<Self> {
        let mut records = BTreeMap::new();
        for cell in &plan.cells {
            let found = cell
                .seeds
                .iter()
                .map(|&seed| Record::find(plan, cell, seed));
            let found = found.collect::<Result<Option<Vec<_>>>>()?;
            records.extend(
                found
                    .filter(|found| !found.is_empty())
                    .map(|found| (&cell.name[..], found)),
            );
        }
        Ok(Self { plan, records })
    }

    /// Whether this profile can have nothing for the cell to learn from.
    pub fn lacks_data(&self, cell: &Cell) -> bool {
        let genome = cell
            .config
            .training()
            .and_then(|training| training.material.genome());
        !self.plan.profile.assemblies
            && genome.is_some_and(|genome| self.plan.stand_in(genome, Part::Train).is_none())
    }

    pub fn cells(&self, names: &str) -> Result<Vec<&'a Cell>> {
        alternatives(names)
            .iter()
            .map(|name| self.plan.cell(name))
            .collect()
    }

    pub fn cells_of(&self, reference: &str) -> Result<Vec<&'a Cell>> {
        self.cells(halves(reference)?.0)
    }

    /// The record of a cell's first seed.
    pub fn first(&self, cell: &Cell) -> Option<&Record> {
        self.records.get(&cell.name[..])?.first()
    }

    pub fn read(&self, reference: &str, format: Format) -> Result<Reading> {
        let (cells, measures) = (
            self.cells_of(reference)?,
            alternatives(halves(reference)?.1),
        );
        if cells.iter().any(|cell| self.lacks_data(cell)) {
            return Ok(Reading::NoData);
        }
        let found = cells.iter().map(|cell| self.records.get(&cell.name[..]));
        let Some(found) = found.collect::<Option<Vec<_>>>() else {
            return Ok(Reading::NotRun);
        };
        let count = if matches!(format, Format::Sum) {
            1
        } else {
            cells.len() * measures.len()
        };
        let mut totals = vec![0.0; found.iter().map(|records| records.len()).min().unwrap_or(0)];
        for records in found {
            for (total, record) in totals.iter_mut().zip(records) {
                for measure in &measures {
                    match read_one(record, measure)? {
                        Reading::Numbers(numbers) => *total += numbers[0],
                        other => return Ok(other),
                    }
                }
            }
        }
        Ok(Reading::Numbers(
            totals.iter().map(|total| total / count as f64).collect(),
        ))
    }
}

fn read_one(record: &Record, measure: &str) -> Result<Reading> {
    let (findings, evaluation) = (
        &record.findings,
        measure.split('.').next().unwrap_or_default(),
    );
    if findings.origins.get(evaluation).is_some_and(Vec::is_empty) {
        return Ok(Reading::NoData);
    }
    let value = findings
        .measures
        .0
        .get(measure)
        .or(findings.timings.0.get(measure));
    Ok(
        match value
            .with_context(|| format!("the record of {} has no measure `{measure}`", record.cell))?
        {
            Value::String(text) => Reading::Text(text.clone()),
            value => value
                .as_f64()
                .map_or(Reading::Undefined, |number| Reading::Numbers(vec![number])),
        },
    )
}
