//! A whole assembly in memory, one on disk, and regions of either.

pub(crate) mod names;
mod reference;
mod regions;

use std::{path::Path, sync::OnceLock};

use self::names::NameIndex;
pub use self::reference::Reference;
pub use self::regions::{RegionMatcher, Regions};
use crate::{Contig, FastaReader, Result};

/// Every contig of an assembly, at a quarter of a byte a base.
///
/// ```
/// use snurp_seqio::{Contig, Genome, Sequence};
///
/// let contig = |name: &str| Contig { name: name.into(), sequence: Sequence::default() };
/// let genome = Genome::from_contigs(vec![contig("chr1"), contig("chrM")]);
/// assert_eq!(["1", "MT", "2"].map(|name| genome.find(name)), [Some(0), Some(1), None]);
/// ```
#[derive(Clone, Debug)]
pub struct Genome {
    contigs: Vec<Contig>,
    names: OnceLock<NameIndex>,
}

impl Genome {
    /// Reads a FASTA file as [`FastaReader`] does.
    pub fn read(path: &Path) -> Result<Self> {
        FastaReader::open(path)?
            .collect::<Result<_>>()
            .map(Self::from_contigs)
    }

    /// A genome of these contigs, in this order.
    pub fn from_contigs(contigs: Vec<Contig>) -> Self {
        Self {
            contigs,
            names: OnceLock::new(),
        }
    }

    /// The contigs, in file order.
    pub fn contigs(&self) -> &[Contig] {
        &self.contigs
    }

    /// The number of bases in all contigs.
    pub fn bases(&self) -> u64 {
        self.contigs
            .iter()
            .map(|contig| contig.sequence.len())
            .sum()
    }

    /// The index of the contig called `name` or, failing that, of the one called so under another
    /// convention: `chr1` and `1`, `chrM` and `MT`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names
            .get_or_init(|| NameIndex::new(self.names()))
            .find(name)
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.contigs.iter().map(|contig| contig.name.as_str())
    }
}
