//! The command, as a user runs it.

mod bad_input;
#[cfg(unix)]
#[expect(
    dead_code,
    reason = "shared with snurp-plot, whose tests use all of it"
)]
#[path = "../../../snurp-plot/tests/support/browser.rs"]
mod browser;
#[cfg(unix)]
mod explain;
#[cfg(unix)]
mod faults;
mod genomes;
mod limits;
mod manual;
mod ordinary;
mod shards;
mod stored;
mod usage;
mod variants;
mod windows;
mod world;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A folder to work in, with the bundled excerpt as `genome.fa.gz` and `genes.gff3.gz`.
struct Folder(tempfile::TempDir);

const EXCERPT: &str = "--genome genome.fa.gz --annotation genes.gff3.gz";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (from, to) in [
            ("arabidopsis.fa.gz", "genome.fa.gz"),
            ("arabidopsis.gff3.gz", "genes.gff3.gz"),
        ] {
            std::fs::copy(root().join("examples/data").join(from), folder.path(to)).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Writes the excerpt as `genome.fa`, on one line and with an index.
    fn index(&self) {
        let bases: String = self.text("genome.fa.gz").lines().skip(1).collect();
        self.write("genome.fa", format!(">Chr1_excerpt\n{bases}\n"));
        self.write(
            "genome.fa.fai",
            format!(
                "Chr1_excerpt\t{0}\t14\t{0}\t{1}\n",
                bases.len(),
                bases.len() + 1
            ),
        );
    }

    /// A file's text, decompressed.
    fn text(&self, name: &str) -> String {
        std::io::read_to_string(snurp::seqio::open(&self.path(name)).unwrap()).unwrap()
    }

    /// Every file and folder, with its bytes.
    fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut contents, mut folders) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                folders.extend(path.is_dir().then(|| path.clone()));
                contents.insert(path.clone(), std::fs::read(path).unwrap_or_default());
            }
        }
        contents
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_snurp"));
        command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str, input: &str) -> Output {
        assert_cmd::Command::from_std(self.command(arguments))
            .write_stdin(input)
            .output()
            .unwrap()
    }

    /// The standard output and the standard error of a command that must succeed.
    #[track_caller]
    fn both(&self, arguments: &str) -> [String; 2] {
        let output = self.run(arguments, "");
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{arguments}: {}", texts[1]);
        texts
    }

    #[track_caller]
    fn out(&self, arguments: &str) -> String {
        let [out, _] = self.both(arguments);
        out
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.out(&format!("{arguments} --json"))).unwrap()
    }

    /// The command must fail for its data, with one line that has each of `words`, and leave no file behind.
    #[track_caller]
    fn refuses(&self, arguments: &str, words: &[&str]) {
        self.fails(1, arguments, words);
    }

    /// The same, with another exit status.
    #[track_caller]
    fn fails(&self, status: i32, arguments: &str, words: &[&str]) {
        let files = || std::fs::read_dir(self.0.path()).unwrap().count();
        let (before, output) = (
            files(),
            self.run(&format!("{arguments} --quiet -o result"), ""),
        );
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(status) && message.lines().count() == 1,
            "{arguments}: {message}"
        );
        assert!(
            words.iter().all(|word| message.contains(word)),
            "{arguments}: {message}"
        );
        assert_eq!(files(), before, "{arguments}");
    }
}
