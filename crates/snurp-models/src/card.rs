//! Everything that a model file holds besides its weights.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use snurp_metrics::Calibration;
use snurp_seqio::SiteKind;
use snurp_seqio::limits::LONGEST_WINDOW;

use crate::architectures::spliceai;
use crate::{Architecture, Error, Result};

/// How to use a model's weights, and where they came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The architecture with its settings, which also fix the encoding and the context.
    pub architecture: Architecture,
    /// What a window classifier reads and answers; `None` for a whole-sequence model.
    pub window: Option<WindowSpec>,
    /// From raw logits to probabilities on genomic sequence, by [`SiteKind::index`].
    pub calibration: [Calibration; 2],
    /// The probability from which a scan reports a site by default.
    pub threshold: f32,
    /// Whether the calibration and the threshold were fitted on genomic sequence.
    pub fitted: bool,
    /// The share of true sites among the candidates of the validation sequence.
    pub site_share: Option<f32>,
    /// The 1st and 99th percentile of the intron lengths seen in training.
    pub intron_lengths: Option<(u64, u64)>,
    /// Data, recipe and results.
    pub provenance: Provenance,
}

/// A window classifier's input and classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowSpec {
    /// Bases in a window.
    pub length: usize,
    /// Where a site's dinucleotide starts in the window, by [`SiteKind::index`].
    pub offsets: [usize; 2],
    /// The classes, in order. One more follows them: anything else.
    pub kinds: Vec<SiteKind>,
    /// Whether a scan scores GC donors. A model that saw no GC among its negatives would call
    /// them all.
    pub gc_donors: bool,
}

/// Where a model came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The program that made the model, with its version.
    pub maker: String,
    /// The files that it was trained on.
    pub data: Vec<DataFile>,
    /// The training settings.
    pub recipe: serde_json::Value,
    /// The seed.
    pub seed: u64,
    /// Optimiser steps taken.
    pub steps: u64,
    /// Loss and accuracy as training went.
    pub history: serde_json::Value,
    /// The finished model's figures on validation data.
    pub validation: serde_json::Value,
    /// Its figures on test data, if it was measured once it was finished.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<Tested>,
    /// The terms of use, if any were stated.
    pub licence: Option<String>,
}

/// A model's figures on sequence that it was neither trained nor validated on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tested {
    /// What that sequence is.
    pub sequence: String,
    /// Top-k inside genes.
    pub top_k_in_genes: f64,
    /// Top-k genome-wide, unless only the genes could be judged.
    pub top_k: Option<f64>,
    /// Precision at the model's threshold.
    pub precision: Option<f64>,
    /// Recall at that threshold.
    pub recall: Option<f64>,
}

/// A file that a model was trained on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataFile {
    /// The source that it belongs to.
    pub source: String,
    /// Its name, without its folder.
    pub file: String,
    /// Its SHA-256; `None` if it was a pipe.
    pub sha256: Option<String>,
}

impl Card {
    /// The card of an untrained model: no calibration, and a threshold of 0.5.
    pub fn new(architecture: Architecture, window: Option<WindowSpec>) -> Self {
        Self {
            architecture,
            window,
            calibration: [Calibration::IDENTITY; 2],
            threshold: 0.5,
            fitted: false,
            site_share: None,
            intron_lengths: None,
            provenance: Provenance::default(),
        }
    }

    /// The kinds of site that the model scores.
    pub fn kinds(&self) -> &[SiteKind] {
        self.window
            .as_ref()
            .map_or(&SiteKind::ALL, |window| &window.kinds)
    }

    /// The place of a kind of site among the network's logits, if the model scores it.
    pub fn class(&self, kind: SiteKind) -> Option<usize> {
        match self.architecture {
            Architecture::SpliceAi(_) => Some(spliceai::class(kind)),
            _ => self.kinds().iter().position(|&own| own == kind),
        }
    }

    /// The places, counted from the start of a site's dinucleotide, of the bases that give just its
    /// logits. `None` for SnurpNet, which reads tokens, and for a kind that the model does not score.
    pub fn field(&self, kind: SiteKind) -> Option<Range<isize>> {
        self.class(kind)?;
        let (start, length) = match (&self.architecture, &self.window) {
            (Architecture::SpliceAi(config), _) => (
                spliceai::labelled_base(kind) - config.context as isize / 2,
                config.context + 1,
            ),
            (_, window) => window
                .as_ref()
                .map(|window| (-(window.offsets[kind.index()] as isize), window.length))?,
        };
        Some(start..start + length as isize)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let rises = |line: &Calibration| {
            line.slope.is_finite() && line.slope > 0.0 && line.intercept.is_finite()
        };
        let mut shares = [self.threshold].into_iter().chain(self.site_share);
        if !shares.all(|share| (0.0..=1.0).contains(&share)) || !self.calibration.iter().all(rises)
        {
            return Err(Error::Unsuited(
                "the threshold, the share of sites or the calibration is out of range".into(),
            ));
        }
        self.window.as_ref().map_or(Ok(()), WindowSpec::check)
    }
}

impl WindowSpec {
    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.kinds.len() + 1
    }

    /// Whether the other has the same length and classes, with their sites in the same places.
    pub fn is_like(&self, other: &Self) -> bool {
        let same_place =
            |kind: &SiteKind| self.offsets[kind.index()] == other.offsets[kind.index()];
        self.length == other.length
            && self.kinds == other.kinds
            && self.kinds.iter().all(same_place)
    }

    /// The classes' names, in order.
    pub fn class_names(&self) -> Vec<String> {
        self.kinds
            .iter()
            .map(SiteKind::to_string)
            .chain(["other".into()])
            .collect()
    }

    fn check(&self) -> Result<()> {
        let inside = |kind: &SiteKind| self.offsets[kind.index()] < self.length.saturating_sub(1);
        let distinct = self.kinds.len() == 1 || self.kinds == SiteKind::ALL;
        if distinct && self.length <= LONGEST_WINDOW && self.kinds.iter().all(inside) {
            return Ok(());
        }
        Err(Error::Unsuited(format!(
            "a window must have at most {LONGEST_WINDOW} bases, hold its site, and score donors, acceptors or both in that order"
        )))
    }
}

impl std::fmt::Display for WindowSpec {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sites: Vec<_> = self
            .kinds
            .iter()
            .map(|kind| format!("{kind}s at {}", self.offsets[kind.index()]))
            .collect();
        write!(
            f,
            "{}-base windows with {}",
            self.length,
            sites.join(" and ")
        )
    }
}
