//! What crates.io asks of a crate.

use crate::{cargo, crates, root};

#[test]
fn every_crate_has_its_metadata_and_licences_and_fits_in_ten_megabytes() {
    for package in crates() {
        let name = package["name"].as_str().unwrap();
        for key in ["description", "license", "readme", "rust_version"] {
            assert!(package[key].is_string(), "{name} has no {key}");
        }
        let listed = cargo(&format!("package --list --allow-dirty --package {name}"));
        for file in ["LICENSE-APACHE", "LICENSE-MIT", "README.md"] {
            assert!(
                listed.lines().any(|line| line == file),
                "{name} has no {file}"
            );
        }
        let sizes = listed
            .lines()
            .filter_map(|file| root().join("crates").join(name).join(file).metadata().ok());
        assert!(
            sizes.map(|file| file.len()).sum::<u64>() < 10_000_000,
            "{name}"
        );
    }
}
