//! Calls in order of score: top-k accuracy, average precision and thresholds.

use serde::{Deserialize, Serialize};

use crate::ratio::ratio;

/// Scored items, best first. Among equal scores the false items come first, so ties earn nothing.
///
/// Building one costs a sort; each measure is then at most one pass.
#[derive(Clone, Debug)]
pub struct Ranking {
    items: Vec<(f32, bool)>,
    positives: usize,
}

/// How a set of calls compares with the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// True items that were called.
    pub true_positives: usize,
    /// False items that were called.
    pub false_positives: usize,
    /// True items that were not called.
    pub false_negatives: usize,
    /// The share of calls that are true.
    pub precision: Option<f64>,
    /// The share of true items that were called.
    pub recall: Option<f64>,
    /// The harmonic mean of precision and recall.
    pub f1: Option<f64>,
}

impl Detection {
    /// Derives the ratios from the three counts.
    pub fn new(true_positives: usize, false_positives: usize, false_negatives: usize) -> Self {
        let called = true_positives + false_positives;
        let positives = true_positives + false_negatives;
        Self {
            true_positives,
            false_positives,
            false_negatives,
            precision: ratio(true_positives, called),
            recall: ratio(true_positives, positives),
            f1: ratio(2 * true_positives, called + positives),
        }
    }
}

/// A threshold, and the result of calling every item that scores as much or more.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatingPoint {
    /// The lowest score that is called.
    pub threshold: f32,
    /// The counts and ratios there.
    #[serde(flatten)]
    pub detection: Detection,
}

/// A key by which scores sort totally: NaN is lowest, and the two zeros are one.
pub(crate) fn orderable(score: f32) -> f32 {
    if score.is_nan() {
        f32::NEG_INFINITY
    } else {
        score + 0.0
    }
}

impl Ranking {
    /// Ranks pairs of score and truth.
    ///
    /// `positives` counts all true items, those that were never scored included: they are misses
    /// at every threshold. It is raised to the number of true items in `scored` if it is lower.
    pub fn new(scored: impl IntoIterator<Item = (f32, bool)>, positives: usize) -> Self {
        let mut items: Vec<_> = scored
            .into_iter()
            .map(|(score, truth)| (orderable(score), truth))
            .collect();
        items.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let positives = positives.max(hits(&items));
        Self { items, positives }
    }

    /// The number of true items, scored or not.
    pub fn positives(&self) -> usize {
        self.positives
    }

    /// The number of false items.
    pub fn negatives(&self) -> usize {
        self.items.len() - hits(&self.items)
    }

    /// The share of true items among the first k, where k is the number of true items.
    pub fn top_k(&self) -> Option<f64> {
        let first = &self.items[..self.positives.min(self.items.len())];
        ratio(hits(first), self.positives)
    }

    /// The mean, over all true items, of the precision at each one's rank; 0 for one never scored.
    ///
    /// Where scores tie this is at most [`Curves::pr_auc`](crate::Curves::pr_auc), which takes
    /// tied items together.
    pub fn average_precision(&self) -> Option<f64> {
        let ranks = (1u64..).zip(&self.items).filter(|(_, item)| item.1);
        let area = (1u64..).zip(ranks).fold(0.0, |area, (found, (rank, _))| {
            area + found as f64 / rank as f64
        });
        (self.positives > 0).then(|| area / self.positives as f64)
    }

    /// The result of calling every item that scores `threshold` or more.
    pub fn at(&self, threshold: f32) -> Detection {
        let called = self.items.partition_point(|item| item.0 >= threshold);
        self.detection(called, hits(&self.items[..called]))
    }

    /// One point for each distinct score, from the highest down.
    pub fn operating_points(&self) -> impl Iterator<Item = OperatingPoint> + '_ {
        let (mut called, mut found) = (0, 0);
        self.items.chunk_by(|a, b| a.0 == b.0).map(move |tied| {
            called += tied.len();
            found += hits(tied);
            OperatingPoint {
                threshold: tied[0].0,
                detection: self.detection(called, found),
            }
        })
    }

    fn detection(&self, called: usize, found: usize) -> Detection {
        Detection::new(found, called - found, self.positives - found)
    }
}

pub(crate) fn hits(items: &[(f32, bool)]) -> usize {
    items.iter().filter(|item| item.1).count()
}
