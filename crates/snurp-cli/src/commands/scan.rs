use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use snurp::models::Positions;
use snurp::predict::{Summary, contig_lengths};
use snurp::seqio::shard::{Shard, ShardWriter};
use snurp::seqio::{CallWriter, Format, Output, Regions, StrandFilter, lowest_spsc_probability};
use snurp::{Call, ScanOptions, Scanner, SiteKind};

use crate::options::{Compute, Destination, Models, Sharding, probability};
use crate::report::Reporter;

/// Find donor and acceptor sites on both strands
///
/// By default writes BED: contig, start and end of the intron's two edge bases, donor or acceptor, a score
/// from 0 to 1000, strand, probability, and the two bases as read on that strand.
#[derive(Args)]
#[command(after_help = "Example:\n  snurp scan genome.fa.gz -o sites.bed")]
pub struct Scan {
    /// FASTA: plain, gzip or bgzip, or - for standard input
    fasta: PathBuf,

    #[command(flatten)]
    models: Models,

    /// The lowest probability to report [default: the model's threshold, or for spsc a score of -5]
    #[arg(long, value_name = "P", value_parser = probability)]
    min_prob: Option<f32>,

    /// The strands to scan: both, + or -
    #[arg(long, default_value = "both")]
    strand: StrandFilter,

    /// Report only sites in these regions; context still comes from beyond them
    #[arg(long, value_name = "BED")]
    regions: Option<PathBuf>,

    /// Score every base, not only GT, GC and AG; for any model but SnurpNet
    #[arg(long)]
    all_positions: bool,

    /// bed, spsc (minimap2, miniprot), hints (AUGUSTUS), gff3, bedgraph or bigwig [default: by the output's ending, or bed]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    sharding: Sharding,

    #[command(flatten)]
    pub compute: Compute,
}

impl Scan {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let (started, path) = (Instant::now(), self.destination.output.as_deref());
        let format = self
            .format
            .or(path.and_then(Format::of_path))
            .unwrap_or_default();
        let inputs: Vec<&Path> = [&*self.fasta]
            .into_iter()
            .chain(self.regions.as_deref())
            .collect();
        let fingerprints = self.sharding.fingerprints(&inputs)?;
        let scanner = self.models.scanner(self.compute.device, reporter)?;
        let regions = self.regions.as_deref().map(Regions::read).transpose()?;
        let options = ScanOptions {
            min_probability:
                self.min_prob
                    .or((format == Format::Spsc)
                        .then(|| lowest_spsc_probability(scanner.site_share()))),
            strands: self.strand,
            regions: regions.as_ref(),
            positions: if self.all_positions {
                Positions::All
            } else {
                Positions::Candidates
            },
        };
        if format == Format::BigWig && self.fasta.is_file() {
            let lengths = contig_lengths(&self.fasta)?;
            let scanned = lengths.iter().filter(|(name, _)| {
                regions
                    .as_ref()
                    .is_none_or(|regions| regions.on(name).is_some())
            });
            CallWriter::check(
                format,
                scanned.map(|(name, length)| (name.as_str(), *length)),
            )?;
        }
        let read = || {
            inputs
                .iter()
                .copied()
                .chain(self.models.models.iter().map(PathBuf::as_path))
        };
        let lowest = SiteKind::ALL.map(|kind| {
            options
                .min_probability
                .or(scanner.threshold(kind))
                .unwrap_or(0.0)
        });
        let flags = format!("{lowest:?} {:?} {:?}", options.strands, options.positions);
        let (summary, tally) = match self
            .sharding
            .job(&scanner, Some(format), fingerprints, flags)
        {
            Some((shard, job)) => {
                let mut writer =
                    ShardWriter::new(crate::options::create_output(path, read())?, shard, &job)?;
                (
                    self.scan(&scanner, &options, shard, reporter, |contig, calls| {
                        writer.write_calls(contig, calls)
                    })?,
                    writer.finish()?,
                )
            }
            None => {
                format
                    .files(path)?
                    .iter()
                    .try_for_each(|file| Output::check_not_input(Some(file), read()))?;
                let mut writer = CallWriter::create(format, path, scanner.site_share())?;
                (
                    self.scan(
                        &scanner,
                        &options,
                        Shard::WHOLE,
                        reporter,
                        |contig, calls| writer.write(contig, calls),
                    )?,
                    writer.finish()?,
                )
            }
        };
        reporter.notes(&summary.notes);
        reporter.note(format!(
            "{tally} in {} bases ({:.2} s)",
            HumanCount(summary.bases),
            started.elapsed().as_secs_f64()
        ));
        Ok(())
    }

    fn scan(
        &self,
        scanner: &Scanner,
        options: &ScanOptions,
        shard: Shard,
        reporter: &Reporter,
        mut write: impl FnMut((&str, u64), &[Call]) -> snurp::seqio::Result<()>,
    ) -> Result<Summary> {
        let bar = reporter.progress("{spinner} {human_pos} bases in {elapsed} ({per_sec})");
        Ok(scanner.scan_file(&self.fasta, options, shard, |found| {
            bar.set_position(found.bases);
            Ok(write(
                (&found.contig.name, found.contig.sequence.len()),
                found.calls,
            )?)
        })?)
    }
}
