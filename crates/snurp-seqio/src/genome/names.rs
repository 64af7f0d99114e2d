//! Matching contig names between files.

use std::collections::HashMap;

use crate::{Error, text::wording::quoted};

/// Finds a name exactly or, failing that, under another convention: `chr1`, `Chr1` and `1` are one
/// contig, and so are `chrM` and `MT`.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameIndex {
    exact: HashMap<Box<str>, usize>,
    /// By [`stem`], for names that differ from it. `None` where several share one.
    aliases: HashMap<Box<str>, Option<usize>>,
}

fn stem(name: &str) -> &str {
    let bare = match name.split_at_checked(3) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case("chr") && !rest.is_empty() => rest,
        _ => name,
    };
    if bare == "M" || bare.eq_ignore_ascii_case("MT") {
        "MT"
    } else {
        bare
    }
}

impl NameIndex {
    /// Numbers `names` in order. Of two equal names the first is found.
    pub(crate) fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        for (place, name) in names.into_iter().enumerate() {
            index.exact.entry(name.into()).or_insert(place);
            if stem(name) != name {
                let alias = index.aliases.entry(stem(name).into());
                alias
                    .and_modify(|found| *found = None)
                    .or_insert(Some(place));
            }
        }
        index
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let exact = self.exact.get(name).or_else(|| self.exact.get(stem(name)));
        exact.copied().or_else(|| *self.aliases.get(stem(name))?)
    }
}

/// The error for a file, `what`, that shares no contig with the genome. Both lists are ready to print.
pub(crate) fn nothing_matches(what: &str, its_names: &str, genome_names: &str) -> Error {
    Error::new(format!(
        "no contig matches: the {what} names {its_names} but the genome has {genome_names}; \
         use files of one assembly, or rename the contigs"
    ))
}

/// The note for a file, `what`, that calls one of the genome's contigs by another name.
pub fn alias_note(what: &str, theirs: &str, own: &str) -> String {
    format!(
        "contigs matched under another name, such as {} in the {what} for {} in the genome",
        quoted(theirs),
        quoted(own),
    )
}
