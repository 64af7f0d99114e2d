//! From bases to SnurpNet's inputs.
//!
//! A token stands at each GT, each GC after a G, and each AG. It reads the 48 bases around it, the
//! distance to the nearest stop codon in each frame and direction, the gaps to its neighbours, and
//! the 4-mers up to the next token. Beyond the ends of the bases given, everything is N.

use snurp_core::Input;
use snurp_seqio::SiteKind;
use snurp_seqio::base::{A, C, G, N, T};

/// Bases in the local window.
pub(super) const LOCAL_WINDOW: usize = 48;
/// Bases of the local window before the token, by kind.
const LOCAL_BEFORE: [usize; 2] = [18, 36];
/// Gaps are capped at this, and this one resets the scans.
pub(super) const FAR: usize = 255;
/// The stem tells gaps apart, and counts 4-mers, up to this.
pub(super) const NEAR: usize = 32;
/// Bins for the number of open codons.
pub(super) const FRAME_BINS: usize = 16;
/// Every 4-mer, and one row for those with an N.
pub(super) const KMERS: usize = 257;

/// Where each of the stem's tables starts, once they are stacked.
const AFTER_ROWS: usize = 3 * FRAME_BINS;
const GAP_BEFORE_ROWS: usize = 2 * AFTER_ROWS;
const GAP_AFTER_ROWS: usize = GAP_BEFORE_ROWS + NEAR;
const KMER_ROWS: usize = GAP_AFTER_ROWS + NEAR;

/// Ns on either side, so that no token's reading needs a check.
const PAD: usize = 48;

/// `min(15, floor(2 log2(1 + codons)))`.
const FRAME_BIN: [u8; 256] = {
    let (mut bins, mut codons) = ([0; 256], 0);
    while codons < 256 {
        let bin = usize::ilog2((1 + codons) * (1 + codons));
        bins[codons] = if bin < 15 { bin as u8 } else { 15 };
        codons += 1;
    }
    bins
};

/// A candidate site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Where its dinucleotide starts.
    pub offset: usize,
    /// Its kind.
    pub kind: SiteKind,
}

/// The tokens of one stretch of one strand. Reusing one reuses its memory.
#[derive(Debug, Default)]
pub struct Tokens {
    padded: Vec<u8>,
    /// Places in `padded`.
    places: Vec<u32>,
    flags: Vec<u8>,
    kmers: Vec<u16>,
    /// For every three places, a byte for each.
    open_before: Vec<[u8; 4]>,
    open_after: Vec<[u8; 4]>,
}

/// Each three neighbouring codes, in a form that compiles to vector instructions.
fn triples(codes: &[u8]) -> impl Iterator<Item = [u8; 3]> {
    codes
        .iter()
        .zip(&codes[1..])
        .zip(&codes[2..])
        .map(|((&a, &b), &c)| [a, b, c])
}

impl Tokens {
    /// Finds the tokens of `codes`, and returns how many there are.
    pub fn find(&mut self, codes: &[u8]) -> usize {
        self.padded.clear();
        self.padded.extend([N; PAD]);
        self.padded.extend(codes.iter().map(|&code| code.min(N)));
        self.padded.extend([N; PAD]);
        self.flags.clear();
        self.flags
            .extend(triples(&self.padded).map(|[before, first, second]| {
                let donor = (first == G) & ((second == T) | ((second == C) & (before == G)));
                u8::from(donor | ((first == A) & (second == G)))
            }));
        let count = self
            .flags
            .chunks(255)
            .map(|flags| usize::from(flags.iter().sum::<u8>()))
            .sum();
        self.places.resize(count + 1, 0);
        let mut next = 0;
        for (place, &flag) in (1..).zip(&self.flags) {
            self.places[next] = place;
            next += usize::from(flag);
        }
        self.places.truncate(count);
        count
    }

    /// The tokens found, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Token> {
        self.places.iter().map(|&place| {
            let kind = SiteKind::ALL[usize::from(self.padded[place as usize] == A)];
            Token {
                offset: place as usize - PAD,
                kind,
            }
        })
    }

    /// The number of tokens before an offset.
    pub(crate) fn before(&self, offset: usize) -> usize {
        self.places
            .partition_point(|&place| (place as usize) < offset + PAD)
    }

    /// Writes the network's inputs for the tokens found.
    pub fn encode(&mut self, inputs: &mut [Input; 4]) {
        self.encode_some(0..self.places.len(), inputs);
    }

    /// The same for some of them, which still see their neighbours.
    pub(crate) fn encode_some(&mut self, tokens: std::ops::Range<usize>, inputs: &mut [Input; 4]) {
        self.count_open_codons();
        self.kmers.clear();
        self.kmers.extend(
            triples(&self.padded)
                .zip(&self.padded[3..])
                .map(|([a, b, c], &d)| {
                    let kmer = u16::from(a << 6 | b << 4 | c << 2 | d)
                        | u16::from((a | b | c | d) & N) << 6;
                    KMER_ROWS as u16 + kmer.min(256)
                }),
        );
        let local_rows: [[u16; LOCAL_WINDOW]; 2] =
            [0, 1].map(|kind| std::array::from_fn(|at| 5 * (kind * LOCAL_WINDOW + at) as u16));

        let count = tokens.len();
        let rows = [
            count * LOCAL_WINDOW,
            count * 8 + self.padded.len(),
            count,
            count,
        ];
        inputs
            .iter_mut()
            .zip(rows)
            .for_each(|(input, rows)| input.restart(count, rows));
        let [local, stem, gaps_before, gaps_after] = inputs;
        let gap_after = |index: usize| {
            self.places
                .get(index + 1)
                .map_or(FAR, |&next| FAR.min((next - self.places[index]) as usize))
        };
        let mut before = tokens.start.checked_sub(1).map_or(FAR, gap_after);
        for (index, Token { offset, kind }) in
            self.iter().enumerate().take(tokens.end).skip(tokens.start)
        {
            let place = offset + PAD;
            let after = gap_after(index);
            let mut rows = local_rows[kind.index()];
            let window = &self.padded[place - LOCAL_BEFORE[kind.index()]..][..LOCAL_WINDOW];
            rows.iter_mut()
                .zip(window)
                .for_each(|(row, &code)| *row += u16::from(code));
            local.push(&rows);

            let mut rows = [0; 8 + NEAR];
            for frame in 0..3 {
                let bin = |open: &[[u8; 4]]| {
                    frame * FRAME_BINS
                        + usize::from(
                            FRAME_BIN[usize::from(
                                open.as_flattened()[place + frame + (place + frame) / 3],
                            )],
                        )
                };
                rows[frame] = bin(&self.open_before) as u16;
                rows[3 + frame] = (AFTER_ROWS + bin(&self.open_after)) as u16;
            }
            rows[6] = (GAP_BEFORE_ROWS + before.min(NEAR) - 1) as u16;
            rows[7] = (GAP_AFTER_ROWS + after.min(NEAR) - 1) as u16;
            rows[8..].copy_from_slice(&self.kmers[place..place + NEAR]);
            stem.push_first(&rows, 8 + after.min(NEAR));

            gaps_before.push(&[before as u16]);
            gaps_after.push(&[after as u16]);
            before = after;
        }
    }

    /// For each place, how many codons in a row are open: before it, and from it on.
    fn count_open_codons(&mut self) {
        self.flags.clear();
        self.flags.extend(triples(&self.padded).map(|[a, b, c]| {
            let stop = (a == T) & (((b == A) & ((c == A) | (c == G))) | ((b == G) & (c == A)));
            u8::from(stop | ((a | b | c) & N != 0)).wrapping_sub(1)
        }));
        let codons = self.flags.len() / 3 - 1;
        self.open_before.resize(codons, [0; 4]);
        self.open_after.resize(codons, [0; 4]);
        // The three frames count side by side in one word, and the flags clear a count at a closed
        // codon. Counts stop at 192, inside the last bin.
        let extend = |counts: u32, codon: usize| {
            let open = self.flags[3 * codon..]
                .first_chunk()
                .map_or(0, |&flags| u32::from_le_bytes(flags));
            (counts + (!(counts >> 7 & counts >> 6) & 0x01_0101)) & open
        };
        let (mut rightwards, mut leftwards) = (0u32, 0);
        for (codon, (before, after)) in self
            .open_before
            .iter_mut()
            .zip(self.open_after.iter_mut().rev())
            .enumerate()
        {
            *before = rightwards.to_le_bytes();
            (rightwards, leftwards) = (
                extend(rightwards, codon),
                extend(leftwards, codons - 1 - codon),
            );
            *after = leftwards.to_le_bytes();
        }
    }
}
