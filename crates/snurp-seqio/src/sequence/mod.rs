//! DNA in memory.

mod orf;
mod page;

use std::fmt;

pub use self::orf::OrfFinder;
pub(crate) use self::page::PAGE;
use self::page::Page;
use crate::{Result, Site, Strand, base};

/// DNA at two bits a base plus a list of N runs, readable on either strand.
///
/// Case is not kept, U is T, and every other IUPAC letter is N. The bases lie in pages, so a
/// growing sequence is never copied, and even one riddled with N stays under 0.3 bytes a base.
///
/// ```
/// use snurp_seqio::{Sequence, Strand, base};
///
/// let sequence = Sequence::from_ascii(b"aaGURc")?;
/// let mut codes = [0; 8];
/// sequence.read(Strand::Reverse, -1, &mut codes);
/// assert_eq!(&codes.map(base::to_ascii), b"NGNACTTN");
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Sequence {
    pages: Vec<Page>,
    len: u64,
}

impl Sequence {
    /// Packs IUPAC letters, passing over white space. X and `-` are N.
    ///
    /// # Errors
    /// If `text` holds anything else, as a protein does.
    pub fn from_ascii(text: &[u8]) -> Result<Self> {
        let mut sequence = Self::default();
        let mut codes = Vec::new();
        for piece in text.chunks(PAGE) {
            base::encode(piece, &mut codes)?;
            if codes.len() >= PAGE {
                sequence.push_page(&codes[..PAGE]);
                codes.drain(..PAGE);
            }
        }
        sequence.push_page(&codes);
        Ok(sequence)
    }

    /// Packs [codes](base). Any above [`base::N`] is N.
    pub fn from_codes(codes: &[u8]) -> Self {
        let mut sequence = Self::default();
        for page in codes.chunks(PAGE) {
            let page: Vec<_> = page.iter().map(|&code| code.min(base::N)).collect();
            sequence.push_page(&page);
        }
        sequence
    }

    /// Appends [`PAGE`] codes, or fewer to end the sequence.
    pub(crate) fn push_page(&mut self, codes: &[u8]) {
        debug_assert!(self.len.is_multiple_of(PAGE as u64) && codes.len() <= PAGE);
        if codes.is_empty() {
            return;
        }
        if self.pages.is_empty() {
            // Most contigs of a draft assembly have one page, and `push` would make room for four.
            self.pages.reserve_exact(1);
        }
        self.pages.push(Page::pack(codes));
        self.len += codes.len() as u64;
    }

    /// As [`Sequence::push_page`], for so many Ns.
    pub(crate) fn push_unknown(&mut self, count: u64) {
        self.pages.push(Page::Unknown);
        self.len += count;
    }

    /// The number of bases.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there is no base.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Fills `codes` from `start`, counted from `strand`'s own 5' end. Beyond either end is N.
    pub fn read(&self, strand: Strand, start: i64, codes: &mut [u8]) {
        let before = start.min(0).unsigned_abs().min(codes.len() as u64);
        let (before, codes) = codes.split_at_mut(before as usize);
        let start = start.max(0).unsigned_abs().min(self.len);
        let count = (self.len - start).min(codes.len() as u64);
        let (inside, after) = codes.split_at_mut(count as usize);
        before.fill(base::N);
        after.fill(base::N);
        match strand {
            Strand::Forward => self.unpack(start, inside),
            Strand::Reverse => {
                self.unpack(self.len - start - count, inside);
                reverse_complement(inside);
            }
        }
    }

    /// What [`Sequence::read`] gives for one position, at less cost.
    #[inline]
    pub fn code(&self, strand: Strand, position: i64) -> u8 {
        let Some(position) = u64::try_from(position)
            .ok()
            .filter(|&position| position < self.len)
        else {
            return base::N;
        };
        let at = |place: u64| {
            self.pages[(place / PAGE as u64) as usize].code((place % PAGE as u64) as usize)
        };
        match strand {
            Strand::Forward => at(position),
            Strand::Reverse => base::complement(at(self.len - 1 - position)),
        }
    }

    /// The intron's two edge bases at `site`, as capital letters read on its strand.
    pub fn edge_bases(&self, site: Site) -> [u8; 2] {
        let mut codes = [base::N; 2];
        if site.edge().end <= self.len {
            self.read(site.strand, site.strand_offset(self.len) as i64, &mut codes);
        }
        codes.map(base::to_ascii)
    }

    fn unpack(&self, mut start: u64, mut codes: &mut [u8]) {
        while !codes.is_empty() {
            let (page, offset) = (start / PAGE as u64, (start % PAGE as u64) as usize);
            let (here, rest) = codes.split_at_mut((PAGE - offset).min(codes.len()));
            self.pages[page as usize].unpack(offset, here);
            start += here.len() as u64;
            codes = rest;
        }
    }
}

/// Works from both ends, eight codes at a time.
fn reverse_complement(mut codes: &mut [u8]) {
    let flipped = |codes: [u8; 8]| {
        let word = u64::from_le_bytes(codes);
        let known = !word >> 2 & 0x0101_0101_0101_0101;
        (word ^ (known * 3)).to_be_bytes()
    };
    while codes.len() >= 16 {
        let Some((front, rest)) = codes.split_first_chunk_mut() else {
            return;
        };
        let Some((middle, back)) = rest.split_last_chunk_mut() else {
            return;
        };
        (*front, *back) = (flipped(*back), flipped(*front));
        codes = middle;
    }
    codes.reverse();
    for code in codes {
        *code = base::complement(*code);
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut codes = vec![0; self.len.min(60) as usize];
        self.read(Strand::Forward, 0, &mut codes);
        let opening: String = codes
            .iter()
            .map(|&c| char::from(base::to_ascii(c)))
            .collect();
        write!(f, "Sequence({} bases, opening {opening})", self.len)
    }
}

/// A named sequence: a chromosome, a scaffold or a single gene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contig {
    /// The first word of its FASTA header.
    pub name: String,
    /// Its bases.
    pub sequence: Sequence,
}

impl Contig {
    /// Its name and its length, as writers take them.
    pub fn heading(&self) -> (&str, u64) {
        (&self.name, self.sequence.len())
    }
}
