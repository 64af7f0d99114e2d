use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use snurp_seqio::{Interval, Site, SiteKind, Spans, Strand, StrandFilter};

#[test]
fn one_intron_in_every_convention() {
    let intron = Interval::from_one_based(6, 15);
    for (strand, kind, boundary, edge_start, offset) in [
        (Strand::Forward, SiteKind::Donor, 5, 5, 5),
        (Strand::Forward, SiteKind::Acceptor, 15, 13, 13),
        (Strand::Reverse, SiteKind::Donor, 15, 13, 6),
        (Strand::Reverse, SiteKind::Acceptor, 5, 5, 14),
    ] {
        let site = Site {
            boundary,
            strand,
            kind,
        };
        assert_eq!(Site::of_intron(intron, strand)[kind.index()], site);
        assert_eq!(site.edge(), Interval::new(edge_start, edge_start + 2));
        assert_eq!(Site::from_edge_start(edge_start, strand, kind), site);
        assert_eq!(site.strand_offset(21), offset);
        assert_eq!(Site::from_strand_offset(offset, 21, strand, kind), site);
        assert_eq!(site.mirrored(21).strand_offset(21), offset);
        assert_eq!(site.mirrored(21).edge(), site.edge().mirrored(21));
    }
}

#[test]
fn dinucleotides_at_either_end_stay_inside_the_contig() {
    for strand in Strand::BOTH {
        for kind in SiteKind::ALL {
            assert_eq!(
                Site::from_strand_offset(0, 2, strand, kind).edge(),
                Interval::new(0, 2)
            );
        }
    }
}

#[test]
fn names_parse_back() {
    assert_eq!(
        Strand::BOTH.map(|s| s.to_string().parse()),
        Strand::BOTH.map(Ok)
    );
    assert_eq!(
        SiteKind::ALL.map(|k| k.to_string().parse()),
        SiteKind::ALL.map(Ok)
    );
    for (text, admitted) in [
        ("both", [true, true]),
        ("+", [true, false]),
        ("-", [false, true]),
    ] {
        let filter: StrandFilter = text.parse().unwrap();
        assert_eq!(Strand::BOTH.map(|strand| filter.admits(strand)), admitted);
        assert_eq!(filter.to_string(), text);
    }
    assert!(".".parse::<Strand>().is_err());
}

#[test]
fn spans_agree_with_bit_sets() {
    let bits = |span: Interval| (span.start..span.end).fold(0u64, |bits, place| bits | 1 << place);
    let of_bits = |bits: u64| -> Spans {
        (0..64)
            .filter(|place| bits >> place & 1 == 1)
            .map(|p| Interval::new(p, p + 1))
            .collect()
    };
    let mut rng = Pcg64::seed_from_u64(1);
    let mut interval = || {
        let start = rng.random_range(0..50);
        Interval::new(start, start + rng.random_range(0..12))
    };
    for round in 0..500 {
        let [(a, a_bits), (b, b_bits)] = [round % 7, round % 5].map(|count| {
            let list: Vec<_> = (0..count).map(|_| interval()).collect();
            (
                Spans::from_iter(list.clone()),
                list.into_iter().fold(0, |all, i| all | bits(i)),
            )
        });
        let probe = interval();
        assert_eq!(a.bases(), u64::from(a_bits.count_ones()));
        assert_eq!(a.contains(probe.start), a_bits >> probe.start & 1 == 1);
        assert_eq!(a.overlaps(probe), a_bits & bits(probe) != 0);
        assert_eq!(a.intersect(&b), of_bits(a_bits & b_bits));
        assert_eq!(a.subtract(&b), of_bits(a_bits & !b_bits));
    }
}
