//! Labelled window files, and data sets on disk.

use std::fs;
use std::path::PathBuf;

use snurp_datasets::windows::{Builder, Class, Dataset, Layout, Part, Protocol, WindowFile};
use snurp_seqio::{SiteKind, WindowReader, base};
use tempfile::TempDir;

/// GT at offset 3.
const DONORS: &str = "CAGGTAAGTC\nAACGTGAGCA\nTTGGTACCAT\nCCAGTTTACG\n";
/// AG at offset 5.
const ACCEPTORS: &str = "TTTTCAGGTA\nCTCTTAGATC\nTCCCCAGCCA\nATTTTAGTAC\n";
/// One imitates a donor, and one an acceptor.
const OTHERS: &str = "AAAGTCCCCC\nCACACAGTTT\n";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// One training file for each class, named after it.
    fn builder(&self, protocol: Protocol, files: &[(Class, &str)]) -> Builder<'static> {
        files
            .iter()
            .fold(Dataset::builder(protocol), |builder, &(class, text)| {
                builder.file(
                    WindowFile::new(self.write(class.name(), text), class).in_part(Part::Train),
                )
            })
    }

    fn dataset(&self) -> Dataset {
        self.builder(
            Protocol::FILES,
            &[(Class::Donor, DONORS), (Class::Other, OTHERS)],
        )
        .build()
        .unwrap()
    }
}

fn texts(dataset: &Dataset, part: Part) -> Vec<String> {
    let text = |codes: &[u8]| {
        codes
            .iter()
            .map(|&code| char::from(base::to_ascii(code)))
            .collect()
    };
    let mut texts: Vec<_> = dataset.part(part).iter().map(text).collect();
    texts.sort();
    texts
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: snurp_datasets::windows::Result<T>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(
        message.contains(expected) && !message.contains('\n'),
        "{message}"
    );
}

#[test]
fn every_way_to_save_windows_reads_the_same() {
    let fasta: String = DONORS
        .lines()
        .map(|line| format!("> same name\n{}\n{}\n\n", &line[..4], &line[4..]))
        .collect();
    let untidy = format!(
        "\u{feff}{}",
        DONORS
            .to_lowercase()
            .replace('t', "u")
            .replace('\n', "\r\n")
            .trim_end()
    );
    for text in [fasta, untidy] {
        let dataset = Folder::new()
            .builder(
                Protocol::FILES,
                &[(Class::Donor, &text), (Class::Other, OTHERS)],
            )
            .build()
            .unwrap();
        assert_eq!(
            dataset.train.codes(),
            Folder::new().dataset().train.codes(),
            "{text:?}"
        );
    }
}

#[test]
fn offsets_and_classes_are_found_from_the_files() {
    let files = [
        (Class::Other, OTHERS),
        (Class::Acceptor, ACCEPTORS),
        (Class::Donor, DONORS),
    ];
    let dataset = Folder::new()
        .builder(Protocol::FILES, &files)
        .build()
        .unwrap();
    assert_eq!(
        dataset.manifest.layout,
        Layout {
            length: 10,
            donor_offset: 3,
            acceptor_offset: 5
        }
    );
    assert_eq!(dataset.manifest.classes, Class::ALL);
    assert_eq!(dataset.manifest.counts.train, [4, 4, 2]);
    assert_eq!(dataset.manifest.split, "as the files give it");
    assert!(dataset.train.names().contains(&"acceptor:4:4".to_owned()));
    assert_eq!(
        (dataset.genomic, dataset.manifest.intron_lengths),
        (None, None)
    );
}

#[test]
fn cropping_moves_each_site_and_its_decoys_into_place() {
    let crop = Some(Layout {
        length: 4,
        donor_offset: 1,
        acceptor_offset: 1,
    });
    let protocol = Protocol::Files {
        donor_offset: Some(3),
        acceptor_offset: Some(5),
        crop,
    };
    let files = [
        (Class::Donor, &DONORS[..11]),
        (Class::Acceptor, &ACCEPTORS[..11]),
        (Class::Other, OTHERS),
    ];
    let dataset = Folder::new().builder(protocol, &files).build().unwrap();
    assert_eq!(
        texts(&dataset, Part::Train),
        ["AGTC", "CAGG", "CAGT", "GGTA"]
    );
}

#[test]
fn the_test_part_keeps_a_duplicate() {
    let folder = Folder::new();
    let builder = folder.builder(
        Protocol::FILES,
        &[(Class::Donor, DONORS), (Class::Other, OTHERS)],
    );
    let test =
        |name, text, class| WindowFile::new(folder.write(name, text), class).in_part(Part::Test);
    let builder = builder
        .file(test("a", "CAGGTAAGTC\nCAGGTAAGTC\n", Class::Donor))
        .file(test("b", "TTTGTTTTTT\n", Class::Other));
    let dataset = builder.build().unwrap();
    assert_eq!(
        texts(&dataset, Part::Test),
        ["CAGGTAAGTC", "CAGGTAAGTC", "TTTGTTTTTT"]
    );
    assert_eq!(dataset.manifest.counts.train, [3, 2]);
    assert_eq!(dataset.manifest.notes, ["duplicate windows left out: 1"]);
}

#[test]
fn a_bad_file_is_named_with_its_line_and_cause() {
    let check = |protocol, donors: &str, expected: &str| {
        assert_fails(
            Folder::new()
                .builder(protocol, &[(Class::Donor, donors), (Class::Other, OTHERS)])
                .build(),
            expected,
        );
    };
    let files = Protocol::FILES;
    check(files, "\n", "no windows");
    check(
        files,
        "CAGGTAAGTC\nCAGGT\n",
        "donor:2: the window has 5 bases, not 10",
    );
    check(files, "CAGGT\n", "other:1: the window has 10 bases, not 5");
    check(files, ">p\nMKVLF\n", "donor:2: 'L' is not a DNA base");
    check(files, "@read\nACGT\n", "FASTQ");
    check(files, ">a\n>b\nACGT\n", "donor:1: the header has no bases");
    check(files, ACCEPTORS, "donor: no one offset has GT");
    let given = |offset, crop| Protocol::Files {
        donor_offset: Some(offset),
        acceptor_offset: None,
        crop,
    };
    check(
        given(4, None),
        DONORS,
        "donor: the windows have GT at offset 3 (from 0), not 4",
    );
    check(
        given(9, None),
        DONORS,
        "no room for a dinucleotide at offset 9",
    );
    check(
        given(3, Some(Layout::BILSTM_GRU)),
        DONORS,
        "do not cover 70 bases with it at 30",
    );
    let paper = |kind| Protocol::Dranetsplicer { kind: Some(kind) };
    check(
        paper(SiteKind::Donor),
        DONORS,
        "donor:1: the window has 10 bases, not 402",
    );
    check(
        paper(SiteKind::Acceptor),
        DONORS,
        "donor: holds donor windows, a class that this data set lacks",
    );

    assert_fails(
        Folder::new()
            .builder(files, &[(Class::Donor, DONORS)])
            .build(),
        "there are no other windows",
    );
    assert_fails(
        Folder::new()
            .builder(files, &[(Class::Other, OTHERS)])
            .build(),
        "no file of donors",
    );
    assert_fails(
        Dataset::builder(files)
            .file(WindowFile::new("absent.fa", Class::Donor))
            .build(),
        "absent.fa",
    );
}

#[test]
fn saving_replaces_only_a_data_set() {
    let folder = Folder::new();
    let (dataset, dir) = (folder.dataset(), folder.path("sets/one"));
    dataset.save(&dir).unwrap();
    dataset.save(&dir).unwrap();
    assert_eq!(fs::read_dir(folder.path("sets")).unwrap().count(), 1);
    assert_eq!(
        WindowReader::open(&dir.join("train.fa"))
            .unwrap()
            .map(Result::unwrap)
            .count(),
        6
    );

    let model = folder.write("sets/one/model", "precious");
    fs::create_dir(folder.path("foreign")).unwrap();
    folder.write("foreign/manifest.json", r#"{"version": 1}"#);
    for occupied in [&dir, &model, &folder.path("foreign"), &folder.path("sets")] {
        assert_fails(dataset.save(occupied), "is not just a data set");
    }
    assert_eq!(fs::read_to_string(model).unwrap(), "precious");
    assert_eq!(Dataset::load(&dir).unwrap(), dataset);
}

#[test]
fn loading_finds_every_kind_of_damage() {
    let check = |file: &str, from: &str, to: &str, expected: &str| {
        let folder = Folder::new();
        let dir = folder.path("set");
        folder.dataset().save(&dir).unwrap();
        fs::write(
            dir.join(file),
            fs::read_to_string(dir.join(file))
                .unwrap()
                .replace(from, to),
        )
        .unwrap();
        assert_fails(Dataset::load(&dir), expected);
    };
    check(
        "train.fa",
        "CAGGT",
        "CAGGC",
        "train.fa: has changed since it was saved",
    );
    check(
        "manifest.json",
        "\"version\": 1",
        "\"version\": 2",
        "upgrade snurp",
    );
    check("manifest.json", "}", "", "build the data set again");
    check(
        "manifest.json",
        "\"length\": 10",
        "\"length\": 0",
        "are impossible",
    );
    check(
        "manifest.json",
        "\"length\": 10",
        "\"length\": 11",
        "train.fa:1: the window has 10 bases",
    );
    check(
        "manifest.json",
        "train.fa",
        "other.fa",
        "its counts are not those of the files",
    );
    let folder = Folder::new();
    assert_fails(Dataset::load(folder.0.path()), "not a data set");
    assert_fails(Dataset::load(&folder.write("file", "")), "not a data set");
    assert_fails(Dataset::load(&folder.path("absent")), "absent");
}
