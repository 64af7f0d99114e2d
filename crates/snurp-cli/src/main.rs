//! The `snurp` command. Each subcommand parses its flags, makes a library call and prints.

mod commands;
mod options;
mod pages;
mod report;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::report::Reporter;

/// Training frees and takes large tensors at every step, which the system allocator would hand
/// back to the kernel each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Find splice sites in DNA
#[derive(Parser)]
#[command(
    name = "snurp",
    version,
    after_help = "Example:\n  snurp scan genome.fa.gz -o sites.bed"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print nothing but results and errors
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

/// Whether whatever read our output has gone away, as `head` does once it has enough.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let file = match error.downcast_ref() {
        Some(snurp::Error::File(file)) => Some(file),
        _ => error.downcast_ref::<snurp::seqio::Error>(),
    };
    file.is_some_and(snurp::seqio::Error::is_broken_pipe)
        || error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.run(&Reporter::new(cli.quiet)) {
        Err(error) if !is_broken_pipe(&error) => {
            Reporter::new(false).note(format!("error: {error}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
