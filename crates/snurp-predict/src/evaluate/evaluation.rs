//! What an evaluation gives.

use serde::{Deserialize, Serialize};
use snurp_metrics::{Detection, ReliabilityBin};

use super::Parts;

/// The measures of a set of calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// Annotated sites of the kinds measured.
    pub sites: usize,
    /// Inside multi-exon transcripts, on their strand.
    pub in_gene: Scope,
    /// Everywhere, on both strands.
    pub genome: Scope,
    /// The introns that the calls pair into, if both kinds were called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub introns: Option<Parts>,
    /// The exons that those leave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exons: Option<Parts>,
    /// For each tenth of probability, the calls genome-wide and the share of them that are true.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calibration: Vec<ReliabilityBin>,
}

/// The measures over one set of positions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Both kinds together: means of top-k and PR-AUC, and pooled counts.
    #[serde(flatten)]
    pub all: Figures,
    /// Donors, if they were measured.
    pub donor: Option<Figures>,
    /// Acceptors, if they were measured.
    pub acceptor: Option<Figures>,
}

/// The measures of one ranking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// The share of true sites among the k best calls, where k is the number of true sites.
    pub top_k: f64,
    /// Average precision.
    pub pr_auc: f64,
    /// The probability from which calls count in `detection`.
    pub threshold: f32,
    /// Counts, precision, recall and F1 at the threshold.
    #[serde(flatten)]
    pub detection: Detection,
}

impl Figures {
    pub(super) fn with(&self, other: &Self) -> Self {
        let (ours, theirs) = (&self.detection, &other.detection);
        Self {
            top_k: self.top_k.midpoint(other.top_k),
            pr_auc: self.pr_auc.midpoint(other.pr_auc),
            threshold: self.threshold.midpoint(other.threshold),
            detection: Detection::new(
                ours.true_positives + theirs.true_positives,
                ours.false_positives + theirs.false_positives,
                ours.false_negatives + theirs.false_negatives,
            ),
        }
    }
}
