//! A model: its card, its network and its weights.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::OnceLock;

use snurp_core::{Network, Parameter};

use crate::{Architecture, BUILT_IN, BuiltIn, Card, Error, Purpose, Result, file};

/// An architecture with its weights and its [`Card`].
#[derive(Clone, Debug)]
pub struct Model {
    /// How to use the weights. Its architecture and window must stay as they are.
    pub card: Card,
    network: Network,
    weights: Vec<f32>,
    pub(crate) checksum: OnceLock<String>,
}

impl Model {
    /// A built-in model by name, or else a model file.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        Self::open_among(name, BUILT_IN)
    }

    /// The same, with another list of built-in models.
    pub fn open_among(name: impl AsRef<Path>, built_in: &[BuiltIn]) -> Result<Self> {
        let path = name.as_ref();
        let name = path.display().to_string();
        if let Some(built_in) = built_in.iter().find(|built_in| built_in.name == name) {
            return built_in.load();
        }
        match (file::read(path), Architecture::named(&name)) {
            (Ok(bytes), _) => Self::from_bytes(&bytes, &name),
            (Err(_), Ok(architecture)) => {
                let data = if architecture.reads_windows() {
                    "--dataset DIR"
                } else {
                    "--genome FASTA --annotation FILE"
                };
                Err(Error::Untrained { name, data })
            }
            (Err(cause), _) if cause.kind() == ErrorKind::NotFound => {
                let known: Vec<_> = built_in.iter().map(|built_in| built_in.name).collect();
                Err(Error::Unknown {
                    name,
                    known: known.join(", "),
                })
            }
            (Err(cause), _) => Err(Error::Read {
                path: path.into(),
                cause,
            }),
        }
    }

    /// Reads the bytes of a model file or, with the `foreign` feature, the Keras file of Deep
    /// Splicer or SpliceAI, or the PyTorch file of OpenSpliceAI. `name` is for messages.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        // A model file's length comes first, and could be any of these, but its JSON follows.
        let opening = if bytes.get(8) == Some(&b'{') {
            &[]
        } else {
            bytes
        };
        let decoded = match opening {
            #[cfg(feature = "foreign")]
            [0x89, b'H', b'D', b'F', ..] => crate::foreign::keras::decode(bytes),
            #[cfg(feature = "foreign")]
            [b'P', b'K', 3, 4, ..] | [0x80, 2..=5, ..] => crate::foreign::pytorch::decode(bytes),
            #[cfg(not(feature = "foreign"))]
            [0x89, b'H', b'D', b'F', ..] | [b'P', b'K', 3, 4, ..] | [0x80, 2..=5, ..] => Err("a Keras or PyTorch file, which this build cannot read; turn on the `foreign` feature".into()),
            _ => file::decode(bytes),
        };
        decoded.map_err(|cause| Error::Format {
            name: name.into(),
            cause,
        })
    }

    /// The bytes of the model's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        file::encode(self).map_err(|cause| Error::Format {
            name: "the model".into(),
            cause,
        })
    }

    /// A model with starting weights drawn from `seed`.
    pub fn untrained(card: Card, seed: u64) -> Result<Self> {
        let network = card.network(Purpose::Predict)?;
        Ok(Self {
            weights: network.draw_weights(seed),
            checksum: OnceLock::new(),
            card,
            network,
        })
    }

    /// A model with the given flat weights. Those of layers that only training uses are dropped.
    pub fn with_weights(card: Card, mut weights: Vec<f32>) -> Result<Self> {
        let network = card.network(Purpose::Predict)?;
        let (expected, found) = (network.weight_count(), weights.len());
        if found != expected && found != card.network(Purpose::Train)?.weight_count() {
            return Err(snurp_core::Error::WeightCount { expected, found }.into());
        }
        weights.truncate(expected);
        let damaged = |parameter: &&Parameter| {
            !weights[parameter.range()]
                .iter()
                .fold(true, |finite, weight| finite & weight.is_finite())
        };
        if let Some(Parameter { name, .. }) = network.parameters().iter().find(damaged) {
            return Err(Error::Unsuited(format!(
                "the tensor {name} holds a value that is not a number"
            )));
        }
        Ok(Self {
            card,
            network,
            weights,
            checksum: OnceLock::new(),
        })
    }

    /// The network that predicts.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The flat weights, batch-norm statistics included.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The SHA-256 of the weights, in hexadecimal.
    pub fn checksum(&self) -> String {
        self.checksum
            .get_or_init(|| file::checksum(&self.weights))
            .clone()
    }
}
