//! Text that knows its file and line, which noodles does not.

use std::{
    io::{self, BufRead, Read},
    path::Path,
};

use crate::{
    Error, Gauge, Result,
    limits::{LONGEST_LINE, LONGEST_VCF_LINE},
    text::input::{self, Stream},
};

/// A buffered reader that counts newlines in bulk, so that sequence lines pay nothing each.
pub(crate) struct Source {
    text: Stream,
    label: String,
    pub(crate) gauge: Gauge,
    buffer: Box<[u8]>,
    /// `counted <= consumed <= filled`, all places in `buffer`.
    counted: usize,
    consumed: usize,
    filled: usize,
    newlines: u64,
    /// The byte before the buffer's first.
    previous: u8,
    ended: bool,
    /// Whether a line has been read.
    begun: bool,
}

/// A line that is not blank, without its ending.
#[derive(Default)]
pub(crate) struct Line {
    pub(crate) text: String,
    pub(crate) number: u64,
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (text, gauge) = input::open_text(path)?;
        Ok(Self {
            gauge,
            ..Self::of_text(text, input::label(path))
        })
    }

    pub(crate) fn new(bytes: impl Read + Send + 'static, label: String) -> Result<Self> {
        let text = input::decode(Box::new(bytes)).map_err(|error| error.in_file(&label))?;
        Ok(Self::of_text(text, label))
    }

    fn of_text(text: Stream, label: String) -> Self {
        Self {
            text,
            label,
            gauge: Gauge::default(),
            buffer: vec![0; 1 << 16].into(),
            counted: 0,
            consumed: 0,
            filled: 0,
            newlines: 0,
            previous: b'\n',
            ended: false,
            begun: false,
        }
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    /// The number of the line that the next byte is on.
    fn line_number(&mut self) -> u64 {
        let uncounted = &self.buffer[self.counted..self.consumed];
        self.newlines += memchr::memchr_iter(b'\n', uncounted).count() as u64;
        self.counted = self.consumed;
        self.newlines + 1
    }

    fn last_byte(&self) -> u8 {
        self.buffer[..self.consumed]
            .last()
            .copied()
            .unwrap_or(self.previous)
    }

    pub(crate) fn at_line_start(&self) -> bool {
        self.last_byte() == b'\n'
    }

    /// Places `error` where reading has got to.
    pub(crate) fn here(&mut self, error: impl Into<Error>) -> Error {
        error
            .into()
            .at_line(self.line_number())
            .in_file(&self.label)
    }

    /// Places `error` on `line`.
    pub(crate) fn on(&self, line: &Line, error: Error) -> Error {
        error.at_line(line.number).in_file(&self.label)
    }

    /// The error for a file without any `wanted`.
    pub(crate) fn lacks(&self, wanted: &str) -> Error {
        Error::new(format!("the file is empty: it holds no {wanted}")).in_file(&self.label)
    }

    /// Passes over white space, and shows the byte after it.
    pub(crate) fn peek_word(&mut self) -> Result<Option<u8>> {
        loop {
            match self.fill_buf().map(|bytes| bytes.first().copied()) {
                Ok(Some(byte)) if byte.is_ascii_whitespace() => self.consume(1),
                Ok(byte) => return Ok(byte),
                Err(error) => return Err(self.here(error)),
            }
        }
    }

    /// Reads the next line that is not blank, from its first word. False at the end.
    pub(crate) fn read_line(&mut self, line: &mut Line) -> Result<bool> {
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        let Some(number) = self.read_within(&mut bytes, LONGEST_LINE)? else {
            return Ok(false);
        };
        line.number = number;
        line.text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(true)
    }

    /// The same for a line that may be VCF, and must keep its bytes. Gives its number, or `None` at the end.
    pub(crate) fn read_bytes(&mut self, bytes: &mut Vec<u8>) -> Result<Option<u64>> {
        self.read_within(bytes, LONGEST_VCF_LINE)
    }

    fn read_within(&mut self, bytes: &mut Vec<u8>, longest: u64) -> Result<Option<u64>> {
        bytes.clear();
        if self.peek_word()?.is_none() {
            return Ok(None);
        }
        let number = self.line_number();
        self.by_ref()
            .take(longest)
            .read_until(b'\n', bytes)
            .map_err(|error| self.here(error))?;
        let too_long = bytes.len() as u64 == longest;
        while bytes.pop_if(|byte| matches!(byte, b'\r' | b'\n')).is_some() {}
        // A first line that is binary is left to the reader, which can say what the file is.
        let (begun, has_zero) = (
            std::mem::replace(&mut self.begun, true),
            memchr::memchr(0, bytes).is_some(),
        );
        let cause = if has_zero && begun {
            "the line holds zero bytes, so the file is damaged; copy or download it again".into()
        } else if !has_zero && memchr::memchr(b'\r', bytes).is_some() {
            "lines end in a bare carriage return; save the file with LF or CRLF endings".into()
        } else if too_long {
            format!(
                "the line is longer than {} MiB, which only a FASTA sequence may be; is this the right file?",
                longest >> 20
            )
        } else {
            return Ok(Some(number));
        };
        Err(Error::new(cause).at_line(number).in_file(&self.label))
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.line_number();
        self.previous = self.last_byte();
        (self.counted, self.consumed, self.filled) = (0, 0, 0);
        // A terminal would wait for more after its end was seen once.
        while self.filled == 0 && !self.ended {
            match self.text.read(&mut self.buffer) {
                Ok(count) => (self.filled, self.ended) = (count, count == 0),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl BufRead for Source {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.filled {
            self.refill()?;
        }
        Ok(&self.buffer[self.consumed..self.filled])
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.consumed = (self.consumed + count).min(self.filled);
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
