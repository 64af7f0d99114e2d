//! Deep Splicer's whole-gene measures.

use snurp_metrics::WholeGene;

/// The "Accuracy" in percent, the number of calls, and the false positives in percent.
type Row = (f64, usize, &'static str);

/// Tables 8 and 9 of Fernandez-Castillo et al. 2022: gene, length, sites, donor and acceptor rows.
const TABLES: [(&str, usize, usize, [Row; 2]); 9] = [
    (
        "LRRC42",
        31_816,
        7,
        [(100.0, 43, "0.11"), (100.0, 52, "0.14")],
    ),
    (
        "CFTR",
        198_641,
        26,
        [(100.0, 180, "0.08"), (96.15, 259, "0.12")],
    ),
    (
        "BRCA2",
        94_761,
        26,
        [(96.15, 86, "0.06"), (100.0, 145, "0.13")],
    ),
    (
        "MTOR",
        166_017,
        57,
        [(100.0, 210, "0.09"), (100.0, 310, "0.15")],
    ),
    (
        "mouse",
        16_349,
        4,
        [(100.0, 25, "0.13"), (100.0, 48, "0.27")],
    ),
    (
        "zebrafish",
        254_208,
        57,
        [(100.0, 443, "0.15"), (100.0, 655, "0.24")],
    ),
    ("fly", 18_586, 4, [(100.0, 71, "0.36"), (100.0, 91, "0.47")]),
    (
        "thale",
        18_341,
        22,
        [(81.82, 48, "0.16"), (72.73, 78, "0.34")],
    ),
    (
        "worm",
        14_058,
        5,
        [(100.0, 34, "0.21"), (100.0, 37, "0.23")],
    ),
];

#[test]
fn reproduces_the_false_positive_column_of_tables_8_and_9() {
    for (gene, length, sites, rows) in TABLES {
        for (accuracy, calls, expected) in rows {
            let found = (accuracy / 100.0 * sites as f64).round() as usize;
            let measured = WholeGene::new((0..calls).map(|i| (0.9, i < found)), sites, length);
            let percent = 100.0 * measured.false_positive_share.unwrap();
            assert_eq!(format!("{percent:.2}"), expected, "{gene}");
            assert!(
                (100.0 * measured.recall.unwrap() - accuracy).abs() < 0.005,
                "{gene}"
            );
        }
    }
}

#[test]
fn ties_go_by_position_and_percentages_are_of_the_calls() {
    // In order: true, false, true, false, true; the fourth site was never called.
    let calls = [
        (0.6, false),
        (0.9, true),
        (0.9, false),
        (0.5, true),
        (0.7, true),
    ];
    let measured = WholeGene::new(calls, 4, 1000);
    assert_eq!((measured.top_k, measured.recall), (Some(0.5), Some(0.75)));
    let tops = WholeGene::PERCENTS.map(|percent| measured.top_percent(percent).unwrap());
    assert_eq!(tops, [0.0, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5]);
    assert_eq!(WholeGene::new([], 0, 0).top_k, None);
}
