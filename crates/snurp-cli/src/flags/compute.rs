use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;
use snurp::Device;

use super::one_of;

#[derive(Args)]
#[command(next_help_heading = "Computing")]
pub struct Compute {
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Where to compute
    #[arg(long, default_value = "cpu", value_parser = one_of::<Device>(["cpu", "cuda", "wgpu"]))]
    pub device: Device,
}

impl Compute {
    /// Does `work` on one of the threads asked for, once the device is known to be usable.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.device.check()?;
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .build()?
            .install(work)
    }
}
