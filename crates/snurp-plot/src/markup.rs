//! Elements of SVG and HTML. All text enters a document here, and so all of it is escaped.

use std::fmt::{self, Display};

use svg::Node;
use svg::node::{Blob, Text, element::Element};

/// An element with its attributes and content.
#[derive(Clone, Debug)]
pub(crate) struct Tag(Element);

impl Tag {
    pub fn new(name: &'static str) -> Self {
        Self(Element::new(name))
    }

    pub fn set(mut self, attribute: &'static str, value: impl Display) -> Self {
        self.0.assign(attribute, printable(value));
        self
    }

    /// Appends text. Even empty text earns the element its end tag, which HTML needs.
    pub fn text(mut self, text: impl Display) -> Self {
        self.0.append(Text::new(printable(text)));
        self
    }

    /// Appends a constant as it is.
    pub fn verbatim(mut self, source: &'static str) -> Self {
        self.0.append(Blob::new(source));
        self
    }

    pub fn child(mut self, child: Self) -> Self {
        self.0.append(child.0);
        self
    }

    pub fn children(self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(self, Self::child)
    }
}

impl Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Replaces the characters that XML cannot hold even when escaped.
fn printable(text: impl Display) -> String {
    let forbidden = |c: char| match c {
        '\t' | '\n' | '\r' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    text.to_string().replace(forbidden, "\u{fffd}")
}
