//! A fixed stretch of packed bases.

use crate::base::N;

/// Bases in every page of a sequence but its last. A position in a page fits a `u16`.
pub(crate) const PAGE: usize = 1 << 16;

/// Bases in a word of a riddled page: nine triplets, each a base-5 number of seven bits.
const WORD: usize = 27;

/// The four codes in each byte of a plain page.
static QUARTETS: [[u8; 4]; 256] = {
    let mut table = [[0; 4]; 256];
    let mut index = 0;
    while index < table.len() {
        let byte = index as u8;
        table[index] = [byte & 3, byte >> 2 & 3, byte >> 4 & 3, byte >> 6];
        index += 1;
    }
    table
};

/// Up to [`PAGE`] bases, in whichever form is smaller.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Page {
    /// Two bits a base, and the first and last position of each run of N.
    Plain {
        bits: Box<[u8]>,
        runs: Box<[(u16, u16)]>,
    },
    /// 2.37 bits a base, for sequence with so many runs that their list would cost more.
    Riddled(Box<[u64]>),
    /// Only N, as in a gap or where nothing was read.
    Unknown,
}

impl Page {
    /// Packs at most [`PAGE`] codes, none above [`N`].
    pub(super) fn pack(codes: &[u8]) -> Self {
        let plain_bytes = codes.len().div_ceil(4);
        let spare_bytes = codes.len().div_ceil(WORD) * size_of::<u64>() - plain_bytes;
        let mut runs = Vec::new();
        let mut from = 0;
        while let Some(known) = memchr::memchr(N, &codes[from..]) {
            if size_of_val(runs.as_slice()) >= spare_bytes {
                return Self::Riddled(codes.chunks(WORD).map(pack_word).collect());
            }
            let first = from + known;
            from = first + codes[first..].iter().take_while(|&&code| code == N).count();
            if from - first == codes.len() {
                return Self::Unknown;
            }
            runs.push((first as u16, (from - 1) as u16));
        }

        let mut bits = Vec::with_capacity(plain_bytes);
        let (quartets, rest) = codes.as_chunks();
        bits.extend(quartets.iter().map(|&quartet| pack_quartet(quartet)));
        if !rest.is_empty() {
            let mut quartet = [0; 4];
            quartet[..rest.len()].copy_from_slice(rest);
            bits.push(pack_quartet(quartet));
        }
        Self::Plain {
            bits: bits.into(),
            runs: runs.into(),
        }
    }

    /// The code at a position in the page.
    #[inline]
    pub(super) fn code(&self, position: usize) -> u8 {
        match self {
            Self::Plain { bits, runs } if runs.is_empty() => {
                bits[position / 4] >> (position % 4 * 2) & 3
            }
            _ => {
                let mut code = [N];
                self.unpack(position, &mut code);
                code[0]
            }
        }
    }

    /// Fills `codes` from `start` on. They must all lie in the page.
    pub(super) fn unpack(&self, start: usize, codes: &mut [u8]) {
        match self {
            Self::Plain { bits, runs } => {
                unpack_bits(bits, start, codes);
                let end = start + codes.len();
                let passed = runs.partition_point(|&(_, last)| usize::from(last) < start);
                for &(first, last) in &runs[passed..] {
                    let (first, after) = (usize::from(first), usize::from(last) + 1);
                    if first >= end {
                        break;
                    }
                    codes[first.max(start) - start..after.min(end) - start].fill(N);
                }
            }
            Self::Unknown => codes.fill(N),
            Self::Riddled(words) => {
                for (position, code) in (start..).zip(codes) {
                    let (word, place) = (words[position / WORD], position % WORD);
                    let triplet = (word >> (place / 3 * 7)) as u8 & 127;
                    *code = [triplet % 5, triplet / 5 % 5, triplet / 25][place % 3];
                }
            }
        }
    }
}

#[inline]
fn pack_quartet(codes: [u8; 4]) -> u8 {
    let spread = u32::from_le_bytes(codes) & 0x0303_0303;
    (spread | spread >> 6 | spread >> 12 | spread >> 18) as u8
}

fn pack_word(codes: &[u8]) -> u64 {
    let triplet = |codes: &[u8]| {
        codes
            .iter()
            .rfold(0, |sum, &code| sum * 5 + u64::from(code))
    };
    codes
        .chunks(3)
        .rfold(0, |word, codes| word << 7 | triplet(codes))
}

fn unpack_bits(bits: &[u8], start: usize, codes: &mut [u8]) {
    let one_by_one = |start: usize, codes: &mut [u8]| {
        for (position, code) in (start..).zip(codes) {
            *code = QUARTETS[usize::from(bits[position / 4])][position % 4];
        }
    };
    let aligned = start.next_multiple_of(4);
    let (head, body) = codes.split_at_mut((aligned - start).min(codes.len()));
    let (quartets, tail) = body.as_chunks_mut();
    one_by_one(start, head);
    one_by_one(aligned + 4 * quartets.len(), tail);
    for (quartet, &byte) in quartets.iter_mut().zip(&bits[aligned / 4..]) {
        *quartet = QUARTETS[usize::from(byte)];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pattern_of_n_costs_three_tenths_of_a_byte_a_base() {
        for period in [2, 3, 10, 80, 86, 87, 88, 100, 1000, PAGE] {
            let codes: Vec<_> = (0..PAGE)
                .map(|i| if i % period == 0 { N } else { 1 })
                .collect();
            let heap = match Page::pack(&codes) {
                Page::Plain { bits, runs } => size_of_val(&*bits) + size_of_val(&*runs),
                Page::Riddled(words) => size_of_val(&*words),
                Page::Unknown => 0,
            };
            let per_base = (heap + size_of::<Page>()) as f64 / PAGE as f64;
            assert!(
                per_base < if period < 1000 { 0.3 } else { 0.255 },
                "{period}: {per_base}"
            );
        }
    }
}
