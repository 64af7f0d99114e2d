//! Why a site was called: DeepSHAP, Grad-CAM and in-silico mutagenesis, and DRANetSplicer's
//! [`analyses`] of their scores.
//!
//! An [`Explainer`] holds models and a [`Method`]. It turns [`Subjects`], which are sites with
//! their surroundings, into [`Attributions`]. Work runs on the current rayon pool.
//!
//! ```
//! use snurp_interpret::{Explainer, Options, Subjects};
//! use snurp_seqio::{Contig, Sequence, Site, SiteKind, Strand};
//!
//! let explainer = Explainer::new(&[snurp_models::Model::open("eukaryote")?], Options::default())?;
//! let contig = Contig { name: "gene".into(), sequence: Sequence::from_ascii(b"GACGCTCTCAAGGTAAGTTTCTTTTTTGATT")? };
//! let mut subjects = Subjects::new(SiteKind::Donor, explainer.extent(SiteKind::Donor)?);
//! subjects.push_site(&contig, Site::from_edge_start(12, Strand::Forward, SiteKind::Donor));
//! let found = explainer.explain(&subjects, &|_| {})?;
//! // The G of GT matters more than a base ten further on.
//! assert!(found.scores[[0, found.boundary]] > found.scores[[0, found.boundary + 10]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

pub mod analyses;
mod attributions;
mod error;
mod explainer;
mod methods;
mod selection;
mod shuffle;
mod subjects;

pub use attributions::Attributions;
pub use error::{Error, Result};
pub use explainer::{Explainer, Method, Options, References};
pub use selection::Place;
pub use shuffle::shuffle;
pub use subjects::{Extent, Subjects};
