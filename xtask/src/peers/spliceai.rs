//! One SpliceAI-10k network beside its twin.

use anyhow::{Result, ensure};
use serde_json::json;
use snurp::models::{Architecture, Card, Scorer};
use snurp::{Device, Strand};

use super::FORMS;
use super::inputs::{codes, model, write_fasta};
use super::process::Bench;
use super::report::{Agreement, Results, Row, Side};
use crate::measure::best_of;

/// Writes a model with random weights, its twins, and a gene's worth of sequence. Gives the largest
/// difference between our probabilities there and PyTorch's.
pub fn export(bench: &Bench) -> Result<f32> {
    let (model, gene) = (
        model(Card::published(Architecture::named("spliceai")?))?,
        codes(&crate::excerpt()?, Strand::Forward, 0, 5000),
    );
    std::fs::write(bench.path("model"), model.to_bytes()?)?;
    write_fasta(&bench.path("gene.fa"), [gene.clone()])?;
    bench.peer("with_torch", "export_spliceai", job())?;
    let theirs = std::fs::read_to_string(bench.path("theirs.tsv"))?
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<Vec<f32>, _>>()?;
    let track = Scorer::new(&model, bench.device)?.track(&gene, 0..gene.len() + 1)?;
    let ours = track
        .array_windows()
        .flat_map(|[before, after]| [before[1], after[0]])
        .map(|logit| 1.0 / (1.0 + (-logit).exp()));
    let worst = ours
        .zip(&theirs)
        .map(|(ours, theirs)| (ours - theirs).abs())
        .fold(0.0, f32::max);
    ensure!(
        theirs.len() == 2 * gene.len() && worst <= 1e-4,
        "spliceai: probabilities differ by {worst}"
    );
    Ok(worst)
}

pub fn job() -> serde_json::Value {
    json!({ "model": "model", "onnx": FORMS, "windows": "gene.fa", "output": "theirs.tsv" })
}

/// Seconds that ONNX Runtime takes on the gene, from process start.
pub fn peer_start(bench: &Bench) -> Result<f64> {
    Ok(best_of(3, || bench.peer("with_onnx", "scan_file", job()))?.seconds)
}

pub fn measure(bench: &Bench, results: &mut Results) -> Result<()> {
    results.agreements.push(Agreement {
        name: "spliceai",
        outputs: export(bench)?,
        gradients: None,
    });
    let genome = codes(&crate::excerpt()?, Strand::Forward, 0, 300_000)
        .repeat(bench.seconds.ceil() as usize + 1);
    write_fasta(&bench.path("genome.fa"), [genome.clone()])?;
    let scan = |file: &str| {
        bench.ours(
            &format!("scan {file} --model model --all-positions --min-prob 0.999 -o ours.bed"),
            bench.threads,
        )
    };
    let mut row = Row {
        work: "spliceai, bases scanned".into(),
        ours: Side::ours(genome.len(), &scan("genome.fa")?),
        torch: None,
        onnx: None,
    };
    if bench.device == Device::Cpu {
        row.onnx = Some(Side::peer(&bench.peer("with_onnx", "scan", job())?)?);
        results.starts.push((
            "spliceai, 5 kb".into(),
            best_of(5, || scan("gene.fa"))?.seconds,
            peer_start(bench)?,
        ));
    }
    results.rows.push(row);
    Ok(())
}
