//! Values as bands of shades: blue above zero, vermilion below.

use std::collections::BTreeMap;

use super::panel::indexed;
use super::{Panel, Ruler};
use crate::draw::{Anchor, Axis, Canvas, Path, Scale, palette};

const BAND: f64 = 28.0;
/// The number of shades on either side of zero.
const LEVELS: f64 = 50.0;

/// Adds a band for each row, below its name. The shades span `range`.
pub fn draw(canvas: &mut Canvas, ruler: &Ruler, panel: &Panel, range: &Axis) {
    for (name, values) in &panel.rows {
        canvas.reserve(4.0);
        canvas.paragraph(name, ruler.x.start, Anchor::Start);
        let cells = indexed(values, &ruler.indices).filter(|(_, value)| value.is_finite());
        let cells = cells.map(|(index, value)| (ruler.edge(index), ruler.edge(index + 1), value));
        let top = band(canvas, ruler.x, BAND, range, cells);
        ruler.draw_landmarks(canvas, top, top + BAND);
    }
}

/// Adds the scale of the shades.
pub fn draw_key(canvas: &mut Canvas, left: f64, label: &str, range: &Axis) {
    let middle = (left + canvas.right()) / 2.0;
    let x = range.scale(middle - 110.0, middle + 110.0);
    let value = |step: f64| range.low + (range.high - range.low) * step / LEVELS;
    let steps = (0..LEVELS as u32).map(f64::from);
    let cells = steps.map(|step| {
        (
            x.at(value(step)),
            x.at(value(step + 1.0)),
            value(step + 0.5),
        )
    });
    canvas.reserve(10.0);
    band(canvas, x, 10.0, range, cells);
    canvas.x_axis(range, x, "");
    canvas.paragraph(label, left, Anchor::Middle);
}

/// Adds a band of cells, each (left, right, value), and returns its top.
fn band(
    canvas: &mut Canvas,
    x: Scale,
    height: f64,
    range: &Axis,
    cells: impl Iterator<Item = (f64, f64, f64)>,
) -> f64 {
    let top = canvas.reserve(height);
    let level = |value: f64| (value / range.high.max(-range.low) * LEVELS).round() as i32;
    let mut runs = BTreeMap::<i32, Vec<(f64, f64)>>::new();
    for (left, right, value) in cells {
        let runs = runs.entry(level(value)).or_default();
        match runs.last_mut() {
            Some(run) if run.1 == left => run.1 = right,
            _ => runs.push((left, right)),
        }
    }
    // The strongest shades come last and are a pixel wide at least, so that no peak is lost.
    let mut runs = Vec::from_iter(runs);
    runs.sort_by_key(|(level, _)| level.abs());
    let add = |path: Path, (left, right): (f64, f64)| {
        path.rectangle((left, top), (right.max(left + 1.0), top + height))
    };
    for (level, runs) in runs {
        let cells = runs.into_iter().fold(Path::default(), add);
        let cells = cells.fill(&palette::shade(f64::from(level) / LEVELS));
        canvas.add(cells.set("shape-rendering", "crispEdges"));
    }
    canvas.add(add(Path::default(), (x.start, x.end)).stroke(palette::GREY, 0.8));
    top
}
