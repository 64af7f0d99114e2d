//! From a window classifier's logits to its probabilities, and to its loss.

/// How a window's logits become one probability a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// The softmax.
    Softmax,
    /// A sigmoid of each logit, divided by their sum.
    Sigmoids,
    /// The same, but each sigmoid is trained alone, by binary cross-entropy.
    SeparateSigmoids,
}

fn log_sigmoid(logit: f32) -> f32 {
    logit.min(0.0) - (-logit.abs()).exp().ln_1p()
}

impl Head {
    /// Turns one window's logits into the logarithms of its probabilities.
    pub fn log_probabilities(self, logits: &mut [f32]) {
        if self != Self::Softmax {
            logits
                .iter_mut()
                .for_each(|logit| *logit = log_sigmoid(*logit));
        }
        let total = log_sum_exp(logits.iter().copied());
        logits.iter_mut().for_each(|logit| *logit -= total);
    }

    /// The gradient of a class's probability by the logits, times a positive factor that keeps it
    /// from vanishing when the model is sure.
    pub fn direction(self, logits: &[f32], class: usize) -> Vec<f32> {
        let mut logs = logits.to_vec();
        self.log_probabilities(&mut logs);
        let others = log_sum_exp(
            (0..logs.len())
                .filter(|&other| other != class)
                .map(|other| logs[other]),
        );
        let slopes = logs
            .iter()
            .zip(logits)
            .enumerate()
            .map(|(term, (log, &logit))| {
                let share = if term == class {
                    1.0
                } else {
                    -(log - others).exp()
                };
                share
                    * if self == Self::Softmax {
                        1.0
                    } else {
                        log_sigmoid(-logit).exp()
                    }
            });
        slopes.collect()
    }

    /// One window's cross-entropy. Its derivative by each logit goes to `slopes`.
    pub fn loss(self, logits: &[f32], label: usize, slopes: &mut [f32]) -> f32 {
        slopes.copy_from_slice(logits);
        self.log_probabilities(slopes);
        let (mut loss, share) = (0.0, 1.0 / logits.len() as f32);
        for (class, (slope, &logit)) in slopes.iter_mut().zip(logits).enumerate() {
            let truth = f32::from(class == label);
            if self == Self::SeparateSigmoids {
                loss -= share * log_sigmoid(if class == label { logit } else { -logit });
                *slope = share * (log_sigmoid(logit).exp() - truth);
            } else {
                loss -= truth * *slope;
                *slope = (slope.exp() - truth)
                    * if self == Self::Sigmoids {
                        log_sigmoid(-logit).exp()
                    } else {
                        1.0
                    };
            }
        }
        loss
    }
}

/// One class's logit against all the others, from log probabilities or a softmax's logits.
pub(crate) fn class_logit(logs: &[f32], class: usize) -> f32 {
    logs[class]
        - log_sum_exp(
            (0..logs.len())
                .filter(|&other| other != class)
                .map(|other| logs[other]),
        )
}

fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let largest = values.clone().fold(f32::MIN, f32::max);
    largest
        + values
            .map(|value| (value - largest).exp())
            .sum::<f32>()
            .ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slopes_are_the_derivatives_of_the_loss() {
        for head in [Head::Softmax, Head::Sigmoids, Head::SeparateSigmoids] {
            let (logits, mut slopes) = ([0.3, -1.2, 2.0], [0.0; 3]);
            let loss = head.loss(&logits, 1, &mut slopes);
            for (class, slope) in slopes.into_iter().enumerate() {
                let mut moved = logits;
                moved[class] += 0.001;
                assert!(
                    ((head.loss(&moved, 1, &mut [0.0; 3]) - loss) / 0.001 - slope).abs() < 2e-3,
                    "{head:?}"
                );
            }
        }
    }
}
