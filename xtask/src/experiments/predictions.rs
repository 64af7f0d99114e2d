//! Another tool's predictions for a data set's `test.fa`, laid out as `snurp classify` writes them.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ndarray::Array2;
use snurp::datasets::windows::Dataset;

/// `[windows, classes]` probabilities. The file has a header, and a line for each window in order.
pub fn read(path: &Path, dataset: &Dataset) -> Result<Array2<f32>> {
    let (file, windows, classes) = (path.display(), &dataset.test, &dataset.manifest.classes);
    let mut lines: Vec<_> = snurp::seqio::open(path)?
        .lines()
        .collect::<Result<_, _>>()?;
    while lines.pop_if(|line| line.trim().is_empty()).is_some() {}
    let (header, rows) = lines
        .split_first()
        .with_context(|| format!("{file}: the file is empty"))?;
    let columns = classes.iter().map(|class| {
        let column = header
            .split('\t')
            .position(|name| name.trim() == class.name());
        column.with_context(|| format!("{file}:1: the header has no column {class}"))
    });
    let columns = columns.collect::<Result<Vec<_>>>()?;
    ensure!(
        rows.len() == windows.len(),
        "{file}: there are {} predictions for {} windows; classify the test.fa that --datasets names",
        rows.len(),
        windows.len()
    );
    let mut probabilities = Vec::new();
    for (line, (row, name)) in (2..).zip(rows.iter().zip(windows.names())) {
        let fields: Vec<_> = row.split('\t').map(str::trim).collect();
        let rest = fields[0].strip_prefix(name);
        ensure!(
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('|')),
            "{file}:{line}: the window here is {name}, and not {:?}; keep the order of test.fa",
            fields[0]
        );
        for (&column, class) in columns.iter().zip(classes) {
            let value = fields.get(column).and_then(|field| field.parse().ok());
            let value = value.filter(|value| (0.0..=1.0).contains(value));
            probabilities.push(value.with_context(|| {
                format!("{file}:{line}: {class} is not a probability from 0 to 1")
            })?);
        }
    }
    Ok(Array2::from_shape_vec(
        (rows.len(), classes.len()),
        probabilities,
    )?)
}
