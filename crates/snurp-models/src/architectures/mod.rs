//! The architectures. Each is one function against [`snurp_core::Layers`], and its settings.

mod baselines;
mod catalogue;
pub mod deep_splicer;
pub mod dranetsplicer;
mod encoding;
mod ensemble;
pub(crate) mod head;
pub mod recurrent;
pub mod resnet;
pub mod snurpnet;
pub mod spliceai;

use serde::{Deserialize, Serialize};
use snurp_core::{Cell, Layers, Network, Tensor};

pub use self::encoding::encode_windows;
pub use self::ensemble::Ensemble;
pub use self::head::Head;
use crate::{Card, Error, Result, WindowSpec};

/// Keras's epsilon for batch norm, which every paper here keeps.
const KERAS_EPSILON: f32 = 1e-3;

/// An architecture with its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Architecture {
    /// Our whole-genome model.
    SnurpNet(snurpnet::Config),
    /// The network of Jaganathan et al. 2019, and of OpenSpliceAI.
    SpliceAi(spliceai::Config),
    /// The residual attention network of Liu et al. 2024.
    DraNetSplicer(dranetsplicer::Config),
    /// A ResNet of 18 layers.
    ResNet18(resnet::Config),
    /// A ResNet of 34 layers.
    ResNet34(resnet::Config),
    /// A ResNet of 50 layers, in bottlenecks.
    ResNet50(resnet::Config),
    /// The network of Fernandez-Castillo et al. 2022.
    #[serde(rename = "deep-splicer")]
    DeepSplicer(deep_splicer::Config),
    /// The network of Canatalay and Ucan 2022.
    #[serde(rename = "bilstm-gru")]
    BiLstmGru(recurrent::BiLstmGru),
    /// One-way LSTM layers with peepholes.
    Lstm(recurrent::Stack),
    /// One-way GRU layers.
    Gru(recurrent::Stack),
    /// A one-way layer of rectified units.
    Irnn(recurrent::Irnn),
    /// The baseline of Wang et al. 2019.
    SpliceFinder {},
    /// The baseline of Albaradei et al. 2020.
    Splice2Deep {},
    /// The baseline of Akpokiro et al. 2022.
    EnsembleSplice {},
    /// The baseline of Zuallaert et al. 2018.
    SpliceRover {},
}

/// What a network is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One output: the logits.
    Predict,
    /// The outputs that have a loss. Parameters that only training uses come last.
    Train,
}

impl Card {
    /// Builds the card's network.
    pub fn network(&self, purpose: Purpose) -> Result<Network> {
        self.check()?;
        let mut net = Layers::new();
        let outputs = self
            .architecture
            .define(&mut net, self.window.as_ref(), purpose)?;
        Ok(net.finish(match purpose {
            Purpose::Predict => &outputs[..1],
            Purpose::Train if self.architecture.ensemble().is_some() => &outputs[1..],
            Purpose::Train => &outputs,
        })?)
    }
}

impl Architecture {
    fn define(
        &self,
        net: &mut Layers,
        window: Option<&WindowSpec>,
        purpose: Purpose,
    ) -> Result<Vec<Tensor>> {
        match (self, window) {
            (Self::SnurpNet(config), None) => config.define(net, purpose),
            (Self::SpliceAi(config), None) => config.define(net),
            (Self::DraNetSplicer(config), Some(window)) => config.define(net, window),
            (Self::ResNet18(config), Some(window)) => {
                config.define(net, window, resnet::BASIC, [2, 2, 2, 2])
            }
            (Self::ResNet34(config), Some(window)) => {
                config.define(net, window, resnet::BASIC, [3, 4, 6, 3])
            }
            (Self::ResNet50(config), Some(window)) => {
                config.define(net, window, resnet::BOTTLENECK, [3, 4, 6, 3])
            }
            (Self::DeepSplicer(config), Some(window)) => config.define(net, window),
            (Self::BiLstmGru(config), Some(window)) => config.define(net, window),
            (Self::Lstm(config), Some(window)) => {
                config.define(net, window, Cell::PeepholeLstm, None)
            }
            (Self::Gru(config), Some(window)) => config.define(net, window, Cell::Gru, None),
            (Self::Irnn(config), Some(window)) => config.define(net, window),
            (Self::SpliceFinder {}, Some(window)) => Ok(vec![baselines::splicefinder(net, window)]),
            (Self::Splice2Deep {}, Some(window)) => Ensemble::SPLICE2DEEP.define(net, window),
            (Self::EnsembleSplice {}, Some(window)) => Ensemble::ENSEMBLESPLICE.define(net, window),
            (Self::SpliceRover {}, Some(window)) => Ok(vec![baselines::splicerover(net, window)]),
            (_, None) => Err(Error::Unsuited(format!(
                "{} learns from windows; build them with `snurp dataset`, and give --dataset",
                self.name()
            ))),
            (_, Some(_)) => Err(Error::Unsuited(format!(
                "{} learns from whole genomes, not windows; give --genome and --annotation, or another --arch",
                self.name()
            ))),
        }
    }
}

/// Batch norm, then the rectifier.
fn norm_relu(net: &mut Layers, name: &str, x: Tensor) -> Tensor {
    let x = net.batch_norm(&format!("{name}.norm"), x, KERAS_EPSILON);
    net.relu(x)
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
