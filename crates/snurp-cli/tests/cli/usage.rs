//! Help, exit statuses, and what goes to standard error.

use std::process::Command;

use crate::world::COMMANDS;
use crate::{EXCERPT, Folder};

#[test]
fn a_wrong_command_line_exits_with_2_and_names_the_remedy() {
    let folder = Folder::new();
    for (command, remedy) in [
        ("sacn genome.fa.gz", "'scan'"),
        ("scan genome.fa.gz --min-porb 0.5", "'--min-prob'"),
        ("scan genome.fa.gz --format bigwgi", "'bigwig'"),
        ("scan genome.fa.gz --format bigwig", "four files"),
        (
            "scan genome.fa.gz --model dranetsplicer",
            "snurp train --arch dranetsplicer",
        ),
        ("scan - --regions -", "only one input"),
        (
            "exons genome.fa.gz --min-intron 500 --max-intron 100",
            "widen",
        ),
        ("explain genome.fa.gz --method gradcan", "'gradcam'"),
        ("variants a.vcf -R genome.fa.gz --mask", "--annotation"),
        ("train EXCERPT --arch dranetspliser -o a", "'dranetsplicer'"),
        ("train EXCERPT --steps 0 -o a", "above zero"),
        ("train EXCERPT -g genome.fa.gz -o a", "one for each genome"),
        (
            "dataset EXCERPT --protocol dranetsplicer -o a",
            "--kind donor",
        ),
        (
            "dataset EXCERPT --protocol bilstm-gru --flank 200 -o a",
            "deep-splicer",
        ),
        (
            "dataset EXCERPT --protocol bilstm-gru --split 80/30/10 -o a",
            "add up to 100",
        ),
    ] {
        let output = folder.run(&command.replace("EXCERPT", EXCERPT), "");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains(remedy),
            "{command}: {message}"
        );
    }
}

#[test]
fn quiet_leaves_only_results() {
    let folder = Folder::world();
    for (number, command) in COMMANDS.into_iter().enumerate() {
        assert_eq!(
            folder.both(&format!("{command} --quiet -o {number}")),
            ["", ""],
            "{command}"
        );
    }
}

#[test]
fn a_bar_with_rate_and_time_left_shows_only_on_a_terminal() {
    let folder = Folder::world();
    for command in [
        "scan genome",
        "exons genome",
        "evaluate -g genome -a genes",
        "explain genome --top 1 --flank 3",
        "variants changes -R genome",
        "classify windows -m bilstm-gru-cparvum",
        "train -g genome -a genes --steps 2",
    ] {
        assert!(
            !folder.both(&format!("{command} -o result"))[1].contains("left"),
            "{command}"
        );
        let line = format!("\"$SNURP\" {command} -o result");
        let mut script = Command::new("script");
        script
            .current_dir(folder.path(""))
            .envs([("SNURP", env!("CARGO_BIN_EXE_snurp")), ("TERM", "xterm")]);
        let Some(output) = script
            .args(["-qec", &line, "/dev/null"])
            .output()
            .ok()
            .filter(|_| cfg!(target_os = "linux"))
        else {
            return eprintln!("skipped: util-linux's script is not installed");
        };
        let screen = String::from_utf8_lossy(&output.stdout);
        assert!(
            ["%", "/s, ", " left"]
                .iter()
                .all(|part| screen.contains(part)),
            "{command}: {screen}"
        );
    }
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = folder.out(&format!("completions {shell}"));
        assert!(
            script.contains("min-prob") && script.contains("bedgraph"),
            "{shell}"
        );
    }
    folder.out("man pages");
    assert!(folder.text("pages/snurp.1").contains("snurp\\-variants(1)"));
    assert!(
        folder
            .text("pages/snurp-scan.1")
            .contains("\\-\\-min\\-prob")
    );
}
