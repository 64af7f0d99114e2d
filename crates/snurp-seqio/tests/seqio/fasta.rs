use std::{
    io::{BufReader, Cursor, Read},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use snurp_seqio::{FastaReader, Genome, Result, checksum};

use crate::files::{assert_error, bgzip, file, gzip, letters, savings};

/// Hands out at most `step` bytes a call, as a pipe may, and counts them.
struct Pipe {
    bytes: Cursor<Vec<u8>>,
    step: usize,
    taken: Arc<AtomicUsize>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let room = buffer.len().min(self.step);
        let count = self.bytes.read(&mut buffer[..room])?;
        self.taken.fetch_add(count, Ordering::Relaxed);
        Ok(count)
    }
}

fn piped(bytes: impl Into<Vec<u8>>, step: usize) -> (FastaReader, Arc<AtomicUsize>) {
    let taken = Arc::default();
    let pipe = Pipe {
        bytes: Cursor::new(bytes.into()),
        step,
        taken: Arc::clone(&taken),
    };
    (FastaReader::new(BufReader::new(pipe), "a.fa"), taken)
}

fn spelled(reader: FastaReader) -> Result<Vec<String>> {
    reader
        .map(|contig| contig.map(|c| format!("{}={}", c.name, letters(&c.sequence))))
        .collect()
}

/// The contigs as `name=BASES`, having checked that buffer boundaries change nothing.
fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<String>> {
    let bytes = bytes.into();
    let whole = spelled(piped(bytes.clone(), usize::MAX).0);
    assert_eq!(spelled(piped(bytes, 1).0), whole);
    whole
}

#[test]
fn every_way_of_saving_gives_the_same_contigs() {
    let forms = [
        ">1\nACGTACGTNN\n>2\nGGT\n",
        ">1 dna:chromosome x\nacgu\nA\nCG U\nry\n> 2\tnote\nggt\n",
    ];
    for (how, bytes) in forms.into_iter().flat_map(savings) {
        assert_eq!(read(bytes).expect(how), ["1=ACGTACGTNN", "2=GGT"], "{how}");
    }
}

#[test]
fn contigs_may_have_no_one_or_two_bases() {
    assert_eq!(
        read(">a\n>b\nG\n>c\nGT\n>d").unwrap(),
        ["a=", "b=G", "c=GT", "d="]
    );
    assert_eq!(read(">a\nG").unwrap(), ["a=G"]);
}

#[test]
fn a_chromosome_may_lie_on_one_line_and_end_with_a_page() {
    for len in [(1 << 17) - 1, 1 << 17, (1 << 17) + 1] {
        let bases = &"ACGTTGN".repeat(20_000)[..len];
        let contigs = read(format!(">a\n{bases}\n>b\nAC\n")).unwrap();
        assert!(contigs == [format!("a={bases}"), "b=AC".to_owned()]);
    }
}

#[test]
fn a_hundred_thousand_contigs_are_read_and_found() {
    let text: String = (0..100_000).map(|i| format!(">c{i}\nGTAG\n")).collect();
    let genome = Genome::read(&file(&text)).unwrap();
    assert_eq!(
        (genome.bases(), genome.find("c99999")),
        (400_000, Some(99_999))
    );
    assert_error(
        Genome::read(&file(text + ">c7\n")),
        &[":200001:", "\"c7\" is used twice"],
    );
}

#[test]
fn wrong_files_name_file_line_and_cause() {
    for (text, pieces) in [
        ("", ["a.fa: ", "empty"]),
        ("\n \n", ["a.fa: ", "empty"]),
        (">p\nMKV\nMEEPQSD*\n", ["a.fa:3: ", "protein"]),
        ("@r1\nACGT\n+\nIIII\n", ["a.fa:1: ", "FASTQ"]),
        (
            ">a\nAC\n\n>a again\nAC\n",
            ["a.fa:4: ", "\"a\" is used twice"],
        ),
        (">a\nAC\n>\nAC\n", ["a.fa:3: ", "no name"]),
        ("\nACGT\n", ["a.fa:2: ", "must start with a header"]),
        (">a\r\nAC\r\n61 acgt\r\n", ["a.fa:3: ", "position numbers"]),
        (
            ">a\nACGTACGTACGTACGTACGTACGT>b\nAC\n",
            ["a.fa:2: ", "its own line"],
        ),
        (">a\rACGT\rACGT\r", ["a.fa:1: ", "carriage return"]),
        (">a\nAC\0\0\0", ["a.fa:2: ", "damaged"]),
        ("##gff-version 3\n", ["a.fa:1: ", "GFF"]),
        ("chr1\t0\t10\n", ["a.fa:1: ", "BED"]),
        ("LOCUS       X 10 bp\n", ["a.fa:1: ", "GenBank"]),
        ("BAM\x01\0\0", ["a.fa:1: ", "binary"]),
        ("BZh91AY&SY", ["a.fa: ", "bzip2"]),
    ] {
        assert_error(read(text), &pieces);
    }
    assert_error(Genome::read(Path::new("no/such.fa")), &["no/such.fa: "]);
    assert_error(Genome::read(Path::new("src")), &["src: "]);
}

#[test]
fn compressed_files_cut_anywhere_are_errors() {
    let text = ">a\nACGTTGCA\n>b\nGGGTAAGT\n";
    for whole in [gzip(text), bgzip(text)] {
        for len in 1..whole.len() {
            let cause = if len < 5 { "binary" } else { "cut off" };
            assert_error(spelled(piped(&whole[..len], 7).0), &["a.fa:", cause]);
        }
    }
}

#[test]
fn a_wrong_gzip_checksum_is_an_error() {
    let mut bytes = gzip(">a\nACGT\n");
    let checksum_at = bytes.len() - 8;
    bytes[checksum_at] ^= 1;
    assert_error(Genome::read(&file(bytes)), &["damaged"]);
}

#[test]
fn reading_ahead_stops_inside_a_contig_and_changes_nothing() {
    let text = format!(">a\nAC\n>b\n{}>c\nGT\n", "ACGTTGCAN\n".repeat(200_000));
    let (mut reader, taken) = piped(text.clone(), usize::MAX);
    for _ in 0..3 {
        reader.read_ahead(300_000);
        assert!((300_000..500_000).contains(&taken.load(Ordering::Relaxed)));
    }
    assert!(spelled(reader) == spelled(piped(text, usize::MAX).0));
}

#[test]
fn reading_ahead_is_bounded_among_empty_contigs() {
    let text: String = (0..100_000).map(|i| format!(">c{i}\n")).collect();
    let (mut reader, taken) = piped(text, usize::MAX);
    reader.read_ahead(100_000);
    assert!(taken.load(Ordering::Relaxed) < 100_000);
}

#[test]
fn an_error_met_ahead_waits_its_turn_and_ends_the_stream() {
    let (mut reader, _) = piped(">a\nAC\n>b\nQ\n>c\nAC\n", usize::MAX);
    reader.read_ahead(u64::MAX);
    assert_eq!(reader.next().unwrap().unwrap().name, "a");
    assert_eq!(reader.next().unwrap().unwrap_err().line(), Some(4));
    assert!(reader.next().is_none());
}

#[test]
fn exact_names_come_before_aliases() {
    let genome = crate::files::genome(">chr1\n>1\n>Chr2\n>MT\n>chr3\n>Chr3\n");
    let found = ["chr1", "1", "2", "chr2", "chrM", "3", "chr"].map(|name| genome.find(name));
    assert_eq!(
        found,
        [Some(0), Some(1), Some(2), Some(2), Some(3), None, None]
    );
}

#[test]
fn checksum_is_sha256() {
    let expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(checksum(&file("abc")).unwrap(), expected);
}
