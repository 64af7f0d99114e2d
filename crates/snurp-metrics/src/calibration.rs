//! Platt scaling (Platt 1999), fitted by Newton's method with a line search.

use serde::{Deserialize, Serialize};

use crate::reliability::usable;

/// The slope given to scores that say nothing, or the opposite of the truth.
const LOWEST_SLOPE: f64 = 0.01;
/// A faint pull of the slope towards 1, which settles it where all scores are equal.
const RIDGE: f64 = 1e-6;
const MOST_STEPS: usize = 100;
const MOST_HALVINGS: i32 = 50;

/// A straight line from a model's raw log-odds to calibrated log-odds.
///
/// ```
/// use snurp_metrics::Calibration;
///
/// // Each false example stands for 1,000 candidates, so a raw logit of 2 is true once in eleven.
/// let mut examples = vec![(2.0, true, 100.0), (-2.0, true, 10.0), (2.0, false, 1000.0)];
/// examples.extend([(-2.0, false, 1000.0); 10]);
/// let calibration = Calibration::fit(&examples);
/// assert!((calibration.probability(2.0) - 1.0 / 11.0).abs() < 0.005);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The factor on the raw logit. A fitted one is positive, so the order of scores is kept.
    pub slope: f32,
    /// The calibrated logit where the raw one is 0.
    pub intercept: f32,
}

impl Default for Calibration {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Calibration {
    /// The calibration that changes nothing.
    pub const IDENTITY: Self = Self {
        slope: 1.0,
        intercept: 0.0,
    };

    /// The calibrated log-odds of a raw logit.
    #[inline]
    pub fn logit(self, raw: f32) -> f32 {
        self.slope * raw + self.intercept
    }

    /// The calibrated probability of a raw logit.
    #[inline]
    pub fn probability(self, raw_logit: f32) -> f32 {
        1.0 / (1.0 + (-self.logit(raw_logit)).exp())
    }

    /// Fits triples of raw logit, truth and weight: the number of items that each stands for.
    ///
    /// Platt's softened targets keep the fit finite where the classes do not overlap. Examples
    /// that are not finite or have no weight are left out, and unless both classes remain the
    /// result is [`Calibration::IDENTITY`].
    pub fn fit(examples: &[(f32, bool, f32)]) -> Self {
        let examples = || examples.iter().copied().filter(usable);
        let total = |class| {
            examples()
                .filter(|e| e.1 == class)
                .map(|e| f64::from(e.2))
                .sum::<f64>()
        };
        let (positives, negatives) = (total(true), total(false));
        if positives == 0.0 || negatives == 0.0 {
            return Self::IDENTITY;
        }
        let targets = [
            1.0 / (negatives + 2.0),
            (positives + 1.0) / (positives + 2.0),
        ];
        let points: Vec<_> = examples()
            .map(|(raw, truth, weight)| Point {
                raw: raw.into(),
                target: targets[usize::from(truth)],
                weight: weight.into(),
            })
            .collect();

        let prior = ((positives + 1.0) / (negatives + 1.0)).ln();
        let mut line = minimise(&points, [0.0, prior], Sums::step);
        if line[0] < LOWEST_SLOPE {
            line = minimise(&points, [LOWEST_SLOPE, prior], Sums::intercept_step);
        }
        Self {
            slope: line[0] as f32,
            intercept: line[1] as f32,
        }
    }
}

struct Point {
    raw: f64,
    target: f64,
    weight: f64,
}

/// Slope and intercept.
type Line = [f64; 2];

/// The cross-entropy at a line, with its first and second derivatives.
struct Sums {
    loss: f64,
    gradient: Line,
    /// By slope twice, by slope and intercept, and by intercept twice.
    hessian: [f64; 3],
}

impl Sums {
    fn new(points: &[Point], [slope, intercept]: Line) -> Self {
        let mut sums = Self {
            loss: RIDGE * (slope - 1.0).powi(2) / 2.0,
            gradient: [RIDGE * (slope - 1.0), 0.0],
            hessian: [RIDGE, 0.0, 1e-12],
        };
        for &Point {
            raw,
            target,
            weight,
        } in points
        {
            let logit = slope * raw + intercept;
            let odds = (-logit.abs()).exp();
            let probability = if logit < 0.0 { odds } else { 1.0 } / (1.0 + odds);
            let error = weight * (probability - target);
            let curvature = weight * odds / (1.0 + odds).powi(2);
            sums.loss += weight * (logit.max(0.0) + odds.ln_1p() - target * logit);
            sums.gradient[0] += error * raw;
            sums.gradient[1] += error;
            sums.hessian[0] += curvature * raw * raw;
            sums.hessian[1] += curvature * raw;
            sums.hessian[2] += curvature;
        }
        sums
    }

    fn step(&self) -> Line {
        let ([g, h], [a, b, c]) = (self.gradient, self.hessian);
        let slope = (b * h / c - g) / (a - b * b / c).max(RIDGE);
        [slope, -(h + b * slope) / c]
    }

    fn intercept_step(&self) -> Line {
        [0.0, -self.gradient[1] / self.hessian[2]]
    }
}

/// Takes Newton steps, each halved until it lowers the loss, for as long as one does.
fn minimise(points: &[Point], mut line: Line, direction: fn(&Sums) -> Line) -> Line {
    let mut here = Sums::new(points, line);
    for _ in 0..MOST_STEPS {
        let step = direction(&here);
        let lower = (0..MOST_HALVINGS)
            .map(|halvings| [0, 1].map(|i| line[i] + step[i] * 0.5f64.powi(halvings)))
            .take_while(|next| (0..2).any(|i| (next[i] - line[i]).abs() > 1e-8))
            .map(|next| (next, Sums::new(points, next)))
            .find(|(_, there)| there.loss < here.loss);
        let Some(lower) = lower else { break };
        (line, here) = lower;
    }
    line
}
