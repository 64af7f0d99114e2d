//! Sequence logos. Letters are outlines, so they look alike everywhere and fill their boxes.

use super::{Panel, Ruler};
use crate::draw::{Canvas, Scale, palette, px};
use crate::markup::Tag;

/// A, C, G and T, each filling the unit square.
const GLYPHS: [&str; 4] = [
    "M0 1L.39 0H.61L1 1H.78L.695 .76H.305L.22 1ZM.365 .6H.635L.5 .22Z",
    "M.99 .3C.93 .11 .76 0 .53 0C.2 0 0 .2 0 .5S.2 1 .53 1C.76 1 .94 .88 1 .68L.79 .62\
     C.75 .76 .66 .83 .53 .83C.33 .83 .22 .71 .22 .5S.33 .17 .53 .17C.66 .17 .74 .23 .78 .35Z",
    "M.98 .28C.92 .1 .76 0 .53 0C.2 0 0 .2 0 .5S.2 1 .54 1C.72 1 .89 .94 1 .85V.47H.53V.63H.79\
     V.76C.72 .81 .63 .83 .54 .83C.33 .83 .21 .71 .21 .5S.33 .17 .53 .17C.66 .17 .74 .22 .78 .32Z",
    "M0 0H1V.17H.61V1H.39V.17H0Z",
];
/// The height of the smallest letter that leaves a trace.
const SMALLEST: f64 = 0.1;

/// A base, and the values between which it lies.
pub struct Letter {
    base: usize,
    inner: f64,
    pub outer: f64,
}

/// The letters of one position, from the smallest to the tallest.
pub fn stack(panel: &Panel, index: usize) -> impl Iterator<Item = Letter> + use<> {
    let rows = panel.rows.iter().zip(0..GLYPHS.len());
    let mut heights: Vec<_> = rows
        .filter_map(|((_, values), base)| Some((base, f64::from(*values.get(index)?))))
        .filter(|(_, height)| height.is_finite())
        .collect();
    heights.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    let (mut above, mut below) = (0.0, 0.0);
    heights.into_iter().map(move |(base, height)| {
        let reach = if height < 0.0 { &mut below } else { &mut above };
        let inner = *reach;
        *reach += height;
        Letter {
            base,
            inner,
            outer: *reach,
        }
    })
}

pub fn draw(canvas: &mut Canvas, ruler: &Ruler, panel: &Panel, y: Scale) {
    let gap = (ruler.base_width() * 0.04).min(1.5);
    let width = px(ruler.base_width() - 2.0 * gap);
    for index in ruler.indices.clone() {
        let left = px(ruler.edge(index) + gap);
        for letter in stack(panel, index) {
            let (inner, outer) = (y.at(letter.inner), y.at(letter.outer));
            let (top, height) = (px(inner.min(outer)), px((inner - outer).abs()));
            if height >= SMALLEST {
                let glyph = Tag::new("path")
                    .set("d", GLYPHS[letter.base])
                    .set("fill", palette::BASES[letter.base])
                    .set(
                        "transform",
                        format!("matrix({width} 0 0 {height} {left} {top})"),
                    );
                canvas.add(glyph);
            }
        }
    }
}
