//! Deep Splicer's whole-gene measures: each gene is scanned on its own strand with 5,000 bases on
//! either side, and every position is called as its most probable class.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use snurp_metrics::WholeGene;
use snurp_models::Positions;
use snurp_seqio::{
    AnnotatedGenome, Call, Interval, Regions, SiteKind, Strand, StrandFilter, Transcript,
};

use crate::{Error, Result, ScanOptions, Scanner};

const FLANK: u64 = 5000;

/// One gene's measures, by its transcript with the most introns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeneMeasures {
    /// The gene's name.
    pub gene: String,
    /// The transcript's name.
    pub transcript: String,
    /// Donors, if a model scores them.
    pub donor: Option<WholeGene>,
    /// Acceptors, if a model scores them.
    pub acceptor: Option<WholeGene>,
}

/// A contig's index, a transcript on it, and the bases to scan.
type Gene<'a> = (usize, &'a Transcript, Interval);

fn spliced_genes<'a>(genome: &'a AnnotatedGenome, regions: Option<&Regions>) -> Vec<Gene<'a>> {
    let mut genes = Vec::new();
    for (index, contig) in genome.genome().contigs().iter().enumerate() {
        let inside = |span| regions.is_none_or(|regions| regions.covers(&contig.name, span));
        let mut chosen: BTreeMap<&str, &Transcript> = BTreeMap::new();
        for transcript in genome
            .transcripts_on(index)
            .iter()
            .filter(|transcript| inside(transcript.span()))
        {
            let held = chosen.entry(&transcript.gene).or_insert(transcript);
            if transcript.introns().count() > held.introns().count() {
                *held = transcript;
            }
        }
        let flanked = |span: Interval| {
            Interval::new(
                span.start.saturating_sub(FLANK),
                contig.sequence.len().min(span.end + FLANK),
            )
        };
        let spliced = chosen
            .into_values()
            .filter(|transcript| transcript.introns().next().is_some());
        genes.extend(spliced.map(|transcript| (index, transcript, flanked(transcript.span()))));
    }
    genes.sort_by_key(|gene| (gene.0, gene.2.start));
    genes
}

impl Scanner {
    /// Measures each spliced gene that lies wholly in the regions, in the genome's order.
    pub fn evaluate_genes(
        &self,
        genome: &AnnotatedGenome,
        regions: Option<&Regions>,
    ) -> Result<Vec<GeneMeasures>> {
        let (genes, contigs) = (spliced_genes(genome, regions), genome.genome().contigs());
        if genes.is_empty() {
            return Err(Error::Request(
                "no spliced gene lies wholly in the regions, so there is nothing to measure".into(),
            ));
        }
        let mut calls = vec![[Vec::new(), Vec::new()]; contigs.len()];
        for (strand, strands) in Strand::BOTH
            .into_iter()
            .zip([StrandFilter::Forward, StrandFilter::Reverse])
        {
            let scanned: Regions = genes
                .iter()
                .filter(|gene| gene.1.strand == strand)
                .map(|gene| (contigs[gene.0].name.clone(), gene.2))
                .collect();
            if scanned.bases() > 0 {
                let options = ScanOptions {
                    min_probability: Some(0.0),
                    strands,
                    regions: Some(&scanned),
                    positions: Positions::Likeliest,
                };
                self.scan_genome(genome.genome(), &options, |contig, found| {
                    calls[contig][strand.index()].extend_from_slice(found)
                })?;
            }
        }
        Ok(genes
            .into_iter()
            .map(|gene| self.measure(gene, &calls[gene.0][gene.1.strand.index()]))
            .collect())
    }

    fn measure(&self, (_, transcript, scanned): Gene, calls: &[Call]) -> GeneMeasures {
        let [first, last] = [scanned.start, scanned.end]
            .map(|edge| calls.partition_point(|call| call.site.edge().start < edge));
        let [donor, acceptor] = SiteKind::ALL.map(|kind| {
            let sites: Vec<_> = transcript
                .sites()
                .filter(|site| site.kind == kind)
                .collect();
            let of_kind = calls[first..last]
                .iter()
                .filter(|call| call.site.kind == kind);
            let mut judged: Vec<_> = of_kind
                .map(|call| (call.probability, sites.contains(&call.site)))
                .collect();
            if transcript.strand == Strand::Reverse {
                judged.reverse();
            }
            self.threshold(kind)
                .map(|_| WholeGene::new(judged, sites.len(), scanned.len() as usize))
        });
        GeneMeasures {
            gene: transcript.gene.clone(),
            transcript: transcript.id.clone(),
            donor,
            acceptor,
        }
    }
}
