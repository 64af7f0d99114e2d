use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Args};
use rayon::prelude::*;
use snurp::datasets::windows::{Dataset, Protocol};
use snurp::models::Architecture;
use snurp::train::genomes::{self, SourceFiles};
use snurp::train::{Event, Length, Observer, RecipeFile, Run, windows};
use snurp::{Model, open_model};

use crate::exit::INTERRUPTED;
use crate::files::Files;
use crate::flags::{Compute, Genomes, Pages, positive};
use crate::reporter::Reporter;

/// Train a model on annotated genomes, or on a data set of windows
///
/// Validates as it goes, keeps a checkpoint beside the output, and ends by fitting a calibration
/// and a default threshold on the validation sequence.
#[derive(Args)]
#[command(after_help = "Examples:
  snurp train --genome genome.fa.gz --annotation genes.gff3 --minutes 5 -o mine.safetensors
  snurp train --dataset donors --arch dranetsplicer -o donors.safetensors")]
#[command(group = ArgGroup::new("length"), group = ArgGroup::new("data").required(true).multiple(true))]
pub struct Train {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL", help_heading = "Output")]
    output: PathBuf,

    #[command(flatten)]
    pages: Pages,

    #[command(flatten)]
    genomes: Genomes,

    /// The regions to train on [default: all but the validation regions]
    #[arg(long, value_name = "BED", help_heading = "Data")]
    train: Vec<PathBuf>,

    /// The regions to validate on [default: a tenth of the sites is held out]
    #[arg(long, value_name = "BED", help_heading = "Data")]
    valid: Vec<PathBuf>,

    /// Ignore sequence outside the listed genes, for an annotation that misses some
    #[arg(long, help_heading = "Data")]
    in_genes: bool,

    /// A folder that `snurp dataset` wrote, for a window classifier
    #[arg(short, long, value_name = "DIR", group = "data", help_heading = "Data")]
    #[arg(conflicts_with_all = ["genome", "annotation", "train", "valid", "in_genes"])]
    dataset: Option<PathBuf>,

    /// A TOML file of sources with their weights and masks, and of settings; flags override it
    #[arg(long, value_name = "TOML", group = "data", help_heading = "Data")]
    recipe: Option<PathBuf>,

    /// The architecture; `snurp models` lists them [default: that of --init or of the data set's paper, or snurpnet]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Architecture::all().iter().map(Architecture::name)), hide_possible_values = true, help_heading = "Training")]
    arch: Option<String>,

    /// Start from this model's weights; SnurpNet then takes 1,000 gentle steps by default
    #[arg(long, value_name = "MODEL", help_heading = "Training")]
    init: Option<PathBuf>,

    /// Train for this many steps [default: the architecture's recipe]
    #[arg(long, value_name = "N", group = "length", value_parser = positive::<u64>, help_heading = "Training")]
    steps: Option<u64>,

    /// Train for this many passes over the data
    #[arg(long, value_name = "N", group = "length", value_parser = positive::<u64>, help_heading = "Training")]
    epochs: Option<u64>,

    /// Finish in about this many minutes, validation and calibration included
    #[arg(long, value_name = "N", group = "length", value_parser = positive::<f64>, help_heading = "Training")]
    minutes: Option<f64>,

    /// Decides the starting weights and every sample [default: 0]
    #[arg(long, value_name = "N", help_heading = "Training")]
    seed: Option<u64>,

    /// Go on from the checkpoint that an unfinished run with the same flags left
    #[arg(long, help_heading = "Training")]
    resume: bool,

    #[command(flatten)]
    pub compute: Compute,
}

impl Train {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let recipe_file = self
            .recipe
            .as_deref()
            .map(RecipeFile::read)
            .transpose()?
            .unwrap_or_default();
        let started = std::time::Instant::now();
        let sources = self.sources(&recipe_file)?;
        let others = [&self.init, &self.recipe, &self.dataset]
            .into_iter()
            .flatten();
        let files = Files::reading(
            sources
                .iter()
                .flat_map(SourceFiles::paths)
                .chain(others.map(PathBuf::as_path)),
        )?;
        // Fail now, and not after training, if the model could not be written.
        files.create(Some(&self.output))?;
        let pages = self.pages.create(&files)?;

        let dataset = self.dataset.as_deref().map(Dataset::load).transpose()?;
        let run = Run {
            started,
            ..self.settings(&recipe_file, dataset.as_ref())?
        };
        let model = match &dataset {
            Some(dataset) => {
                observed(reporter, |observer| windows::train(&run, dataset, observer))?
            }
            None => {
                let sources = sources
                    .par_iter()
                    .map(SourceFiles::read)
                    .collect::<Result<Vec<_>, _>>()?;
                reporter.notes(sources.iter().flat_map(|source| source.notes()));
                observed(reporter, |observer| {
                    genomes::train(&run, &sources, observer)
                })?
            }
        };
        reporter.notes(dataset.map(|dataset| format!("the split is {}", dataset.manifest.split)));
        run.save(&model, &self.output)?;
        pages.finish(|| Ok(snurp::report::training(&model.card)))?;
        let (steps, seconds) = (
            model.card.provenance.steps,
            run.started.elapsed().as_secs_f64(),
        );
        reporter.note(format!(
            "wrote {} after {steps} steps ({seconds:.1} s); its threshold is {:.3}",
            self.output.display(),
            model.card.threshold
        ));
        Ok(())
    }

    fn settings(&self, recipe_file: &RecipeFile, dataset: Option<&Dataset>) -> Result<Run> {
        let init = self.init.as_deref().map(open_model).transpose()?;
        let mut recipe_file = recipe_file.clone();
        let inherited = init.as_ref().map(|init| init.card.architecture.clone());
        let configured = recipe_file.architecture.take().or(inherited);
        let architecture = match (configured, self.arch.as_deref()) {
            (Some(configured), name) if name.is_none_or(|name| name == configured.name()) => {
                configured
            }
            (_, Some(name)) => Architecture::named(name)?,
            (_, None) => match dataset.map(|dataset| dataset.manifest.protocol) {
                Some(Protocol::Files { .. }) => bail!(
                    "this data set follows no paper's protocol; give --arch, such as dranetsplicer"
                ),
                protocol => Architecture::named(protocol.map_or("snurpnet", Protocol::name))?,
            },
        };
        let mut run = match init {
            Some(init) => recipe_file.run_from(architecture, init)?,
            None => recipe_file.run(architecture)?,
        };
        let length = self
            .steps
            .map(Length::Steps)
            .or(self.epochs.map(Length::Epochs))
            .or(self.minutes.map(Length::Minutes));
        run.recipe.length = length.unwrap_or(run.recipe.length);
        let is_stream = self.output == Path::new("-")
            || self.output.metadata().is_ok_and(|file| !file.is_file());
        let checkpoint = (!is_stream).then(|| Run::checkpoint_for(&self.output));
        Ok(Run {
            seed: self.seed.unwrap_or(run.seed),
            device: self.compute.device,
            checkpoint,
            resume: self.resume,
            ..run
        })
    }

    fn sources(&self, recipe_file: &RecipeFile) -> Result<Vec<SourceFiles>> {
        let genomes = self
            .genomes
            .pairs([("train", &self.train), ("valid", &self.valid)])?;
        let flagged = genomes
            .into_iter()
            .enumerate()
            .map(|(index, (genome, annotation))| SourceFiles {
                genome: genome.clone(),
                annotation: annotation.clone(),
                train: self.train.get(index).cloned(),
                valid: self.valid.get(index).cloned(),
                ..Default::default()
            });
        let mut sources: Vec<_> = recipe_file.sources.iter().cloned().chain(flagged).collect();
        sources
            .iter_mut()
            .for_each(|source| source.in_genes |= self.in_genes);
        match self.dataset {
            Some(_) => ensure!(
                sources.is_empty(),
                "the recipe lists genomes, but --dataset is given; use one or the other"
            ),
            None => ensure!(
                !sources.is_empty(),
                "the recipe lists no [[source]]; add one, or give --genome and --annotation, or --dataset"
            ),
        }
        Ok(sources)
    }
}

/// Shows training's progress, and turns the first Ctrl-C into a checkpoint.
fn observed(
    reporter: &Reporter,
    train: impl FnOnce(Observer) -> snurp::train::Result<Model>,
) -> Result<Model> {
    static STOP: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    })?;
    let bar = reporter.bar("steps");
    let show = bar.mover();
    Ok(train(&mut |event| {
        match event {
            Event::Note(note) => bar.aside(|| reporter.note(note)),
            Event::Validated(record) => bar.aside(|| reporter.note(record)),
            Event::Step { step, done, loss } => {
                bar.remark(format_args!("loss {loss:.4}"));
                show(step, Some((step as f64 / done) as u64));
            }
        }
        if STOP.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?)
}
