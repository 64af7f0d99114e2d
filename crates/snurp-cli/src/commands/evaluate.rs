use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgGroup, Args};
use serde::Serialize;
use snurp::Scanner;
use snurp::datasets::windows::{Dataset, Part};
use snurp::predict::{Evaluator, GeneMeasures, Pairing};
use snurp::seqio::{AnnotatedGenome, Regions};
use snurp::train::windows::measure;

use crate::files::Files;
use crate::flags::{Compute, Destination, Lengths, Models, OpenPages, Pages, one_of, probability};
use crate::reporter::Reporter;

/// Measure a model, or any tool's calls, against an annotation or a data set
///
/// On a genome: top-k accuracy, PR-AUC, precision and recall, inside multi-exon genes and
/// genome-wide, and the introns and exons that the calls pair into. On a data set: the confusion
/// matrix and the papers' measures.
#[derive(Args)]
#[command(after_help = "Examples:
  snurp evaluate --genome genome.fa.gz --annotation genes.gff3 --regions test.bed
  snurp evaluate --dataset donors --model donors.safetensors")]
#[command(group = ArgGroup::new("truth").required(true))]
pub struct Evaluate {
    /// The genome
    #[arg(
        short,
        long,
        value_name = "FASTA",
        group = "truth",
        requires = "annotation"
    )]
    genome: Option<PathBuf>,

    /// Its genes, as GFF3, GTF or BED12
    #[arg(short, long, value_name = "FILE", conflicts_with = "dataset")]
    annotation: Option<PathBuf>,

    /// Measure only in these regions
    #[arg(long, value_name = "BED", conflicts_with = "dataset")]
    regions: Option<PathBuf>,

    /// A folder that `snurp dataset` wrote
    #[arg(short, long, value_name = "DIR", group = "truth")]
    dataset: Option<PathBuf>,

    /// The part of the data set to measure
    #[arg(long, default_value = "test", value_parser = one_of::<Part>(Part::ALL.map(Part::name)), conflicts_with = "genome")]
    part: Part,

    #[command(flatten)]
    models: Models,

    /// Measure these calls, in the BED that `snurp scan` writes, and no model
    #[arg(long, value_name = "BED", conflicts_with_all = ["models", "dataset"])]
    calls: Option<PathBuf>,

    /// The probability from which --calls count in precision and recall
    #[arg(long, value_name = "P", value_parser = probability, default_value_t = 0.5, requires = "calls")]
    threshold: f32,

    /// Write Deep Splicer's whole-gene measures, for each gene
    #[arg(long, conflicts_with_all = ["calls", "dataset", "pages"], help_heading = "Output")]
    per_gene: bool,

    /// Write JSON
    #[arg(long, help_heading = "Output")]
    json: bool,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    pages: Pages,

    #[command(flatten)]
    lengths: Lengths,

    #[command(flatten)]
    pub compute: Compute,
}

impl Evaluate {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let inputs = [
            &self.genome,
            &self.annotation,
            &self.regions,
            &self.calls,
            &self.dataset,
        ];
        let files = Files::reading(inputs.into_iter().flatten().chain(&self.models.models))?;
        let (mut output, pages) = (
            files.create(self.destination.path())?,
            self.pages.create(&files)?,
        );
        let text = match (&self.genome, &self.annotation, &self.dataset) {
            (Some(genome), Some(annotation), _) => {
                self.on_genome(genome, annotation, pages, reporter)?
            }
            (_, _, folder) => self.on_dataset(folder.as_deref().unwrap_or(Path::new("")), pages)?,
        };
        writeln!(output, "{text}")?;
        Ok(output.finish()?)
    }

    fn text<T: Serialize + ?Sized>(
        &self,
        measures: &T,
        table: impl FnOnce(&T) -> String,
    ) -> Result<String> {
        Ok(if self.json {
            serde_json::to_string_pretty(measures)?
        } else {
            table(measures)
        })
    }

    fn on_dataset(&self, folder: &Path, pages: OpenPages) -> Result<String> {
        let scanner = Scanner::new(&self.models.open()?, self.compute.device)?;
        let measures = measure(&scanner, &Dataset::load_part(folder, self.part)?, self.part)
            .map_err(|error| anyhow::anyhow!("{}: {error}", folder.display()))?;
        pages.finish(|| Ok(snurp::report::classification(&measures)))?;
        self.text(&measures, ToString::to_string)
    }

    fn on_genome(
        &self,
        genome: &Path,
        annotation: &Path,
        pages: OpenPages,
        reporter: &Reporter,
    ) -> Result<String> {
        let regions = self.regions.as_deref().map(Regions::read).transpose()?;
        let (genome, regions) = (AnnotatedGenome::read(genome, annotation)?, regions.as_ref());
        reporter.notes(genome.notes());
        reporter.notes(
            regions
                .map(|regions| regions.check(genome.genome()))
                .transpose()?
                .unwrap_or_default(),
        );
        let (mut evaluator, thresholds, pairing) = match &self.calls {
            None if self.per_gene => {
                let mut scanner = Scanner::new(&self.models.open()?, self.compute.device)?;
                let bar = reporter.bar("bases");
                scanner.on_progress(bar.mover());
                return self.text(&scanner.evaluate_genes(&genome, regions)?[..], |genes| {
                    GeneMeasures::table(genes).tsv()
                });
            }
            None => {
                let mut scanner = self.models.scanner(self.compute.device, reporter)?;
                let bar = reporter.bar("bases");
                scanner.on_progress(bar.mover());
                (
                    scanner.evaluator(&genome, regions)?,
                    scanner.thresholds(),
                    scanner.pairing(),
                )
            }
            Some(calls) => {
                let mut evaluator = Evaluator::new(&genome, regions)?;
                let (called, notes) = evaluator.add_file(calls)?;
                reporter.notes(notes);
                (
                    evaluator,
                    called.map(|called| called.then_some(self.threshold)),
                    Pairing {
                        threshold: self.threshold,
                        ..Default::default()
                    },
                )
            }
        };
        let measures = evaluator.finish(thresholds, &self.lengths.options(pairing)?)?;
        pages.finish(|| Ok(snurp::report::evaluation(&mut evaluator, &measures)))?;
        self.text(&measures, ToString::to_string)
    }
}
