use std::io::Write;

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;
use snurp::seqio::Output;

/// Write a shell's completions
#[derive(Args)]
#[command(
    after_help = "Example:\n  snurp completions bash > ~/.local/share/bash-completion/completions/snurp"
)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Result<()> {
        // clap_complete would panic if it could not write.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::help::command(),
            "snurp",
            &mut script,
        );
        let mut output = Output::create(None)?;
        output.write_all(&script)?;
        Ok(output.finish()?)
    }
}
