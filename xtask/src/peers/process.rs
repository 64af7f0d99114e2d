//! Running each side as a process of its own.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};
use snurp::Device;

use super::Peers;
use crate::measure::{Finished, finish};
use crate::tools::{run, snurp, target_folder};
use crate::workspace;

pub struct Bench {
    pub threads: usize,
    pub device: Device,
    pub seconds: f64,
    python: PathBuf,
    snurp: PathBuf,
    folder: tempfile::TempDir,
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
            snurp: snurp(peers.snurp.as_deref(), peers.device)?,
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
        finish(self.folder.path(), &self.snurp, flags.split(' '))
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
        finish(
            self.folder.path(),
            &self.python,
            [script.as_os_str(), job.to_string().as_ref()],
        )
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
}
