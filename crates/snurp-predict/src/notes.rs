//! Notes that more than one kind of input gets.

/// For a file, `what`, that calls one of the genome's contigs by another name.
pub(crate) fn alias(what: &str, theirs: &str, own: &str) -> String {
    format!(
        "contigs matched under another name, such as {theirs:?} in the {what} for {own:?} in the genome"
    )
}
