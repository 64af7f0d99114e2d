//! The published window sets and a real genome, found through `SNURP_DATA`.

use std::fs;
use std::path::PathBuf;

use snurp_datasets::windows::{Class, Dataset, GenomeSource, Layout, Part, Protocol, WindowFile};
use snurp_seqio::{AnnotatedGenome, Regions, SiteKind};

fn data(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("SNURP_DATA");
    if root.is_none() {
        eprintln!("skipped: SNURP_DATA is not set");
    }
    Some(PathBuf::from(root?).join(folder))
}

/// A file's class and part by its name. Files that name no part are test files.
fn labelled(path: PathBuf) -> WindowFile {
    let name = path
        .file_name()
        .unwrap()
        .to_string_lossy()
        .replace("negative", "other");
    let class = [Class::Other, Class::Donor, Class::Acceptor]
        .into_iter()
        .find(|class| name.contains(class.name()));
    WindowFile::new(path, class.unwrap()).in_part(if name.contains("train") {
        Part::Train
    } else {
        Part::Test
    })
}

#[test]
fn every_published_set_loads_with_its_documented_layout() {
    let Some(root) = data("windows") else { return };
    let (kinds, species) = (
        &["donor", "acceptor"][..],
        &["mouse", "zebrafish", "fly", "worm", "arabidopsis"][..],
    );
    // The folder, the prefixes of its sets, the length, the two offsets, and its number of windows.
    let folders = [
        ("deep-splicer-human", &[""][..], 401, [200, 199], 272_733),
        ("deep-splicer-species", species, 401, [200, 199], 3825),
        ("dranetsplicer-sample", kinds, 402, [200, 200], 2000),
        ("ensemblesplice-arabidopsis", kinds, 602, [300, 300], 32_000),
        ("ensemblesplice-hs3d", kinds, 140, [70, 68], 11_000),
        ("ensemblesplice-human", kinds, 602, [300, 300], 32_000),
        ("genomethreader-rice", kinds, 102, [50, 50], 142_223),
    ];
    for (folder, prefixes, length, offsets, total) in folders {
        let mut windows = 0;
        for prefix in prefixes {
            let entries = fs::read_dir(root.join(folder)).unwrap().map(Result::unwrap);
            let files =
                entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
            let builder = files.fold(Dataset::builder(Protocol::FILES), |builder, entry| {
                builder.file(labelled(entry.path()))
            });
            let Dataset {
                manifest,
                train,
                test,
                ..
            } = builder.build().unwrap();
            assert_eq!(manifest.layout.length, length, "{folder}");
            for kind in manifest.kinds() {
                assert_eq!(
                    manifest.layout.offset(kind),
                    offsets[kind.index()],
                    "{folder} {kind}"
                );
            }
            let duplicates = manifest
                .notes
                .iter()
                .filter_map(|note| note.strip_prefix("duplicate windows left out: "));
            windows += train.len()
                + test.len()
                + duplicates
                    .map(|count| count.parse::<usize>().unwrap())
                    .sum::<usize>();
        }
        assert_eq!(windows, total, "{folder}");
    }
}

#[test]
fn published_windows_crop_to_a_papers_layout() {
    let Some(root) = data("windows/ensemblesplice-human") else {
        return;
    };
    let protocol = Protocol::Files {
        donor_offset: None,
        acceptor_offset: None,
        crop: Some(Layout::deep_splicer(200)),
    };
    let file = |name: &str| labelled(root.join(format!("acceptor_test_{name}.fa.gz")));
    let dataset = Dataset::builder(protocol)
        .file(file("positive"))
        .file(file("negative"))
        .build()
        .unwrap();
    assert_eq!(dataset.manifest.counts.test, [1600, 1600]);
    assert!(
        dataset
            .test
            .iter()
            .all(|window| window.len() == 401 && window[199..=200] == [0, 2])
    );
}

#[test]
fn a_real_genome_gives_every_protocol_by_regions() {
    let Some(root) = data("genomes/pombe") else {
        return;
    };
    let genome =
        AnnotatedGenome::read(&root.join("genome.fa.gz"), &root.join("genes.bed.gz")).unwrap();
    let regions = Part::ALL.map(|part| Regions::read(&root.join(format!("{part}.bed"))).unwrap());
    let source = Part::ALL.into_iter().zip(&regions).fold(
        GenomeSource::new("pombe", &genome),
        |source, (part, regions)| source.regions(part, regions),
    );
    for protocol in [
        Protocol::Dranetsplicer { kind: None },
        Protocol::DEEP_SPLICER,
        Protocol::BILSTM_GRU,
    ] {
        let dataset = Dataset::builder(protocol)
            .genome(source.clone())
            .build()
            .unwrap();
        let (layout, train) = (dataset.manifest.layout, &dataset.train);
        for (kind, pair) in [(SiteKind::Donor, [2, 3]), (SiteKind::Acceptor, [0, 2])] {
            let sites = train
                .iter()
                .zip(train.labels())
                .filter(|(_, label)| usize::from(**label) == kind.index());
            let canonical = sites
                .filter(|(window, _)| window[layout.offset(kind)..].starts_with(&pair))
                .count();
            assert!(
                canonical > 500
                    && canonical * 100 >= dataset.manifest.counts.train[kind.index()] * 99
            );
            let share = dataset.genomic.as_ref().unwrap().site_share(kind).unwrap();
            assert!((0.0005..0.01).contains(&share), "{share}");
        }
    }
}
