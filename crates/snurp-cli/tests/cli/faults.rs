//! Kills, full disks, closed pipes and outputs in the wrong place.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::world::{COMMANDS, FILES, readers};
use crate::{EXCERPT, Folder};

/// The command must fail with `words`, and change no file.
#[track_caller]
fn harms_nothing(folder: &Folder, mut command: Command, words: &str) {
    let (before, output) = (folder.contents(), command.output().unwrap());
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        matches!(output.status.code(), Some(1 | 2)) && message.contains(words),
        "{command:?}: {message}"
    );
    assert!(folder.contents() == before, "{command:?}");
}

#[test]
fn a_full_disk_leaves_nothing_and_spares_the_earlier_result() {
    let folder = Folder::world();
    for (number, command) in COMMANDS.into_iter().enumerate() {
        let full = || {
            let mut shell = Command::new("sh");
            let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {command} -o {number}");
            shell
                .current_dir(folder.path(""))
                .args(["-c", &script, env!("CARGO_BIN_EXE_snurp")]);
            shell
        };
        harms_nothing(&folder, full(), &format!("error: {number}: "));
        folder.out(&format!("{command} -o {number}"));
        harms_nothing(&folder, full(), &format!("error: {number}: "));
    }
}

#[test]
fn an_unwritable_path_is_refused() {
    let folder = Folder::world();
    for command in COMMANDS {
        harms_nothing(
            &folder,
            folder.command(&format!("{command} -o others/result")),
            "others/result",
        );
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let folder = Folder::world();
    for file in FILES {
        for command in readers(file) {
            let words = if command.starts_with("dataset") {
                "not just a data set"
            } else {
                "overwrite an input"
            };
            harms_nothing(
                &folder,
                folder.command(&format!("{command} -o ./{file}")),
                words,
            );
        }
    }
    folder.index();
    folder.out("dataset -g genome -a genes --protocol bilstm-gru -o set");
    for command in [
        "scan genome.fa -o genome.fa.fai",
        "evaluate -g genome -a genes --report genes",
        "evaluate --dataset set -m bilstm-gru-cparvum -o set/test.fa",
        "explain --dataset set -m bilstm-gru-cparvum -o set/manifest.json",
        "train --dataset set --steps 1 -o set/train.fa",
        "dataset --windows donor=windows --windows other=set/train.fa -o set",
    ] {
        harms_nothing(&folder, folder.command(command), "overwrite an input");
    }
    for command in [
        "evaluate -g genome -a genes -o a --report ./a",
        "explain genome -o a.npz --report a.sequences.npz",
    ] {
        harms_nothing(&folder, folder.command(command), "the same file");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::world();
    let writers = COMMANDS
        .iter()
        .filter(|command| !command.starts_with("dataset"))
        .map(|command| format!("{command} -o -"));
    for command in writers.chain(["models", "completions bash"].map(String::from)) {
        let (_, closed) = std::io::pipe().unwrap();
        let output = folder
            .command(&format!("{command} --quiet"))
            .stdout(closed)
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{command}: {output:?}"
        );
    }
}

#[test]
fn a_kill_leaves_nothing_and_spares_the_earlier_result() {
    let folder = Folder::new();
    folder.write("sites.bed", "earlier");
    let (before, genome) = (folder.contents(), folder.text("genome.fa.gz"));
    let mut scan = folder
        .command("scan - --min-prob 0 --threads 1 -o sites.bed")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // More than it reads ahead, so it has written some calls.
    for copy in 0..12 {
        let contig = genome.replacen('>', &format!(">{copy}"), 1);
        scan.stdin
            .as_ref()
            .unwrap()
            .write_all(contig.as_bytes())
            .unwrap();
    }
    scan.kill().unwrap();
    scan.wait().unwrap();
    assert!(folder.contents() == before);
}

#[test]
fn ctrl_c_leaves_a_checkpoint_and_says_how_to_resume() {
    let folder = Folder::new();
    for opening in ["starts afresh", "resuming after step"] {
        let mut train = folder
            .command(&format!(
                "train {EXCERPT} --steps 1000000 --resume -o model"
            ))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut notes = BufReader::new(train.stderr.take().unwrap())
            .lines()
            .map(Result::unwrap);
        assert!(notes.any(|note| note.contains(opening)));
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -INT {}", train.id())])
                .status()
                .unwrap()
                .success()
        );
        let last = notes.last().unwrap();
        assert!(
            last.ends_with("run again with --resume to go on from model.checkpoint"),
            "{last}"
        );
        assert_eq!(train.wait().unwrap().code(), Some(130));
        assert!(folder.path("model.checkpoint").is_file() && !folder.path("model").exists());
    }
}
