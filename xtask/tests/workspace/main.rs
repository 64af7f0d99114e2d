//! Rules that hold for the workspace as a whole.

mod boundaries;
mod manual;
mod packages;

use std::path::{Path, PathBuf};
use std::process::Command;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .current_dir(root())
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The manifests of the crates that are published.
fn crates() -> Vec<serde_json::Value> {
    let metadata: serde_json::Value =
        serde_json::from_str(&cargo("metadata --no-deps --format-version 1")).unwrap();
    metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|package| package["publish"].is_null())
        .cloned()
        .collect()
}

/// Each file with this ending in a folder or below it, with its text.
fn files(folder: &Path, ending: &str) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| match path.extension() {
            _ if path.is_dir() => files(&path, ending),
            Some(own) if own == ending => {
                vec![(path.clone(), std::fs::read_to_string(path).unwrap())]
            }
            _ => Vec::new(),
        })
        .collect()
}
