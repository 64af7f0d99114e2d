//! The formats that calls can be written in, and the files that each makes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::text::input::is_standard;
use crate::text::wording::quoted;
use crate::{Error, Result, SiteKind, Strand};

/// A way to write calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As [`write_call`](crate::write_call) does.
    #[default]
    Bed,
    /// Splice scores, for the `--spsc` of minimap2 and miniprot.
    Spsc,
    /// Hints for AUGUSTUS.
    Hints,
    /// A feature on each site's two edge bases.
    Gff3,
    /// Four bedGraph tracks.
    BedGraph,
    /// Four bigWig tracks, with the `bigwig` feature.
    BigWig,
}

/// Each format's name, and then its other endings. `x.hints.gff` is hints, so they come first.
const NAMES: [(Format, &[&str]); 6] = [
    (Format::Bed, &["bed"]),
    (Format::Spsc, &["spsc"]),
    (Format::Hints, &["hints", "hints.gff"]),
    (Format::Gff3, &["gff3", "gff"]),
    (Format::BedGraph, &["bedgraph", "bg", "bdg"]),
    (Format::BigWig, &["bigwig", "bw"]),
];

/// The place of a site's track among the four.
pub(super) fn track(kind: SiteKind, strand: Strand) -> usize {
    2 * kind.index() + strand.index()
}

pub(super) const TRACKS: [&str; 4] = [
    "donor.plus",
    "donor.minus",
    "acceptor.plus",
    "acceptor.minus",
];

fn is_compressed(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending == "gz" || ending == "bgz")
}

impl Format {
    /// Each format's name.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|known| known.1[0])
    }

    /// The format that a file's ending stands for, before any `.gz`.
    ///
    /// ```
    /// use snurp_seqio::Format;
    ///
    /// assert_eq!(Format::of_path("out/sites.bedGraph.gz".as_ref()), Some(Format::BedGraph));
    /// assert_eq!(Format::of_path("sites.txt".as_ref()), None);
    /// ```
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = if is_compressed(path) {
            path.file_stem()
        } else {
            path.file_name()
        }?;
        let name = name.to_string_lossy().to_lowercase();
        let ends = |ending: &&str| {
            name.strip_suffix(ending)
                .is_some_and(|rest| rest.ends_with('.') || rest.is_empty())
        };
        NAMES
            .iter()
            .find(|(_, endings)| endings.iter().any(ends))
            .map(|known| known.0)
    }

    /// The files that are written for `path`: itself, or for `sites.bw`, `sites.donor.plus.bw` and
    /// three like it.
    pub fn files(self, path: Option<&Path>) -> Result<Vec<PathBuf>> {
        let path = path.unwrap_or("-".as_ref());
        if !matches!(self, Self::BedGraph | Self::BigWig) {
            return Ok(vec![path.into()]);
        }
        if is_standard(path) || path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::new(format!(
                "{self} has no strands, so it takes four files; give -o sites.{self} to name them"
            )));
        }
        if self == Self::BigWig && is_compressed(path) {
            return Err(Error::new(
                "bigWig is compressed already, and no browser reads it in gzip; drop that ending",
            )
            .in_file(path.display()));
        }
        let plain = if is_compressed(path) {
            path.with_extension("")
        } else {
            path.into()
        };
        let named = |track| match Self::of_path(&plain).and(plain.extension()) {
            Some(ending) => plain.with_extension(track).with_added_extension(ending),
            None => plain
                .with_added_extension(track)
                .with_added_extension(self.to_string()),
        };
        let compression = path
            .extension()
            .filter(|_| is_compressed(path))
            .unwrap_or_default();
        Ok(TRACKS
            .map(|track| named(track).with_added_extension(compression))
            .into())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        NAMES
            .iter()
            .filter(|known| known.0 == *self)
            .try_for_each(|known| f.pad(known.1[0]))
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = NAMES
            .iter()
            .find(|known| known.1[0].eq_ignore_ascii_case(name));
        known.map(|known| known.0).ok_or_else(|| {
            Error::new(format!(
                "{} is not a format; use one of {}",
                quoted(name),
                Vec::from_iter(Self::names()).join(", ")
            ))
        })
    }
}
