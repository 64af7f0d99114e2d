use std::process::Command;

use crate::{Folder, root};

/// The excerpt as several contigs, two of which have one name under two conventions.
fn folder() -> Folder {
    let folder = Folder::new();
    let bases: String = folder.text("genome.fa.gz").lines().skip(1).collect();
    let contigs = [
        ("chr1", 0..90_000),
        ("empty", 0..0),
        ("one", 0..1),
        ("1", 90_000..91_000),
        ("chr2", 91_000..200_000),
    ];
    folder.write(
        "many.fa",
        contigs
            .map(|(name, part)| format!(">{name}\n{}\n", &bases[part]))
            .concat(),
    );
    folder
}

/// Runs the shards, and gives their names, last first.
fn shards(folder: &Folder, command: &str, count: usize) -> String {
    let run = |number| {
        folder.out(&format!(
            "{command} --shard {number}/{count} -o {number}.shard"
        )) + &format!("{number}.shard ")
    };
    (1..=count).rev().map(run).collect()
}

#[test]
fn merged_scans_equal_the_single_run_in_every_format() {
    let folder = folder();
    for (format, file) in [
        ("bed", "bed"),
        ("spsc", "spsc"),
        ("hints", "hints"),
        ("gff3", "gff3"),
        ("bedgraph", "donor.minus.bedgraph"),
        ("bigwig", "acceptor.plus.bigwig"),
    ] {
        let [_, summary] = folder.both(&format!("scan many.fa -o whole.{format}"));
        let [_, merged] = folder.both(&format!(
            "merge {} -o merged.{format}",
            shards(&folder, &format!("scan many.fa --format {format}"), 3)
        ));
        let [whole, joined] = ["whole", "merged"]
            .map(|name| std::fs::read(folder.path(&format!("{name}.{file}"))).unwrap());
        assert!(whole.len() > 1000 && whole == joined, "{format}");
        assert!(
            summary.starts_with(merged.trim()) && merged.contains(" GT, "),
            "{summary} {merged}"
        );
    }
}

#[test]
fn shards_split_regions_evenly_with_an_index_or_without() {
    let folder = Folder::new();
    folder.index();
    folder.write(
        "a.bed",
        "Chr1_excerpt\t4000\t4030\nChr1_excerpt\t200000\t200040\n",
    );
    let expected = folder.out("scan genome.fa.gz --regions a.bed --min-prob 0");
    assert!(expected.lines().count() > 10);
    for genome in ["genome.fa", "genome.fa.gz"] {
        let command = format!("scan {genome} --regions a.bed --min-prob 0");
        assert_eq!(folder.out(&command), expected);
        assert_eq!(
            folder.out(&format!("merge {}", shards(&folder, &command, 7))),
            expected
        );
        assert!(folder.both(&format!("{command} --shard 3/7"))[1].contains(" in 10 bases"));
    }
}

#[test]
fn merged_variants_equal_the_single_run_even_with_more_shards_than_records() {
    let folder = Folder::new();
    folder.write("a.bed", "Chr1_excerpt\t4024\t4026\n");
    folder.out("variants --all-snvs a.bed -R genome.fa.gz -o a.vcf");
    for (source, count) in [("a.vcf", 4), ("a.vcf", 8), ("--all-snvs a.bed", 3)] {
        let command = format!("variants {source} -R genome.fa.gz");
        assert_eq!(
            folder.out(&format!("merge {}", shards(&folder, &command, count))),
            folder.text("a.vcf")
        );
    }
}

#[test]
fn merge_refuses_all_but_one_whole_run() {
    let folder = folder();
    shards(&folder, "scan many.fa", 3);
    folder.refuses("merge 1.shard 3.shard", &["missing", "2/3"]);
    folder.refuses(
        "merge 1.shard 2.shard 2.shard 3.shard",
        &["2/3 is repeated"],
    );
    folder.refuses("merge many.fa", &["not a shard"]);
    let text = folder.text("2.shard");
    for damaged in [
        &text[..text.len() / 2],
        &text[..text.find("#snurp-end").unwrap()],
        &text.replacen("donor", "acceptor", 1),
        &text.repeat(2),
    ] {
        folder.write("x.shard", damaged);
        folder.refuses("merge 1.shard x.shard 3.shard", &["x.shard", "cut off"]);
    }
    folder.write("edited.fa", folder.text("many.fa").replacen("GT", "GA", 1));
    for (flags, cause) in [
        ("edited.fa --shard 2/3", "input"),
        ("many.fa -m eukaryote -m eukaryote --shard 2/3", "model"),
        ("many.fa --shard 2/4", "number of shards"),
        ("many.fa --strand + --shard 2/3", "setting"),
    ] {
        folder.out(&format!("scan {flags} -o x.shard"));
        folder.refuses("merge 1.shard x.shard 3.shard", &["x.shard", cause]);
    }
    folder.refuses("scan - --shard 1/2", &["pipe"]);
    folder.refuses("variants - -R many.fa --shard 1/2", &["pipe"]);
}

#[test]
fn bigwig_with_too_many_contigs_is_refused() {
    let folder = Folder::new();
    folder.write(
        "a.fa",
        String::from_iter((0..65_536).map(|number| format!(">{number}\nACGT\n"))),
    );
    folder.refuses("scan a.fa --format bigwig", &["65,535 contigs", "bedgraph"]);
}

#[cfg(unix)]
#[test]
fn the_workflow_finishes_after_a_job_is_killed() {
    use std::os::unix::fs::PermissionsExt;

    if Command::new("snakemake").arg("--version").output().is_err() {
        return eprintln!("skipped: snakemake is not installed");
    }
    let folder = folder();
    std::fs::copy(folder.path("many.fa"), folder.path("it's $HOME.fa")).unwrap();
    folder.write(
        "flaky",
        format!(
            "#!/bin/sh\nmkdir killed 2> /dev/null && kill -9 $$\nexec '{}' \"$@\"\n",
            env!("CARGO_BIN_EXE_snurp")
        ),
    );
    std::fs::set_permissions(folder.path("flaky"), PermissionsExt::from_mode(0o755)).unwrap();
    folder.write("config.yaml", "genomes:\n  a: it's $HOME.fa\n  b: genome.fa.gz\nshards: 2\nsnurp: ./flaky\nformat: bedgraph\n");
    let mut snakemake = Command::new("snakemake");
    snakemake
        .current_dir(folder.path(""))
        .args(["--cores", "2", "--configfile", "config.yaml", "--snakefile"])
        .arg(root().join("workflow/Snakefile"));
    let output = snakemake.output().unwrap();
    assert!(
        output.status.success() && folder.path("killed").exists(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    for (name, genome) in [("a", "many.fa"), ("b", "genome.fa.gz")] {
        folder.out(&format!("scan {genome} -o whole.bedgraph"));
        assert_eq!(
            folder.text(&format!("results/{name}.donor.plus.bedgraph")),
            folder.text("whole.donor.plus.bedgraph")
        );
    }
}
