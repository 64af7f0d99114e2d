//! The architectures, their files, and weights from elsewhere.

mod architectures;
mod edits;
mod file;
#[cfg(feature = "foreign")]
mod keras;
mod prototype;
#[cfg(feature = "foreign")]
mod pytorch;

use std::path::PathBuf;

use snurp_models::{Architecture, Card};

/// A path in the folder of real data; `None`, with a word, where there is no such folder.
fn data(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("SNURP_DATA");
    if folder.is_none() {
        eprintln!("skipped: SNURP_DATA is not set");
    }
    Some(PathBuf::from(folder?).join(path))
}

fn published(name: &str) -> Card {
    Card::published(Architecture::named(name).unwrap())
}

fn excerpt() -> snurp_seqio::Sequence {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../examples/data/arabidopsis.fa.gz"
    );
    snurp_seqio::FastaReader::open(path.as_ref())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .sequence
}

fn probability(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
