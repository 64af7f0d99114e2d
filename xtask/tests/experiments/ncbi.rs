use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use md5::{Digest, Md5};

use crate::{Lab, assert_has, excerpt};

const PARENT: &str = "/genomes/all/GCF/000/000/001/";
const NAME: &str = "GCF_000000001.2_Plant";
const CACHED: &str = "work/assemblies/GCF_000000001.2/genomic.fna.gz";

#[derive(Default)]
struct State {
    /// No file is sent beyond this byte.
    cut_at: Option<usize>,
    ignores_ranges: bool,
    is_damaged: bool,
    /// The first byte that each request for the sequence asked for.
    starts: Vec<usize>,
    requests: usize,
}

impl State {
    fn reply(&mut self, path: &str, start: usize) -> Vec<u8> {
        self.requests += 1;
        let files = [("fna.gz", "fa.gz"), ("gff.gz", "gff3.gz")].map(|(ending, own)| {
            (
                format!("{NAME}_genomic.{ending}"),
                fs::read(excerpt(own)).unwrap(),
            )
        });
        let head = |status, length: usize| {
            format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")
                .into_bytes()
        };
        let text = match path.strip_prefix(PARENT) {
            Some("") => {
                format!("<a href=\"GCF_000000001.1_Old/\">old</a> <a href=\"{NAME}/\">new</a>")
            }
            Some(rest) if rest == format!("{NAME}/md5checksums.txt") => files
                .iter()
                .map(|(name, bytes)| format!("{:x}  ./{name}\n", Md5::digest(bytes)))
                .collect(),
            _ => {
                let Some((name, mut bytes)) = files
                    .into_iter()
                    .find(|(name, _)| path == format!("{PARENT}{NAME}/{name}"))
                else {
                    return head("404 Not Found", 0);
                };
                self.starts
                    .extend(name.ends_with("fna.gz").then_some(start));
                bytes[100] ^= u8::from(self.is_damaged);
                let (status, start) = match start {
                    _ if self.ignores_ranges => ("200 OK", 0),
                    _ if start >= bytes.len() => return head("416 Range Not Satisfiable", 0),
                    _ => ("206 Partial Content", start),
                };
                return [
                    &head(status, bytes.len() - start),
                    &bytes[start..self.cut_at.unwrap_or(bytes.len())],
                ]
                .concat();
            }
        };
        [head("200 OK", text.len()), text.into_bytes()].concat()
    }
}

/// Serves the excerpt as NCBI lays an assembly out. Gives the command that fetches from there.
fn serve(state: State) -> (String, Arc<Mutex<State>>) {
    let (listener, state) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        Arc::new(Mutex::new(state)),
    );
    let (command, shared) = (
        format!("data --server http://{}", listener.local_addr().unwrap()),
        state.clone(),
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let start = lines.iter().find_map(|line| {
                line.to_lowercase()
                    .strip_prefix("range: bytes=")?
                    .trim_end_matches('-')
                    .parse()
                    .ok()
            });
            let reply = shared
                .lock()
                .unwrap()
                .reply(lines[0].split(' ').nth(1).unwrap(), start.unwrap_or(0));
            stream.write_all(&reply).unwrap();
        }
    });
    (command, state)
}

fn assert_is_whole(lab: &Lab) {
    assert!(fs::read(lab.path(CACHED)).unwrap() == fs::read(excerpt("fa.gz")).unwrap());
}

#[test]
fn a_download_resumes_is_cached_and_takes_its_stand_ins_place() {
    let (lab, (fetch, state)) = (
        Lab::new(""),
        serve(State {
            cut_at: Some(5000),
            ..Default::default()
        }),
    );
    lab.write(
        "trial.toml",
        &format!(
            "{}[[cell]]\nname = 'ours'\narchitecture = 'snurpnet'\ngenome = 'plant'\nseeds = [1]",
            crate::TRIAL
        ),
    );
    let origins = |cell: &str| {
        lab.run("experiment trial --profile fetched");
        lab.read(&format!("records/fetched/{cell}.json"))
    };
    assert_has(&lab.fail(&fetch), "run again to go on from byte 5000");
    assert_has(&origins("irnn-plant.2"), r#""training":["plant"]"#);

    *state.lock().unwrap() = State::default();
    lab.run(&fetch);
    assert_is_whole(&lab);
    lab.run(&format!("{fetch} plant GCF_000000001.2"));
    assert_eq!(state.lock().unwrap().starts, [5000]);
    assert_eq!(state.lock().unwrap().requests, 4);
    for cell in ["irnn-plant.2", "ours.1"] {
        assert_has(&origins(cell), r#""training":["GCF_000000001.2"]"#);
    }
}

#[test]
fn a_wrong_checksum_leaves_nothing_to_be_trusted() {
    let (lab, (fetch, state)) = (
        Lab::new(""),
        serve(State {
            is_damaged: true,
            ..Default::default()
        }),
    );
    assert_has(&lab.fail(&fetch), "and not the listed");
    assert!(!lab.path(CACHED).exists());
    state.lock().unwrap().is_damaged = false;
    lab.run(&fetch);
    assert_is_whole(&lab);
}

#[test]
fn a_whole_draft_and_a_server_without_ranges_both_end_well() {
    for ignores_ranges in [false, true] {
        let (lab, (fetch, _)) = (
            Lab::new(""),
            serve(State {
                ignores_ranges,
                ..Default::default()
            }),
        );
        fs::create_dir_all(lab.path(CACHED).parent().unwrap()).unwrap();
        fs::copy(excerpt("fa.gz"), lab.path(&format!("{CACHED}.part"))).unwrap();
        lab.run(&fetch);
        assert_is_whole(&lab);
    }
}

#[test]
fn an_unknown_genome_or_version_stops_no_other() {
    let (lab, (fetch, _)) = (Lab::new(""), serve(State::default()));
    assert_has(&lab.fail(&format!("{fetch} plnat")), "neither a genome");
    assert_has(
        &lab.fail(&format!("{fetch} GCF_000000001.3 plant")),
        "does not list it; check its version",
    );
    assert_is_whole(&lab);
}
