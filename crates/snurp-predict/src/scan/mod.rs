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
use snurp_seqio::{Call, Contig, FastaReader, Genome, Regions, Sequence, SiteKind, StrandFilter};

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

/// Hears the bases scanned so far, and how many there will be if that can be told.
type Progress = dyn Fn(u64, Option<u64>) + Send + Sync;

/// One or more models, ready to scan. Threads may share one.
///
/// ```
/// let scanner = snurp_predict::Scanner::open("eukaryote")?;
/// let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
/// assert!(pool.install(|| scanner.scan(b"AAAAAAAAAA"))?.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scanner {
    progress: Box<Progress>,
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
            progress: Box::new(|_, _| {}),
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

    /// Has every later scan tell `listener` the bases scanned so far, and how many there will be.
    /// That is a forecast for a file without an index, and unknown for a pipe.
    pub fn on_progress(&mut self, listener: impl Fn(u64, Option<u64>) + Send + Sync + 'static) {
        self.progress = Box::new(listener);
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

    /// The lowest probability that a scan with these options reports, by [`SiteKind::index`].
    pub fn lowest_reported(&self, options: &ScanOptions) -> [f32; 2] {
        SiteKind::ALL.map(|kind| {
            options
                .min_probability
                .or(self.threshold(kind))
                .unwrap_or(0.0)
        })
    }

    /// Streams a FASTA file, and hands `sink` the calls in the file's order. Memory holds one long
    /// contig at two bits a base, and a few tiles for each thread.
    pub fn scan_fasta(
        &self,
        fasta: FastaReader,
        options: &ScanOptions,
        sink: impl FnMut(Found) -> Result<()>,
    ) -> Result<Summary> {
        let gauge = fasta.gauge();
        self.scan_all(
            fasta,
            FastaReader::read_ahead,
            &|| gauge.expected(),
            options,
            sink,
        )
    }

    /// As [`Scanner::scan_fasta`], for contigs in memory.
    pub fn scan_contigs<C: Borrow<Contig> + Send + Sync>(
        &self,
        contigs: impl IntoIterator<Item = C>,
        options: &ScanOptions,
        sink: impl FnMut(Found) -> Result<()>,
    ) -> Result<Summary> {
        self.scan_all(
            contigs.into_iter().map(Ok),
            |_, _| {},
            &|| None,
            options,
            sink,
        )
    }

    /// The same for a genome in memory. `sink` gets the calls with their contig's number.
    pub fn scan_genome(
        &self,
        genome: &Genome,
        options: &ScanOptions,
        mut sink: impl FnMut(usize, &[Call]),
    ) -> Result<Summary> {
        let (contigs, bases) = (genome.contigs().iter().map(Ok), genome.bases());
        self.scan_all(
            contigs,
            |_, _| {},
            &|| Some(bases),
            options,
            |found| {
                genome
                    .find(&found.contig.name)
                    .inspect(|&contig| sink(contig, found.calls));
                Ok(())
            },
        )
    }

    fn scan_all<C: Borrow<Contig> + Send + Sync, I: Iterator<Item = snurp_seqio::Result<C>>>(
        &self,
        contigs: I,
        read_ahead: impl Fn(&mut I, u64),
        expected: &dyn Fn() -> Option<u64>,
        options: &ScanOptions,
        sink: impl FnMut(Found) -> Result<()>,
    ) -> Result<Summary> {
        let mut selection = Selection::whole(options.regions);
        let in_regions = options.regions.map(Regions::bases);
        let expected = || in_regions.or_else(expected);
        let next = |contigs: &mut I| Some(contigs.next()?.map(|contig| selection.of(contig)));
        let summary = pipeline::run(self, contigs, next, read_ahead, &expected, options, sink)?;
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
