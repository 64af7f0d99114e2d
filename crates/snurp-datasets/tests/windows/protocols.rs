//! Each paper's way of choosing windows.

use crate::*;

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
