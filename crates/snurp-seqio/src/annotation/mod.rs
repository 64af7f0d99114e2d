//! Gene annotation: the dialects that users bring, and its transcripts joined with a genome.

mod annotated_genome;
mod census;
mod dialects;
mod genes;
mod placing;
mod transcript;

use std::{fmt, io::BufRead, path::Path};

pub use self::annotated_genome::AnnotatedGenome;
use self::dialects::{bed12, gene_table, gff};
pub use self::genes::{Gene, Genes};
pub use self::transcript::{SHORTEST_INTRON, Transcript};
use crate::{
    Error, Result,
    text::bed,
    text::source::{Line, Source},
    text::wording::{counted, kind_of_file, quoted, thousands, wrong_kind},
};

/// The transcripts of a GFF3, GTF, GFF2 or BED12 file or of a SpliceAI gene table, told apart by content.
///
/// In GFF and GTF, lines may come in any order and exons may have several parents. A transcript
/// without exon lines is rebuilt from its CDS, UTR and codon lines, and exons that touch are merged.
///
/// ```
/// use snurp_seqio::{Annotation, Interval};
///
/// let gtf = "1\t.\tCDS\t61\t90\t.\t-\t0\ttranscript_id \"t1\";\n\
///            1\t.\tCDS\t11\t40\t.\t-\t0\ttranscript_id \"t1\";\n";
/// let annotation = Annotation::from_reader(gtf.as_bytes(), "genes.gtf")?;
/// assert!(annotation.transcripts()[0].introns().eq([Interval::new(40, 60)]));
/// assert_eq!(annotation.report().to_string(), "1 transcript read");
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Annotation {
    transcripts: Vec<Transcript>,
    report: Report,
    label: Option<String>,
}

/// What was read from an annotation, and what was left out. Displays as one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Transcripts kept.
    pub transcripts: usize,
    /// Transcripts skipped because their strand is `.` or `?`.
    pub without_strand: usize,
    /// Exon, CDS, UTR and codon lines skipped because they belong to no transcript.
    pub orphan_features: usize,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} read", counted(self.transcripts, "transcript"))?;
        if self.without_strand > 0 {
            write!(
                f,
                ", {} skipped (no strand)",
                thousands(self.without_strand)
            )?;
        }
        if self.orphan_features > 0 {
            let features = counted(self.orphan_features, "feature");
            write!(f, ", {features} skipped (no Parent or transcript_id)")?;
        }
        Ok(())
    }
}

impl Annotation {
    /// Reads a file, compressed or not, that must hold a transcript; `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Source::open(path)?)
    }

    /// Like [`read`](Self::read), from `bytes` that messages call `label`.
    pub fn from_reader(
        bytes: impl BufRead + Send + 'static,
        label: impl Into<String>,
    ) -> Result<Self> {
        Self::parse(Source::new(bytes, label.into())?)
    }

    /// An annotation of these transcripts, with the exons of each put in order.
    pub fn from_transcripts(mut transcripts: Vec<Transcript>) -> Self {
        for transcript in &mut transcripts {
            transcript.exons.sort_unstable();
        }
        let report = Report {
            transcripts: transcripts.len(),
            ..Report::default()
        };
        Self {
            transcripts,
            report,
            label: None,
        }
    }

    /// The transcripts, in file order.
    pub fn transcripts(&self) -> &[Transcript] {
        &self.transcripts
    }

    /// What was read and what was skipped.
    pub fn report(&self) -> Report {
        self.report
    }

    fn parse(mut source: Source) -> Result<Self> {
        const WANTED: &str = "an annotation in GFF3, GTF or BED12";
        let mut line = Line::default();
        loop {
            if !source.read_line(&mut line)? {
                return Err(source.lacks("genes"));
            }
            if !bed::is_preamble(&line.text) || kind_of_file(&line.text) == Some("VCF") {
                break;
            }
        }

        let mut report = Report::default();
        // A first line with a faulty number still shows its format by where its strand is.
        let row = bed::Row::new(&line.text, 3, "").ok();
        let column = |index| row.as_ref().map_or("", |row| row.text(index));
        let is_bed = column(1).parse::<u64>().is_ok() || matches!(column(5), "+" | "-");
        let is_gff = matches!(column(6), "+" | "-" | "." | "?") && line.text.contains('\t');
        let transcripts = match kind_of_file(&line.text) {
            _ if gene_table::is_row(&line.text) => {
                read_rows(&mut source, line, &mut report, gene_table::parse)?
            }
            Some("GFF or GTF") => gff::read(&mut source, line, &mut report)?,
            None | Some("BED") if is_bed => {
                read_rows(&mut source, line, &mut report, bed12::parse)?
            }
            None if is_gff => gff::read(&mut source, line, &mut report)?,
            _ => {
                let cause = wrong_kind(&line.text, WANTED).unwrap_or_else(|| {
                    let found = quoted(&line.text);
                    format!("{WANTED} is needed, with tabs between columns, but found {found}")
                });
                return Err(source.on(&line, Error::new(cause)));
            }
        };
        report.transcripts = transcripts.len();
        if transcripts.is_empty() {
            let cause = format!(
                "{report}; stranded exon or CDS features that name their transcript are needed"
            );
            return Err(Error::new(cause).in_file(source.label()));
        }
        Ok(Self {
            transcripts,
            report,
            label: Some(source.label().to_owned()),
        })
    }
}

/// Reads a transcript from `line` and from each line after it. `parse` gives `None` for one without a strand.
fn read_rows(
    source: &mut Source,
    mut line: Line,
    report: &mut Report,
    parse: fn(&str) -> Result<Option<Transcript>>,
) -> Result<Vec<Transcript>> {
    let mut transcripts = Vec::new();
    loop {
        match parse(&line.text).map_err(|error| source.on(&line, error))? {
            Some(transcript) => transcripts.push(transcript),
            None => report.without_strand += 1,
        }
        if !bed::read_data_line(source, &mut line)? {
            return Ok(transcripts);
        }
    }
}
