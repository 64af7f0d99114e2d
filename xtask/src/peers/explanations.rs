//! DeepSHAP beside the `shap` package, and Grad-CAM beside Captum, on the DRANetSplicer in `model`.

use anyhow::{Result, ensure};
use serde_json::json;
use snurp::Strand;
use snurp::seqio::{AnnotatedGenome, base};

use super::inputs::{codes, windows, write_fasta};
use super::process::Bench;
use super::report::{Explained, Results, Side};

const LENGTH: usize = 402;
const OFFSET: usize = 200;

/// A column of numbers, by its place in each line.
fn column(bench: &Bench, file: &str, column: usize) -> Result<Vec<f64>> {
    Ok(std::fs::read_to_string(bench.path(file))?
        .lines()
        .filter_map(|line| line.split('\t').nth(column)?.parse().ok())
        .collect())
}

pub fn measure(bench: &Bench, excerpt: &AnnotatedGenome, results: &mut Results) -> Result<()> {
    let contig = codes(excerpt, Strand::Forward, 0, 100_000);
    let donors: Vec<_> = (OFFSET..contig.len() - LENGTH)
        .filter(|&at| contig[at..at + 2] == [base::G, base::T])
        .collect();
    write_fasta(&bench.path("contig.fa"), [contig.clone()])?;
    write_fasta(&bench.path("references.fa"), windows(excerpt, LENGTH, 100))?;
    let cases = [
        (
            "DeepSHAP, 100 references",
            "deepshap --references references.fa",
            ("with_shap", "explain"),
            [6, 24],
        ),
        ("Grad-CAM", "gradcam", ("with_torch", "gradcam"), [64, 2000]),
    ];
    for (work, method, (program, task), [compared, timed]) in cases {
        write_fasta(
            &bench.path("windows.fa"),
            donors[..compared]
                .iter()
                .map(|at| contig[at - OFFSET..][..LENGTH].to_vec()),
        )?;
        let job = json!({ "model": "model", "windows": "windows.fa", "references": "references.fa", "output": "theirs.tsv" });
        let peer = Side::peer(&bench.peer(program, task, job)?)?;
        let sites: String = donors[..timed]
            .iter()
            .map(|at| format!(" --site 0:{}:+:donor", at + 1))
            .collect();
        let ours = bench.ours(
            &format!("explain contig.fa --model model -o ours.tsv --method {method}{sites}"),
            bench.threads,
        )?;

        let (found, expected) = (
            column(bench, "ours.tsv", 5)?,
            column(bench, "theirs.tsv", 0)?,
        );
        let largest = expected
            .iter()
            .fold(0.0, |largest, score| score.abs().max(largest));
        let difference = found
            .iter()
            .zip(&expected)
            .map(|(found, expected)| (found - expected).abs() / largest)
            .fold(0.0, f64::max);
        let whole = (expected.len(), found.len()) == (compared * LENGTH, timed * LENGTH);
        ensure!(
            whole && largest > 0.0 && difference <= 1e-3,
            "{work}: scores differ by {difference} of the largest, {largest}"
        );
        results.explanations.push(Explained {
            work,
            ours: Side::ours(timed, &ours),
            peer,
            difference,
        });
    }
    Ok(())
}
