//! Training, validation and test parts, and the ways to divide windows among them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::error::{Error, Result};

/// One part of a data set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// What a model is fitted on.
    Train,
    /// What settings and epochs are chosen on.
    Valid,
    /// What is scored only to report.
    Test,
}

impl Part {
    /// Every part, in order.
    pub const ALL: [Self; 3] = [Self::Train, Self::Valid, Self::Test];

    /// `train`, `valid` or `test`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Valid => "valid",
            Self::Test => "test",
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let part = Self::ALL.into_iter().find(|part| part.name() == text);
        part.ok_or_else(|| {
            Error::Settings(format!("{text:?} is not a part; use train, valid or test"))
        })
    }
}

/// The percentage of windows in each part. They must add up to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shares {
    /// The percentage to train on.
    pub train: u8,
    /// The percentage to validate on.
    pub valid: u8,
    /// The percentage to test on.
    pub test: u8,
}

impl Shares {
    /// The three percentages.
    pub const fn new(train: u8, valid: u8, test: u8) -> Self {
        Self { train, valid, test }
    }

    pub(super) fn of(self, part: Part) -> usize {
        [self.train, self.valid, self.test][part as usize].into()
    }

    /// The part of the window at `index` among `count` shuffled windows.
    pub(super) fn part_at(self, index: usize, count: usize) -> Part {
        let up_to = |percent: usize| (count * percent + 50) / 100;
        if index < up_to(self.of(Part::Train)) {
            Part::Train
        } else if index < up_to(100 - self.of(Part::Test)) {
            Part::Valid
        } else {
            Part::Test
        }
    }

    pub(super) fn check(self) -> Result<()> {
        match Part::ALL.map(|part| self.of(part)).iter().sum::<usize>() {
            100 => Ok(()),
            sum => Err(Error::Settings(format!(
                "the shares {self} add up to {sum}; make them add up to 100"
            ))),
        }
    }
}

impl fmt::Display for Shares {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.train, self.valid, self.test)
    }
}

/// How windows are divided among the parts. A file with a fixed part goes there under any split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Each class at random by window, as in the papers, whose shares are in
    /// [`Protocol::shares`](super::Protocol::shares). Overlapping windows and paralogues can fall
    /// on both sides, which flatters a model. A genome that has regions is confined to them.
    Random(Shares),
    /// By each genome's regions: a window lies wholly inside those of its part. Where regions
    /// overlap, test comes before validation, and that before training. A genome with no training
    /// regions trains on all that is left, and files with no fixed part are trained on.
    Regions,
    /// As the files give it: each has a fixed part, and there is no genome.
    Files,
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random(shares) => write!(f, "random by window, {shares}"),
            Self::Regions => f.write_str("by regions"),
            Self::Files => f.write_str("as the files give it"),
        }
    }
}
