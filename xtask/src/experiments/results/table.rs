//! A table of our figures, each with the paper's in brackets.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::ledger::{Format, Ledger, escaped};
use crate::experiments::cell::Cell;
use crate::experiments::job::TRAINING;
use crate::experiments::template::{Binding, Variables, fill};

/// A cell's reference and its format are its column's, or else its row's, or else the table's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableSpec {
    title: String,
    #[serde(default)]
    text: String,
    /// The first column's.
    heading: String,
    value: Option<String>,
    #[serde(default)]
    format: Format,
    columns: Vec<Column>,
    rows: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Column {
    title: String,
    #[serde(default)]
    with: Variables,
    value: Option<String>,
    format: Option<Format>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    title: String,
    #[serde(default)]
    with: Variables,
    value: Option<String>,
    format: Option<Format>,
    /// For each row that this one stands for, the paper's figures as printed, with `-` for none.
    #[serde(default)]
    paper: Vec<String>,
    /// Whether the row has only the paper's figures.
    #[serde(default)]
    quoted: bool,
    /// How the data differ from the paper's, beyond where they come from.
    differs: Option<String>,
}

/// Lines of Markdown cells under a header. `right` says which columns are aligned to the right.
pub fn markdown(header: &[String], right: impl Fn(usize) -> bool, rows: &[Vec<String>]) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let rule: String = (0..header.len())
        .map(|column| if right(column) { "---:|" } else { "---|" })
        .collect();
    format!(
        "{}|{rule}\n{}",
        line(header),
        rows.iter().map(|row| line(row)).collect::<String>()
    )
}

/// The cells' budgets, and what they learnt from.
fn terms(cells: &[&Cell], ledger: &Ledger) -> Vec<String> {
    let budgets: BTreeSet<_> = cells
        .iter()
        .filter(|cell| !ledger.lacks_data(cell))
        .map(|cell| cell.budget.clone())
        .collect();
    let records = cells.iter().filter_map(|cell| ledger.first(cell));
    let origins: BTreeSet<_> = records
        .filter_map(|record| record.findings.origins.get(TRAINING))
        .flatten()
        .map(|origin| escaped(origin))
        .collect();
    [budgets, origins]
        .into_iter()
        .filter(|set| !set.is_empty())
        .map(|set| Vec::from_iter(set).join(", "))
        .collect()
}

impl TableSpec {
    pub fn render(&self, ledger: &Ledger) -> Result<String> {
        let columns: Vec<_> = self
            .columns
            .iter()
            .flat_map(|column| {
                column
                    .with
                    .bindings()
                    .into_iter()
                    .map(move |binding| (column, binding))
            })
            .collect();
        let mut lines = Vec::new();
        for row in &self.rows {
            let bindings = row.with.bindings();
            ensure!(
                row.paper.len() == bindings.len() || (row.paper.is_empty() && !row.quoted),
                "`{}` stands for {} rows, and has the paper's figures for {}",
                row.title,
                bindings.len(),
                row.paper.len()
            );
            for (index, binding) in bindings.iter().enumerate() {
                lines.push(self.line((row, binding), row.paper.get(index), &columns, ledger)?);
            }
        }
        let titles = columns
            .iter()
            .map(|(column, binding)| fill(&column.title, binding));
        let header: Vec<_> = [self.heading.clone()]
            .into_iter()
            .chain(titles)
            .chain(["Budget; training data".into()])
            .collect();
        let table = markdown(
            &header,
            |column| (1..=columns.len()).contains(&column),
            &lines,
        );
        Ok(super::blocks([
            &format!("### {}", self.title),
            &self.text,
            &table,
        ]))
    }

    fn line(
        &self,
        (row, binding): (&Row, &Binding),
        paper: Option<&String>,
        columns: &[(&Column, Binding)],
        ledger: &Ledger,
    ) -> Result<Vec<String>> {
        let figures: Vec<_> = paper.map_or(vec!["-"; columns.len()], |paper| {
            paper.split_whitespace().collect()
        });
        ensure!(
            figures.len() == columns.len(),
            "`{}` are not {} figures",
            paper.unwrap_or(&row.title),
            columns.len()
        );
        let (mut line, mut cells) = (vec![fill(&row.title, binding)], Vec::new());
        for ((column, across), figure) in columns.iter().zip(figures) {
            let theirs = (figure != "-").then(|| format!("({figure})"));
            if row.quoted {
                line.push(theirs.unwrap_or_default());
                continue;
            }
            let value = column
                .value
                .as_ref()
                .or(row.value.as_ref())
                .or(self.value.as_ref());
            let value = value.with_context(|| format!("`{}` has no value", column.title))?;
            let reference = fill(
                value,
                &binding.clone().into_iter().chain(across.clone()).collect(),
            );
            let format = column.format.or(row.format).unwrap_or(self.format);
            let ours = ledger.read(&reference, format)?.show(format);
            line.push(
                [ours]
                    .into_iter()
                    .chain(theirs)
                    .collect::<Vec<_>>()
                    .join(" "),
            );
            cells.extend(ledger.cells_of(&reference)?);
        }
        let terms = if row.quoted {
            vec!["quoted".into()]
        } else {
            terms(&cells, ledger)
        };
        line.push(
            terms
                .into_iter()
                .chain(row.differs.clone())
                .collect::<Vec<_>>()
                .join("; "),
        );
        Ok(line)
    }
}
