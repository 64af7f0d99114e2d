//! The subcommands, one to a module.

mod evaluate;
mod models;
mod scan;
#[cfg(feature = "train")]
mod train;

use anyhow::Result;
use clap::Subcommand;

use crate::report::Reporter;

#[derive(Subcommand)]
pub enum Command {
    Scan(scan::Scan),
    #[cfg(feature = "train")]
    Train(train::Train),
    Evaluate(evaluate::Evaluate),
    Models(models::List),
}

impl Command {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        match self {
            Self::Scan(scan) => scan.compute.run(|| scan.run(reporter)),
            #[cfg(feature = "train")]
            Self::Train(train) => train.compute.run(|| train.run(reporter)),
            Self::Evaluate(evaluate) => evaluate.compute.run(|| evaluate.run(reporter)),
            Self::Models(list) => list.run(),
        }
    }
}
