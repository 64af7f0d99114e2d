//! Every measure of a classifier on labelled items.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::confusion::Confusion;
use crate::curves::Curves;
use crate::error::{Error, Result};
use crate::ranking::Ranking;
use crate::ratio::mean;

/// Fine enough to draw, and it keeps a report's size independent of the number of items.
const CURVE_RESOLUTION: f64 = 0.002;

/// A classifier's confusion matrix, curves and areas.
///
/// The areas are exact; the curves are [thinned](Curves::thinned) to steps of 0.002.
///
/// ```
/// use snurp_metrics::Classification;
///
/// let probabilities = ndarray::array![[0.9, 0.1], [0.4, 0.6], [0.2, 0.8], [0.3, 0.7]];
/// let measured = Classification::new(&[0, 0, 1, 1], probabilities.view())?;
/// assert_eq!(measured.confusion.accuracy, Some(0.75));
/// assert_eq!(measured.curves[0].roc_auc, Some(1.0));
/// # Ok::<(), snurp_metrics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classification {
    /// The result of giving each item its most probable class, or the first of several that tie.
    pub confusion: Confusion,
    /// Each class against the others, ranked by its own probability.
    pub curves: Vec<Curves>,
    /// The plain mean of the classes' areas, over the classes for which they are defined.
    pub macro_average: Areas,
    /// Every pair of item and class in one ranking.
    pub micro_average: Curves,
}

/// The areas under a ROC and a precision-recall curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Areas {
    /// See [`Curves::roc_auc`].
    pub roc_auc: Option<f64>,
    /// See [`Curves::pr_auc`].
    pub pr_auc: Option<f64>,
}

impl Classification {
    /// Measures `probabilities`, `[items, classes]`, against each item's true class.
    ///
    /// # Errors
    /// If the labels do not match the rows or the columns, or a probability is not finite.
    pub fn new(labels: &[u8], probabilities: ArrayView2<f32>) -> Result<Self> {
        let (rows, classes) = probabilities.dim();
        if rows != labels.len() {
            return Err(Error::Rows {
                labels: labels.len(),
                rows,
            });
        }
        if let Some(((row, _), _)) = probabilities.indexed_iter().find(|(_, p)| !p.is_finite()) {
            return Err(Error::NotFinite { row });
        }
        let truths = || labels.iter().map(|&label| usize::from(label));
        let predicted = probabilities.outer_iter().map(most_probable);
        let confusion = Confusion::new(classes, truths().zip(predicted))?;

        let one_against_rest = |class| {
            let column = probabilities.column(class).into_iter().copied();
            column.zip(truths().map(move |truth| truth == class))
        };
        let curves: Vec<_> = (0..classes)
            .map(|class| trace(one_against_rest(class)))
            .collect();
        Ok(Self {
            confusion,
            macro_average: Areas {
                roc_auc: mean(curves.iter().map(|class| class.roc_auc)),
                pr_auc: mean(curves.iter().map(|class| class.pr_auc)),
            },
            micro_average: trace((0..classes).flat_map(one_against_rest)),
            curves,
        })
    }
}

fn trace(scored: impl Iterator<Item = (f32, bool)>) -> Curves {
    Curves::new(&Ranking::new(scored, 0)).thinned(CURVE_RESOLUTION)
}

fn most_probable(row: ArrayView1<f32>) -> usize {
    (0..row.len()).fold(
        0,
        |best, class| if row[class] > row[best] { class } else { best },
    )
}
