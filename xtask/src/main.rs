//! Development tasks, run as `cargo xtask COMMAND`.

mod built_in;
mod pseudogenes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Development tasks for snurp.
#[derive(Parser)]
struct Cli {
    /// The folder of real data, which holds genomes/ and windows/
    #[arg(long, env = "SNURP_DATA", global = true, value_name = "DIR")]
    data: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Stitch the human splice-site windows into pseudo-genes to train on
    Pseudogenes {
        /// The folder to write genome.fa and genes.bed to
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
    },
    /// Rebuild a built-in model from its recipe in xtask/recipes
    TrainModel {
        /// The model's name
        #[arg(default_value = snurp::DEFAULT_MODEL)]
        name: String,
    },
}

impl Cli {
    fn data(&self) -> Result<&Path> {
        self.data
            .as_deref()
            .context("no data folder; give --data DIR or set SNURP_DATA")
    }
}

/// The root of the checkout.
fn workspace() -> &'static Path {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    here.parent().unwrap_or(here)
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    match &cli.command {
        Command::TrainModel { name } => built_in::train(name, cli.data()?)?,
        Command::Pseudogenes { output } => {
            eprintln!("{}", pseudogenes::build(cli.data()?, output)?);
        }
    }
    Ok(())
}
