//! The architectures. Each is one function against [`snurp_core::Layers`], and its settings.

pub mod dranetsplicer;
mod encoding;
pub(crate) mod head;
pub mod snurpnet;

use serde::{Deserialize, Serialize};
use snurp_core::{Input, Layers, Network};
use snurp_seqio::SiteKind;

pub use self::head::Head;
use crate::{Card, Error, Result, WindowSpec};

/// Keras's epsilon for batch norm, which every paper here keeps.
const KERAS_EPSILON: f32 = 1e-3;

/// An architecture with its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name")]
#[non_exhaustive]
pub enum Architecture {
    /// Our whole-genome model.
    #[serde(rename = "snurpnet")]
    SnurpNet(snurpnet::Config),
    /// The residual attention network of Liu et al. 2024.
    #[serde(rename = "dranetsplicer")]
    DraNetSplicer(dranetsplicer::Config),
}

/// What a network is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One output: the logits.
    Predict,
    /// The logits, then any outputs that only training uses. Their parameters come last.
    Train,
}

impl Architecture {
    /// Every architecture, with its published settings.
    pub fn all() -> Vec<Self> {
        vec![
            Self::SnurpNet(Default::default()),
            Self::DraNetSplicer(Default::default()),
        ]
    }

    /// The architecture of this name, with its published settings.
    pub fn named(name: &str) -> Result<Self> {
        Self::all()
            .into_iter()
            .find(|known| known.name() == name)
            .ok_or_else(|| {
                let known: Vec<_> = Self::all().iter().map(Self::name).collect();
                Error::Unsuited(format!(
                    "unknown architecture {name:?}; the architectures are {}",
                    known.join(", ")
                ))
            })
    }

    /// Its name on the command line and in model files.
    pub fn name(&self) -> &'static str {
        match self {
            Self::SnurpNet(_) => "snurpnet",
            Self::DraNetSplicer(_) => "dranetsplicer",
        }
    }

    /// What it is, in a few words.
    pub fn summary(&self) -> &'static str {
        match self {
            Self::SnurpNet(_) => "whole-genome model: a token per candidate site, and gated scans",
            Self::DraNetSplicer(_) => "residual network with channel attention (Liu et al. 2024)",
        }
    }

    /// Whether it classifies windows; otherwise it reads whole sequences.
    pub fn reads_windows(&self) -> bool {
        !matches!(self, Self::SnurpNet(_))
    }

    /// How a window classifier's logits become probabilities.
    pub fn head(&self) -> Head {
        Head::Softmax
    }

    /// A window classifier's inputs, from the base codes of `batch` windows laid end to end.
    pub fn encode_windows(&self, codes: &[u8], batch: usize) -> Vec<Input> {
        vec![encoding::bases(codes, batch)]
    }
}

impl Card {
    /// The card of an untrained model with the window that its architecture was published with.
    pub fn published(architecture: Architecture) -> Self {
        let window = WindowSpec {
            length: 402,
            offsets: [200, 200],
            kinds: vec![SiteKind::Donor],
            gc_donors: false,
        };
        let window = architecture.reads_windows().then_some(window);
        Self::new(architecture, window)
    }

    /// Builds the card's network.
    pub fn network(&self, purpose: Purpose) -> Result<Network> {
        self.check()?;
        let mut net = Layers::new();
        let mut outputs = match (&self.architecture, &self.window) {
            (Architecture::SnurpNet(config), None) => config.define(&mut net, purpose)?,
            (Architecture::DraNetSplicer(config), Some(window)) => {
                config.define(&mut net, window)?
            }
            (architecture, _) => {
                let reads = if architecture.reads_windows() {
                    "windows"
                } else {
                    "whole sequences, not windows"
                };
                return Err(Error::Unsuited(format!(
                    "{} reads {reads}",
                    architecture.name()
                )));
            }
        };
        if purpose == Purpose::Predict {
            outputs.truncate(1);
        }
        Ok(net.finish(&outputs)?)
    }
}

/// Fails unless a setting lies in its range.
fn within(setting: &str, value: usize, range: std::ops::RangeInclusive<usize>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::Unsuited(format!(
        "{setting} is {value}, but must be from {} to {}",
        range.start(),
        range.end()
    )))
}
