//! The lengths of the introns that a model is trained on.

use snurp_seqio::{AnnotatedGenome, Regions};

use super::split::spans_by_contig;

/// The length of each distinct intron that lies wholly inside `regions`.
pub fn intron_lengths(genome: &AnnotatedGenome, regions: &Regions) -> Vec<u64> {
    let mut lengths = Vec::new();
    for (contig, spans) in spans_by_contig(genome.genome(), regions) {
        let mut introns = Vec::new();
        for transcript in genome.transcripts_on(contig) {
            for intron in transcript.introns() {
                if spans.within(intron).eq([intron]) {
                    introns.push((intron, transcript.strand));
                }
            }
        }
        introns.sort_unstable();
        introns.dedup();
        lengths.extend(introns.iter().map(|(intron, _)| intron.len()));
    }
    lengths
}

/// The 1st and 99th percentiles of `lengths`, by nearest rank; `None` if there are no lengths.
pub fn percentile_range(lengths: &[u64]) -> Option<(u64, u64)> {
    let mut sorted = lengths.to_vec();
    sorted.sort_unstable();
    let percentile = |percent: usize| {
        let rank = (sorted.len() * percent).div_ceil(100);
        sorted.get(rank.checked_sub(1)?).copied()
    };
    percentile(1).zip(percentile(99))
}
