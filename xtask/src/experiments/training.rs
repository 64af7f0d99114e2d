//! Training a cell's model once. It is kept under a key of its own, so that neither a failed nor a
//! changed evaluation trains it again, and cells that differ only in their evaluations share it.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use snurp::datasets::windows::Part;
use snurp::train::genomes::{self, SourceFiles};
use snurp::train::{Event, Observer, Run, windows};
use snurp::{Device, Model};

use super::cell::{Material, Training, WindowSet};
use super::clock::{Clock, Machine, Spent};
use super::record::{read_json, write};
use super::store::{Checksums, GenomeFiles, Inputs, Store, key};

const ACCOUNT_EVERY: Duration = Duration::from_secs(30);

/// What training has cost over all its sittings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Effort {
    pub spent: Spent,
    pub machines: BTreeSet<Machine>,
}

enum Data<'a> {
    Windows(&'a WindowSet, Inputs),
    /// For training and for validation.
    Genome([GenomeFiles; 2]),
}

pub struct Trainee<'a> {
    training: &'a Training,
    seed: u64,
    data: Data<'a>,
    pub origins: Vec<String>,
    pub checksums: Checksums,
    /// Where the finished model is kept.
    pub path: PathBuf,
}

impl<'a> Trainee<'a> {
    /// `None` if there is no data to train on.
    pub fn new(training: &'a Training, seed: u64, store: &Store) -> Result<Option<Self>> {
        let (origins, checksums, data) = match &training.material {
            Material::Windows(set) => {
                let Some(inputs) = store.inputs(set)? else {
                    return Ok(None);
                };
                (
                    inputs.origins.clone(),
                    inputs.checksums.clone(),
                    Data::Windows(set, inputs),
                )
            }
            Material::Genome(name) => {
                let located = store
                    .locate(name, Part::Train)?
                    .zip(store.locate(name, Part::Valid)?);
                let Some((train, valid)) = located else {
                    return Ok(None);
                };
                let mut checksums = store.genome_checksums(&train)?;
                checksums.extend(store.genome_checksums(&valid)?);
                (
                    vec![train.origin.clone()],
                    checksums,
                    Data::Genome([train, valid]),
                )
            }
        };
        let name = format!("{}.safetensors", key(&(training, &checksums, seed))?);
        let path = store.plan.work.join("trained").join(name);
        Ok(Some(Self {
            training,
            seed,
            data,
            origins,
            checksums,
            path,
        }))
    }

    fn account(&self) -> PathBuf {
        self.path.with_extension("json")
    }

    /// The finished model, trained from its checkpoint or from the start if it is not there yet.
    pub fn model(&self, store: &Store, device: Device) -> Result<(Model, Effort)> {
        let mut earlier: Effort = read_json(&self.account())?.unwrap_or_default();
        if self.path.exists() {
            return Ok((Model::open(&self.path)?, earlier));
        }
        let checkpoint = Run::checkpoint_for(&self.path);
        let run = Run {
            recipe: self.training.recipe.clone(),
            seed: self.seed,
            device,
            resume: checkpoint.exists(),
            checkpoint: Some(checkpoint),
            licence: Some(env!("CARGO_PKG_LICENSE").into()),
            ..Run::new(self.training.architecture.clone())
        };
        if !run.resume {
            earlier = Effort::default();
        }
        earlier.machines.insert(Machine::this(device));
        let (clock, mut accounted) = (Clock::start(), Instant::now());
        let account = || -> Result<Effort> {
            let effort = Effort {
                spent: earlier.spent + clock.spent(),
                ..earlier.clone()
            };
            write(&self.account(), serde_json::to_vec(&effort)?)?;
            Ok(effort)
        };
        let model = self.train(&run, store, &mut |event| {
            match event {
                Event::Note(note) => eprintln!("  {note}"),
                Event::Validated(record) => eprintln!("  {record}"),
                Event::Step { done, .. } if accounted.elapsed() > ACCOUNT_EVERY => {
                    accounted = Instant::now();
                    match account() {
                        Ok(effort) => {
                            eprintln!("  {:.0}% after {:.0} s", 100.0 * done, effort.spent.seconds)
                        }
                        Err(error) => eprintln!("  {error:#}"),
                    }
                }
                Event::Step { .. } => {}
            }
            ControlFlow::Continue(())
        })?;
        let effort = account()?;
        run.save(&model, &self.path)?;
        Ok((model, effort))
    }

    fn train(&self, run: &Run, store: &Store, observer: Observer) -> Result<Model> {
        match &self.data {
            Data::Windows(set, inputs) => Ok(windows::train(
                run,
                &store.dataset(set, inputs)?.0,
                observer,
            )?),
            Data::Genome([train, valid]) => {
                let scratch = tempfile::tempdir()?;
                let files = SourceFiles {
                    name: Some(train.origin.clone()),
                    genome: train.fasta.clone(),
                    annotation: train.annotation.clone(),
                    train: Some(bed_file(train, store, &scratch.path().join("train.bed"))?),
                    valid: Some(bed_file(valid, store, &scratch.path().join("valid.bed"))?),
                    ..Default::default()
                };
                Ok(genomes::train(run, &[files.read()?], observer)?)
            }
        }
    }

    pub fn discard(&self) -> Result<()> {
        [self.path.clone(), self.account()]
            .iter()
            .try_for_each(|path| {
                std::fs::remove_file(path).with_context(|| path.display().to_string())
            })
    }
}

/// A stand-in's BED file, or else an assembly's regions written to `path`.
fn bed_file(files: &GenomeFiles, store: &Store, path: &Path) -> Result<PathBuf> {
    if let Some(given) = &files.regions {
        return Ok(given.clone());
    }
    let (_, regions) = store.read(files)?;
    let lines = regions.iter().flat_map(|(contig, spans)| {
        spans
            .iter()
            .map(move |span| format!("{contig}\t{}\t{}\n", span.start, span.end))
    });
    write(path, lines.collect::<String>())?;
    Ok(path.into())
}
