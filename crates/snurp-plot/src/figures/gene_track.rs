//! Calls along a contig, above its annotation.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use snurp_seqio::{Call, Interval, Site, SiteKind, Strand, Transcript};

use super::transcripts;
use crate::Figure;
use crate::draw::{Axis, Canvas, Frame, Marker, Path, Point, palette, text};
use crate::markup::Tag;

const HEIGHT: f64 = 80.0;

/// The calls in `view` as stems as tall as their probability, one plot for each strand in use,
/// above the transcripts that overlap it.
///
/// The calls and transcripts must be those of `contig`; any outside `view` are ignored. Where
/// there are transcripts, a call at none of their sites has a hollow marker. Of like calls in one
/// column of pixels, the most probable is drawn. Positions on the axis count from 1.
pub fn gene_track<'a>(
    contig: &str,
    view: Interval,
    calls: impl IntoIterator<Item = &'a Call>,
    transcripts: impl IntoIterator<Item = &'a Transcript>,
) -> Figure {
    let in_view = |call: &&Call| call.site.edge().overlaps(view);
    let (calls, left_out): (Vec<&Call>, Vec<&Call>) =
        (calls.into_iter().filter(in_view)).partition(|call| call.probability.is_finite());
    let mut transcripts = Vec::from_iter(transcripts);
    transcripts.retain(|transcript| transcript.span().overlaps(view));
    let annotated: HashSet<Site> = transcripts.iter().flat_map(|t| t.sites()).collect();
    let look = |site: Site| Look {
        hollow: !transcripts.is_empty() && !annotated.contains(&site),
        kind: site.kind,
    };
    let looks = BTreeSet::from_iter(calls.iter().map(|call| look(call.site)));
    let names: Vec<_> = looks.into_iter().map(|look| (look.name(), look)).collect();

    let caption = "Stems are calls. Below them, boxes are annotated exons, tall where they code, \
        and arrows on the introns point the way of transcription.";
    Figure::wide(&format!("Calls on {contig}"), caption, |canvas| {
        if view.is_empty() {
            return canvas.note("The region is empty.");
        }
        let y = Axis::unit(2.0);
        let left = Frame::margin(&y, &label(Strand::Forward), HEIGHT);
        let axis = Axis::counting([view.start, view.end].map(place), canvas.right() - left);
        let x = axis.scale(left, canvas.right());
        let entries = names.iter();
        canvas.legend(
            left,
            entries.map(|(name, look)| (&**name, |at| look.markers([at]))),
        );
        if calls.is_empty() {
            Frame::new(canvas, x, &y, "Probability", HEIGHT)
                .explain(canvas, "There are no calls in this region.");
        }
        for strand in Strand::BOTH {
            let mut calls = calls
                .iter()
                .filter(|call| call.site.strand == strand)
                .peekable();
            if calls.peek().is_some() {
                let frame = Frame::new(canvas, x, &y, &label(strand), HEIGHT);
                draw_calls(canvas, frame, calls.map(|&call| (look(call.site), call)));
                canvas.reserve(8.0);
            }
        }
        let hidden = transcripts::draw(canvas, &transcripts, x, |boundary| x.at(place(boundary)));
        canvas.x_axis(&axis, x, &format!("Position on {contig} (bases)"));
        canvas.note_left_out(left_out.len());
        if hidden > 0 {
            let hidden = text::counted(hidden, "transcript");
            canvas.note(&format!("Left out for lack of room: {hidden}."));
        }
    })
}

fn label(strand: Strand) -> String {
    format!("Probability, {}\u{a0}strand", transcripts::sign(strand))
}

/// A boundary's place on an axis whose whole numbers are the middles of bases counted from 1.
fn place(boundary: u64) -> f64 {
    boundary as f64 + 0.5
}

/// How a call is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Look {
    hollow: bool,
    kind: SiteKind,
}

impl Look {
    fn name(self) -> String {
        let remark = if self.hollow { ", not annotated" } else { "" };
        format!("{}{remark}", self.kind)
    }

    fn style(self) -> (&'static str, Marker) {
        match self.kind {
            SiteKind::Donor => (palette::BLUE, Marker::Triangle),
            SiteKind::Acceptor => (palette::VERMILION, Marker::Circle),
        }
    }

    fn markers(self, points: impl IntoIterator<Item = Point>) -> Tag {
        let (colour, marker) = self.style();
        let path = points
            .into_iter()
            .fold(Path::default(), |path, at| path.marker(marker, at));
        let inside = if self.hollow { palette::PAPER } else { colour };
        path.fill(inside).set("stroke", colour)
    }
}

fn draw_calls<'a>(
    canvas: &mut Canvas,
    frame: Frame,
    calls: impl Iterator<Item = (Look, &'a Call)>,
) {
    let mut tallest = BTreeMap::<Look, BTreeMap<i64, Point>>::new();
    for (look, call) in calls {
        let (x, y) = frame.at((place(call.site.boundary), call.probability.into()));
        let kept = tallest
            .entry(look)
            .or_default()
            .entry(x as i64)
            .or_insert((x, y));
        if y < kept.1 {
            *kept = (x, y);
        }
    }
    for (look, tops) in &tallest {
        let stem = |path: Path, &(x, y): &Point| path.line([(x, frame.y.start), (x, y)]);
        canvas.add(
            tops.values()
                .fold(Path::default(), stem)
                .stroke(look.style().0, 1.0),
        );
    }
    for (look, tops) in tallest {
        canvas.add(look.markers(tops.into_values()));
    }
}
