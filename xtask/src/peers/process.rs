//! Running each side as a process of its own, with its time and its peak memory.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use snurp::Device;
use wait4::Wait4;

use super::Peers;
use crate::tools::{build, run, target_folder};
use crate::workspace;

pub struct Bench {
    pub threads: usize,
    pub device: Device,
    pub seconds: f64,
    python: PathBuf,
    snurp: PathBuf,
    folder: tempfile::TempDir,
}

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

fn install_peers() -> Result<PathBuf> {
    let folder = target_folder()?.join("peers-venv");
    let python = folder.join("bin/python");
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    run(Command::new(&python)
        .args(["-m", "pip", "install", "--quiet", "-r"])
        .arg(workspace().join("benches/peers/requirements.txt")))?;
    Ok(python)
}

impl Bench {
    pub fn new(peers: &Peers) -> Result<Self> {
        Ok(Self {
            threads: peers.threads,
            device: peers.device,
            seconds: peers.seconds,
            python: peers.python.clone().map_or_else(install_peers, Ok)?,
            snurp: peers.snurp.clone().map_or_else(
                || build(&["snurp-cli"], peers.device).map(|folder| folder.join("snurp")),
                |path| Ok(std::path::absolute(path)?),
            )?,
            folder: tempfile::tempdir()?,
        })
    }

    /// A file in the folder that both sides run in.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs the command; `arguments` are split at spaces.
    pub fn ours(&self, arguments: &str, threads: usize) -> Result<Finished> {
        let flags = format!(
            "{arguments} --quiet --threads {threads} --device {}",
            self.device
        );
        self.finish(&self.snurp, flags.split(' '))
    }

    /// Has one of the peers' programs do a task.
    pub fn peer(&self, program: &str, task: &str, mut job: Value) -> Result<Finished> {
        let device = if self.device == Device::Cuda {
            "cuda"
        } else {
            "cpu"
        };
        for (key, value) in [
            ("task", json!(task)),
            ("threads", json!(self.threads)),
            ("seconds", json!(self.seconds)),
            ("device", json!(device)),
        ] {
            job[key] = value;
        }
        let script = workspace().join(format!("benches/peers/{program}.py"));
        self.finish(&self.python, [script.as_os_str(), job.to_string().as_ref()])
    }

    /// Does `work` in this process, on as many threads as the command has, and gives its seconds.
    pub fn library(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<f64> {
        let started = Instant::now();
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()?
            .install(work)?;
        Ok(started.elapsed().as_secs_f64())
    }

    fn finish(
        &self,
        program: &PathBuf,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Finished> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("measure")
            .arg(program)
            .args(arguments)
            .current_dir(self.folder.path());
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
}

/// Runs a program, and then prints its seconds and its peak megabytes. This needs a fresh process,
/// since a child starts with its parent's peak.
pub fn measure(program: &OsStr, arguments: &[OsString]) -> Result<()> {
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
