//! A genome joined with its annotation, and the checks that the two belong together.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use crate::{
    Annotation, Error, Genome, Result, Sequence, Site, Spans, Strand, Transcript,
    names::{alias_note, nothing_matches},
    wording::{counted, some_names},
};

const REMEDY: &str = "the annotation is of another assembly, so use files of one";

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

        let names: BTreeSet<_> = transcripts.iter().map(|t| t.contig.clone()).collect();
        let (mut found, mut absent, mut aliases) = (HashMap::new(), Vec::new(), Vec::new());
        for name in &names {
            let own = genome.find(name).map(|index| (index, &contigs[index].name));
            match own {
                Some((index, own)) if own == name || !names.contains(own) => {
                    found.insert(name, index);
                    aliases.extend((own != name).then_some((name.as_str(), own.as_str())));
                }
                // An annotation that has both `chr1` and `1` means two contigs.
                _ => absent.push(name.as_str()),
            }
        }
        let absent_names = some_names(absent.iter().copied(), absent.len());
        if found.is_empty() {
            let own_names = some_names(genome.names(), contigs.len());
            return Err(place(nothing_matches(
                "annotation",
                &absent_names,
                &own_names,
            )));
        }

        let mut by_contig = vec![Vec::new(); contigs.len()];
        let (mut homeless, mut overhanging) = (0, 0);
        for transcript in transcripts {
            match found.get(&transcript.contig) {
                Some(&index) => by_contig[index].push(transcript),
                None => homeless += 1,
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
        if introns.spliceosomal * 10 < introns.known * 9 {
            notes.push(
                "few introns are GT-AG: part of the annotation may be of another assembly".into(),
            );
        }
        notes.extend(alias_note("annotation", &aliases));
        if homeless > 0 {
            let skipped = counted(homeless, "transcript");
            notes.push(format!(
                "{skipped} skipped on contigs that the genome lacks: {absent_names}"
            ));
        }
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

/// Counts of distinct introns by their edge bases. Those with an N there are evidence of nothing.
#[derive(Default)]
pub(crate) struct IntronCensus {
    known: usize,
    gt_ag: usize,
    spliceosomal: usize,
}

impl IntronCensus {
    fn add(&mut self, transcripts: &[Transcript], sequence: &Sequence) {
        let introns = transcripts
            .iter()
            .flat_map(|t| t.introns().map(|intron| (intron, t.strand)));
        for (intron, strand) in introns.collect::<BTreeSet<_>>() {
            let edges = Site::of_intron(intron, strand).map(|site| sequence.edge_bases(site));
            self.count(edges.as_flattened());
        }
    }

    /// Counts an intron by its four edge letters.
    pub(crate) fn count(&mut self, edges: &[u8]) {
        self.known += usize::from(!edges.contains(&b'N'));
        self.gt_ag += usize::from(edges == b"GTAG");
        self.spliceosomal += usize::from(matches!(edges, b"GTAG" | b"GCAG" | b"ATAC"));
    }

    /// Fails if there are at least `fewest` introns, and most are not the spliceosome's.
    pub(crate) fn check(&self, fewest: usize) -> Result<()> {
        if self.known >= fewest && self.spliceosomal * 2 < self.known {
            return Err(Error::new(format!(
                "only {}, where about 98% is usual; {REMEDY}",
                self.share()
            )));
        }
        Ok(())
    }

    fn share(&self) -> String {
        if self.known == 0 {
            return "no intron lies on known bases".to_owned();
        }
        let percent = 100.0 * self.gt_ag as f64 / self.known as f64;
        format!(
            "{percent:.1}% of {} are GT-AG",
            counted(self.known, "intron")
        )
    }
}
