use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap_mangen::Man;
use snurp::seqio::{Error, Output};

/// Write the man pages
#[derive(Args)]
#[command(after_help = "Example:\n  snurp man ~/.local/share/man/man1")]
pub struct Manual {
    /// The folder for snurp.1, and for a page on each command
    folder: PathBuf,
}

impl Manual {
    pub fn run(&self) -> Result<()> {
        std::fs::create_dir_all(&self.folder).map_err(|error| Error::io(&self.folder, error))?;
        let mut command = crate::help::command().disable_help_subcommand(true);
        command.build();
        for command in command.get_subcommands().chain([&command]) {
            let page =
                Man::new(command.clone()).source(concat!("snurp ", env!("CARGO_PKG_VERSION")));
            let mut output = Output::create(Some(&self.folder.join(page.get_filename())))?;
            page.render(&mut output)?;
            output.finish()?;
        }
        Ok(())
    }
}
