//! Strands, and choices among them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, text::wording::quoted};

/// One of the two strands of a contig, written `+` or `-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Strand {
    /// The strand that the FASTA file spells.
    #[serde(rename = "+")]
    Forward,
    /// Its reverse complement.
    #[serde(rename = "-")]
    Reverse,
}

impl Strand {
    /// Forward, then reverse.
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Reverse];

    /// The place in [`Strand::BOTH`].
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The other strand.
    #[must_use]
    pub const fn opposite(self) -> Self {
        match self {
            Self::Forward => Self::Reverse,
            Self::Reverse => Self::Forward,
        }
    }

    /// `+` or `-`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Forward => "+",
            Self::Reverse => "-",
        }
    }
}

impl fmt::Display for Strand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Strand {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::BOTH.into_iter().find(|s| s.as_str() == text);
        found.ok_or_else(|| Error::new(format!("{} is not a strand; use + or -", quoted(text))))
    }
}

/// Which strands to work on, written `both`, `+` or `-`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StrandFilter {
    /// Both strands.
    #[default]
    Both,
    /// The forward strand only.
    Forward,
    /// The reverse strand only.
    Reverse,
}

impl StrandFilter {
    /// Whether `strand` is among those chosen.
    pub fn admits(self, strand: Strand) -> bool {
        match self {
            Self::Both => true,
            Self::Forward => strand == Strand::Forward,
            Self::Reverse => strand == Strand::Reverse,
        }
    }
}

impl fmt::Display for StrandFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Both => "both",
            Self::Forward => "+",
            Self::Reverse => "-",
        })
    }
}

impl FromStr for StrandFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "both" => Ok(Self::Both),
            "+" => Ok(Self::Forward),
            "-" => Ok(Self::Reverse),
            _ => Err(Error::new(format!(
                "{} is not a choice of strands; use both, + or -",
                quoted(text)
            ))),
        }
    }
}
