//! Reading parts of a FASTA file through its `.fai`, and its `.gzi` if it is bgzip.
//!
//! An index that has gone stale would give other bases without a sign. So the file must end where
//! the index says, a contig's header must be where the index puts it, and each part read must hold
//! as many bases as expected.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::genome::names::NameIndex;
use crate::limits::LONGEST_LINE;
use crate::sequence::PAGE;
use crate::text::bed::{self, Row};
use crate::text::source::{Line, Source};
use crate::text::wording::quoted;
use crate::{Contig, Error, Interval, Result, Sequence, Spans, base};

/// The fewest bytes read at a time, so that neighbouring requests share a read.
const READ: u64 = 1 << 15;

/// The most bytes in a line besides its bases.
const MOST_BLANKS: u64 = 1 << 10;

const REMEDY: &str = "make the index again with `samtools faidx`, or delete it";

/// A FASTA file with an index. Threads may share one.
pub struct IndexedFasta {
    index: PathBuf,
    /// In the file's order.
    entries: Vec<Entry>,
    names: NameIndex,
    text: Mutex<Text>,
}

struct Entry {
    name: String,
    len: u64,
    offset: u64,
    line_bases: u64,
    line_bytes: u64,
    checked: AtomicBool,
}

impl Entry {
    fn parse(line: &str) -> Result<Self> {
        let row = Row::new(
            line,
            5,
            "name, length, offset, and the bases and bytes of a line",
        )?;
        let number = |column, what| bed::position(row.text(column), what);
        let (len, offset) = (number(1, "length")?, number(2, "offset")?);
        let (line_bases, line_bytes) = (
            number(3, "number of bases a line")?.max(1),
            number(4, "number of bytes a line")?,
        );
        if !(line_bases..=line_bases + MOST_BLANKS).contains(&line_bytes) && len > line_bases {
            return Err(Error::new(format!(
                "a line of {line_bases} bases cannot take {line_bytes} bytes; {REMEDY}"
            )));
        }
        Ok(Self {
            name: row.text(0).into(),
            len,
            offset,
            line_bases,
            line_bytes,
            checked: AtomicBool::new(false),
        })
    }

    /// The place of a base in the file.
    fn place(&self, position: u64) -> u64 {
        (position / self.line_bases)
            .saturating_mul(self.line_bytes)
            .saturating_add(self.offset + position % self.line_bases)
    }

    /// The place after the last base.
    fn end(&self) -> u64 {
        self.len
            .checked_sub(1)
            .map_or(self.offset, |last| self.place(last).saturating_add(1))
    }
}

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// The file's text, with the part that was read last.
struct Text {
    file: Box<dyn Seekable>,
    start: u64,
    bytes: Vec<u8>,
}

impl Text {
    /// Fewer bytes than asked for if the file ends first.
    fn get(&mut self, part: Range<u64>) -> io::Result<&[u8]> {
        if part.start < self.start || part.end > self.start + self.bytes.len() as u64 {
            self.bytes.clear();
            self.start = part.start;
            self.file.seek(SeekFrom::Start(part.start))?;
            (&mut self.file)
                .take(READ.max(part.end.saturating_sub(part.start)))
                .read_to_end(&mut self.bytes)?;
        }
        let place = |place: u64| (place.saturating_sub(self.start) as usize).min(self.bytes.len());
        Ok(self
            .bytes
            .get(place(part.start)..place(part.end))
            .unwrap_or_default())
    }
}

impl IndexedFasta {
    /// `None` unless the file is plain with a `.fai` beside it, or bgzip with a `.gzi` too.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let [index, blocks] = ["fai", "gzi"].map(|ending| path.with_added_extension(ending));
        if !(path.is_file() && index.is_file()) {
            return Ok(None);
        }
        let (mut file, mut head) = (
            File::open(path).map_err(|error| Error::io(path, error))?,
            Vec::new(),
        );
        (&mut file)
            .take(2)
            .read_to_end(&mut head)
            .map_err(|error| Error::io(path, error))?;
        let file: Box<dyn Seekable> = match &head[..] {
            [0x1f, 0x8b] if blocks.is_file() => {
                let blocks = noodles_bgzf::gzi::fs::read(&blocks)
                    .map_err(|error| Error::io(&blocks, error))?;
                Box::new(noodles_bgzf::io::IndexedReader::new(file, blocks))
            }
            [0x1f, 0x8b] => return Ok(None),
            _ => Box::new(file),
        };
        let (mut source, mut line, mut entries) =
            (Source::open(&index)?, Line::default(), Vec::new());
        while source.read_line(&mut line)? {
            entries.push(Entry::parse(&line.text).map_err(|error| source.on(&line, error))?);
        }
        entries.sort_by_key(|entry| entry.offset);
        let names = NameIndex::new(entries.iter().map(|entry| entry.name.as_str()));
        if let Some((_, twice)) = entries
            .iter()
            .enumerate()
            .find(|(place, entry)| names.find(&entry.name) != Some(*place))
        {
            return Err(Error::new(format!(
                "the name {} is used twice; give each header a first word of its own",
                quoted(&twice.name)
            ))
            .in_file(index.display()));
        }
        let end = entries.last().ok_or_else(|| source.lacks("contigs"))?.end();
        let fasta = Self {
            index,
            entries,
            names,
            text: Mutex::new(Text {
                file,
                start: 0,
                bytes: Vec::new(),
            }),
        };
        fasta.with_bytes(end.saturating_sub(1)..end.saturating_add(READ), |tail| {
            tail.get(1..)?.trim_ascii().is_empty().then_some(())
        })?;
        Ok(Some(fasta))
    }

    /// Each contig's name and length, in the file's order.
    pub fn contigs(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        self.entries
            .iter()
            .map(|entry| (entry.name.as_str(), entry.len))
    }

    pub(crate) fn describe(&self, contig: usize) -> (&str, u64) {
        (&self.entries[contig].name, self.entries[contig].len)
    }

    /// As [`Genome::find`](crate::Genome::find).
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.find(name)
    }

    /// The codes of the part of `interval` that lies in the contig with this number.
    pub fn read(&self, contig: usize, interval: Interval) -> Result<Vec<u8>> {
        let entry = &self.entries[contig];
        let Some(part) = interval.intersection(Interval::new(0, entry.len)) else {
            return Ok(Vec::new());
        };
        if !entry.checked.load(Ordering::Relaxed) {
            self.check_header(contig)?;
            // The next header shows that the contig has the length claimed.
            (contig + 1..self.entries.len())
                .take(1)
                .try_for_each(|next| self.check_header(next))?;
            entry.checked.store(true, Ordering::Relaxed);
        }
        let mut codes = Vec::new();
        let encoded = self.with_bytes(
            entry.place(part.start)..entry.place(part.end - 1).saturating_add(1),
            |text| match base::encode(text, &mut codes) {
                Ok(()) if codes.len() as u64 != part.len() => None,
                encoded => Some(encoded),
            },
        )?;
        encoded.map_err(|error| {
            Error::new(format!("in {}, {error}", quoted(&entry.name)))
                .in_file(self.index.with_extension("").display())
        })?;
        Ok(codes)
    }

    /// The contig with this number, in which bases far from the `wanted` ones are N.
    pub fn contig(&self, contig: usize, wanted: &Spans) -> Result<Contig> {
        let (Entry { name, len, .. }, mut sequence) = (&self.entries[contig], Sequence::default());
        // The length comes from a file, so it is believed only once the contig's end has been seen.
        if *len > 1 << 32 {
            self.read(contig, Interval::new(len - 1, *len))?;
        }
        for page in (0..*len)
            .step_by(PAGE)
            .map(|start| Interval::new(start, (start + PAGE as u64).min(*len)))
        {
            match wanted.overlaps(page) {
                true => sequence.push_page(&self.read(contig, page)?),
                false => sequence.push_unknown(page.len()),
            }
        }
        Ok(Contig {
            name: name.clone(),
            sequence,
        })
    }

    fn check_header(&self, contig: usize) -> Result<()> {
        let (entry, start) = (
            &self.entries[contig],
            contig
                .checked_sub(1)
                .map_or(0, |before| self.entries[before].end()),
        );
        self.with_bytes(
            start..entry.offset.min(start.saturating_add(LONGEST_LINE)),
            |text| {
                let text = String::from_utf8_lossy(text);
                let header = text
                    .trim_start_matches('\u{feff}')
                    .trim()
                    .strip_prefix('>')?;
                (header.split_whitespace().next() == Some(&entry.name)
                    && !header.contains('\n')
                    && text.ends_with('\n'))
                .then_some(())
            },
        )
    }

    /// What `work` makes of some bytes. `None` means that they are not what the index promised.
    fn with_bytes<T>(&self, part: Range<u64>, work: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        let mut text = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        let cause = match text.get(part).map(work) {
            Ok(Some(made)) => return Ok(made),
            Ok(None) => String::new(),
            Err(error) => format!(" ({error})"),
        };
        let cause =
            format!("the index does not match its FASTA file{cause}; if that is whole, {REMEDY}");
        Err(Error::new(cause).in_file(self.index.display()))
    }
}
