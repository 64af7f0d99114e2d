//! Scanning a FASTA file by its path, which lets regions and shards read only what they need.

use std::path::Path;

use snurp_seqio::shard::Shard;
use snurp_seqio::{FastaReader, IndexedFasta, Interval};

use super::selection::Selection;
use super::{Found, ScanOptions, Scanner, Summary, pipeline};
use crate::Result;

/// Each contig's name and length: from the file's index, or else by reading all of it.
pub fn contig_lengths(path: &Path) -> Result<Vec<(String, u64)>> {
    lengths(path, IndexedFasta::open(path)?.as_ref())
}

fn lengths(path: &Path, indexed: Option<&IndexedFasta>) -> Result<Vec<(String, u64)>> {
    if let Some(fasta) = indexed {
        return Ok(fasta
            .contigs()
            .map(|(name, length)| (name.into(), length))
            .collect());
    }
    FastaReader::open(path)?
        .map(|contig| Ok(contig.map(|contig| (contig.name, contig.sequence.len()))?))
        .collect()
}

/// The note for a FASTA file that was read whole for want of an index; none for a pipe.
pub fn index_advice(path: &Path) -> Option<String> {
    path.is_file().then(|| format!("{} has no index, so all of it is read; `samtools faidx` on a plain or bgzip copy would be faster", path.display()))
}

impl Scanner {
    /// As [`Scanner::scan_fasta`], for one shard of the bases to scan. The shards' calls, one after
    /// another, are those of [`Shard::WHOLE`].
    ///
    /// If the file has an index, regions and shards read only what they need; the contigs that
    /// `sink` sees are then N elsewhere. Without one, a shard reads the file twice.
    pub fn scan_file(
        &self,
        path: &Path,
        options: &ScanOptions,
        shard: Shard,
        sink: impl FnMut(Found) -> Result<()>,
    ) -> Result<Summary> {
        let is_partial = options.regions.is_some() || shard != Shard::WHOLE;
        let indexed = is_partial
            .then(|| IndexedFasta::open(path))
            .transpose()?
            .flatten();
        if indexed.is_none() && shard == Shard::WHOLE {
            let mut summary = self.scan_fasta(FastaReader::open(path)?, options, sink)?;
            summary
                .notes
                .extend(is_partial.then(|| index_advice(path)).flatten());
            return Ok(summary);
        }
        let (lengths, mut all) = (
            lengths(path, indexed.as_ref())?,
            Selection::whole(options.regions),
        );
        lengths
            .iter()
            .for_each(|(name, length)| _ = all.next(name, *length));
        let (part, mut notes) = (shard.part(all.passed), all.finish()?);
        let expected = || Some(part.end - part.start);
        let mut selection = Selection::new(options.regions, part.clone());
        let summary = match indexed {
            Some(fasta) => {
                let margin = self.tile_length() + self.context() + 2;
                let mut wanted = lengths
                    .iter()
                    .map(|(name, length)| selection.next(name, *length))
                    .enumerate()
                    .filter(|(_, spans)| !spans.is_empty());
                let next = |_: &mut ()| {
                    let (contig, spans) = wanted.next()?;
                    let read = spans
                        .iter()
                        .map(|span| {
                            Interval::new(span.start.saturating_sub(margin), span.end + margin)
                        })
                        .collect();
                    Some(fasta.contig(contig, &read).map(|contig| (contig, spans)))
                };
                pipeline::run(self, (), next, |_, _| {}, &expected, options, sink)?
            }
            None => {
                notes.extend(index_advice(path));
                let next = |fasta: &mut FastaReader| {
                    if selection.is_spent() {
                        None
                    } else {
                        Some(fasta.next()?.map(|contig| selection.of(contig)))
                    }
                };
                pipeline::run(
                    self,
                    FastaReader::open(path)?,
                    next,
                    FastaReader::read_ahead,
                    &expected,
                    options,
                    sink,
                )?
            }
        };
        Ok(Summary {
            notes,
            contigs: lengths.len() as u64,
            ..summary
        })
    }
}
