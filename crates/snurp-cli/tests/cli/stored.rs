//! What users stored with a release opens whole in every later one.
//!
//! `tests/stored` has a small file of each kind and format version, and what each gave when it was
//! written. Those files never change: a new version adds its own.

use snurp::datasets::windows::{Dataset, Part};

use crate::{EXCERPT, Folder, root};

fn folder() -> Folder {
    let (folder, stored) = (Folder::new(), root().join("crates/snurp-cli/tests/stored"));
    std::fs::create_dir(folder.path("dataset-1")).unwrap();
    for part in ["", "dataset-1"] {
        for entry in std::fs::read_dir(stored.join(part))
            .unwrap()
            .map(Result::unwrap)
            .filter(|entry| entry.path().is_file())
        {
            std::fs::copy(entry.path(), folder.path(part).join(entry.file_name())).unwrap();
        }
    }
    folder
}

/// The same words, and numbers that agree as they do between instruction sets.
#[track_caller]
fn assert_close(found: &str, expected: &str) {
    let [found, expected] = [found, expected].map(|text| Vec::from_iter(text.split_whitespace()));
    assert!(found.len() == expected.len() && found.len() > 20);
    for (found, expected) in found.into_iter().zip(expected) {
        let close = match (found.parse::<f64>(), expected.parse::<f64>()) {
            (Ok(left), Ok(right)) if found.contains('.') => (left - right).abs() < 1e-4,
            _ => found == expected,
        };
        assert!(close, "{found} is not {expected}");
    }
}

fn scan(folder: &Folder, model: &str) -> String {
    let bed = folder.out(&format!(
        "scan genome.fa.gz --regions near.bed --min-prob 0 -m {model}"
    ));
    // The fifth column is the seventh, rounded.
    bed.lines()
        .map(|line| {
            line.split('\t')
                .enumerate()
                .filter(|column| column.0 != 4)
                .map(|column| format!("{} ", column.1))
                .collect::<String>()
        })
        .collect()
}

#[test]
fn models_give_what_they_gave() {
    let folder = folder();
    for model in ["genomes-1", "genomes-2"] {
        assert_close(
            &scan(&folder, &format!("{model}.safetensors")),
            &folder.text(&format!("{model}.txt")),
        );
    }
    for model in ["windows-1", "windows-2"] {
        assert_close(
            &folder.out(&format!(
                "classify dataset-1/test.fa -m {model}.safetensors"
            )),
            &folder.text(&format!("{model}.txt")),
        );
    }
    let card = folder.json("models genomes-1.safetensors");
    assert!(
        card["fitted"] == true
            && card["provenance"]["steps"] == 40
            && card["provenance"]["data"][1]["file"] == "genes.gff3.gz"
    );
}

#[test]
fn checkpoints_resume_to_the_models_that_they_led_to() {
    let folder = folder();
    let [_, notes] = folder.both(&format!(
        "train {EXCERPT} --recipe genomes.toml --resume -o genomes-1"
    ));
    assert!(notes.contains("resuming after step 38"), "{notes}");
    assert_close(&scan(&folder, "genomes-1"), &folder.text("genomes-1.txt"));

    let [_, notes] =
        folder.both("train --dataset dataset-1 --recipe windows.toml --resume -o windows-1");
    assert!(notes.contains("resuming after step 38"), "{notes}");
    assert_close(
        &folder.out("classify dataset-1/test.fa -m windows-1"),
        &folder.text("windows-1.txt"),
    );
}

#[test]
fn a_data_set_and_shards_open_whole() {
    let folder = folder();
    let dataset = Dataset::load(&folder.path("dataset-1")).unwrap();
    let part = Dataset::load_part(&folder.path("dataset-1"), Part::Test).unwrap();
    assert!(part.test == dataset.test && part.train.is_empty());
    assert_eq!(
        [
            dataset.train.len(),
            dataset.test.len(),
            dataset.genomic.unwrap().len()
        ],
        [24, 6, 40]
    );
    assert_eq!(folder.out("merge scan-1.shard"), folder.text("scan-1.txt"));
    assert_eq!(
        folder.out("merge variants-1.shard"),
        folder.text("variants-1.txt")
    );
}

#[test]
fn a_newer_version_says_to_upgrade() {
    let folder = folder();
    std::fs::rename(
        folder.path("windows-1.checkpoint"),
        folder.path("result.checkpoint"),
    )
    .unwrap();
    for (file, field, command) in [
        (
            "genomes-1.safetensors",
            r#"\"format\":"#,
            "scan genome.fa.gz -m genomes-1.safetensors",
        ),
        (
            "result.checkpoint",
            r#"\"format\":"#,
            "train --dataset dataset-1 --recipe windows.toml --resume",
        ),
        (
            "dataset-1/manifest.json",
            r#""version": "#,
            "train --dataset dataset-1",
        ),
        ("scan-1.shard", "#snurp-shard\t", "merge scan-1.shard"),
    ] {
        let mut bytes = std::fs::read(folder.path(file)).unwrap();
        let version = bytes
            .windows(field.len())
            .position(|part| part == field.as_bytes())
            .unwrap()
            + field.len();
        bytes[version] = b'9';
        folder.write(file, bytes);
        folder.refuses(command, &[file, "upgrade snurp"]);
    }
}
