//! The time and the peak memory of a process.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wait4::Wait4;

/// A finished process.
#[derive(Clone, Debug)]
pub struct Finished {
    pub seconds: f64,
    pub megabytes: f64,
    /// What it printed, if that was JSON.
    pub answer: Value,
}

impl Finished {
    /// A number in the answer.
    pub fn number(&self, key: &str) -> Result<f64> {
        self.answer[key]
            .as_f64()
            .with_context(|| format!("a peer gave no {key}"))
    }
}

/// The quickest of several attempts.
pub fn best_of(attempts: usize, attempt: impl Fn() -> Result<Finished>) -> Result<Finished> {
    (1..attempts).try_fold(attempt()?, |best, _| {
        attempt().map(|next| {
            if next.seconds < best.seconds {
                next
            } else {
                best
            }
        })
    })
}

/// Runs a program in a folder.
pub fn finish(
    folder: &Path,
    program: &Path,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<Finished> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg("measure")
        .arg(program)
        .args(arguments)
        .current_dir(folder);
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{command:?} failed");
    let mut lines = str::from_utf8(&output.stdout)?.lines().rev();
    let (seconds, megabytes) = serde_json::from_str(lines.next().unwrap_or_default())?;
    Ok(Finished {
        seconds,
        megabytes,
        answer: lines
            .next()
            .map(serde_json::from_str)
            .transpose()?
            .unwrap_or_default(),
    })
}

/// Runs a program, and then prints its seconds and its peak megabytes. This needs a fresh process,
/// since a child starts with its parent's peak.
pub fn print(program: &OsStr, arguments: &[OsString]) -> Result<()> {
    let started = Instant::now();
    let usage = Command::new(program)
        .args(arguments)
        .spawn()
        .with_context(|| program.display().to_string())?
        .wait4()?;
    println!(
        "{}",
        json!([
            started.elapsed().as_secs_f64(),
            usage.rusage.maxrss as f64 / 1e6
        ])
    );
    ensure!(usage.status.success(), "{} failed", program.display());
    Ok(())
}
