//! The repository's own experiments.

use std::process::Command;

use crate::{assert_has, finish};

fn xtask(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(words.split(' '));
    command
}

#[test]
fn the_page_of_results_is_up_to_date() {
    finish(&mut xtask("results --check"), true);
}

#[test]
fn every_profile_gives_a_page() {
    let folder = tempfile::tempdir().unwrap();
    for profile in ["smoke", "cpu", "paper"] {
        let page = folder.path().join("page.md");
        finish(
            xtask(&format!("results --profile {profile} -o")).arg(&page),
            true,
        );
        assert_has(
            &std::fs::read_to_string(page).unwrap(),
            "### Table 7: across organisms",
        );
    }
}

/// A cell of each paper and ours, which between them run every kind of evaluation.
#[test]
fn a_part_of_the_smoke_profile_runs() {
    if std::env::var_os("SNURP_DATA").is_none() {
        return eprintln!("skipped: SNURP_DATA is not set");
    }
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| {
        let mut command = xtask(&format!(
            "{words} --profile smoke --work work --records records"
        ));
        finish(command.current_dir(&folder), true)
    };
    let cells = "{dranetsplicer-arabidopsis-acceptor,deep-splicer-human,deep-splicer-authors,bilstm-gru-cparvum,snurpnet-arabidopsis}";
    assert_has(
        &run(&format!("experiment all --only {cells}")).err,
        "cells: 5 run now",
    );
    run("results -o page.md");
    let page = std::fs::read_to_string(folder.path().join("page.md")).unwrap();
    assert_has(&page, "5 have run");
    assert_has(
        &page,
        "(records/smoke/dranetsplicer-arabidopsis-acceptor.1.d-pyrimidine-tract",
    );
}
