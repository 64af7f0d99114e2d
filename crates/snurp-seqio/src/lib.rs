//! DNA sequences, coordinates, splice sites and transcripts, with their readers and writers.
//!
//! Positions are 0-based and half open on the forward strand, and a splice site is a *boundary*
//! between two bases ([`Site`]). Only readers and writers convert. Readers take plain, gzip or bgzip
//! files, or `-` for standard input, and fail with one line that names file, line and cause.
//!
//! | File | Read with | Write with |
//! |---|---|---|
//! | FASTA | [`FastaReader`], [`Genome`], [`IndexedFasta`], [`Reference`] | |
//! | GFF3, GTF, GFF2, BED12, SpliceAI's gene tables | [`Annotation`], [`AnnotatedGenome`], [`Genes`] | [`Gff3Writer`] |
//! | BED of regions | [`Regions`] | |
//! | BED of calls | [`read_calls`] | [`write_call`] |
//! | splice scores, hints, tracks | | [`CallWriter`] |
//! | VCF | [`vcf::Reader`] | [`vcf::Record::write`] |
//! | shards | [`shard::Shards`] | [`shard::ShardWriter`] |
//! | windows | [`WindowReader`] | |
//! | anything else | [`open`] | [`Output`] |
//!
//! ```
//! use snurp_seqio::{Interval, Sequence, Site, Strand};
//!
//! let sequence = Sequence::from_ascii(b"AAAAACTAAAAAAACAAAAA")?;
//! let sites = Site::of_intron(Interval::from_one_based(6, 15), Strand::Reverse);
//! assert_eq!(sites.map(|site| sequence.edge_bases(site)), [*b"GT", *b"AG"]);
//! # Ok::<(), snurp_seqio::Error>(())
//! ```

#![cfg_attr(
    not(test),
    warn(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod annotation;
pub mod base;
mod calls;
mod coordinates;
mod error;
mod fasta;
mod genome;
pub mod limits;
mod sequence;
pub mod shard;
mod text;
pub mod vcf;

pub use self::{
    annotation::{AnnotatedGenome, Annotation, Gene, Genes, Report, SHORTEST_INTRON, Transcript},
    calls::{
        AUGUSTUS_CONFIGURATION, Call, CallWriter, Feature, Format, Gff3Writer, Tally,
        lowest_spsc_probability, read_calls, write_call,
    },
    coordinates::{Interval, Site, SiteKind, Spans, Strand, StrandFilter},
    error::{Error, Result},
    fasta::{FastaReader, IndexedFasta, WindowReader, WindowRecord},
    genome::{Genome, Reference, RegionMatcher, Regions, names::alias_note},
    sequence::{Contig, OrfFinder, Sequence},
    text::{Gauge, Output, checksum, decompressed, label, open},
};
