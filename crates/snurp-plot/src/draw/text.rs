//! The room that text needs, and numbers as text.

/// The size of all text in figures.
pub const SIZE: f64 = 12.0;

/// A generous estimate of a text's width, since the reader's machine chooses the font.
pub fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

fn advance(letter: char) -> f64 {
    SIZE * match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '|' | '\'' | ' ' | '\u{a0}' => 0.32,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' => 0.41,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' | '0'..='9' | '_' => 0.63,
        ' '..='~' | '−' => 0.8,
        _ => 1.25,
    }
}

/// Breaks text into lines no wider than `room`: between words, or inside one that is too long.
/// A no-break space holds two words together.
pub fn wrap(text: &str, room: f64) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in text.split_ascii_whitespace() {
        if !line.is_empty() {
            if width(&line) + advance(' ') + width(word) > room {
                lines.push(std::mem::take(&mut line));
            } else {
                line.push(' ');
            }
        }
        for letter in word.chars() {
            if !line.is_empty() && width(&line) + advance(letter) > room {
                lines.push(std::mem::take(&mut line));
            }
            line.push(letter);
        }
    }
    lines.push(line);
    lines
}

/// The width of the widest of some texts.
pub fn widest(texts: impl IntoIterator<Item: AsRef<str>>) -> f64 {
    let widths = texts.into_iter().map(|text| width(text.as_ref()));
    widths.fold(0.0, f64::max)
}

/// `−1,234.50`.
pub fn number(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let whole = text.find('.').unwrap_or(text.len());
    for place in (1..whole).rev().skip(2).step_by(3) {
        text.insert(place, ',');
    }
    if value < 0.0 {
        text.insert(0, '−');
    }
    text
}

/// `1 call`, `1,200 calls`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", number(count as f64, 0))
}
