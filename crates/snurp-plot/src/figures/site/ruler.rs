//! One row's axis of positions relative to a site.

use std::ops::Range;

use snurp_seqio::SiteKind;

use super::SitePlot;
use crate::draw::{Anchor, Axis, Canvas, Path, Scale, Tick, palette, round_steps, text};

/// What lies before and after a site.
pub fn sides(kind: SiteKind) -> [&'static str; 2] {
    match kind {
        SiteKind::Donor => ["exon", "intron"],
        SiteKind::Acceptor => ["intron", "exon"],
    }
}

/// Places the bases of one row. The base at index `i` spans the values from `i` to `i + 1`.
pub struct Ruler<'a> {
    plot: &'a SitePlot,
    axis: Axis,
    pub indices: Range<usize>,
    pub x: Scale,
}

impl<'a> Ruler<'a> {
    pub fn new(plot: &'a SitePlot, indices: Range<usize>, left: f64, right: f64) -> Self {
        let (low, high) = (indices.start as f64, indices.end as f64);
        let ticks = ticks(
            low,
            high,
            plot.boundary as f64,
            (right - left) / (high - low),
        );
        let axis = Axis { low, high, ticks };
        Self {
            plot,
            x: axis.scale(left, right),
            axis,
            indices,
        }
    }

    /// The left edge of a base.
    pub fn edge(&self, index: usize) -> f64 {
        self.x.at(index as f64)
    }

    pub fn base_width(&self) -> f64 {
        (self.x.end - self.x.start) / self.indices.len() as f64
    }

    /// Adds a strip that names the exon and the intron.
    pub fn draw_sides(&self, canvas: &mut Canvas) {
        let (top, boundary) = (canvas.reserve(21.0), self.edge(self.plot.boundary));
        let spans = [(self.x.start, boundary), (boundary, self.x.end)];
        for (side, (left, right)) in sides(self.plot.kind).into_iter().zip(spans) {
            let strip = Path::default().rectangle((left, top), (right, top + 17.0));
            canvas.add(strip.fill(if side == "exon" { "#c4c4c4" } else { "#efefef" }));
            if text::width(side) <= right - left {
                canvas.write(&[side], ((left + right) / 2.0, top + 8.5), Anchor::Middle);
            }
        }
    }

    /// Marks the highlights and the boundary between two heights.
    pub fn draw_landmarks(&self, canvas: &mut Canvas, top: f64, bottom: f64) {
        for indices in &self.plot.highlights {
            let corners = (
                (self.edge(indices.start), top),
                (self.edge(indices.end), bottom),
            );
            let patch = Path::default().rectangle(corners.0, corners.1);
            canvas.add(patch.fill("#f0e442").set("fill-opacity", 0.25));
        }
        if (self.indices.start..=self.indices.end).contains(&self.plot.boundary) {
            let x = self.edge(self.plot.boundary);
            let line = Path::default().line([(x, top), (x, bottom)]);
            canvas.add(
                line.stroke(palette::INK, 0.8)
                    .set("stroke-dasharray", "3 3"),
            );
        }
    }

    /// Adds the axis, with its label if no row follows.
    pub fn draw_axis(&self, canvas: &mut Canvas, last: bool) {
        canvas.x_axis(&self.axis, self.x, "");
        if last {
            let (kind, [before, after]) = (self.plot.kind, sides(self.plot.kind));
            let label = format!("Bases from the {kind} (− {before}, + {after})");
            let left = self.x.start.min(canvas.right() - text::width(&label) - 1.0);
            canvas.paragraph(&label, left, Anchor::Middle);
        } else {
            canvas.reserve(10.0);
        }
    }
}

/// Ticks at the middles of bases. Where there is no room to label each base, one tick on the
/// boundary names both of its neighbours.
fn ticks(low: f64, high: f64, boundary: f64, base_width: f64) -> Vec<Tick> {
    const BOUNDARY: &str = "−1|+1";
    let signed = |offset: f64| {
        let sign = if offset > 0.0 { "+" } else { "" };
        format!("{sign}{}", text::number(offset, 0))
    };
    let (first, last) = (low - boundary, high - boundary);
    let room = text::width(&signed(last.max(-first))) + 4.0;
    let step = if base_width >= room {
        1.0
    } else {
        let room = room.max(text::width(BOUNDARY)) + 8.0;
        round_steps(room / base_width + 0.5).next().unwrap_or(1.0)
    };
    let offsets = Axis::stepped(first, last, step, signed).ticks.into_iter();
    let ticks = offsets.filter_map(
        |Tick {
             value: offset,
             label,
         }| {
            if offset == 0.0 {
                (step > 1.0).then(|| Tick {
                    value: boundary,
                    label: BOUNDARY.to_owned(),
                })
            } else {
                Some(Tick {
                    value: boundary + offset - 0.5 * offset.signum(),
                    label,
                })
            }
        },
    );
    ticks
        .filter(|tick| (low..=high).contains(&tick.value))
        .collect()
}
