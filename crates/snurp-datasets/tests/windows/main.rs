//! Window data sets drawn from a made-up genome, checked against its text.

mod protocols;
mod sources;
mod splits;

use std::collections::HashSet;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use snurp_datasets::windows::{
    Builder, Caps, Class, Dataset, Decoys, GenomeSource, GenomicSample, Labels, Layout, Part,
    Protocol, Shares, Split, WindowFile, Windows,
};
use snurp_seqio::{
    AnnotatedGenome, Annotation, Contig, Genome, Interval, OrfFinder, Regions, Sequence, SiteKind,
    Spans, Strand, Transcript, base,
};

const LENGTH: usize = 200_000;
const DONORS: Protocol = Protocol::Dranetsplicer {
    kind: Some(SiteKind::Donor),
};

fn random_text(length: usize, seed: u64) -> Vec<u8> {
    let mut rng = Pcg64::seed_from_u64(seed);
    (0..length)
        .map(|_| b"ACGT"[rng.random_range(0..4)])
        .collect()
}

fn reverse_complement(text: &[u8]) -> Vec<u8> {
    text.iter()
        .rev()
        .map(|&letter| base::to_ascii(base::complement(base::from_ascii(letter))))
        .collect()
}

fn ascii(codes: &[u8]) -> String {
    codes
        .iter()
        .map(|&code| char::from(base::to_ascii(code)))
        .collect()
}

/// Contig `chr1` has 200 genes, one a kilobase on alternating strands, with introns at 100..200
/// and 400..520 of each. The first donor is AT, the last kilobase repeats the one at 197,000, and
/// 100 Ns follow each tenth gene.
struct World {
    text: Vec<u8>,
    genome: AnnotatedGenome,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut text = random_text(LENGTH, seed);
        let mut transcripts = Vec::new();
        for gene in 0..LENGTH / 1000 {
            let (at, strand) = (gene * 1000, Strand::BOTH[gene % 2]);
            let (left, right) = [(b"GT", b"AG"), (b"CT", b"AC")][gene % 2];
            for (start, end) in [(100, 200), (400, 520)] {
                text[at + start..][..2].copy_from_slice(left);
                text[at + end - 2..][..2].copy_from_slice(right);
            }
            if gene % 10 == 0 {
                text[at + 800..][..100].fill(b'N');
            }
            let exons = [(20, 100), (200, 400), (520, 700)]
                .map(|(start, end)| Interval::new(at as u64 + start, at as u64 + end));
            let id = format!("g{gene}");
            transcripts.push(Transcript {
                gene: id.clone(),
                id,
                contig: "chr1".into(),
                strand,
                exons: exons.into(),
                cds: None,
            });
        }
        text[100] = b'A';
        text.copy_within(196_800..197_800, 198_800);
        let contig = Contig {
            name: "chr1".into(),
            sequence: Sequence::from_ascii(&text).unwrap(),
        };
        let genome = AnnotatedGenome::new(
            Genome::from_contigs(vec![contig]),
            Annotation::from_transcripts(transcripts),
        )
        .unwrap();
        Self { text, genome }
    }

    fn source(&self) -> GenomeSource<'_> {
        GenomeSource::new("toy", &self.genome)
    }

    fn builder(&self, protocol: Protocol) -> Builder<'_> {
        Dataset::builder(protocol).genome(self.source())
    }

    /// Checks each window's bases and label against the text, by way of its name.
    fn check(&self, dataset: &Dataset) {
        let (layout, classes) = (dataset.manifest.layout, &dataset.manifest.classes);
        let pad = vec![b'N'; layout.length];
        let strands = [self.text.clone(), reverse_complement(&self.text)]
            .map(|text| [&pad[..], &text, &pad].concat());
        let mut distinct = HashSet::new();
        for windows in Part::ALL.map(|part| dataset.part(part)) {
            for (index, window) in windows.iter().enumerate() {
                let (name, class) = (
                    &windows.names()[index],
                    classes[usize::from(windows.labels()[index])],
                );
                let (position, reverse) = place(name);
                let own = if reverse {
                    LENGTH - 1 - position
                } else {
                    position
                };
                let start =
                    layout.length + own - layout.offset(class.kind().unwrap_or(SiteKind::Donor));
                assert_eq!(
                    ascii(window).as_bytes(),
                    &strands[usize::from(reverse)][start..][..layout.length],
                    "{name}"
                );
                for kind in SiteKind::ALL {
                    let own = (start + layout.offset(kind)).wrapping_sub(layout.length);
                    let position = if reverse {
                        (LENGTH - 1).wrapping_sub(own)
                    } else {
                        own
                    };
                    assert_eq!(
                        is_site(position, reverse, kind),
                        class == kind.into(),
                        "{name}"
                    );
                }
                assert!(distinct.insert(window), "{name} is a duplicate");
            }
        }
    }
}

/// The 0-based forward position in a window's name, and whether its strand is the reverse.
fn place(name: &str) -> (usize, bool) {
    let fields: Vec<_> = name.split(':').collect();
    (fields[2].parse::<usize>().unwrap() - 1, fields[3] == "-")
}

fn is_site(position: usize, reverse: bool, kind: SiteKind) -> bool {
    let within = match (reverse, kind) {
        (false, SiteKind::Donor) => [100, 400],
        (false, SiteKind::Acceptor) => [198, 518],
        (true, SiteKind::Donor) => [1199, 1519],
        (true, SiteKind::Acceptor) => [1101, 1401],
    };
    position < LENGTH && within.contains(&(position % 2000))
}

fn region(start: u64, end: u64) -> Regions {
    [("1".to_owned(), Interval::new(start, end))]
        .into_iter()
        .collect()
}

fn counts(dataset: &Dataset) -> [&[usize]; 3] {
    Part::ALL.map(|part| dataset.manifest.counts.of(part))
}

fn of_class(dataset: &Dataset, class: Class) -> Vec<(&str, String)> {
    let mut found = Vec::new();
    for windows in Part::ALL.map(|part| dataset.part(part)) {
        let wanted = (0..windows.len())
            .filter(|&i| dataset.manifest.classes[usize::from(windows.labels()[i])] == class);
        found.extend(wanted.map(|i| (windows.names()[i].as_str(), ascii(windows.window(i)))));
    }
    found
}
