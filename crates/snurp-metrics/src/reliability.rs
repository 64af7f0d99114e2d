//! Stated probabilities against observed frequencies.

use serde::{Deserialize, Serialize};

const BINS: usize = 10;

/// The items whose probability lies in one tenth of the range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReliabilityBin {
    /// The lowest probability in the bin.
    pub lower: f64,
    /// Where the next bin starts. The last bin includes 1.
    pub upper: f64,
    /// The items' total weight.
    pub weight: f64,
    /// Their mean probability.
    pub predicted: Option<f64>,
    /// The share of them that are true. Good calibration keeps it near `predicted`.
    pub observed: Option<f64>,
}

/// Bins triples of probability, truth and weight by tenths of probability.
///
/// Items that are not finite, or whose weight is not positive, are left out.
pub fn reliability(examples: impl IntoIterator<Item = (f32, bool, f32)>) -> [ReliabilityBin; BINS] {
    let mut sums = [[0.0; 3]; BINS];
    for (probability, truth, weight) in examples.into_iter().filter(usable) {
        let [total, predicted, observed] =
            &mut sums[((probability * BINS as f32) as usize).min(BINS - 1)];
        let weight = f64::from(weight);
        *total += weight;
        *predicted += weight * f64::from(probability);
        *observed += weight * f64::from(truth);
    }
    std::array::from_fn(|bin| {
        let [weight, predicted, observed] = sums[bin];
        ReliabilityBin {
            lower: bin as f64 / BINS as f64,
            upper: (bin + 1) as f64 / BINS as f64,
            weight,
            predicted: (weight > 0.0).then(|| predicted / weight),
            observed: (weight > 0.0).then(|| observed / weight),
        }
    })
}

pub(crate) fn usable(&(score, _, weight): &(f32, bool, f32)) -> bool {
    score.is_finite() && weight.is_finite() && weight > 0.0
}
