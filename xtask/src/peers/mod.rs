//! Times snurp and its peers in turn, with equal threads, weights and input, once their outputs
//! agree.

mod explanations;
mod genome;
mod inputs;
mod process;
mod report;
mod spliceai;
mod windows;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use snurp::Device;
use snurp::models::Architecture;

use self::process::Bench;
use crate::tools::write_page;

/// The files of a twin with one-dimensional layers, and with two-dimensional ones.
const FORMS: [&str; 2] = ["1-D.onnx", "2-D.onnx"];

#[derive(Args)]
pub struct Peers {
    /// Time only these architectures, and print the tables without writing the page
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,

    /// Threads for each side
    #[arg(long, default_value_t = 2)]
    threads: usize,

    /// Where both sides compute; beyond the CPU the only peer is PyTorch, and no page is written
    #[arg(long, default_value = "cpu")]
    device: Device,

    /// About how long each timing runs
    #[arg(long, default_value_t = 3.0)]
    seconds: f64,

    /// A Python that has the peers [default: a virtual environment in the target folder]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,

    /// The command to time [default: built now]
    #[arg(long, value_name = "PROGRAM")]
    snurp: Option<PathBuf>,
}

impl Peers {
    pub fn run(&self, data: Option<&Path>) -> Result<()> {
        let chosen = self
            .only
            .iter()
            .map(|name| Architecture::named(name))
            .collect::<Result<Vec<_>, _>>()?;
        let bench = Bench::new(self)?;
        let versions = bench.peer("with_torch", "versions", json!({}))?.answer;
        let (mut results, mut failures) = (report::Results::default(), 0);
        for architecture in if chosen.is_empty() {
            Architecture::all()
        } else {
            chosen
        } {
            eprintln!("timing {}", architecture.name());
            let measured = match architecture {
                Architecture::SnurpNet(_) => genome::measure(&bench, data, &mut results),
                Architecture::SpliceAi(_) => spliceai::measure(&bench, &mut results),
                _ => windows::measure(&bench, architecture, &mut results),
            };
            failures += measured
                .inspect_err(|error| eprintln!("error: {error}"))
                .map_or(1, |()| 0);
        }
        let tables = results.markdown(&bench, versions.as_str().unwrap_or_default());
        println!("{tables}");
        ensure!(failures == 0, "{failures} architectures failed");
        if self.only.is_empty() && self.device == Device::Cpu {
            ensure!(
                data.is_some(),
                "the page needs the Arabidopsis genome; give --data DIR or set SNURP_DATA"
            );
            write_page("performance.md", "peers", &tables)?;
        }
        Ok(())
    }
}
