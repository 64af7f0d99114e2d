//! The syntax of FASTA, shared by contigs and windows.

use std::io::BufRead;

use crate::{
    Error, Result, base, limits,
    text::source::{Line, Source},
    text::wording::{quoted, wrong_kind},
};

/// Headers, and the codes after each, a piece at a time.
pub(crate) struct Records {
    reader: noodles_fasta::io::Reader<Source>,
    header: Line,
}

impl Records {
    pub(crate) fn new(source: Source) -> Self {
        Self {
            reader: noodles_fasta::io::Reader::new(source),
            header: Line::default(),
        }
    }

    pub(crate) fn source(&mut self) -> &mut Source {
        self.reader.get_mut()
    }

    /// Places `error` on the last header read.
    pub(crate) fn on_header(&self, error: Error) -> Error {
        self.reader.get_ref().on(&self.header, error)
    }

    /// The next header's first word, which may be empty, and its line.
    pub(crate) fn read_header(&mut self) -> Result<Option<(String, u64)>> {
        if !self.reader.get_mut().read_line(&mut self.header)? {
            return Ok(None);
        }
        let text = &self.header.text;
        let Some(words) = text.strip_prefix('>') else {
            let cause = wrong_kind(text, "FASTA").unwrap_or_else(|| {
                format!(
                    "FASTA must start with a header such as \">name\", not {}",
                    quoted(text)
                )
            });
            return Err(self.on_header(Error::new(cause)));
        };
        let name = limits::name(words.split_whitespace().next().unwrap_or_default())
            .map_err(|error| self.on_header(error))?;
        Ok(Some((name.to_owned(), self.header.number)))
    }

    /// Appends the record's codes until `codes` holds `limit`. True if the record ended first.
    pub(crate) fn read_codes(&mut self, codes: &mut Vec<u8>, limit: usize) -> Result<bool> {
        self.append(codes, limit)
            .map_err(|error| self.source().here(error))
    }

    fn append(&mut self, codes: &mut Vec<u8>, limit: usize) -> Result<bool> {
        let mut letters = self.reader.sequence_reader();
        while codes.len() < limit {
            let text = letters.fill_buf()?;
            if text.is_empty() {
                // noodles also stops at a `>` inside a line, if a buffer happens to start there.
                let source = self.source();
                return if source.at_line_start() || source.fill_buf()?.is_empty() {
                    Ok(true)
                } else {
                    Err(base::not_a_base(b'>'))
                };
            }
            let count = text.len().min(limit - codes.len());
            base::encode(&text[..count], codes)?;
            letters.consume(count);
        }
        Ok(false)
    }
}
