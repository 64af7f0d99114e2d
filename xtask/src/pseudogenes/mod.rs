//! Human pseudo-genes, stitched from Deep Splicer's windows around splice sites.
//!
//! The windows give the 200 bases on each side of every site of a transcript, and their names give
//! the lengths between. A pseudo-gene keeps that sequence, closes up the unknown middles of long
//! exons in frame, and fills those of long introns from the human training introns.
//!
//! Each gene is one contig, on the forward strand. It ends 200 bases beyond its outer sites,
//! wherever the real transcript does, so train with `sense_only` and `unlabelled_ends = 100`.
//! Sites are far denser than in a genome, so never calibrate on it.

mod filler;
mod gene;
mod windows;

use std::fmt;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand_pcg::Pcg64;
use snurp_seqio::{AnnotatedGenome, Output, Regions};

use filler::Filler;
use gene::Gene;

/// The folders that recipes may name, each with the length that longer introns are cut to.
pub const SETS: [(&str, usize); 2] = [("pseudogenes", 2400), ("pseudogenes-long", 12_000)];

const SEED: u64 = 1;

/// What [`build`] wrote.
#[derive(Default)]
pub struct Summary {
    genes: usize,
    introns: usize,
    bases: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Summary {
            genes,
            introns,
            bases,
        } = self;
        write!(f, "{genes} pseudo-genes, {introns} introns, {bases} bases")
    }
}

/// Writes `genome.fa` and `genes.bed` to the folder `out`; always the same for the same `data`.
pub fn build(data: &Path, out: &Path, longest_intron: usize) -> Result<Summary> {
    let chains = windows::read_chains(&data.join("windows/deep-splicer-human"))?;
    let human = data.join("genomes/human");
    let genome = AnnotatedGenome::read(&human.join("genome.fa.gz"), &human.join("genes.bed.gz"))?;
    let filler = Filler::new(&genome, &Regions::read(&human.join("train.bed"))?)?;

    std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let mut fasta = Output::create(Some(&out.join("genome.fa")))?;
    let mut bed = Output::create(Some(&out.join("genes.bed")))?;
    let mut rng = Pcg64::seed_from_u64(SEED);
    let mut summary = Summary::default();
    for chain in &chains {
        let gene = Gene::stitch(&chain.introns, longest_intron, |gc, len| {
            filler.draw(&mut rng, gc, len)
        });
        fasta.write_all(gene.to_fasta(&chain.name).as_bytes())?;
        bed.write_all(gene.to_bed(&chain.name).as_bytes())?;
        summary.genes += 1;
        summary.introns += chain.introns.len();
        summary.bases += gene.codes.len();
    }
    fasta.finish()?;
    bed.finish()?;
    Ok(summary)
}
