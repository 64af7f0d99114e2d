//! The `snurp` command. Each subcommand parses its flags, makes a library call and prints.

mod commands;
mod exit;
mod files;
mod flags;
mod help;
mod reporter;

use std::process::ExitCode;

use clap::FromArgMatches;

use crate::help::Cli;
use crate::reporter::Reporter;

/// Training frees and takes large tensors at every step, which the system allocator would hand
/// back to the kernel each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli =
        Cli::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    exit::status(cli.command.run(&Reporter::new(cli.quiet)))
}
