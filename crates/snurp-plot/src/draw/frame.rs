//! The area of a plot, with its axes.

use super::palette::{FAINT, GREY, INK};
use super::{Anchor, Axis, Canvas, LINE, Path, Point, Scale, text};

const TICK: f64 = 4.0;
/// The lines that a label may take beside its axis. A longer one goes above the plot.
const LINES_BESIDE: usize = 2;

/// Where a plot's values lie on the canvas.
#[derive(Clone, Copy)]
pub struct Frame {
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    /// The room that a vertical axis and its label need on the left.
    pub fn margin(y: &Axis, label: &str, height: f64) -> f64 {
        let lines = beside(label, height).map_or(0, |lines| lines.len());
        let ticks = text::widest(y.ticks.iter().map(|tick| &tick.label));
        (LINE * lines as f64 + ticks + 16.0).ceil()
    }

    /// Adds a plot's area at the bottom of the canvas, and draws its grid and vertical axis.
    pub fn new(canvas: &mut Canvas, x: Scale, y: &Axis, label: &str, height: f64) -> Self {
        let lines = beside(label, height).unwrap_or_else(|| {
            canvas.paragraph(label, x.start, Anchor::Start);
            Vec::new()
        });
        let top = canvas.reserve(height + 10.0) + 10.0;
        let scale = y.scale(top + height, top);
        let mut grid = Path::default();
        let mut spine = Path::default().line([(x.start, scale.start), (x.start, scale.end)]);
        for tick in &y.ticks {
            let y = scale.at(tick.value);
            grid = grid.line([(x.start, y), (x.end, y)]);
            spine = spine.line([(x.start - TICK, y), (x.start, y)]);
            canvas.write(&[&tick.label], (x.start - TICK - 3.0, y), Anchor::End);
        }
        canvas.add(grid.stroke(FAINT, 0.8));
        canvas.add(spine.stroke(INK, 1.0));
        if y.low <= 0.0 && y.high >= 0.0 {
            let zero = [x.start, x.end].map(|x| (x, scale.at(0.0)));
            canvas.add(Path::default().line(zero).stroke(GREY, 0.8));
        }
        let middle = (3.0 + LINE * lines.len() as f64 / 2.0, scale.middle());
        canvas.write_upwards(&lines, middle);
        Self { x, y: scale }
    }

    pub fn at(self, (x, y): Point) -> Point {
        (self.x.at(x), self.y.at(y))
    }

    /// Says in the middle of the plot why it is blank.
    pub fn explain(self, canvas: &mut Canvas, reason: &str) {
        let lines = text::wrap(reason, self.x.end - self.x.start - 8.0);
        let (x, y) = (self.x.middle(), self.y.middle());
        let (across, down) = (text::widest(&lines) / 2.0, LINE * lines.len() as f64 / 2.0);
        let patch = Path::default().rectangle((x - across, y - down), (x + across, y + down));
        canvas.add(patch.fill(super::palette::PAPER));
        canvas.write(&lines, (x, y), Anchor::Middle);
    }
}

/// The lines of a vertical axis's label, if it fits beside the axis.
fn beside(label: &str, height: f64) -> Option<Vec<String>> {
    Some(text::wrap(label, height + 16.0)).filter(|lines| lines.len() <= LINES_BESIDE)
}

impl Canvas {
    /// Adds a horizontal axis at the bottom. A tick's label that would touch the one before it is
    /// dropped.
    pub fn x_axis(&mut self, axis: &Axis, x: Scale, label: &str) {
        let y = self.reserve(TICK + LINE + 5.0);
        let mut spine = Path::default().line([(x.start, y), (x.end, y)]);
        let mut free = 0.0;
        for tick in &axis.ticks {
            let (at, half) = (x.at(tick.value), text::width(&tick.label) / 2.0);
            spine = spine.line([(at, y), (at, y + TICK)]);
            let middle = at.max(half).min(self.width - half);
            if middle - half >= free {
                self.write(&[&tick.label], (middle, y + TICK + 9.0), Anchor::Middle);
                free = middle + half;
            }
        }
        self.add(spine.stroke(INK, 1.0));
        if !label.is_empty() {
            self.paragraph(label, x.start, Anchor::Middle);
        }
    }
}
