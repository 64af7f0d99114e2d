//! Why an allele has no score.

use std::fmt;

/// Why an allele was not scored. Displays as the word that `SNURP_SKIP` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Skip {
    /// It spells no sequence: `*`, `.`, `<DEL>` or a breakend.
    NoSequence,
    /// The genome has no contig of its name.
    UnknownContig,
    /// The genome has other bases than its REF.
    RefMismatch,
    /// It is the same as its REF.
    NoChange,
    /// It is longer than [`LONGEST_CHANGE`](super::LONGEST_CHANGE), or than SpliceAI would score.
    TooLong,
    /// It lies in no annotated gene.
    NoGene,
    /// SpliceAI's window would run past the contig's end.
    NearContigEnd,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NoSequence => "no_sequence",
            Self::UnknownContig => "unknown_contig",
            Self::RefMismatch => "ref_mismatch",
            Self::NoChange => "no_change",
            Self::TooLong => "too_long",
            Self::NoGene => "no_gene",
            Self::NearContigEnd => "near_contig_end",
        })
    }
}
