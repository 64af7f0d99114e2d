//! The most that a file may hold. Each limit is far above what real files have, and keeps a damaged
//! one from taking all memory. Contigs, their number and their lines have none.

use crate::text::wording::{quoted, thousands};
use crate::{Error, Result};

/// Bytes in a line that is neither a FASTA sequence nor VCF.
pub const LONGEST_LINE: u64 = 16 << 20;

/// Bytes in a line of VCF: room for the genotypes of a million samples.
pub const LONGEST_VCF_LINE: u64 = 128 << 20;

/// Bytes in a VCF's header: room for five million contigs.
pub const LARGEST_VCF_HEADER: usize = 256 << 20;

/// Bytes in the name of a contig or a window.
pub const LONGEST_NAME: usize = 4096;

/// Bases in a window.
pub const LONGEST_WINDOW: usize = 1 << 16;

/// ALT alleles in a record of VCF, and parents of a feature in GFF3.
pub const LONGEST_LIST: usize = 10_000;

/// Gives a name back, unless it is too long.
pub(crate) fn name(name: &str) -> Result<&str> {
    if name.len() > LONGEST_NAME {
        return Err(Error::new(format!(
            "the name {} is longer than {} bytes; shorten it, or put back a lost line ending",
            quoted(name),
            thousands(LONGEST_NAME)
        )));
    }
    Ok(name)
}

/// Fails if a line lists too many of `what`.
pub(crate) fn list(count: usize, what: &str) -> Result<()> {
    if count > LONGEST_LIST {
        return Err(Error::new(format!(
            "the line lists over {} {what}; split it into several",
            thousands(LONGEST_LIST)
        )));
    }
    Ok(())
}
