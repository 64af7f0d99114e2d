//! What training reports as it goes.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

/// The state of training at one validation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Steps taken.
    pub step: u64,
    /// Passes over the training windows so far, for a window classifier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub epoch: Option<f64>,
    /// The mean training loss since the record before.
    pub loss: f64,
    /// Other figures, by name.
    pub figures: BTreeMap<String, f64>,
}

impl Record {
    /// The records that a model's card holds; none for a model that was not trained here.
    pub fn history(card: &snurp_models::Card) -> Vec<Self> {
        Vec::deserialize(&card.provenance.history).unwrap_or_default()
    }
}

/// Something that happened.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A line that a user should see.
    Note(&'a str),
    /// A step was taken.
    Step {
        /// Steps so far.
        step: u64,
        /// The share of the run that is done, from 0 to 1.
        done: f64,
        /// This step's loss.
        loss: f64,
    },
    /// The model was validated.
    Validated(&'a Record),
}

/// Hears each [`Event`]. Breaking at a step writes a checkpoint and ends the run with
/// [`Error::Stopped`](crate::Error::Stopped).
pub type Observer<'a> = &'a mut dyn FnMut(Event) -> ControlFlow<()>;

impl std::fmt::Display for Record {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.epoch {
            Some(epoch) => write!(f, "epoch {}", (epoch * 100.0).round() / 100.0)?,
            None => write!(f, "step {}", self.step)?,
        }
        write!(f, ": loss {:.4}", self.loss)?;
        self.figures
            .iter()
            .try_for_each(|(name, value)| write!(f, ", {name} {value:.4}"))
    }
}
