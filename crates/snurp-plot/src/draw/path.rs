//! Outlines: lines, boxes and markers.

use crate::markup::Tag;

/// x and y.
pub type Point = (f64, f64);

/// A length to a hundredth of a pixel.
pub fn px(length: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (length * 100.0).round() / 100.0 + 0.0
}

/// The shape that marks a point.
#[derive(Clone, Copy, Debug)]
pub enum Marker {
    Circle,
    Square,
    Triangle,
    Diamond,
}

/// Any number of shapes that are painted alike.
#[derive(Clone, Debug, Default)]
pub struct Path(String);

impl Path {
    pub fn line(mut self, points: impl IntoIterator<Item = Point>) -> Self {
        for (index, (x, y)) in points.into_iter().enumerate() {
            let command = if index == 0 { 'M' } else { 'L' };
            self.0 += &format!("{command}{} {}", px(x), px(y));
        }
        self
    }

    /// Adds the rectangle with these opposite corners.
    pub fn rectangle(self, (left, top): Point, (right, bottom): Point) -> Self {
        self.polygon([(left, top), (right, top), (right, bottom), (left, bottom)])
    }

    pub fn marker(self, marker: Marker, (x, y): Point) -> Self {
        let at = |(right, down): Point| (x + right, y + down);
        match marker {
            Marker::Circle => {
                let mut path = self.line([at((-3.0, 0.0))]);
                path.0 += "a3 3 0 1 0 6 0a3 3 0 1 0 -6 0Z";
                path
            }
            Marker::Square => self.rectangle(at((-2.6, -2.6)), at((2.6, 2.6))),
            Marker::Triangle => self.polygon([(0.0, -3.8), (3.5, 2.6), (-3.5, 2.6)].map(at)),
            Marker::Diamond => {
                self.polygon([(0.0, -3.7), (3.7, 0.0), (0.0, 3.7), (-3.7, 0.0)].map(at))
            }
        }
    }

    fn polygon(self, corners: impl IntoIterator<Item = Point>) -> Self {
        let mut path = self.line(corners);
        path.0.push('Z');
        path
    }

    pub fn fill(self, colour: &str) -> Tag {
        Tag::new("path").set("d", self.0).set("fill", colour)
    }

    pub fn stroke(self, colour: &str, width: f64) -> Tag {
        let outline = self.fill("none").set("stroke", colour);
        outline.set("stroke-width", width)
    }
}
