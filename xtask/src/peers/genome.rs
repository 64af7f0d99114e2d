//! The built-in model beside one SpliceAI-10k network, and its training beside its own scan.

use std::path::Path;

use anyhow::Result;
use snurp::models::Architecture;
use snurp::seqio::{FastaReader, Genome};
use snurp::train::Recipe;
use snurp::{Device, ScanOptions, Scanner, Strand};

use super::inputs::{codes, write_fasta};
use super::process::Bench;
use super::report::{Results, Row, Scaling, Side};
use super::spliceai;
use crate::measure::best_of;

pub fn measure(bench: &Bench, data: Option<&Path>, results: &mut Results) -> Result<()> {
    let (excerpt, genome) = (crate::excerpt()?, bench.path("genome.fa"));
    let whole = codes(
        &excerpt,
        Strand::Forward,
        0,
        excerpt.genome().bases() as usize,
    );
    match data {
        Some(data) => drop(std::fs::copy(
            data.join("genomes/arabidopsis/genome.fa.gz"),
            &genome,
        )?),
        None => write_fasta(&genome, [whole.repeat(160)])?,
    }
    let bases = Genome::read(&genome)?.bases() as usize;
    let scan = |threads| bench.ours("scan genome.fa -o ours.bed", threads);
    let command = best_of(2, || scan(bench.threads))?;
    let mut row = Row {
        work: "`eukaryote` against SpliceAI-10k, bases scanned".into(),
        ours: Side::ours(bases, &command),
        torch: None,
        onnx: None,
    };
    if bench.device == Device::Cpu {
        spliceai::export(bench)?;
        row.onnx = Some(Side::peer(&bench.peer(
            "with_onnx",
            "scan",
            spliceai::job(),
        )?)?);
        let library = bench.library(|| {
            Ok(Scanner::open(snurp::DEFAULT_MODEL)?
                .scan_fasta(FastaReader::open(&genome)?, &ScanOptions::default(), |_| {
                    Ok(())
                })
                .map(drop)?)
        })?;
        results.scalings.push(Scaling {
            work: "`eukaryote`, scan".into(),
            command: command.seconds,
            library,
            alone: scan(1)?.seconds,
        });

        let ours = best_of(5, || bench.ours("scan gene.fa -o ours.bed", bench.threads))?;
        results.starts.push((
            "`eukaryote` against SpliceAI-10k, 5 kb".into(),
            ours.seconds,
            spliceai::peer_start(bench)?,
        ));
    }

    for (from, to) in crate::excerpt_files()
        .into_iter()
        .zip(["excerpt.fa.gz", "excerpt.gff3.gz"])
    {
        std::fs::copy(from, bench.path(to))?;
    }
    let (steps, recipe) = (
        (150.0 * bench.seconds) as usize,
        Recipe::for_architecture(&Architecture::named("snurpnet")?),
    );
    let train = |steps| {
        bench.ours(&format!("train --genome excerpt.fa.gz --annotation excerpt.gff3.gz --steps {steps} -o trained"), bench.threads)
    };
    results.genome_training = Some((
        Side::timed(bench, [2, steps, recipe.batch * recipe.crop], train)?.rate,
        2.0 * row.ours.rate,
    ));
    results.rows.push(row);
    Ok(())
}
