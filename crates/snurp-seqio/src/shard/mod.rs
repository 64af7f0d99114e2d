//! Splitting work between machines, and the files that hold its parts.
//!
//! A shard's file has a first line that says which part it is and of what, then its text, and a
//! last line with the SHA-256 of all that. The text of a scan is BED, with a line
//! `#contig NAME LENGTH` before each contig's calls. That of variants is a part of the VCF.

mod merge;
mod writer;

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use sha2::{Digest, Sha256};

pub use self::merge::Shards;
pub use self::writer::ShardWriter;
use crate::text::input::{is_standard, label};
use crate::text::wording::quoted;
use crate::{Error, Format, IndexedFasta, Result};

const VERSION: u32 = 1;
const OPENING: &str = "#snurp-shard";
const CLOSING: &str = "#snurp-end\t";
const CONTIG: &str = "#contig\t";

/// One of several equal parts, counted from 1.
///
/// ```
/// let shard: snurp_seqio::shard::Shard = "2/3".parse()?;
/// assert_eq!(shard.part(10), 3..6);
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// The one shard that is everything.
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// Whether it comes first.
    pub fn is_first(self) -> bool {
        self.number == 1
    }

    /// Whether it gets the thing at this place, when things are dealt to the shards in turn.
    pub fn is_dealt(self, place: usize) -> bool {
        place % self.count as usize + 1 == self.number as usize
    }

    /// Its share of `total` things in a row.
    pub fn part(self, total: u64) -> Range<u64> {
        let end_of =
            |number: u32| (u128::from(total) * u128::from(number) / u128::from(self.count)) as u64;
        end_of(self.number - 1)..end_of(self.number)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once('/').and_then(|(number, count)| {
            Some(Self {
                number: number.parse().ok()?,
                count: count.parse().ok()?,
            })
        });
        parsed
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or_else(|| {
                Error::new(format!(
                    "{} is not a shard; write I/N, with I from 1 to N",
                    quoted(text)
                ))
            })
    }
}

/// What a set of shards is of. All of it must agree for them to be merged.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// For a scan, the format and the share of true sites; `None` for variants.
    pub calls: Option<(Format, f32)>,
    /// The models' checksums.
    pub models: String,
    /// The input files' [`fingerprint`]s.
    pub inputs: String,
    /// The program's version and every setting that changes the result, on one line without tabs.
    pub settings: String,
}

/// What tells an input from others: its SHA-256, or for an indexed FASTA file, of which a shard
/// reads only a part, that of its contigs' names and lengths and of 16 MiB spread over it.
///
/// # Errors
/// For a pipe, which the shards could not all read.
pub fn fingerprint(path: &Path) -> Result<String> {
    const PIECES: u64 = 256;
    if is_standard(path)
        || !path
            .metadata()
            .map_err(|error| Error::io(path, error))?
            .is_file()
    {
        return Err(Error::new("--shard needs a file, not a pipe, since each shard must find its own part; save it first").in_file(label(path)));
    }
    let Some(fasta) = IndexedFasta::open(path)? else {
        return crate::checksum(path);
    };
    let mut hasher = Sha256::new();
    fasta
        .contigs()
        .for_each(|(name, length)| hasher.update(format!("{name}\t{length}\n")));
    let sampled = File::open(path).and_then(|mut file| {
        let step = file.metadata()?.len().div_ceil(PIECES);
        (0..PIECES).try_for_each(|piece| {
            file.seek(SeekFrom::Start(piece * step))?;
            io::copy(&mut (&mut file).take(step.min(1 << 16)), &mut hasher).map(drop)
        })
    });
    sampled.map_err(|error| Error::io(path, error))?;
    Ok(format!("{:x}", hasher.finalize()))
}
