//! Counts of calls.

use std::collections::BTreeMap;
use std::fmt;

use crate::text::wording::{counted, thousands};
use crate::{Call, SiteKind};

/// Calls by kind and dinucleotide. Displays as `3 donors (2 GT, 1 GC) and 1 acceptor (1 AG)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally([BTreeMap<[u8; 2], usize>; 2]);

impl Tally {
    /// Counts a call.
    pub fn add(&mut self, call: &Call) {
        *self.0[call.site.kind.index()]
            .entry(call.bases)
            .or_default() += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kinds = SiteKind::ALL.map(|kind| {
            let mut counts = Vec::from_iter(&self.0[kind.index()]);
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            let total = counted(counts.iter().map(|(_, count)| **count).sum(), kind.as_str());
            let each: Vec<_> = counts
                .iter()
                .map(|(bases, count)| format!("{} {}", thousands(**count), bases.escape_ascii()))
                .collect();
            if each.is_empty() {
                total
            } else {
                format!("{total} ({})", each.join(", "))
            }
        });
        f.write_str(&kinds.join(" and "))
    }
}
