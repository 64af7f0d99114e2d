//! ROC and precision-recall curves.

use serde::{Deserialize, Serialize};

use crate::ranking::Ranking;
use crate::ratio::ratio;

/// A point of a ROC curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RocPoint {
    /// The share of false items that are called.
    pub false_positive_rate: f64,
    /// The share of true items that are called.
    pub true_positive_rate: f64,
}

/// A point of a precision-recall curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrPoint {
    /// The share of true items that are called.
    pub recall: f64,
    /// The share of calls that are true.
    pub precision: f64,
}

/// Both curves of a ranking, and their areas, as scikit-learn defines them.
///
/// Each curve starts where nothing is called, and has a further point for each distinct score:
/// tied items are called together. A curve is empty if its area is undefined. If some true items
/// were never scored, the curves stop short of full recall.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    /// The area under the ROC curve by trapezoids, as `roc_auc_score`.
    pub roc_auc: Option<f64>,
    /// The area under the precision-recall curve by steps, as `average_precision_score`.
    pub pr_auc: Option<f64>,
    /// The ROC curve, from the highest threshold down.
    pub roc: Vec<RocPoint>,
    /// The precision-recall curve, from the highest threshold down.
    pub pr: Vec<PrPoint>,
}

impl Curves {
    /// Traces the curves of a ranking.
    pub fn new(ranking: &Ranking) -> Self {
        let negatives = ranking.negatives();
        let (mut roc, mut pr) = (Vec::new(), Vec::new());
        if ranking.positives() > 0 {
            pr.push(PrPoint {
                recall: 0.0,
                precision: 1.0,
            });
            if negatives > 0 {
                roc.push(RocPoint {
                    false_positive_rate: 0.0,
                    true_positive_rate: 0.0,
                });
            }
        }
        for detection in ranking.operating_points().map(|point| point.detection) {
            let Some((recall, precision)) = detection.recall.zip(detection.precision) else {
                break;
            };
            pr.push(PrPoint { recall, precision });
            if let Some(false_positive_rate) = ratio(detection.false_positives, negatives) {
                roc.push(RocPoint {
                    false_positive_rate,
                    true_positive_rate: recall,
                });
            }
        }
        let roc_auc = area(&roc, |a, b| {
            (b.false_positive_rate - a.false_positive_rate)
                * (a.true_positive_rate + b.true_positive_rate)
                / 2.0
        });
        let pr_auc = area(&pr, |a, b| (b.recall - a.recall) * b.precision);
        Self {
            roc_auc,
            pr_auc,
            roc,
            pr,
        }
    }

    /// Drops points, other than the ends, that lie within `resolution` of the point kept before
    /// them on both axes. The areas stay those of the full curves.
    #[must_use]
    pub fn thinned(mut self, resolution: f64) -> Self {
        thin(&mut self.roc, resolution, |p| {
            [p.false_positive_rate, p.true_positive_rate]
        });
        thin(&mut self.pr, resolution, |p| [p.recall, p.precision]);
        self
    }
}

fn area<P>(points: &[P], strip: impl Fn(&P, &P) -> f64) -> Option<f64> {
    let pairs = points.iter().zip(points.get(1..)?);
    Some(pairs.fold(0.0, |area, (a, b)| area + strip(a, b)))
}

fn thin<P: Copy + PartialEq>(points: &mut Vec<P>, resolution: f64, axes: impl Fn(&P) -> [f64; 2]) {
    let end = points.last().copied();
    points.dedup_by(|next, kept| {
        let mut moves = axes(next).into_iter().zip(axes(kept));
        moves.all(|(a, b)| (a - b).abs() < resolution)
    });
    if points.last() != end.as_ref() {
        points.extend(end);
    }
    points.shrink_to_fit();
}
