//! Splice sites, and their conversions to and from the positions that files and models use.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Interval, Strand, text::wording::quoted};

/// Which end of an intron a site is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SiteKind {
    /// The 5' end, mostly GT.
    Donor,
    /// The 3' end, mostly AG.
    Acceptor,
}

impl SiteKind {
    /// Donor, then acceptor.
    pub const ALL: [Self; 2] = [Self::Donor, Self::Acceptor];

    /// The place in [`SiteKind::ALL`].
    pub const fn index(self) -> usize {
        self as usize
    }

    /// How many of the dinucleotide's two bases come before the boundary, on the site's strand.
    pub const fn bases_before_boundary(self) -> usize {
        match self {
            Self::Donor => 0,
            Self::Acceptor => 2,
        }
    }

    /// `donor` or `acceptor`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Donor => "donor",
            Self::Acceptor => "acceptor",
        }
    }
}

impl fmt::Display for SiteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for SiteKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = |kind: &Self| kind.as_str().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let text = quoted(text);
            Error::new(format!(
                "{text} is not a kind of site; use donor or acceptor"
            ))
        })
    }
}

/// Where an exon meets an intron. Sites sort by boundary, then strand, then kind.
///
/// ```
/// use snurp_seqio::{Interval, Site, SiteKind, Strand};
///
/// let [donor, acceptor] = Site::of_intron(Interval::new(5, 15), Strand::Reverse);
/// assert_eq!((donor.kind, donor.boundary), (SiteKind::Donor, 15));
/// assert_eq!(donor.edge(), Interval::new(13, 15));
/// assert_eq!(acceptor.strand_offset(20), 13);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The number of forward-strand bases to the left of the junction.
    pub boundary: u64,
    /// The strand that is transcribed.
    pub strand: Strand,
    /// Donor or acceptor.
    pub kind: SiteKind,
}

/// Whether the intron lies to the right of such a site, on the forward strand.
#[inline]
fn opens_intron(strand: Strand, kind: SiteKind) -> bool {
    (strand == Strand::Forward) == (kind == SiteKind::Donor)
}

impl Site {
    /// The donor and the acceptor of an intron.
    pub fn of_intron(intron: Interval, strand: Strand) -> [Self; 2] {
        SiteKind::ALL.map(|kind| Self {
            boundary: if opens_intron(strand, kind) {
                intron.start
            } else {
                intron.end
            },
            strand,
            kind,
        })
    }

    /// The intron's two edge bases in forward coordinates: the start and end of a BED line.
    #[inline]
    pub fn edge(self) -> Interval {
        if opens_intron(self.strand, self.kind) {
            Interval::new(self.boundary, self.boundary + 2)
        } else {
            Interval::new(self.boundary.saturating_sub(2), self.boundary)
        }
    }

    /// The site whose [`edge`](Self::edge) starts at `start`.
    #[inline]
    pub fn from_edge_start(start: u64, strand: Strand, kind: SiteKind) -> Self {
        Self {
            boundary: if opens_intron(strand, kind) {
                start
            } else {
                start + 2
            },
            strand,
            kind,
        }
    }

    /// The site whose dinucleotide (the G of GT, the A of AG) starts at `offset`, counted from
    /// the strand's own 5' end. Both of its bases must lie in the contig.
    #[inline]
    pub fn from_strand_offset(
        offset: u64,
        contig_len: u64,
        strand: Strand,
        kind: SiteKind,
    ) -> Self {
        let start = match strand {
            Strand::Forward => offset,
            Strand::Reverse => contig_len.saturating_sub(offset + 2),
        };
        Self::from_edge_start(start, strand, kind)
    }

    /// Where the dinucleotide starts, counted from the strand's own 5' end.
    #[inline]
    pub fn strand_offset(self, contig_len: u64) -> u64 {
        match self.strand {
            Strand::Forward => self.edge().start,
            Strand::Reverse => self.edge().mirrored(contig_len).start,
        }
    }

    /// The same site on the reverse-complemented contig.
    #[must_use]
    pub fn mirrored(self, contig_len: u64) -> Self {
        Self {
            boundary: contig_len.saturating_sub(self.boundary),
            strand: self.strand.opposite(),
            kind: self.kind,
        }
    }
}
