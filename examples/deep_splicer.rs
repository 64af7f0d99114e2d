//! Deep Splicer (Fernandez-Castillo et al. 2022) in brief: its data set, its recipe, its measures
//! on windows, and those on whole genes.
//!
//! `cargo run --release --example deep_splicer [-- GENOME.fa GENES.gff3]`

use anyhow::Context;
use snurp::datasets::windows::{Dataset, GenomeSource, Part, Protocol};
use snurp::models::Architecture;
use snurp::seqio::Regions;
use snurp::train::{Length, Run, windows};
use snurp::{Device, Scanner};

fn main() -> anyhow::Result<()> {
    let genome = snurp_examples::genome()?;

    // As in the paper, the gene to scan is kept out of the data set: here, the one with the most
    // introns on the first contig.
    let gene = genome
        .transcripts_on(0)
        .iter()
        .max_by_key(|gene| gene.introns().count());
    let (gene, contig) = (
        gene.context("the first contig has no gene")?,
        &genome.genome().contigs()[0],
    );
    let held_out: Regions = [(contig.name.clone(), gene.span())].into_iter().collect();
    let others =
        snurp::datasets::tiles::without(&snurp::datasets::tiles::whole(genome.genome()), &held_out);

    // 401 bases around each donor and acceptor, and the authors' mix of decoys, split at random.
    let protocol = Protocol::DEEP_SPLICER;
    let dataset = Dataset::builder(protocol)
        .genome(GenomeSource::new("genome", &genome).regions(Part::Train, &others))
        .split(snurp::datasets::windows::Split::Random(protocol.shares()))
        .max_windows(40_000)
        .build()?;

    let mut run = Run::new(Architecture::named("deep-splicer")?);
    run.recipe.length = Length::Steps(2000);
    let model = windows::train(&run, &dataset, &mut snurp_examples::progress)?;

    let scanner = Scanner::new(&[model], Device::Cpu)?;
    println!("{}\n", windows::measure(&scanner, &dataset, Part::Test)?);

    // Every position of the gene and of 5,000 bases on either side, called by its likeliest class.
    let percent = |share: Option<f64>| 100.0 * share.unwrap_or(0.0);
    for gene in scanner.evaluate_genes(&genome, Some(&held_out))? {
        for (kind, found) in ["donor", "acceptor"]
            .into_iter()
            .zip([gene.donor, gene.acceptor].into_iter().flatten())
        {
            let [top_k, top_half, false_share] = [
                found.top_k,
                found.top_percent(50),
                found.false_positive_share,
            ]
            .map(percent);
            let (name, sites, calls) = (&gene.transcript, found.sites, found.calls);
            println!(
                "{name}: {sites} {kind}s, {calls} calls; top-k {top_k:.1}%, top-50% {top_half:.1}%, false positives {false_share:.2}%"
            );
        }
    }
    Ok(())
}
