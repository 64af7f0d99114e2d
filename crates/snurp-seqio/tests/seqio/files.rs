//! Files to test with.

use std::{fmt::Display, io::Write};

use snurp_seqio::{FastaReader, Genome, Sequence, Strand, base};
use tempfile::{NamedTempFile, TempPath};

pub fn file(bytes: impl AsRef<[u8]>) -> TempPath {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file.into_temp_path()
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut writer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    writer.write_all(text.as_bytes()).unwrap();
    writer.finish().unwrap()
}

pub fn bgzip(text: &str) -> Vec<u8> {
    let mut writer = noodles_bgzf::io::Writer::new(Vec::new());
    writer.write_all(text.as_bytes()).unwrap();
    writer.finish().unwrap()
}

/// A clean text, as other programs and systems would save it.
pub fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{text}");
    let (head, tail) = text.split_at(text.len() / 2);
    vec![
        ("clean", text.into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        (
            "blank lines",
            format!("\n{}", text.replace('\n', "\n\n \n")).into(),
        ),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("no last newline", text.trim_end().into()),
        (
            "UTF-16",
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("byte-order mark in gzip", gzip(&marked)),
        ("byte-order mark", marked.into()),
        ("gzip", gzip(text)),
        ("two gzip members", [gzip(head), gzip(tail)].concat()),
        ("bgzip", bgzip(text)),
        ("two bgzip files", [bgzip(head), bgzip(tail)].concat()),
    ]
}

pub fn genome(fasta: &'static str) -> Genome {
    let contigs = FastaReader::new(fasta.as_bytes(), "genome.fa");
    Genome::from_contigs(contigs.map(Result::unwrap).collect())
}

pub fn letters(sequence: &Sequence) -> String {
    let mut codes = vec![0; sequence.len() as usize];
    sequence.read(Strand::Forward, 0, &mut codes);
    codes
        .into_iter()
        .map(|code| char::from(base::to_ascii(code)))
        .collect()
}

/// Asserts a one-line error that holds every one of `pieces`.
#[track_caller]
pub fn assert_error<T>(result: Result<T, impl Display>, pieces: &[&str]) {
    let Err(error) = result else {
        panic!("no error, but expected {pieces:?}")
    };
    let message = error.to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
    assert!(
        pieces.iter().all(|piece| message.contains(piece)),
        "{message} lacks one of {pieces:?}"
    );
}
