//! Transcripts from BED12.

use crate::text::bed::{self, Row};
use crate::{Error, Interval, Result, Transcript};

/// `None` for a transcript without a strand.
pub(crate) fn parse(text: &str) -> Result<Option<Transcript>> {
    let row = Row::new(
        text,
        12,
        "only BED12 lists exons, so give that, GFF3 or GTF",
    )?;
    let span = row.interval(1)?;
    let strand = match row.text(5) {
        "." | "?" => return Ok(None),
        strand => strand.parse()?,
    };
    let count = bed::position(row.text(9), "block count")?;
    let (sizes, starts) = (
        row.positions(10, "block size")?,
        row.positions(11, "block start")?,
    );
    if sizes.len() as u64 != count || starts.len() as u64 != count {
        return Err(Error::new(format!(
            "the block count is {count}, but sizes number {} and starts {}; is the line cut off?",
            sizes.len(),
            starts.len()
        )));
    }
    let exon = |(start, size)| Interval::new(span.start + start, span.start + start + size);
    let exons: Vec<_> = starts.iter().zip(&sizes).map(exon).collect();
    if !exons.is_sorted() && exons.last().is_some_and(|last| last.start > span.start) {
        return Err(Error::new(
            "the blocks are out of order; is the line cut off?",
        ));
    }

    let cds = match row.text(6) {
        "." => None,
        _ => row.interval(6)?.intersection(span),
    };
    let transcript = Transcript {
        id: row.text(3).to_owned(),
        gene: row.text(3).to_owned(),
        contig: row.text(0).to_owned(),
        strand,
        exons,
        cds,
    };
    let covered = transcript.span();
    if covered.end > span.end {
        return Err(Error::new(format!(
            "the blocks run from {} to {}, but the transcript from {} to {}; \
             block starts must count from the transcript's start",
            covered.start, covered.end, span.start, span.end
        )));
    }
    Ok(Some(transcript.spanning(span)))
}
