//! A window classifier beside its twins.

use anyhow::{Result, ensure};
use serde_json::json;
use snurp::models::architectures::encode_windows;
use snurp::models::{Architecture, Card, Purpose, WindowSpec};
use snurp::seqio::{AnnotatedGenome, WindowReader};
use snurp::train::Recipe;
use snurp::{Device, Model, Scanner, Strand};
use snurp_core::{Gradients, Learner, Mode, Parity, Role};

use super::FORMS;
use super::inputs::{self, write_fasta};
use super::process::Bench;
use super::report::{Agreement, Results, Row, Scaling, Side};
use crate::measure::{Finished, best_of};

/// Windows in the small input.
const SMALL: usize = 100;
/// Windows in a trial run.
const FEW: usize = 1024;
/// Windows that gradients are compared on.
const COMPARED: usize = 6;

struct Case<'a> {
    bench: &'a Bench,
    excerpt: AnnotatedGenome,
    name: &'static str,
    model: Model,
    spec: WindowSpec,
}

pub fn measure(bench: &Bench, architecture: Architecture, results: &mut Results) -> Result<()> {
    let (name, card) = (architecture.name(), Card::published(architecture));
    let Some(spec) = card.window.clone() else {
        return Ok(());
    };
    let case = Case {
        bench,
        excerpt: crate::excerpt()?,
        name,
        model: inputs::model(card)?,
        spec,
    };
    std::fs::write(bench.path("model"), case.model.to_bytes()?)?;
    write_fasta(
        &bench.path("small.fa"),
        inputs::windows(&case.excerpt, case.spec.length, SMALL),
    )?;
    case.check(results)?;
    case.classify(results)?;
    if name == "dranetsplicer" && bench.device == Device::Cpu {
        super::explanations::measure(bench, &case.excerpt, results)?;
    }
    case.train(results)
}

impl Case<'_> {
    /// The last columns of a table of probabilities.
    fn probabilities(&self, file: &str) -> Result<Vec<f32>> {
        let text = std::fs::read_to_string(self.bench.path(file))?;
        Ok(text
            .lines()
            .flat_map(|line| line.rsplit('\t').take(self.spec.classes()))
            .filter_map(|field| field.parse().ok())
            .collect())
    }

    /// Compares outputs and gradients, and times both sides on the small input.
    fn check(&self, results: &mut Results) -> Result<()> {
        let (bench, network) = (self.bench, self.model.card.network(Purpose::Train)?);
        // Training mode tries batch norm's gradient. Dropout's masks would differ, but no
        // architecture has both.
        let training = network
            .parameters()
            .iter()
            .any(|parameter| parameter.role == Role::Statistic);
        let mode = if training {
            Mode::Training { seed: 0 }
        } else {
            Mode::Inference
        };
        let (codes, mut found) = (
            inputs::windows(&self.excerpt, self.spec.length, COMPARED)
                .flatten()
                .collect::<Vec<_>>(),
            Gradients::default(),
        );
        Learner::new(&network, self.model.weights(), bench.device)?.gradients(
            &encode_windows(&codes, COMPARED),
            mode,
            &mut found,
            &|windows, _, d_outputs| {
                let firsts = d_outputs.iter_mut().flat_map(|d_output| {
                    d_output
                        .iter_mut()
                        .step_by(self.spec.classes())
                        .zip(windows.clone())
                });
                firsts.for_each(|(d, window)| *d = f32::from(window % 2 == 0));
            },
        )?;
        std::fs::write(
            bench.path("gradients"),
            Model::with_weights(self.model.card.clone(), found.weights)?.to_bytes()?,
        )?;
        let job = json!({ "model": "model", "onnx": FORMS, "windows": "small.fa", "output": "theirs.tsv", "gradients": "gradients", "batch": COMPARED, "training": training });
        let gradients = bench
            .peer("with_torch", "check", job.clone())?
            .number("gradients")?;
        let mut theirs = self.probabilities("theirs.tsv")?;

        let ours = best_of(5, || {
            bench.ours("classify small.fa --model model -o ours.tsv", bench.threads)
        })?;
        if bench.device == Device::Cpu {
            let peer = best_of(3, || bench.peer("with_onnx", "classify_file", job.clone()))?;
            theirs.extend(self.probabilities("theirs.tsv")?);
            results.starts.push((
                format!("{}, {SMALL} windows", self.name),
                ours.seconds,
                peer.seconds,
            ));
        }
        let ours = self.probabilities("ours.tsv")?;
        let outputs = theirs
            .iter()
            .zip(ours.iter().cycle())
            .map(|(theirs, ours)| (theirs - ours).abs())
            .fold(0.0, f32::max);
        let whole =
            ours.len() == SMALL * self.spec.classes() && theirs.len().is_multiple_of(ours.len());
        ensure!(
            whole && outputs <= 1e-4 && gradients <= Parity::DEEP.into(),
            "{}: probabilities differ by {outputs}, gradients by {gradients}",
            self.name
        );
        results.agreements.push(Agreement {
            name: self.name,
            outputs,
            gradients: Some(gradients),
        });
        Ok(())
    }

    /// PyTorch at the best of its settings, in a fresh process.
    fn torch(&self, train: bool, batches: &[usize]) -> Result<Side> {
        let recipe = json!(Recipe::for_architecture(&self.model.card.architecture));
        // Compiling is tried on the papers' convolutional networks; it cannot trace recurrent ones.
        let compile = matches!(self.name, "dranetsplicer" | "deep-splicer");
        let mut job = json!({ "model": "model", "windows": "large.fa", "train": train, "batches": batches, "compile": compile, "optimiser": recipe["optimiser"]["name"] });
        job["settings"] = self.bench.peer("with_torch", "tune", job.clone())?.answer;
        Side::peer(&self.bench.peer("with_torch", "time", job)?)
    }

    fn classify(&self, results: &mut Results) -> Result<()> {
        let (bench, length) = (self.bench, self.spec.length);
        let run = |count: usize, threads| -> Result<Finished> {
            write_fasta(
                &bench.path("large.fa"),
                inputs::windows(&self.excerpt, length, count),
            )?;
            bench.ours("classify large.fa --model model -o ours.tsv", threads)
        };
        let trial = run(FEW, bench.threads)?.seconds;
        let heavy = self.model.network().multiply_accumulates() > 50_000_000;
        let batches: &[usize] = if bench.device != Device::Cpu {
            &[256, 1024]
        } else if heavy {
            &[8, 32]
        } else {
            &[16, 64, 256]
        };
        let torch = self.torch(false, batches)?;
        let rate = if bench.device == Device::Cpu {
            FEW as f64 / trial
        } else {
            torch.rate
        };
        let count = ((rate * bench.seconds) as usize).clamp(FEW, 1 << 20);
        let ours = Side::timed(bench, [FEW, count, 1], |count| run(count, bench.threads))?;
        if matches!(self.name, "dranetsplicer" | "deep-splicer" | "bilstm-gru")
            && bench.device == Device::Cpu
        {
            let library = bench.library(|| {
                let scanner = Scanner::open(bench.path("model"))?;
                Ok(scanner
                    .classify_records(WindowReader::open(&bench.path("large.fa"))?, "", |_, _| {
                        Ok(())
                    })
                    .map(drop)?)
            })?;
            let alone = run(count, 1)?.seconds;
            results.scalings.push(Scaling {
                work: format!("{}, classify", self.name),
                command: count as f64 / ours.rate,
                library,
                alone,
            });
        }
        let job = json!({ "onnx": FORMS, "windows": "large.fa", "batches": batches });
        let onnx = (bench.device == Device::Cpu)
            .then(|| Side::peer(&bench.peer("with_onnx", "classify", job)?))
            .transpose()?;
        let row = Row {
            work: format!("{}, classify", self.name),
            ours,
            torch: Some(torch),
            onnx,
        };
        if self.name == "deep-splicer" {
            let scan = |bases| {
                write_fasta(
                    &bench.path("contig.fa"),
                    [inputs::codes(&self.excerpt, Strand::Forward, 0, bases)],
                )?;
                bench.ours(
                    "scan contig.fa --model model --all-positions --min-prob 0.999 -o ours.bed",
                    bench.threads,
                )
            };
            results.rows.push(Row {
                work: "deep-splicer, scan of all positions".into(),
                ours: Side::timed(bench, [FEW, count.min(300_000), 2], scan)?,
                ..row.clone()
            });
        }
        results.rows.push(row);
        Ok(())
    }

    fn train(&self, results: &mut Results) -> Result<()> {
        let (bench, batch) = (
            self.bench,
            Recipe::for_architecture(&self.model.card.architecture).batch,
        );
        inputs::write_dataset(bench, &self.excerpt, &self.spec)?;
        let torch = self.torch(true, &[batch])?;
        let steps = 25.max((3.0 * bench.seconds * torch.rate) as usize / batch);
        let train = |steps| {
            bench.ours(
                &format!(
                    "train --dataset set --arch {} --steps {steps} -o trained",
                    self.name
                ),
                bench.threads,
            )
        };
        results.rows.push(Row {
            work: format!("{}, train", self.name),
            ours: Side::timed(bench, [2, steps, batch], train)?,
            torch: Some(torch),
            onnx: None,
        });
        Ok(())
    }
}
