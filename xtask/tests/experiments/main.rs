//! The experiment commands as a user runs them, mostly on small files of their own over the bundled
//! Arabidopsis excerpt.

mod cells;
mod committed;
mod ncbi;
mod results;
mod search;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const PROFILES: &str = r#"
experiments = ["trial"]

[profile.tiny]
seeds = [1]
budgets = { full = { steps = 20 }, short = { windows = 64 }, long = { steps = 3000 } }
longest_gene = 3000
explain = { windows = 4, references = 2 }
folds = 2

[profile.fetched]
seeds = [1, 2]
budgets = { full = { steps = 3 }, short = { steps = 1 } }
assemblies = true
longest_gene = 3000
explain = { windows = 4, references = 2 }
folds = 2

[genome]
plant = { accession = "GCF_000000001.2", stand_in = "plant" }
absent = {}

[scan]
common = { genome = "plant", exons = true }
"#;

const TRIAL: &str = r#"title = "Trial"

[[dataset]]
name = "{species}"
with.species = ["plant", "absent"]
protocol = "bilstm-gru"
genome = "{species}"

[[cell]]
name = "irnn-{species}"
with.species = ["plant", "absent"]
architecture = "irnn"
dataset = "{species}"
tests = ["absent"]
scans = ["common"]
"#;

fn excerpt(ending: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../examples/data/arabidopsis")
        .with_extension(ending)
}

/// A folder of experiments, which is also their data folder.
struct Lab(TempDir);

/// What a command wrote.
struct Said {
    out: String,
    err: String,
}

fn finish(command: &mut Command, should_succeed: bool) -> Said {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(status.success(), should_succeed, "{command:?}: {err}");
    Said { out, err }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

impl Lab {
    /// With `more` after the usual data sets and cells.
    fn new(more: &str) -> Self {
        let lab = Self(TempDir::new().unwrap());
        fs::create_dir(lab.path("plant")).unwrap();
        // An annotation's format is told from its content.
        for (ending, name) in [("fa.gz", "genome.fa.gz"), ("gff3.gz", "genes.bed.gz")] {
            fs::copy(excerpt(ending), lab.path("plant").join(name)).unwrap();
        }
        for (part, span) in [
            ("train", "0\t240000"),
            ("valid", "240000\t280000"),
            ("test", "280000\t304300"),
        ] {
            lab.write(
                &format!("plant/{part}.bed"),
                &format!("Chr1_excerpt\t{span}\n"),
            );
        }
        lab.write("profiles.toml", PROFILES);
        lab.write("trial.toml", &format!("{TRIAL}{more}"));
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        assert_has(&self.read(name), from);
        self.write(name, &self.read(name).replacen(from, to, 1));
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command
            .args(words.split(' '))
            .args(["--experiments", ".", "--data", "."])
            .current_dir(&self.0);
        command
            .env("RUST_BACKTRACE", "0")
            .env("NO_PROXY", "127.0.0.1");
        command
    }

    fn run(&self, words: &str) -> Said {
        finish(&mut self.command(words), true)
    }

    fn fail(&self, words: &str) -> String {
        finish(&mut self.command(words), false).err
    }

    /// A record of the profile `tiny`, less its timings.
    fn record(&self, cell: &str) -> Value {
        let mut record: Value =
            serde_json::from_str(&self.read(&format!("records/tiny/{cell}.1.json"))).unwrap();
        record["timings"].take();
        record
    }
}
