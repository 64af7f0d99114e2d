//! The one spelling of a change that is scored, however a VCF spelled it.

use snurp_seqio::{Interval, Reference, Strand, base};

use super::Skip;
use crate::Result;

/// The most bases that a change may remove, add, or slide along a repeat.
pub const LONGEST_CHANGE: u64 = 100_000;

/// One allele, as a VCF has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The contig's name, under any convention that [`Reference::find`] knows.
    pub contig: String,
    /// Where the reference bases start, counted from 0.
    pub start: u64,
    /// Their [codes](base).
    pub reference: Vec<u8>,
    /// The codes that take their place.
    pub alternative: Vec<u8>,
}

/// A change with no base to spare, as far left as it can lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Change {
    pub replaced: Interval,
    pub bases: Vec<u8>,
    /// How far to the right it could lie with the same result.
    pub slide: u64,
}

impl Variant {
    /// The number of its contig, if the genome has the reference bases there.
    pub(super) fn locate(&self, genome: &Reference) -> Result<Result<usize, Skip>> {
        let Some(contig) = genome.find(&self.contig) else {
            return Ok(Err(Skip::UnknownContig));
        };
        let fits =
            self.start.saturating_add(self.reference.len() as u64) <= genome.contig(contig).1;
        let agrees = fits
            && genome.read(
                contig,
                Strand::Forward,
                self.start as i64,
                self.reference.len(),
            )? == self.reference;
        Ok(if agrees {
            Ok(contig)
        } else {
            Err(Skip::RefMismatch)
        })
    }

    pub(super) fn normalised(
        &self,
        genome: &Reference,
        contig: usize,
    ) -> Result<Result<Change, Skip>> {
        let (from, to) = (&self.reference, &self.alternative);
        let after = shared(from.iter().rev(), to.iter().rev());
        let (from, to) = (&from[..from.len() - after], &to[..to.len() - after]);
        let before = shared(from.iter(), to.iter());
        let (from, mut bases, mut start) = (
            &from[before..],
            to[before..].to_vec(),
            self.start + before as u64,
        );
        let mut slide = 0;
        if from.is_empty() != bases.is_empty() {
            let unit = [from, &bases].concat();
            let length = genome.contig(contig).1;
            let complemented: Vec<_> = unit
                .iter()
                .rev()
                .map(|&code| base::complement(code))
                .collect();
            let left = repeats(
                genome,
                (contig, Strand::Reverse),
                length - start,
                &complemented,
            )?;
            slide = left
                + repeats(
                    genome,
                    (contig, Strand::Forward),
                    start + from.len() as u64,
                    &unit,
                )?;
            start -= left;
            let turn = (left as usize).checked_rem(bases.len()).unwrap_or(0);
            bases.rotate_right(turn);
        }
        Ok(match [from.len() as u64, bases.len() as u64, slide] {
            [0, 0, _] => Err(Skip::NoChange),
            sizes if sizes.iter().any(|&size| size > LONGEST_CHANGE) => Err(Skip::TooLong),
            [removed, ..] => Ok(Change {
                replaced: Interval::new(start, start + removed),
                bases,
                slide,
            }),
        })
    }
}

fn shared<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// For how many bases a strand goes on repeating `unit` from `start`.
fn repeats(
    genome: &Reference,
    (contig, strand): (usize, Strand),
    start: u64,
    unit: &[u8],
) -> Result<u64> {
    let room = (genome.contig(contig).1 - start).min(LONGEST_CHANGE + 1) as usize;
    let mut count = room.min(64);
    loop {
        let found = shared(
            genome.read(contig, strand, start as i64, count)?.iter(),
            unit.iter().cycle(),
        );
        if found < count || count == room {
            return Ok(found as u64);
        }
        count = room.min(8 * count);
    }
}

impl Change {
    /// Its left-normalised POS, counted from 1: an indel's is the base before it.
    pub(super) fn position(&self) -> u64 {
        let is_indel = self.replaced.is_empty() || self.bases.is_empty();
        (self.replaced.start + u64::from(!is_indel)).max(1)
    }

    /// From its POS to the last base that any spelling of it replaces.
    pub(super) fn extent(&self) -> Interval {
        Interval::from_one_based(
            self.position(),
            (self.replaced.end + self.slide).max(self.position()),
        )
    }
}
