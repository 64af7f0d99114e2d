//! VCF, of which only the first five columns are parsed. Every other byte passes through.

mod header;
mod record;

use std::io::BufRead;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

pub use self::header::Header;
pub use self::record::Record;
use crate::shard::Shard;
use crate::text::source::Source;
use crate::{Gauge, Result};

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

/// The records of a VCF file, plain, gzip or bgzip, in any order. Nothing follows an error.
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
    /// The most records still to give.
    left: u64,
    gauge: Gauge,
}

impl Reader {
    /// Opens a file and reads its header; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Self::of(Source::open(path)?)
    }

    /// The same for one shard of its records. To count them, any shard but [`Shard::WHOLE`] reads
    /// the file twice.
    pub fn open_shard(path: &Path, shard: Shard) -> Result<Self> {
        if shard == Shard::WHOLE {
            return Self::open(path);
        }
        let part =
            shard.part(Self::open(path)?.try_fold(0, |count, record| record.map(|_| count + 1))?);
        let (mut reader, left) = (Self::open(path)?, part.end - part.start);
        reader
            .by_ref()
            .take(part.start as usize)
            .try_for_each(|record| record.map(drop))?;
        Ok(Self {
            left,
            gauge: Gauge::exact(left),
            ..reader
        })
    }

    /// Reads `bytes`, which messages call `label`.
    pub fn new(bytes: impl BufRead + Send + 'static, label: impl Into<String>) -> Result<Self> {
        Self::of(Source::new(bytes, label.into())?)
    }

    fn of(mut source: Source) -> Result<Self> {
        Ok(Self {
            header: Header::read(&mut source)?,
            left: u64::MAX,
            gauge: source.gauge.clone(),
            source,
        })
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// A forecast of its records.
    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let mut line = Vec::new();
        let number = self.source.read_bytes(&mut line).transpose()?;
        self.source.gauge.count(1);
        let record = number.and_then(|number| {
            Record::parse(line, self.header.columns)
                .map_err(|error| error.at_line(number).in_file(self.source.label()))
        });
        if record.is_err() {
            self.left = 0;
        }
        Some(record)
    }
}
