//! Predicted features as GFF3.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Error, Interval, Strand, text::wording::quoted};

/// GFF3 allows only letters, digits and these marks in a sequence's name.
const IN_SEQID: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'.')
    .remove(b':')
    .remove(b'^')
    .remove(b'*')
    .remove(b'$')
    .remove(b'@')
    .remove(b'!')
    .remove(b'+')
    .remove(b'_')
    .remove(b'?')
    .remove(b'-')
    .remove(b'|');
const IN_COLUMN: &AsciiSet = &CONTROLS.add(b'%');
const IN_ATTRIBUTE: &AsciiSet = &IN_COLUMN.add(b';').add(b'=').add(b'&').add(b',');

/// One line of GFF3.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature<'a> {
    /// A Sequence Ontology term that needs no phase, such as `intron` or `exon`.
    pub kind: &'a str,
    /// At least one base.
    pub interval: Interval,
    /// The strand that is transcribed, if it is known.
    pub strand: Option<Strand>,
    /// A finite number, written with six decimals.
    pub score: Option<f32>,
    /// A name that is unique in the file.
    pub id: Option<&'a str>,
    /// The `id` of another feature on this contig.
    pub parent: Option<&'a str>,
}

/// Writes GFF3 with `snurp` as its source, escaping names and attributes.
///
/// ```
/// use snurp_seqio::{Feature, Gff3Writer, Interval, Strand};
///
/// let mut writer = Gff3Writer::new(Vec::new())?;
/// let intron = Feature {
///     kind: "intron",
///     interval: Interval::new(5, 15),
///     strand: Some(Strand::Forward),
///     score: Some(0.5),
///     id: Some("a;b"),
///     parent: None,
/// };
/// writer.write("chr1", &intron)?;
/// let expected = b"##gff-version 3\nchr1\tsnurp\tintron\t6\t15\t0.500000\t+\t.\tID=a%3Bb\n";
/// assert_eq!(writer.into_inner(), expected);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Gff3Writer<W> {
    out: W,
}

impl<W: Write> Gff3Writer<W> {
    /// Writes the version line to `out`, which should be buffered.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(b"##gff-version 3\n")?;
        Ok(Self { out })
    }

    /// Declares a contig, once and before its features. GFF3 cannot declare an empty one.
    pub fn declare_contig(&mut self, name: &str, len: u64) -> io::Result<()> {
        if len == 0 {
            return Ok(());
        }
        writeln!(
            self.out,
            "##sequence-region {} 1 {len}",
            utf8_percent_encode(name, IN_SEQID)
        )
    }

    /// Writes one feature.
    ///
    /// # Errors
    /// If writing fails, the interval is empty, or the score is not finite.
    pub fn write(&mut self, contig: &str, feature: &Feature<'_>) -> io::Result<()> {
        let Feature {
            kind,
            interval,
            strand,
            score,
            id,
            parent,
        } = *feature;
        let (first, last) = (interval.start + 1, interval.end);
        if interval.is_empty() || score.is_some_and(|score| !score.is_finite()) {
            let place = format!("the {kind} at {first} on {}", quoted(contig));
            return Err(Error::new(format!("{place} is empty or has no finite score")).into());
        }
        let score = score.map_or(".".to_owned(), |score| format!("{score:.6}"));
        let score = if score == "-0.000000" {
            &score[1..]
        } else {
            &score
        };
        let strand = strand.map_or(".", Strand::as_str);
        let attributes: Vec<_> = [("ID", id), ("Parent", parent)]
            .into_iter()
            .filter_map(|(key, value)| {
                Some(format!(
                    "{key}={}",
                    utf8_percent_encode(value?, IN_ATTRIBUTE)
                ))
            })
            .collect();
        let attributes = if attributes.is_empty() {
            ".".to_owned()
        } else {
            attributes.join(";")
        };
        let (contig, kind) = (
            utf8_percent_encode(contig, IN_SEQID),
            utf8_percent_encode(kind, IN_COLUMN),
        );
        writeln!(
            self.out,
            "{contig}\tsnurp\t{kind}\t{first}\t{last}\t{score}\t{strand}\t.\t{attributes}"
        )
    }

    pub(crate) fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    /// Gives the destination back, to be flushed or finished.
    pub fn into_inner(self) -> W {
        self.out
    }
}
