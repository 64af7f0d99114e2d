//! The confusion matrix of a classifier, and the ratios read from it.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::ranking::Detection;
use crate::ratio::ratio;

/// How often each class was taken for each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confusion {
    /// `counts[true class][predicted class]`.
    pub counts: Vec<Vec<usize>>,
    /// The share of items given their own class.
    pub accuracy: Option<f64>,
    /// The share of items given another class.
    pub error_rate: Option<f64>,
    /// Each class against all the others.
    pub classes: Vec<ClassMeasures>,
}

/// One class against all the others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassMeasures {
    /// The number of items of this class.
    pub support: usize,
    /// The share of the items given this class that belong to it.
    pub precision: Option<f64>,
    /// The share of this class's items that were given it: its recall.
    pub sensitivity: Option<f64>,
    /// The share of the other classes' items that were not given this class.
    pub specificity: Option<f64>,
    /// The harmonic mean of precision and sensitivity.
    pub f1: Option<f64>,
}

impl Confusion {
    /// Counts pairs of true and predicted class.
    ///
    /// # Errors
    /// If an index is not below `classes`.
    pub fn new(classes: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        let mut counts = vec![vec![0; classes]; classes];
        for (truth, predicted) in pairs {
            let class = truth.max(predicted);
            if class >= classes {
                return Err(Error::Class { class, classes });
            }
            counts[truth][predicted] += 1;
        }
        let total = counts.iter().flatten().sum();
        let right = (0..classes).map(|class| counts[class][class]).sum();
        Ok(Self {
            accuracy: ratio(right, total),
            error_rate: ratio(total - right, total),
            classes: (0..classes)
                .map(|class| ClassMeasures::new(&counts, class, total))
                .collect(),
            counts,
        })
    }
}

impl ClassMeasures {
    fn new(counts: &[Vec<usize>], class: usize, total: usize) -> Self {
        let right = counts[class][class];
        let support: usize = counts[class].iter().sum();
        let called: usize = counts.iter().map(|row| row[class]).sum();
        let detection = Detection::new(right, called - right, support - right);
        let others = total - support;
        Self {
            support,
            precision: detection.precision,
            sensitivity: detection.recall,
            specificity: ratio(others - detection.false_positives, others),
            f1: detection.f1,
        }
    }
}
