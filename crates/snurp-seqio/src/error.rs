//! The one error type: where, what, and what to do next, on one line.

use std::{fmt, io, path::Path};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure whose `Display` is the complete message: `file:line: cause; remedy`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<String>,
    line: Option<u64>,
    message: String,
    io_kind: Option<io::ErrorKind>,
}

impl Error {
    /// An error that has no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            file: None,
            line: None,
            message: message.into(),
            io_kind: None,
        }
    }

    /// A failure to read or write `path`.
    pub fn io(path: &Path, error: io::Error) -> Self {
        Self::from(error).in_file(path.display())
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the line, counted from 1, unless one is named already.
    #[must_use]
    pub fn at_line(mut self, line: u64) -> Self {
        self.line.get_or_insert(line);
        self
    }

    pub(crate) fn is_placed(&self) -> bool {
        self.file.is_some()
    }

    /// The line at fault, if there is one.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// Whether the reader of our output went away, as `head` does.
    pub fn is_broken_pipe(&self) -> bool {
        self.io_kind == Some(io::ErrorKind::BrokenPipe)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Keeps the kind, and unwraps an [`Error`] that travelled through `Read` or `Write`.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self {
            io_kind: Some(error.kind()),
            ..Self::new(error.to_string())
        })
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.io_kind.unwrap_or(io::ErrorKind::InvalidData), error)
    }
}
