use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use snurp::predict::{Evaluation, evaluate_calls};
use snurp::seqio::{AnnotatedGenome, Regions};

use crate::options::{Compute, Destination, Models, probability};
use crate::report::{Reporter, ratio};

/// Measure a model, or any tool's calls, against an annotation
///
/// Gives top-k accuracy, PR-AUC, precision and recall, inside multi-exon genes and genome-wide.
#[derive(Args)]
#[command(
    after_help = "Example:\n  snurp evaluate --genome genome.fa.gz --annotation genes.gff3 --regions test.bed"
)]
pub struct Evaluate {
    /// The genome
    #[arg(short, long, value_name = "FASTA")]
    genome: PathBuf,

    /// Its genes, as GFF3, GTF or BED12
    #[arg(short, long, value_name = "FILE")]
    annotation: PathBuf,

    /// Measure only in these regions
    #[arg(long, value_name = "BED")]
    regions: Option<PathBuf>,

    #[command(flatten)]
    models: Models,

    /// Measure these calls, in the BED that `snurp scan` writes, and no model
    #[arg(long, value_name = "BED", conflicts_with = "models")]
    calls: Option<PathBuf>,

    /// The probability from which --calls count in precision and recall
    #[arg(long, value_name = "P", value_parser = probability, default_value_t = 0.5, requires = "calls")]
    threshold: f32,

    /// Write JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    pub compute: Compute,
}

impl Evaluate {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let inputs = [&self.genome, &self.annotation]
            .into_iter()
            .chain(&self.regions)
            .chain(&self.calls);
        let mut output = self.destination.create(inputs.chain(&self.models.models))?;
        let regions = self.regions.as_deref().map(Regions::read).transpose()?;
        let genome = AnnotatedGenome::read(&self.genome, &self.annotation)?;
        reporter.notes(genome.notes());
        reporter.notes(
            regions
                .as_ref()
                .map(|regions| regions.check(genome.genome()))
                .transpose()?
                .unwrap_or_default(),
        );
        let evaluation = match &self.calls {
            None => self
                .models
                .scanner(self.compute.device, reporter)?
                .evaluate(&genome, regions.as_ref())?,
            Some(calls) => {
                let (evaluation, notes) =
                    evaluate_calls(calls, &genome, regions.as_ref(), self.threshold)?;
                reporter.notes(notes);
                evaluation
            }
        };
        match self.json {
            true => writeln!(output, "{}", serde_json::to_string_pretty(&evaluation)?)?,
            false => write_table(&mut output, &evaluation)?,
        }
        Ok(output.finish()?)
    }
}

fn write_table(output: &mut impl Write, evaluation: &Evaluation) -> std::io::Result<()> {
    writeln!(
        output,
        "scope     kind        sites   top-k  PR-AUC  threshold  precision  recall"
    )?;
    for (name, scope) in [
        ("in genes", &evaluation.in_gene),
        ("genome", &evaluation.genome),
    ] {
        let rows = [
            ("donor", scope.donor.as_ref()),
            ("acceptor", scope.acceptor.as_ref()),
            ("all", Some(&scope.all)),
        ];
        for (kind, figures) in rows
            .into_iter()
            .filter_map(|(kind, figures)| Some((kind, figures?)))
        {
            let (found, top_k, pr_auc, threshold) = (
                &figures.detection,
                figures.top_k,
                figures.pr_auc,
                figures.threshold,
            );
            let (sites, precision, recall) = (
                found.true_positives + found.false_negatives,
                ratio(found.precision, 4),
                ratio(found.recall, 4),
            );
            writeln!(
                output,
                "{name:<9} {kind:<8} {sites:>8}  {top_k:.4}  {pr_auc:.4}  {threshold:>9.4}  {precision:>9}  {recall:>6}"
            )?;
        }
    }
    Ok(())
}
