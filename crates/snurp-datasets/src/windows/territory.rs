//! The places in genomes that windows may be drawn from.

use std::hint::select_unpredictable;

use snurp_seqio::{
    AnnotatedGenome, Contig, Interval, OrfFinder, Regions, Site, SiteKind, Spans, Strand,
};

use super::layout::Layout;

/// The sort of sequence that a window's dinucleotide must start in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Zone {
    Anywhere,
    Orfs(OrfFinder),
    Genes,
    Exons,
    Introns,
}

impl Zone {
    /// The zone's spans on one strand of a contig, or `None` if it has no limits.
    fn spans(self, genome: &AnnotatedGenome, contig: usize, strand: Strand) -> Option<Spans> {
        let genes = genome.genes_on(contig, strand);
        let exons = || -> Spans {
            let transcripts = genome
                .transcripts_on(contig)
                .iter()
                .filter(|t| t.strand == strand);
            transcripts.flat_map(|t| t.exons.iter().copied()).collect()
        };
        match self {
            Self::Anywhere => None,
            Self::Orfs(finder) => {
                Some(finder.find(&genome.genome().contigs()[contig].sequence, strand))
            }
            Self::Genes => Some(genes.clone()),
            Self::Exons => Some(genes.intersect(&exons())),
            Self::Introns => Some(genes.subtract(&exons())),
        }
    }
}

/// One strand of a contig of a named genome.
#[derive(Clone, Copy)]
struct Lane<'a> {
    source: &'a str,
    contig: &'a Contig,
    sites: &'a [Site],
    strand: Strand,
}

/// A window of a genome: `position`, counted from the strand's 5' end, lies at `offset` in it.
#[derive(Clone, Copy)]
pub(super) struct Locus<'a> {
    lane: Lane<'a>,
    position: u64,
    offset: usize,
}

impl Locus<'_> {
    fn start(&self) -> i64 {
        self.position as i64 - self.offset as i64
    }

    pub fn read(&self, window: &mut [u8]) {
        self.lane
            .contig
            .sequence
            .read(self.lane.strand, self.start(), window);
    }

    /// The dinucleotide that starts at `offset` in the window.
    #[inline]
    pub fn pair_at(&self, offset: usize) -> [u8; 2] {
        let (Lane { contig, strand, .. }, first) = (self.lane, self.start() + offset as i64);
        [first, first + 1].map(|position| contig.sequence.code(strand, position))
    }

    /// Whether the annotation has a site of `kind` where `layout` puts one.
    pub fn has_site(&self, layout: Layout, kind: SiteKind) -> bool {
        let Lane {
            contig,
            sites,
            strand,
            ..
        } = self.lane;
        let length = contig.sequence.len();
        u64::try_from(self.start() + layout.offset(kind) as i64).is_ok_and(|position| {
            position + 2 <= length
                && sites
                    .binary_search(&Site::from_strand_offset(position, length, strand, kind))
                    .is_ok()
        })
    }

    /// `source:contig:position:strand`, with the 1-based forward position of the
    /// dinucleotide's first base as its strand reads it.
    pub fn name(&self) -> String {
        let Lane {
            source,
            contig,
            strand,
            ..
        } = self.lane;
        let base = Interval::new(self.position, self.position + 1)
            .on_strand(strand, contig.sequence.len());
        format!("{source}:{}:{}:{strand}", contig.name, base.end)
    }
}

/// Positions of a lane, and the region around them that their windows must not leave. Both are
/// counted from the strand's 5' end.
struct Stretch<'a> {
    lane: Lane<'a>,
    positions: Interval,
    region: Interval,
}

impl<'a> Stretch<'a> {
    /// The window, if it stays in the region. It may run off the contig, where it reads N.
    fn window(&self, position: u64, offset: usize, length: usize) -> Option<Locus<'a>> {
        let start = position.saturating_sub(offset as u64);
        let end = (position + (length - offset) as u64).min(self.lane.contig.sequence.len());
        (self.region.start <= start && end <= self.region.end).then_some(Locus {
            lane: self.lane,
            position,
            offset,
        })
    }
}

/// Stretches of stranded sequence, numbered through so that positions can be drawn uniformly.
#[derive(Default)]
pub(super) struct Territory<'a> {
    stretches: Vec<Stretch<'a>>,
    /// How many positions come before each stretch.
    firsts: Vec<u64>,
    size: u64,
}

impl<'a> Territory<'a> {
    /// Adds what `zone` covers of `regions`.
    pub fn add(
        &mut self,
        source: &'a str,
        genome: &'a AnnotatedGenome,
        regions: &Regions,
        strands: &[Strand],
        zone: Zone,
    ) {
        for (index, contig) in genome.genome().contigs().iter().enumerate() {
            let Some(spans) = regions.on(&contig.name) else {
                continue;
            };
            let length = contig.sequence.len();
            let spans = spans.intersect(&Spans::from_iter([Interval::new(0, length)]));
            let regions: Vec<Interval> = spans.iter().collect();
            for &strand in strands {
                let lane = Lane {
                    source,
                    contig,
                    sites: genome.sites_on(index),
                    strand,
                };
                let zoned = zone
                    .spans(genome, index, strand)
                    .map(|zone| zone.intersect(&spans));
                for piece in zoned.as_ref().unwrap_or(&spans).iter() {
                    let region = regions[regions.partition_point(|region| region.end < piece.end)];
                    let [positions, region] =
                        [piece, region].map(|span| span.on_strand(strand, length));
                    self.stretches.push(Stretch {
                        lane,
                        positions,
                        region,
                    });
                    self.firsts.push(self.size);
                    self.size += piece.len();
                }
            }
        }
    }

    /// The number of positions, counting each strand.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The window of each annotated site of `kind`, in the order of the genome.
    pub fn sites(&self, layout: Layout, kind: SiteKind) -> impl Iterator<Item = Locus<'a>> {
        self.stretches.iter().flat_map(move |stretch| {
            let Lane {
                contig,
                sites,
                strand,
                ..
            } = stretch.lane;
            let length = contig.sequence.len();
            let forward = stretch.positions.on_strand(strand, length);
            let near = &sites[sites.partition_point(|site| site.boundary + 2 < forward.start)..];
            near.iter()
                .take_while(move |site| site.boundary <= forward.end + 2)
                .filter(move |site| site.strand == strand && site.kind == kind)
                .map(move |site| site.strand_offset(length))
                .filter(|&position| stretch.positions.contains(position))
                .filter_map(move |position| {
                    stretch.window(position, layout.offset(kind), layout.length)
                })
        })
    }

    /// The window at each of some positions, given by number, if it stays in its region.
    ///
    /// The searches go in step, so that their cache misses overlap.
    pub fn windows(&self, numbers: &[u64], offset: usize, length: usize) -> Vec<Option<Locus<'a>>> {
        let (mut indices, mut left) = (vec![0; numbers.len()], self.firsts.len());
        while left > 1 {
            let half = left / 2;
            for (index, &number) in indices.iter_mut().zip(numbers) {
                *index = select_unpredictable(
                    self.firsts[*index + half] <= number,
                    *index + half,
                    *index,
                );
            }
            left -= half;
        }
        let window = |(index, number): (usize, &u64)| {
            let stretch = &self.stretches[index];
            stretch.window(
                stretch.positions.start + (number - self.firsts[index]),
                offset,
                length,
            )
        };
        indices.into_iter().zip(numbers).map(window).collect()
    }
}
