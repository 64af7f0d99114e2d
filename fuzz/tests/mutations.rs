//! Each target's seeds must be accepted. Its findings, and seeded mutations of both, must do no harm.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Values that parsers trip on.
const PIECES: [&[u8]; 12] = [
    b"\t",
    b"\n",
    b"\r",
    b";",
    b",",
    b"\"",
    b"0",
    b"-1",
    b"\xff\xff\xff\xff",
    b"4294967296",
    b"18446744073709551615",
    "é".as_bytes(),
];

fn files(kind: &str, target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(kind)
        .join(target);
    let mut paths: Vec<_> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
        .iter()
        .map(|path| std::fs::read(path).unwrap())
        .collect()
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Pcg64Mcg) {
    let start = random.random_range(0..=bytes.len());
    let part = start..bytes.len().min(start + random.random_range(0..8));
    let replacement = match random.random_range(0..8) {
        0 => return bytes.truncate(start),
        1 => bytes[part.clone()].repeat(random.random_range(0..4)),
        2..5 => part.clone().map(|_| random.random()).collect(),
        _ => PIECES[random.random_range(0..PIECES.len())].into(),
    };
    bytes.splice(part, replacement);
}

fn check(target: &str, read: fn(&[u8]) -> bool, rounds: usize) {
    let (seeds, mut random) = (files("seeds", target), Pcg64Mcg::seed_from_u64(1));
    assert!(!seeds.is_empty());
    for (number, seed) in seeds.iter().enumerate() {
        assert!(read(seed), "seed {number} is refused");
    }
    let all = [seeds, files("findings", target)].concat();
    all.iter().for_each(|file| _ = read(file));
    for original in all.iter().cycle().take(rounds) {
        let mut bytes = original.clone();
        (0..random.random_range(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        read(&bytes);
    }
}

#[test]
fn annotation() {
    check("annotation", snurp_fuzz::annotation, 5000);
}

#[test]
fn bed() {
    check("bed", snurp_fuzz::bed, 2000);
}

#[test]
fn fasta() {
    check("fasta", snurp_fuzz::fasta, 2000);
}

#[test]
fn vcf() {
    check("vcf", snurp_fuzz::vcf, 5000);
}

#[test]
fn model() {
    check("model", snurp_fuzz::model, 2000);
}

#[test]
fn keras() {
    check("keras", snurp_fuzz::checkpoint, 300);
}

#[test]
fn pytorch() {
    check("pytorch", snurp_fuzz::checkpoint, 300);
}
