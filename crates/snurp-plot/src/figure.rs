//! A finished drawing with its title and caption.

use crate::draw::{Canvas, NARROW, WIDE};
use crate::markup::Tag;

const LONGEST_SLUG: usize = 60;

/// A drawing, with the title and caption that belong beside it.
///
/// As in a paper, neither is painted into the drawing. The SVG has no ids, styles or links, so any
/// number of figures can share a page.
///
/// ```
/// let figure = snurp_plot::training_curves("Step", "Loss", [("training", [(1.0, 0.7)])]);
/// assert_eq!(figure.with_title("../Loss: run <2>").slug(), "loss-run-2");
/// ```
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    caption: String,
    drawing: Canvas,
    /// The same figure laid out for a phone, if the drawing is too wide to shrink to one.
    narrow: Option<Canvas>,
}

impl Figure {
    /// A figure with one layout for all screens.
    pub(crate) fn new(title: &str, caption: &str, drawing: Canvas) -> Self {
        Self {
            title: title.to_owned(),
            caption: caption.to_owned(),
            drawing,
            narrow: None,
        }
    }

    /// A figure that is drawn twice: as wide as a page, and as wide as a phone.
    pub(crate) fn wide(title: &str, caption: &str, draw: impl Fn(&mut Canvas)) -> Self {
        Self {
            narrow: Some(Canvas::drawn(NARROW, &draw)),
            ..Self::new(title, caption, Canvas::drawn(WIDE, &draw))
        }
    }

    /// Replaces the title, and with it the slug.
    #[must_use]
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Replaces the caption.
    #[must_use]
    pub fn with_caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = caption.into();
        self
    }

    /// What the figure shows, in a few words.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// How to read it.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// The title as a file's stem: 1 to 60 lower-case ASCII letters, digits and hyphens.
    pub fn slug(&self) -> String {
        let words = self.title.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let mut slug = words.join("-").to_ascii_lowercase();
        slug.truncate(LONGEST_SLUG);
        match slug.trim_end_matches('-') {
            "" => "figure".to_owned(),
            slug => slug.to_owned(),
        }
    }

    /// A standalone SVG document, which is also valid inside HTML.
    pub fn svg(&self) -> String {
        format!("{}\n", self.drawing.svg(&self.title, &self.caption))
    }

    /// Every layout as an element, with the class by which a report's style sheet picks one.
    pub(crate) fn layouts(&self) -> Vec<Tag> {
        let svg = |canvas: &Canvas| canvas.svg(&self.title, &self.caption);
        match &self.narrow {
            None => vec![svg(&self.drawing)],
            Some(narrow) => vec![
                svg(&self.drawing).set("class", "wide"),
                svg(narrow).set("class", "narrow"),
            ],
        }
    }
}
