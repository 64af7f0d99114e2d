//! Files at the limits and beyond them.

use std::io::{Seek, SeekFrom, Write};
use std::process::Stdio;

use crate::Folder;
use crate::world::gzip;

const VCF: &str = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";

/// Feeds a command gzip that holds `opening` and then `unit` without end. It must stop with `words`.
#[track_caller]
fn stops(folder: &Folder, command: &str, opening: &str, unit: &str, words: &str) {
    let mut child = folder
        .command(command)
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mebibyte) = (
        child.stdin.take().unwrap(),
        gzip(unit.repeat((1 << 20) / unit.len()).as_bytes()),
    );
    input.write_all(&gzip(opening.as_bytes())).unwrap();
    let taken = (0..1000)
        .take_while(|_| input.write_all(&mebibyte).is_ok())
        .count();
    drop(input);
    let message = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        taken < 400 && message.contains(words) && message.len() < 1000,
        "{command}: {taken} MiB: {message}"
    );
}

#[test]
fn a_gzip_bomb_is_refused_at_the_limit() {
    let folder = Folder::world();
    let variants = "variants - -R genome";
    stops(
        &folder,
        "scan -",
        ">",
        "a",
        "standard input:1: the line is longer than 16 MiB",
    );
    stops(
        &folder,
        "scan genome --regions -",
        "1",
        "\t",
        "longer than 16 MiB",
    );
    stops(
        &folder,
        "evaluate -g genome -a -",
        "##gff-version 3\n#",
        "a",
        "standard input:2: the line is longer",
    );
    stops(
        &folder,
        "classify - -m bilstm-gru-cparvum",
        ">a\n",
        "ACGT\n",
        "over 65,536 bases",
    );
    stops(&folder, "train --recipe - -o a", "", "#\n", "over 1 MiB");
    stops(&folder, variants, VCF, "\t.", "longer than 128 MiB");
    stops(
        &folder,
        variants,
        "",
        &format!("##{}\n", "a".repeat(1021)),
        "header is larger than 256 MiB",
    );
}

#[test]
fn long_names_and_lists_are_refused() {
    let folder = Folder::world();
    let (name, list) = ("a".repeat(5000), "A,".repeat(10_000) + "A");
    for (command, content, cause) in [
        (
            "scan big",
            format!(">{name}\nACGT\n"),
            "longer than 4,096 bytes",
        ),
        (
            "variants big -R genome",
            format!("{VCF}1\t9\t.\tC\t{list}\t.\t.\t.\n"),
            "over 10,000 ALT alleles",
        ),
        (
            "evaluate -g genome -a big",
            format!("1\t.\texon\t1\t9\t.\t+\t.\tParent={list}\n"),
            "over 10,000 parents",
        ),
    ] {
        folder.write("big", content);
        folder.refuses(command, &["big:", cause]);
    }
}

#[test]
fn a_model_that_claims_huge_tensors_is_refused() {
    let folder = Folder::new();
    let mut card = serde_json::to_value(snurp::Model::open("eukaryote").unwrap().card).unwrap();
    let huge = serde_json::json!({ "dtype": "F32", "shape": [1u64 << 38], "data_offsets": [0, 1u64 << 40] });
    for (hidden, tensor, cause) in [
        (1u64 << 40, None, "settings give"),
        (1 << 20, None, "is missing"),
        (16, Some(huge), "cut off"),
    ] {
        card["architecture"]["hidden"] = hidden.into();
        let ours = serde_json::json!({ "format": 1, "sha256": "", "card": card });
        let mut header = serde_json::json!({ "__metadata__": { "snurp": ours.to_string() } });
        tensor
            .into_iter()
            .for_each(|tensor| header["local"] = tensor);
        let header = header.to_string();
        folder.write(
            "model",
            [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat(),
        );
        folder.refuses("scan genome.fa.gz -m model", &["model: ", cause]);
    }
}

#[test]
fn a_contig_may_pass_four_gigabases_on_one_line() {
    const SHIFT: u64 = 5_000_000_000;
    const GAP: u64 = 1 << 20;
    let folder = Folder::world();
    // The file is sparse, and its index leads past the hole.
    let (mut file, bases) = (
        std::fs::File::create(folder.path("long.fa")).unwrap(),
        folder.text("genome")[3..].to_owned(),
    );
    file.write_all(b">1\n").unwrap();
    file.seek(SeekFrom::Start(3 + SHIFT - GAP)).unwrap();
    file.write_all(("N".repeat(GAP as usize) + &bases).as_bytes())
        .unwrap();
    let length = SHIFT + bases.trim_end().len() as u64;
    folder.write(
        "long.fa.fai",
        format!("1\t{length}\t3\t{length}\t{}\n", length + 1),
    );
    folder.write("far", format!("1\t{SHIFT}\t{length}\n"));
    let starts = |bed: String, shift: u64| {
        Vec::from_iter(
            bed.lines()
                .map(|line| line.split('\t').nth(1).unwrap().parse::<u64>().unwrap() - shift),
        )
    };
    assert_eq!(
        starts(folder.out("scan long.fa --regions far"), SHIFT),
        starts(folder.text("calls"), 0)
    );

    folder.write(
        "far",
        folder
            .text("changes")
            .replace("4026", &(SHIFT + 4026).to_string()),
    );
    let [far, near] = ["far -R long.fa", "changes -R genome"]
        .map(|files| folder.out(&format!("variants {files}")));
    assert_eq!(far.rsplit('\t').next(), near.rsplit('\t').next());

    let explained = |file: &str, position: u64| {
        folder
            .out(&format!(
                "explain {file} --site 1:{position}:-:donor --flank 3"
            ))
            .replace(&position.to_string(), "")
    };
    assert_eq!(
        explained("long.fa", SHIFT + 4026),
        explained("genome", 4026)
    );
}

#[test]
fn a_data_set_of_the_longest_names_opens_again() {
    let folder = Folder::world();
    folder.write(
        "windows",
        folder
            .text("windows")
            .replace(">w", &format!(">{}", "é".repeat(2046))),
    );
    folder.out("dataset --windows donor=windows --windows other=others -o set");
    let dataset = snurp::datasets::windows::Dataset::load(&folder.path("set")).unwrap();
    assert_eq!(
        dataset.train.len() + dataset.valid.len() + dataset.test.len(),
        40
    );
}
