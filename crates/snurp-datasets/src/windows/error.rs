//! Why a data set could not be built, saved or loaded.

use std::io;
use std::path::{Path, PathBuf};

use snurp_seqio::{SiteKind, WindowRecord};

use super::layout::{Class, Layout};
use super::split::Part;

/// A result with this module's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong. Its text is one line that names the file or setting, and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A file could not be read or written, or regions do not fit their genome.
    #[error(transparent)]
    Seqio(#[from] snurp_seqio::Error),
    /// A file's windows are not as long as the others, or as the protocol's.
    #[error("{}:{line}: the window has {found} bases, not {expected}; {remedy}", path.display())]
    Length {
        path: PathBuf,
        line: u64,
        found: usize,
        expected: usize,
        remedy: &'static str,
    },
    /// A file's windows do not have their dinucleotide where the layout has it.
    #[error("{}: {problem}", path.display())]
    Offset { path: PathBuf, problem: String },
    /// A file's windows do not cover the layout that they are to be cropped to.
    #[error(
        "{}: windows of {} bases with the {kind} at offset {} do not cover {} bases with it at {}; use longer windows or a shorter layout",
        path.display(), from.length, from.offset(*kind), to.length, to.offset(*kind)
    )]
    Crop {
        path: PathBuf,
        kind: SiteKind,
        from: Layout,
        to: Layout,
    },
    /// A file holds a class that the protocol lacks.
    #[error("{}: holds {class} windows, a class that this data set lacks; leave the file out or change the kind", path.display())]
    Class { path: PathBuf, class: Class },
    /// The settings contradict each other, or something is missing.
    #[error("{0}")]
    Settings(String),
    /// The sources have no window of a class.
    #[error(
        "there are no {class} windows; add a file of them, or a genome and regions that have some"
    )]
    EmptyClass { class: Class },
    /// A part of the split has no window of a class.
    #[error("the {part} part has no {class} windows; {remedy}")]
    EmptyPart {
        part: Part,
        class: Class,
        remedy: &'static str,
    },
    /// Saving would destroy something.
    #[error("{}: exists, and is not just a data set; choose a new or empty folder", path.display())]
    Occupied { path: PathBuf },
    /// A folder has no manifest of ours.
    #[error("{}: not a data set, which is a folder with a manifest.json; make one with `snurp dataset`", path.display())]
    NotADataset { path: PathBuf },
    /// A data set was written by a later release.
    #[error("{}: has format version {version}, which is newer than this snurp reads; upgrade snurp", path.display())]
    Newer { path: PathBuf, version: u64 },
    /// A file of a data set is not as it was saved.
    #[error("{}: {problem}; build the data set again", path.display())]
    Damaged { path: PathBuf, problem: String },
}

impl Error {
    /// Refuses a record that is not `expected` bases long.
    pub(super) fn check_length(
        path: &Path,
        record: &WindowRecord,
        expected: usize,
        remedy: &'static str,
    ) -> Result<()> {
        match record.codes.len() {
            found if found == expected => Ok(()),
            found => Err(Self::Length {
                path: path.into(),
                line: record.line,
                found,
                expected,
                remedy,
            }),
        }
    }

    pub(super) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| snurp_seqio::Error::io(path, cause).into()
    }

    pub(super) fn damaged(path: &Path, problem: impl ToString) -> Self {
        Self::Damaged {
            path: path.into(),
            problem: problem.to_string(),
        }
    }
}
