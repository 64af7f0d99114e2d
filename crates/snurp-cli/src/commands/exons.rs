use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use snurp::predict::{ExonOptions, PartKind, write_parts};
use snurp::seqio::{FastaReader, Gff3Writer, Regions, StrandFilter};

use crate::files::Files;
use crate::flags::{Compute, Destination, Lengths, Models, STRANDS, one_of};
use crate::reporter::Reporter;

/// Pair sites into introns, and write them and their exons as GFF3
///
/// On each strand, keeps the best set of introns that do not overlap. Within --regions or --orfs
/// the exons are all that the introns leave; otherwise they are those between neighbouring introns.
#[derive(Args)]
#[command(after_help = "Example:\n  snurp exons genome.fa.gz -o parts.gff3")]
pub struct Exons {
    /// FASTA: plain, gzip or bgzip, or - for standard input
    fasta: PathBuf,

    #[command(flatten)]
    models: Models,

    /// The strands to look on
    #[arg(long, default_value = "both", value_parser = one_of::<StrandFilter>(STRANDS))]
    strand: StrandFilter,

    /// Look only within these regions, such as known genes
    #[arg(long, value_name = "BED")]
    regions: Option<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    lengths: Lengths,

    #[command(flatten)]
    pub compute: Compute,
}

impl Exons {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let inputs = self
            .models
            .models
            .iter()
            .chain([&self.fasta])
            .chain(&self.regions);
        let output = Files::reading(inputs)?.create(self.destination.path())?;
        let mut scanner = self.models.scanner(self.compute.device, reporter)?;
        let regions = self.regions.as_deref().map(Regions::read).transpose()?;
        let options = ExonOptions {
            strands: self.strand,
            regions: regions.as_ref(),
            ..self.lengths.options(scanner.pairing())?
        };
        let (mut writer, mut introns, mut all) = (Gff3Writer::new(output)?, 0, 0);
        let bar = reporter.bar_beside(self.destination.path(), "bases");
        scanner.on_progress(bar.mover());
        let summary = scanner.exons(
            FastaReader::open(&self.fasta)?,
            &options,
            |contig, parts| {
                introns += parts
                    .iter()
                    .filter(|part| part.kind == PartKind::Intron)
                    .count() as u64;
                all += parts.len() as u64;
                Ok(write_parts(&mut writer, contig, parts)?)
            },
        )?;
        drop(bar);
        writer.into_inner().finish()?;
        reporter.notes(&summary.notes);
        let ([introns, exons, bases], (shortest, longest)) = (
            [introns, all - introns, summary.bases].map(HumanCount),
            options.pairing.intron_lengths.into_inner(),
        );
        reporter.note(format!("{introns} introns of {shortest} to {longest} bases, and {exons} exons, in {bases} bases"));
        Ok(())
    }
}
