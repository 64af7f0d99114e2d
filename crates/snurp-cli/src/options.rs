//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;
use snurp::seqio::shard::{Job, Shard, fingerprint};
use snurp::seqio::{Format, OrfFinder, Output};
use snurp::{DEFAULT_MODEL, Device, Model, Scanner};

use crate::report::Reporter;

#[derive(Args)]
#[command(next_help_heading = "Computing")]
pub struct Compute {
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Where to compute: cpu, cuda or wgpu
    #[arg(long, default_value = "cpu")]
    pub device: Device,
}

impl Compute {
    /// Does `work` on one of the threads asked for, once the device is known to be usable.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.device.check()?;
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .build()?
            .install(work)
    }
}

#[derive(Args)]
pub struct Models {
    /// A built-in model, a model file, or a checkpoint of SpliceAI, OpenSpliceAI or Deep Splicer; repeat it to average several
    #[arg(short, long = "model", value_name = "MODEL", default_value = DEFAULT_MODEL)]
    pub models: Vec<PathBuf>,
}

pub fn open_models(names: &[PathBuf]) -> Result<Vec<Model>> {
    let models: Vec<_> = names.par_iter().map(snurp::open_model).collect();
    Ok(models.into_iter().collect::<Result<_, _>>()?)
}

impl Models {
    pub fn open(&self) -> Result<Vec<Model>> {
        open_models(&self.models)
    }

    /// Opens the models, and warns of any whose threshold means little on a genome.
    pub fn scanner(&self, device: Device, reporter: &Reporter) -> Result<Scanner> {
        let models = self.open()?;
        for (name, model) in self
            .models
            .iter()
            .zip(&models)
            .filter(|(_, model)| !model.card.fitted && model.card.window.is_some())
        {
            reporter.note(format!(
                "{}: its threshold of {} was not fitted on genomic sequence, so most of its calls may be false",
                name.display(),
                model.card.threshold
            ));
        }
        Ok(Scanner::new(&models, device)?)
    }
}

#[derive(Args)]
pub struct Destination {
    /// The file to write, once it is complete [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Destination {
    /// Opens the output, unless it is one of the inputs.
    pub fn create<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Output> {
        create_output(
            self.output.as_deref(),
            inputs.into_iter().map(PathBuf::as_path),
        )
    }
}

pub fn create_output<'a>(
    path: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<Output> {
    Output::check_not_input(path, inputs)?;
    Ok(Output::create(path)?)
}

#[derive(Args)]
pub struct Sharding {
    /// Do only the I-th of N equal parts, counted from 1, for `snurp merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Sharding {
    /// What tells these inputs from others, if there is a shard. Fails for a pipe.
    pub fn fingerprints(&self, inputs: &[&Path]) -> Result<String> {
        let each = inputs
            .iter()
            .filter(|_| self.shard.is_some())
            .map(|input| fingerprint(input));
        Ok(each.collect::<Result<Vec<_>, _>>()?.join("+"))
    }

    /// The shard, if there is one, and what it is of.
    pub fn job(
        &self,
        scanner: &Scanner,
        format: Option<Format>,
        inputs: String,
        flags: String,
    ) -> Option<(Shard, Job)> {
        let (calls, settings) = (
            format.map(|format| (format, scanner.site_share())),
            format!("{} {flags}", env!("CARGO_PKG_VERSION")),
        );
        Some((
            self.shard?,
            Job {
                calls,
                models: scanner.checksums().into(),
                inputs,
                settings,
            },
        ))
    }
}

pub fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("give a number from 0 to 1")
}

#[derive(Args)]
pub struct Orfs {
    /// Keep to open reading frames, with 100 bases on either side
    #[arg(long)]
    orfs: bool,

    /// The shortest reading frame
    #[arg(long, value_name = "BASES", requires = "orfs", default_value_t = OrfFinder::default().min_length)]
    min_orf: u64,
}

impl Orfs {
    pub fn finder(&self) -> Option<OrfFinder> {
        self.orfs.then(|| OrfFinder {
            min_length: self.min_orf,
            ..Default::default()
        })
    }
}

/// Fails unless each genome has its annotation, and each flag of regions is given for all or none.
pub fn one_for_each_genome<'a>(
    genomes: usize,
    annotations: &'a Vec<PathBuf>,
    regions: impl Iterator<Item = (&'a str, &'a Vec<PathBuf>)>,
) -> Result<()> {
    for (flag, given) in regions
        .filter(|flag| !flag.1.is_empty())
        .chain([("annotation", annotations)])
    {
        ensure!(
            given.len() == genomes,
            "{genomes} --genome but {} --{flag}; give one for each genome, in the same order",
            given.len()
        );
    }
    Ok(())
}
