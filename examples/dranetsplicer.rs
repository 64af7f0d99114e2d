//! DRANetSplicer (Liu et al. 2024) in brief: its donor data set, its recipe and its measures.
//!
//! `cargo run --release --example dranetsplicer [-- GENOME.fa GENES.gff3]`

use snurp::datasets::windows::{Dataset, GenomeSource, Part, Protocol};
use snurp::models::Architecture;
use snurp::train::{Length, Run, windows};
use snurp::{Device, Scanner, SiteKind};

fn main() -> anyhow::Result<()> {
    let genome = snurp_examples::genome()?;

    // 402 bases around each forward-strand donor, and around as many other GTs.
    let dataset = Dataset::builder(Protocol::Dranetsplicer {
        kind: Some(SiteKind::Donor),
    })
    .genome(GenomeSource::new("genome", &genome))
    .max_windows(6000)
    .build()?;

    // The paper's recipe, cut short. Its schedule shrinks with the run.
    let mut run = Run::new(Architecture::named("dranetsplicer")?);
    run.recipe.length = Length::Steps(200);
    let model = windows::train(&run, &dataset, &mut snurp_examples::progress)?;

    let scanner = Scanner::new(&[model], Device::Cpu)?;
    println!("{}", windows::measure(&scanner, &dataset, Part::Test)?);
    Ok(())
}
