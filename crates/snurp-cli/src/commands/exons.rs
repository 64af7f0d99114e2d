use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use snurp::predict::{ExonOptions, Pairing, PartKind, write_parts};
use snurp::seqio::{FastaReader, Gff3Writer, Regions, StrandFilter};

use crate::options::{Compute, Destination, Models, Orfs};
use crate::report::Reporter;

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

    /// The strands to look on: both, + or -
    #[arg(long, default_value = "both")]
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

#[derive(Args)]
#[command(next_help_heading = "Introns and exons")]
pub struct Lengths {
    /// The shortest intron [default: the model's]
    #[arg(long, value_name = "BASES")]
    min_intron: Option<u64>,

    /// The longest intron [default: the model's]
    #[arg(long, value_name = "BASES")]
    max_intron: Option<u64>,

    /// The longest exon between two introns, outside regions and reading frames
    #[arg(long, value_name = "BASES", default_value_t = Pairing::default().longest_exon)]
    max_exon: u64,

    #[command(flatten)]
    orfs: Orfs,
}

impl Lengths {
    pub fn options(&self, usual: Pairing) -> ExonOptions<'static> {
        let (shortest, longest) = usual.intron_lengths.into_inner();
        let intron_lengths =
            self.min_intron.unwrap_or(shortest)..=self.max_intron.unwrap_or(longest);
        let pairing = Pairing {
            intron_lengths,
            longest_exon: self.max_exon,
            threshold: usual.threshold,
        };
        ExonOptions {
            pairing,
            orfs: self.orfs.finder(),
            ..Default::default()
        }
    }
}

impl Exons {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let output = self.destination.create(
            self.models
                .models
                .iter()
                .chain([&self.fasta])
                .chain(&self.regions),
        )?;
        let scanner = self.models.scanner(self.compute.device, reporter)?;
        let regions = self.regions.as_deref().map(Regions::read).transpose()?;
        let options = ExonOptions {
            strands: self.strand,
            regions: regions.as_ref(),
            ..self.lengths.options(scanner.pairing())
        };
        let (mut writer, mut introns, mut all) = (Gff3Writer::new(output)?, 0, 0);
        let bar = reporter.progress("{spinner} {human_pos} bases in {elapsed}");
        let summary = scanner.exons(
            FastaReader::open(&self.fasta)?,
            &options,
            |contig, parts| {
                bar.inc(contig.sequence.len());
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
