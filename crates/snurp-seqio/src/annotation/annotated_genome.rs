//! A genome joined with its annotation, and the checks that the two belong together.

use std::path::Path;

use super::census::{IntronCensus, REMEDY};
use super::placing;
use crate::text::wording::counted;
use crate::{Annotation, Error, Genome, Result, Site, Spans, Strand, Transcript};

/// A genome with the transcripts and true splice sites of each contig.
///
/// Transcripts on contigs that the genome lacks, or past a contig's end, are skipped and counted in
/// [`notes`](Self::notes). Contigs are numbered as in [`Genome::contigs`].
///
/// ```
/// use snurp_seqio::{AnnotatedGenome, Annotation, FastaReader, Genome};
///
/// let fasta = FastaReader::new(&b">chr1\nCCCGTAAGTTTTTTTTTCAGCCC"[..], "a.fa");
/// let genome = Genome::from_contigs(fasta.collect::<Result<_, _>>()?);
/// let genes = Annotation::from_reader(&b"1 0 23 t1 0 + 0 0 0 2 3,3 0,20"[..], "a.bed")?;
/// let annotated = AnnotatedGenome::new(genome, genes)?;
/// assert!(annotated.sites_on(0).iter().map(|site| site.boundary).eq([3, 20]));
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AnnotatedGenome {
    genome: Genome,
    genes: Vec<Genes>,
    notes: Vec<String>,
}

/// The annotation of one contig.
#[derive(Clone, Debug)]
struct Genes {
    transcripts: Vec<Transcript>,
    sites: Vec<Site>,
    spans: [Spans; 2],
}

impl Genes {
    fn new(mut transcripts: Vec<Transcript>) -> Self {
        transcripts.sort_by_cached_key(Transcript::span);
        let mut sites: Vec<_> = transcripts.iter().flat_map(Transcript::sites).collect();
        sites.sort_unstable();
        sites.dedup();
        let spans = Strand::BOTH.map(|strand| {
            let spliced = transcripts
                .iter()
                .filter(|t| t.strand == strand && t.exons.len() > 1);
            spliced.map(Transcript::span).collect()
        });
        Self {
            transcripts,
            sites,
            spans,
        }
    }
}

impl AnnotatedGenome {
    /// Reads a FASTA file and an annotation, and joins them.
    pub fn read(fasta: &Path, annotation: &Path) -> Result<Self> {
        // The smaller file first, so that a mistake in it shows at once.
        let annotation = Annotation::read(annotation)?;
        Self::new(Genome::read(fasta)?, annotation)
    }

    /// Joins the two, matching names as [`Genome::find`] does.
    ///
    /// # Errors
    /// If no contig matches, or if the annotation is of another assembly: fewer than half of its
    /// introns are GT-AG, GC-AG or AT-AC, or no transcript fits its contig.
    pub fn new(genome: Genome, annotation: Annotation) -> Result<Self> {
        let Annotation {
            transcripts,
            report,
            label,
        } = annotation;
        let place = |error: Error| label.iter().fold(error, Error::in_file);
        let contigs = genome.contigs();

        let find = |name: &str| {
            genome
                .find(name)
                .map(|number| (number, &*contigs[number].name))
        };
        let (numbers, placing_notes) =
            placing::place(&transcripts, find, genome.names()).map_err(place)?;
        let (mut by_contig, mut overhanging) = (vec![Vec::new(); contigs.len()], 0);
        for (transcript, number) in transcripts.into_iter().zip(numbers) {
            if let Some(number) = number {
                by_contig[number].push(transcript);
            }
        }
        let mut introns = IntronCensus::default();
        for (transcripts, contig) in by_contig.iter_mut().zip(contigs) {
            let overhangs = |t: &mut Transcript| t.span().end > contig.sequence.len();
            overhanging += transcripts.extract_if(.., overhangs).count();
            introns.add(transcripts, &contig.sequence);
        }
        if by_contig.iter().all(Vec::is_empty) {
            return Err(place(Error::new(format!(
                "every transcript runs past its contig's end; {REMEDY}"
            ))));
        }
        introns.check(0).map_err(place)?;

        let mut notes = vec![format!("{report}; {}", introns.share())];
        if introns.is_doubtful() {
            notes.push(
                "few introns are GT-AG: part of the annotation may be of another assembly".into(),
            );
        }
        notes.extend(placing_notes);
        if overhanging > 0 {
            notes.push(format!(
                "{} skipped (past a contig's end)",
                counted(overhanging, "transcript")
            ));
        }
        let genes = by_contig.into_iter().map(Genes::new).collect();
        Ok(Self {
            genome,
            genes,
            notes,
        })
    }

    /// The sequence.
    pub fn genome(&self) -> &Genome {
        &self.genome
    }

    /// A contig's transcripts, by position.
    pub fn transcripts_on(&self, contig_index: usize) -> &[Transcript] {
        &self.genes[contig_index].transcripts
    }

    /// A contig's annotated sites, sorted and unique, whatever their bases.
    pub fn sites_on(&self, contig_index: usize) -> &[Site] {
        &self.genes[contig_index].sites
    }

    /// What a contig's multi-exon transcripts cover on `strand`, in forward coordinates.
    pub fn genes_on(&self, contig_index: usize, strand: Strand) -> &Spans {
        &self.genes[contig_index].spans[strand.index()]
    }

    /// One-line summaries for a user: what was read, matched by alias, and skipped.
    pub fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
