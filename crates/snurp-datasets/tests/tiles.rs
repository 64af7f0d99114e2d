//! Tiles, their labels, and the regions that they are drawn from.

use std::path::PathBuf;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use snurp_datasets::tiles::{
    Class, Error, Label, MARGIN, SPACER, Tile, TileOptions, TileSource, hold_out, intron_lengths,
    percentile_range, whole, without,
};
use snurp_seqio::{
    AnnotatedGenome, Annotation, Contig, Genome, Interval, Regions, Sequence, SiteKind, Strand,
    Transcript, base,
};

const SENSE: TileOptions = TileOptions {
    in_genes: false,
    sense_only: true,
    unlabelled_ends: 0,
};

/// Exons at 3..9 and 25..35; ATG at 5, and TAA at 30.
const GENE: &str = "CCCACATGGGTAAGTCTCTTTTCAGCCAAATAACCCCC";
const GENE_EXONS: [(u64, u64); 2] = [(3, 9), (25, 35)];

fn transcript(
    contig: &str,
    strand: Strand,
    exons: &[(u64, u64)],
    cds: Option<(u64, u64)>,
) -> Transcript {
    let interval = |(start, end)| Interval::new(start, end);
    Transcript {
        id: format!("{contig}{strand}{exons:?}"),
        gene: contig.into(),
        contig: contig.into(),
        strand,
        exons: exons.iter().copied().map(interval).collect(),
        cds: cds.map(interval),
    }
}

fn annotated(contigs: &[(String, String)], transcripts: Vec<Transcript>) -> Arc<AnnotatedGenome> {
    let contig = |(name, text): &(String, String)| Contig {
        name: name.clone(),
        sequence: Sequence::from_ascii(text.as_bytes()).unwrap(),
    };
    let genome = Genome::from_contigs(contigs.iter().map(contig).collect());
    Arc::new(AnnotatedGenome::new(genome, Annotation::from_transcripts(transcripts)).unwrap())
}

fn regions(spans: &[(&str, u64, u64)]) -> Regions {
    spans
        .iter()
        .map(|&(name, start, end)| (name.to_owned(), Interval::new(start, end)))
        .collect()
}

fn letters(codes: &[u8]) -> String {
    codes
        .iter()
        .map(|&code| base::to_ascii(code) as char)
        .collect()
}

fn reverse_complement(text: &str) -> String {
    let codes: Vec<_> = text
        .bytes()
        .rev()
        .map(|b| base::complement(base::from_ascii(b)))
        .collect();
    letters(&codes)
}

/// The labels of `text` where a tile has it between two spacers.
fn labels_of(source: &TileSource, text: &str) -> Vec<Label> {
    let mut tile = Tile::default();
    source.sample(&mut Pcg64::seed_from_u64(1), 50_000, &mut tile);
    let spacer = "N".repeat(SPACER);
    let at = letters(&tile.codes)
        .find(&format!("{spacer}{text}{spacer}"))
        .unwrap();
    tile.labels[at + SPACER..][..text.len()].to_vec()
}

/// `.` intergenic, `i` intron, `e` non-coding exon, `123` codon, `E` and `I` antisense, `?` any
/// exon, `+` another set, and a space for no loss.
fn classes(labels: &[Label]) -> String {
    let letter = |label: &Label| match label.classes() {
        0 => ' ',
        Class::ANY_EXON => '?',
        mask if mask.is_power_of_two() => b".ie123EI"[mask.ilog2() as usize] as char,
        _ => '+',
    };
    labels.iter().map(letter).collect()
}

fn sites(labels: &[Label]) -> String {
    let letter = |label: &Label| match SiteKind::ALL.map(|kind| label.is_site(kind)) {
        [true, _] => 'D',
        [_, true] => 'A',
        _ if label.site_loss() => '-',
        _ => ' ',
    };
    labels.iter().map(letter).collect()
}

/// Checks the labels of `text`, and that they are the same when it is a contig's reverse strand.
fn check(text: &str, transcripts: &[Transcript], options: TileOptions, expected: [&str; 2]) {
    let mirror = |span: Interval| span.mirrored(text.len() as u64);
    let mirrored = transcripts.iter().map(|transcript| Transcript {
        strand: if transcript.strand == Strand::Forward {
            Strand::Reverse
        } else {
            Strand::Forward
        },
        exons: transcript.exons.iter().rev().copied().map(mirror).collect(),
        cds: transcript.cds.map(mirror),
        ..transcript.clone()
    });
    for genome in [
        annotated(&[("c".into(), text.into())], transcripts.to_vec()),
        annotated(
            &[("c".into(), reverse_complement(text))],
            mirrored.collect(),
        ),
    ] {
        let regions = whole(genome.genome());
        let labels = labels_of(&TileSource::new(genome, &regions, options).unwrap(), text);
        assert_eq!([classes(&labels), sites(&labels)], expected);
    }
}

fn coding_gene() -> Transcript {
    transcript("c", Strand::Forward, &GENE_EXONS, Some((5, 33)))
}

#[test]
fn codons_run_on_across_an_intron() {
    let expected = [
        "...ee1231iiiiiiiiiiiiiiii23123123ee...",
        "---------D-------------A--------------",
    ];
    check(GENE, &[coding_gene()], TileOptions::default(), expected);
}

#[test]
fn the_other_strand_is_antisense_and_has_no_site() {
    let gene = transcript("c", Strand::Reverse, &[(3, 13), (29, 35)], Some((5, 33)));
    let expected = [
        "...EEEEEEEEEEIIIIIIIIIIIIIIIIEEEEEE...",
        "--------------------------------------",
    ];
    check(
        &reverse_complement(GENE),
        &[gene],
        TileOptions::default(),
        expected,
    );
}

#[test]
fn coding_beats_exon_beats_intron_beats_antisense() {
    let transcripts = [
        coding_gene(),
        transcript("c", Strand::Forward, &[(7, 12)], None),
        transcript("c", Strand::Reverse, &[(15, 37)], None),
    ];
    let expected = [
        "...ee1231???iiiiiiiiiiiii23123123eeEE.",
        "---------D-------------A--------------",
    ];
    check(GENE, &transcripts, TileOptions::default(), expected);
}

#[test]
fn a_cds_that_is_not_clean_leaves_exons_unknown() {
    let expected = [
        "...??????iiiiiiiiiiiiiiii??????????...",
        "---------D-------------A--------------",
    ];
    for cds in [None, Some((3, 35)), Some((5, 32)), Some((8, 33))] {
        let gene = transcript("c", Strand::Forward, &GENE_EXONS, cds);
        check(GENE, &[gene], TileOptions::default(), expected);
    }
}

#[test]
fn an_open_frame_of_300_bases_stands_in_for_a_cds() {
    // CTAATTAAC repeated is open in one frame only.
    let open = "CTAATTAAC".repeat(34);
    for (len, exon) in [(300, "123".repeat(100)), (297, "?".repeat(297))] {
        let text = format!(
            "CTAA{}GTAAGTCTCTTTTCAG{}TAAC",
            &open[..100],
            &open[100..len]
        );
        let gene = transcript(
            "c",
            Strand::Forward,
            &[(0, 104), (120, text.len() as u64)],
            None,
        );
        let classes = format!("????{}{}{}????", &exon[..100], "i".repeat(16), &exon[100..]);
        let sites = format!(
            "{}D{}A{}",
            "-".repeat(104),
            "-".repeat(13),
            "-".repeat(len - 95)
        );
        check(&text, &[gene], TileOptions::default(), [&classes, &sites]);
    }
}

#[test]
fn in_genes_gives_no_loss_outside_them() {
    let expected = [
        "   ee1231iiiiiiiiiiiiiiii23123123ee   ",
        "   ------D-------------A-----------   ",
    ];
    check(
        GENE,
        &[coding_gene()],
        TileOptions {
            in_genes: true,
            ..Default::default()
        },
        expected,
    );
}

#[test]
fn unlabelled_ends_lose_only_the_site_loss() {
    let expected = [
        "...ee1231iiiiiiiiiiiiiiii23123123ee...",
        "       --D-------------A-------       ",
    ];
    let options = TileOptions {
        unlabelled_ends: 7,
        ..Default::default()
    };
    check(GENE, &[coding_gene()], options, expected);
}

/// Contigs with these numbers of genes, each in the middle of `spacing` bases of C.
fn gene_arrays(genes: &[u64], spacing: u64) -> Arc<AnnotatedGenome> {
    let pad = spacing as usize - GENE.len();
    let unit = format!(
        "{}{GENE}{}",
        "C".repeat(pad / 2),
        "C".repeat(pad.div_ceil(2))
    );
    let (mut contigs, mut transcripts) = (Vec::new(), Vec::new());
    for (index, &count) in genes.iter().enumerate() {
        let name = format!("c{index}");
        for copy in 0..count {
            let at = copy * spacing + (spacing - GENE.len() as u64) / 2;
            let exons = GENE_EXONS.map(|(start, end)| (at + start, at + end));
            transcripts.push(transcript(
                &name,
                Strand::Forward,
                &exons,
                Some((at + 5, at + 33)),
            ));
        }
        contigs.push((name, unit.repeat(count as usize)));
    }
    annotated(&contigs, transcripts)
}

#[test]
fn a_region_is_cut_from_its_contig_and_has_no_loss_at_the_cuts() {
    let source = TileSource::new(gene_arrays(&[3], 200), &regions(&[("c0", 200, 400)]), SENSE);
    let labels = labels_of(&source.unwrap(), &format!("{GENE:C^200}"));
    let expected = format!("{:.^120}", "...ee1231iiiiiiiiiiiiiiii23123123ee...");
    assert_eq!(classes(&labels), format!("{expected:^200}"));
}

#[test]
fn regions_without_a_site_are_an_error() {
    let source = TileSource::new(gene_arrays(&[1], 200), &regions(&[("c0", 0, 80)]), SENSE);
    assert!(matches!(source, Err(Error::NoSites)));
}

#[test]
fn a_crop_from_any_place_has_the_labels_of_its_bases() {
    let genome = gene_arrays(&[5, 1], 61);
    let source = TileSource::new(genome.clone(), &whole(genome.genome()), SENSE).unwrap();
    let (mut rng, mut tile) = (Pcg64::seed_from_u64(2), Tile::default());
    let mut genes = 0;
    for length in 0..700 {
        source.sample(&mut rng, length, &mut tile);
        assert_eq!((tile.codes.len(), tile.labels.len()), (length, length));
        for (at, (label, &code)) in tile.labels.iter().zip(&tile.codes).enumerate() {
            let has_loss = code != base::N && at >= MARGIN && at + MARGIN < length;
            assert_eq!(
                (label.site_loss(), label.classes() != 0),
                (has_loss, has_loss)
            );
        }
        for (at, _) in letters(&tile.codes).match_indices(GENE) {
            if at >= MARGIN && at + GENE.len() + MARGIN <= length {
                let labels = &tile.labels[at..][..GENE.len()];
                assert_eq!(classes(labels), "...ee1231iiiiiiiiiiiiiiii23123123ee...");
                assert_eq!(sites(labels), "---------D-------------A--------------");
                genes += 1;
            }
        }
    }
    assert!(genes > 100);
}

#[test]
fn contig_ends_and_short_contigs_are_drawn_as_often_as_other_bases() {
    let mut rng = Pcg64::seed_from_u64(3);
    let mut random =
        |len| -> String { letters(&(0..len).map(|_| rng.random_range(0..4)).collect::<Vec<_>>()) };
    let (long, short) = (format!("{GENE}{}", random(5000)), random(60));
    let genome = annotated(
        &[("c".into(), long.clone()), ("s".into(), short.clone())],
        vec![coding_gene()],
    );
    let source = TileSource::new(
        genome.clone(),
        &whole(genome.genome()),
        TileOptions::default(),
    );
    let source = source.unwrap();
    let reverse = reverse_complement(&long);
    let marks = [
        &long[..16],
        &long[2500..2516],
        &long[5022..],
        &reverse[..16],
        &short[..16],
    ];

    let mut counts = [0; 5];
    let mut tile = Tile::default();
    for _ in 0..20_000 {
        source.sample(&mut rng, 1000, &mut tile);
        let text = letters(&tile.codes);
        for (count, mark) in counts.iter_mut().zip(marks) {
            *count += text.matches(mark).count();
        }
    }
    let expected = 20_000 * (1000 - 15) / (source.bases() as usize + 4 * SPACER);
    assert!(
        counts
            .iter()
            .all(|count| count.abs_diff(expected) < expected / 10),
        "{counts:?}"
    );
}

#[test]
fn in_genes_skips_sequence_far_from_genes() {
    let genome = gene_arrays(&[2], 10_000);
    let options = TileOptions {
        in_genes: true,
        ..SENSE
    };
    let source = TileSource::new(genome.clone(), &whole(genome.genome()), options).unwrap();
    assert_eq!(source.bases(), 2 * (500 + 32 + 500));
}

#[test]
fn a_tenth_is_held_out_between_genes() {
    for genes in [vec![160], vec![1; 160], vec![100, 1, 1, 8, 50]] {
        let genome = gene_arrays(&genes, 2000);
        let (train, valid) = hold_out(&genome, None).unwrap();
        assert_eq!(intron_lengths(&genome, &train).len(), 144);
        assert_eq!(intron_lengths(&genome, &valid).len(), 16);
        assert_eq!(train.bases() + valid.bases(), 160 * 2000);
        assert_eq!(without(&train, &valid).bases(), train.bases());
        assert!(valid.iter().flat_map(|(_, spans)| spans.iter()).count() >= 8);
    }
}

#[test]
fn at_most_20_mb_is_held_out() {
    let genome = gene_arrays(&[210], 1_000_000);
    let (_, valid) = hold_out(&genome, None).unwrap();
    assert_eq!(valid.bases(), 20_000_000);
}

#[test]
fn validation_comes_from_the_training_regions() {
    let given = regions(&[("c1", 10_000, 90_000)]);
    let (train, valid) = hold_out(&gene_arrays(&[50, 50], 2000), Some(&given)).unwrap();
    assert_eq!(train.bases() + valid.bases(), 80_000);
    assert_eq!(
        without(&valid, &given).bases() + without(&train, &given).bases(),
        0
    );
}

#[test]
fn two_genes_can_be_split_but_one_cannot() {
    let genome = gene_arrays(&[2], 2000);
    let (train, valid) = hold_out(&genome, None).unwrap();
    assert_eq!(
        [&train, &valid].map(|part| intron_lengths(&genome, part)),
        [[16], [16]]
    );
    assert!(matches!(
        hold_out(&gene_arrays(&[1], 2000), None),
        Err(Error::OneLocus)
    ));
}

#[test]
fn without_matches_contig_names_loosely() {
    let left = without(
        &regions(&[("chr1", 0, 100), ("chr2", 0, 7)]),
        &regions(&[("1", 40, 60)]),
    );
    assert_eq!(left.bases(), 87);
}

#[test]
fn an_intron_of_several_isoforms_counts_once() {
    let isoform = transcript("c", Strand::Forward, &[(0, 9), (25, 30)], None);
    let genome = annotated(&[("c".into(), GENE.into())], vec![coding_gene(), isoform]);
    assert_eq!(intron_lengths(&genome, &regions(&[("c", 9, 25)])), [16]);
    assert!(intron_lengths(&genome, &regions(&[("c", 10, 38)])).is_empty());
}

#[test]
fn percentiles_are_by_nearest_rank() {
    assert_eq!(percentile_range(&[]), None);
    assert_eq!(percentile_range(&[70]), Some((70, 70)));
    assert_eq!(
        percentile_range(&(1..=1000).rev().collect::<Vec<_>>()),
        Some((10, 990))
    );
}

#[test]
fn real_tiles_have_canonical_sites_and_open_codons() {
    let Some(data) = std::env::var_os("SNURP_DATA") else {
        eprintln!("skipped: SNURP_DATA is not set");
        return;
    };
    let folder = PathBuf::from(data).join("genomes/pombe");
    let genome = AnnotatedGenome::read(&folder.join("genome.fa.gz"), &folder.join("genes.bed.gz"));
    let regions = Regions::read(&folder.join("train.bed")).unwrap();
    let source = TileSource::new(Arc::new(genome.unwrap()), &regions, TileOptions::default());
    let mut tile = Tile::default();
    source
        .unwrap()
        .sample(&mut Pcg64::seed_from_u64(4), 4_000_000, &mut tile);

    let (text, classes, sites) = (
        letters(&tile.codes),
        classes(&tile.labels),
        sites(&tile.labels),
    );
    let share = |labels: &str, label: &str, words: &[&str]| {
        let found: Vec<_> = labels
            .match_indices(label)
            .map(|(at, _)| &text[at..])
            .collect();
        let matching = found
            .iter()
            .filter(|rest| words.iter().any(|word| rest.starts_with(word)));
        matching.count() as f64 / found.len() as f64
    };
    assert!(share(&sites, "D", &["GT", "GC"]) > 0.99);
    assert!(share(&sites, "A", &["AG"]) > 0.99);
    assert!(share(&classes, "1231", &["TAA", "TAG", "TGA"]) < 1e-4);
}
