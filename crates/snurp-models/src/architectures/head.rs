//! From a window classifier's logits to its probabilities.

/// How a window's logits become one probability a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// The softmax.
    Softmax,
    /// A sigmoid of each logit, divided by their sum.
    Sigmoids,
}

impl Head {
    /// Turns one window's logits into the logarithms of its probabilities.
    pub fn log_probabilities(self, logits: &mut [f32]) {
        if self == Self::Sigmoids {
            logits
                .iter_mut()
                .for_each(|logit| *logit = logit.min(0.0) - (-logit.abs()).exp().ln_1p());
        }
        let total = log_sum_exp(logits.iter().copied());
        logits.iter_mut().for_each(|logit| *logit -= total);
    }
}

pub(crate) fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let largest = values.clone().fold(f32::MIN, f32::max);
    largest
        + values
            .map(|value| (value - largest).exp())
            .sum::<f32>()
            .ln()
}
