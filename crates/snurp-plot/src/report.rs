//! One HTML page that needs nothing else: no script, no font, no request of any kind.

use std::collections::HashSet;
use std::fmt::Display;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::Figure;
use crate::markup::Tag;

/// What a `data:` address cannot hold as it is.
const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'"').add(b'<').add(b'>');
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// A page of text, tables and figures, in the order in which they are added.
///
/// Small figures that follow each other share a row where the screen has room. Each has a
/// "Save as SVG" link that works offline.
///
/// ```
/// let mut report = snurp_plot::Report::new("<b>x&y</b>");
/// report.note("No site was called.").table(["Kind", "Calls"], [["donor", "0"]]);
/// assert!(report.html().contains("<h1>&lt;b&gt;x&amp;y&lt;/b&gt;</h1>"));
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    blocks: Vec<Block>,
    slugs: HashSet<String>,
}

#[derive(Clone, Debug)]
enum Block {
    Text(Tag),
    /// Figures that follow each other, each with its slug in this report.
    Figures(Vec<(String, Figure)>),
}

impl Report {
    /// A page with only its title.
    pub fn new(title: impl Display) -> Self {
        Self {
            title: title.to_string(),
            blocks: Vec::new(),
            slugs: HashSet::new(),
        }
    }

    /// Starts a section.
    pub fn section(&mut self, heading: impl Display) -> &mut Self {
        self.add(Tag::new("h2").text(heading))
    }

    /// Adds plain text.
    pub fn paragraph(&mut self, text: impl Display) -> &mut Self {
        self.add(Tag::new("p").text(text))
    }

    /// Adds text that stands out, for what a reader must not miss.
    pub fn note(&mut self, text: impl Display) -> &mut Self {
        self.add(Tag::new("p").set("class", "note").text(text))
    }

    /// Adds a table. Columns of numbers are aligned on the right.
    pub fn table(
        &mut self,
        header: impl IntoIterator<Item: Display>,
        rows: impl IntoIterator<Item: IntoIterator<Item: Display>>,
    ) -> &mut Self {
        let rows: Vec<_> = rows.into_iter().map(strings).collect();
        let header = strings(header);
        let numeric: Vec<_> = (0..header.len())
            .map(|column| holds_numbers(&rows, column))
            .collect();
        let row = |name, cells: &[String]| {
            Tag::new("tr").children(cells.iter().enumerate().map(|(column, text)| {
                let cell = Tag::new(name).text(text);
                match numeric.get(column) {
                    Some(true) => cell.set("class", "number"),
                    _ => cell,
                }
            }))
        };
        let table = Tag::new("table")
            .child(row("th", &header))
            .children(rows.iter().map(|cells| row("td", cells)));
        self.add(Tag::new("div").set("class", "table").child(table))
    }

    /// Adds a figure with its title and caption.
    pub fn figure(&mut self, figure: Figure) -> &mut Self {
        let stem = figure.slug();
        let (mut slug, mut copy) = (stem.clone(), 1);
        while !self.slugs.insert(slug.clone()) {
            copy += 1;
            slug = format!("{stem}-{copy}");
        }
        match self.blocks.last_mut() {
            Some(Block::Figures(figures)) => figures.push((slug, figure)),
            _ => self.blocks.push(Block::Figures(vec![(slug, figure)])),
        }
        self
    }

    /// The slug and SVG of each figure, for writing to files. A slug that repeats gains a number.
    pub fn figures(&self) -> impl Iterator<Item = (&str, String)> {
        let figures = self.blocks.iter().flat_map(|block| match block {
            Block::Figures(figures) => figures.as_slice(),
            Block::Text(_) => &[],
        });
        figures.map(|(slug, figure)| (slug.as_str(), figure.svg()))
    }

    /// The whole page.
    pub fn html(&self) -> String {
        let meta = |key, name, content| Tag::new("meta").set(key, name).set("content", content);
        let head = Tag::new("head").children([
            Tag::new("meta").set("charset", "utf-8"),
            meta("name", "viewport", "width=device-width, initial-scale=1"),
            meta("http-equiv", "Content-Security-Policy", POLICY),
            // Without an icon, a browser asks the page's server for one.
            Tag::new("link").set("rel", "icon").set("href", "data:,"),
            Tag::new("title").text(&self.title),
            Tag::new("style").verbatim(include_str!("report.css")),
        ]);
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Text(tag) => tag.clone(),
            Block::Figures(figures) => Tag::new("div")
                .set("class", "figures")
                .children(figures.iter().map(|(slug, figure)| captioned(slug, figure))),
        });
        let heading = Tag::new("h1").text(&self.title);
        let body = Tag::new("body").child(heading).children(blocks);
        let html = Tag::new("html").set("lang", "en").children([head, body]);
        format!("<!DOCTYPE html>\n{html}\n")
    }

    fn add(&mut self, tag: Tag) -> &mut Self {
        self.blocks.push(Block::Text(tag));
        self
    }
}

fn captioned(slug: &str, figure: &Figure) -> Tag {
    let svg = figure.svg();
    let data = utf8_percent_encode(&svg, RESERVED);
    let link = Tag::new("a")
        .set("download", format!("{slug}.svg"))
        .set("href", format!("data:image/svg+xml,{data}"))
        .text("Save as SVG");
    let caption = Tag::new("figcaption").children([
        Tag::new("b").text(figure.title()),
        Tag::new("span").text(figure.caption()),
        link,
    ]);
    Tag::new("figure").children(figure.layouts()).child(caption)
}

fn strings(cells: impl IntoIterator<Item: Display>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

/// Whether at least half of a column's cells are numbers; the others may be blanks or `n/a`.
fn holds_numbers(rows: &[Vec<String>], column: usize) -> bool {
    let cells = rows.iter().filter_map(|row| row.get(column));
    let numbers = cells.filter(|cell| cell.replace([',', '%'], "").parse::<f64>().is_ok());
    2 * numbers.count() >= rows.len().max(1)
}
