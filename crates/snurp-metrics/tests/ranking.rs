//! Top-k, average precision and thresholds, on rankings small enough to verify by eye.

use snurp_metrics::{Detection, Ranking};

const CALLS: [(f32, bool); 6] = [
    (0.2, false),
    (0.5, true),
    (0.9, true),
    (0.5, false),
    (0.1, true),
    (0.2, false),
];

#[test]
fn ties_rank_false_first_and_unscored_sites_are_misses() {
    // In order: true, false, true, false, false, true.
    let ranking = Ranking::new(CALLS, 4);
    assert_eq!(ranking.top_k(), Some(0.5));
    assert_eq!(
        ranking.average_precision(),
        Some((1.0 + 2.0 / 3.0 + 3.0 / 6.0) / 4.0)
    );
    assert_eq!(
        Ranking::new([(0.0, true), (-0.0, false)], 1).top_k(),
        Some(0.0)
    );
}

#[test]
fn a_threshold_includes_its_own_score() {
    let detection = Ranking::new(CALLS, 4).at(0.5);
    assert_eq!(detection, Detection::new(2, 1, 2));
    assert_eq!(
        (detection.precision, detection.recall, detection.f1),
        (Some(2.0 / 3.0), Some(0.5), Some(4.0 / 7.0))
    );
}

#[test]
fn nothing_to_divide_by_is_none() {
    let no_truth = Ranking::new([(0.9, false)], 0);
    assert_eq!(
        (no_truth.top_k(), no_truth.average_precision()),
        (None, None)
    );
    let no_calls = Ranking::new([], 2);
    assert_eq!(
        (no_calls.top_k(), no_calls.average_precision()),
        (Some(0.0), Some(0.0))
    );
    assert_eq!(
        (no_calls.at(0.5).precision, no_calls.at(0.5).f1),
        (None, Some(0.0))
    );
}

#[test]
fn nan_ranks_last() {
    assert_eq!(
        Ranking::new([(f32::NAN, false), (-5.0, true)], 1).top_k(),
        Some(1.0)
    );
}
