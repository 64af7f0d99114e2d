//! Reads a figure back as a reader would: by its labels.

use snurp_plot::Figure;

pub const BLUE: &str = "#0072b2";
pub const VERMILION: &str = "#d55e00";

/// A figure's SVG, which is well formed and holds no undefined number.
pub struct Drawing(pub String);

impl Drawing {
    pub fn of(figure: &Figure) -> Self {
        let svg = figure.svg();
        roxmltree::Document::parse(&svg).unwrap();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        Self(svg)
    }

    pub fn select<T>(&self, read: impl Fn(roxmltree::Node) -> Option<T>) -> Vec<T> {
        let document = roxmltree::Document::parse(&self.0).unwrap();
        document.descendants().filter_map(read).collect()
    }

    pub fn texts(&self) -> Vec<String> {
        self.select(|node| {
            node.text()
                .filter(|_| node.has_tag_name("text"))
                .map(String::from)
        })
    }

    #[track_caller]
    pub fn says(&self, words: &str) {
        let text = self.texts().join(" ");
        assert!(text.contains(words), "{words:?} is not in {text:?}");
    }

    fn label(&self, text: &str, anchor: &str, attribute: &str) -> f64 {
        self.select(|node| {
            let found = node.text() == Some(text) && node.attribute("text-anchor") == Some(anchor);
            node.attribute(attribute).filter(|_| found)?.parse().ok()
        })[0]
    }

    /// Where a label of a horizontal axis lies.
    pub fn x(&self, label: &str) -> f64 {
        self.label(label, "middle", "x")
    }

    /// Where a tick of the first vertical axis lies: 4.2 pixels above its label's baseline.
    pub fn y(&self, label: &str) -> f64 {
        self.label(label, "end", "y") - 4.2
    }

    /// The corners, as x, y, x, y..., of each shape whose attribute has this value.
    pub fn shapes(&self, attribute: &str, value: &str) -> Vec<Vec<f64>> {
        let paths = self.select(|node| {
            let found = node.attribute(attribute) == Some(value);
            node.attribute("d").filter(|_| found).map(String::from)
        });
        paths.concat().split('M').skip(1).map(numbers).collect()
    }
}

pub fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '-');
    words.filter_map(|word| word.parse().ok()).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64]) {
    let close = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 0.03);
    assert!(
        close && found.len() == expected.len(),
        "{found:?} != {expected:?}"
    );
}
