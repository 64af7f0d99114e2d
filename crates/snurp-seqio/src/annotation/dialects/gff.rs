//! Transcripts from GFF3, GTF and GFF2, which differ only in their ninth column.
//!
//! Features are gathered by the transcript that they name, so their order does not matter, and a
//! transcript needs no line of its own.

use std::{borrow::Cow, collections::HashMap};

use noodles_gff::feature::record::Strand as GffStrand;

use super::attributes::Attributes;
use crate::{
    Error, Interval, Report, Result, Spans, Strand, Transcript, limits,
    text::bed,
    text::source::{Line, Source},
    text::wording::{counted, quoted},
};

/// Reads from `line`, the first line of data, to the end or to a FASTA tail.
pub(crate) fn read(
    source: &mut Source,
    mut line: Line,
    report: &mut Report,
) -> Result<Vec<Transcript>> {
    let mut features = Features::default();
    let mut scratch = noodles_gff::Line::default();
    while !line.text.starts_with('>') {
        features
            .add(&line.text, &mut scratch, report)
            .map_err(|error| source.on(&line, error))?;
        if !bed::read_data_line(source, &mut line)? {
            break;
        }
    }
    // A cut-off or damaged compressed file shows only at its end.
    std::io::copy(source, &mut std::io::sink()).map_err(|error| source.here(error))?;
    Ok(features.into_transcripts(report))
}

/// What a feature says about its transcript.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Exon,
    Coding,
    /// GTF leaves the stop codon out of the CDS, and an intron may split it.
    Codon,
    Untranslated,
}

impl Part {
    fn of(feature_type: &[u8]) -> Option<Self> {
        match feature_type.trim_ascii().to_ascii_lowercase().as_slice() {
            b"exon" | b"pseudogenic_exon" | b"noncoding_exon" | b"so:0000147" => Some(Self::Exon),
            b"cds" | b"coding_exon" | b"so:0000316" => Some(Self::Coding),
            // Gene finders name coding exons by their place in the gene.
            b"initial" | b"first" | b"internal" | b"terminal" | b"single" => Some(Self::Coding),
            b"start_codon" | b"stop_codon" => Some(Self::Codon),
            other if other.ends_with(b"utr") => Some(Self::Untranslated),
            _ => None,
        }
    }
}

/// Names alone do not tell transcripts apart: gene finders number them afresh on each contig or
/// in each gene, and trans-spliced ones lie on both strands.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    id: String,
    gene: Option<String>,
    contig: String,
    strand: Option<Strand>,
}

#[derive(Default)]
struct Features {
    /// Each transcript's place in the file, and its parts.
    parts: HashMap<Key, (usize, Vec<(Part, Interval)>)>,
    /// The first parent of each feature that is not a part.
    parents: HashMap<String, String>,
}

impl Features {
    fn add(
        &mut self,
        text: &str,
        scratch: &mut noodles_gff::Line,
        report: &mut Report,
    ) -> Result<()> {
        noodles_gff::io::Reader::new(text.as_bytes()).read_line(scratch)?;
        let Some(Ok(record)) = scratch.as_record() else {
            return Err(Error::new(format!(
                "found {} but GFF and GTF have 9, separated by tabs; is the file cut off?",
                counted(text.split('\t').count(), "column")
            )));
        };
        let column = |index: usize| text.splitn(9, '\t').nth(index).unwrap_or_default();
        let attributes = Attributes::parse(column(8));
        let Some(part) = Part::of(&record.ty()) else {
            // Other features only link transcripts to genes, so their faults cost no site.
            if let Ok(attributes) = attributes
                && let (Some(id), Some(parent)) = (attributes.id(), attributes.parents().next())
            {
                self.parents.insert(id.into_owned(), parent.into_owned());
            }
            return Ok(());
        };
        let attributes = attributes?;

        let ends = [record.start(), record.end()].map(|end| {
            end.ok()
                .map(|end| end.get() as u64)
                .filter(|&end| end < bed::LARGEST_POSITION)
        });
        let [Some(first), Some(last)] = ends else {
            let [start, end] = [3, 4].map(column).map(quoted);
            return Err(Error::new(format!(
                "the start and end are {start} and {end}; write whole numbers, counted from 1"
            )));
        };
        let interval = Interval::from_one_based(first, bed::ordered(first, last)?);
        let strand = match record.strand() {
            Ok(GffStrand::Forward) => Some(Strand::Forward),
            Ok(GffStrand::Reverse) => Some(Strand::Reverse),
            Ok(GffStrand::None | GffStrand::Unknown) => None,
            Err(_) => Some(column(6).trim().parse()?),
        };

        limits::list(attributes.parents().count(), "parents")?;
        let contig = record.reference_sequence_name().to_string();
        let contig = limits::name(contig.trim_end())?;
        let mut owners: Vec<_> = attributes.parents().collect();
        let gene = attributes.gene_id().filter(|_| owners.is_empty());
        if owners.is_empty() {
            // The lines of a CDS without a parent share an ID.
            let own_id = || attributes.id().filter(|_| part == Part::Coding);
            owners.extend(attributes.group().map(Cow::from).or_else(own_id));
        }
        report.orphan_features += usize::from(owners.is_empty());
        for id in owners {
            let key = Key {
                id: id.into_owned(),
                gene: gene.map(str::to_owned),
                contig: contig.to_owned(),
                strand,
            };
            let place = self.parts.len();
            self.parts
                .entry(key)
                .or_insert((place, Vec::new()))
                .1
                .push((part, interval));
        }
        Ok(())
    }

    fn into_transcripts(self, report: &mut Report) -> Vec<Transcript> {
        let mut gathered: Vec<_> = self.parts.into_iter().collect();
        gathered.sort_unstable_by_key(|(_, (place, _))| *place);
        let mut transcripts = Vec::new();
        for (
            Key {
                id,
                gene,
                contig,
                strand,
            },
            (_, parts),
        ) in gathered
        {
            let has = |wanted| parts.iter().any(|(part, _)| *part == wanted);
            let only = |keep: fn(Part) -> bool| {
                parts
                    .iter()
                    .filter(move |(part, _)| keep(*part))
                    .map(|(_, interval)| *interval)
            };
            let Some(strand) = strand else {
                report.without_strand += 1;
                continue;
            };
            let exons: Spans = if has(Part::Exon) {
                only(|part| part == Part::Exon).collect()
            } else if has(Part::Coding) {
                only(|_| true).collect()
            } else {
                // The gap between a start and a stop codon is no intron.
                only(|part| part == Part::Untranslated).collect()
            };
            if exons.is_empty() {
                report.orphan_features += parts.len();
                continue;
            }
            let cds =
                only(|part| matches!(part, Part::Coding | Part::Codon)).reduce(Interval::hull);
            let gene = gene
                .or_else(|| self.parents.get(&id).cloned())
                .unwrap_or_else(|| id.clone());
            transcripts.push(Transcript {
                id,
                gene,
                contig,
                strand,
                exons: exons.iter().collect(),
                cds,
            });
        }
        transcripts
    }
}
