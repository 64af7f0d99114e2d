//! Named lines through points.

use super::{Canvas, Frame, Marker, Path, Point, palette};
use crate::markup::Tag;

const DASHES: [&str; 5] = ["none", "6 2.5", "1.8 1.8", "8 2 2 2", "3.5 3.5"];
const MARKERS: [Marker; 4] = [
    Marker::Circle,
    Marker::Square,
    Marker::Triangle,
    Marker::Diamond,
];
/// The width of the columns to which a long line is thinned.
const COLUMN: f64 = 0.5;

/// Whether a value is finite, even in single precision, so that sums of such values are too.
fn drawable(value: f64) -> bool {
    (value as f32).is_finite()
}

/// How a series is told from the others.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub colour: &'static str,
    dash: &'static str,
    marker: Marker,
    /// Whether every point has a marker. A point with no neighbour always has.
    pub marked: bool,
}

impl Style {
    /// The style of a plot's series of this index. Colour and dash repeat together after 35.
    pub fn nth(index: usize) -> Self {
        Self {
            colour: palette::SERIES[index % palette::SERIES.len()],
            dash: DASHES[index % DASHES.len()],
            marker: MARKERS[index % MARKERS.len()],
            marked: false,
        }
    }

    fn paint(self, line: Path, marks: impl IntoIterator<Item = Point>) -> Tag {
        let mark = |path: Path, point| path.marker(self.marker, point);
        Tag::new("g").children([
            line.stroke(self.colour, 1.5)
                .set("stroke-dasharray", self.dash),
            marks
                .into_iter()
                .fold(Path::default(), mark)
                .fill(self.colour),
        ])
    }

    fn sample(self, (x, y): Point) -> Tag {
        let line = Path::default().line([(x - 13.0, y), (x + 13.0, y)]);
        self.paint(line, self.marked.then_some((x, y)))
    }
}

/// A line, which has a gap wherever a point is not [`drawable`].
#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    pub style: Style,
    pub points: Vec<Point>,
}

impl Series {
    /// Gives each named line a style of its own.
    pub fn styled(lines: impl IntoIterator<Item = (String, Vec<Point>)>) -> Vec<Self> {
        let series = |(index, (name, points))| Self {
            name,
            style: Style::nth(index),
            points,
        };
        lines.into_iter().enumerate().map(series).collect()
    }

    /// The stretches between gaps.
    fn runs(&self) -> impl Iterator<Item = &[Point]> {
        self.points.split(|&(x, y)| !drawable(x) || !drawable(y))
    }

    /// The points that can be drawn.
    pub fn shown(&self) -> impl Iterator<Item = Point> {
        self.runs().flatten().copied()
    }

    /// The number of points that cannot.
    pub fn left_out(&self) -> usize {
        self.runs().count() - 1
    }

    pub fn draw(&self, canvas: &mut Canvas, frame: Frame) {
        let (mut line, mut marks) = (Path::default(), Vec::new());
        for run in self.runs() {
            let points = thinned(&run.iter().map(|&point| frame.at(point)).collect::<Vec<_>>());
            if self.style.marked || points.len() == 1 {
                marks.extend(&points);
            }
            line = line.line(points);
        }
        canvas.add(self.style.paint(line, marks));
    }

    /// Adds the legend of those series that have a name.
    pub fn legend(all: &[Self], canvas: &mut Canvas, left: f64) {
        let named = all.iter().filter(|series| !series.name.is_empty());
        canvas.legend(
            left,
            named.map(|series| (&*series.name, |at| series.style.sample(at))),
        );
    }
}

/// Keeps the first, highest, lowest and last point of each column, so that no peak is lost.
fn thinned(points: &[Point]) -> Vec<Point> {
    let column = |point: &Point| (point.0 / COLUMN).floor();
    let mut kept = Vec::new();
    for run in points.chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |a: &usize, b: &usize| run[*a].1.total_cmp(&run[*b].1);
        let (top, bottom) = (
            (0..run.len()).min_by(by_height),
            (0..run.len()).max_by(by_height),
        );
        let mut indices = [Some(0), top, bottom, Some(run.len() - 1)];
        indices.sort_unstable();
        kept.extend(indices.into_iter().flatten().map(|index| run[index]));
    }
    kept.dedup();
    kept
}
