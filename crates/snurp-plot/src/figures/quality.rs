//! A model's quality, as curves in the unit square.

use std::fmt::Display;

use snurp_metrics::{Curves, ReliabilityBin};

use super::NO_DATA;
use crate::Figure;
use crate::draw::{Axis, Canvas, Frame, NARROW, Path, Series, palette};

/// The height of the plot, which is about its width.
const SIDE: f64 = 286.0;

/// ROC curves, with their areas in the legend. Curves of any length are thinned to what shows.
pub fn roc<'a>(curves: impl IntoIterator<Item = (impl Display, &'a Curves)>) -> Figure {
    let series = Series::styled(curves.into_iter().map(|(name, curves)| {
        let points = curves.roc.iter();
        let points = points.map(|point| (point.false_positive_rate, point.true_positive_rate));
        (with_area(name, curves.roc_auc), points.collect())
    }));
    let labels = ["False positive rate", "True positive rate"];
    let caption = "True against false positives as the threshold falls. The diagonal is chance.";
    Figure::new(
        "ROC curves",
        caption,
        square(labels, &series, Guide::Diagonal),
    )
}

/// Precision-recall curves, drawn as the steps whose area is the average precision in the legend.
pub fn precision_recall<'a>(
    curves: impl IntoIterator<Item = (impl Display, &'a Curves)>,
) -> Figure {
    let series = Series::styled(curves.into_iter().map(|(name, curves)| {
        let pairs = curves.pr.iter().zip(curves.pr.iter().skip(1));
        let steps = pairs.flat_map(|(a, b)| [(a.recall, b.precision), (b.recall, b.precision)]);
        (with_area(name, curves.pr_auc), steps.collect())
    }));
    let caption = "The share of calls that are true, against the share of true sites that are \
        called. The area is the average precision.";
    let drawing = square(["Recall", "Precision"], &series, Guide::None);
    Figure::new("Precision-recall curves", caption, drawing)
}

/// Observed frequency against stated probability, with a marker for each bin that is not empty.
pub fn calibration(
    bins: impl IntoIterator<Item = (impl Display, impl AsRef<[ReliabilityBin]>)>,
) -> Figure {
    let mut series = Series::styled(bins.into_iter().map(|(name, bins)| {
        let points = bins
            .as_ref()
            .iter()
            .filter_map(|bin| bin.predicted.zip(bin.observed));
        (name.to_string(), points.collect())
    }));
    for series in &mut series {
        series.style.marked = true;
    }
    let labels = ["Mean predicted probability", "Observed share of true sites"];
    let caption = "Each marker is a bin of probabilities. On the diagonal they mean what they \
        say; below it they are too high.";
    Figure::new(
        "Calibration",
        caption,
        square(labels, &series, Guide::Diagonal),
    )
}

fn with_area(name: impl Display, area: Option<f64>) -> String {
    match area.filter(|area| area.is_finite()) {
        Some(area) => format!("{name} (area {area:.4})"),
        None => format!("{name} (area undefined)"),
    }
}

#[derive(PartialEq)]
enum Guide {
    None,
    Diagonal,
}

fn square([x_label, y_label]: [&str; 2], series: &[Series], guide: Guide) -> Canvas {
    Canvas::drawn(NARROW, |canvas| {
        let axis = Axis::unit(5.0);
        let x = axis.scale(canvas.right() - SIDE, canvas.right());
        let frame = Frame::new(canvas, x, &axis, y_label, SIDE);
        if series.iter().flat_map(Series::shown).next().is_none() {
            frame.explain(canvas, NO_DATA);
        } else if guide == Guide::Diagonal {
            let diagonal = Path::default().line([frame.at((0.0, 0.0)), frame.at((1.0, 1.0))]);
            canvas.add(diagonal.stroke(palette::GREY, 0.8));
        }
        series.iter().for_each(|series| series.draw(canvas, frame));
        canvas.x_axis(&axis, x, x_label);
        canvas.reserve(4.0);
        Series::legend(series, canvas, x.start);
        canvas.note_left_out(series.iter().map(Series::left_out).sum());
    })
}
