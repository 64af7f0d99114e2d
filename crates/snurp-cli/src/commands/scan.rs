use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use snurp::ScanOptions;
use snurp::models::Positions;
use snurp::seqio::{FastaReader, Regions, StrandFilter, write_call};

use crate::options::{Compute, Destination, Models, probability};
use crate::report::Reporter;

/// Find donor and acceptor sites on both strands
///
/// Writes BED: contig, start and end of the intron's two edge bases, donor or acceptor, a score
/// from 0 to 1000, strand, probability, and the two bases as read on that strand.
#[derive(Args)]
#[command(after_help = "Example:\n  snurp scan genome.fa.gz -o sites.bed")]
pub struct Scan {
    /// FASTA: plain, gzip or bgzip, or - for standard input
    fasta: PathBuf,

    #[command(flatten)]
    models: Models,

    /// The lowest probability to report [default: the model's threshold]
    #[arg(long, value_name = "P", value_parser = probability)]
    min_prob: Option<f32>,

    /// The strands to scan: both, + or -
    #[arg(long, default_value = "both")]
    strand: StrandFilter,

    /// Report only sites in these regions; context still comes from beyond them
    #[arg(long, value_name = "BED")]
    regions: Option<PathBuf>,

    /// Score every base, not only GT, GC and AG; for window models
    #[arg(long)]
    all_positions: bool,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    pub compute: Compute,
}

impl Scan {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let started = Instant::now();
        let mut output = self.destination.create(
            self.models
                .models
                .iter()
                .chain([&self.fasta])
                .chain(&self.regions),
        )?;
        let scanner = self.models.scanner(self.compute.device, reporter)?;
        let regions = self.regions.as_deref().map(Regions::read).transpose()?;
        let options = ScanOptions {
            min_probability: self.min_prob,
            strands: self.strand,
            regions: regions.as_ref(),
            positions: if self.all_positions {
                Positions::All
            } else {
                Positions::Candidates
            },
        };
        let (bar, mut lines) = (
            reporter.progress("{spinner} {human_pos} bases in {elapsed}"),
            Vec::new(),
        );
        let summary = scanner.scan_fasta(FastaReader::open(&self.fasta)?, &options, |found| {
            bar.set_position(found.bases);
            for calls in found.calls.chunks(1024) {
                lines.clear();
                calls
                    .iter()
                    .for_each(|call| write_call(&mut lines, &found.contig.name, call));
                output.write_all(&lines)?;
            }
            Ok(())
        })?;
        drop(bar);
        output.finish()?;
        reporter.notes(&summary.notes);
        let ([donors, acceptors], bases) =
            (summary.calls.map(HumanCount), HumanCount(summary.bases));
        reporter.note(format!(
            "{donors} donors and {acceptors} acceptors in {bases} bases ({:.2} s)",
            started.elapsed().as_secs_f64()
        ));
        Ok(())
    }
}
