//! The labels of one strand of one contig, as runs. Positions count from that strand's 5' end.

use std::ops::Range;

use snurp_seqio::{AnnotatedGenome, Interval, Sequence, SiteKind, Spans, Strand, Transcript};

use super::frame;
use super::label::{Class, Label};

/// What one transcript says about a stretch of bases.
///
/// A frame is the position of its codons' first bases, modulo 3.
#[derive(Clone, Copy)]
enum Feature {
    Cds { frame: usize },
    OpenFrame { frame: usize },
    UnknownExon,
    NonCodingExon,
    Gene,
    AntisenseExon,
    AntisenseGene,
}

/// How many features of each kind cover a base.
#[derive(Default)]
struct Depths {
    cds: [i32; 3],
    open_frame: [i32; 3],
    unknown_exon: i32,
    non_coding_exon: i32,
    gene: i32,
    antisense_exon: i32,
    antisense_gene: i32,
}

impl Depths {
    fn of(&mut self, feature: Feature) -> &mut i32 {
        match feature {
            Feature::Cds { frame } => &mut self.cds[frame],
            Feature::OpenFrame { frame } => &mut self.open_frame[frame],
            Feature::UnknownExon => &mut self.unknown_exon,
            Feature::NonCodingExon => &mut self.non_coding_exon,
            Feature::Gene => &mut self.gene,
            Feature::AntisenseExon => &mut self.antisense_exon,
            Feature::AntisenseGene => &mut self.antisense_gene,
        }
    }

    /// The label of a base at a position of `phase` modulo 3, unless it is in no transcript.
    fn label(&self, phase: usize) -> Option<Label> {
        let codons = |depths: [i32; 3]| -> u8 {
            let frames = (0..3).filter(|&frame| depths[frame] > 0);
            frames
                .map(|frame| Class::CODON[(phase + 3 - frame) % 3].bit())
                .sum()
        };
        let (cds, open_frame) = (codons(self.cds), codons(self.open_frame));
        let by_precedence = [
            (cds != 0, Label::of_exon(cds)),
            (open_frame != 0, Label::of_exon(open_frame)),
            (self.unknown_exon > 0, Label::of_exon(Class::ANY_EXON)),
            (self.non_coding_exon > 0, Label::of(Class::NonCodingExon)),
            (self.gene > 0, Label::of(Class::Intron)),
            (self.antisense_exon > 0, Label::of(Class::AntisenseExon)),
            (self.antisense_gene > 0, Label::of(Class::AntisenseIntron)),
        ];
        by_precedence
            .into_iter()
            .find_map(|(applies, label)| applies.then_some(label))
    }
}

/// From `start` to the next run, the base at position `p` has the label `labels[p % 3]`.
struct Run {
    start: u64,
    labels: [Label; 3],
}

pub(super) struct Track {
    /// Sorted; the first starts at 0.
    runs: Vec<Run>,
    /// Where each site's dinucleotide starts; sorted.
    sites: Vec<(u64, SiteKind)>,
}

impl Track {
    /// `intergenic` is the label of bases in no transcript.
    pub(super) fn new(
        genome: &AnnotatedGenome,
        contig: usize,
        strand: Strand,
        intergenic: Label,
    ) -> Track {
        let sequence = &genome.genome().contigs()[contig].sequence;
        let mut edges: Vec<_> = (genome.transcripts_on(contig).iter())
            .flat_map(|transcript| features(transcript, sequence, strand))
            .flat_map(|(span, feature)| [(span.start, feature, 1), (span.end, feature, -1)])
            .collect();
        edges.sort_unstable_by_key(|&(position, ..)| position);

        let mut runs = vec![Run {
            start: 0,
            labels: [intergenic; 3],
        }];
        let mut depths = Depths::default();
        for here in edges.chunk_by(|a, b| a.0 == b.0) {
            for &(_, feature, change) in here {
                *depths.of(feature) += change;
            }
            let labels = [0, 1, 2].map(|phase| depths.label(phase).unwrap_or(intergenic));
            if runs.last().is_none_or(|run| run.labels != labels) {
                runs.push(Run {
                    start: here[0].0,
                    labels,
                });
            }
        }

        let mut sites: Vec<_> = (genome.sites_on(contig).iter())
            .filter(|site| site.strand == strand)
            .map(|site| (site.strand_offset(sequence.len()), site.kind))
            .collect();
        sites.sort_unstable_by_key(|&(position, _)| position);
        Track { runs, sites }
    }

    /// The sites whose dinucleotide starts in `span`.
    pub(super) fn sites_in(&self, span: Interval) -> &[(u64, SiteKind)] {
        let rank = |limit| {
            self.sites
                .partition_point(|&(position, _)| position < limit)
        };
        &self.sites[rank(span.start)..rank(span.end)]
    }

    /// Fills `labels` with those of the bases from `start` on.
    pub(super) fn read(&self, start: u64, labels: &mut [Label]) {
        let end = start + labels.len() as u64;
        let first = self.runs.partition_point(|run| run.start <= start) - 1;
        let runs = self.runs[first..].iter().take_while(|run| run.start < end);
        let mut to_ends = self.runs[first + 1..]
            .iter()
            .map(|next| next.start.min(end));
        for run in runs {
            let (from, to) = (run.start.max(start), to_ends.next().unwrap_or(end));
            let mut pattern = run.labels;
            pattern.rotate_left((from % 3) as usize);
            repeat(
                pattern,
                &mut labels[(from - start) as usize..(to - start) as usize],
            );
        }
        for &(position, kind) in self.sites_in(Interval::new(start, end)) {
            labels[(position - start) as usize].mark_site(kind);
        }
    }
}

/// Repeats `pattern` across `labels`, doubling the part that is filled with each copy.
fn repeat(pattern: [Label; 3], labels: &mut [Label]) {
    let mut filled = labels.len().min(3);
    labels[..filled].copy_from_slice(&pattern[..filled]);
    while filled < labels.len() {
        let count = filled.min(labels.len() - filled);
        labels.copy_within(..count, filled);
        filled += count;
    }
}

/// A transcript's features as seen from `strand`. They overlap: precedence sorts them out.
fn features(
    transcript: &Transcript,
    sequence: &Sequence,
    strand: Strand,
) -> Vec<(Interval, Feature)> {
    let place = |span: Interval| span.on_strand(strand, sequence.len());
    let exons: Spans = transcript.exons.iter().copied().map(place).collect();
    let mut features = Vec::new();
    let (gene, exon) = if transcript.strand != strand {
        (Feature::AntisenseGene, Feature::AntisenseExon)
    } else {
        let spliced = splice(&exons, sequence, strand);
        let cds = (transcript.cds.map(place))
            .map(|cds| spliced_offset(&exons, cds.start)..spliced_offset(&exons, cds.end))
            .filter(|cds| frame::is_clean(&spliced[cds.clone()]));
        if let Some(cds) = cds {
            let pieces = coding_pieces(&exons, cds);
            features.extend(pieces.map(|(span, frame)| (span, Feature::Cds { frame })));
            (Feature::Gene, Feature::NonCodingExon)
        } else {
            let pieces = coding_pieces(&exons, frame::longest_open(&spliced).unwrap_or_default());
            features.extend(pieces.map(|(span, frame)| (span, Feature::OpenFrame { frame })));
            (Feature::Gene, Feature::UnknownExon)
        }
    };
    features.push((place(transcript.span()), gene));
    features.extend(exons.iter().map(|span| (span, exon)));
    features
}

fn splice(exons: &Spans, sequence: &Sequence, strand: Strand) -> Vec<u8> {
    let mut codes = Vec::new();
    for exon in exons {
        let at = codes.len();
        codes.resize(at + exon.len() as usize, 0);
        sequence.read(strand, exon.start as i64, &mut codes[at..]);
    }
    codes
}

/// The number of exon bases before `position`.
fn spliced_offset(exons: &Spans, position: u64) -> usize {
    let before = |exon: Interval| position.clamp(exon.start, exon.end) - exon.start;
    exons.iter().map(before).sum::<u64>() as usize
}

/// Where the bases `coding` of the spliced transcript lie on the strand, each piece with its frame.
fn coding_pieces(exons: &Spans, coding: Range<usize>) -> impl Iterator<Item = (Interval, usize)> {
    let (first, last) = (coding.start as u64, coding.end as u64);
    let mut offset = 0;
    exons.iter().filter_map(move |exon| {
        let shift = exon.start - offset;
        let (from, to) = (first.max(offset), last.min(offset + exon.len()));
        offset += exon.len();
        (from < to).then(|| {
            (
                Interval::new(from + shift, to + shift),
                ((first + shift) % 3) as usize,
            )
        })
    })
}
