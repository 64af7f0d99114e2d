//! Labelled crops of a genome, for training whole-sequence models.
//!
//! A [`TileSource`] draws [`Tile`]s from some regions of an annotated genome. A tile is read 5' to
//! 3' on one strand, and has a [`Label`] for each base: the splice site that starts there, whether
//! that site counts in the loss, and the [`Class`]es that the base may have. Labels are kept as
//! runs, so memory grows with the number of exons and not of bases.
//!
//! ```
//! use std::sync::Arc;
//!
//! use rand::SeedableRng;
//! use snurp_datasets::tiles::{Tile, TileOptions, TileSource, whole};
//! use snurp_seqio::{
//!     AnnotatedGenome, Annotation, Contig, Genome, Interval, Sequence, SiteKind, Strand,
//!     Transcript, base,
//! };
//!
//! let sequence = Sequence::from_ascii(b"CCAAGGTAAGTCTCTTTTCAGGACC")?;
//! let genome = Genome::from_contigs(vec![Contig { name: "c".into(), sequence }]);
//! let annotation = Annotation::from_transcripts(vec![Transcript {
//!     id: "t".into(),
//!     gene: "g".into(),
//!     contig: "c".into(),
//!     strand: Strand::Forward,
//!     exons: vec![Interval::new(0, 5), Interval::new(21, 25)],
//!     cds: None,
//! }]);
//! let regions = whole(&genome);
//! let genome = Arc::new(AnnotatedGenome::new(genome, annotation)?);
//! let source = TileSource::new(genome, &regions, TileOptions::default())?;
//!
//! let mut tile = Tile::default();
//! source.sample(&mut rand_pcg::Pcg64::seed_from_u64(1), 4096, &mut tile);
//! let donor = tile.labels.iter().position(|label| label.is_site(SiteKind::Donor)).unwrap();
//! assert_eq!(tile.codes[donor..donor + 2], [base::G, base::T]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod frame;
mod introns;
mod label;
mod source;
mod split;
mod track;

pub use error::{Error, Result};
pub use introns::{intron_lengths, percentile_range};
pub use label::{Class, Label};
pub use source::{MARGIN, SPACER, Tile, TileOptions, TileSource};
pub use split::{hold_out, whole, without};
