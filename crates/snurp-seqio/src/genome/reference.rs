//! A genome that is read a stretch at a time.

use std::borrow::Cow;
use std::path::Path;

use crate::genome::names::nothing_matches;
use crate::text::wording::some_names;
use crate::{Contig, Error, Genome, IndexedFasta, Interval, Result, Sequence, Strand, base};

/// The bases at any place of an assembly, from disk or from memory. Threads may share one.
pub enum Reference {
    /// Only what is asked for is read.
    Indexed(IndexedFasta),
    /// Everything is held, at two bits a base.
    Whole(Genome),
}

impl Reference {
    /// Uses the FASTA file's index if it has one, and otherwise reads all of it.
    pub fn open(path: &Path) -> Result<Self> {
        IndexedFasta::open(path)?.map_or_else(
            || Genome::read(path).map(Self::Whole),
            |fasta| Ok(Self::Indexed(fasta)),
        )
    }

    /// As [`Genome::find`].
    pub fn find(&self, name: &str) -> Option<usize> {
        match self {
            Self::Indexed(fasta) => fasta.find(name),
            Self::Whole(genome) => genome.find(name),
        }
    }

    /// The name and the length of the contig with this number.
    pub fn contig(&self, contig: usize) -> (&str, u64) {
        match self {
            Self::Indexed(fasta) => fasta.describe(contig),
            Self::Whole(genome) => (
                &genome.contigs()[contig].name,
                genome.contigs()[contig].sequence.len(),
            ),
        }
    }

    /// Each contig's name and length, in the file's order.
    pub fn contigs(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        let count = match self {
            Self::Indexed(fasta) => fasta.contigs().len(),
            Self::Whole(genome) => genome.contigs().len(),
        };
        (0..count).map(|contig| self.contig(contig))
    }

    /// `count` codes from `start`, counted from the strand's own 5' end. Beyond either end is N.
    pub fn read(&self, contig: usize, strand: Strand, start: i64, count: usize) -> Result<Vec<u8>> {
        let mut codes = vec![base::N; count];
        match self {
            Self::Indexed(fasta) => {
                let [first, end] = [start, start + count as i64].map(|place| place.max(0) as u64);
                let known = fasta.read(
                    contig,
                    Interval::new(first, end).on_strand(strand, fasta.describe(contig).1),
                )?;
                Sequence::from_codes(&known).read(strand, start.min(0), &mut codes);
            }
            Self::Whole(genome) => genome.contigs()[contig]
                .sequence
                .read(strand, start, &mut codes),
        }
        Ok(codes)
    }

    /// The contig with this number, in which bases far from the `wanted` ones may be N.
    pub fn around(&self, contig: usize, wanted: Interval) -> Result<Cow<'_, Contig>> {
        Ok(match self {
            Self::Indexed(fasta) => {
                Cow::Owned(fasta.contig(contig, &[wanted].into_iter().collect())?)
            }
            Self::Whole(genome) => Cow::Borrowed(&genome.contigs()[contig]),
        })
    }

    /// The error for a file, `what`, none of whose contigs the genome has.
    pub fn nothing_matches<'a>(
        &self,
        what: &str,
        its_names: impl ExactSizeIterator<Item = &'a str>,
    ) -> Error {
        let (count, own) = (its_names.len(), self.contigs().map(|contig| contig.0));
        nothing_matches(
            what,
            &some_names(its_names, count),
            &some_names(own, self.contigs().len()),
        )
    }
}
