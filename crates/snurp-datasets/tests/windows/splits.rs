//! The parts, and the genomic sample.

use crate::*;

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
