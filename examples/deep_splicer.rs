//! Deep Splicer (Fernandez-Castillo et al. 2022) in brief: its data set, its recipe, its measures
//! on windows, and those on whole genes.
//!
//! `cargo run --release --example deep_splicer [-- GENOME.fa GENES.gff3]`

use anyhow::Context;
use snurp::datasets::tiles::{whole, without};
use snurp::datasets::windows::{Dataset, GenomeSource, Part, Protocol, Split};
use snurp::models::Architecture;
use snurp::predict::GeneMeasures;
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
    let others = without(&whole(genome.genome()), &held_out);

    // 401 bases around each donor and acceptor, and the authors' mix of decoys, split at random.
    let protocol = Protocol::DEEP_SPLICER;
    let dataset = Dataset::builder(protocol)
        .genome(GenomeSource::new("genome", &genome).regions(Part::Train, &others))
        .split(Split::Random(protocol.shares()))
        .max_windows(40_000)
        .build()?;

    let mut run = Run::new(Architecture::named("deep-splicer")?);
    run.recipe.length = Length::Steps(2000);
    let model = windows::train(&run, &dataset, &mut snurp_examples::progress)?;

    let scanner = Scanner::new(&[model], Device::Cpu)?;
    println!("{}\n", windows::measure(&scanner, &dataset, Part::Test)?);

    // Every position of the gene and of 5,000 bases on either side, called by its likeliest class.
    println!(
        "{}",
        GeneMeasures::table(&scanner.evaluate_genes(&genome, Some(&held_out))?)
    );
    Ok(())
}
