use snurp_seqio::{Interval, Regions, Result};

use crate::files::{assert_error, file, genome, savings};

fn read(text: &str) -> Result<Regions> {
    Regions::read(&file(text))
}

#[test]
fn every_way_of_saving_gives_the_same_regions() {
    let text = "track name=x\nchrom\tstart\tend\ntrack1\t8\t20\tmy gene\ntrack1 0 10\nb\t5\t6\n";
    for (how, bytes) in savings(text) {
        let regions = Regions::read(&file(bytes)).expect(how);
        assert!(
            regions
                .on("track1")
                .unwrap()
                .iter()
                .eq([Interval::new(0, 20)]),
            "{how}"
        );
        assert_eq!(regions.bases(), 21, "{how}");
    }
}

#[test]
fn wrong_files_name_line_and_cause() {
    for (text, pieces) in [
        ("", ["empty", "no regions"]),
        ("a\t5\t5\n", ["every region", "empty"]),
        ("a\t0\t5\na\t7", [":2: ", "2 columns"]),
        ("a\t9\t5\n", [":1: ", "after the end"]),
        ("a\t-1\t5\n", [":1: ", "\"-1\""]),
        ("a\t0\t1,000\n", [":1: ", "\"1,000\""]),
        (">a\nACGT\n", [":1: ", "FASTA"]),
        ("a\tx\tgene\t1\t9\t.\t+\t.\tID=g\n", [":1: ", "GFF"]),
    ] {
        assert_error(read(text), &pieces);
    }
}

#[test]
fn aliases_and_skipped_regions_are_noted() {
    let regions = read("1 0 2\n1 50 60\nMT 0 2\nUn 0 2\n").unwrap();
    assert_eq!(
        regions
            .check(&genome(">chr1\nACGT\n>chrM\nACGT\n"))
            .unwrap(),
        [
            "contigs matched under another name, such as \"1\" in the regions for \"chr1\" in the genome",
            "regions skipped on contigs that the genome lacks: \"Un\"",
            "1 region skipped (past a contig's end)",
        ]
    );
    assert!(
        read("a 0 9")
            .unwrap()
            .check(&genome(">a\nAC\n>b\n"))
            .unwrap()
            .is_empty()
    );
}

#[test]
fn regions_that_select_nothing_or_are_ambiguous_are_errors() {
    let check = |fasta| read("chr1 2 4").unwrap().check(&genome(fasta));
    assert_error(
        check(">a\n>b\n>c\n>d\n"),
        &["\"chr1\"", "\"a\", \"b\", \"c\" and 1 more"],
    );
    assert_error(check(">chr1\nAC\n"), &["past its contig's end"]);
    assert_error(
        check(">1\nACGT\n>chr1\nACGT\n"),
        &["could be the genome's \"1\" or its \"chr1\""],
    );
}
