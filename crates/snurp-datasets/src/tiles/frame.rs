//! The reading frame of a spliced transcript. Ranges count bases from its 5' end.

use std::ops::Range;

use snurp_seqio::base::{A, G, N, T};

/// The shortest open frame that is taken for a coding sequence.
const MIN_OPEN_FRAME: usize = 300;

fn is_open(codon: &[u8]) -> bool {
    !matches!(codon, [T, A, A] | [T, A, G] | [T, G, A]) && !codon.contains(&N)
}

/// Whether `cds` is ATG and then whole codons, all of them open but perhaps the last.
///
/// Annotations differ on whether the stop codon is included, and some give non-coding genes a
/// coding span.
pub(super) fn is_clean(cds: &[u8]) -> bool {
    cds.starts_with(&[A, T, G])
        && cds.len().is_multiple_of(3)
        && cds.chunks_exact(3).rev().skip(1).all(is_open)
}

/// The longest run of open codons, if it is long enough to be trusted; the first, of equals.
pub(super) fn longest_open(transcript: &[u8]) -> Option<Range<usize>> {
    let mut starts = [0, 1, 2];
    let mut longest = 0..0;
    for (at, codon) in transcript.windows(3).enumerate() {
        let start = &mut starts[at % 3];
        if !is_open(codon) {
            *start = at + 3;
        } else if at + 3 - *start > longest.len() {
            longest = *start..at + 3;
        }
    }
    (longest.len() >= MIN_OPEN_FRAME).then_some(longest)
}
