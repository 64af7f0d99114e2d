use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use snurp::seqio::shard::Shards;

use crate::files::Files;
use crate::flags::Destination;
use crate::reporter::Reporter;

/// Join the outputs of --shard
///
/// Writes what a single run would have, byte for byte. Nothing is written unless every shard is
/// there once, whole, and of the same models, input and settings.
#[derive(Args)]
#[command(after_help = "Example:\n  snurp merge part*.shard -o sites.bed")]
pub struct Merge {
    /// The shards, in any order
    #[arg(required = true)]
    shards: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,
}

impl Merge {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        Files::reading(&self.shards)?.claim(self.destination.path())?;
        reporter.notes(Shards::check(&self.shards)?.merge(self.destination.path())?);
        Ok(())
    }
}
