//! Pieces of messages.

/// A user's text in quotes, escaped and cut short so that a message stays on one line.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// How many names a message shows.
pub(crate) const NAMES_SHOWN: usize = 3;

/// The first few of `total` names.
pub(crate) fn some_names<'a>(names: impl IntoIterator<Item = &'a str>, total: usize) -> String {
    let shown: Vec<_> = names.into_iter().take(NAMES_SHOWN).map(quoted).collect();
    match (shown.join(", "), total.saturating_sub(shown.len())) {
        (_, 0) if shown.is_empty() => "no contigs".to_owned(),
        (shown, 0) => shown,
        (shown, more) => format!("{shown} and {} more", thousands(more)),
    }
}

/// `1 intron`, `41,203 introns`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(count))
}

/// `41,203`.
pub(crate) fn thousands(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        high => format!("{},{:03}", thousands(high), count % 1000),
    }
}

/// What a file that opens with `line` is, for telling a user who gave the wrong one.
pub(crate) fn kind_of_file(line: &str) -> Option<&'static str> {
    let columns: Vec<_> = line.splitn(9, '\t').collect();
    let numbers_at = |first: usize| {
        let pair = columns.get(first..first + 2);
        pair.is_some_and(|pair| pair.iter().all(|text| text.parse::<u64>().is_ok()))
    };
    let openings = [
        (">", "FASTA"),
        ("@HD\t", "SAM"),
        ("@SQ\t", "SAM"),
        ("@", "FASTQ"),
        ("LOCUS ", "GenBank"),
        ("ID   ", "EMBL"),
        ("##fileformat=VCF", "VCF"),
        ("##gff", "GFF or GTF"),
        ("#gtf", "GFF or GTF"),
        ("#!genome", "GFF or GTF"),
        ("<", "HTML or XML"),
        ("PK\x03\x04", "a zip archive"),
        ("version https://git-lfs", "a Git LFS pointer"),
    ];
    if let Some((_, kind)) = openings.iter().find(|(text, _)| line.starts_with(text)) {
        Some(kind)
    } else if line.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        Some("binary data")
    } else if numbers_at(1) {
        Some("BED")
    } else if numbers_at(3) && columns.len() >= 8 {
        Some("GFF or GTF")
    } else {
        None
    }
}

/// Says that a file which opens with `line` is not what is `wanted`, if it is something else we know.
pub(crate) fn wrong_kind(line: &str, wanted: &str) -> Option<String> {
    kind_of_file(line).map(|kind| format!("this looks like {kind}, but {wanted} is needed"))
}
