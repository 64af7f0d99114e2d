//! One intron, bases 6 to 15 of 20, on each strand and in every format.

use snurp_seqio::{Call, CallWriter, Format, Interval, Site, Strand, lowest_spsc_probability};

/// The name and the text of each file written.
fn written(name: &str, probability: f32) -> Vec<(String, String)> {
    let folder = tempfile::tempdir().unwrap();
    let mut sites = Strand::BOTH
        .map(|strand| Site::of_intron(Interval::from_one_based(6, 15), strand))
        .concat();
    sites.sort();
    let calls: Vec<_> = sites
        .into_iter()
        .map(|site| Call {
            site,
            probability,
            bases: *b"NN",
        })
        .collect();
    let path = folder.path().join(name);
    let mut writer =
        CallWriter::create(Format::of_path(&path).unwrap(), Some(&path), 0.01).unwrap();
    writer.write(("c;1", 20), &calls).unwrap();
    writer.finish().unwrap();
    let read = |entry: std::fs::DirEntry| {
        (
            entry.file_name().into_string().unwrap(),
            std::io::read_to_string(snurp_seqio::open(&entry.path()).unwrap())
                .unwrap()
                .replace('\t', " "),
        )
    };
    let mut files: Vec<_> = std::fs::read_dir(folder.path())
        .unwrap()
        .flatten()
        .map(read)
        .collect();
    files.sort();
    files
}

#[test]
fn a_splice_score_is_at_the_boundary() {
    assert_eq!(
        written("a.spsc", 0.04)[0].1,
        "c;1 5 + D 4\nc;1 5 - A 4\nc;1 15 + A 4\nc;1 15 - D 4\n"
    );
    assert!(
        written("a.spsc", lowest_spsc_probability(0.01))[0]
            .1
            .ends_with(" -5\n")
    );
    assert!(
        written("a.spsc", 0.99 * lowest_spsc_probability(0.01))[0]
            .1
            .ends_with(" -6\n")
    );
}

#[test]
fn a_hint_is_on_the_introns_edge_base_and_comes_with_its_configuration() {
    let [(_, hints), (name, configuration)] = &written("a.hints.gff", 0.5)[..] else {
        panic!()
    };
    let lines = [
        "dss 6 6 0.500000 +",
        "ass 6 6 0.500000 -",
        "ass 15 15 0.500000 +",
        "dss 15 15 0.500000 -",
    ];
    assert_eq!(
        *hints,
        lines
            .map(|line| format!("c;1 snurp {line} . src=S\n"))
            .concat()
    );
    assert!(name == "a.hints.gff.cfg" && configuration.contains("[SOURCES]\nM RM S\n"));
}

#[test]
fn a_gff3_feature_spans_the_two_edge_bases() {
    let text = &written("a.gff3", 0.5)[0].1;
    assert!(text.starts_with("##gff-version 3\n##sequence-region c%3B1 1 20\nc%3B1 snurp five_prime_cis_splice_site 6 7 0.500000 + . .\n"), "{text}");
    assert!(
        text.ends_with("c%3B1 snurp five_prime_cis_splice_site 14 15 0.500000 - . .\n"),
        "{text}"
    );
}

#[test]
fn each_kind_and_strand_has_a_track() {
    let tracks = written("a.bg.gz", 0.5);
    let expected = [
        ("acceptor.minus", "5 6"),
        ("acceptor.plus", "14 15"),
        ("donor.minus", "14 15"),
        ("donor.plus", "5 6"),
    ];
    assert_eq!(tracks.len(), 4);
    for ((name, text), (track, base)) in tracks.into_iter().zip(expected) {
        assert_eq!(name, format!("a.{track}.bg.gz"));
        assert!(
            text.ends_with(&format!("windowingFunction=maximum\nc;1 {base} 0.500000\n")),
            "{text}"
        );
    }
}

#[test]
fn bigwig_refuses_what_it_cannot_hold() {
    let check = |count, length| {
        CallWriter::check(Format::BigWig, std::iter::repeat_n(("a", length), count))
    };
    assert!(
        check(65_535, u32::MAX.into()).is_ok()
            && check(65_536, 1).is_err()
            && check(1, 1 << 32).is_err()
    );
}
