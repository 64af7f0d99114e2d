//! Real intron sequence for the unknown middles of introns.

use anyhow::{Result, ensure};
use rand::{Rng, RngExt};
use snurp_seqio::{AnnotatedGenome, Interval, Regions, Sequence, Spans, Strand, base};

/// The length of a piece: about that of the two flanks whose GC share it must match.
const PIECE: usize = 500;
/// The distance between the starts of pieces.
const STRIDE: usize = 50;
/// Pieces keep this far from every annotated exon, and so from the signals of its sites.
const CLEARANCE: u64 = 100;
/// A piece is drawn from those of the right GC share, and this many more on each side.
const SLACK: usize = 5000;

/// The share of G and C among `codes`.
pub fn gc_share(codes: &[u8]) -> f64 {
    let gc = codes
        .iter()
        .filter(|&&code| code == base::G || code == base::C)
        .count();
    gc as f64 / codes.len() as f64
}

struct Piece<'a> {
    sequence: &'a Sequence,
    strand: Strand,
    /// Counted from the strand's 5' end.
    start: i64,
    gc: f64,
}

/// Pieces of introns, read on their gene's strand, with no N and no exon of either strand.
pub struct Filler<'a> {
    /// By GC share; never empty.
    pieces: Vec<Piece<'a>>,
}

impl<'a> Filler<'a> {
    /// Collects the pieces that lie inside `regions`.
    pub fn new(genome: &'a AnnotatedGenome, regions: &Regions) -> Result<Filler<'a>> {
        let mut pieces = Vec::new();
        let mut codes = Vec::new();
        for (index, contig) in genome.genome().contigs().iter().enumerate() {
            let Some(allowed) = regions.on(&contig.name) else {
                continue;
            };
            let sequence = &contig.sequence;
            let near_exons: Spans = (genome.transcripts_on(index).iter())
                .flat_map(|transcript| &transcript.exons)
                .map(|exon| {
                    Interval::new(exon.start.saturating_sub(CLEARANCE), exon.end + CLEARANCE)
                })
                .collect();
            for strand in Strand::BOTH {
                let introns = genome.genes_on(index, strand).subtract(&near_exons);
                for span in introns.intersect(allowed).iter() {
                    let start = match strand {
                        Strand::Forward => span.start,
                        Strand::Reverse => span.mirrored(sequence.len()).start,
                    } as i64;
                    codes.resize(span.len() as usize, 0);
                    sequence.read(strand, start, &mut codes);
                    for (start, piece) in (start..).zip(codes.windows(PIECE)).step_by(STRIDE) {
                        if !piece.contains(&base::N) {
                            pieces.push(Piece {
                                sequence,
                                strand,
                                start,
                                gc: gc_share(piece),
                            });
                        }
                    }
                }
            }
        }
        ensure!(
            !pieces.is_empty(),
            "the human training regions hold no long intron"
        );
        pieces.sort_by(|a, b| a.gc.total_cmp(&b.gc));
        Ok(Filler { pieces })
    }

    /// `len` bases of random pieces whose GC share is near `gc`.
    pub fn draw(&self, rng: &mut impl Rng, gc: f64, len: usize) -> Vec<u8> {
        let below = self.pieces.partition_point(|piece| piece.gc < gc);
        let above = self
            .pieces
            .partition_point(|piece| piece.gc < gc + 1.0 / PIECE as f64);
        let near = below.saturating_sub(SLACK)..self.pieces.len().min(above + SLACK);
        let mut codes = vec![0; len];
        for part in codes.chunks_mut(PIECE) {
            let piece = &self.pieces[rng.random_range(near.clone())];
            let skip = rng.random_range(0..=PIECE - part.len());
            piece
                .sequence
                .read(piece.strand, piece.start + skip as i64, part);
        }
        codes
    }
}
