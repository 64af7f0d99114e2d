//! Random crops.

use std::sync::Arc;

use rand::{Rng, RngExt};
use snurp_seqio::{AnnotatedGenome, Interval, Regions, Spans, Strand, Transcript, base};

use super::error::{Error, Result};
use super::label::{Class, Label};
use super::split::spans_by_contig;
use super::track::Track;

/// The number of bases that get no loss wherever sequence is cut, as they lack their context.
pub const MARGIN: usize = 40;

/// The number of Ns between unrelated pieces of sequence; enough to reset a model's memory.
pub const SPACER: usize = 256;

/// The context kept on each side of a gene, when only genes have loss.
const GENE_FLANK: u64 = 500;

/// Which bases of a source are drawn, and which of them count in the loss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TileOptions {
    /// Gives loss only inside listed transcripts, read on either strand, and draws only those and
    /// 500 bases around them. For annotations that miss genes.
    pub in_genes: bool,
    /// Draws only the forward strand.
    pub sense_only: bool,
    /// The number of bases at each end of every contig that get no site loss.
    pub unlabelled_ends: u64,
}

/// A crop, 5' to 3', with a label for each base.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    /// The bases, as [`base`] codes.
    pub codes: Vec<u8>,
    /// The label of each base.
    pub labels: Vec<Label>,
}

/// An unbroken stretch of one strand that may be drawn.
struct Stretch {
    contig: usize,
    strand: Strand,
    track: Arc<Track>,
    /// Counted from the strand's 5' end.
    span: Interval,
    /// The total length of the stretches before this one, each with its spacer.
    offset: u64,
}

/// Draws labelled crops from some regions of a genome.
pub struct TileSource {
    genome: Arc<AnnotatedGenome>,
    unlabelled_ends: u64,
    /// Never empty.
    stretches: Vec<Stretch>,
    /// The total length of the stretches, each with its spacer.
    extent: u64,
}

impl TileSource {
    /// Labels the contigs that `regions` touch.
    ///
    /// # Errors
    ///
    /// [`Error::NoSites`] if no annotated site would count in the loss.
    pub fn new(
        genome: Arc<AnnotatedGenome>,
        regions: &Regions,
        options: TileOptions,
    ) -> Result<TileSource> {
        let strands: &[Strand] = if options.sense_only {
            &[Strand::Forward]
        } else {
            &Strand::BOTH
        };
        let intergenic = if options.in_genes {
            Label::default()
        } else {
            Label::of(Class::Intergenic)
        };
        let mut stretches = Vec::new();
        let mut extent = 0;
        let mut has_site = false;
        for (contig, mut spans) in spans_by_contig(genome.genome(), regions) {
            if options.in_genes {
                spans = spans.intersect(&around_genes(genome.transcripts_on(contig)));
            }
            let contig_len = genome.genome().contigs()[contig].sequence.len();
            let labelled =
                options.unlabelled_ends..contig_len.saturating_sub(options.unlabelled_ends);
            for &strand in strands {
                let track = Arc::new(Track::new(&genome, contig, strand, intergenic));
                for span in spans.iter() {
                    let span = span.on_strand(strand, contig_len);
                    has_site |= track
                        .sites_in(span)
                        .iter()
                        .any(|(at, _)| labelled.contains(at));
                    let track = Arc::clone(&track);
                    stretches.push(Stretch {
                        contig,
                        strand,
                        track,
                        span,
                        offset: extent,
                    });
                    extent += span.len() + SPACER as u64;
                }
            }
        }
        if !has_site {
            return Err(Error::NoSites);
        }
        Ok(TileSource {
            genome,
            unlabelled_ends: options.unlabelled_ends,
            stretches,
            extent,
        })
    }

    /// The number of bases that can be drawn, counting each strand.
    pub fn bases(&self) -> u64 {
        self.extent - (self.stretches.len() * SPACER) as u64
    }

    /// Replaces `tile` with a random crop of `length` bases.
    ///
    /// Think of the regions' strands drawn at random and joined without end, with [`SPACER`] Ns
    /// between them: a crop is a window at a random place on that. So every base is equally likely
    /// at every position of a tile, however near an end it lies, and short contigs fill a tile
    /// together. The spacers get no loss, and nor do the [`MARGIN`] bases at a tile's ends or
    /// where a region's edge cuts a contig.
    pub fn sample(&self, rng: &mut impl Rng, length: usize, tile: &mut Tile) {
        tile.codes.clear();
        tile.codes.resize(length, base::N);
        tile.labels.clear();
        tile.labels.resize(length, Label::default());

        let place = rng.random_range(0..self.extent);
        let first = self
            .stretches
            .partition_point(|stretch| stretch.offset <= place)
            - 1;
        let mut stretch = &self.stretches[first];
        let mut start = stretch.span.start + (place - stretch.offset);
        let mut at = 0;
        loop {
            let room = (length - at) as u64;
            let end = at + stretch.span.end.saturating_sub(start).min(room) as usize;
            self.read(
                stretch,
                start,
                &mut tile.codes[at..end],
                &mut tile.labels[at..end],
            );
            let to_next = stretch.span.end + SPACER as u64 - start;
            if to_next >= room {
                break;
            }
            at += to_next as usize;
            stretch = &self.stretches[rng.random_range(0..self.stretches.len())];
            start = stretch.span.start;
        }

        let margin = MARGIN.min(length);
        tile.labels[..margin]
            .iter_mut()
            .for_each(Label::drop_all_loss);
        tile.labels[length - margin..]
            .iter_mut()
            .for_each(Label::drop_all_loss);
    }

    fn read(&self, stretch: &Stretch, start: u64, codes: &mut [u8], labels: &mut [Label]) {
        let sequence = &self.genome.genome().contigs()[stretch.contig].sequence;
        sequence.read(stretch.strand, start as i64, codes);
        stretch.track.read(start, labels);

        let (span, contig_len) = (stretch.span, sequence.len());
        let mut outside = |kept_from: u64, kept_to: u64, drop: fn(&mut Label)| {
            let [from, to] = [kept_from, kept_to]
                .map(|position| position.saturating_sub(start).min(labels.len() as u64) as usize);
            labels[..from].iter_mut().for_each(drop);
            labels[to..].iter_mut().for_each(drop);
        };
        let ends = self.unlabelled_ends;
        outside(ends, contig_len.saturating_sub(ends), Label::drop_site_loss);
        // A contig's own end is no cut: a scan sees Ns beyond it too.
        let margin = |is_cut: bool| if is_cut { MARGIN as u64 } else { 0 };
        outside(
            span.start + margin(span.start > 0),
            span.end.saturating_sub(margin(span.end < contig_len)),
            Label::drop_all_loss,
        );
    }
}

fn around_genes(transcripts: &[Transcript]) -> Spans {
    let spans = transcripts.iter().map(Transcript::span);
    spans
        .map(|span| Interval::new(span.start.saturating_sub(GENE_FLANK), span.end + GENE_FLANK))
        .collect()
}
