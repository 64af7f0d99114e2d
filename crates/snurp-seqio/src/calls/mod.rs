//! Scored sites, the BED that holds them, and the other formats that they are written in.

#[cfg(feature = "bigwig")]
mod bigwig;
mod format;
mod gff3;
mod tally;
mod writer;

use std::path::Path;

pub use self::format::Format;
pub use self::gff3::{Feature, Gff3Writer};
pub use self::tally::Tally;
pub use self::writer::{AUGUSTUS_CONFIGURATION, CallWriter, lowest_spsc_probability};
use crate::{
    Error, Result, Site, base,
    text::bed::{self, Row},
    text::source::{Line, Source},
    text::wording::quoted,
};

/// A site with a model's belief in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    /// Where, and of which kind.
    pub site: Site,
    /// From 0 to 1.
    pub probability: f32,
    /// The intron's two edge bases in ASCII, as read on the site's strand.
    pub bases: [u8; 2],
}

impl Call {
    /// The product is exact, so this rounds as `{:.6}` does.
    pub(crate) fn millionths(&self) -> u32 {
        (f64::from(self.probability.clamp(0.0, 1.0)) * 1e6).round_ties_even() as u32
    }
}

/// Appends one line of BED: contig, start and end of the two edge bases, kind, score from 0 to
/// 1000, strand, probability with six decimals, and the bases.
///
/// ```
/// use snurp_seqio::{Call, Site, SiteKind, Strand, write_call};
///
/// let site = Site { boundary: 15, strand: Strand::Reverse, kind: SiteKind::Donor };
/// let mut bed = Vec::new();
/// write_call(&mut bed, "chr1", &Call { site, probability: 0.9876, bases: *b"GT" });
/// assert_eq!(bed, b"chr1\t13\t15\tdonor\t988\t-\t0.987600\tGT\n");
/// ```
pub fn write_call(out: &mut Vec<u8>, contig: &str, call: &Call) {
    let mut column = |text: &[u8]| {
        out.extend_from_slice(text);
        out.push(b'\t');
    };
    let mut digits = itoa::Buffer::new();
    let edge = call.site.edge();
    let mut millionths = call.millionths();

    column(contig.as_bytes());
    column(digits.format(edge.start).as_bytes());
    column(digits.format(edge.end).as_bytes());
    column(call.site.kind.as_str().as_bytes());
    column(digits.format((millionths + 500) / 1000).as_bytes());
    column(call.site.strand.as_str().as_bytes());
    let mut decimal = *b"0.000000";
    for place in [7, 6, 5, 4, 3, 2, 0] {
        decimal[place] += (millionths % 10) as u8;
        millionths /= 10;
    }
    column(&decimal);
    out.extend_from_slice(&[call.bases[0], call.bases[1], b'\n']);
}

/// Reads what [`write_call`] writes, as (contig, call), from a file that may be compressed.
///
/// The score column is ignored, and without an eighth column the bases are `NN`. A file with no
/// call is an error, and nothing follows an error.
pub fn read_calls(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(String, Call)>> + Send + use<>> {
    let (mut source, mut line) = (Source::open(path)?, Line::default());
    if !bed::read_data_line(&mut source, &mut line)? {
        return Err(source.lacks("calls"));
    }
    let mut has_line = Ok(true);
    Ok(std::iter::from_fn(move || {
        let call = match std::mem::replace(&mut has_line, Ok(false)) {
            Ok(false) => return None,
            Ok(true) => parse(&line.text).map_err(|error| {
                source.on(&line, bed::explain(error, &line.text, "a BED of calls"))
            }),
            Err(error) => Err(error),
        };
        if call.is_ok() {
            has_line = bed::read_data_line(&mut source, &mut line);
        }
        Some(call)
    }))
}

pub(crate) fn parse(text: &str) -> Result<(String, Call)> {
    let named = "contig, start, end, donor or acceptor, score, strand and probability";
    let row = Row::new(text, 7, named)?;
    let edge = row.interval(1)?;
    let site = Site::from_edge_start(edge.start, row.text(5).parse()?, row.text(3).parse()?);
    if site.edge() != edge {
        return Err(Error::new(format!(
            "the call runs from {} to {}, but must span the intron's two edge bases, counted from 0",
            edge.start, edge.end
        )));
    }
    let probability = row.text(6).parse().ok().filter(|p| (0.0..=1.0).contains(p));
    let probability = probability.ok_or_else(|| {
        let text = quoted(row.text(6));
        Error::new(format!(
            "the probability is {text}; write a number from 0 to 1, such as 0.95"
        ))
    })?;
    let bases: [u8; 2] = row.text(7).as_bytes().try_into().unwrap_or(*b"NN");
    let bases = bases.map(base::from_ascii).map(base::to_ascii);
    Ok((
        row.text(0).to_owned(),
        Call {
            site,
            probability,
            bases,
        },
    ))
}
