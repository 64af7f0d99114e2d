use snurp_seqio::{Call, Result, Site, SiteKind, Strand, read_calls, write_call};

use crate::files::{assert_error, file, savings};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<(String, Call)>> {
    read_calls(&file(bytes))?.collect()
}

#[test]
fn calls_survive_writing_and_every_way_of_saving() {
    let (mut calls, mut bed) = (Vec::new(), Vec::new());
    for strand in Strand::BOTH {
        for kind in SiteKind::ALL {
            let call = Call {
                site: Site {
                    boundary: 5,
                    strand,
                    kind,
                },
                probability: 0.25,
                bases: *b"GC",
            };
            write_call(&mut bed, "chr1", &call);
            calls.push(("chr1".to_owned(), call));
        }
    }
    for (how, bytes) in savings(std::str::from_utf8(&bed).unwrap()) {
        assert_eq!(read(bytes).expect(how), calls, "{how}");
    }
}

#[test]
fn probabilities_are_rounded_as_the_standard_library_does() {
    let site = Site {
        boundary: 0,
        strand: Strand::Forward,
        kind: SiteKind::Donor,
    };
    let spread = (0..=1f32.to_bits()).rev().step_by(9973).map(f32::from_bits);
    for probability in spread.chain((0..=128).map(|i| i as f32 / 128.0)) {
        let mut bed = Vec::new();
        write_call(
            &mut bed,
            "c",
            &Call {
                site,
                probability,
                bases: *b"GT",
            },
        );
        let text = String::from_utf8(bed).unwrap();
        let columns: Vec<_> = text.split('\t').collect();
        assert_eq!(columns[6], format!("{probability:.6}"));
        assert!((columns[4].parse::<f32>().unwrap() - 1000.0 * probability).abs() < 0.501);
    }
}

#[test]
fn other_tools_may_leave_out_score_and_bases() {
    let calls = read("c\t5\t7\tDonor\t.\t+\t1e-3\n").unwrap();
    assert_eq!((calls[0].1.probability, calls[0].1.bases), (0.001, *b"NN"));
}

#[test]
fn wrong_files_name_line_and_cause() {
    for (text, pieces) in [
        ("", ["empty", "no calls"]),
        (
            "c 5 7 donor 0 + 0.5\nc 5 7 donor 0 +",
            [":2: ", "6 columns"],
        ),
        ("c 5 6 donor 0 + 0.5", [":1: ", "two edge bases"]),
        ("c 5 7 gene 0 + 0.5", [":1: ", "donor or acceptor"]),
        ("c 5 7 donor 0 . 0.5", [":1: ", "not a strand"]),
        ("c 5 7 donor 0 + NaN", [":1: ", "from 0 to 1"]),
        ("c 5 7 donor 0 + 0,5", [":1: ", "\"0,5\""]),
        (">c\nACGT", [":1: ", "FASTA"]),
    ] {
        assert_error(read(text), &pieces);
    }
}
