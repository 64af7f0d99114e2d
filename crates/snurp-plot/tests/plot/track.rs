use snurp_plot::gene_track;
use snurp_seqio::{Call, Interval, Site, SiteKind, Strand, Transcript};

use crate::drawing::{BLUE, Drawing, VERMILION, assert_close};

pub const VIEW: Interval = Interval::new(0, 105);

pub fn transcript(id: &str) -> Transcript {
    Transcript {
        id: id.into(),
        gene: id.into(),
        contig: "chr1".into(),
        strand: Strand::Reverse,
        exons: vec![Interval::new(10, 30), Interval::new(70, 90)],
        cds: None,
    }
}

pub fn call(boundary: u64, kind: SiteKind, probability: f32) -> Call {
    let site = Site {
        boundary,
        strand: Strand::Reverse,
        kind,
    };
    Call {
        site,
        probability,
        bases: *b"NN",
    }
}

#[test]
fn calls_stand_on_the_edges_of_exons() {
    let calls = [
        call(70, SiteKind::Donor, 0.5),
        call(30, SiteKind::Acceptor, 1.0),
    ];
    let drawing = Drawing::of(&gene_track("chr1", VIEW, &calls, [&transcript("t1")]));
    drawing.says("Probability, −\u{a0}strand t1 (−)");
    assert!(!drawing.0.contains("not annotated"));

    // The donor follows base 70, counted from 1.
    let edge = drawing.x("70") + (drawing.x("80") - drawing.x("70")) / 20.0;
    let exons = drawing.shapes("fill", "#4d4d4d");
    assert_close(&[exons[1][0]], &[edge]);
    let stem = |colour| drawing.shapes("stroke", colour).swap_remove(1);
    assert_close(&stem(BLUE), &[edge, drawing.y("0"), edge, drawing.y("0.5")]);
    assert_close(&stem(VERMILION)[2..], &[exons[0][2], drawing.y("1.0")]);
}

#[test]
fn only_an_annotation_makes_a_call_unannotated() {
    let calls = [call(50, SiteKind::Donor, 0.5)];
    Drawing::of(&gene_track("chr1", VIEW, &calls, [&transcript("t1")]))
        .says("donor, not annotated");
    assert_eq!(
        Drawing::of(&gene_track("chr1", VIEW, &calls, [])).texts()[0],
        "donor"
    );
}

#[test]
fn what_is_missing_is_named() {
    let calls = [
        call(500, SiteKind::Donor, 0.5),
        call(50, SiteKind::Donor, f32::NAN),
    ];
    let drawing = Drawing::of(&gene_track(
        "chr1",
        VIEW,
        &calls,
        &vec![transcript("t"); 23],
    ));
    drawing.says("There are no calls in this region.");
    drawing.says("Left out as not finite: 1 value.");
    drawing.says("Left out for lack of room: 3 transcripts.");
    Drawing::of(&gene_track("chr1", Interval::new(5, 5), &calls, [])).says("The region is empty.");
}
