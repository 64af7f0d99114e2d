//! Finds splice sites in DNA.
//!
//! A [`Scanner`] holds a model and can be shared between threads. It works on the caller's rayon
//! pool, and never prints, reads the environment or downloads anything.
//!
//! ```
//! let scanner = snurp::Scanner::open(snurp::DEFAULT_MODEL)?;
//! let gene = b"ATGGAGGATCAAGTTGGGTTTGGGTTCCGTCCGAACGACGAGGAGCTCGTTGGTCACTATCTCCGTAACAAAATCGAAGGAAACACTAGCC\
//!     GCGACGTTGAAGTAGCCATCAGCGAGGTCAACATCTGTAGCTACGATCCTTGGAACTTGCGCTGTAAGTTCCGAATTTTCTGAATTTCATTTGCAAGTA\
//!     ATCGATTTAGGTTTTTGATTTTAGGGTTTTTTTTTGTTTTGAACAGTCCAGTCAAAGTACAAATCGAGAGATGCTATGTGGTACTTCTTCTCTCGTAGA\
//!     GAAAACAACAAAGGGAATCGACAGAGCAGGACAACGGTTTCTGGTAAATGGAAGCTTACCGGAGAATCTGTTGAGGTCAAGGACCAGTGGGGATTTTGT";
//! let calls = scanner.scan(gene)?;
//! assert!(calls.iter().any(|call| call.site.kind == snurp::SiteKind::Donor && call.site.boundary == 154));
//! # Ok::<(), snurp::Error>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `train` | the modules `datasets` and `train` |
//! | `interpret` | the module `interpret`, with all that `plot` adds |
//! | `plot` | the modules `plot` and `report` |
//! | `foreign` | reading the checkpoints of SpliceAI, OpenSpliceAI and Deep Splicer |
//! | `zoo` | the clades' and the papers' trained models, for [`open_model`] |
//! | `bigwig` | writing bigWig tracks |
//! | `cuda` | [`Device::Cuda`] |
//! | `wgpu` | [`Device::Wgpu`] |

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod built_in;
#[cfg(feature = "plot")]
pub mod report;

pub use built_in::{built_in, open_model};
pub use snurp_core::Device;
#[cfg(any(feature = "train", feature = "interpret"))]
pub use snurp_datasets as datasets;
#[cfg(feature = "interpret")]
pub use snurp_interpret as interpret;
pub use snurp_metrics as metrics;
pub use snurp_models::{self as models, DEFAULT_MODEL, Model};
#[cfg(feature = "plot")]
pub use snurp_plot as plot;
pub use snurp_predict::{self as predict, Error, Result, ScanOptions, Scanner};
pub use snurp_seqio::{self as seqio, Call, Site, SiteKind, Strand};
#[cfg(feature = "train")]
pub use snurp_train as train;

const _: () = {
    const fn threads_may_share<T: Send + Sync>() {}
    threads_may_share::<Model>();
    threads_may_share::<Scanner>();
};
