use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use snurp::ScanOptions;
use snurp::models::Positions;
use snurp::predict::contig_lengths;
use snurp::seqio::shard::{Shard, ShardWriter};
use snurp::seqio::{CallWriter, Format, Regions, StrandFilter, lowest_spsc_probability};

use crate::exit::usage;
use crate::files::Files;
use crate::flags::{Compute, Destination, Models, STRANDS, Sharding, one_of, probability};
use crate::reporter::Reporter;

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

    /// The strands to scan
    #[arg(long, default_value = "both", value_parser = one_of::<StrandFilter>(STRANDS))]
    strand: StrandFilter,

    /// Report only sites in these regions; context still comes from beyond them
    #[arg(long, value_name = "BED")]
    regions: Option<PathBuf>,

    /// Score every base, not only GT, GC and AG; for any model but SnurpNet
    #[arg(long)]
    all_positions: bool,

    /// spsc is for minimap2 and miniprot, and hints for AUGUSTUS [default: by the output's ending, or bed]
    #[arg(long, value_parser = one_of::<Format>(Format::names()), ignore_case = true, help_heading = "Output")]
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
        let (started, path) = (Instant::now(), self.destination.path());
        let format = self
            .format
            .or(path.and_then(Format::of_path))
            .unwrap_or_default();
        let inputs: Vec<&Path> = [&*self.fasta]
            .into_iter()
            .chain(self.regions.as_deref())
            .collect();
        let fingerprints = self.sharding.fingerprints(&inputs)?;
        let files = Files::reading(
            inputs
                .into_iter()
                .chain(self.models.models.iter().map(PathBuf::as_path)),
        )?;
        let mut scanner = self.models.scanner(self.compute.device, reporter)?;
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
        let flags = format!(
            "{:?} {:?} {:?}",
            scanner.lowest_reported(&options),
            options.strands,
            options.positions
        );
        let bar = reporter.bar_beside(path, "bases");
        scanner.on_progress(bar.mover());
        let (summary, tally) = match self
            .sharding
            .job(&scanner, Some(format), fingerprints, flags)
        {
            Some((shard, job)) => {
                let mut writer = ShardWriter::new(files.create(path)?, shard, &job)?;
                let summary = scanner.scan_file(&self.fasta, &options, shard, |found| {
                    Ok(writer.write_calls(found.contig.heading(), found.calls)?)
                })?;
                (summary, writer.finish()?)
            }
            None => {
                for file in format.files(path).or_else(usage)? {
                    files.claim(Some(&file))?;
                }
                let mut writer = CallWriter::create(format, path, scanner.site_share())?;
                let summary = scanner.scan_file(&self.fasta, &options, Shard::WHOLE, |found| {
                    Ok(writer.write(found.contig.heading(), found.calls)?)
                })?;
                (summary, writer.finish()?)
            }
        };
        drop(bar);
        reporter.notes(&summary.notes);
        reporter.note(format!(
            "{tally} in {} bases ({:.2} s)",
            HumanCount(summary.bases),
            started.elapsed().as_secs_f64()
        ));
        Ok(())
    }
}
