//! A model: its card, its network and its weights.

use std::sync::OnceLock;

use snurp_core::{Network, Parameter};

use crate::{Card, Error, Purpose, Result, file};

/// An architecture with its weights and its [`Card`]. Threads may share one.
///
/// ```
/// use snurp_models::Model;
///
/// let model = Model::open("eukaryote")?;
/// let again = Model::from_bytes(&model.to_bytes()?, "a copy")?;
/// assert_eq!((again.checksum(), again.card), (model.checksum(), model.card));
/// # Ok::<(), snurp_models::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    /// How to use the weights. Its architecture and window must stay as they are.
    pub card: Card,
    network: Network,
    weights: Vec<f32>,
    pub(crate) checksum: OnceLock<String>,
}

impl Model {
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
