use std::process::Command;

use crate::{EXCERPT, Folder, root};

#[test]
fn the_readme_shows_what_its_scan_prints() {
    let (readme, sites) = (
        std::fs::read_to_string(root().join("README.md")).unwrap(),
        Folder::new().out("scan genome.fa.gz"),
    );
    let columns = |line: &str| {
        line.split_whitespace()
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let shown: Vec<_> = readme
        .lines()
        .filter(|line| line.starts_with("Chr1_excerpt"))
        .map(columns)
        .collect();
    assert!(!shown.is_empty());
    for (shown, found) in shown.iter().zip(sites.lines().map(columns)) {
        let [left, right] = [shown, &found].map(|row| row[6].parse::<f32>().unwrap());
        assert!(
            shown[..4] == found[..4] && (left - right).abs() < 1e-4,
            "{shown:?} {found:?}"
        );
    }
}

#[test]
fn threads_pipes_and_the_way_a_file_was_saved_change_no_byte() {
    let folder = Folder::new();
    let (expected, text) = (
        folder.out("scan genome.fa.gz --min-prob 0.001"),
        folder.text("genome.fa.gz"),
    );
    assert!(
        expected.lines().count() > 1000
            && expected.lines().all(|line| line.split('\t').count() == 8)
    );
    let (header, bases) = text.split_once('\n').unwrap();
    folder.write(
        "saved.fa",
        format!(
            "\u{feff}{header}\r\n\r\n{}",
            bases
                .to_lowercase()
                .replace('t', "u")
                .replace('\n', "\r\n")
                .trim_end()
        ),
    );
    assert!(folder.out("scan saved.fa --min-prob 0.001 --threads 3") == expected);
    assert!(
        folder
            .run("scan - --min-prob 0.001 --threads 1", &text)
            .stdout
            == expected.as_bytes()
    );

    folder.write("regions.bed", "Chr1_excerpt\t50000\t90000\n");
    let inside = expected.lines().filter(|line| {
        (50_000..90_000).contains(&line.split('\t').nth(1).unwrap().parse::<u64>().unwrap())
    });
    assert!(
        folder
            .out("scan genome.fa.gz --min-prob 0.001 --regions regions.bed")
            .lines()
            .eq(inside)
    );
}

#[test]
fn a_model_and_its_calls_get_the_same_measures() {
    let folder = Folder::new();
    folder.out("scan genome.fa.gz --min-prob 0.001 -o calls.bed");
    let [model, calls] =
        ["", "--calls calls.bed"].map(|flags| folder.json(&format!("evaluate {EXCERPT} {flags}")));
    for (scope, measure) in [
        ("in_gene", "top_k"),
        ("in_gene", "pr_auc"),
        ("genome", "top_k"),
        ("genome", "pr_auc"),
    ] {
        let [left, right] = [&model, &calls].map(|found| found[scope][measure].as_f64().unwrap());
        assert!(
            left > 0.7 && (left - right).abs() < 1e-4,
            "{scope} {measure}: {left} {right}"
        );
    }
    assert!(
        folder
            .out(&format!("evaluate {EXCERPT}"))
            .contains("\nintrons ")
    );
}

#[test]
fn a_trained_model_is_described_and_scans() {
    let folder = Folder::new();
    let [_, log] = folder.both(&format!(
        "train {EXCERPT} --steps 40 --seed 2 -o mine.safetensors"
    ));
    assert!(
        log.contains("held out for validation")
            && !folder.path("mine.safetensors.checkpoint").exists(),
        "{log}"
    );
    let card = folder.json("models mine.safetensors");
    assert_eq!(
        [
            &card["parameters"],
            &card["provenance"]["steps"],
            &card["provenance"]["seed"]
        ],
        [62_260, 40, 2]
    );
    assert!(
        folder
            .out("scan genome.fa.gz --model mine.safetensors")
            .contains("\tdonor\t")
    );
    assert_eq!(folder.json("models dranetsplicer")["parameters"], 2_657_192);
}

#[test]
fn a_built_in_genome_model_states_its_data_accuracy_limits_and_licence() {
    let (folder, models) = (Folder::new(), snurp::built_in());
    for model in models
        .iter()
        .filter(|model| model.load().unwrap().card.window.is_none())
    {
        let text = folder.out(&format!("models {}", model.name));
        for wanted in [
            "\ntrained on ",
            "\ntest ",
            ", precision 0.",
            ", recall 0.",
            "\nthreshold ",
            "\nlimits ",
            "MIT OR Apache-2.0",
        ] {
            assert!(text.contains(wanted), "{wanted:?} in {text}");
        }
    }
}

#[test]
fn a_model_file_with_a_built_in_name_is_never_passed_over() {
    let folder = Folder::new();
    let scan = |model: &str| folder.out(&format!("scan genome.fa.gz --model {model}"));
    let [plant, eukaryote] = ["plant", "eukaryote"].map(scan);
    assert_ne!(plant, eukaryote);

    folder.write("plant", "not a model\n");
    assert_eq!(scan("plant"), plant);
    folder.write("plant", snurp::built_in()[0].bytes);
    folder.refuses("scan genome.fa.gz --model plant", &["both", "./plant"]);
    assert_eq!(scan("./plant"), eukaryote);
}

#[test]
fn exons_are_valid_gff3_in_every_mode() {
    let folder = Folder::new();
    folder.write(
        "odd.fa",
        folder
            .text("genome.fa.gz")
            .replacen("Chr1_excerpt", "a;b=<c>%", 1),
    );
    folder.write(
        "regions.bed",
        "Chr1_excerpt\t0\t40\nChr1_excerpt\t50000\t90000\n",
    );
    for flags in [
        "odd.fa",
        "genome.fa.gz --orfs",
        "genome.fa.gz --regions regions.bed",
        "genome.fa.gz --strand - --max-intron 200",
    ] {
        folder.out(&format!("exons {flags} -o parts.gff3"));
        let text = folder.text("parts.gff3");
        assert!(
            text.starts_with("##gff-version 3\n")
                && text.contains("\tintron\t")
                && text.contains("\texon\t"),
            "{flags}"
        );
        match Command::new("gt")
            .args(["gff3validator", "-typecheck", "so"])
            .arg(folder.path("parts.gff3"))
            .output()
        {
            Ok(output) => assert!(
                output.status.success(),
                "{flags}: {}",
                String::from_utf8_lossy(&output.stderr)
            ),
            Err(_) => eprintln!("skipped: GenomeTools is not installed"),
        }
    }
}
