//! Legends. Each has a band of its own, so it covers no data, and long names wrap.

use super::{Anchor, Canvas, LINE, Point, text};
use crate::markup::Tag;

/// The room for a sample of a line or a marker.
const SAMPLE: f64 = 32.0;

impl Canvas {
    /// Adds a legend at the bottom. Each entry is a name, and what draws a sample around a point.
    pub fn legend<'a>(
        &mut self,
        left: f64,
        entries: impl IntoIterator<Item = (&'a str, impl Fn(Point) -> Tag)>,
    ) {
        let (mut x, mut top) = (f64::MAX, 0.0);
        for (name, sample) in entries {
            let lines = text::wrap(name, self.right() - left - SAMPLE);
            let height = LINE * lines.len() as f64;
            let width = match lines.as_slice() {
                [line] => SAMPLE + text::width(line),
                _ => self.right() - left,
            };
            if x + width > self.right() {
                (x, top) = (left, self.reserve(height + 2.0));
            }
            self.add(sample((x + SAMPLE / 2.0 - 3.0, top + LINE / 2.0)));
            self.write(&lines, (x + SAMPLE, top + height / 2.0), Anchor::Start);
            x += width + 8.0;
        }
    }
}
