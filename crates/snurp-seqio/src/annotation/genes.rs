//! Genes, found by the place that they cover.

use std::collections::BTreeMap;

use super::census::IntronCensus;
use super::placing;
use crate::{Annotation, Error, Interval, Reference, Result, Site, Strand, Transcript, base};

/// Introns read to see whether an annotation is of this assembly, and the fewest that can tell.
const SAMPLE: usize = 64;
const FEWEST: usize = 20;

/// The overlapping transcripts of one name and strand.
#[derive(Clone, Debug)]
pub struct Gene {
    /// Its name.
    pub name: String,
    /// The strand that is transcribed.
    pub strand: Strand,
    /// From its first base to its last.
    pub span: Interval,
    /// Its transcripts, each with its place in the annotation.
    pub transcripts: Vec<(usize, Transcript)>,
    sites: Vec<Site>,
}

impl Gene {
    /// Whether any of its transcripts is spliced at this site.
    pub fn has_site(&self, site: Site) -> bool {
        self.sites.binary_search(&site).is_ok()
    }
}

/// An annotation's genes on the contigs of a [`Reference`].
pub struct Genes {
    /// By contig and then start, each with the furthest end so far.
    contigs: BTreeMap<usize, Vec<(Gene, u64)>>,
    notes: Vec<String>,
    label: Option<String>,
}

impl Genes {
    /// Matches names as [`Reference::find`] does, and fails if none matches.
    pub fn new(annotation: Annotation, reference: &Reference) -> Result<Self> {
        let Annotation {
            transcripts,
            report,
            label,
        } = annotation;
        let find = |name: &str| {
            reference
                .find(name)
                .map(|number| (number, reference.contig(number).0))
        };
        let (numbers, mut notes) = placing::place(
            &transcripts,
            find,
            reference.contigs().map(|contig| contig.0),
        )
        .map_err(|error| label.iter().fold(error, Error::in_file))?;
        notes.insert(0, report.to_string());
        let mut named = BTreeMap::<_, Vec<_>>::new();
        for (place, (transcript, contig)) in transcripts.into_iter().zip(numbers).enumerate() {
            if let Some(contig) = contig {
                named
                    .entry((contig, transcript.gene.clone(), transcript.strand))
                    .or_default()
                    .push((place, transcript));
            }
        }
        let mut contigs = BTreeMap::<_, Vec<_>>::new();
        for ((contig, name, strand), mut transcripts) in named {
            transcripts.sort_by_cached_key(|(_, transcript)| transcript.span());
            let mut genes: Vec<Gene> = Vec::new();
            for (place, transcript) in transcripts {
                let span = transcript.span();
                let mut gene = genes
                    .pop_if(|last| last.span.overlaps(span))
                    .unwrap_or_else(|| Gene {
                        name: name.clone(),
                        strand,
                        span,
                        transcripts: Vec::new(),
                        sites: Vec::new(),
                    });
                gene.span = gene.span.hull(span);
                gene.sites.extend(transcript.sites());
                gene.transcripts.push((place, transcript));
                genes.push(gene);
            }
            contigs
                .entry(contig)
                .or_default()
                .extend(genes.into_iter().map(|gene| (gene, 0)));
        }
        for genes in contigs.values_mut() {
            genes.sort_by_key(|(gene, _)| gene.span);
            let mut reach = 0;
            for (gene, furthest) in genes {
                gene.sites.sort_unstable();
                reach = reach.max(gene.span.end);
                *furthest = reach;
            }
        }
        Ok(Self {
            contigs,
            notes,
            label,
        })
    }

    /// Fails if a sample of the introns shows that the annotation is of another assembly.
    pub fn check_assembly(&self, reference: &Reference) -> Result<()> {
        let genes = self
            .contigs
            .iter()
            .flat_map(|(&contig, genes)| genes.iter().map(move |gene| (contig, &gene.0)));
        let introns = genes.flat_map(|(contig, gene)| {
            gene.transcripts[0]
                .1
                .introns()
                .map(move |intron| (contig, intron, gene.strand))
        });
        let introns: Vec<_> = introns
            .filter(|&(contig, intron, _)| intron.end <= reference.contig(contig).1)
            .collect();
        let mut census = IntronCensus::default();
        for &(contig, intron, strand) in introns.iter().step_by((introns.len() / SAMPLE).max(1)) {
            let mut edges = Vec::new();
            for site in Site::of_intron(intron, strand) {
                let offset = site.strand_offset(reference.contig(contig).1) as i64;
                edges.extend(
                    reference
                        .read(contig, strand, offset, 2)?
                        .into_iter()
                        .map(base::to_ascii),
                );
            }
            census.count(&edges);
        }
        census
            .check(FEWEST)
            .map_err(|error| self.label.iter().fold(error, Error::in_file))
    }

    /// The genes that share a base with `interval` on the contig with this number, by start.
    pub fn overlapping(&self, contig: usize, interval: Interval) -> impl Iterator<Item = &Gene> {
        let genes = self.contigs.get(&contig).map_or(&[][..], Vec::as_slice);
        let candidates = genes
            [genes.partition_point(|(_, furthest)| *furthest <= interval.start)..]
            .iter()
            .map(|(gene, _)| gene);
        candidates
            .take_while(move |gene| gene.span.start < interval.end)
            .filter(move |gene| gene.span.overlaps(interval))
    }

    /// One-line summaries for a user: what was read, matched by alias, and skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
