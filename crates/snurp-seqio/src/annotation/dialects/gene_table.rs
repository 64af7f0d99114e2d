//! Transcripts from SpliceAI's gene tables.

use crate::text::bed::{self, Row};
use crate::{Error, Interval, Result, Transcript};

/// Whether a line has a table's seven columns, with the strand in the third.
pub(crate) fn is_row(text: &str) -> bool {
    Row::new(text, 7, "").is_ok_and(|row| matches!(row.text(2), "+" | "-"))
}

pub(crate) fn parse(text: &str) -> Result<Option<Transcript>> {
    let row = Row::new(
        text,
        7,
        "NAME, CHROM, STRAND, TX_START, TX_END, EXON_START and EXON_END",
    )?;
    let (starts, ends) = (
        row.positions(5, "exon start")?,
        row.positions(6, "exon end")?,
    );
    if starts.len() != ends.len() {
        return Err(Error::new(format!(
            "exon starts number {} but their ends {}; is the line cut off?",
            starts.len(),
            ends.len()
        )));
    }
    let exons = starts
        .into_iter()
        .zip(ends)
        .map(|(start, end)| Ok(Interval::new(start, bed::ordered(start, end)?)));
    let transcript = Transcript {
        id: row.text(0).into(),
        gene: row.text(0).into(),
        contig: row.text(1).into(),
        strand: row.text(2).parse()?,
        exons: exons.collect::<Result<_>>()?,
        cds: None,
    };
    Ok(Some(transcript.spanning(row.interval(3)?)))
}
