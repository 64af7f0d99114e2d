use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use snurp::Scanner;
use snurp::seqio::{WindowReader, label};

use crate::files::Files;
use crate::flags::{Compute, Destination, Models};
use crate::reporter::Reporter;

/// Classify windows with a window model
///
/// Writes TSV: a header, then each window's name and its probability of each class. These hold
/// for the mix of classes that the model was trained on.
#[derive(Args)]
#[command(after_help = "Example:\n  snurp classify windows.fa --model donors.safetensors")]
#[command(mut_arg("models", |models| models.required(true).default_value(None)))]
pub struct Classify {
    /// FASTA or one window a line, or - for standard input
    windows: PathBuf,

    #[command(flatten)]
    models: Models,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    pub compute: Compute,
}

impl Classify {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        let started = Instant::now();
        let mut output = Files::reading(self.models.models.iter().chain([&self.windows]))?
            .create(self.destination.path())?;
        let scanner = Scanner::new(&self.models.open()?, self.compute.device)?;
        let mut header = Some(format!(
            "name\t{}\n",
            scanner.window()?.class_names().join("\t")
        ));
        let (bar, windows) = (
            reporter.bar_beside(self.destination.path(), "windows"),
            WindowReader::open(&self.windows)?,
        );
        let (gauge, show, mut done) = (windows.gauge(), bar.mover(), 0);
        let count =
            scanner.classify_records(windows, &label(&self.windows), |names, probabilities| {
                let mut lines = header.take().unwrap_or_default().into_bytes();
                for (name, row) in names.iter().zip(probabilities.rows()) {
                    lines.extend(name.as_bytes());
                    row.iter()
                        .try_for_each(|probability| write!(lines, "\t{probability:.6}"))?;
                    lines.push(b'\n');
                }
                done += names.len() as u64;
                show(done, gauge.expected());
                Ok(output.write_all(&lines)?)
            })?;
        drop(bar);
        output.finish()?;
        reporter.note(format!(
            "{} windows ({:.2} s)",
            HumanCount(count),
            started.elapsed().as_secs_f64()
        ));
        Ok(())
    }
}
