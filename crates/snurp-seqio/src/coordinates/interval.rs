//! Stretches of a contig.

use serde::{Deserialize, Serialize};

/// A stretch of the forward strand: 0-based and half open.
///
/// ```
/// use snurp_seqio::Interval;
///
/// assert_eq!(Interval::from_one_based(101, 200), Interval::new(100, 200));
/// assert_eq!(Interval::new(0, 5).mirrored(20), Interval::new(15, 20));
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Interval {
    /// The first position inside.
    pub start: u64,
    /// The first position after it.
    pub end: u64,
}

impl Interval {
    /// From `start` up to, but not including, `end`.
    pub const fn new(start: u64, end: u64) -> Self {
        Self { start, end }
    }

    /// From the first and last base counted from 1, as in GFF.
    pub const fn from_one_based(first: u64, last: u64) -> Self {
        Self::new(first.saturating_sub(1), last)
    }

    /// The number of bases.
    pub const fn len(self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// Whether it holds no base.
    pub const fn is_empty(self) -> bool {
        self.end <= self.start
    }

    /// Whether the base at `position` is inside.
    pub const fn contains(self, position: u64) -> bool {
        self.start <= position && position < self.end
    }

    /// Whether the two share a base.
    pub fn overlaps(self, other: Self) -> bool {
        self.intersection(other).is_some()
    }

    /// The bases that the two share, if any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self::new(self.start.max(other.start), self.end.min(other.end));
        (!shared.is_empty()).then_some(shared)
    }

    /// The shortest interval that holds both.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    /// The same bases counted from the contig's other end. Any beyond the contig are dropped.
    #[must_use]
    pub const fn mirrored(self, contig_len: u64) -> Self {
        Self::new(
            contig_len.saturating_sub(self.end),
            contig_len.saturating_sub(self.start),
        )
    }

    /// Turns forward coordinates into those counted from `strand`'s 5' end, or back.
    #[must_use]
    pub const fn on_strand(self, strand: crate::Strand, contig_len: u64) -> Self {
        match strand {
            crate::Strand::Forward => self,
            crate::Strand::Reverse => self.mirrored(contig_len),
        }
    }
}
