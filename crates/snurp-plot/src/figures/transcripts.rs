//! Named transcripts, packed into rows.

use snurp_seqio::{Interval, Strand, Transcript};

use crate::draw::{Anchor, Canvas, Path, Scale, palette, text};

const ROW: f64 = 32.0;
const MOST_ROWS: usize = 20;
/// The distance between the arrows on an intron.
const ARROWS: f64 = 18.0;
const COLOUR: &str = "#4d4d4d";

/// Adds the rows at the bottom of the canvas, and returns how many transcripts found no room.
/// `at` places a boundary between bases on `x`.
pub fn draw(
    canvas: &mut Canvas,
    transcripts: &[&Transcript],
    x: Scale,
    at: impl Fn(u64) -> f64,
) -> usize {
    let mut transcripts = transcripts.to_vec();
    transcripts.sort_by_key(|transcript| transcript.span().start);
    // The top of each row, and where its free part starts.
    let mut rows: Vec<(f64, f64)> = Vec::new();
    let mut hidden = 0;
    for transcript in transcripts {
        let (span, name) = (transcript.span(), name(transcript, x.end - x.start));
        let left = at(span.start).min(x.end - text::width(&name));
        let row = rows
            .iter()
            .position(|&(_, free)| free <= left)
            .unwrap_or(rows.len());
        if row == MOST_ROWS {
            hidden += 1;
            continue;
        } else if row == rows.len() {
            rows.push((canvas.reserve(ROW), left));
        }
        let (top, free) = &mut rows[row];
        *free = at(span.end).max(left + text::width(&name)) + 8.0;
        draw_exons(canvas, transcript, *top + 8.0, &at);
        canvas.write(&[name], (left, *top + 22.0), Anchor::Start);
    }
    hidden
}

/// A strand's sign, with a true minus.
pub fn sign(strand: Strand) -> char {
    match strand {
        Strand::Forward => '+',
        Strand::Reverse => '−',
    }
}

/// The name and strand on one line.
fn name(transcript: &Transcript, room: f64) -> String {
    let sign = sign(transcript.strand);
    let mut lines = text::wrap(&transcript.id, room - text::width("… (+)")).into_iter();
    let first = lines.next().unwrap_or_default();
    format!("{first}{} ({sign})", lines.next().map_or("", |_| "…"))
}

fn draw_exons(canvas: &mut Canvas, transcript: &Transcript, y: f64, at: impl Fn(u64) -> f64) {
    let span = transcript.span();
    let mut line = Path::default().line([(at(span.start), y), (at(span.end), y)]);
    let tip = match transcript.strand {
        Strand::Forward => 1.5,
        Strand::Reverse => -1.5,
    };
    for intron in transcript.introns() {
        let (left, width) = (at(intron.start), at(intron.end) - at(intron.start));
        let arrows = (width / ARROWS).round();
        for arrow in 0..arrows as usize {
            let x = left + width * (arrow as f64 + 0.5) / arrows;
            line = line.line([(x - tip, y - 3.0), (x + tip, y), (x - tip, y + 3.0)]);
        }
    }
    canvas.add(line.stroke(palette::GREY, 1.0));

    let exons = transcript.exons.iter();
    let coding = exons
        .clone()
        .filter_map(|exon| exon.intersection(transcript.cds?));
    let boxes = exons
        .map(|&exon| (exon, 3.0))
        .chain(coding.map(|part| (part, 6.0)));
    let add = |path: Path, (part, half): (Interval, f64)| {
        let (left, right) = (at(part.start), at(part.end));
        // An exon outside the view has no width. One inside it shows, however short.
        if right > left {
            path.rectangle((left, y - half), (right.max(left + 0.5), y + half))
        } else {
            path
        }
    };
    canvas.add(boxes.fold(Path::default(), add).fill(COLOUR));
}
