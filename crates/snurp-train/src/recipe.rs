//! Training settings.

use serde::{Deserialize, Serialize};
use snurp_models::Architecture;

use crate::{Error, Result};

/// How a model is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// How long.
    pub length: Length,
    /// Windows, or crops of a genome, in a step.
    pub batch: usize,
    /// Bases in a crop, for a whole-sequence model.
    pub crop: usize,
    /// The optimiser.
    pub optimiser: Method,
    /// The learning rate, before the schedule's factor.
    pub rate: f32,
    /// How the rate changes.
    pub schedule: Schedule,
    /// Each step shrinks every weight by this times the rate.
    pub weight_decay: f32,
    /// The gradient is scaled down to this norm if it is longer.
    pub clip_norm: Option<f32>,
}

/// How long to train.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Length {
    /// Optimiser steps.
    Steps(u64),
    /// Passes over the training windows, or as many bases as both strands of the sources have.
    Epochs(u64),
    /// Time on the clock, validation and calibration included.
    Minutes(f64),
}

/// An optimiser.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Method {
    /// Muon for matrices with at least 16 rows and columns, and Adam for the rest.
    Muon {
        /// Muon's rate, as a share of Adam's.
        rate_share: f32,
        /// Muon's Nesterov momentum.
        momentum: f32,
        /// Adam's two decay rates.
        betas: [f32; 2],
    },
}

/// The factor on the learning rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Schedule {
    /// Rises from zero, holds, and falls in a straight line to zero at the end.
    Trapezoid {
        /// The share of the run at which the rise ends.
        rise_until: f32,
        /// The share of the run at which the fall starts.
        hold_until: f32,
    },
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    /// The share of the run that is done.
    pub done: f32,
}

impl Schedule {
    pub(crate) fn factor(&self, Moment { done }: Moment) -> f32 {
        match *self {
            Self::Trapezoid {
                rise_until,
                hold_until,
            } => (done / rise_until)
                .min((1.0 - done) / (1.0 - hold_until))
                .clamp(0.0, 1.0),
        }
    }
}

impl Recipe {
    /// The recipe that an architecture was published with.
    pub fn for_architecture(_architecture: &Architecture) -> Self {
        Self {
            length: Length::Steps(15_000),
            batch: 8,
            crop: 9216,
            optimiser: Method::Muon {
                rate_share: 0.75,
                momentum: 0.95,
                betas: [0.9, 0.99],
            },
            rate: 0.004,
            schedule: Schedule::Trapezoid {
                rise_until: 0.04,
                hold_until: 0.3,
            },
            weight_decay: 0.05,
            clip_norm: Some(5.0),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let positive = |value: f64| value.is_finite() && value > 0.0;
        let length = match self.length {
            Length::Steps(count) | Length::Epochs(count) => count as f64,
            Length::Minutes(minutes) => minutes,
        };
        let settings = [
            ("length of training", length),
            ("batch", self.batch as f64),
            ("rate", self.rate.into()),
        ];
        match settings.iter().find(|setting| !positive(setting.1)) {
            Some((name, value)) => Err(Error::Unsuited(format!(
                "the {name} is {value}, but must be above zero"
            ))),
            None => Ok(()),
        }
    }
}
