//! Transcripts from BED12.

use super::Report;
use crate::{
    Error, Interval, Result, Transcript,
    bed::{self, Row},
    source::{Line, Source},
};

/// Reads from `line`, the first line of data, to the end.
pub(super) fn read(
    source: &mut Source,
    mut line: Line,
    report: &mut Report,
) -> Result<Vec<Transcript>> {
    let mut transcripts = Vec::new();
    loop {
        match parse(&line.text).map_err(|error| source.on(&line, error))? {
            Some(transcript) => transcripts.push(transcript),
            None => report.without_strand += 1,
        }
        if !bed::read_data_line(source, &mut line)? {
            return Ok(transcripts);
        }
    }
}

/// `None` for a transcript without a strand.
fn parse(text: &str) -> Result<Option<Transcript>> {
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
    let list = |index: usize, what: &str| -> Result<Vec<u64>> {
        let items = row.text(index).trim_end_matches(',').split(',');
        items.map(|item| bed::position(item.trim(), what)).collect()
    };
    let count = bed::position(row.text(9), "block count")?;
    let (sizes, starts) = (list(10, "block size")?, list(11, "block start")?);
    if sizes.len() as u64 != count || starts.len() as u64 != count {
        return Err(Error::new(format!(
            "the block count is {count}, but sizes number {} and starts {}; is the line cut off?",
            sizes.len(),
            starts.len()
        )));
    }
    let exon = |(start, size)| Interval::new(span.start + start, span.start + start + size);
    let mut exons: Vec<_> = starts.iter().zip(&sizes).map(exon).collect();
    if !exons.is_sorted() && exons.last().is_some_and(|last| last.start > span.start) {
        return Err(Error::new(
            "the blocks are out of order; is the line cut off?",
        ));
    }
    exons.sort_unstable();

    let cds = match row.text(6) {
        "." => None,
        _ => row.interval(6)?.intersection(span),
    };
    let mut transcript = Transcript {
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
    // Blocks may fall short of the ends, as mature miRNAs do of their precursor's.
    if let Some(first) = transcript.exons.first_mut() {
        first.start = span.start;
    }
    if let Some(last) = transcript.exons.last_mut() {
        last.end = span.end;
    }
    Ok(Some(transcript))
}
