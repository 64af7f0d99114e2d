//! What both sides read: real sequence cut from the bundled excerpt, and weights.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use snurp::datasets::windows::{Class, Dataset, Protocol, Shares, Split, WindowFile};
use snurp::models::{Card, Purpose, WindowSpec};
use snurp::seqio::{AnnotatedGenome, base};
use snurp::{Model, SiteKind, Strand};
use snurp_core::Parity;

use super::process::Bench;

/// `length` codes of a strand of the first contig.
pub fn codes(genome: &AnnotatedGenome, strand: Strand, start: i64, length: usize) -> Vec<u8> {
    let mut codes = vec![0; length];
    genome.genome().contigs()[0]
        .sequence
        .read(strand, start, &mut codes);
    codes
}

/// FASTA with a line to a record.
pub fn write_fasta(path: &Path, records: impl IntoIterator<Item = Vec<u8>>) -> Result<()> {
    let mut file = std::io::BufWriter::new(std::fs::File::create(path)?);
    for (number, codes) in records.into_iter().enumerate() {
        writeln!(file, ">{number}")?;
        file.write_all(
            &codes
                .into_iter()
                .map(base::to_ascii)
                .chain([b'\n'])
                .collect::<Vec<_>>(),
        )?;
    }
    Ok(file.flush()?)
}

/// Windows from all over the excerpt.
pub fn windows(
    genome: &AnnotatedGenome,
    length: usize,
    count: usize,
) -> impl Iterator<Item = Vec<u8>> {
    (0..count as i64)
        .map(move |number| codes(genome, Strand::Forward, number * 7919 % 300_001, length))
}

/// Writes the data set `set`: real sites and other windows, all to train on.
pub fn write_dataset(bench: &Bench, genome: &AnnotatedGenome, spec: &WindowSpec) -> Result<()> {
    let offset = |kind: SiteKind| {
        spec.kinds
            .contains(&kind)
            .then_some(spec.offsets[kind.index()])
    };
    let protocol = Protocol::Files {
        donor_offset: offset(SiteKind::Donor),
        acceptor_offset: offset(SiteKind::Acceptor),
        crop: None,
    };
    let mut builder = Dataset::builder(protocol).split(Split::Random(Shares::new(100, 0, 0)));
    for &kind in &spec.kinds {
        let sites = genome
            .sites_on(0)
            .iter()
            .filter(|site| site.kind == kind)
            .map(|site| {
                let start = site.strand_offset(genome.genome().bases()) as i64
                    - spec.offsets[kind.index()] as i64;
                codes(genome, site.strand, start, spec.length)
            });
        write_fasta(&bench.path(kind.as_str()), sites)?;
        builder = builder.file(WindowFile::new(bench.path(kind.as_str()), kind.into()));
    }
    write_fasta(&bench.path("other"), windows(genome, spec.length, 6000))?;
    Ok(builder
        .file(WindowFile::new(bench.path("other"), Class::Other))
        .build()?
        .save(&bench.path("set"))?)
}

/// A model with random weights.
pub fn model(card: Card) -> Result<Model> {
    let weights = Parity::settled_weights(
        &card.network(Purpose::Train)?,
        &card.random_inputs(if card.window.is_some() { 16 } else { 2 }, 0),
        1,
    )?;
    Ok(Model::with_weights(card, weights)?)
}
