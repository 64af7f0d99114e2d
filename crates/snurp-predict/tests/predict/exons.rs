use snurp_predict::{ExonOptions, Pairing, PartKind};
use snurp_seqio::{Call, Contig, Interval, Regions, Sequence, Site, Strand};

use crate::regions;

/// The parts of a 3,000-base contig that has the two sites of each `(start, end, probability)`.
fn parts(strand: Strand, introns: &[(u64, u64, f32)], regions: Option<&Regions>) -> String {
    let sites = |&(start, end, probability): &(u64, u64, f32)| {
        Site::of_intron(Interval::new(start, end), strand).map(|site| Call {
            site,
            probability,
            bases: *b"NN",
        })
    };
    let mut calls: Vec<_> = introns.iter().flat_map(sites).collect();
    calls.sort_by_key(|call| call.site.edge().start);
    let pairing = Pairing {
        intron_lengths: 40..=500,
        ..Default::default()
    };
    let contig = Contig {
        name: "c".into(),
        sequence: Sequence::from_codes(&[0; 3000]),
    };
    let parts = ExonOptions {
        pairing,
        regions,
        ..Default::default()
    }
    .parts(&contig, &calls);
    let words = parts.iter().map(|part| {
        let (kind, strand) = (
            if part.kind == PartKind::Exon {
                'e'
            } else {
                'i'
            },
            part.strand.map_or(".", Strand::as_str),
        );
        format!(
            "{kind}{}-{}{strand}",
            part.interval.start, part.interval.end
        )
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn neighbouring_introns_have_an_exon_between_them_on_either_strand() {
    let introns = [(100, 200, 0.9), (300, 400, 0.9), (2000, 2100, 0.9)];
    assert_eq!(
        parts(Strand::Forward, &introns, None),
        "i100-200+ e200-300+ i300-400+ i2000-2100+"
    );
    assert_eq!(
        parts(Strand::Reverse, &introns, None),
        "i100-200- e200-300- i300-400- i2000-2100-"
    );
}

#[test]
fn of_overlapping_introns_the_best_sites_win() {
    assert_eq!(
        parts(Strand::Forward, &[(100, 200, 0.7), (110, 230, 0.95)], None),
        "i110-230+"
    );
}

#[test]
fn two_fair_introns_beat_one_good_one_that_spans_them() {
    assert_eq!(
        parts(Strand::Forward, &[(100, 400, 0.99), (300, 200, 0.6)], None),
        "i100-200+ e200-300+ i300-400+"
    );
}

#[test]
fn weak_short_and_long_introns_are_left_out() {
    assert_eq!(
        parts(
            Strand::Forward,
            &[(100, 200, 0.2), (1000, 1039, 0.9), (2000, 2501, 0.9)],
            None
        ),
        ""
    );
}

#[test]
fn a_regions_exons_are_all_that_its_introns_leave() {
    let regions = regions("c", &[(50, 350), (1000, 1200), (2900, 9000)]);
    assert_eq!(
        parts(
            Strand::Reverse,
            &[(100, 200, 0.9), (300, 400, 0.9)],
            Some(&regions)
        ),
        "e50-100- i100-200- e200-350- e1000-1200. e2900-3000."
    );
}
