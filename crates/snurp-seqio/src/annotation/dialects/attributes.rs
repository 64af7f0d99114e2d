//! The ninth column of GFF3 (`key=value`), GTF and GFF2 (`key "value"`), and GFF1 (a bare name).

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::{Error, Result};

/// GTF and GFF2 keys that can name a feature's transcript, best first.
const GROUP_KEYS: [&str; 7] = [
    "transcript_id",
    "Transcript",
    "mRNA",
    "name",
    "transcriptId",
    "gene_id",
    "Sequence",
];

/// The few attributes that tie features into transcripts.
#[derive(Debug, Default)]
pub(super) struct Attributes<'a> {
    id: Option<&'a str>,
    parents: Option<&'a str>,
    gene_id: Option<&'a str>,
    /// The best of [`GROUP_KEYS`] seen, with its rank.
    group: Option<(usize, &'a str)>,
}

impl<'a> Attributes<'a> {
    pub(super) fn parse(column: &'a str) -> Result<Self> {
        let mut found = Self::default();
        let mut rest = column.trim();
        if rest != "." && !rest.is_empty() && !rest.contains(ends_key) {
            found.group = Some((0, rest));
        }
        while let Some(end) = {
            rest = rest.trim_start_matches(ends_key);
            rest.find(ends_key).filter(|_| !rest.starts_with('#'))
        } {
            let (key, after) = rest.split_at(end);
            let value;
            (value, rest) = split_value(after.trim_start())?;
            found.take(key, value);
        }
        Ok(found)
    }

    fn take(&mut self, key: &str, value: &'a str) {
        if value.is_empty() {
            return;
        }
        if key.eq_ignore_ascii_case("ID") {
            self.id = Some(value);
        } else if key.eq_ignore_ascii_case("Parent") {
            self.parents = Some(value);
        } else if key == "gene_id" {
            self.gene_id = Some(value);
        }
        if let Some(rank) = GROUP_KEYS.iter().position(|&known| known == key)
            && self.group.is_none_or(|(best, _)| rank < best)
        {
            self.group = Some((rank, value));
        }
    }

    /// GFF3's `ID`.
    pub(super) fn id(&self) -> Option<Cow<'a, str>> {
        self.id.map(unescape)
    }

    /// GFF3's `Parent`s.
    pub(super) fn parents(&self) -> impl Iterator<Item = Cow<'a, str>> {
        let names = self.parents.into_iter().flat_map(|list| list.split(','));
        names
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(unescape)
    }

    /// The transcript that a GTF or GFF2 feature belongs to.
    pub(super) fn group(&self) -> Option<&'a str> {
        self.group.map(|(_, name)| name)
    }

    /// GTF's `gene_id`.
    pub(super) fn gene_id(&self) -> Option<&'a str> {
        self.gene_id
    }
}

fn ends_key(letter: char) -> bool {
    matches!(letter, '=' | ';') || letter.is_whitespace()
}

/// Splits what follows a key into its value and the later attributes.
fn split_value(text: &str) -> Result<(&str, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"').ok_or_else(|| {
            Error::new("a quote in column 9 is never closed; is the file cut off?")
        });
    }
    let (value, rest) = text.split_once(';').unwrap_or((text, ""));
    Ok((
        value
            .strip_prefix('=')
            .unwrap_or(value)
            .trim()
            .trim_matches('"'),
        rest,
    ))
}

fn unescape(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}
