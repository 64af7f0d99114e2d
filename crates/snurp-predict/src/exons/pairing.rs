//! From one strand's sites to its best set of introns.
//!
//! An intron's probability is the geometric mean of its two sites'. It is worth what that exceeds
//! a bar by, less a little for its length, and the set that is worth most is found exactly, by
//! dynamic programming over the sites in order.

use std::ops::RangeInclusive;

use snurp_seqio::{Call, Interval, SHORTEST_INTRON, SiteKind, Strand};

use super::Part;
use crate::Scanner;

/// The bar, as a share of the threshold for single sites.
const BAR: f32 = 0.8;
/// What an intron loses, as a share of that threshold, for being e times as long.
const LENGTH_COST: f32 = 0.1;
/// The fewest bases between two introns.
const SHORTEST_EXON: u64 = 3;
/// The most sites that are tried as the far end of an intron.
const MOST_PARTNERS: usize = 512;

/// How sites are paired.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairing {
    /// The lengths that an intron may have.
    pub intron_lengths: RangeInclusive<u64>,
    /// Introns further apart than this have no exon between them, unless a region joins them.
    pub longest_exon: u64,
    /// The probability from which a single site counts as called.
    pub threshold: f32,
}

impl Default for Pairing {
    fn default() -> Self {
        Self {
            intron_lengths: 20..=20_000,
            longest_exon: 1000,
            threshold: 0.5,
        }
    }
}

impl Scanner {
    /// The pairing that suits the models: the intron lengths that they were trained on, if they
    /// record any, and their thresholds.
    pub fn pairing(&self) -> Pairing {
        let recorded = self
            .scorers()
            .iter()
            .filter_map(|scorer| scorer.card().intron_lengths);
        let lengths = recorded.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)));
        let [donor, acceptor] = SiteKind::ALL.map(|kind| self.threshold(kind).unwrap_or(0.5));
        let default = Pairing {
            threshold: (donor * acceptor).sqrt(),
            ..Default::default()
        };
        lengths.map_or(default.clone(), |(shortest, longest)| Pairing {
            intron_lengths: shortest..=longest,
            ..default
        })
    }
}

impl Pairing {
    /// No site less probable than this can be part of an intron.
    pub fn lowest_probability(&self) -> f32 {
        (BAR * self.threshold).powi(2)
    }

    /// The best introns of one strand that do not overlap, in order, from calls in any order.
    pub fn introns(&self, calls: impl IntoIterator<Item = Call>, strand: Strand) -> Vec<Part> {
        let usable = |call: &Call| {
            call.site.strand == strand && call.probability >= self.lowest_probability()
        };
        let mut calls: Vec<_> = calls.into_iter().filter(usable).collect();
        calls.sort_by_key(|call| call.site.boundary);
        let opens =
            |call: &Call| (call.site.kind == SiteKind::Donor) == (strand == Strand::Forward);
        let (starts, ends): (Vec<_>, Vec<_>) = calls.into_iter().partition(opens);
        let shortest = SHORTEST_INTRON.max(*self.intron_lengths.start());

        // For the first `n` ends: the best total, and its last intron with the `n` before that.
        let mut best: Vec<(f32, Option<(Part, usize)>)> = vec![(0.0, None)];
        let before: Vec<_> = starts
            .iter()
            .map(|start| {
                ends.partition_point(|end| end.site.boundary + SHORTEST_EXON <= start.site.boundary)
            })
            .collect();
        for end in &ends {
            let mut chosen = best[best.len() - 1];
            let reachable = starts.partition_point(|start| {
                start.site.boundary.saturating_add(shortest) <= end.site.boundary
            });
            for (start, &before) in starts[..reachable]
                .iter()
                .zip(&before[..reachable])
                .rev()
                .take(MOST_PARTNERS)
            {
                let interval = Interval::new(start.site.boundary, end.site.boundary);
                if interval.len() > *self.intron_lengths.end() {
                    break;
                }
                let probability = (start.probability * end.probability).sqrt();
                let bar = self.threshold
                    * (BAR + LENGTH_COST * (interval.len() as f32 / shortest as f32).ln());
                let total = best[before].0 + probability - bar;
                if total > chosen.0 {
                    chosen = (
                        total,
                        Some((Part::intron(interval, strand, probability), before)),
                    );
                }
            }
            best.push(chosen);
        }
        let chain = std::iter::successors(best[ends.len()].1, |&(_, before)| best[before].1);
        let mut introns: Vec<_> = chain.map(|(intron, _)| intron).collect();
        introns.reverse();
        introns
    }
}
