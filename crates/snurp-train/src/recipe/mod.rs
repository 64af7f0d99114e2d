//! Training settings.

mod file;
mod published;

use serde::{Deserialize, Serialize};
use snurp_models::architectures::Ensemble;

pub use self::file::RecipeFile;
use crate::{Error, Result};

const LARGEST_BATCH: usize = 1 << 16;

/// How a model is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// How long.
    pub length: Length,
    /// Windows, or crops of a genome, in a step.
    pub batch: usize,
    /// Bases in a crop, for a whole-sequence model; `spliceai` reads its context besides.
    pub crop: usize,
    /// The optimiser.
    pub optimiser: Method,
    /// The learning rate, before the schedule's factor.
    pub rate: f32,
    /// How the rate changes.
    pub schedule: Schedule,
    /// A rate and a schedule for each member of an ensemble, in place of the two above.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<(f32, Schedule)>,
    /// Each step shrinks every weight by this times the rate.
    pub weight_decay: f32,
    /// The loss gains this times the sum of the convolution kernels' absolute values.
    #[serde(default)]
    pub l1: f32,
    /// The loss gains this times the sum of the convolution kernels' squares.
    #[serde(default)]
    pub l2: f32,
    /// The gradient is scaled down to this norm if it is longer.
    pub clip_norm: Option<f32>,
    /// Which epoch's weights a window classifier ends with.
    #[serde(default)]
    pub keep: Keep,
    /// When a window classifier stops early.
    pub patience: Option<Patience>,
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

/// An optimiser. Adam and its kin are as Keras has them, with decay rates of 0.9 and 0.999 and an
/// epsilon of 1e-7.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Method {
    /// Gradient descent with Nesterov momentum.
    Sgd {
        /// The momentum.
        momentum: f32,
    },
    /// Adam.
    Adam,
    /// Adam with the largest recent gradient in place of the root mean square.
    Adamax,
    /// Adam with Nesterov momentum.
    Nadam,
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
    /// One throughout.
    Constant,
    /// Halves at set epochs. A run of another length has the halvings at the same shares of it.
    Halving {
        /// The epochs, counted from 1.
        on_entering: Vec<u64>,
        /// The number of epochs that they are counted in.
        of: u64,
    },
    /// `1 / (1 + decay * step / steps)`.
    InverseTime {
        /// The decay.
        decay: f32,
        /// The steps that it is reckoned over.
        steps: f32,
    },
    /// Rises from zero, holds, and falls in a straight line to zero at the end.
    Trapezoid {
        /// The share of the run at which the rise ends.
        rise_until: f32,
        /// The share of the run at which the fall starts.
        hold_until: f32,
    },
}

/// Which epoch's weights to end with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Keep {
    /// The last.
    #[default]
    Last,
    /// The first with the best validation accuracy; with no validation windows, the last.
    BestAccuracy,
}

/// Training stops once its loss has not fallen for a while.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patience {
    /// For this many epochs.
    pub epochs: usize,
    /// A smaller fall does not count.
    pub least_gain: f64,
}

impl Schedule {
    /// The factor after `step` steps, which are the share `done` of the run.
    pub(crate) fn factor(&self, step: u64, done: f64) -> f32 {
        match self {
            Self::Constant => 1.0,
            Self::Halving { on_entering, of } => {
                let epoch = (*of).min((done * *of as f64) as u64 + 1);
                on_entering
                    .iter()
                    .filter(|&&halved| halved <= epoch)
                    .map(|_| 0.5)
                    .product()
            }
            Self::InverseTime { decay, steps } => 1.0 / (1.0 + decay * step as f32 / steps),
            Self::Trapezoid {
                rise_until,
                hold_until,
            } => (done as f32 / rise_until)
                .min((1.0 - done as f32) / (1.0 - hold_until))
                .clamp(0.0, 1.0),
        }
    }
}

impl Patience {
    /// Whether to stop after epochs with these losses.
    pub(crate) fn is_spent(self, losses: impl Iterator<Item = f64>) -> bool {
        let waited = |(best, waited), loss| {
            if loss < best - self.least_gain {
                (loss, 0)
            } else {
                (best, waited + 1)
            }
        };
        losses.fold((f64::INFINITY, 0), waited).1 >= self.epochs.max(1)
    }
}

impl Recipe {
    /// The learning rate of the parameter called `name`.
    pub(crate) fn rate(&self, name: &str, step: u64, done: f64) -> f32 {
        match Ensemble::member_of(name).and_then(|member| self.members.get(member)) {
            Some((rate, schedule)) => rate * schedule.factor(step, done),
            None => self.rate * self.schedule.factor(step, done),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let length = match self.length {
            Length::Steps(count) | Length::Epochs(count) => count as f64,
            Length::Minutes(minutes) => minutes,
        };
        let clip = self.clip_norm.unwrap_or(1.0).into();
        let positive = [
            ("length of training", length),
            ("batch", self.batch as f64),
            ("rate", self.rate.into()),
            ("clip_norm", clip),
        ];
        if let Some((name, value)) = positive
            .iter()
            .find(|(_, value)| !(value.is_finite() && *value > 0.0))
        {
            return Err(Error::Unsuited(format!(
                "the {name} is {value}, but must be above zero"
            )));
        }
        if self.batch > LARGEST_BATCH {
            return Err(Error::Unsuited(format!(
                "the batch is {}, but must be at most {LARGEST_BATCH}",
                self.batch
            )));
        }
        match [
            ("weight_decay", self.weight_decay),
            ("l1", self.l1),
            ("l2", self.l2),
        ]
        .iter()
        .find(|(_, value)| !(value.is_finite() && *value >= 0.0))
        {
            Some((name, value)) => Err(Error::Unsuited(format!(
                "{name} is {value}, but must be zero or more"
            ))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use snurp_models::Architecture;

    use super::*;

    fn rates(name: &str, epochs: u64) -> Vec<f32> {
        let recipe = Recipe::for_architecture(&Architecture::named(name).unwrap());
        (0..epochs)
            .map(|epoch| recipe.rate("", 0, (epoch as f64 + 0.01) / epochs as f64))
            .collect()
    }

    #[test]
    fn the_papers_rates_by_epoch() {
        assert_eq!(
            rates("dranetsplicer", 20),
            [
                &[0.01; 4][..],
                &[0.005; 5],
                &[0.0025; 5],
                &[0.00125; 5],
                &[0.000625]
            ]
            .concat()
        );
        assert_eq!(
            rates("deep-splicer", 10),
            [&[1e-3; 6][..], &[5e-4, 2.5e-4, 1.25e-4, 6.25e-5]].concat()
        );
    }

    #[test]
    fn each_member_has_its_own_rate() {
        let recipe = Recipe::for_architecture(&Architecture::named("ensemblesplice").unwrap());
        assert!((recipe.rate("member3.conv1.weight", 300, 0.0) - 0.0065 / 1.4).abs() < 1e-9);
    }

    #[test]
    fn small_gains_do_not_renew_patience() {
        let patience = Patience {
            epochs: 2,
            least_gain: 0.1,
        };
        assert!(patience.is_spent([1.0, 0.95, 0.92].into_iter()));
        assert!(!patience.is_spent([1.0, 0.95, 0.85].into_iter()));
    }
}
