//! Joining sources, and the builder's settings.

use crate::*;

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
