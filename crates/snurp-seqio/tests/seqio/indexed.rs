use std::io::Write;
use std::path::{Path, PathBuf};

use snurp_seqio::{Genome, IndexedFasta, Interval, Reference, Spans, Strand, base};

/// Writes contigs of these lengths with an index, and gives the file.
fn write(folder: &Path, lengths: &[usize], width: usize, ending: &str) -> PathBuf {
    let (mut text, mut index) = (String::new(), String::new());
    for (number, &length) in lengths.iter().enumerate() {
        text += &format!(">chr{number} words{ending}");
        index += &format!(
            "chr{number}\t{length}\t{}\t{width}\t{}\n",
            text.len(),
            width + ending.len()
        );
        let letters: Vec<_> = (0..length)
            .map(|at| b"ACGTacgtNR"[(at * at / 7 + number) % 10])
            .collect();
        letters
            .chunks(width)
            .for_each(|line| text += &format!("{}{ending}", line.escape_ascii()));
    }
    std::fs::write(folder.join("a.fa"), text).unwrap();
    std::fs::write(folder.join("a.fa.fai"), index).unwrap();
    folder.join("a.fa")
}

#[track_caller]
fn check(path: &Path) {
    let (indexed, whole) = (
        Reference::open(path).unwrap(),
        Reference::Whole(Genome::read(path).unwrap()),
    );
    assert!(matches!(indexed, Reference::Indexed(_)) && indexed.contigs().eq(whole.contigs()));
    for (contig, (_, length)) in whole.contigs().enumerate() {
        for (start, count) in [
            (-5, 3),
            (-5, 70),
            (0, 1),
            (59, 2),
            (length as i64 - 3, 10),
            (length as i64 + 2, 4),
            (60_000, 80_000),
        ] {
            for strand in Strand::BOTH {
                assert_eq!(
                    indexed.read(contig, strand, start, count),
                    whole.read(contig, strand, start, count)
                );
            }
        }
    }
}

#[test]
fn an_index_gives_the_bases_of_the_whole_file() {
    for (width, ending) in [(60, "\n"), (7, "\r\n"), (1 << 20, "\n")] {
        let folder = tempfile::tempdir().unwrap();
        check(&write(
            folder.path(),
            &[120, 0, 1, 150_001, 61],
            width,
            ending,
        ));
    }
}

#[test]
fn bgzip_needs_its_block_index_too() {
    let folder = tempfile::tempdir().unwrap();
    let plain = write(folder.path(), &[150_001, 61], 60, "\n");
    let (mut writer, mut blocks) = (noodles_bgzf::io::Writer::new(Vec::new()), Vec::new());
    for (number, block) in (1..).zip(std::fs::read(&plain).unwrap().chunks(50_000)) {
        writer
            .write_all(block)
            .and_then(|()| writer.flush())
            .unwrap();
        blocks.push((writer.get_ref().len() as u64, 50_000 * number));
    }
    blocks.pop();
    std::fs::write(&plain, writer.finish().unwrap()).unwrap();
    assert!(IndexedFasta::open(&plain).unwrap().is_none());
    noodles_bgzf::gzi::fs::write(folder.path().join("a.fa.gzi"), &blocks.into()).unwrap();
    check(&plain);
}

#[test]
fn only_the_pages_that_are_wanted_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), &[200_000], 60, "\n");
    let contig = IndexedFasta::open(&path)
        .unwrap()
        .unwrap()
        .contig(0, &Spans::from_iter([Interval::new(70_000, 70_010)]))
        .unwrap();
    let [mut far, mut near, mut expected] = [[0; 10]; 3];
    contig.sequence.read(Strand::Forward, 0, &mut far);
    contig.sequence.read(Strand::Forward, 70_000, &mut near);
    Genome::read(&path).unwrap().contigs()[0]
        .sequence
        .read(Strand::Forward, 70_000, &mut expected);
    assert_eq!(
        (contig.sequence.len(), far, near),
        (200_000, [base::N; 10], expected)
    );
}

#[test]
fn a_stale_index_is_refused() {
    let edits: [fn(String) -> String; 6] = [
        |text| text + ">new\nACGT\n",
        |text| text[..text.len() - 20].into(),
        |text| text.replace("chr0", "chr9"),
        |text| text.replacen("words", "more words", 1),
        |text| text.replace('\n', "\r\n"),
        |text| text.replacen("\nA", "\n\n", 2),
    ];
    for edit in edits {
        let folder = tempfile::tempdir().unwrap();
        let path = write(folder.path(), &[500, 500], 60, "\n");
        std::fs::write(&path, edit(std::fs::read_to_string(&path).unwrap())).unwrap();
        let message = Reference::open(&path)
            .and_then(|genome| genome.read(0, Strand::Forward, 0, 500))
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("a.fa.fai: the index does not match"),
            "{message}"
        );
    }
}
