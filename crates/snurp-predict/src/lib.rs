//! Finding splice sites, introns, exons and the effects of variants with any model, and measuring the result.
//!
//! ```
//! use snurp_core::Device;
//! use snurp_predict::{ScanOptions, Scanner};
//!
//! let scanner = Scanner::new(&[snurp_models::Model::open("eukaryote")?], Device::Cpu)?;
//! let sequence = snurp_seqio::Sequence::from_ascii(b"CCAGGTAAGTCC")?;
//! let every = ScanOptions { min_probability: Some(0.0), ..Default::default() };
//! let calls = scanner.scan_sequence(sequence, &every)?;
//! assert!(calls.iter().map(|call| &call.bases).eq([b"AG", b"GT", b"AG", b"GT"]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod classify;
mod error;
mod evaluate;
mod exons;
mod scan;
pub mod variants;

pub use error::{Error, Result};
pub use evaluate::{
    Evaluation, Evaluator, Figures, GeneMeasures, LOWEST_RANKED, Parts, Scope, Tally,
};
pub use exons::{ExonOptions, Pairing, Part, PartKind, write_parts};
pub use scan::{Found, ScanOptions, Scanner, Summary, contig_lengths, index_advice};
