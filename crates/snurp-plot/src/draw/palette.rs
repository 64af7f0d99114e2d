//! Okabe and Ito's colours, without the yellow that fades on white, and greys.

pub const BLUE: &str = "#0072b2";
pub const VERMILION: &str = "#d55e00";
pub const GREEN: &str = "#009e73";
pub const ORANGE: &str = "#e69f00";

/// For series, in the order of use.
pub const SERIES: [&str; 7] = [BLUE, VERMILION, GREEN, "#cc79a7", ORANGE, "#56b4e9", "#000"];
/// For A, C, G and T.
pub const BASES: [&str; 4] = [GREEN, BLUE, ORANGE, VERMILION];

pub const INK: &str = "#222";
pub const GREY: &str = "#777";
pub const FAINT: &str = "#e8e8e8";
pub const PAPER: &str = "#fff";

/// A shade from white at 0 to blue at 1, or to vermilion at -1.
pub fn shade(share: f64) -> String {
    let full = if share < 0.0 {
        [213, 94, 0]
    } else {
        [0, 114, 178]
    };
    let mix = |channel: u8| (255.0 - f64::from(255 - channel) * share.abs()).round() as u8;
    let [red, green, blue] = full.map(mix);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
