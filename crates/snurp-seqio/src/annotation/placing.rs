//! Matching an annotation's contigs with a genome's.

use std::collections::{BTreeMap, BTreeSet};

use super::Transcript;
use crate::Result;
use crate::genome::names::{alias_note, nothing_matches};
use crate::text::wording::{counted, some_names};

/// The number of each transcript's contig, if the genome has it, and notes on aliases and on those
/// that it lacks. `find` gives a contig's number and its name in the genome, which has `own_names`.
pub(super) fn place<'a>(
    transcripts: &[Transcript],
    find: impl Fn(&str) -> Option<(usize, &'a str)>,
    own_names: impl ExactSizeIterator<Item = &'a str>,
) -> Result<(Vec<Option<usize>>, Vec<String>)> {
    let names: BTreeSet<&str> = transcripts
        .iter()
        .map(|transcript| &*transcript.contig)
        .collect();
    let (mut found, mut absent, mut alias) = (BTreeMap::new(), Vec::new(), None);
    for &name in &names {
        match find(name) {
            // An annotation that has both `chr1` and `1` means two contigs.
            Some((number, own)) if own == name || !names.contains(own) => {
                found.insert(name, number);
                alias =
                    alias.or_else(|| (own != name).then(|| alias_note("annotation", name, own)));
            }
            _ => absent.push(name),
        }
    }
    let absent = some_names(absent.iter().copied(), absent.len());
    if found.is_empty() {
        let count = own_names.len();
        return Err(nothing_matches(
            "annotation",
            &absent,
            &some_names(own_names, count),
        ));
    }
    let numbers: Vec<_> = transcripts
        .iter()
        .map(|transcript| found.get(&*transcript.contig).copied())
        .collect();
    let mut notes = Vec::from_iter(alias);
    let homeless = numbers.iter().filter(|number| number.is_none()).count();
    if homeless > 0 {
        notes.push(format!(
            "{} skipped on contigs that the genome lacks: {absent}",
            counted(homeless, "transcript")
        ));
    }
    Ok((numbers, notes))
}
