//! A classifier's confusion matrix.

use std::fmt::Display;

use snurp_metrics::Confusion;

use super::NO_DATA;
use crate::Figure;
use crate::draw::{Anchor, Canvas, LINE, NARROW, Path, Point, palette, text};

/// The room for the name of a row.
const NAME: f64 = 84.0;
/// The share above which a cell is so dark that its text is white.
const DARK: f64 = 0.8;

/// Counts by true class (rows) and predicted class (columns), shaded by their share of the row.
///
/// `names` are the classes' in order. A class beyond them is named by its index.
pub fn confusion_matrix(names: impl IntoIterator<Item: Display>, confusion: &Confusion) -> Figure {
    let counts = &confusion.counts;
    let mut given = names.into_iter().map(|name| name.to_string());
    let name = |class| given.next().unwrap_or_else(|| format!("class {class}"));
    let names: Vec<_> = (0..counts.len()).map(name).collect();
    let drawing = match counts.iter().flatten().max() {
        None | Some(0) => Canvas::drawn(NARROW, |canvas| canvas.note(NO_DATA)),
        Some(&largest) => matrix(&names, counts, largest),
    };
    let caption = "Items by true and predicted class. Shades and percentages are shares of a row.";
    Figure::new("Confusion matrix", caption, drawing)
}

fn matrix(names: &[String], counts: &[Vec<usize>], largest: usize) -> Canvas {
    let classes = names.len() as f64;
    let row_names: Vec<_> = names.iter().map(|name| text::wrap(name, NAME)).collect();
    let left = (text::widest(row_names.iter().flatten()) + LINE + 14.0).ceil();
    let least = text::widest([&*text::number(largest as f64, 0), "100.0%"]) + 12.0;
    let width = NARROW.max(left + classes * least + 12.0);
    Canvas::drawn(width, |canvas| {
        let cell = (canvas.right() - left) / classes;
        let middle = |column: usize| left + cell * (column as f64 + 0.5);
        let top = canvas.reserve(10.0) + 10.0;
        for (row, name) in counts.iter().zip(&row_names) {
            let height = cell.max(LINE * (name.len() + 1) as f64);
            let y = canvas.reserve(height) + height / 2.0;
            canvas.write(name, (left - 6.0, y), Anchor::End);
            let total = row.iter().map(|&count| count as f64).sum();
            for (column, &count) in row.iter().enumerate().take(names.len()) {
                draw_cell(
                    canvas,
                    (middle(column), y),
                    (cell, height),
                    count as f64,
                    total,
                );
            }
        }
        let bottom = canvas.reserve(4.0);
        canvas.write_upwards(&["True class"], (3.0 + LINE / 2.0, (top + bottom) / 2.0));

        let column_names: Vec<_> = names
            .iter()
            .map(|name| text::wrap(name, cell - 4.0))
            .collect();
        let lines = column_names.iter().map(Vec::len).max().unwrap_or(1);
        let top = canvas.reserve(LINE * lines as f64 + 5.0);
        for (column, name) in column_names.iter().enumerate() {
            let y = top + LINE * name.len() as f64 / 2.0;
            canvas.write(name, (middle(column), y), Anchor::Middle);
        }
        canvas.paragraph("Predicted class", left, Anchor::Middle);
    })
}

fn draw_cell(canvas: &mut Canvas, (x, y): Point, (width, height): Point, count: f64, total: f64) {
    let share = count / total.max(1.0);
    let corner = |side: f64| (x + side * width / 2.0, y + side * height / 2.0);
    let cell = Path::default().rectangle(corner(-1.0), corner(1.0));
    canvas.add(cell.fill(&palette::shade(share)).set("stroke", "#bbb"));
    let ink = if share > DARK { palette::PAPER } else { "#000" };
    let label = |text: &str, y| Canvas::label(text, (x, y), Anchor::Middle).set("fill", ink);
    canvas.add(label(&text::number(count, 0), y - LINE / 2.0));
    if total > 0.0 {
        canvas.add(label(&format!("{:.1}%", 100.0 * share), y + LINE / 2.0));
    }
}
