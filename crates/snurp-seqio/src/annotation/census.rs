//! Telling from its introns whether an annotation is of this assembly.

use std::collections::BTreeSet;

use crate::text::wording::counted;
use crate::{Error, Result, Sequence, Site, Transcript};

pub(super) const REMEDY: &str = "the annotation is of another assembly, so use files of one";

/// Counts of distinct introns by their edge bases. Those with an N there are evidence of nothing.
#[derive(Default)]
pub(super) struct IntronCensus {
    known: usize,
    gt_ag: usize,
    spliceosomal: usize,
}

impl IntronCensus {
    pub(super) fn add(&mut self, transcripts: &[Transcript], sequence: &Sequence) {
        let introns = transcripts
            .iter()
            .flat_map(|t| t.introns().map(|intron| (intron, t.strand)));
        for (intron, strand) in introns.collect::<BTreeSet<_>>() {
            let edges = Site::of_intron(intron, strand).map(|site| sequence.edge_bases(site));
            self.count(edges.as_flattened());
        }
    }

    /// Counts an intron by its four edge letters.
    pub(super) fn count(&mut self, edges: &[u8]) {
        self.known += usize::from(!edges.contains(&b'N'));
        self.gt_ag += usize::from(edges == b"GTAG");
        self.spliceosomal += usize::from(matches!(edges, b"GTAG" | b"GCAG" | b"ATAC"));
    }

    /// Fails if there are at least `fewest` introns, and most are not the spliceosome's.
    pub(super) fn check(&self, fewest: usize) -> Result<()> {
        if self.known >= fewest && self.spliceosomal * 2 < self.known {
            return Err(Error::new(format!(
                "only {}, where about 98% is usual; {REMEDY}",
                self.share()
            )));
        }
        Ok(())
    }

    /// Whether so many are not the spliceosome's that a user should hear of it.
    pub(super) fn is_doubtful(&self) -> bool {
        self.spliceosomal * 10 < self.known * 9
    }

    pub(super) fn share(&self) -> String {
        if self.known == 0 {
            return "no intron lies on known bases".to_owned();
        }
        let percent = 100.0 * self.gt_ag as f64 / self.known as f64;
        format!(
            "{percent:.1}% of {} are GT-AG",
            counted(self.known, "intron")
        )
    }
}
