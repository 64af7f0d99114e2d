//! The BiLSTM-GRU exon predictor (Canatalay and Ucan 2022) in brief: its data set, its recipe, its
//! measures on windows, and its introns and exons beside the annotated ones.
//!
//! `cargo run --release --example bilstm_gru [-- GENOME.fa GENES.gff3]`

use snurp::datasets::tiles::hold_out;
use snurp::datasets::windows::{Dataset, GenomeSource, Part, Protocol, Split};
use snurp::models::Architecture;
use snurp::seqio::{Interval, Regions};
use snurp::train::{Length, Run, windows};
use snurp::{Device, Scanner};

fn main() -> anyhow::Result<()> {
    let genome = snurp_examples::genome()?;
    let (seen, unseen) = hold_out(&genome, None)?;

    // 70 bases around each annotated donor and acceptor, and around as many other positions.
    let protocol = Protocol::BILSTM_GRU;
    let dataset = Dataset::builder(protocol)
        .genome(GenomeSource::new("genome", &genome).regions(Part::Train, &seen))
        .split(Split::Random(protocol.shares()))
        .max_windows(30_000)
        .build()?;

    let mut run = Run::new(Architecture::named("bilstm-gru")?);
    run.recipe.length = Length::Steps(2000);
    let model = windows::train(&run, &dataset, &mut snurp_examples::progress)?;

    let scanner = Scanner::new(&[model], Device::Cpu)?;
    println!("{}\n", windows::measure(&scanner, &dataset, Part::Test)?);

    // The paper's Table 4, on up to 200 kb that the data set left out.
    let spans = unseen
        .iter()
        .flat_map(|(contig, spans)| spans.iter().map(move |span| (contig.to_string(), span)));
    let start = |(contig, span): (String, Interval)| {
        (
            contig,
            Interval::new(span.start, span.end.min(span.start + 50_000)),
        )
    };
    let sample: Regions = spans.map(start).take(4).collect();
    println!("{}", scanner.evaluate(&genome, Some(&sample))?);
    Ok(())
}
