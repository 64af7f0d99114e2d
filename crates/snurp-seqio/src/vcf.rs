//! VCF, of which only the first five columns are parsed. Every other byte passes through.

use std::io::BufRead;
use std::ops::Range;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::shard::Shard;
use crate::source::Source;
use crate::wording::{counted, quoted, wrong_kind};
use crate::{Error, Result, base, bed};

/// Up to INFO.
const COLUMNS: usize = 8;

const IN_VALUE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'%')
    .add(b';')
    .add(b'=')
    .add(b',')
    .add(b'|')
    .add(b'"');

/// Text as one part of an INFO value, with what would end it percent-encoded.
pub fn escaped(text: &str) -> impl std::fmt::Display {
    utf8_percent_encode(text, IN_VALUE)
}

/// The records of a VCF file, plain, gzip or bgzip, in any order.
///
/// ```
/// let text = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t7\t.\tg\tA,<DEL>\t.\t.\tOLD=1;DP=9\n";
/// let record = snurp_seqio::vcf::Reader::new(text.as_bytes(), "a.vcf")?.next().unwrap()?;
/// assert_eq!((record.start(), record.reference()), (Some(6), Some(vec![2])));
/// assert!(record.alternatives().map(|allele| allele.1).eq([Some(vec![0]), None]));
///
/// let mut line = Vec::new();
/// record.write(&mut line, &["OLD"], "NEW=2");
/// assert!(line.ends_with(b"\tDP=9;NEW=2\n"));
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
pub struct Reader {
    source: Source,
    header: Header,
    columns: usize,
}

/// The lines before the first record, without their endings. The last names the columns.
#[derive(Clone, Debug)]
pub struct Header(Vec<Vec<u8>>);

/// One line of data.
#[derive(Clone, Debug)]
pub struct Record {
    line: Vec<u8>,
    /// Where each column ends, up to INFO.
    ends: [usize; COLUMNS],
    position: u64,
}

impl Reader {
    /// Opens a file and reads its header; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Self::of(Source::open(path)?)
    }

    /// The header of a file, and one shard of its records. To count them, any shard but
    /// [`Shard::WHOLE`] reads the file twice.
    pub fn open_shard(
        path: &Path,
        shard: Shard,
    ) -> Result<(Header, impl Iterator<Item = Result<Record>> + use<>)> {
        let total = match shard {
            Shard::WHOLE => u64::MAX,
            _ => Self::open(path)?.try_fold(0, |count, record| record.map(|_| count + 1))?,
        };
        let (reader, part) = (Self::open(path)?, shard.part(total));
        Ok((
            reader.header.clone(),
            reader.take(part.end as usize).skip(part.start as usize),
        ))
    }

    /// Reads `bytes`, which messages call `label`.
    pub fn new(bytes: impl BufRead + Send + 'static, label: impl Into<String>) -> Result<Self> {
        Self::of(Source::new(bytes, label.into())?)
    }

    fn of(mut source: Source) -> Result<Self> {
        let mut lines = Vec::new();
        loop {
            let mut line = Vec::new();
            let Some(number) = source.read_bytes(&mut line)? else {
                return Err(match lines.is_empty() {
                    true => source.lacks("VCF header"),
                    false => Error::new("the header has no #CHROM line; is the file cut off?")
                        .in_file(source.label()),
                });
            };
            let (text, columns) = (
                String::from_utf8_lossy(&line),
                line.trim_ascii_end().split(|&byte| byte == b'\t').count(),
            );
            let cause = match text.starts_with("#CHROM") {
                true if columns >= COLUMNS => {
                    lines.push(line);
                    return Ok(Self {
                        source,
                        header: Header(lines),
                        columns,
                    });
                }
                true => {
                    "the #CHROM line needs the eight columns from CHROM to INFO, separated by tabs"
                        .into()
                }
                false if text.starts_with('#') && !text.starts_with("##gff") => {
                    lines.push(line);
                    continue;
                }
                false if text.starts_with("BCF") => {
                    "this is BCF; pipe it through `bcftools view`".into()
                }
                false => wrong_kind(&text, "VCF").unwrap_or_else(|| {
                    format!(
                        "a #CHROM line must come before the records, but found {}",
                        quoted(&text)
                    )
                }),
            };
            return Err(Error::new(cause).at_line(number).in_file(source.label()));
        }
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut line = Vec::new();
        let number = self.source.read_bytes(&mut line).transpose()?;
        Some(number.and_then(|number| {
            Record::parse(line, self.columns)
                .map_err(|error| error.at_line(number).in_file(self.source.label()))
        }))
    }
}

impl Header {
    /// The header of a new file on these contigs, with no samples.
    pub fn new<'a>(contigs: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        // VCF has no way to declare a name with these marks.
        let declarable = contigs
            .into_iter()
            .filter(|(name, _)| !name.contains([',', '<', '>', '"']));
        let contigs =
            declarable.map(|(name, length)| format!("##contig=<ID={name},length={length}>"));
        let lines = ["##fileformat=VCFv4.3".into()]
            .into_iter()
            .chain(contigs)
            .chain(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO".into()]);
        Self(lines.map(String::into_bytes).collect())
    }

    /// Appends the header, less its lines that open with any of `stale`, and with `added` last
    /// before the names of the columns.
    pub fn write(&self, out: &mut Vec<u8>, stale: &[String], added: &[String]) {
        let (lines, names) = self.0.split_at(self.0.len() - 1);
        let kept = lines.iter().filter(|line| {
            !stale
                .iter()
                .any(|opening| line.starts_with(opening.as_bytes()))
        });
        for line in kept
            .map(Vec::as_slice)
            .chain(added.iter().map(String::as_bytes))
            .chain(names.iter().map(Vec::as_slice))
        {
            out.extend_from_slice(line);
            out.push(b'\n');
        }
    }
}

/// An allele's codes; `None` if it spells no sequence.
fn codes(allele: &[u8]) -> Option<Vec<u8>> {
    let mut codes = Vec::new();
    let is_letters = !allele.is_empty() && allele.iter().all(u8::is_ascii_alphabetic);
    (is_letters && base::encode(allele, &mut codes).is_ok()).then_some(codes)
}

impl Record {
    /// The change of the base at `start`, counted from 0, from one code to another.
    pub fn substitution(contig: &str, start: u64, codes: [u8; 2]) -> Result<Self> {
        let [from, to] = codes.map(|code| char::from(base::to_ascii(code)));
        Self::parse(
            format!("{contig}\t{}\t.\t{from}\t{to}\t.\t.\t.", start + 1).into(),
            COLUMNS,
        )
    }

    fn parse(mut line: Vec<u8>, columns: usize) -> Result<Self> {
        while line.pop_if(|byte| *byte == b' ').is_some() {}
        let (mut ends, mut found) = ([line.len(); COLUMNS], 1);
        for tab in memchr::memchr_iter(b'\t', &line) {
            ends.get_mut(found - 1)
                .into_iter()
                .for_each(|end| *end = tab);
            found += 1;
        }
        if line.starts_with(b"#") {
            return Err(Error::new(
                "a header line follows the #CHROM line; join VCF files with `bcftools concat`",
            ));
        }
        if found < columns {
            return Err(Error::new(format!(
                "found {} but the header names {columns}, separated by tabs; is the file cut off?",
                counted(found, "column")
            )));
        }
        let position = bed::position(
            String::from_utf8_lossy(&line[ends[0] + 1..ends[1]]).trim(),
            "position",
        )?;
        Ok(Self {
            line,
            ends,
            position,
        })
    }

    fn column(&self, index: usize) -> Range<usize> {
        index
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + 1)..self.ends[index]
    }

    /// The bytes of the line.
    pub fn size(&self) -> usize {
        self.line.len()
    }

    /// CHROM.
    pub fn contig(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.line[self.column(0)].trim_ascii())
    }

    /// Where REF starts, counted from 0; `None` at a telomere, whose POS is 0.
    pub fn start(&self) -> Option<u64> {
        self.position.checked_sub(1)
    }

    /// REF's codes, if it spells a sequence.
    pub fn reference(&self) -> Option<Vec<u8>> {
        codes(self.line[self.column(3)].trim_ascii())
    }

    /// Each ALT as it is written, with its codes if it spells a sequence.
    pub fn alternatives(
        &self,
    ) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, Option<Vec<u8>>)> {
        let alleles = self.line[self.column(4)]
            .split(|&byte| byte == b',')
            .map(<[u8]>::trim_ascii);
        alleles.map(|allele| (String::from_utf8_lossy(allele), codes(allele)))
    }

    /// Appends the line, less its INFO fields with `stale` keys, and with the `added` ones.
    pub fn write(&self, out: &mut Vec<u8>, stale: &[&str], added: &str) {
        let info = self.column(COLUMNS - 1);
        let is_stale = |field: &[u8]| {
            stale
                .iter()
                .any(|key| field.split(|&byte| byte == b'=').next() == Some(key.as_bytes()))
        };
        let kept: Vec<_> = self.line[info.clone()]
            .split(|&byte| byte == b';')
            .filter(|field| !is_stale(field))
            .collect();
        let kept = kept.join(&b';');
        let parts: [&[u8]; 3] = match (&kept[..], added) {
            (b"" | b".", "") => [b".", b"", b""],
            (b"" | b".", _) => [added.as_bytes(), b"", b""],
            ([.., b';'], _) | (_, "") => [&kept, added.as_bytes(), b""],
            _ => [&kept, b";", added.as_bytes()],
        };
        for part in [&self.line[..info.start]]
            .into_iter()
            .chain(parts)
            .chain([&self.line[info.end..], b"\n"])
        {
            out.extend_from_slice(part);
        }
    }
}
