//! The whole-gene measures of Deep Splicer (Fernandez-Castillo et al. 2022, Tables 8 and 9).

use serde::{Deserialize, Serialize};

use crate::ranking::{hits, orderable};
use crate::ratio::ratio;

/// How the calls of one kind of site fare in a scan of one gene.
///
/// The paper scans a transcript and 5,000 bases on either side, and calls each position as its
/// most probable class. A true site that was not called is a miss in every measure. All figures
/// are shares from 0 to 1, where the paper prints percentages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WholeGene {
    /// The number of positions scanned.
    pub length: usize,
    /// The number of true sites, k.
    pub sites: usize,
    /// The number of positions called.
    pub calls: usize,
    /// The share of true sites that were called, which the paper's tables head "Accuracy".
    pub recall: Option<f64>,
    /// The share of calls that are true.
    pub precision: Option<f64>,
    /// The share of true sites that are among the first k calls.
    pub top_k: Option<f64>,
    /// One figure for each of [`WholeGene::PERCENTS`].
    pub top_percents: Vec<TopPercent>,
    /// False calls over the positions scanned.
    pub false_positive_share: Option<f64>,
}

/// The paper's top-N% accuracy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopPercent {
    /// N, a percentage of the calls; their number is rounded down.
    pub percent: usize,
    /// The share of true sites that are among those first calls.
    pub recall: Option<f64>,
}

impl WholeGene {
    /// The values of N that the paper reports.
    pub const PERCENTS: [usize; 7] = [10, 25, 50, 65, 75, 85, 95];

    /// Measures `calls`, pairs of probability and truth, in a scan of `length` positions that
    /// holds `sites` true sites. Give the calls in order of position, which breaks ties.
    pub fn new(calls: impl IntoIterator<Item = (f32, bool)>, sites: usize, length: usize) -> Self {
        let mut calls: Vec<_> = calls.into_iter().collect();
        calls.sort_by(|a, b| orderable(b.0).total_cmp(&orderable(a.0)));
        let found = hits(&calls);
        let sites = sites.max(found);
        let recall_in = |first: usize| ratio(hits(&calls[..first.min(calls.len())]), sites);
        let top_percent = |percent| TopPercent {
            percent,
            recall: recall_in(calls.len() * percent / 100),
        };
        Self {
            length,
            sites,
            calls: calls.len(),
            recall: ratio(found, sites),
            precision: ratio(found, calls.len()),
            top_k: recall_in(sites),
            top_percents: Self::PERCENTS.map(top_percent).into(),
            false_positive_share: ratio(calls.len() - found, length),
        }
    }

    /// The top-N% accuracy, for an N among [`WholeGene::PERCENTS`].
    pub fn top_percent(&self, percent: usize) -> Option<f64> {
        self.top_percents
            .iter()
            .find(|top| top.percent == percent)?
            .recall
    }
}
