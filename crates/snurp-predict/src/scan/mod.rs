//! Scanning contigs on both strands, with one model or the mean of several.
//!
//! Each strand is cut into tiles from its own 5' end, and each tile is scored with context from
//! beyond its edges. So the calls never depend on threads or regions, and a reverse-complemented
//! contig gives exactly mirrored ones. Work runs on the current rayon pool.

mod files;
mod pipeline;
pub(crate) mod selection;
mod tile;

use std::borrow::Borrow;
use std::path::Path;

use serde::Serialize;
use snurp_core::Device;
use snurp_models::{Model, Positions, Scorer};
use snurp_seqio::{Call, Contig, FastaReader, Regions, Sequence, SiteKind, StrandFilter};

pub use self::files::{contig_lengths, index_advice};
use self::selection::Selection;
use crate::{Error, Result};

/// What to scan for. The default is both strands, everywhere, at the model's own threshold.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScanOptions<'a> {
    /// The lowest probability to report, in place of the model's threshold.
    pub min_probability: Option<f32>,
    /// The strands to scan.
    pub strands: StrandFilter,
    /// Reports only sites whose two edge bases start in these regions.
    pub regions: Option<&'a Regions>,
    /// Candidates, or every position.
    pub positions: Positions,
}

/// The next calls of a scan.
#[derive(Clone, Copy, Debug)]
pub struct Found<'a> {
    /// The contig that they lie on.
    pub contig: &'a Contig,
    /// The calls, by position, then strand, then kind. There may be none.
    pub calls: &'a [Call],
    /// Whether these are the contig's last.
    pub ends_contig: bool,
    /// Bases scanned so far, over all contigs.
    pub bases: u64,
}

/// What a finished scan covered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Contigs read.
    pub contigs: u64,
    /// Bases scanned, each counted once however many strands were.
    pub bases: u64,
    /// Calls, by [`SiteKind::index`].
    pub calls: [u64; 2],
    /// Things that a user should know, a line each.
    pub notes: Vec<String>,
}

/// One or more models, ready to scan. Threads may share one.
pub struct Scanner {
    scorers: Vec<Scorer>,
    checksums: String,
}

impl Scanner {
    /// A site's probability is the mean over the models that score its kind.
    pub fn new(models: &[Model], device: Device) -> Result<Self> {
        let mut scorers: Vec<_> = models
            .iter()
            .map(|model| Scorer::new(model, device))
            .collect::<snurp_models::Result<_>>()?;
        let (first, others) = scorers
            .split_first_mut()
            .ok_or_else(|| Error::Request("a scan needs at least one model".into()))?;
        others
            .iter_mut()
            .for_each(|other| other.share_memory(first));
        Ok(Self {
            scorers,
            checksums: Vec::from_iter(models.iter().map(Model::checksum)).join("+"),
        })
    }

    /// A scanner on the CPU for one built-in model or model file.
    pub fn open(model: impl AsRef<Path>) -> Result<Self> {
        Self::new(&[Model::open(model)?], Device::Cpu)
    }

    /// The sites on both strands of a DNA sequence, at the model's own threshold.
    pub fn scan(&self, dna: &[u8]) -> Result<Vec<Call>> {
        self.scan_sequence(Sequence::from_ascii(dna)?, &ScanOptions::default())
    }

    /// The models.
    pub fn scorers(&self) -> &[Scorer] {
        &self.scorers
    }

    /// The SHA-256 of each model's weights, joined by `+`.
    pub fn checksums(&self) -> &str {
        &self.checksums
    }

    /// The share of true sites among candidates: the mean of what the models record. One that
    /// records none counts as 0.3%, which is what the default model's genomes have.
    pub fn site_share(&self) -> f32 {
        let shares = self.scorers.iter().map(|scorer| {
            scorer
                .card()
                .site_share
                .filter(|&share| share > 0.0)
                .unwrap_or(0.003)
        });
        shares.sum::<f32>() / self.scorers.len() as f32
    }

    /// The default threshold for a kind: the mean of those of the models that score it, if any do.
    pub fn threshold(&self, kind: SiteKind) -> Option<f32> {
        let total: f32 = self
            .scoring(kind)
            .map(|scorer| scorer.card().threshold)
            .sum();
        self.scoring(kind)
            .next()
            .map(|_| total / self.scoring(kind).count() as f32)
    }

    /// Streams a FASTA file, and hands `sink` the calls in the file's order. Memory holds one long
    /// contig at two bits a base, and a few tiles for each thread.
    pub fn scan_fasta(
        &self,
        fasta: FastaReader,
        options: &ScanOptions,
        sink: impl FnMut(Found) -> Result<()>,
    ) -> Result<Summary> {
        self.scan_all(fasta, FastaReader::read_ahead, options, sink)
    }

    /// As [`Scanner::scan_fasta`], for contigs in memory.
    pub fn scan_contigs<C: Borrow<Contig> + Send + Sync>(
        &self,
        contigs: impl IntoIterator<Item = C>,
        options: &ScanOptions,
        sink: impl FnMut(Found) -> Result<()>,
    ) -> Result<Summary> {
        self.scan_all(contigs.into_iter().map(Ok), |_, _| {}, options, sink)
    }

    fn scan_all<C: Borrow<Contig> + Send + Sync, I: Iterator<Item = snurp_seqio::Result<C>>>(
        &self,
        contigs: I,
        read_ahead: impl Fn(&mut I, u64),
        options: &ScanOptions,
        sink: impl FnMut(Found) -> Result<()>,
    ) -> Result<Summary> {
        let mut selection = Selection::new(options.regions, 0..u64::MAX);
        let next = |contigs: &mut I| Some(contigs.next()?.map(|contig| selection.of(contig)));
        let summary = pipeline::run(self, contigs, next, read_ahead, options, sink)?;
        Ok(Summary {
            notes: selection.finish()?,
            ..summary
        })
    }

    /// The calls on one sequence, which regions know as `sequence`.
    pub fn scan_sequence(&self, sequence: Sequence, options: &ScanOptions) -> Result<Vec<Call>> {
        let mut calls = Vec::new();
        self.scan_contigs(
            [Contig {
                name: "sequence".into(),
                sequence,
            }],
            options,
            |found| {
                calls.extend_from_slice(found.calls);
                Ok(())
            },
        )?;
        Ok(calls)
    }

    pub(crate) fn scoring(&self, kind: SiteKind) -> impl Iterator<Item = &Scorer> {
        self.scorers
            .iter()
            .filter(move |scorer| scorer.card().kinds().contains(&kind))
    }
}
