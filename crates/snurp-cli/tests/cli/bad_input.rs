use crate::{EXCERPT, Folder};

#[test]
fn a_bad_genome_gets_one_line_and_leaves_no_file() {
    let folder = Folder::new();
    let gzip = std::fs::read(folder.path("genome.fa.gz")).unwrap();
    folder.write("cut.fa.gz", &gzip[..gzip.len() / 2]);
    folder.write("empty.fa", "");
    folder.write("protein.fa", ">p\nMKVLEEQFPILLSW\n");
    folder.write("reads.fq", "@r\nACGT\n+\nIIII\n");
    folder.write("twice.fa", ">a\nACGT\n>a\nACGT\n");
    let cases = [
        ("missing.fa", "missing.fa"),
        ("cut.fa.gz", "cut off"),
        ("empty.fa", "empty"),
        ("protein.fa", "protein.fa:2"),
        ("reads.fq", "FASTQ"),
        ("twice.fa", "twice.fa:3"),
        ("genes.gff3.gz", "GFF"),
    ];
    for (file, cause) in cases {
        for command in [
            "scan",
            "exons",
            "evaluate --annotation genes.gff3.gz --genome",
            "train --annotation genes.gff3.gz --genome",
        ] {
            folder.refuses(&format!("{command} {file}"), &[file, cause]);
        }
    }
}

#[test]
fn an_annotation_of_other_contigs_shows_names_from_both_files() {
    let folder = Folder::new();
    folder.write(
        "other.gff3",
        folder
            .text("genes.gff3.gz")
            .replace("Chr1_excerpt", "scaffold_9"),
    );
    for command in ["evaluate", "train", "dataset --protocol bilstm-gru"] {
        folder.refuses(
            &format!("{command} --genome genome.fa.gz --annotation other.gff3"),
            &["other.gff3", "scaffold_9", "Chr1_excerpt"],
        );
    }
}

#[test]
fn bad_models_and_settings_name_the_remedy() {
    let folder = Folder::new();
    folder.write(
        "cut.safetensors",
        &snurp::Model::open("eukaryote").unwrap().to_bytes().unwrap()[..100_000],
    );
    folder.refuses(
        "scan genome.fa.gz --model cut.safetensors",
        &["cut.safetensors", "cut off"],
    );
    folder.refuses(
        "scan genome.fa.gz --model eukaryot",
        &["eukaryot:", "eukaryote"],
    );
    folder.refuses(
        "scan genome.fa.gz --model dranetsplicer",
        &["snurp train --arch dranetsplicer"],
    );
    folder.refuses("scan genome.fa.gz --all-positions", &["window model"]);
    folder.refuses(
        "exons genome.fa.gz --min-intron 500 --max-intron 100",
        &["widen"],
    );
    folder.refuses(
        &format!("train {EXCERPT} --arch dranetsplicer"),
        &["snurp dataset"],
    );
    folder.refuses(&format!("train {EXCERPT} --steps 0"), &["above zero"]);
    folder.refuses(
        &format!("dataset {EXCERPT} --protocol dranetsplicer"),
        &["--kind donor"],
    );
    folder.refuses(
        &format!("dataset {EXCERPT} --protocol bilstm-gru --flank 200"),
        &["--flank", "deep-splicer"],
    );
    folder.refuses("train --dataset nowhere", &["nowhere"]);
    if !cfg!(feature = "cuda") {
        folder.refuses("scan genome.fa.gz --device cuda", &["--features cuda"]);
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    let before = folder.text("genome.fa.gz");
    assert!(
        !folder
            .run("scan genome.fa.gz -o ./genome.fa.gz", "")
            .status
            .success()
    );
    assert!(folder.text("genome.fa.gz") == before);
}
