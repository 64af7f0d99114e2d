//! Figures drawn from the records of each cell's first seed.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use snurp::metrics::{Confusion, Curves, RocPoint};
use snurp::plot::{self, Figure};

use super::ledger::{Ledger, escaped};
use crate::experiments::record::Record;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FigureSpec {
    title: String,
    kind: Kind,
    cells: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// Of each cell's own test part.
    Roc,
    Confusion,
    /// By epoch, on training and validation windows.
    Loss,
    Accuracy,
    /// The panels that the cells drew beside their records.
    Explanation,
}

/// The link from a file in the folder `from` to the file `to`.
pub fn link(from: &Path, to: &Path) -> Result<String> {
    let [from, to] = [from, to]
        .map(std::path::absolute)
        .map(|path| path.map(|path| without_parents(&path)));
    let (from, to) = (from?, to?);
    let shared = from
        .iter()
        .zip(&to)
        .take_while(|(first, second)| first == second)
        .count();
    let down = to
        .iter()
        .skip(shared)
        .map(|name| name.to_string_lossy().replace(' ', "%20"));
    Ok(from
        .iter()
        .skip(shared)
        .map(|_| "..".into())
        .chain(down)
        .collect::<Vec<_>>()
        .join("/"))
}

fn without_parents(path: &Path) -> PathBuf {
    path.components()
        .fold(PathBuf::new(), |mut path, component| {
            match component {
                Component::ParentDir => _ = path.pop(),
                name => path.push(name),
            }
            path
        })
}

/// What tells a cell's curves from the others': its architecture.
fn name(record: &Record) -> &str {
    record.config["trained"]["architecture"]["name"]
        .as_str()
        .unwrap_or(&record.cell)
}

fn roc(records: &[&Record]) -> Figure {
    let curves = records.iter().map(|record| {
        let findings = &record.findings;
        let area = findings
            .classes
            .first()
            .and_then(|class| findings.measures.0.get(&format!("own.{class}.roc-auc")));
        let point = |&[false_positive_rate, true_positive_rate]: &[f64; 2]| RocPoint {
            false_positive_rate,
            true_positive_rate,
        };
        Curves {
            roc_auc: area.and_then(|area| area.as_f64()),
            pr_auc: None,
            roc: findings.roc.iter().map(point).collect(),
            pr: Vec::new(),
        }
    });
    plot::roc(
        records
            .iter()
            .map(|record| name(record))
            .zip(&curves.collect::<Vec<_>>()),
    )
}

fn confusion(record: &Record) -> Result<Figure> {
    let counts = &record.findings.confusion;
    let pairs = counts.iter().enumerate().flat_map(|(truth, row)| {
        row.iter()
            .enumerate()
            .flat_map(move |(called, &count)| std::iter::repeat_n((truth, called), count))
    });
    Ok(plot::confusion_matrix(
        &record.findings.classes,
        &Confusion::new(counts.len(), pairs)?,
    ))
}

fn history(records: &[&Record], label: &str) -> Figure {
    let (measure, mut series) = (label.to_lowercase(), Vec::new());
    for record in records {
        for (part, key) in [
            ("training", measure.clone()),
            ("validation", format!("validation {measure}")),
        ] {
            let points = record.findings.history.iter().filter_map(|entry| {
                let value = if key == "loss" {
                    entry.loss
                } else {
                    *entry.figures.get(&key)?
                };
                Some((entry.epoch?, value))
            });
            series.push((
                format!("{}, {part}", name(record)),
                points.collect::<Vec<_>>(),
            ));
        }
    }
    plot::training_curves(
        "Epoch",
        label,
        series.into_iter().filter(|(_, points)| !points.is_empty()),
    )
}

impl FigureSpec {
    /// The Markdown for a page at `page`. What is drawn joins `files`, in a folder named as the page.
    pub fn render(
        &self,
        ledger: &Ledger,
        page: &Path,
        files: &mut Vec<(PathBuf, String)>,
    ) -> Result<String> {
        let cells = ledger.cells(&self.cells)?;
        let records: Vec<_> = cells.iter().filter_map(|cell| ledger.first(cell)).collect();
        let Some(first) = records.first() else {
            let state = if cells.iter().all(|cell| ledger.lacks_data(cell)) {
                "no data"
            } else {
                "not run"
            };
            return Ok(format!("{}: {state}.", self.title));
        };
        let drawn = match self.kind {
            Kind::Roc => Some(roc(&records)),
            Kind::Confusion => Some(confusion(first)?),
            Kind::Loss => Some(history(&records, "Loss")),
            Kind::Accuracy => Some(history(&records, "Accuracy")),
            Kind::Explanation => None,
        };
        let paths = match drawn.map(|figure| figure.with_title(&self.title)) {
            Some(figure) => {
                let path = page
                    .with_extension("")
                    .join(format!("{}.svg", figure.slug()));
                anyhow::ensure!(
                    files.iter().all(|(other, _)| *other != path),
                    "`{}` starts like another figure's title",
                    self.title
                );
                files.push((path.clone(), figure.svg()));
                vec![path]
            }
            None => records
                .iter()
                .flat_map(|record| &record.findings.figures)
                .map(|file| ledger.plan.records.join(file))
                .collect(),
        };
        let mut lines = vec![format!("{}:\n", self.title)];
        for path in paths {
            anyhow::ensure!(
                self.kind != Kind::Explanation || path.exists(),
                "{} is missing from beside its record",
                path.display()
            );
            lines.push(format!(
                "![{}]({})",
                escaped(&self.title),
                link(&page.with_file_name("."), &path)?
            ));
        }
        Ok(lines.join("\n"))
    }
}
