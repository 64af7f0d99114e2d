//! A drawing of fixed width that grows downwards, so that its parts never cover each other.

use super::palette::{INK, PAPER};
use super::{Point, px, text};
use crate::markup::Tag;

/// The width of a page.
pub const WIDE: f64 = 720.0;
/// The width of a phone, or of one column of two.
pub const NARROW: f64 = 350.0;
/// The height of a line of text.
pub const LINE: f64 = 15.0;

/// The empty border of a drawing.
const BORDER: f64 = 4.0;
/// From the middle of a line of text down to its baseline.
const BASELINE: f64 = 4.2;

/// Which part of a text lies at its x.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// The parts drawn so far.
#[derive(Clone, Debug)]
pub struct Canvas {
    pub width: f64,
    height: f64,
    parts: Vec<Tag>,
}

impl Canvas {
    pub fn drawn(width: f64, draw: impl FnOnce(&mut Self)) -> Self {
        let mut canvas = Self {
            width,
            height: BORDER,
            parts: Vec::new(),
        };
        draw(&mut canvas);
        canvas
    }

    /// Where plots end on the right.
    pub fn right(&self) -> f64 {
        self.width - 3.0 * BORDER
    }

    /// Adds a band at the bottom, and returns its top.
    pub fn reserve(&mut self, height: f64) -> f64 {
        self.height += height;
        self.height - height
    }

    pub fn add(&mut self, part: Tag) {
        self.parts.push(part);
    }

    /// A line of text whose middle is at the height of the point.
    pub fn label(text: &str, (x, y): Point, anchor: Anchor) -> Tag {
        let label = Tag::new("text").set("x", px(x)).set("y", px(y + BASELINE));
        match anchor {
            Anchor::Start => label,
            Anchor::Middle => label.set("text-anchor", "middle"),
            Anchor::End => label.set("text-anchor", "end"),
        }
        .text(text)
    }

    /// Writes lines of text as a block whose middle is at the height of the point.
    pub fn write(&mut self, lines: &[impl AsRef<str>], (x, y): Point, anchor: Anchor) {
        self.parts.extend(Self::block(lines, (x, y), anchor));
    }

    /// Writes lines of text that read upwards, centred on the point.
    pub fn write_upwards(&mut self, lines: &[impl AsRef<str>], (x, y): Point) {
        let turn = format!("translate({} {}) rotate(-90)", px(x), px(y));
        let lines = Self::block(lines, (0.0, 0.0), Anchor::Middle);
        self.add(Tag::new("g").set("transform", turn).children(lines));
    }

    fn block(lines: &[impl AsRef<str>], (x, y): Point, anchor: Anchor) -> Vec<Tag> {
        let first = y - LINE * (lines.len() as f64 - 1.0) / 2.0;
        let label =
            |(row, line): (usize, &str)| Self::label(line, (x, first + LINE * row as f64), anchor);
        lines
            .iter()
            .map(AsRef::as_ref)
            .enumerate()
            .map(label)
            .collect()
    }

    /// Adds wrapped text at the bottom, between `left` and the right margin.
    pub fn paragraph(&mut self, text: &str, left: f64, anchor: Anchor) {
        let lines = text::wrap(text, self.right() - left);
        let height = LINE * lines.len() as f64;
        let y = self.reserve(height + 3.0) + height / 2.0;
        let x = match anchor {
            Anchor::Start => left,
            Anchor::Middle => (left + self.right()) / 2.0,
            Anchor::End => self.right(),
        };
        self.write(&lines, (x, y), anchor);
    }

    /// Adds a footnote.
    pub fn note(&mut self, text: &str) {
        self.paragraph(text, BORDER, Anchor::Start);
    }

    /// Adds a footnote on values that could not be drawn, if there were any.
    pub fn note_left_out(&mut self, count: usize) {
        if count > 0 {
            let values = text::counted(count, "value");
            self.note(&format!("Left out as not finite: {values}."));
        }
    }

    pub fn svg(&self, title: &str, description: &str) -> Tag {
        let (width, height) = (self.width.ceil(), (self.height + BORDER).ceil());
        let sized = |name| Tag::new(name).set("width", width).set("height", height);
        sized("svg")
            .set("xmlns", "http://www.w3.org/2000/svg")
            .set("viewBox", format!("0 0 {width} {height}"))
            .set("role", "img")
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", text::SIZE)
            .set("fill", INK)
            .set("stroke-linejoin", "round")
            .child(Tag::new("title").text(title))
            .child(Tag::new("desc").text(description))
            .child(sized("rect").set("fill", PAPER))
            .children(self.parts.iter().cloned())
    }
}
