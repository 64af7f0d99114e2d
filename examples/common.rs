//! What the papers' examples share: where their genome comes from, and how they show progress.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use snurp::seqio::AnnotatedGenome;
use snurp::train::Event;

/// The manual's programs are tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

/// Training is faster with an allocator that keeps large buffers.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The genome and the annotation named on the command line, or else the bundled excerpt.
pub fn genome() -> Result<AnnotatedGenome> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("data");
    let genome = match &std::env::args_os()
        .skip(1)
        .map(PathBuf::from)
        .collect::<Vec<_>>()[..]
    {
        [] => AnnotatedGenome::read(
            &data.join("arabidopsis.fa.gz"),
            &data.join("arabidopsis.gff3.gz"),
        )?,
        [fasta, annotation] => AnnotatedGenome::read(fasta, annotation)?,
        _ => bail!("give a FASTA file and its annotation, or nothing for the bundled excerpt"),
    };
    genome.notes().iter().for_each(|note| eprintln!("{note}"));
    Ok(genome)
}

/// Prints each epoch's figures.
pub fn progress(event: Event) -> ControlFlow<()> {
    match event {
        Event::Validated(record) => eprintln!("{record}"),
        Event::Note(note) => eprintln!("{note}"),
        Event::Step { .. } => {}
    }
    ControlFlow::Continue(())
}
