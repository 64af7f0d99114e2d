//! Confusion counts, curves, top-k accuracy and calibration.
//!
//! Everything here works on plain scores and truths. A ratio whose denominator is zero is `None`,
//! never NaN, and a NaN score ranks last.
//!
//! | Question | Type |
//! |---|---|
//! | How good is a list of calls? Where should its threshold be? | [`Ranking`] |
//! | How good is a classifier on labelled items? | [`Classification`], [`Confusion`], [`Curves`] |
//! | How does a scan of one gene fare by Deep Splicer's measures? | [`WholeGene`] |
//! | Do the probabilities mean what they say? | [`Calibration`], [`reliability`] |
//!
//! ```
//! use snurp_metrics::Ranking;
//!
//! // Three true sites, of which one was never called.
//! let ranking = Ranking::new([(0.9, true), (0.8, false), (0.7, true)], 3);
//! assert_eq!(ranking.top_k(), Some(2.0 / 3.0));
//! assert_eq!(ranking.at(0.85).precision, Some(1.0));
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod calibration;
mod classification;
mod confusion;
mod curves;
mod error;
mod ranking;
mod ratio;
mod reliability;
mod table;
mod whole_gene;

pub use calibration::Calibration;
pub use classification::{Areas, Classification};
pub use confusion::{ClassMeasures, Confusion};
pub use curves::{Curves, PrPoint, RocPoint};
pub use error::{Error, Result};
pub use ranking::{Detection, OperatingPoint, Ranking};
pub use ratio::mean;
pub use reliability::{ReliabilityBin, reliability};
pub use table::Table;
pub use whole_gene::{TopPercent, WholeGene};
