use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use snurp::datasets::windows::Dataset;
use snurp::interpret::analyses::Weighting;
use snurp::interpret::{Attributions, Explainer, Method, Options, Place, References, Subjects};
use snurp::seqio::{FastaReader, Genome, WindowReader, label};

use crate::options::{Compute, Models, create_output};
use crate::pages::Pages;
use crate::report::Reporter;

/// The paper's numbers of test windows and of references.
const PAPER: (usize, usize) = (1000, 100);

/// Show which bases made a model call its sites
///
/// Writes TSV with a line for each site and position: the score of the base that is there, and the
/// scores that A, C, G and T would have. Position -1 is the last base before the boundary.
#[derive(Args)]
#[command(after_help = "Examples:
  snurp explain genome.fa.gz --top 20 --report why.html -o scores.tsv
  snurp explain genome.fa.gz --site chr1:3914:+:donor
  snurp explain --dataset donors --model donors.safetensors -o scores.npz")]
#[command(group = ArgGroup::new("input").required(true))]
pub struct Explain {
    /// FASTA: plain, gzip or bgzip, or - for standard input
    #[arg(group = "input")]
    fasta: Option<PathBuf>,

    /// Explain the test windows of a folder that `snurp dataset` wrote
    #[arg(short, long, value_name = "DIR", group = "input")]
    dataset: Option<PathBuf>,

    #[command(flatten)]
    models: Models,

    /// Explain a scan's N best calls, or a data set's first N test windows [default: 10, or 1000]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Explain this site; POS is 1-based, at or next to its GT or AG
    #[arg(long, value_name = "CONTIG:POS:STRAND:KIND", conflicts_with_all = ["top", "dataset"])]
    site: Vec<Place>,

    /// TSV, or with the ending .npz two files for TF-MoDISco: this and NAME.sequences.npz [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    pages: Pages,

    /// deepshap, gradcam or mutagenesis [default: deepshap for convolutional models, else mutagenesis]
    #[arg(long, help_heading = "Method")]
    method: Option<Method>,

    /// deepshap: windows to compare with [default: 20 shuffles, or a data set's first 100 training windows]
    #[arg(long, value_name = "FILE", help_heading = "Method")]
    references: Option<PathBuf>,

    /// deepshap: compare with this many dinucleotide-preserving shuffles of each window
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "references",
        help_heading = "Method"
    )]
    shuffles: Option<usize>,

    /// deepshap: decides the shuffles
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Method")]
    seed: u64,

    /// gradcam: the layer [default: the last convolution]
    #[arg(long, value_name = "NAME", help_heading = "Method")]
    layer: Option<String>,

    /// gradcam: negate a map whose first value is negative, as DRANetSplicer's authors do
    #[arg(long, help_heading = "Method")]
    flip_sign: bool,

    /// Bases to score on either side, for a whole-sequence model
    #[arg(long, value_name = "BASES", default_value_t = Options::default().flank, help_heading = "Method")]
    flank: usize,

    /// In figures, weight each base's scores apart, as DRANetSplicer's authors do
    #[arg(long, help_heading = "Method")]
    weight_by_base: bool,

    #[command(flatten)]
    pub compute: Compute,
}

impl Explain {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let inputs: Vec<_> = self
            .models
            .models
            .iter()
            .chain(&self.fasta)
            .chain(&self.references)
            .map(PathBuf::as_path)
            .collect();
        let mut output = create_output(self.output.as_deref(), inputs.iter().copied())?;
        let sequences = self
            .output
            .as_ref()
            .filter(|path| path.extension().is_some_and(|ending| ending == "npz"));
        let sequences = sequences
            .map(|path| {
                create_output(
                    Some(&path.with_extension("sequences.npz")),
                    inputs.iter().copied(),
                )
            })
            .transpose()?;
        let pages = self
            .pages
            .create(inputs.iter().copied(), self.output.as_deref())?;

        let (models, dataset) = (
            self.models.open()?,
            self.dataset.as_deref().map(Dataset::load).transpose()?,
        );
        let options = self.options(
            dataset.as_ref(),
            models[0].card.window.as_ref().map(|window| window.length),
        )?;
        let explainer = Explainer::new(&models, options.clone())?;
        let subjects = self.subjects(&explainer, dataset.as_ref())?;
        let bar = reporter.progress("{bar:30} {percent}%  {eta} left");
        let (count, total) = (subjects.iter().map(Subjects::len).sum::<usize>(), 1e9);
        bar.set_length(total as u64 * count as u64);
        let explain = |explainer: &Explainer| {
            let found = subjects.iter().map(|some| {
                explainer.explain(some, &|share| {
                    bar.inc((share * total * some.len() as f64) as u64)
                })
            });
            found.collect::<Result<Vec<_>, _>>()
        };
        let mut found = explain(&explainer)?;
        match sequences {
            Some(mut sequences) => {
                let [one_hot, scores] = Attributions::to_npz(&found)?;
                sequences.write_all(&one_hot)?;
                output.write_all(&scores)?;
                sequences.finish()?;
            }
            None => {
                writeln!(output, "{}", Attributions::HEADER)?;
                found
                    .iter()
                    .try_for_each(|found| found.write_tsv(&mut output))?;
            }
        }
        pages.finish(|| {
            // Figure 5 ends with Grad-CAM, which costs little beside DeepSHAP.
            if explainer.method() == Method::DeepShap {
                found.extend(explain(&Explainer::new(
                    &models,
                    Options {
                        method: Some(Method::GradCam),
                        ..options
                    },
                )?)?);
            }
            Ok(snurp::report::explanation(
                &found,
                if self.weight_by_base {
                    Weighting::ByBase
                } else {
                    Weighting::Together
                },
            ))
        })?;
        drop(bar);
        output.finish()?;
        reporter.note(if count == 0 {
            "there are no calls to explain".into()
        } else {
            format!("{count} explained by {}", explainer.method())
        });
        Ok(())
    }

    fn options(&self, dataset: Option<&Dataset>, length: Option<usize>) -> Result<Options> {
        let references = match (&self.references, self.shuffles, dataset) {
            (Some(path), ..) => {
                let mut codes = Vec::new();
                for record in WindowReader::open(path)? {
                    let record = record?;
                    let (file, line, found, length) = (
                        label(path),
                        record.line,
                        record.codes.len(),
                        length.unwrap_or(record.codes.len()),
                    );
                    ensure!(
                        found == length,
                        "{file}:{line}: the reference has {found} bases, but the model reads {length}; cut it to that length"
                    );
                    codes.extend(record.codes);
                }
                References::Windows(codes)
            }
            (_, Some(count), _) => References::Shuffles(count),
            (.., Some(dataset)) => References::Windows(
                dataset
                    .train
                    .iter()
                    .take(PAPER.1)
                    .flatten()
                    .copied()
                    .collect(),
            ),
            _ => Options::default().references,
        };
        let method = self
            .method
            .or((self.references.is_some() || self.shuffles.is_some()).then_some(Method::DeepShap));
        let Self {
            seed,
            flip_sign,
            flank,
            ..
        } = *self;
        Ok(Options {
            method,
            references,
            seed,
            layer: self.layer.clone(),
            flip_sign,
            flank,
            device: self.compute.device,
        })
    }

    fn subjects(&self, explainer: &Explainer, dataset: Option<&Dataset>) -> Result<Vec<Subjects>> {
        let fasta = self.fasta.clone().unwrap_or_default();
        Ok(match dataset {
            Some(dataset) => explainer.test_windows(dataset, self.top.unwrap_or(PAPER.0))?,
            None if self.site.is_empty() => {
                explainer.best_calls(FastaReader::open(&fasta)?, self.top.unwrap_or(10))?
            }
            None => explainer.places(&Genome::read(&fasta)?, &self.site)?,
        })
    }
}
