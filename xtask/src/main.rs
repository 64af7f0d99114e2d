//! Development tasks, run as `cargo xtask COMMAND`.

mod accuracy;
mod built_in;
mod experiments;
mod gpu_bundle;
mod measure;
mod ncbi;
mod parity;
mod peers;
mod pseudogenes;
mod scale;
mod tools;
mod variants;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use snurp::Device;
use snurp::seqio::AnnotatedGenome;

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
    /// Run the cells of an experiment that have no record yet
    Experiment(experiments::Experiment),
    /// Write docs/results.md from the experiments' records
    Results(experiments::Results),
    /// Run a paper's hyperparameter search
    Search(experiments::Search),
    /// Fetch the papers' assemblies and annotations from NCBI
    Data(ncbi::Data),
    /// Stitch the human splice-site windows into pseudo-genes to train on
    Pseudogenes {
        /// The folder to write genome.fa and genes.bed to
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Cut longer introns to this many bases
        #[arg(long, value_name = "BASES", default_value_t = pseudogenes::SETS[0].1)]
        longest_intron: usize,
    },
    /// Rebuild a built-in model from its recipe in xtask/recipes
    TrainModel {
        /// The model's name
        #[arg(default_value = snurp::DEFAULT_MODEL)]
        name: String,
        /// cpu; or cuda or wgpu, which xtask must be built with
        #[arg(long, default_value = "cpu")]
        device: Device,
    },
    /// Measure the built-in genome models, and write their cards and docs/models.md
    Accuracy(accuracy::Accuracy),
    /// Time snurp beside PyTorch and ONNX Runtime, and write docs/performance.md
    Peers(peers::Peers),
    /// Time `snurp variants` beside the spliceai command, and measure the models on MFASS
    Variants(variants::Variants),
    /// Time every command on small and large inputs, and write docs/limits.md
    Scale(scale::Scale),
    /// Run a program, and print its time and memory
    #[command(hide = true)]
    Measure {
        program: OsString,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Check a device's outputs and gradients against the CPU's
    Parity {
        /// cuda or wgpu, which xtask must be built with; or cpu, for the tuned kernels
        #[arg(long)]
        device: Device,
        /// Check only these architectures
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        only: Vec<String>,
    },
    /// Pack the parity checks and the timings for a machine with a GPU but no Rust
    GpuBundle {
        /// cuda or wgpu
        #[arg(long, default_value = "cuda")]
        device: Device,
        /// The archive to write
        #[arg(short, long, default_value = "snurp-gpu.tar.xz")]
        output: PathBuf,
    },
}

impl Cli {
    fn data(&self) -> Result<&Path> {
        self.data
            .as_deref()
            .context("no data folder; give --data DIR or set SNURP_DATA")
    }
}

/// The root of the checkout when cargo runs this, and otherwise the current folder.
fn workspace() -> PathBuf {
    match std::env::var_os("CARGO_MANIFEST_DIR") {
        Some(here) => Path::new(&here).join(".."),
        None => std::env::current_dir().unwrap_or_default(),
    }
}

/// The bundled Arabidopsis excerpt and its annotation.
fn excerpt_files() -> [PathBuf; 2] {
    ["fa.gz", "gff3.gz"].map(|ending| {
        workspace()
            .join("examples/data/arabidopsis")
            .with_extension(ending)
    })
}

fn excerpt() -> Result<AnnotatedGenome> {
    let [fasta, annotation] = excerpt_files();
    Ok(AnnotatedGenome::read(&fasta, &annotation)?)
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    match &cli.command {
        Command::Experiment(experiment) => experiment.run(cli.data.as_deref())?,
        Command::Results(results) => results.run()?,
        Command::Search(search) => search.run(cli.data.as_deref())?,
        Command::Data(data) => data.run()?,
        Command::TrainModel { name, device } => built_in::train(name, cli.data()?, *device)?,
        Command::Accuracy(accuracy) => accuracy.run(cli.data()?)?,
        Command::Peers(peers) => peers.run(cli.data.as_deref())?,
        Command::Variants(variants) => variants.run(cli.data()?)?,
        Command::Scale(scale) => scale.run()?,
        Command::Measure { program, arguments } => measure::print(program, arguments)?,
        Command::Parity { device, only } => parity::check(*device, only)?,
        Command::GpuBundle { device, output } => gpu_bundle::write(*device, output)?,
        Command::Pseudogenes {
            output,
            longest_intron,
        } => {
            eprintln!(
                "{}",
                pseudogenes::build(cli.data()?, output, *longest_intron)?
            );
        }
    }
    Ok(())
}
