//! Transcripts, and the introns and sites that they imply.

use crate::{Interval, Site, Strand};

/// The shortest gap between exons that is an intron. Smaller gaps mark frameshifts and other
/// artefacts of annotation.
pub const SHORTEST_INTRON: u64 = 15;

/// One isoform of a gene.
///
/// ```
/// use snurp_seqio::{Interval, Strand, Transcript};
///
/// let transcript = Transcript {
///     id: "t1".into(),
///     gene: "g1".into(),
///     contig: "chr1".into(),
///     strand: Strand::Forward,
///     exons: vec![Interval::new(0, 10), Interval::new(11, 20), Interval::new(50, 60)],
///     cds: None,
/// };
/// assert!(transcript.introns().eq([Interval::new(20, 50)]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    /// Its name in the annotation.
    pub id: String,
    /// Its gene's name, or its own where the annotation gives none.
    pub gene: String,
    /// The contig, as the annotation names it.
    pub contig: String,
    /// The strand that is transcribed.
    pub strand: Strand,
    /// The exons by forward position, whatever the strand.
    pub exons: Vec<Interval>,
    /// From the first coding base to the last, with the stop codon where that is annotated.
    pub cds: Option<Interval>,
}

impl Transcript {
    /// From the start of the first exon to the end of the last.
    pub fn span(&self) -> Interval {
        self.exons
            .iter()
            .copied()
            .reduce(Interval::hull)
            .unwrap_or_default()
    }

    /// With its exons in order, and the outer two stretched to `span` if they fall short of it, as
    /// mature miRNAs do of their precursor's.
    pub(crate) fn spanning(mut self, span: Interval) -> Self {
        self.exons.sort_unstable();
        self.exons
            .first_mut()
            .into_iter()
            .for_each(|first| first.start = first.start.min(span.start));
        self.exons
            .last_mut()
            .into_iter()
            .for_each(|last| last.end = last.end.max(span.end));
        self
    }

    /// The gaps between exons of at least [`SHORTEST_INTRON`] bases, by forward position.
    pub fn introns(&self) -> impl Iterator<Item = Interval> {
        let mut covered_to = self.exons.first().map_or(0, |exon| exon.end);
        self.exons.iter().filter_map(move |exon| {
            let gap = Interval::new(covered_to, exon.start);
            covered_to = covered_to.max(exon.end);
            (gap.len() >= SHORTEST_INTRON).then_some(gap)
        })
    }

    /// The donor and then the acceptor of each intron.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.introns()
            .flat_map(|intron| Site::of_intron(intron, self.strand))
    }
}
