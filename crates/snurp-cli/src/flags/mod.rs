//! Flags that several commands share.

mod compute;
mod genomes;
mod introns;
mod models;
mod pages;
mod sharding;
mod values;

use std::path::{Path, PathBuf};

use clap::Args;

pub use self::compute::Compute;
pub use self::genomes::Genomes;
pub use self::introns::{Lengths, Orfs};
pub use self::models::{Models, open_models};
pub use self::pages::{OpenPages, Pages};
pub use self::sharding::Sharding;
pub use self::values::{one_of, positive, probability};

pub const STRANDS: [&str; 3] = ["both", "+", "-"];

#[derive(Args)]
pub struct Destination {
    /// The file to write, once it is complete [default: standard output]
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
}

impl Destination {
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref()
    }
}
