//! The architectures, their files, and weights from elsewhere.

mod architectures;
mod file;
#[cfg(feature = "foreign")]
mod keras;
mod prototype;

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
