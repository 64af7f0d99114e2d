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

mod annotated_genome;
mod annotation;
pub mod base;
mod bed;
mod call;
mod error;
mod fasta;
mod formats;
mod genes;
mod genome;
mod gff3_writer;
mod input;
mod interval;
mod names;
mod orf;
mod output;
mod reference;
mod regions;
mod sequence;
pub mod shard;
mod site;
mod source;
mod spans;
mod strand;
mod transcript;
pub mod vcf;
mod window;
mod wording;

pub use self::{
    annotated_genome::AnnotatedGenome,
    annotation::{Annotation, Report},
    call::{Call, read_calls, write_call},
    error::{Error, Result},
    fasta::{FastaReader, IndexedFasta},
    formats::{AUGUSTUS_CONFIGURATION, CallWriter, Format, Tally, lowest_spsc_probability},
    genes::{Gene, Genes},
    genome::Genome,
    gff3_writer::{Feature, Gff3Writer},
    input::{checksum, label, open},
    interval::Interval,
    orf::OrfFinder,
    output::Output,
    reference::Reference,
    regions::{RegionMatcher, Regions},
    sequence::{Contig, Sequence},
    site::{Site, SiteKind},
    spans::Spans,
    strand::{Strand, StrandFilter},
    transcript::{SHORTEST_INTRON, Transcript},
    window::{WindowReader, WindowRecord},
};
