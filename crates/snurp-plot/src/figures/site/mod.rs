//! Values by position around a splice site: logos, profiles and heat maps.

mod heat_map;
mod logo;
mod panel;
mod ruler;

use std::fmt::Display;
use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, AsArray};
use snurp_seqio::SiteKind;

use self::panel::{Mark, Panel};
use self::ruler::Ruler;
use crate::Figure;
use crate::draw::Canvas;

/// The narrowest letter of a logo that can still be read.
const NARROWEST_LETTER: f64 = 6.0;
/// How many bases a site's consensus reaches from the boundary.
const MOTIF: usize = 6;

/// Panels stacked over one axis of positions relative to a site.
///
/// Arrays run from 5' to 3' on the site's strand. On the axis, −1 is the last base before the
/// boundary and +1 the first after it; there is no 0. A figure with a logo continues on further
/// rows where its letters would be too narrow to read, so choose its bases with
/// [`flanks`](Self::flanks).
///
/// The panels of DRANetSplicer's Figure 5 are:
///
/// | Panel | Shows | Made of |
/// |---|---|---|
/// | a | mean absolute score, and conservation | [`lines`](Self::lines) twice, [`highlight`](Self::highlight) |
/// | b | mean score of each base, and the motif | [`bases`](Self::bases), [`logo`](Self::logo), [`flanks`](Self::flanks) |
/// | c | G+C against A+T | [`lines`](Self::lines) |
/// | d | pyrimidine tract, CTNA and AG | [`lines`](Self::lines), [`highlight`](Self::highlight) |
/// | e | Grad-CAM by class | [`heat_map`](Self::heat_map) |
///
/// ```
/// use ndarray::array;
/// use snurp_plot::SitePlot;
/// use snurp_seqio::SiteKind;
///
/// // G|GT: the intron starts at index 1.
/// let bits = array![[0.1, 0.0, 0.8, 0.1], [0.0, 0.0, 2.0, 0.0], [0.0, 0.1, 0.0, 1.8]];
/// let figure = SitePlot::new(SiteKind::Donor, 1)
///     .lines("Score", [("mean", &[0.2, 1.0, 0.9])])
///     .logo("Bits", bits.view())
///     .figure("Donor motif");
/// assert!(figure.svg().contains(">+2</text>"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SitePlot {
    kind: SiteKind,
    boundary: usize,
    window: Range<usize>,
    highlights: Vec<Range<usize>>,
    panels: Vec<Panel>,
}

impl SitePlot {
    /// A plot with no panels yet. `boundary` is the arrays' index of the first base after the
    /// boundary: the G of a donor's GT, or the base after an acceptor's AG.
    pub fn new(kind: SiteKind, boundary: usize) -> Self {
        Self {
            kind,
            boundary,
            window: 0..usize::MAX,
            highlights: Vec::new(),
            panels: Vec::new(),
        }
    }

    /// Shows at most so many bases before and after the boundary, in every panel.
    pub fn flanks(mut self, before: usize, after: usize) -> Self {
        self.window = self.boundary.saturating_sub(before)..self.boundary.saturating_add(after);
        self
    }

    /// Shades these indices of the arrays.
    pub fn highlight(mut self, indices: Range<usize>) -> Self {
        self.highlights.push(indices);
        self
    }

    /// Leaves these indices out of the panel that was added last, and out of its scale.
    pub fn except(mut self, indices: Range<usize>) -> Self {
        if let Some(panel) = self.panels.last_mut() {
            panel
                .rows
                .iter_mut()
                .flat_map(|(_, values)| values.iter_mut().take(indices.end).skip(indices.start))
                .for_each(|value| *value = f32::NAN);
            panel.excepted = indices;
        }
        self
    }

    /// Adds a sequence logo of `[positions, 4]` heights, for A, C, G and T. Positive letters stack
    /// upwards from zero and negative ones downwards, each with the tallest outermost.
    pub fn logo(self, label: &str, heights: ArrayView2<f32>) -> Self {
        self.panel(Mark::Letters, label, by_base(&heights))
    }

    /// Adds a line for each base of `[positions, 4]` values, in the colours of the logos.
    pub fn bases(self, label: &str, values: ArrayView2<f32>) -> Self {
        self.panel(Mark::BaseLines, label, by_base(&values))
    }

    /// Adds a line for each named `[positions]` array or slice. An empty name stays out of the
    /// legend.
    pub fn lines<'a>(
        self,
        label: &str,
        series: impl IntoIterator<Item = (impl Display, impl AsArray<'a, f32>)>,
    ) -> Self {
        self.panel(Mark::Lines, label, series)
    }

    /// Adds a band of shades for each named `[positions]` array or slice, on one scale.
    pub fn heat_map<'a>(
        self,
        label: &str,
        rows: impl IntoIterator<Item = (impl Display, impl AsArray<'a, f32>)>,
    ) -> Self {
        self.panel(Mark::Shades, label, rows)
    }

    fn panel<'a>(
        mut self,
        mark: Mark,
        label: &str,
        rows: impl IntoIterator<Item = (impl Display, impl AsArray<'a, f32>)>,
    ) -> Self {
        let rows = rows
            .into_iter()
            .map(|(name, values)| (name.to_string(), values.into().to_vec()));
        self.panels.push(Panel {
            mark,
            label: label.to_owned(),
            rows: rows.collect(),
            excepted: 0..0,
        });
        self
    }

    /// Draws the panels in the order in which they were added.
    pub fn figure(&self, title: &str) -> Figure {
        let [before, after] = ruler::sides(self.kind);
        let caption =
            format!("−1 is the last base of the {before}, and +1 the first of the {after}.");
        Figure::wide(title, &caption, |canvas| self.draw(canvas))
    }

    /// Shares the window evenly among the fewest rows that keep the site's own motif in one piece.
    fn bases_per_row(&self, window: &Range<usize>, most: usize) -> usize {
        let fewest = window.len().div_ceil(most);
        let spares_motif = |&per_row: &usize| {
            let mut breaks = window.clone().step_by(per_row).skip(1);
            breaks.all(|index| index.abs_diff(self.boundary) >= MOTIF)
        };
        let mut choices = (fewest..fewest + 3).map(|rows| window.len().div_ceil(rows));
        choices.find(spares_motif).unwrap_or(most)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let longest = self.panels.iter().map(Panel::len).max().unwrap_or(0);
        let window = self.window.start..self.window.end.min(longest);
        if window.is_empty() {
            return canvas.note(super::NO_DATA);
        }
        let panels: Vec<_> = self
            .panels
            .iter()
            .map(|panel| panel.within(&window))
            .collect();
        let left = panels
            .iter()
            .map(|panel| panel.margin())
            .fold(0.0, f64::max);
        let right = canvas.right();
        let mut per_row = window.len();
        if panels.iter().any(|panel| panel.has_letters()) {
            let most = ((right - left) / NARROWEST_LETTER).max(1.0) as usize;
            per_row = self.bases_per_row(&window, most);
        }
        for start in window.clone().step_by(per_row) {
            let indices = start..window.end.min(start + per_row);
            let width = (right - left) * indices.len() as f64 / per_row as f64;
            let ruler = Ruler::new(self, indices, left, left + width);
            ruler.draw_sides(canvas);
            for (index, panel) in panels.iter().enumerate() {
                canvas.reserve(if index == 0 { 0.0 } else { 10.0 });
                panel.draw(canvas, &ruler);
            }
            ruler.draw_axis(canvas, start + per_row >= window.end);
        }
        panels.iter().for_each(|panel| panel.draw_key(canvas, left));
        canvas.note_left_out(panels.iter().map(|panel| panel.left_out).sum());
    }
}

fn by_base<'a>(values: &'a ArrayView2<f32>) -> impl Iterator<Item = (char, ArrayView1<'a, f32>)> {
    // Columns beyond the fourth are kept, for the panel to report.
    "ACGT".chars().cycle().zip(values.columns())
}
