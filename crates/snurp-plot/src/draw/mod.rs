//! What figures are made of. Lengths are CSS pixels, and y grows downwards.

mod axis;
mod canvas;
mod frame;
mod legend;
pub(crate) mod palette;
mod path;
mod series;
pub(crate) mod text;

pub(crate) use self::{
    axis::{Axis, Scale, Tick, round_steps},
    canvas::{Anchor, Canvas, LINE, NARROW, WIDE},
    frame::Frame,
    path::{Marker, Path, Point, px},
    series::Series,
};
