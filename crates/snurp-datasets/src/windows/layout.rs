//! Where a site lies in a window, and what a window can be.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use snurp_seqio::SiteKind;
use snurp_seqio::base::{A, C, G, T};
use snurp_seqio::limits::LONGEST_WINDOW;

use super::error::{Error, Result};

/// The length of a window, and the 0-based offset in it of each dinucleotide's first base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The number of bases in a window.
    pub length: usize,
    /// The offset of the G of a donor's GT.
    pub donor_offset: usize,
    /// The offset of the A of an acceptor's AG.
    pub acceptor_offset: usize,
}

impl Layout {
    /// 200 bases on either side of the dinucleotide.
    pub const DRANETSPLICER: Self = Self {
        length: 402,
        donor_offset: 200,
        acceptor_offset: 200,
    };
    /// 30 bases before a donor's GT, and 40 before an acceptor's AG.
    pub const BILSTM_GRU: Self = Self {
        length: 70,
        donor_offset: 30,
        acceptor_offset: 40,
    };

    /// `flank` bases on either side of an intron's first base, or of its last.
    pub const fn deep_splicer(flank: usize) -> Self {
        Self {
            length: flank.saturating_mul(2).saturating_add(1),
            donor_offset: flank,
            acceptor_offset: flank.saturating_sub(1),
        }
    }

    /// The offset of one kind's dinucleotide.
    pub const fn offset(self, kind: SiteKind) -> usize {
        match kind {
            SiteKind::Donor => self.donor_offset,
            SiteKind::Acceptor => self.acceptor_offset,
        }
    }

    /// Whether `window` has GT or GC, or AG, where this layout has a site of `kind`.
    pub(super) fn shows_candidate(self, window: &[u8], kind: SiteKind) -> bool {
        let rest = window.get(self.offset(kind)..).unwrap_or_default();
        candidate_pairs(kind)
            .iter()
            .any(|pair| rest.starts_with(pair))
    }

    pub(super) fn check(self) -> Result<()> {
        let Self {
            length,
            donor_offset,
            acceptor_offset,
        } = self;
        let offset = donor_offset.max(acceptor_offset);
        if length > LONGEST_WINDOW {
            return Err(Error::Settings(format!(
                "a window of {length} bases is too long; use at most {LONGEST_WINDOW}"
            )));
        }
        if offset.saturating_add(2) > length {
            return Err(Error::Settings(format!(
                "a window of {length} bases has no room for a dinucleotide at offset {offset}; use a smaller offset or a longer window"
            )));
        }
        Ok(())
    }
}

/// The dinucleotides that a scan scores.
pub(super) fn candidate_pairs(kind: SiteKind) -> &'static [[u8; 2]] {
    match kind {
        SiteKind::Donor => &[[G, T], [G, C]],
        SiteKind::Acceptor => &[[A, G]],
    }
}

/// GT or AG alone.
pub(super) fn canonical_pair(kind: SiteKind) -> &'static [[u8; 2]] {
    &candidate_pairs(kind)[..1]
}

/// What a window is labelled as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// It has a donor site at the layout's donor offset.
    Donor,
    /// It has an acceptor site at the layout's acceptor offset.
    Acceptor,
    /// It has neither.
    Other,
}

impl Class {
    /// The classes of a three-class data set, in order.
    pub const ALL: [Self; 3] = [Self::Donor, Self::Acceptor, Self::Other];

    /// The classes in order: `kind` and [`Class::Other`], or with no kind all three.
    pub fn list(kind: Option<SiteKind>) -> Vec<Self> {
        kind.map_or(Self::ALL.into(), |kind| vec![kind.into(), Self::Other])
    }

    /// The kind of site, if this class is one.
    pub const fn kind(self) -> Option<SiteKind> {
        match self {
            Self::Donor => Some(SiteKind::Donor),
            Self::Acceptor => Some(SiteKind::Acceptor),
            Self::Other => None,
        }
    }

    /// `donor`, `acceptor` or `other`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Donor => "donor",
            Self::Acceptor => "acceptor",
            Self::Other => "other",
        }
    }
}

impl From<SiteKind> for Class {
    fn from(kind: SiteKind) -> Self {
        match kind {
            SiteKind::Donor => Self::Donor,
            SiteKind::Acceptor => Self::Acceptor,
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Class {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let class = Self::ALL.into_iter().find(|class| class.name() == text);
        class.ok_or_else(|| {
            Error::Settings(format!(
                "{text:?} is not a class; use donor, acceptor or other"
            ))
        })
    }
}
