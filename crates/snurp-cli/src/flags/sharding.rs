use std::path::Path;

use anyhow::Result;
use clap::Args;
use snurp::Scanner;
use snurp::seqio::Format;
use snurp::seqio::shard::{Job, Shard, fingerprint};

#[derive(Args)]
pub struct Sharding {
    /// Do only the I-th of N equal parts, counted from 1, for `snurp merge` to join
    #[arg(long, value_name = "I/N", help_heading = "Output")]
    shard: Option<Shard>,
}

impl Sharding {
    /// What tells these inputs from others, if there is a shard. Fails for a pipe.
    pub fn fingerprints(&self, inputs: &[&Path]) -> Result<String> {
        let each = inputs
            .iter()
            .filter(|_| self.shard.is_some())
            .map(|input| fingerprint(input));
        Ok(each.collect::<Result<Vec<_>, _>>()?.join("+"))
    }

    /// The shard, if there is one, and what it is of.
    pub fn job(
        &self,
        scanner: &Scanner,
        format: Option<Format>,
        inputs: String,
        flags: String,
    ) -> Option<(Shard, Job)> {
        let (calls, settings) = (
            format.map(|format| (format, scanner.site_share())),
            format!("{} {flags}", env!("CARGO_PKG_VERSION")),
        );
        Some((
            self.shard?,
            Job {
                calls,
                models: scanner.checksums().into(),
                inputs,
                settings,
            },
        ))
    }
}
