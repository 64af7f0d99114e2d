use ndarray::{Array2, array};
use snurp_plot::SitePlot;
use snurp_seqio::SiteKind::{Acceptor, Donor};

use crate::drawing::{BLUE, Drawing, VERMILION, assert_close, numbers};

fn draw(plot: SitePlot) -> Drawing {
    Drawing::of(&plot.figure("Title"))
}

/// The middle, top and bottom of each letter of this colour.
fn letters(drawing: &Drawing, colour: &str) -> Vec<[f64; 3]> {
    drawing.select(|node| {
        let transform = node.attribute("transform");
        let matrix = numbers(transform.filter(|_| node.attribute("fill") == Some(colour))?);
        Some([
            matrix[4] + matrix[0] / 2.0,
            matrix[5],
            matrix[5] + matrix[3],
        ])
    })
}

#[test]
fn letters_stack_outwards_from_zero() {
    let heights = array![[0.0, 0.0, 0.0, -1.0], [1.0, 2.0, -1.0, 0.0]];
    let drawing = draw(SitePlot::new(Donor, 1).logo("Score", heights.view()));
    let expect = |colour, x, top, bottom| {
        let expected = [drawing.x(x), drawing.y(top), drawing.y(bottom)];
        assert_close(&letters(&drawing, colour).concat(), &expected);
    };
    expect("#009e73", "+1", "1", "0");
    expect(BLUE, "+1", "3", "1");
    expect("#e69f00", "+1", "0", "−1");
    expect(VERMILION, "−1", "0", "−1");
}

#[test]
fn positions_skip_zero_and_name_both_sides() {
    for (kind, before, after) in [(Donor, "exon", "intron"), (Acceptor, "intron", "exon")] {
        let drawing = draw(
            SitePlot::new(kind, 200)
                .flanks(2, 3)
                .lines("y", [("", &[1.0; 400])]),
        );
        drawing.says("−2 −1 +1 +2 +3 Bases");
        let boundary = drawing.shapes("stroke-dasharray", "3 3")[0][0];
        assert_close(&[boundary], &[(drawing.x("−1") + drawing.x("+1")) / 2.0]);
        assert!(drawing.x(before) < boundary && boundary < drawing.x(after));
    }
}

#[test]
fn a_profile_peaks_at_its_label() {
    let mut values = [0.0; 400];
    (values[150], values[249]) = (1.0, 1.0);
    let drawing = draw(SitePlot::new(Donor, 200).lines("y", [("", &values)]));
    drawing.says("−50 −1|+1 +50");
    let line = &drawing.shapes("stroke", BLUE)[0];
    assert_close(&line[300..302], &[drawing.x("−50"), drawing.y("1.0")]);
    assert_close(&line[498..500], &[drawing.x("+50"), drawing.y("1.0")]);
}

#[test]
fn a_long_logo_continues_on_further_rows() {
    let heights = Array2::from_shape_fn((401, 4), |(_, base)| f32::from(base == 1));
    let mut letters = letters(
        &draw(SitePlot::new(Donor, 200).logo("y", heights.view())),
        BLUE,
    );
    assert_eq!(letters.len(), 401);
    // Four rows would be enough, but would break at the site.
    assert_eq!(letters[197][1], letters[205][1]);
    letters.dedup_by_key(|letter| letter[1]);
    assert_eq!(letters.len(), 5);
}

#[test]
fn shades_follow_sign_and_size() {
    let drawing = draw(SitePlot::new(Donor, 1).heat_map("y", [("row", &[-1.0, 1.0, 0.5])]));
    for (colour, label) in [(VERMILION, "−1"), (BLUE, "+1"), ("#80b9d9", "+2")] {
        let cell = &drawing.shapes("fill", colour)[0];
        assert_close(&[(cell[0] + cell[2]) / 2.0], &[drawing.x(label)]);
    }
}

#[test]
fn blank_panels_say_why() {
    let cases = [
        (Array2::zeros((9, 4)), "Every value is zero."),
        (Array2::zeros((0, 4)), "There are no values to show."),
        (
            Array2::from_elem((9, 4), f32::NAN),
            "Left out as not finite",
        ),
        (
            Array2::from_elem((9, 4), f32::NEG_INFINITY),
            "Left out as not finite",
        ),
    ];
    for (values, words) in cases {
        let plot = || SitePlot::new(Donor, 4);
        draw(plot().logo("y", values.view())).says(words);
        draw(plot().bases("y", values.view())).says(words);
        draw(plot().lines("y", [("a", values.column(0))])).says(words);
        draw(plot().heat_map("y", [("a", values.column(0))])).says(words);
    }
    draw(SitePlot::new(Donor, 4)).says("no values");
    draw(SitePlot::new(Donor, 1).logo("y", Array2::ones((4, 9)).view())).says("need four columns");
}

#[test]
fn the_boundary_may_lie_outside_the_arrays() {
    let plot = |boundary| SitePlot::new(Acceptor, boundary).lines("y", [("", &[1.0, 2.0])]);
    draw(plot(10)).says("−10 −9 Bases");
    draw(plot(10).flanks(3, 3)).says("no values");
    draw(plot(usize::MAX)).says("intron");
}
