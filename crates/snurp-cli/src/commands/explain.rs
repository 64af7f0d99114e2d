use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use snurp::datasets::windows::Dataset;
use snurp::interpret::analyses::Weighting;
use snurp::interpret::{Attributions, Explainer, Method, Options, Place, References, Subjects};
use snurp::seqio::{FastaReader, Output, Reference, WindowReader, label};

use crate::files::Files;
use crate::flags::{Compute, Models, Pages, one_of, positive};
use crate::reporter::Reporter;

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
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,

    #[command(flatten)]
    pages: Pages,

    /// How to score bases [default: deepshap for convolutional models, else mutagenesis]
    #[arg(long, value_parser = one_of::<Method>(["deepshap", "gradcam", "mutagenesis"]), help_heading = "Method")]
    method: Option<Method>,

    /// deepshap: windows to compare with [default: 20 shuffles, or a data set's first 100 training windows]
    #[arg(long, value_name = "FILE", help_heading = "Method")]
    references: Option<PathBuf>,

    /// deepshap: compare with this many dinucleotide-preserving shuffles of each window
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "references", value_parser = positive::<usize>,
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
        let inputs = [&self.fasta, &self.dataset, &self.references]
            .into_iter()
            .flatten();
        let files = Files::reading(inputs.chain(&self.models.models))?;
        let mut output = files.create(self.output.as_deref())?;
        let npz = self
            .output
            .as_ref()
            .filter(|path| path.extension().is_some_and(|ending| ending == "npz"));
        let mut sequences = npz
            .map(|path| files.create(Some(&path.with_extension("sequences.npz"))))
            .transpose()?;
        let pages = self.pages.create(&files)?;

        let (models, dataset) = (
            self.models.open()?,
            self.dataset.as_deref().map(Dataset::load).transpose()?,
        );
        let options = self.options(
            dataset.as_ref(),
            models[0].card.window.as_ref().map(|window| window.length),
        )?;
        let mut explainer = Explainer::new(&models, options.clone())?;
        let bar = reporter.bar("bases");
        explainer.scanner_mut().on_progress(bar.mover());
        let subjects = self.subjects(&explainer, dataset.as_ref())?;
        drop(bar);
        let mut found = explain(&explainer, &subjects, reporter)?;
        match &mut sequences {
            Some(sequences) => {
                let [one_hot, scores] = Attributions::to_npz(&found)?;
                sequences.write_all(&one_hot)?;
                output.write_all(&scores)?;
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
                let options = Options {
                    method: Some(Method::GradCam),
                    ..options
                };
                found.extend(explain(
                    &Explainer::new(&models, options)?,
                    &subjects,
                    reporter,
                )?);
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
        Output::finish_all(sequences.into_iter().chain([output]).collect())?;
        let count: usize = subjects.iter().map(Subjects::len).sum();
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
            None => explainer.places(&Reference::open(&fasta)?, &self.site)?,
        })
    }
}

fn explain(
    explainer: &Explainer,
    subjects: &[Subjects],
    reporter: &Reporter,
) -> Result<Vec<Attributions>> {
    const PARTS: u64 = 1 << 20;
    let (bar, count) = (
        reporter.bar("sites"),
        subjects.iter().map(Subjects::len).sum::<usize>(),
    );
    let (show, done) = (bar.mover(), AtomicU64::new(0));
    let found = subjects.iter().map(|some| {
        explainer.explain(some, &|share| {
            let more = (share * some.len() as f64 * PARTS as f64).ceil() as u64;
            show(
                (done.fetch_add(more, Ordering::Relaxed) + more) / PARTS,
                Some(count as u64),
            );
        })
    });
    Ok(found.collect::<Result<_, _>>()?)
}
