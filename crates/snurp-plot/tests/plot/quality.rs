use snurp_metrics::{Confusion, Curves, Ranking, reliability};
use snurp_plot::{calibration, confusion_matrix, precision_recall, roc, training_curves};

use crate::drawing::{BLUE, Drawing, VERMILION, assert_close};

/// Asserts the first series' points, in a plot of the unit square.
#[track_caller]
fn check(drawing: &Drawing, points: &[(f64, f64)]) {
    let (left, bottom) = (drawing.x("0"), drawing.y("0"));
    let (width, height) = (drawing.x("1.0") - left, drawing.y("1.0") - bottom);
    let expected = points
        .iter()
        .flat_map(|(x, y)| [left + x * width, bottom + y * height]);
    assert_close(
        &drawing.shapes("stroke", BLUE)[0],
        &Vec::from_iter(expected),
    );
}

fn loss(values: &[f64]) -> Drawing {
    let points = values
        .iter()
        .enumerate()
        .map(|(step, &value)| (step as f64, value));
    Drawing::of(&training_curves("Step", "Loss", [("", points)]))
}

#[test]
fn curves_pass_through_their_points() {
    let curves = Curves::new(&Ranking::new([(0.9, true), (0.8, false), (0.7, true)], 2));
    let drawing = Drawing::of(&roc([("donor", &curves)]));
    check(&drawing, &[(0.0, 0.0), (0.0, 0.5), (1.0, 0.5), (1.0, 1.0)]);
    drawing.says("donor (area 0.5000)");

    let drawing = Drawing::of(&precision_recall([("donor", &curves)]));
    let third = 2.0 / 3.0;
    check(
        &drawing,
        &[
            (0.0, 1.0),
            (0.5, 1.0),
            (0.5, 0.5),
            (0.5, third),
            (1.0, third),
        ],
    );
}

#[test]
fn calibration_skips_empty_bins() {
    let bins = reliability([(0.25, true, 1.0), (0.25, false, 1.0), (0.75, true, 1.0)]);
    check(
        &Drawing::of(&calibration([("donor", bins)])),
        &[(0.25, 0.5), (0.75, 1.0)],
    );
}

#[test]
fn series_differ_in_dash_as_well_as_colour() {
    let drawing = Drawing::of(&training_curves(
        "x",
        "y",
        ["a", "b"].map(|name| (name, [(1.0, 1.0)])),
    ));
    let dash = |colour| {
        drawing.select(|node| {
            let found = node.attribute("stroke") == Some(colour);
            node.attribute("stroke-dasharray")
                .filter(|_| found)
                .map(String::from)
        })
    };
    assert_eq!(dash(BLUE), ["none", "none"]);
    assert_eq!(dash(VERMILION), ["6 2.5", "6 2.5"]);
}

#[test]
fn a_long_line_is_thinned_but_keeps_its_peak() {
    let mut values = vec![0.0; 200_000];
    values[123_457] = 5.0;
    let drawing = loss(&values);
    assert!(drawing.0.len() < 60_000, "{} bytes", drawing.0.len());
    let line = &drawing.shapes("stroke", BLUE)[0];
    let top = line
        .iter()
        .skip(1)
        .step_by(2)
        .copied()
        .fold(f64::MAX, f64::min);
    assert_close(&[top], &[drawing.y("5")]);
}

#[test]
fn ticks_are_round_at_any_scale() {
    loss(&[0.93, 0.987]).says("0.93 0.94 0.95 0.96 0.97 0.98 0.99");
    loss(&[-1500.0, 2900.0]).says("−2,000 −1,000 0 1,000 2,000 3,000");
    loss(&[0.0, 1.1e-7]).says("0 2e−8 4e−8 6e−8 8e−8 1.0e−7 1.2e−7");
    loss(&[2.0, 2.0]).says("1.0 1.5 2.0 2.5 3.0");
    loss(&[-3e38, 3e38]).says("−1e38 0 1e38");
    loss(&[0.0, 5e-324]).says("0 0.2");
}

#[test]
fn values_that_are_not_finite_leave_gaps() {
    let drawing = loss(&[1.0, 2.0, f64::NAN, f64::INFINITY, f64::MIN, 3.0, 4.0]);
    assert_eq!(drawing.shapes("stroke", BLUE).len(), 2);
    drawing.says("Left out as not finite: 3 values.");
}

#[test]
fn confusion_rows_are_true_classes() {
    let confusion = Confusion::new(3, [(0, 0), (0, 0), (0, 0), (0, 1), (1, 1)]).unwrap();
    let drawing = Drawing::of(&confusion_matrix(["none", "donor"], &confusion));
    drawing.says("none 3 75.0% 1 25.0% 0 0.0% donor 0 0.0% 1 100.0% 0 0.0% class 2 0 0 0");
    assert_eq!(drawing.x("25.0%"), drawing.x("donor"));
}

#[test]
fn empty_figures_say_so() {
    let curves = Curves::new(&Ranking::new([(0.5, false)], 0));
    let figures = [
        roc([("donor", &curves)]),
        precision_recall([("donor", &curves)]),
        calibration([("donor", reliability([]))]),
        confusion_matrix(["a", "b"], &Confusion::new(2, []).unwrap()),
        training_curves("Step", "Loss", [("training", [])]),
    ];
    for figure in &figures {
        Drawing::of(figure).says("There are no values to show.");
    }
    Drawing::of(&figures[0]).says("donor (area undefined)");
}
