use snurp_core::Device;
use snurp_models::{Architecture, Card, Model, Positions};
use snurp_predict::{ScanOptions, Scanner};
use snurp_seqio::{Call, Contig, Sequence, SiteKind, Strand, StrandFilter, base};

use crate::{excerpt, regions};

fn every() -> ScanOptions<'static> {
    ScanOptions {
        min_probability: Some(0.0),
        ..Default::default()
    }
}

/// The excerpt's codes, repeated to the given length.
fn codes(length: usize) -> Vec<u8> {
    let genome = excerpt();
    let sequence = &genome.genome().contigs()[0].sequence;
    let mut codes = vec![0; sequence.len() as usize];
    sequence.read(Strand::Forward, 0, &mut codes);
    codes.into_iter().cycle().take(length).collect()
}

fn untrained(name: &str, kinds: &[SiteKind]) -> Model {
    let mut card = Card::published(Architecture::named(name).unwrap());
    card.window.as_mut().unwrap().kinds = kinds.into();
    Model::untrained(card, 1).unwrap()
}

/// A model of each shape, with a length that spans several of its tiles.
fn shapes() -> [(Scanner, Vec<u8>); 2] {
    let windows = Scanner::new(&[untrained("irnn", &SiteKind::ALL)], Device::Cpu).unwrap();
    [
        (Scanner::open("eukaryote").unwrap(), codes(1_000_003)),
        (windows, codes(40_001)),
    ]
}

fn scan(scanner: &Scanner, codes: &[u8], options: &ScanOptions) -> Vec<Call> {
    scanner
        .scan_sequence(Sequence::from_codes(codes), options)
        .unwrap()
}

#[test]
fn threads_regions_and_strands_change_no_call() {
    for (scanner, codes) in shapes() {
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| scan(&scanner, &codes, &every()))
        };
        let all = on(1);
        assert!(all.len() > codes.len() / 6 && all.is_sorted_by_key(|call| call.site.edge().start));
        assert!(on(3) == all);

        let (tile, end) = (
            scanner.scorers()[0].tile_length() as u64,
            codes.len() as u64,
        );
        let regions = regions(
            "sequence",
            &[
                (0, 7),
                (tile - 99, tile + 99),
                (end - tile - 50, end - tile + 50),
                (end - 30, end),
            ],
        );
        let inside = all.iter().filter(|call| {
            regions
                .on("sequence")
                .unwrap()
                .contains(call.site.edge().start)
        });
        assert!(
            scan(
                &scanner,
                &codes,
                &ScanOptions {
                    regions: Some(&regions),
                    ..every()
                }
            )
            .iter()
            .eq(inside)
        );

        let reverse = all
            .iter()
            .filter(|call| call.site.strand == Strand::Reverse);
        assert!(
            scan(
                &scanner,
                &codes,
                &ScanOptions {
                    strands: StrandFilter::Reverse,
                    ..every()
                }
            )
            .iter()
            .eq(reverse)
        );
    }
}

#[test]
fn a_reverse_complement_gives_mirrored_calls() {
    for (scanner, codes) in shapes() {
        let turned: Vec<_> = codes
            .iter()
            .rev()
            .map(|&code| base::complement(code))
            .collect();
        let mirrored = scan(&scanner, &turned, &every())
            .into_iter()
            .map(|call| Call {
                site: call.site.mirrored(codes.len() as u64),
                ..call
            });
        let [mut mirrored, mut calls] = [mirrored.collect(), scan(&scanner, &codes, &every())];
        [&mut mirrored, &mut calls]
            .into_iter()
            .for_each(|calls| calls.sort_by_key(|call| call.site));
        assert!(mirrored == calls);
    }
}

#[test]
fn bases_added_before_a_contig_move_no_probability_beyond_50_kb() {
    let (scanner, codes) = (Scanner::open("eukaryote").unwrap(), codes(1_000_003));
    let beyond = |added: usize| {
        let longer = [&codes[codes.len() - added..], &codes].concat();
        scan(&scanner, &longer, &every())
            .into_iter()
            .filter(move |call| call.site.boundary >= 50_000 + added as u64)
    };
    let plain: Vec<_> = beyond(0).collect();
    for added in [1, 123_457] {
        let moved: Vec<_> = beyond(added).collect();
        assert_eq!(moved.len(), plain.len());
        let worst = moved
            .iter()
            .zip(&plain)
            .map(|(a, b)| (a.probability - b.probability).abs())
            .fold(0.0, f32::max);
        eprintln!("{added} bases move a probability by at most {worst}");
        assert!(worst <= 1e-4);
    }
}

#[test]
fn tiny_contigs_and_unknown_bases_are_scanned_within_their_bounds() {
    let cases = [
        ("", 0),
        ("G", 0),
        ("GT", 1),
        ("AG", 1),
        ("ac", 1),
        ("NNNNNN", 0),
        ("GNTRAYG", 0),
        ("GTAAAG", 2),
    ];
    for (scanner, _) in shapes() {
        for (text, count) in cases {
            let calls = scanner
                .scan_sequence(Sequence::from_ascii(text.as_bytes()).unwrap(), &every())
                .unwrap();
            assert_eq!(calls.len(), count, "{text}");
            assert!(
                calls
                    .iter()
                    .all(|call| call.site.edge().end <= text.len() as u64)
            );
        }
    }
}

#[test]
fn many_short_contigs_keep_their_order_and_their_calls() {
    let (scanner, codes) = (Scanner::open("eukaryote").unwrap(), codes(300_000));
    let contigs: Vec<_> = codes
        .chunks(150)
        .enumerate()
        .map(|(index, codes)| Contig {
            name: index.to_string(),
            sequence: Sequence::from_codes(codes),
        })
        .collect();
    let mut found = Vec::new();
    scanner
        .scan_contigs(&contigs, &every(), |next| {
            found.extend(
                next.calls
                    .iter()
                    .map(|&call| (next.contig.name.clone(), call)),
            );
            Ok(())
        })
        .unwrap();
    let alone = contigs
        .iter()
        .zip(codes.chunks(150))
        .flat_map(|(contig, codes)| {
            scan(&scanner, codes, &every())
                .into_iter()
                .map(|call| (contig.name.clone(), call))
        });
    assert!(found.into_iter().eq(alone));
}

#[test]
fn a_repeat_that_is_dense_in_candidates_loses_none() {
    let repeat = [base::A, base::G, base::T].repeat(170_000);
    let options = ScanOptions {
        strands: StrandFilter::Forward,
        ..every()
    };
    assert_eq!(
        scan(&Scanner::open("eukaryote").unwrap(), &repeat, &options).len(),
        340_000
    );
}

#[test]
fn a_scan_gives_a_window_model_the_window_that_its_layout_says() {
    let (codes, scanner) = (
        codes(300),
        Scanner::new(&[untrained("gru", &SiteKind::ALL)], Device::Cpu).unwrap(),
    );
    let options = ScanOptions {
        positions: Positions::All,
        strands: StrandFilter::Forward,
        ..every()
    };
    let calls = scan(&scanner, &codes, &options);
    assert_eq!(calls.len(), 2 * 299);
    let expected = scanner.classify(&codes[100..170]).unwrap();
    for (class, (kind, edge)) in [(SiteKind::Donor, 130), (SiteKind::Acceptor, 140)]
        .into_iter()
        .enumerate()
    {
        let call = calls
            .iter()
            .find(|call| (call.site.kind, call.site.edge().start) == (kind, edge))
            .unwrap();
        assert!((call.probability - expected[[0, class]]).abs() < 1e-6);
    }
}

#[test]
fn models_are_averaged_by_kind() {
    let models = [
        untrained("irnn", &[SiteKind::Donor]),
        untrained("gru", &[SiteKind::Donor]),
        untrained("lstm", &[SiteKind::Acceptor]),
    ];
    let codes = codes(500);
    let of = |models: &[Model], kind| {
        let calls = scan(
            &Scanner::new(models, Device::Cpu).unwrap(),
            &codes,
            &every(),
        );
        calls
            .iter()
            .filter(|call| call.site.kind == kind)
            .map(|call| call.probability)
            .collect::<Vec<_>>()
    };
    let mean = of(&models[..1], SiteKind::Donor)
        .into_iter()
        .zip(of(&models[1..2], SiteKind::Donor))
        .map(|(a, b)| (a + b) / 2.0);
    assert_eq!(of(&models, SiteKind::Donor), mean.collect::<Vec<_>>());
    assert_eq!(
        of(&models, SiteKind::Acceptor),
        of(&models[2..], SiteKind::Acceptor)
    );
}
