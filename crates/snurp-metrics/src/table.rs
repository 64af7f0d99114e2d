//! Measures laid out for people to read.

use std::fmt;

/// Rows of text under a header. Displaying it lines the columns up, with numbers to the right.
///
/// ```
/// use snurp_metrics::Table;
///
/// let mut table = Table::new(["kind", "recall"]);
/// table.push(["donor".into(), Table::cell(Some(0.5), 2)]);
/// assert_eq!(table.to_string(), "kind   recall\ndonor    0.50");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// The columns' names.
    pub header: Vec<String>,
    /// The rows.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(header: impl IntoIterator<Item: ToString>) -> Self {
        Self {
            header: header.into_iter().map(|name| name.to_string()).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row. A tab or a line break in a cell becomes a space.
    pub fn push(&mut self, row: impl IntoIterator<Item = String>) {
        self.rows.push(
            row.into_iter()
                .map(|cell| cell.replace(char::is_control, " "))
                .collect(),
        );
    }

    /// A figure with so many decimals, or a dash where it is undefined.
    pub fn cell(figure: Option<f64>, decimals: usize) -> String {
        figure.map_or("-".into(), |figure| format!("{figure:.decimals$}"))
    }

    /// Tab-separated lines, the header first.
    pub fn tsv(&self) -> String {
        self.lines()
            .map(|line| line.join("\t"))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        std::iter::once(&self.header).chain(&self.rows)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let layout = |column: usize| {
            let width = self
                .lines()
                .filter_map(|line| line.get(column))
                .map(|cell| cell.chars().count())
                .max();
            (
                width.unwrap_or(0),
                self.rows
                    .iter()
                    .filter_map(|row| row.get(column))
                    .any(|cell| cell.starts_with(char::is_alphabetic)),
            )
        };
        let columns: Vec<_> = (0..self.header.len()).map(layout).collect();
        let padded = |(cell, &(width, is_text)): (&String, &(usize, bool))| {
            if is_text {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        };
        let lines = self.lines().map(|line| {
            line.iter()
                .zip(&columns)
                .map(padded)
                .collect::<Vec<_>>()
                .join("  ")
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
