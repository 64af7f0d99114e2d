//! One cell with one seed: from its files to its record.

use std::fs::TryLockError;
use std::path::PathBuf;

use anyhow::{Context, Result};
use snurp::datasets::windows::Part;
use snurp::{Device, Model, Scanner};

use super::cell::{Cell, Genes, OWN, Scan, Subject, WindowSet};
use super::clock::{Clock, Machine, Spent};
use super::evaluation::{self, Caller};
use super::explanation;
use super::record::{Findings, Record, as_written, write};
use super::store::{Checksums, GenomeFiles, Inputs, Store, lock_file};
use super::training::{Effort, Trainee};

/// The name of the training data among a record's origins, and of its time among the timings.
pub const TRAINING: &str = "training";

enum Evaluation<'a> {
    Windows(&'a WindowSet, Inputs),
    Genes(&'a Genes, GenomeFiles),
    Scan(&'a Scan, GenomeFiles),
}

enum Maker<'a> {
    Trainee(Box<Trainee<'a>>),
    Ready(Box<Model>),
    Predictions(PathBuf),
}

pub struct Job<'a> {
    cell: &'a Cell,
    seed: u64,
    store: &'a Store<'a>,
    maker: Maker<'a>,
    /// By name; `None` where there is no data.
    evaluations: Vec<(&'a str, Option<Evaluation<'a>>)>,
    checksums: Checksums,
}

impl<'a> Job<'a> {
    /// Finds and checksums every file. `None` if there is no data to train on.
    pub fn new(cell: &'a Cell, seed: u64, store: &'a Store<'a>) -> Result<Option<Self>> {
        let config = &cell.config;
        let (mut checksums, maker) = match &config.subject {
            Subject::Trained(training) => {
                let Some(trainee) = Trainee::new(training, seed, store)? else {
                    return Ok(None);
                };
                (trainee.checksums.clone(), Maker::Trainee(trainee.into()))
            }
            Subject::BuiltIn(name) => {
                let model = Model::open(name)?;
                (
                    [(name.clone(), model.checksum())].into(),
                    Maker::Ready(model.into()),
                )
            }
            Subject::Weights(name) => {
                let Some(data) = store.data else {
                    return Ok(None);
                };
                let model = Model::open(data.join(name))?;
                (
                    [(name.clone(), model.checksum())].into(),
                    Maker::Ready(model.into()),
                )
            }
            Subject::Predictions(name) => {
                let path = store.plan.folder.join(name);
                (
                    [(name.clone(), store.checksum(&path)?)].into(),
                    Maker::Predictions(path),
                )
            }
        };
        let mut evaluations = Vec::new();
        for (name, set) in &config.tests {
            evaluations.push((
                &name[..],
                store
                    .inputs(set)?
                    .map(|inputs| Evaluation::Windows(set, inputs)),
            ));
        }
        for (name, genes) in &config.genes {
            evaluations.push((
                name,
                store
                    .locate(&genes.genome, Part::Test)?
                    .map(|files| Evaluation::Genes(genes, files)),
            ));
        }
        for (name, scan) in &config.scans {
            evaluations.push((
                name,
                store
                    .locate(&scan.genome, Part::Test)?
                    .map(|files| Evaluation::Scan(scan, files)),
            ));
        }
        for evaluation in evaluations.iter().flat_map(|(_, evaluation)| evaluation) {
            checksums.extend(match evaluation {
                Evaluation::Windows(_, inputs) => inputs.checksums.clone(),
                Evaluation::Genes(_, files) | Evaluation::Scan(_, files) => {
                    store.genome_checksums(files)?
                }
            });
        }
        Ok(Some(Self {
            cell,
            seed,
            store,
            maker,
            evaluations,
            checksums,
        }))
    }

    /// Whether there is a record of this configuration, these data and this seed.
    pub fn is_done(&self) -> Result<bool> {
        let record = Record::find(self.store.plan, self.cell, self.seed)?;
        Ok(record.is_some_and(|record| record.data == self.checksums))
    }

    /// Trains, evaluates and writes the record. False if another process is at work on its model.
    pub fn run(&self, device: Device, commit: Option<&str>) -> Result<bool> {
        let (plan, mut findings) = (self.store.plan, Findings::default());
        let (mut lock, mut effort) = (None, Effort::default());
        let model = match &self.maker {
            Maker::Trainee(trainee) => {
                match lock.insert(lock_file(&trainee.path)?).try_lock() {
                    Err(TryLockError::WouldBlock) => return Ok(false),
                    locked => locked?,
                }
                let model;
                (model, effort) = trainee.model(self.store, device)?;
                findings
                    .origins
                    .insert(TRAINING.into(), trainee.origins.clone());
                findings.time(TRAINING, effort.spent);
                findings.history = snurp::train::Record::history(&model.card);
                model
            }
            Maker::Ready(model) => Model::clone(model),
            Maker::Predictions(path) => {
                self.evaluate(&Caller::File(path), &mut findings)?;
                return self.finish(findings, effort, device, commit);
            }
        };
        let counts = [
            ("parameters", model.weights().len() as u64),
            ("steps", model.card.provenance.steps),
        ];
        findings.measures.put_exact("model", counts);
        findings
            .measures
            .put_exact("model", [("sha256", model.checksum())]);
        let half = self
            .cell
            .is_full
            .then(|| self.keep_half(&model))
            .transpose()?;

        let models = [model];
        let on_cpu = (device != Device::Cpu)
            .then(|| Scanner::new(&models, Device::Cpu))
            .transpose()?;
        self.evaluate(
            &Caller::Model(&Scanner::new(&models, device)?, on_cpu.as_ref()),
            &mut findings,
        )?;
        if let Some((_, Some(Evaluation::Windows(set, inputs)))) =
            self.evaluations.iter().find(|(name, _)| *name == OWN)
            && (half.is_some() || self.cell.config.explain.is_some())
        {
            let (dataset, _) = self.store.dataset(set, inputs)?;
            if let Some(half) = half {
                let measured =
                    Caller::Model(&Scanner::new(&[half], device)?, None).classify(&dataset)?;
                findings.measures.put(
                    OWN,
                    [("half-precision-accuracy", measured.confusion.accuracy)],
                );
            }
            if let Some(size) = self.cell.config.explain {
                let clock = Clock::start();
                let figures = explanation::explain(&models, &dataset, size, &mut findings.measures);
                for (slug, svg) in figures.context("in the explanation")? {
                    let name = format!("{}.{}.{slug}.svg", self.cell.name, self.seed);
                    write(&plan.records.join(&name), svg)?;
                    findings.figures.push(name);
                }
                findings.time("explanation", clock.spent());
            }
        }
        self.finish(findings, effort, device, commit)
    }

    /// Writes the model in half precision, and gives it as it reads back.
    fn keep_half(&self, model: &Model) -> Result<Model> {
        let plan = self.store.plan;
        let name = format!("{}.{}.safetensors", self.cell.name, self.seed);
        let path = plan.work.join("models").join(&plan.profile_name).join(name);
        write(&path, model.to_half_bytes()?)?;
        Ok(Model::open(path)?)
    }

    fn evaluate(&self, caller: &Caller, findings: &mut Findings) -> Result<()> {
        for (name, evaluation) in &self.evaluations {
            let clock = Clock::start();
            let origins = match evaluation {
                None => Ok(Vec::new()),
                Some(Evaluation::Windows(set, inputs)) => self
                    .store
                    .dataset(set, inputs)
                    .and_then(|(dataset, _)| evaluation::windows(caller, &dataset, name, findings))
                    .map(|()| inputs.origins.clone()),
                Some(Evaluation::Genes(genes, files)) => self
                    .store
                    .read(files)
                    .and_then(|(genome, regions)| {
                        evaluation::genes(caller, (&genome, &regions), genes, name, findings)
                    })
                    .map(|()| vec![files.origin.clone()]),
                Some(Evaluation::Scan(scan, files)) => self
                    .store
                    .read(files)
                    .and_then(|(genome, regions)| {
                        evaluation::scan(caller, (&genome, &regions), scan, name, findings)
                    })
                    .map(|()| vec![files.origin.clone()]),
            };
            findings.origins.insert(
                name.to_string(),
                origins.with_context(|| format!("in the evaluation {name}"))?,
            );
            findings.time(name, clock.spent());
        }
        Ok(())
    }

    fn finish(
        &self,
        findings: Findings,
        effort: Effort,
        device: Device,
        commit: Option<&str>,
    ) -> Result<bool> {
        let record = Record {
            cell: self.cell.name.clone(),
            seed: self.seed,
            config: as_written(&self.cell.config)?,
            data: self.checksums.clone(),
            commit: commit.map(Into::into),
            machine: Machine::this(device),
            trained_on: effort.machines,
            findings,
        };
        write(
            &Record::path(self.store.plan, self.cell, self.seed),
            record.text()?,
        )?;
        if let Maker::Trainee(trainee) = &self.maker
            && self.store.plan.profile.discard_models
        {
            trainee.discard()?;
        }
        Ok(true)
    }
}

impl Findings {
    fn time(&mut self, name: &str, spent: Spent) {
        self.timings.put(
            name,
            [
                ("seconds", Some(spent.seconds)),
                ("cpu-seconds", spent.cpu_seconds),
            ],
        );
    }
}
