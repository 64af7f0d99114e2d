//! Which bases of each contig a scan reports.

use std::borrow::Borrow;
use std::ops::Range;

use snurp_seqio::{Contig, Interval, RegionMatcher, Regions, Spans};

use crate::Result;

/// The regions of each contig in turn, cut down to one run of all their bases laid end to end.
pub(crate) struct Selection<'a> {
    matcher: Option<RegionMatcher<'a>>,
    part: Range<u64>,
    /// The regions' bases on the contigs so far.
    pub passed: u64,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(regions: Option<&'a Regions>, part: Range<u64>) -> Self {
        Self {
            matcher: regions.map(Regions::matcher),
            part,
            passed: 0,
        }
    }

    /// All of the regions.
    pub(crate) fn whole(regions: Option<&'a Regions>) -> Self {
        Self::new(regions, 0..u64::MAX)
    }

    /// What to report of the next contig.
    pub(crate) fn next(&mut self, name: &str, length: u64) -> Spans {
        let whole = Interval::new(0, length);
        let regions = match &mut self.matcher {
            Some(matcher) => matcher
                .on(name, length)
                .into_iter()
                .flat_map(|spans| spans.within(whole))
                .collect(),
            None => vec![whole],
        };
        let parts = regions.into_iter().map(|region| {
            let [start, end] = [self.part.start, self.part.end]
                .map(|place| region.start + place.saturating_sub(self.passed).min(region.len()));
            self.passed += region.len();
            Interval::new(start, end)
        });
        parts.collect()
    }

    /// The next contig, with what to report of it.
    pub(crate) fn of<C: Borrow<Contig>>(&mut self, contig: C) -> (C, Spans) {
        let spans = self.next(&contig.borrow().name, contig.borrow().sequence.len());
        (contig, spans)
    }

    /// Whether no later contig has anything to report.
    pub(crate) fn is_spent(&self) -> bool {
        self.passed >= self.part.end
    }

    /// Once every contig has been seen, the notes on how well the regions fitted them.
    pub(crate) fn finish(self) -> Result<Vec<String>> {
        Ok(self.matcher.map_or(Ok(Vec::new()), RegionMatcher::finish)?)
    }
}
