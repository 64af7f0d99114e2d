//! Window data sets drawn from a made-up genome, checked against its text.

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

#[test]
fn dranetsplicer_balances_forward_sites_with_canonical_decoys() {
    let world = World::new(1);
    for (kind, pair) in [(SiteKind::Donor, "GT"), (SiteKind::Acceptor, "AG")] {
        let dataset = world
            .builder(Protocol::Dranetsplicer { kind: Some(kind) })
            .build()
            .unwrap();
        world.check(&dataset);
        assert_eq!(dataset.manifest.classes, [kind.into(), Class::Other]);
        assert_eq!(counts(&dataset), [[120, 120], [30, 30], [50, 50]]);
        assert_eq!(dataset.manifest.split, "random by window, 60/15/25");
        assert_eq!(dataset.manifest.intron_lengths, Some((100, 120)));
        assert!(
            of_class(&dataset, Class::Other)
                .iter()
                .all(|(name, text)| !place(name).1 && &text[200..202] == pair)
        );
    }
}

#[test]
fn a_non_canonical_site_near_the_contig_end_is_kept() {
    let dataset = World::new(1).builder(DONORS).build().unwrap();
    let donors = of_class(&dataset, Class::Donor);
    let (_, text) = donors
        .iter()
        .find(|(name, _)| *name == "toy:chr1:101:+")
        .unwrap();
    assert_eq!(
        (&text[..100], &text[200..202]),
        ("N".repeat(100).as_str(), "AT")
    );
}

#[test]
fn deep_splicer_has_the_authors_mix_at_every_flank() {
    let world = World::new(2);
    for flank in [130, 200, 500, 1000] {
        let dataset = world
            .builder(Protocol::DeepSplicer {
                flank,
                decoys: Decoys::Authors,
                kind: None,
            })
            .build()
            .unwrap();
        world.check(&dataset);
        let [donors, acceptors, others] = Class::ALL.map(|class| of_class(&dataset, class));
        assert!(
            acceptors
                .iter()
                .all(|(_, text)| text.len() == 2 * flank + 1 && &text[flank - 1..=flank] == "AG")
        );
        assert!((others.len() as f64 / donors.len() as f64 - 496_290.0 / 157_949.0).abs() < 0.01);
        let share = |test: &dyn Fn(usize, &str) -> bool| {
            let passing = others
                .iter()
                .filter(|(name, text)| test(place(name).0 % 1000, &text[flank..flank + 2]));
            passing.count() as f64 / others.len() as f64
        };
        assert_eq!(share(&|at, _| (20..700).contains(&at)), 1.0);
        assert!(
            (share(&|at, _| (100..200).contains(&at) || (400..520).contains(&at)) - 0.47).abs()
                < 0.01
        );
        // The random 19.7% add a sixteenth of themselves to each pair.
        assert!((share(&|_, pair| pair == "GT") - 0.265).abs() < 0.015);
        assert!((share(&|_, pair| pair == "AG") - 0.238).abs() < 0.015);
    }
}

#[test]
fn deep_splicers_random_decoys_favour_no_pair() {
    let world = World::new(2);
    let dataset = world
        .builder(Protocol::DeepSplicer {
            flank: 200,
            decoys: Decoys::Random,
            kind: Some(SiteKind::Acceptor),
        })
        .build()
        .unwrap();
    world.check(&dataset);
    let others = of_class(&dataset, Class::Other);
    let with_gt = others
        .iter()
        .filter(|(_, text)| &text[200..202] == "GT")
        .count();
    assert!((others.len() / 25..others.len() / 11).contains(&with_gt));
}

#[test]
fn bilstm_gru_has_equal_classes_and_holds_sites_back_for_a_threshold() {
    let world = World::new(3);
    let dataset = world.builder(Protocol::BILSTM_GRU).build().unwrap();
    world.check(&dataset);
    // 400 sites a kind, less 2 duplicates and a tenth.
    assert_eq!(counts(&dataset), [[287; 3], [0; 3], [72; 3]]);
    assert!(
        dataset
            .manifest
            .notes
            .contains(&"duplicate windows left out: 4".to_owned())
    );
    assert!(
        dataset
            .genomic
            .unwrap()
            .candidates()
            .iter()
            .filter(|c| c.truth)
            .count()
            >= 77
    );
}

#[test]
fn text_search_labels_by_letters_inside_orfs() {
    let world = World::new(3);
    let finder = OrfFinder {
        min_length: 240,
        padding: 0,
    };
    let dataset = world
        .builder(Protocol::BilstmGru {
            labels: Labels::TextSearch,
            orfs: Some(finder),
            kind: None,
        })
        .build()
        .unwrap();
    let orfs = Strand::BOTH
        .map(|strand| finder.find(&world.genome.genome().contigs()[0].sequence, strand));
    let [donors, acceptors, others] = Class::ALL.map(|class| of_class(&dataset, class));
    assert!(donors.len() > 1000 && donors.len() == acceptors.len() && donors.len() == others.len());
    assert!(donors.iter().all(|(_, text)| &text[30..32] == "GT"));
    assert!(acceptors.iter().all(|(_, text)| &text[40..42] == "AG"));
    assert!(
        others
            .iter()
            .all(|(_, text)| &text[30..32] != "GT" && &text[40..42] != "AG")
    );
    for (position, reverse) in donors
        .iter()
        .chain(&acceptors)
        .chain(&others)
        .map(|(name, _)| place(name))
    {
        assert!(orfs[usize::from(reverse)].contains(position as u64));
    }
}

#[test]
fn orfs_agree_with_a_plain_search() {
    let finder = OrfFinder {
        min_length: 150,
        padding: 7,
    };
    for length in [0, 1, 2, 200, 65_535, 65_536, 65_537, 140_000] {
        let mut text = random_text(length, length as u64);
        text.iter_mut()
            .step_by(997)
            .for_each(|letter| *letter = b'N');
        for (strand, own) in [
            (Strand::Forward, text.clone()),
            (Strand::Reverse, reverse_complement(&text)),
        ] {
            let orf_at = |start: usize| {
                let mut codons = own[start..]
                    .chunks_exact(3)
                    .take_while(|codon| !codon.contains(&b'N'));
                let end = start
                    + 3
                    + 3 * codons.position(|codon| matches!(codon, b"TAA" | b"TAG" | b"TGA"))?;
                let padded =
                    Interval::new(start.saturating_sub(7) as u64, (end + 7).min(length) as u64);
                (end - start >= 150).then(|| {
                    if strand == Strand::Forward {
                        padded
                    } else {
                        padded.mirrored(length as u64)
                    }
                })
            };
            let expected: Spans = (0..length)
                .filter(|&at| own[at..].starts_with(b"ATG"))
                .filter_map(orf_at)
                .collect();
            let found = finder.find(&Sequence::from_ascii(&text).unwrap(), strand);
            assert!(found.iter().eq(expected.iter()), "{length} {strand}");
            assert!(length < 1000 || found.bases() > 0);
        }
    }
}

#[track_caller]
fn assert_within(windows: &Windows, start: usize, end: usize) {
    assert!(!windows.is_empty());
    for (position, _) in windows.names().iter().map(|name| place(name)) {
        assert!(
            start <= position.saturating_sub(199) && (position + 200).min(LENGTH) <= end,
            "{position}"
        );
    }
}

#[test]
fn no_window_reaches_into_another_parts_regions() {
    let world = World::new(4);
    // Both edges cut through a gene, the validation regions overlap the test regions, and the
    // repeat has one copy on either side.
    let (valid, test) = (region(150_300, 199_000), region(198_300, 200_000));
    let source = world
        .source()
        .regions(Part::Valid, &valid)
        .regions(Part::Test, &test);
    let dataset = Dataset::builder(Protocol::DEEP_SPLICER)
        .genome(source)
        .build()
        .unwrap();
    world.check(&dataset);
    assert_eq!(dataset.manifest.split, "by regions");
    assert_within(&dataset.train, 0, 150_300);
    assert_within(&dataset.valid, 150_300, 198_300);
    assert_within(
        dataset.genomic.as_ref().unwrap().windows(),
        150_300,
        198_300,
    );
    assert_within(&dataset.test, 198_300, 200_000);
    assert_eq!(dataset.manifest.counts.test[..2], [2, 3]);
}

#[test]
fn a_random_split_stays_inside_given_regions() {
    let (world, train) = (World::new(4), region(50_000, 150_000));
    let builder = Dataset::builder(DONORS).genome(world.source().regions(Part::Train, &train));
    let dataset = builder
        .split(Split::Random(DONORS.shares()))
        .build()
        .unwrap();
    for windows in [
        &dataset.train,
        &dataset.valid,
        &dataset.test,
        dataset.genomic.as_ref().unwrap().windows(),
    ] {
        assert_within(windows, 50_000, 150_000);
    }
}

#[test]
fn the_genomic_sample_stands_for_every_candidate() {
    let world = World::new(5);
    let candidates = |pairs: &[&[u8]]| {
        let both = [world.text.clone(), reverse_complement(&world.text)];
        both.iter()
            .flat_map(|text| text.windows(2))
            .filter(|pair| pairs.contains(pair))
            .count() as f32
    };
    let totals = [
        (399.0, candidates(&[b"GT", b"GC"])),
        (400.0, candidates(&[b"AG"])),
    ];
    let check = |sample: &GenomicSample, tolerance: f32| {
        for (kind, (sites, all)) in SiteKind::ALL.into_iter().zip(totals) {
            let total = |truth| {
                sample
                    .candidates()
                    .iter()
                    .filter(|c| (c.kind, c.truth) == (kind, truth))
                    .map(|c| c.weight)
                    .sum::<f32>()
            };
            assert!((total(true) - sites).abs() < 0.01);
            assert!(
                (total(false) / (all - sites) - 1.0).abs() <= tolerance,
                "{} of {all}",
                total(false)
            );
        }
        for (candidate, name) in sample.candidates().iter().zip(sample.windows().names()) {
            let (position, reverse) = place(name);
            assert_eq!(candidate.truth, is_site(position, reverse, candidate.kind));
        }
    };
    let draw = |caps| {
        GenomicSample::draw(
            &world.genome,
            None,
            Layout::BILSTM_GRU,
            &SiteKind::ALL,
            caps,
            1,
        )
        .unwrap()
    };
    check(
        &draw(Caps {
            sites: usize::MAX,
            decoys: usize::MAX,
        }),
        0.0,
    );
    let capped = draw(Caps {
        sites: 100,
        decoys: 3000,
    });
    assert_eq!(capped.len(), 6200);
    check(&capped, 0.06);

    let dataset = world.builder(Protocol::DEEP_SPLICER).build().unwrap();
    let sample = dataset.genomic.as_ref().unwrap();
    check(sample, 0.06);
    let seen: HashSet<_> = dataset.train.iter().chain(dataset.test.iter()).collect();
    assert!(sample.windows().iter().all(|window| !seen.contains(window)));
}

#[test]
fn a_genome_fills_in_for_what_files_lack() {
    let (world, dir) = (World::new(6), tempfile::tempdir().unwrap());
    let foreign = of_class(
        &World::new(7).builder(DONORS).build().unwrap(),
        Class::Donor,
    )
    .into_iter()
    .map(|(_, text)| text + "\n")
    .collect::<String>();
    let path = dir.path().join("donors.txt");
    std::fs::write(&path, foreign).unwrap();
    let dataset = world
        .builder(DONORS)
        .file(WindowFile::new(path, Class::Donor))
        .build()
        .unwrap();
    assert_eq!(counts(&dataset), [[240, 240], [60, 60], [100, 100]]);
    assert_eq!(
        of_class(&dataset, Class::Donor)
            .iter()
            .filter(|(name, _)| name.starts_with("donors.txt:"))
            .count(),
        200
    );
}

#[test]
fn each_genome_gives_decoys_in_proportion_to_its_sites() {
    let (large, small, quarter) = (World::new(8), World::new(9), region(0, 50_000));
    let second = GenomeSource::new("small one", &small.genome).regions(Part::Train, &quarter);
    let dataset = large.builder(DONORS).genome(second).build().unwrap();
    let [sites, decoys] = [Class::Donor, Class::Other].map(|class| {
        of_class(&dataset, class)
            .iter()
            .filter(|(name, _)| name.starts_with("small_one:"))
            .count()
    });
    // A fifth of the sites, of which a tenth is held back for want of a validation part.
    assert!(sites.abs_diff(45) <= 4 && decoys == 45, "{sites} {decoys}");
}

#[test]
fn a_cap_keeps_the_mix() {
    let dataset = World::new(1)
        .builder(DONORS)
        .max_windows(200)
        .build()
        .unwrap();
    assert_eq!(counts(&dataset), [[60, 60], [15, 15], [25, 25]]);
}

#[test]
fn the_seed_decides_every_byte_and_a_saved_set_loads_unchanged() {
    let (world, dir) = (World::new(1), tempfile::tempdir().unwrap());
    let build = |seed| {
        world
            .builder(Protocol::DEEP_SPLICER)
            .seed(seed)
            .build()
            .unwrap()
    };
    assert_eq!(build(1), build(1));
    assert_ne!(build(1).train, build(2).train);
    build(1).save(dir.path()).unwrap();
    assert_eq!(Dataset::load(dir.path()).unwrap(), build(1));
}

#[test]
fn impossible_settings_name_their_remedy() {
    let world = World::new(1);
    let check = |builder: Builder, expected: &str| {
        let message = builder.build().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    };
    let barren = region(700, 1000);
    check(Dataset::builder(DONORS), "nothing to take windows from");
    check(
        Dataset::builder(DONORS).genome(world.source().regions(Part::Test, &barren)),
        "the test part has no donor windows; give it regions",
    );
    check(world.builder(DONORS).max_windows(4), "raise the cap");
    check(world.builder(DONORS).max_windows(0), "raise the cap");
    check(
        world.builder(DONORS).split(Split::Regions),
        "needs a genome with train, valid or test regions",
    );
    check(
        world.builder(DONORS).split(Split::Files),
        "a part for every file",
    );
    check(
        world
            .builder(DONORS)
            .split(Split::Random(Shares::new(200, 100, 1))),
        "add up to 301",
    );
    check(world.builder(Protocol::FILES), "has no window files");
    for (flank, expected) in [(0, "no room"), (usize::MAX, "too long")] {
        check(
            world.builder(Protocol::DeepSplicer {
                flank,
                decoys: Decoys::Authors,
                kind: None,
            }),
            expected,
        );
    }
}

#[test]
fn folds_share_out_the_training_part_and_nothing_else() {
    let world = World::new(1);
    let dataset = Dataset::builder(DONORS)
        .genome(GenomeSource::new("world", &world.genome))
        .build()
        .unwrap();
    let mut validated = Vec::new();
    for index in 0..3 {
        let fold = dataset.fold(index, 3).unwrap();
        assert_eq!(fold.train.len() + fold.valid.len(), dataset.train.len());
        assert!(
            fold.test.is_empty()
                && fold
                    .valid
                    .names()
                    .iter()
                    .all(|name| !fold.train.names().contains(name))
        );
        validated.extend_from_slice(fold.valid.names());
    }
    let mut trained = dataset.train.names().to_vec();
    trained.sort();
    validated.sort();
    assert_eq!(validated, trained);
    assert!(dataset.fold(3, 3).is_err() && dataset.fold(0, 1).is_err());
}

#[test]
fn a_data_set_for_testing_alone_keeps_every_site() {
    let world = World::new(1);
    let sites = |shares| {
        let source = GenomeSource::new("world", &world.genome);
        let counts = Dataset::builder(DONORS)
            .genome(source)
            .split(Split::Random(shares))
            .build()
            .unwrap()
            .manifest
            .counts;
        Part::ALL
            .map(|part| counts.of(part)[0])
            .iter()
            .sum::<usize>()
    };
    assert_eq!(sites(Shares::new(0, 0, 100)), sites(DONORS.shares()));
}
