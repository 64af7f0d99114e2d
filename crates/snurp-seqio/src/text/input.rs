//! Opening files: plain, gzip or bgzip, on disk or on standard input.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use sha2::{Digest, Sha256};

use crate::{Error, Gauge, Result};

pub(crate) type Stream = Box<dyn Read + Send>;

/// Whether `path` is `-`, which stands for standard input or output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call the input at `path`.
pub fn label(path: &Path) -> String {
    if is_standard(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Opens a text file, plain, gzip or bgzip by its content; `-` is standard input.
///
/// A byte-order mark is obeyed and removed. A compressed file that is cut off, even between two
/// bgzip blocks, fails when reading gets there.
pub fn open(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    Ok(Box::new(BufReader::with_capacity(
        1 << 16,
        open_text(path)?.0,
    )))
}

/// The SHA-256 of a file as it lies on disk, in hexadecimal.
pub fn checksum(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    File::open(path)
        .and_then(|mut file| io::copy(&mut file, &mut hasher))
        .map_err(|error| Error::io(path, error))?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// The file's text, and a gauge of how much of the file has been read.
pub(crate) fn open_text(path: &Path) -> Result<(Stream, Gauge)> {
    let (bytes, gauge): (Stream, _) = if is_standard(path) {
        (Box::new(io::stdin()), Gauge::default())
    } else {
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        let gauge = Gauge::of_size(file.metadata().map_or(0, |file| file.len()));
        (Box::new(gauge.watch(file)), gauge)
    };
    Ok((
        decode(bytes).map_err(|error| error.in_file(label(path)))?,
        gauge,
    ))
}

/// Turns a file's bytes into its text.
pub(crate) fn decode(bytes: Stream) -> Result<Stream> {
    let mut text = DecodeReaderBytesBuilder::new();
    Ok(Box::new(
        text.utf8_passthru(true)
            .strip_bom(true)
            .build(decompressed(bytes)?),
    ))
}

/// The bytes of a file that is plain, gzip or bgzip, by its content.
pub fn decompressed(mut bytes: impl Read + Send + 'static) -> Result<impl Read + Send> {
    let mut head = Vec::new();
    bytes
        .by_ref()
        .take(BGZF_HEADER as u64)
        .read_to_end(&mut head)?;
    let is_bgzf = head.starts_with(&BGZF_END[..4]) && head.get(12..14) == Some(b"BC");
    // niffler refuses fewer than five bytes, which no compressed file has.
    let is_tiny = head.len() < 5;
    let mut bytes: Stream = Box::new(io::Cursor::new(head).chain(bytes));
    if is_bgzf {
        bytes = Box::new(WholeBgzf {
            bytes,
            tail: Vec::new(),
        });
    }
    if !is_tiny {
        (bytes, _) = niffler::send::get_reader(bytes).map_err(|_| {
            Error::new("compressed with bzip2, xz or zstd; decompress it, or use gzip or bgzip")
        })?;
    }
    Ok(Explained(bytes))
}

/// Bytes in the header of a bgzip block.
const BGZF_HEADER: usize = 18;

/// The empty block that ends every bgzip file.
const BGZF_END: &[u8; 28] =
    b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";

/// Fails at the end of a bgzip file that lacks its last block: any prefix of whole blocks is valid gzip.
struct WholeBgzf {
    bytes: Stream,
    tail: Vec<u8>,
}

impl Read for WholeBgzf {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.tail
            .extend(&buffer[count.saturating_sub(BGZF_END.len())..count]);
        self.tail
            .drain(..self.tail.len().saturating_sub(BGZF_END.len()));
        if count == 0 && !buffer.is_empty() && self.tail != BGZF_END {
            return Err(cut_off());
        }
        Ok(count)
    }
}

fn cut_off() -> io::Error {
    Error::new("the compressed file is cut off; copy or download it again").into()
}

/// Puts a decompressor's errors in a user's words.
struct Explained(Stream);

impl Read for Explained {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => cut_off(),
            io::ErrorKind::InvalidInput => Error::new(format!(
                "the compressed file is damaged ({error}); copy or download it again"
            ))
            .into(),
            _ => error,
        })
    }
}
