//! The syntax of BED, shared by regions, genes and calls.

use crate::{
    Error, Interval, Result,
    text::source::{Line, Source},
    text::wording::{counted, kind_of_file, quoted, wrong_kind},
};

/// No contig comes near this length, and sums of a few positions below it cannot overflow.
pub(crate) const LARGEST_POSITION: u64 = 1 << 60;

/// No reader looks further than BED12 goes.
const MOST_COLUMNS: usize = 12;

/// Reads on to the next line of data, past comments and browser settings. False at the end.
pub(crate) fn read_data_line(source: &mut Source, line: &mut Line) -> Result<bool> {
    while source.read_line(line)? {
        if !is_preamble(&line.text) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `text` is a comment, a genome browser's setting, or a row of column names.
pub(crate) fn is_preamble(text: &str) -> bool {
    let mut words = text
        .split_ascii_whitespace()
        .map(|word| word.trim_matches('"'));
    let (first, second) = (
        words.next().unwrap_or_default(),
        words.next().unwrap_or_default(),
    );
    let is_any = |word: &str, names: &[&str]| names.iter().any(|n| n.eq_ignore_ascii_case(word));
    first.starts_with('#')
        || (matches!(first, "track" | "browser") && second.parse::<u64>().is_err())
        || (is_any(second, &["start", "chromStart"])
            && words
                .next()
                .is_some_and(|third| is_any(third, &["end", "chromEnd", "stop"])))
}

/// Puts the kind of file in place of `error`, if `text` is plainly not BED.
pub(crate) fn explain(error: Error, text: &str, wanted: &str) -> Error {
    match kind_of_file(text) {
        Some("BED") => error,
        _ => wrong_kind(text, wanted).map_or(error, Error::new),
    }
}

/// The columns of one line: between tabs or, where it has none, between spaces.
pub(crate) struct Row<'a>(Vec<&'a str>);

impl<'a> Row<'a> {
    /// Splits `text`, which must have at least the columns `named`.
    pub(crate) fn new(text: &'a str, least: usize, named: &str) -> Result<Self> {
        let text = text.trim_end();
        let columns: Vec<_> = if text.contains('\t') {
            // Spreadsheets quote the columns that hold commas.
            text.split('\t')
                .take(MOST_COLUMNS)
                .map(|column| column.trim().trim_matches('"'))
                .collect()
        } else {
            text.split_whitespace().take(MOST_COLUMNS).collect()
        };
        if columns.len() < least {
            return Err(Error::new(format!(
                "found {} but {least} are needed, separated by tabs: {named}",
                counted(columns.len(), "column")
            )));
        }
        Ok(Self(columns))
    }

    /// The column at `index`, or nothing.
    pub(crate) fn text(&self, index: usize) -> &'a str {
        self.0.get(index).copied().unwrap_or_default()
    }

    /// The comma-separated list at `index`, whose items messages call `what`.
    pub(crate) fn positions(&self, index: usize, what: &str) -> Result<Vec<u64>> {
        self.text(index)
            .trim_end_matches(',')
            .split(',')
            .map(|item| position(item.trim(), what))
            .collect()
    }

    /// The start and end in the two columns from `index`.
    pub(crate) fn interval(&self, index: usize) -> Result<Interval> {
        let start = position(self.text(index), "start")?;
        ordered(start, position(self.text(index + 1), "end")?).map(|end| Interval::new(start, end))
    }
}

/// Parses a position or a length, which messages call `what`.
pub(crate) fn position(text: &str, what: &str) -> Result<u64> {
    text.parse()
        .ok()
        .filter(|&value| value < LARGEST_POSITION)
        .ok_or_else(|| {
            let text = quoted(text);
            Error::new(format!(
                "the {what} is {text}; write a whole number in plain digits"
            ))
        })
}

/// Gives `end` back, unless it comes before `start`.
pub(crate) fn ordered(start: u64, end: u64) -> Result<u64> {
    if end < start {
        return Err(Error::new(format!(
            "the start, {start}, is after the end, {end}; put the lower one first on either strand"
        )));
    }
    Ok(end)
}
