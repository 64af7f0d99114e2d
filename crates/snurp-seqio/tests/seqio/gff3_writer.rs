use std::io::Cursor;

use snurp_seqio::{Annotation, Feature, Gff3Writer, Interval, Strand};

use crate::files::assert_error;

const EXON: Feature = Feature {
    kind: "exon",
    interval: Interval::new(0, 10),
    strand: Some(Strand::Reverse),
    score: None,
    id: None,
    parent: None,
};

#[test]
fn awkward_names_are_escaped_and_read_back() {
    let (contig, id) = ("#a>b|é%41", "t=1;a,b&\t%41");
    let mut writer = Gff3Writer::new(Vec::new()).unwrap();
    writer.declare_contig("empty", 0).unwrap();
    writer.declare_contig(contig, 10).unwrap();
    writer
        .write(
            contig,
            &Feature {
                kind: "mRNA",
                id: Some(id),
                ..EXON
            },
        )
        .unwrap();
    writer
        .write(
            contig,
            &Feature {
                parent: Some(id),
                score: Some(-0.0),
                ..EXON
            },
        )
        .unwrap();
    writer
        .write(
            "c",
            &Feature {
                kind: "intron",
                ..EXON
            },
        )
        .unwrap();
    let text = String::from_utf8(writer.into_inner()).unwrap();
    assert_eq!(
        text,
        "##gff-version 3\n\
         ##sequence-region %23a%3Eb|%C3%A9%2541 1 10\n\
         %23a%3Eb|%C3%A9%2541\tsnurp\tmRNA\t1\t10\t.\t-\t.\tID=t%3D1%3Ba%2Cb%26%09%2541\n\
         %23a%3Eb|%C3%A9%2541\tsnurp\texon\t1\t10\t0.000000\t-\t.\tParent=t%3D1%3Ba%2Cb%26%09%2541\n\
         c\tsnurp\tintron\t1\t10\t.\t-\t.\t.\n"
    );
    let annotation = Annotation::from_reader(Cursor::new(text), "out.gff3").unwrap();
    let transcript = &annotation.transcripts()[0];
    assert_eq!(
        (transcript.contig.as_str(), transcript.id.as_str()),
        (contig, id)
    );
}

#[test]
fn invalid_features_are_refused() {
    let mut writer = Gff3Writer::new(Vec::new()).unwrap();
    assert_error(
        writer.write(
            "c",
            &Feature {
                score: Some(f32::NAN),
                ..EXON
            },
        ),
        &["finite"],
    );
    assert_error(
        writer.write(
            "c",
            &Feature {
                interval: Interval::new(3, 3),
                ..EXON
            },
        ),
        &["empty"],
    );
}
