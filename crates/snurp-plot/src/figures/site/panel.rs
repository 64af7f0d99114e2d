//! One panel of a site plot: its rows of values, its scale, and why it may be blank.

use std::ops::Range;

use super::{Ruler, heat_map, logo};
use crate::draw::{Axis, Canvas, Frame, Series, palette};
use crate::figures::NO_DATA;

const HEIGHT: f64 = 130.0;
/// The width of a base from which each point of a line has a marker.
const ROOM_FOR_MARKERS: f64 = 11.0;

/// How values are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Letters,
    BaseLines,
    Lines,
    Shades,
}

/// Named rows of values by position.
#[derive(Clone, Debug)]
pub struct Panel {
    pub mark: Mark,
    pub label: String,
    pub rows: Vec<(String, Vec<f32>)>,
    /// Indices whose values were left out on purpose.
    pub excepted: Range<usize>,
}

impl Panel {
    /// The number of positions.
    pub fn len(&self) -> usize {
        self.rows
            .iter()
            .map(|(_, values)| values.len())
            .max()
            .unwrap_or(0)
    }

    pub fn within(&self, window: &Range<usize>) -> View<'_> {
        let values = || {
            self.rows
                .iter()
                .flat_map(|(_, values)| indexed(values, window))
        };
        let finite = || {
            values()
                .map(|(_, value)| value)
                .filter(|value| value.is_finite())
        };
        let by_base = matches!(self.mark, Mark::Letters | Mark::BaseLines);
        let blank = if by_base && self.rows.len() != palette::BASES.len() {
            Some("The values need four columns: A, C, G and T.")
        } else if finite().next().is_none() {
            Some(NO_DATA)
        } else {
            finite()
                .all(|value| value == 0.0)
                .then_some("Every value is zero.")
        };
        let reach: Vec<f64> = match self.mark {
            _ if blank.is_some() => Vec::new(),
            Mark::Letters => {
                let letters = window.clone().flat_map(|index| logo::stack(self, index));
                letters.map(|letter| letter.outer).collect()
            }
            _ => finite().collect(),
        };
        View {
            panel: self,
            y: Axis::covering(reach.into_iter().chain([0.0]), 5.0),
            left_out: values()
                .filter(|(index, value)| !value.is_finite() && !self.excepted.contains(index))
                .count(),
            start: window.start,
            blank,
        }
    }
}

/// The values at those of some indices that a row has.
pub fn indexed(values: &[f32], indices: &Range<usize>) -> impl Iterator<Item = (usize, f64)> {
    let value = |index| Some((index, f64::from(*values.get::<usize>(index)?)));
    indices.clone().map_while(value)
}

/// A panel as seen through a window of positions, with one scale for all of the figure's rows.
pub struct View<'a> {
    panel: &'a Panel,
    y: Axis,
    start: usize,
    blank: Option<&'static str>,
    pub left_out: usize,
}

impl View<'_> {
    fn shows(&self, mark: Mark) -> bool {
        self.blank.is_none() && self.panel.mark == mark
    }

    pub fn has_letters(&self) -> bool {
        self.shows(Mark::Letters)
    }

    pub fn margin(&self) -> f64 {
        if self.shows(Mark::Shades) {
            12.0
        } else {
            Frame::margin(&self.y, &self.panel.label, HEIGHT)
        }
    }

    /// Adds the part of the panel that lies along a ruler.
    pub fn draw(&self, canvas: &mut Canvas, ruler: &Ruler) {
        if self.shows(Mark::Shades) {
            return heat_map::draw(canvas, ruler, self.panel, &self.y);
        }
        let series = self.series(ruler);
        if ruler.indices.start == self.start {
            Series::legend(&series, canvas, ruler.x.start);
        }
        let frame = Frame::new(canvas, ruler.x, &self.y, &self.panel.label, HEIGHT);
        ruler.draw_landmarks(canvas, frame.y.end, frame.y.start);
        series.iter().for_each(|series| series.draw(canvas, frame));
        if let Some(reason) = self.blank {
            frame.explain(canvas, reason);
        } else if self.has_letters() {
            logo::draw(canvas, ruler, self.panel, frame.y);
        }
    }

    /// Adds what belongs below the whole figure: the scale of a heat map's shades.
    pub fn draw_key(&self, canvas: &mut Canvas, left: f64) {
        if self.shows(Mark::Shades) {
            heat_map::draw_key(canvas, left, &self.panel.label, &self.y);
        }
    }

    fn series(&self, ruler: &Ruler) -> Vec<Series> {
        if !self.shows(Mark::Lines) && !self.shows(Mark::BaseLines) {
            return Vec::new();
        }
        let mut series = Series::styled(self.panel.rows.iter().map(|(name, values)| {
            let points = indexed(values, &ruler.indices);
            (
                name.clone(),
                points
                    .map(|(index, value)| (index as f64 + 0.5, value))
                    .collect(),
            )
        }));
        for series in &mut series {
            series.style.marked = ruler.base_width() >= ROOM_FOR_MARKERS;
        }
        if self.shows(Mark::BaseLines) {
            for (series, colour) in series.iter_mut().zip(palette::BASES) {
                series.style.colour = colour;
            }
        }
        series
    }
}
