//! Time on the clock and on the processor, and the machine that it was spent on.

use std::ops::Add;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use snurp::Device;
use snurp_core::Isa;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Spent {
    /// On the clock, which also runs while the process is stopped or waits for a core.
    pub seconds: f64,
    /// Summed over this process's threads. `None` where the system does not tell.
    pub cpu_seconds: Option<f64>,
}

impl Add for Spent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            seconds: self.seconds + other.seconds,
            cpu_seconds: self
                .cpu_seconds
                .into_iter()
                .chain(other.cpu_seconds)
                .reduce(Add::add),
        }
    }
}

pub struct Clock(Instant, Option<f64>);

/// The user and system time that Linux gives, in hundredths of a second.
fn cpu_seconds() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let times = status
        .rsplit_once(')')?
        .1
        .split_whitespace()
        .skip(11)
        .take(2);
    times
        .map(|ticks| Some(ticks.parse::<f64>().ok()? / 100.0))
        .sum()
}

impl Clock {
    pub fn start() -> Self {
        Self(Instant::now(), cpu_seconds())
    }

    pub fn spent(&self) -> Spent {
        Spent {
            seconds: self.0.elapsed().as_secs_f64(),
            cpu_seconds: cpu_seconds().zip(self.1).map(|(now, start)| now - start),
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Machine {
    pub processor: String,
    pub instructions: String,
    pub device: String,
    pub threads: usize,
}

impl Machine {
    pub fn this(device: Device) -> Self {
        Self {
            processor: crate::tools::processor("model name")
                .unwrap_or_else(|| std::env::consts::ARCH.into()),
            instructions: Isa::current().name().into(),
            device: device.to_string(),
            threads: rayon::current_num_threads(),
        }
    }
}
