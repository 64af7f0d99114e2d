//! Short named sequences, as window classifiers take them.

use std::{io::BufRead, path::Path};

use super::Records;
use crate::{
    Error, Gauge, Result, base,
    limits::LONGEST_WINDOW,
    text::source::{Line, Source},
    text::wording::{thousands, wrong_kind},
};

/// One record of a window file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WindowRecord {
    /// The first word of its header; without one, its line number.
    pub name: String,
    /// The line that it starts on, counted from 1.
    pub line: u64,
    /// Its bases as [codes](base). Their number may differ between records.
    pub codes: Vec<u8>,
}

/// The windows of a file that is FASTA or has one window a line, compressed or not.
///
/// Names may repeat. An empty file, anything that is not DNA and a window beyond the
/// [limit](crate::limits::LONGEST_WINDOW) are errors, and nothing follows an error.
///
/// ```
/// use snurp_seqio::WindowReader;
///
/// let last = WindowReader::new(&b"ACGT\n\nggtn\n"[..], "windows.txt")?.last().unwrap()?;
/// assert_eq!((last.name.as_str(), last.line, last.codes), ("3", 3, vec![2, 2, 3, 4]));
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
pub struct WindowReader {
    records: Records,
    gauge: Gauge,
    is_fasta: bool,
    failed: bool,
}

impl WindowReader {
    /// Opens a file; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Self::of(Source::open(path)?)
    }

    /// Reads `bytes`, which messages call `label`.
    pub fn new(bytes: impl BufRead + Send + 'static, label: impl Into<String>) -> Result<Self> {
        Self::of(Source::new(bytes, label.into())?)
    }

    fn of(mut source: Source) -> Result<Self> {
        let first = source.peek_word()?.ok_or_else(|| source.lacks("windows"))?;
        Ok(Self {
            gauge: source.gauge.clone(),
            records: Records::new(source),
            is_fasta: first == b'>',
            failed: false,
        })
    }

    /// A forecast of the file's windows.
    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }

    fn read(&mut self) -> Result<Option<WindowRecord>> {
        let window = if self.is_fasta {
            self.read_record()?
        } else {
            self.read_line()?
        };
        self.gauge.count(window.iter().len());
        match window {
            Some(WindowRecord { line, codes, .. }) if codes.len() > LONGEST_WINDOW => {
                let cause = format!(
                    "the record has over {} bases, so it is no window; cut windows from it, or use `snurp scan`",
                    thousands(LONGEST_WINDOW)
                );
                Err(Error::new(cause)
                    .at_line(line)
                    .in_file(self.records.source().label()))
            }
            window => Ok(window),
        }
    }

    fn read_record(&mut self) -> Result<Option<WindowRecord>> {
        let Some((name, line)) = self.records.read_header()? else {
            return Ok(None);
        };
        let name = if name.is_empty() {
            line.to_string()
        } else {
            name
        };
        let mut codes = Vec::new();
        self.records.read_codes(&mut codes, LONGEST_WINDOW + 1)?;
        Ok(Some(WindowRecord { name, line, codes }))
    }

    fn read_line(&mut self) -> Result<Option<WindowRecord>> {
        let (source, mut line) = (self.records.source(), Line::default());
        if !source.read_line(&mut line)? {
            return Ok(None);
        }
        let codes = bare_codes(&line.text).map_err(|error| source.on(&line, error))?;
        Ok(Some(WindowRecord {
            name: line.number.to_string(),
            line: line.number,
            codes,
        }))
    }
}

fn bare_codes(text: &str) -> Result<Vec<u8>> {
    const WANTED: &str = "FASTA or one window a line";
    let text = text.trim_end();
    let mut codes = Vec::new();
    // A label before the window, such as "a" or "chr", could pass for bases.
    let outcome = if text.contains(['\t', ' ', ',', ';']) {
        Err(Error::new(format!(
            "the line has several columns, but {WANTED} is needed"
        )))
    } else {
        base::encode(text.as_bytes(), &mut codes)
    };
    outcome.map_err(|error| wrong_kind(text, WANTED).map_or(error, Error::new))?;
    Ok(codes)
}

impl Iterator for WindowReader {
    type Item = Result<WindowRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let window = self.read();
        self.failed = window.is_err();
        window.transpose()
    }
}
