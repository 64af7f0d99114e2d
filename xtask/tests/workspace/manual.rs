//! The manual's links, and its commands for developers. snurp-cli's tests run the `snurp` ones.

use std::path::PathBuf;
use std::process::Command;

use crate::{files, root};

fn pages() -> Vec<(PathBuf, String)> {
    let readme = root().join("README.md");
    let mut pages = files(&root().join("docs"), "md");
    pages.push((readme.clone(), std::fs::read_to_string(readme).unwrap()));
    pages
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (page, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap().to_lowercase();
                let slug = |title: &str| {
                    title
                        .trim_start_matches(['#', ' '])
                        .replace(' ', "-")
                        .replace(
                            |letter: char| !letter.is_alphanumeric() && letter != '-',
                            "",
                        )
                };
                text.lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_heading()),
                "{}: {link}",
                page.display()
            );
        }
    }
}

#[test]
fn every_task_and_example_exists_with_its_flags() {
    let mut count = 0;
    for (_, text) in pages() {
        for line in text
            .split("```sh\n")
            .skip(1)
            .flat_map(|rest| rest.split("```").next().unwrap().lines())
        {
            let line = line.split(" #").next().unwrap();
            if let Some((_, task)) = line.split_once("cargo xtask ") {
                let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
                    .args(task.split_whitespace())
                    .arg("--help")
                    .output()
                    .unwrap();
                assert!(output.status.success(), "{line}");
                count += 1;
            } else if let Some((_, example)) = line.split_once("--example ") {
                assert!(
                    root()
                        .join("examples")
                        .join(example.split(' ').next().unwrap())
                        .with_extension("rs")
                        .exists(),
                    "{line}"
                );
            }
        }
    }
    assert!(count > 5);
}
