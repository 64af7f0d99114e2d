//! FASTA: streamed by contig, read through an index, or as windows.

mod indexed;
mod records;
mod windows;

use std::{
    collections::{BTreeSet, VecDeque},
    hash::{BuildHasher, RandomState},
    io::BufRead,
    path::Path,
};

pub use self::indexed::IndexedFasta;
use self::records::Records;
pub use self::windows::{WindowReader, WindowRecord};
use crate::{
    Contig, Error, Gauge, Result, Sequence, sequence::PAGE, text::source::Source,
    text::wording::quoted,
};

/// What a waiting contig costs beyond its bases, in bases' worth of memory.
const CONTIG_OVERHEAD: u64 = 512;

/// The contigs of a FASTA file, one at a time, packed as they are read.
///
/// The file may be plain, gzip or bgzip, with any case, line width and line ending. A contig's name
/// is the first word of its header. An empty file, a name used twice and anything that is not DNA
/// are errors, and nothing follows an error.
///
/// ```
/// use snurp_seqio::FastaReader;
///
/// let mut contigs = FastaReader::new(&b">1 dna:chromosome\r\nACGT\r\nac\r\n>2\nMEEP"[..], "a.fa");
/// let first = contigs.next().unwrap()?;
/// assert_eq!((first.name.as_str(), first.sequence.len()), ("1", 6));
/// assert!(contigs.next().unwrap().unwrap_err().to_string().starts_with("a.fa:5: 'E'"));
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
pub struct FastaReader {
    /// `None` after the end or an error.
    parser: Option<Parser>,
    ready: VecDeque<Result<Contig>>,
    /// The summed [`weight`] of `ready`.
    ready_weight: u64,
    gauge: Gauge,
}

fn weight(contig: &Contig) -> u64 {
    contig
        .sequence
        .len()
        .max(CONTIG_OVERHEAD + 4 * contig.name.len() as u64)
}

impl FastaReader {
    /// Opens a file; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Source::open(path).map(|source| Self::of(Ok(source)))
    }

    /// Reads `bytes`, which messages call `label`.
    pub fn new(bytes: impl BufRead + Send + 'static, label: impl Into<String>) -> Self {
        Self::of(Source::new(bytes, label.into()))
    }

    fn of(source: Result<Source>) -> Self {
        let gauge = source
            .as_ref()
            .map(|source| source.gauge.clone())
            .unwrap_or_default();
        let (parser, ready) = match source {
            Ok(source) => (Some(Parser::new(source)), VecDeque::new()),
            Err(error) => (None, VecDeque::from([Err(error)])),
        };
        Self {
            parser,
            ready,
            ready_weight: 0,
            gauge,
        }
    }

    /// A forecast of the file's bases.
    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }

    /// Parses on until about `bases` bases wait in memory, so that a caller can overlap reading
    /// with work. It may stop inside a contig. Errors surface from `next`, in their turn.
    ///
    /// A tiny contig counts as a few hundred bases, which is the memory that it takes.
    pub fn read_ahead(&mut self, bases: u64) {
        while let Some(parser) = &self.parser
            && self.ready_weight + parser.current.as_ref().map_or(0, weight) < bases
        {
            self.step();
        }
    }

    fn step(&mut self) {
        let Some(parser) = &mut self.parser else {
            return;
        };
        match parser.step() {
            Ok(Step::Inside) => {}
            Ok(Step::Finished(contig)) => {
                self.ready_weight += weight(&contig);
                self.ready.push_back(Ok(contig));
            }
            Ok(Step::End) => self.parser = None,
            Err(error) => {
                self.ready.push_back(Err(error));
                self.parser = None;
            }
        }
    }
}

impl Iterator for FastaReader {
    type Item = Result<Contig>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && self.parser.is_some() {
            self.step();
        }
        let contig = self.ready.pop_front()?;
        self.ready_weight -= contig.as_ref().map_or(0, weight);
        Some(contig)
    }
}

enum Step {
    Inside,
    Finished(Contig),
    End,
}

struct Parser {
    records: Records,
    current: Option<Contig>,
    page: Vec<u8>,
    /// 128-bit hashes of the names so far: a million names would outweigh a chromosome.
    seen: BTreeSet<[u64; 2]>,
    hashers: [RandomState; 2],
}

impl Parser {
    fn new(source: Source) -> Self {
        Self {
            records: Records::new(source),
            current: None,
            page: Vec::with_capacity(PAGE),
            seen: BTreeSet::new(),
            hashers: Default::default(),
        }
    }

    /// Reads one page of sequence, and the header before it if there is one.
    fn step(&mut self) -> Result<Step> {
        let mut contig = match self.current.take() {
            Some(contig) => contig,
            None => match self.read_name()? {
                Some(name) => Contig {
                    name,
                    sequence: Sequence::default(),
                },
                None if self.seen.is_empty() => {
                    return Err(self.records.source().lacks("FASTA records"));
                }
                None => return Ok(Step::End),
            },
        };
        self.page.clear();
        let ended = self.records.read_codes(&mut self.page, PAGE)?;
        contig.sequence.push_page(&self.page);
        self.records.source().gauge.count(self.page.len());
        if ended {
            return Ok(Step::Finished(contig));
        }
        self.current = Some(contig);
        Ok(Step::Inside)
    }

    fn read_name(&mut self) -> Result<Option<String>> {
        let Some((name, _)) = self.records.read_header()? else {
            return Ok(None);
        };
        let cause = if name.is_empty() {
            "the header has no name; put one after the \">\"".to_owned()
        } else if !self
            .seen
            .insert(self.hashers.each_ref().map(|h| h.hash_one(&name)))
        {
            format!(
                "the name {} is used twice; give each header a first word of its own",
                quoted(&name)
            )
        } else {
            return Ok(Some(name));
        };
        Err(self.records.on_header(Error::new(cause)))
    }
}
