//! Labelled windows for window classifiers, by the protocols of three papers or from files.
//!
//! A [`Builder`] takes a [`Protocol`], any number of [`GenomeSource`]s and [`WindowFile`]s, and a
//! [`Split`], and gives a [`Dataset`] that can be saved as plain FASTA files and a [`Manifest`].
//!
//! - **Duplicates** never cross parts: the test part keeps its copy before validation, and that
//!   before training. Within a part they are removed too, except from files with a fixed part,
//!   which stay as their makers split them.
//! - **N and ends.** A window reads N beyond its contig. No window is drawn at random on an
//!   unknown dinucleotide.
//! - **Cost** goes with the number of windows, not with the genome: candidates are visited in a
//!   random order that is never listed. Only the ORF step reads whole contigs.
//! - **The same seed** and sources give the same bytes.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use snurp_datasets::windows::{Dataset, GenomeSource, Protocol};
//! use snurp_seqio::{AnnotatedGenome, SiteKind};
//!
//! let genome = AnnotatedGenome::read(Path::new("genome.fa.gz"), Path::new("genes.gff3"))?;
//! let dataset = Dataset::builder(Protocol::Dranetsplicer { kind: Some(SiteKind::Donor) })
//!     .genome(GenomeSource::new("arabidopsis", &genome))
//!     .seed(1)
//!     .build()?;
//! assert_eq!(dataset.manifest.split, "random by window, 60/15/25");
//! assert_eq!(dataset.train.window(0).len(), 402);
//! dataset.save(Path::new("donors"))?;
//! # Ok::<(), snurp_datasets::windows::Error>(())
//! ```

mod assembly;
mod builder;
mod collection;
mod dataset;
mod error;
mod folder;
mod genomic;
mod labelled;
mod layout;
mod manifest;
mod permutation;
mod pool;
mod protocol;
mod shuffled;
mod source;
mod split;
mod territory;

pub use builder::Builder;
pub use collection::Windows;
pub use dataset::Dataset;
pub use error::{Error, Result};
pub use genomic::{Candidate, Caps, GenomicSample};
pub use layout::{Class, Layout};
pub use manifest::{Counts, Input, Manifest, Source};
pub use protocol::{Decoys, Labels, Protocol};
pub use source::{GenomeSource, WindowFile};
pub use split::{Part, Shares, Split};
