//! Measures in the course of training.

use std::fmt::Display;

use super::NO_DATA;
use crate::Figure;
use crate::draw::{Axis, Frame, Series};

const HEIGHT: f64 = 200.0;
/// A series of up to so many points has a marker on each.
const FEW: usize = 30;

/// Named series of (step or epoch, value), which may be measured at different times.
///
/// A value that is not finite, as after training diverges, leaves a gap and is counted below the
/// plot. The title is made of the labels: `Loss by step`.
pub fn training_curves(
    x_label: &str,
    y_label: &str,
    series: impl IntoIterator<Item = (impl Display, impl IntoIterator<Item = (f64, f64)>)>,
) -> Figure {
    let lines = series.into_iter();
    let mut series =
        Series::styled(lines.map(|(name, points)| (name.to_string(), Vec::from_iter(points))));
    for series in &mut series {
        series.style.marked = series.points.len() <= FEW;
    }
    let points = || series.iter().flat_map(Series::shown);
    let y = Axis::covering(points().map(|point| point.1), 6.0);
    let left = Frame::margin(&y, y_label, HEIGHT);
    let title = format!("{y_label} by {}", x_label.to_lowercase());
    Figure::wide(&title, "The course of training.", |canvas| {
        let times = points().map(|point| point.0).chain([0.0]);
        let axis = Axis::counting(times, canvas.right() - left);
        let x = axis.scale(left, canvas.right());
        Series::legend(&series, canvas, left);
        let frame = Frame::new(canvas, x, &y, y_label, HEIGHT);
        if points().next().is_none() {
            frame.explain(canvas, NO_DATA);
        }
        series.iter().for_each(|series| series.draw(canvas, frame));
        canvas.x_axis(&axis, x, x_label);
        canvas.note_left_out(series.iter().map(Series::left_out).sum());
    })
}
