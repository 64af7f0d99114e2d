//! Open reading frames.

use serde::{Deserialize, Serialize};

use crate::base::{A, G, N, T};
use crate::{Interval, Sequence, Spans, Strand};

const CHUNK: usize = 1 << 16;

/// Finds open reading frames: from an ATG to the next TAA, TAG or TGA in its frame, both included.
///
/// A frame that meets an N or the end of the sequence before a stop is not reported. Introns
/// usually break reading frames, so `padding` is what keeps their edges in view. One pass over the
/// strand covers its three frames.
///
/// ```
/// use snurp_seqio::{Interval, OrfFinder, Sequence, Strand};
///
/// let sequence = Sequence::from_ascii(b"CCCCATGAAATAGCCCC")?;
/// let orfs = OrfFinder { min_length: 9, padding: 1 }.find(&sequence, Strand::Forward);
/// assert_eq!(orfs.iter().collect::<Vec<_>>(), [Interval::new(3, 14)]);
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrfFinder {
    /// The fewest bases in a frame that is reported. The default is 300.
    pub min_length: u64,
    /// The bases added on either side, as far as the sequence goes. The default is 100.
    pub padding: u64,
}

impl Default for OrfFinder {
    fn default() -> Self {
        Self {
            min_length: 300,
            padding: 100,
        }
    }
}

impl OrfFinder {
    /// The padded frames of one strand, merged, in forward coordinates.
    pub fn find(self, sequence: &Sequence, strand: Strand) -> Spans {
        let length = sequence.len();
        let mut found = Vec::new();
        let mut open = [None; 3];
        let mut codes = vec![N; length.min(CHUNK as u64) as usize + 2];
        for chunk in (0..length).step_by(CHUNK) {
            sequence.read(strand, chunk as i64, &mut codes);
            for (position, codon) in (chunk..).zip(codes.windows(3)) {
                let frame = (position % 3) as usize;
                match *codon {
                    [A, T, G] => open[frame] = open[frame].or(Some(position)),
                    [T, A, A | G] | [T, G, A] => {
                        let orf = open[frame]
                            .take()
                            .map(|start| Interval::new(start, position + 3));
                        found.extend(orf.filter(|orf| orf.len() >= self.min_length));
                    }
                    [N, ..] => open = [None; 3],
                    _ => {}
                }
            }
        }
        let padded = found.into_iter().map(|orf| {
            let end = orf.end.saturating_add(self.padding).min(length);
            Interval::new(orf.start.saturating_sub(self.padding), end).on_strand(strand, length)
        });
        padded.collect()
    }
}
