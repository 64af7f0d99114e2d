//! Confusion matrices and curves, against scikit-learn's figures and at their edges.

use ndarray::{Array2, ArrayView2, array};
use serde::Deserialize;
use snurp_metrics::{Classification, Curves, Error, Ranking};

/// One case of `data/scikit_learn.py`.
#[derive(Deserialize)]
struct Case {
    labels: Vec<u8>,
    probabilities: Vec<f32>,
    counts: Vec<Vec<usize>>,
    accuracy: f64,
    precision: Vec<f64>,
    sensitivity: Vec<f64>,
    specificity: Vec<f64>,
    f1: Vec<f64>,
    roc_auc: Vec<f64>,
    pr_auc: Vec<f64>,
    roc: Vec<f64>,
    pr: Vec<f64>,
}

#[track_caller]
fn check(found: impl IntoIterator<Item = impl Into<Option<f64>>>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().map(|x| x.into().unwrap()).collect();
    let close = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(
        close && found.len() == expected.len(),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn agrees_with_scikit_learn_on_ties() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("data/scikit_learn.json")).unwrap();
    assert_eq!(cases.len(), 4);
    for case in cases {
        let shape = (case.labels.len(), case.counts.len());
        let probabilities = ArrayView2::from_shape(shape, &case.probabilities).unwrap();
        let Classification {
            confusion,
            curves,
            macro_average,
            micro_average,
        } = Classification::new(&case.labels, probabilities).unwrap();
        assert_eq!(confusion.counts, case.counts);
        check(
            [confusion.accuracy, confusion.error_rate],
            &[case.accuracy, 1.0 - case.accuracy],
        );
        let classes = || confusion.classes.iter();
        check(classes().map(|c| c.precision), &case.precision);
        check(classes().map(|c| c.sensitivity), &case.sensitivity);
        check(classes().map(|c| c.specificity), &case.specificity);
        check(classes().map(|c| c.f1), &case.f1);
        let averages = [macro_average.roc_auc, micro_average.roc_auc];
        check(
            curves.iter().map(|c| c.roc_auc).chain(averages),
            &case.roc_auc,
        );
        let averages = [macro_average.pr_auc, micro_average.pr_auc];
        check(
            curves.iter().map(|c| c.pr_auc).chain(averages),
            &case.pr_auc,
        );
        let roc = curves[0].roc.iter();
        check(
            roc.flat_map(|p| [p.false_positive_rate, p.true_positive_rate]),
            &case.roc,
        );
        check(
            curves[0].pr.iter().flat_map(|p| [p.recall, p.precision]),
            &case.pr,
        );
    }
}

#[test]
fn an_absent_class_has_undefined_ratios_that_survive_json() {
    let measured = Classification::new(&[0, 0], array![[0.9, 0.1], [0.8, 0.2]].view()).unwrap();
    let absent = measured.confusion.classes[1];
    assert_eq!(
        (absent.precision, absent.sensitivity, absent.f1),
        (None, None, None)
    );
    assert_eq!(measured.confusion.classes[0].specificity, None);
    assert_eq!(measured.macro_average.roc_auc, None);
    assert_eq!(measured.macro_average.pr_auc, Some(1.0));
    let json = serde_json::to_string(&measured).unwrap();
    assert_eq!(
        serde_json::from_str::<Classification>(&json).unwrap(),
        measured
    );

    let empty = Classification::new(&[], Array2::zeros((0, 3)).view()).unwrap();
    assert_eq!(
        (empty.confusion.accuracy, empty.micro_average.pr_auc),
        (None, None)
    );
}

#[test]
fn mismatched_input_is_an_error() {
    let error =
        |labels: &[u8], p| Classification::new(labels, array![[0.5, p]].view()).unwrap_err();
    assert_eq!(error(&[0, 1], 0.5), Error::Rows { labels: 2, rows: 1 });
    assert_eq!(
        error(&[2], 0.5),
        Error::Class {
            class: 2,
            classes: 2
        }
    );
    assert_eq!(error(&[0], f32::NAN), Error::NotFinite { row: 0 });
}

#[test]
fn thinning_keeps_the_ends_and_the_areas() {
    let scored = (0..20_000).map(|i| (i as f32, (i * 7919) % 20_000 < i));
    let full = Curves::new(&Ranking::new(scored, 0));
    let thin = full.clone().thinned(0.01);
    assert!(thin.roc.len() <= 202 && thin.pr.len() < 300);
    assert_eq!((thin.roc_auc, thin.pr_auc), (full.roc_auc, full.pr_auc));
    assert_eq!(
        (thin.roc.first(), thin.roc.last()),
        (full.roc.first(), full.roc.last())
    );
    assert_eq!(
        (thin.pr.first(), thin.pr.last()),
        (full.pr.first(), full.pr.last())
    );
}
