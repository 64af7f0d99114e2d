//! Introns and exons from the calls of any model.
//!
//! Each strand is paired alone, since genes on opposite strands may overlap.

mod pairing;

use std::io::Write;

use snurp_seqio::{
    Call, Contig, FastaReader, Feature, Gff3Writer, Interval, OrfFinder, Regions, SiteKind, Strand,
    StrandFilter,
};

pub use self::pairing::Pairing;
use crate::{Error, Result, ScanOptions, Scanner, Summary};

/// What a [`Part`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartKind {
    /// An exon.
    Exon,
    /// An intron.
    Intron,
}

/// A predicted intron or exon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// Which of the two.
    pub kind: PartKind,
    /// Its bases.
    pub interval: Interval,
    /// `None` for a whole region that has no intron to tell its strand by.
    pub strand: Option<Strand>,
    /// An intron's probability.
    pub probability: Option<f32>,
}

impl Part {
    fn intron(interval: Interval, strand: Strand, probability: f32) -> Self {
        Self {
            kind: PartKind::Intron,
            interval,
            strand: Some(strand),
            probability: Some(probability),
        }
    }

    fn exon(start: u64, end: u64, strand: Option<Strand>) -> Self {
        Self {
            kind: PartKind::Exon,
            interval: Interval::new(start, end),
            strand,
            probability: None,
        }
    }
}

/// Where to look for introns and exons.
///
/// With regions or reading frames, each intron lies within one, and the exons are all that is left
/// of it. With neither, the exons are those between neighbouring introns.
#[derive(Clone, Debug, Default)]
pub struct ExonOptions<'a> {
    /// How sites are paired; see [`Scanner::pairing`].
    pub pairing: Pairing,
    /// The strands to look on.
    pub strands: StrandFilter,
    /// Regions to look within.
    pub regions: Option<&'a Regions>,
    /// Open reading frames to look within.
    pub orfs: Option<OrfFinder>,
}

impl ExonOptions<'_> {
    /// A contig's introns and exons by position, from its calls in order of position.
    pub fn parts(&self, contig: &Contig, calls: &[Call]) -> Vec<Part> {
        let whole = Interval::new(0, contig.sequence.len());
        let regions = self.regions.map(|regions| {
            regions
                .on(&contig.name)
                .map(|spans| spans.within(whole).collect())
                .unwrap_or_default()
        });
        let strands: Vec<_> = Strand::BOTH
            .into_iter()
            .filter(|&strand| self.strands.admits(strand))
            .collect();
        let mut parts = Vec::new();
        match (self.orfs, regions) {
            (Some(finder), regions) => {
                for strand in strands {
                    let frames = finder.find(&contig.sequence, strand);
                    let frames = regions
                        .as_ref()
                        .map_or(frames.clone(), |regions| frames.intersect(regions));
                    frames
                        .iter()
                        .for_each(|frame| self.fill(frame, &[strand], calls, &mut parts));
                }
            }
            (None, Some(regions)) => regions
                .iter()
                .for_each(|region| self.fill(region, &strands, calls, &mut parts)),
            (None, None) => {
                for strand in strands {
                    let introns = self.pairing.introns(calls.iter().copied(), strand);
                    let between = introns.array_windows().map(|[left, right]| {
                        Part::exon(left.interval.end, right.interval.start, Some(strand))
                    });
                    parts.extend(
                        between.filter(|exon| exon.interval.len() <= self.pairing.longest_exon),
                    );
                    parts.extend(introns);
                }
            }
        }
        parts.sort_by_key(|part| (part.interval.start, part.interval.end, part.strand));
        parts
    }

    /// Adds a region's introns, and the rest of it as exons, on each strand that has any introns.
    fn fill(&self, region: Interval, strands: &[Strand], calls: &[Call], parts: &mut Vec<Part>) {
        let [first, last] = [region.start, region.end]
            .map(|edge| calls.partition_point(|call| call.site.edge().start < edge));
        let inside = calls[first..last]
            .iter()
            .filter(|call| region.start < call.site.boundary && call.site.boundary < region.end);
        let before = parts.len();
        for &strand in strands {
            let mut start = region.start;
            for intron in self.pairing.introns(inside.clone().copied(), strand) {
                parts.extend([
                    Part::exon(start, intron.interval.start, Some(strand)),
                    intron,
                ]);
                start = intron.interval.end;
            }
            parts.extend(
                (start > region.start).then(|| Part::exon(start, region.end, Some(strand))),
            );
        }
        if parts.len() == before {
            parts.push(Part::exon(
                region.start,
                region.end,
                strands.first().copied().filter(|_| strands.len() == 1),
            ));
        }
    }
}

impl Scanner {
    /// Streams a FASTA file, and hands `sink` each contig's introns and exons.
    pub fn exons(
        &self,
        fasta: FastaReader,
        options: &ExonOptions,
        mut sink: impl FnMut(&Contig, &[Part]) -> Result<()>,
    ) -> Result<Summary> {
        if let Some(kind) = SiteKind::ALL
            .into_iter()
            .find(|&kind| self.threshold(kind).is_none())
        {
            return Err(Error::Request(format!(
                "no model scores {kind}s, so no intron can be found; give a model of each kind"
            )));
        }
        let (shortest, longest) = options.pairing.intron_lengths.clone().into_inner();
        if shortest > longest {
            return Err(Error::Request(format!(
                "no intron can be at least {shortest} and at most {longest} bases long; widen the range"
            )));
        }
        let min_probability = Some(options.pairing.lowest_probability());
        let scan = ScanOptions {
            min_probability,
            strands: options.strands,
            regions: options.regions,
            ..Default::default()
        };
        let mut calls = Vec::new();
        self.scan_fasta(fasta, &scan, |found| {
            calls.extend_from_slice(found.calls);
            if found.ends_contig {
                sink(
                    found.contig,
                    &options.parts(found.contig, &std::mem::take(&mut calls)),
                )
            } else {
                Ok(())
            }
        })
    }
}

/// Writes a contig's parts as GFF3 features.
pub fn write_parts(
    writer: &mut Gff3Writer<impl Write>,
    contig: &Contig,
    parts: &[Part],
) -> std::io::Result<()> {
    if !parts.is_empty() {
        writer.declare_contig(&contig.name, contig.sequence.len())?;
    }
    parts.iter().try_for_each(
        |&Part {
             kind,
             interval,
             strand,
             probability,
         }| {
            let kind = if kind == PartKind::Exon {
                "exon"
            } else {
                "intron"
            };
            writer.write(
                &contig.name,
                &Feature {
                    kind,
                    interval,
                    strand,
                    score: probability,
                    id: None,
                    parent: None,
                },
            )
        },
    )
}
