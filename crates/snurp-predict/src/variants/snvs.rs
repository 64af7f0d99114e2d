//! Every single-base change in some regions, as VCF records.

use snurp_seqio::shard::Shard;
use snurp_seqio::vcf::{Header, Record};
use snurp_seqio::{Interval, Reference, Regions, Strand, base};

use crate::Result;
use crate::scan::selection::Selection;

/// Bases read at a time.
const PIECE: u64 = 1 << 14;

/// The three changes of each known base in some regions, in the genome's order.
pub struct Snvs<'a> {
    genome: &'a Reference,
    parts: Vec<(usize, Interval)>,
    /// A header that declares the regions' contigs.
    pub header: Header,
    /// Things that a user should know about the regions, a line each.
    pub notes: Vec<String>,
}

impl<'a> Snvs<'a> {
    /// Those of one shard of the regions' bases.
    pub fn new(genome: &'a Reference, regions: &Regions, shard: Shard) -> Result<Self> {
        let mut all = Selection::whole(Some(regions));
        let header = Header::new(
            genome
                .contigs()
                .filter(|&(name, length)| !all.next(name, length).is_empty()),
        );
        let (mut own, mut parts) = (
            Selection::new(Some(regions), shard.part(all.passed)),
            Vec::new(),
        );
        for (contig, (name, length)) in genome.contigs().enumerate() {
            parts.extend(own.next(name, length).iter().map(|span| (contig, span)));
        }
        Ok(Self {
            genome,
            parts,
            header,
            notes: all.finish()?,
        })
    }

    /// The number of records, if no base is N.
    pub fn expected(&self) -> u64 {
        self.parts.iter().map(|(_, span)| 3 * span.len()).sum()
    }

    /// The records, made as they are asked for.
    pub fn records(&self) -> impl Iterator<Item = snurp_seqio::Result<Record>> {
        let pieces = self.parts.iter().flat_map(|&(contig, span)| {
            (span.start..span.end)
                .step_by(PIECE as usize)
                .map(move |start| (contig, start, PIECE.min(span.end - start)))
        });
        pieces.flat_map(|(contig, start, count)| {
            match self
                .genome
                .read(contig, Strand::Forward, start as i64, count as usize)
            {
                Ok(codes) => {
                    let known = (start..).zip(codes).filter(|&(_, code)| code < base::N);
                    let changes = known.flat_map(|(start, from)| {
                        (0..base::N)
                            .filter(move |&to| to != from)
                            .map(move |to| (start, [from, to]))
                    });
                    changes
                        .map(|(start, codes)| {
                            Record::substitution(self.genome.contig(contig).0, start, codes)
                        })
                        .collect()
                }
                Err(error) => vec![Err(error)],
            }
        })
    }
}
