//! The table of crates in docs/architecture.md is enforced.

use crate::{cargo, crates, files, root};

/// What a crate must not know, in the table's words: the crates that it may not depend on, even
/// through others, and the words that its code may not hold.
const IGNORANCE: [(&str, &[&str], &[&str]); 11] = [
    ("burn", &["burn"], &[]),
    ("models", &["snurp-models"], &["Architecture"]),
    (
        "files",
        &["snurp-seqio", "tempfile"],
        &["fs::", "std::io", "Path"],
    ),
    (
        "DNA",
        &["snurp-seqio"],
        &["donor", "Donor", "cceptor", "ntron", "ACGT"],
    ),
    ("training", &["snurp-train", "snurp-datasets"], &["Learner"]),
    (
        "genomes",
        &[],
        &["Genome", "Contig", "Annotation", "FastaReader"],
    ),
    (
        "any one architecture",
        &[],
        &[
            "Architecture::",
            "::snurpnet",
            "::spliceai",
            "::dranetsplicer",
            "::deep_splicer",
            "::recurrent",
            "::resnet",
        ],
    ),
    ("the command line", &["clap", "indicatif", "ctrlc"], &[]),
    ("drawing", &["snurp-plot", "svg"], &[]),
    (
        "anything but bytes and names",
        &["snurp-models", "snurp-seqio"],
        &["fn ", "use "],
    ),
    ("", &[], &[]),
];

/// Libraries never print, exit, read the environment or make a thread pool.
const QUIET: [&str; 6] = [
    "print!",
    "println!",
    "dbg!",
    "process::",
    "env::",
    "ThreadPoolBuilder",
];

/// Each crate in order, with what it must not know.
fn table() -> Vec<(String, String)> {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .filter(|line| line.starts_with("| `snurp"))
        .map(|line| Vec::from_iter(line.split('|').map(str::trim)));
    rows.map(|cells| (cells[1].trim_matches('`').into(), cells[3].into()))
        .collect()
}

/// Every crate that building this one builds, itself included.
fn tree(flags: &str) -> Vec<String> {
    let lines = cargo(&format!(
        "tree --edges normal --prefix none --package {flags}"
    ));
    lines
        .lines()
        .filter_map(|line| line.split(' ').next())
        .map(String::from)
        .collect()
}

#[track_caller]
fn assert_lacks(name: &str, words: &[&str]) {
    for (path, text) in files(&root().join("crates").join(name).join("src"), "rs") {
        let code = text
            .split("#[cfg(test)]")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        for line in code {
            assert!(
                !words.iter().any(|word| line.contains(word)),
                "{}: {line}",
                path.display()
            );
        }
    }
}

#[test]
fn a_crate_depends_only_on_those_above_it() {
    let (order, crates) = (table(), crates());
    assert_eq!(order.len(), crates.len());
    let place = |name: &serde_json::Value| order.iter().position(|row| row.0 == *name);
    for package in &crates {
        for dependency in package["dependencies"].as_array().unwrap() {
            assert!(
                place(&dependency["name"]) < place(&package["name"]),
                "{} depends on {}",
                package["name"],
                dependency["name"]
            );
        }
    }
}

#[test]
fn no_crate_knows_what_it_must_not() {
    for (name, subjects) in table() {
        for subject in subjects.split(", ") {
            let (_, crates, words) = IGNORANCE
                .iter()
                .find(|rule| rule.0 == subject)
                .expect(subject);
            let built = if crates.is_empty() {
                Vec::new()
            } else {
                tree(&name)
            };
            assert!(
                !built.iter().any(|built| crates.contains(&built.as_str())),
                "{name} knows {subject}"
            );
            assert_lacks(&name, words);
        }
    }
}

#[test]
fn libraries_are_quiet_and_only_kernels_are_unsafe() {
    for (name, _) in table() {
        if name != "snurp-cli" {
            assert_lacks(&name, &QUIET);
        }
        if name != "snurp-kernels" {
            assert_lacks(
                &name,
                &["unsafe_code", "unsafe {", "unsafe fn", "unsafe impl"],
            );
        }
    }
}

#[test]
fn embedders_get_no_training_plotting_command_line_or_gpu_code_by_default() {
    let built = tree("snurp");
    assert!(built.iter().any(|name| name == "snurp-predict"));
    for name in [
        "snurp-train",
        "snurp-datasets",
        "snurp-interpret",
        "snurp-plot",
        "snurp-zoo",
        "burn-autodiff",
        "burn-cuda",
        "burn-wgpu",
        "clap",
        "indicatif",
        "svg",
        "tokio",
        "hdf5-reader",
        "mimalloc",
    ] {
        assert!(!built.iter().any(|built| built == name), "{name}");
    }
}
