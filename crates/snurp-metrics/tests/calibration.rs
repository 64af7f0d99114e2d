//! Platt scaling and reliability bins.

use snurp_metrics::{Calibration, reliability};

/// A population whose true log-odds are `0.6 * raw - 5`.
fn population() -> Vec<(f32, bool, f32)> {
    let truth = Calibration {
        slope: 0.6,
        intercept: -5.0,
    };
    let at = |raw: f32| {
        let share = truth.probability(raw);
        [(raw, true, 1e4 * share), (raw, false, 1e4 * (1.0 - share))]
    };
    (-100..100).flat_map(|step| at(step as f32 / 5.0)).collect()
}

#[test]
fn recovers_the_line_behind_the_data() {
    let Calibration { slope, intercept } = Calibration::fit(&population());
    assert!(
        (slope - 0.6).abs() < 1e-3 && (intercept + 5.0).abs() < 1e-2,
        "{slope} {intercept}"
    );
}

#[test]
fn a_weight_acts_as_that_many_copies() {
    let weighted = [
        (1.0, true, 3.0),
        (-1.0, true, 1.0),
        (0.5, false, 2.0),
        (-2.0, false, 9.0),
    ];
    let copies: Vec<_> = weighted
        .iter()
        .flat_map(|&(raw, truth, n)| vec![(raw, truth, 1.0); n as usize])
        .collect();
    let (a, b) = (Calibration::fit(&weighted), Calibration::fit(&copies));
    assert!((a.slope - b.slope).abs() < 1e-5 && (a.intercept - b.intercept).abs() < 1e-5);
}

#[test]
fn separable_classes_get_platts_targets() {
    for raw in [0.1, 3.0, 50.0] {
        let fitted = Calibration::fit(&[(raw, true, 8.0), (-raw, false, 98.0)]);
        assert!((fitted.probability(raw) - 0.9).abs() < 1e-3, "{fitted:?}");
        assert!((fitted.probability(-raw) - 0.01).abs() < 1e-3, "{fitted:?}");
    }
}

#[test]
fn useless_scores_keep_a_positive_slope_and_give_the_base_rate() {
    for (true_raw, false_raw) in [(-1.0, 1.0), (0.0, 0.0), (7.0, 7.0)] {
        let fitted = Calibration::fit(&[(true_raw, true, 100.0), (false_raw, false, 900.0)]);
        assert!(fitted.slope > 0.0, "{fitted:?}");
        assert!(
            (fitted.probability(false_raw) - 0.1).abs() < 0.005,
            "{fitted:?}"
        );
    }
}

#[test]
fn one_class_changes_nothing() {
    assert_eq!(Calibration::fit(&[]), Calibration::IDENTITY);
    let examples = [(1.0, true, 1.0), (f32::NAN, false, 1.0), (0.0, false, 0.0)];
    assert_eq!(Calibration::fit(&examples), Calibration::IDENTITY);
}

#[test]
fn calibrated_probabilities_are_reliable() {
    let population = population();
    let fitted = Calibration::fit(&population);
    for bin in reliability(
        population
            .iter()
            .map(|&(raw, truth, n)| (fitted.probability(raw), truth, n)),
    ) {
        assert!(
            (bin.predicted.unwrap() - bin.observed.unwrap()).abs() < 1e-3,
            "{bin:?}"
        );
    }
}

#[test]
fn bins_hold_their_lower_edge_and_the_last_holds_one() {
    let bins = reliability([
        (0.0, false, 1.0),
        (0.7, true, 2.0),
        (1.0, true, 3.0),
        (0.95, false, 1.0),
    ]);
    assert_eq!(
        bins.map(|bin| bin.weight),
        [1., 0., 0., 0., 0., 0., 0., 2., 0., 4.]
    );
    assert_eq!((bins[9].observed, bins[1].observed), (Some(0.75), None));
}
