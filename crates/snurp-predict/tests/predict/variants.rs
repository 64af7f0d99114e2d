use std::sync::LazyLock;

use proptest::prelude::*;
use snurp_predict::variants::{Effect, Options, Skip, Variant, VariantScorer};
use snurp_predict::{ScanOptions, Scanner};
use snurp_seqio::{
    Annotation, Contig, Genes, Genome, Interval, Reference, Sequence, Site, SiteKind, Strand,
    Transcript, base,
};

/// A plus-strand transcript with many introns, and the codes of its contig up to past its end.
static GENE: LazyLock<(Transcript, Vec<u8>)> = LazyLock::new(|| {
    let genome = crate::excerpt();
    let transcript = genome
        .transcripts_on(0)
        .iter()
        .find(|transcript| transcript.strand == Strand::Forward && transcript.exons.len() > 6)
        .unwrap();
    let mut codes = vec![0; transcript.span().end as usize + 2000];
    genome.genome().contigs()[0]
        .sequence
        .read(Strand::Forward, 0, &mut codes);
    (
        Transcript {
            contig: "1".into(),
            ..transcript.clone()
        },
        codes,
    )
});
static SCANNER: LazyLock<Scanner> = LazyLock::new(|| Scanner::open("eukaryote").unwrap());

fn genome(codes: &[u8]) -> Reference {
    Reference::Whole(Genome::from_contigs(vec![Contig {
        name: "chr1".into(),
        sequence: Sequence::from_codes(codes),
    }]))
}

fn variant(codes: &[u8], start: usize, removed: usize, alternative: &[u8]) -> Variant {
    Variant {
        contig: "1".into(),
        start: start as u64,
        reference: codes[start..start + removed].into(),
        alternative: alternative.into(),
    }
}

fn applied(codes: &[u8], variant: &Variant) -> Vec<u8> {
    [
        &codes[..variant.start as usize],
        &variant.alternative,
        &codes[variant.start as usize + variant.reference.len()..],
    ]
    .concat()
}

fn score(
    codes: &[u8],
    transcripts: &[Transcript],
    mask: bool,
    variants: &[Variant],
) -> Vec<Result<Vec<Effect>, Skip>> {
    let genome = genome(codes);
    let genes = (!transcripts.is_empty())
        .then(|| Genes::new(Annotation::from_transcripts(transcripts.into()), &genome).unwrap());
    VariantScorer::new(
        &SCANNER,
        &genome,
        genes.as_ref(),
        Options {
            mask,
            ..Default::default()
        },
    )
    .unwrap()
    .score(variants)
    .unwrap()
}

/// The effect on the plus strand.
fn effect(start: usize, removed: usize, alternative: &[u8]) -> Effect {
    score(
        &GENE.1,
        &[],
        false,
        &[variant(&GENE.1, start, removed, alternative)],
    )
    .remove(0)
    .unwrap()
    .remove(0)
}

/// The third exon, whose ends are an acceptor and a donor.
fn exon() -> std::ops::Range<usize> {
    GENE.0.exons[2].start as usize..GENE.0.exons[2].end as usize
}

const DONOR: usize = SiteKind::Donor.index();
const ACCEPTOR: usize = SiteKind::Acceptor.index();

#[test]
fn a_lost_site_is_placed_on_the_exons_edge_base() {
    let [donor, acceptor] = [
        effect(exon().end, 1, &[base::A]).losses[DONOR],
        effect(exon().start - 2, 1, &[base::C]).losses[ACCEPTOR],
    ];
    assert!(donor.score > 0.9 && acceptor.score > 0.9);
    assert_eq!([donor.offset, acceptor.offset], [-1, 2]);
    assert!(donor.reference == donor.score && donor.alternative < 1e-30);
}

#[test]
fn scores_are_the_differences_between_two_scans() {
    let change = variant(
        &GENE.1,
        exon().end + 4,
        1,
        &[base::complement(GENE.1[exon().end + 4])],
    );
    let site = Site {
        boundary: exon().end as u64,
        strand: Strand::Forward,
        kind: SiteKind::Donor,
    };
    let [before, after] = [GENE.1.clone(), applied(&GENE.1, &change)].map(|codes| {
        let calls = SCANNER
            .scan_sequence(
                Sequence::from_codes(&codes),
                &ScanOptions {
                    min_probability: Some(0.0),
                    ..Default::default()
                },
            )
            .unwrap();
        calls
            .iter()
            .find(|call| call.site == site)
            .unwrap()
            .probability
    });
    let largest = effect(change.start as usize, 1, &change.alternative).largest();
    assert_eq!(largest.offset, -5);
    assert!(
        (largest.reference - before).abs() < 1e-4 && (largest.alternative - after).abs() < 1e-3,
        "{largest:?} for {before} and {after}"
    );
}

#[test]
fn a_site_that_only_moves_is_neither_gained_nor_lost() {
    for moved in [
        effect(exon().end - 12, 3, &[]),
        effect(exon().end + 20, 0, &[base::T; 4]),
        effect(exon().end - 12, 6, &[base::G, base::A, base::A]),
    ] {
        assert!(moved.largest().score < 0.1, "{moved:?}");
    }
}

#[test]
fn both_sites_of_an_inserted_exon_are_seen_and_both_of_a_deleted_one() {
    let (flanked, intron) = (
        exon().start - 45..exon().end + 40,
        GENE.0.introns().max_by_key(|intron| intron.len()).unwrap(),
    );
    let inserted = effect(
        intron.start.midpoint(intron.end) as usize,
        0,
        &GENE.1[flanked.clone()],
    );
    assert!(
        inserted
            .gains
            .iter()
            .all(|gain| gain.score > 0.5 && gain.offset == 0),
        "{inserted:?}"
    );
    let deleted = effect(flanked.start, flanked.len(), &[]);
    assert!(
        deleted.losses.iter().all(|loss| loss.score > 0.9),
        "{deleted:?}"
    );
    let doubled = effect(flanked.end, 0, &GENE.1[flanked]);
    assert!(
        doubled.gains.iter().all(|gain| gain.score > 0.5),
        "{doubled:?}"
    );
}

#[test]
fn the_minus_strand_mirrors_the_plus_strand() {
    let flipped: Vec<_> = GENE
        .1
        .iter()
        .rev()
        .map(|&code| base::complement(code))
        .collect();
    let plus = effect(exon().end + 1, 1, &[base::A]);
    let minus = score(
        &flipped,
        &[],
        false,
        &[variant(
            &flipped,
            flipped.len() - exon().end - 2,
            1,
            &[base::T],
        )],
    )
    .remove(0)
    .unwrap()
    .remove(1);
    assert_eq!(
        plus.deltas().map(|delta| (delta.score, -delta.offset)),
        minus.deltas().map(|delta| (delta.score, delta.offset))
    );
}

#[test]
fn each_gene_is_masked_by_its_own_sites_before_the_maximum() {
    let unspliced = Transcript {
        gene: "other".into(),
        exons: vec![Interval::new(0, GENE.0.span().end)],
        ..GENE.0.clone()
    };
    let (genes, lost) = (
        [unspliced, GENE.0.clone()],
        [variant(&GENE.1, exon().end, 1, &[base::A])],
    );
    let [open, masked] =
        [false, true].map(|mask| score(&GENE.1, &genes, mask, &lost).remove(0).unwrap());
    assert!(open.iter().all(|effect| effect.losses[DONOR].score > 0.9));
    assert_eq!(
        (masked[0].gene.as_deref(), masked[0].losses[DONOR].score),
        (Some("other"), 0.0)
    );
    assert_eq!(masked[1].losses[DONOR], open[1].losses[DONOR]);

    // With the change undone the annotated donor is gained, which the mask hides.
    let broken = applied(&GENE.1, &lost[0]);
    let [open, masked] = [false, true].map(|mask| {
        score(
            &broken,
            &genes[1..],
            mask,
            &[variant(&broken, exon().end, 1, &[base::G])],
        )
        .remove(0)
        .unwrap()
        .remove(0)
        .gains[DONOR]
    });
    assert!(open.score > 0.9 && masked.score < 0.1 && masked.offset != open.offset);
}

#[test]
fn what_cannot_be_scored_has_its_reason() {
    let (codes, fine) = (&GENE.1, variant(&GENE.1, exon().end, 1, &[base::A]));
    let cases = [
        (
            Variant {
                contig: "2".into(),
                ..fine.clone()
            },
            Skip::UnknownContig,
        ),
        (
            Variant {
                reference: vec![base::C],
                ..fine.clone()
            },
            Skip::RefMismatch,
        ),
        (
            Variant {
                start: u64::MAX,
                ..fine.clone()
            },
            Skip::RefMismatch,
        ),
        (
            Variant {
                alternative: vec![base::G],
                ..fine.clone()
            },
            Skip::NoChange,
        ),
        (
            Variant {
                alternative: vec![base::A; 100_002],
                ..fine.clone()
            },
            Skip::TooLong,
        ),
        (variant(codes, codes.len() - 1, 1, &[base::N]), Skip::NoGene),
    ];
    for (variant, skip) in cases {
        assert_eq!(
            score(codes, std::slice::from_ref(&GENE.0), false, &[variant]),
            [Err(skip)]
        );
    }
}

#[test]
fn no_score_depends_on_the_other_variants_or_the_threads() {
    let variants: Vec<_> = (0..30)
        .map(|number| variant(&GENE.1, exon().start + 61 * number, number % 3, &[base::N]))
        .collect();
    let alone = || {
        variants
            .chunks(1)
            .flat_map(|one| score(&GENE.1, &[], false, one))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        score(&GENE.1, &[], false, &variants),
        rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .unwrap()
            .install(alone)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    /// Every spelling is found by search: each stretch outside which the two sequences agree.
    #[test]
    fn every_spelling_of_a_change_gets_the_same_scores(
        unit in prop::collection::vec(0u8..4, 1..4),
        copies in 0usize..6,
        place in 0usize..24,
        removed in 0usize..7,
        added in prop::collection::vec(0u8..4, 0..5),
        repeats in any::<bool>(),
        side in prop::sample::select(vec![0, 10, 400]),
    ) {
        let (end, repeat) = (exon().end, unit.repeat(copies));
        let codes = [&GENE.1[end - side..end + 6], &repeat, &GENE.1[end + 6..end + 8 + side]].concat();
        let start = (side.saturating_sub(4) + place).min(codes.len());
        let change = match repeats {
            true if removed % 2 == 0 => variant(&codes, side + 6, 0, &unit),
            true => variant(&codes, side + 6, unit.len().min(repeat.len()), &[]),
            false => variant(&codes, start, removed.min(codes.len() - start), &added),
        };
        let (after, mut spellings) = (applied(&codes, &change), Vec::new());
        for before in (side.saturating_sub(8)..=codes.len().min(side + 40)).filter(|&before| after.starts_with(&codes[..before])) {
            for rest in (codes.len().saturating_sub(side + 44)..=codes.len().min(after.len()) - before).filter(|&rest| after.ends_with(&codes[codes.len() - rest..])) {
                spellings.push(variant(&codes, before, codes.len() - rest - before, &after[before..after.len() - rest]));
            }
        }
        prop_assert!(spellings.contains(&change) && spellings.len() > 1);
        let scores = score(&codes, &[], false, &spellings);
        prop_assert!(scores.iter().all(|one| *one == scores[0]));
        prop_assert_eq!(scores[0].is_ok(), after != codes);
    }
}
