//! Sets of positions on one contig.

use crate::Interval;

/// Sorted, disjoint intervals: those that touch are merged, and empty ones dropped.
/// Look-ups are binary searches.
///
/// ```
/// use snurp_seqio::{Interval, Spans};
///
/// let spans = Spans::from_iter([(20, 30), (0, 5), (5, 10)].map(|(a, b)| Interval::new(a, b)));
/// assert_eq!((spans.len(), spans.bases()), (2, 20));
/// assert!(spans.contains(9) && !spans.contains(10));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spans(Vec<Interval>);

impl Spans {
    /// The intervals, in order.
    pub fn iter(&self) -> std::iter::Copied<std::slice::Iter<'_, Interval>> {
        self.0.iter().copied()
    }

    /// The number of intervals.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether no position is held.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The number of positions held.
    pub fn bases(&self) -> u64 {
        self.iter().map(Interval::len).sum()
    }

    /// Whether `position` is held.
    pub fn contains(&self, position: u64) -> bool {
        self.overlaps(Interval::new(position, position.saturating_add(1)))
    }

    /// Whether any position of `interval` is held.
    pub fn overlaps(&self, interval: Interval) -> bool {
        self.within(interval).next().is_some()
    }

    /// The parts that lie inside `interval`, in order.
    pub fn within(&self, interval: Interval) -> impl Iterator<Item = Interval> {
        let first = self.0.partition_point(|span| span.end <= interval.start);
        self.0[first..]
            .iter()
            .map_while(move |span| span.intersection(interval))
    }

    /// The positions held by both.
    #[must_use]
    pub fn intersect(&self, other: &Self) -> Self {
        Self(self.iter().flat_map(|span| other.within(span)).collect())
    }

    /// The positions held here and not by `other`.
    #[must_use]
    pub fn subtract(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for span in self {
            let mut start = span.start;
            for hole in other.within(span) {
                kept.push(Interval::new(start, hole.start));
                start = hole.end;
            }
            kept.push(Interval::new(start, span.end));
        }
        kept.into_iter().collect()
    }
}

impl FromIterator<Interval> for Spans {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut spans: Vec<_> = intervals.into_iter().filter(|i| !i.is_empty()).collect();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                *kept = kept.hull(*next);
            }
            touches
        });
        Self(spans)
    }
}

impl<'a> IntoIterator for &'a Spans {
    type Item = Interval;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Interval>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
