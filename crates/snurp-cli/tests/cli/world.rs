//! One small file of every kind, and every command that reads them.

use std::io::Write;

use snurp::seqio::{Annotation, Transcript};

use crate::Folder;

/// Each file is named by one word of a command. The genome's one contig is `1`.
pub const COMMANDS: [&str; 15] = [
    "scan genome --regions regions -m model",
    "scan genome --format gff3",
    "exons genome --regions regions -m model",
    "evaluate -g genome -a genes --regions regions -m model",
    "evaluate -g genome -a genes --calls calls",
    "evaluate -g genome -a genes --regions regions --per-gene",
    "explain genome --top 1 --flank 3 -m model",
    "explain genome --site 1:4026:-:donor --flank 3",
    "variants changes -R genome -A genes --mask -m model",
    "variants --all-snvs bases -R genome",
    "classify windows -m bilstm-gru-cparvum",
    "dataset -g genome -a genes --protocol bilstm-gru --test regions",
    "dataset --windows donor=windows --windows other=others",
    "train -g genome -a genes --valid regions --steps 2 --init model",
    "merge shard",
];

pub const FILES: [&str; 9] = [
    "genome", "genes", "regions", "calls", "changes", "bases", "windows", "model", "shard",
];

const LENGTH: usize = 60_000;

/// The commands that read a file.
pub fn readers(file: &str) -> impl Iterator<Item = &'static str> {
    COMMANDS
        .into_iter()
        .filter(move |command| command.split([' ', '=']).any(|word| word == file))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl Folder {
    /// A folder with the [`FILES`], made from the start of the excerpt.
    pub fn world() -> Self {
        let folder = Self::new();
        let mut bases: String = folder.text("genome.fa.gz").lines().skip(1).collect();
        bases.truncate(LENGTH);
        bases.replace_range(100..110, "NNNNNNNNNN");
        folder.write("genome", format!(">1\n{}\n", bases.to_uppercase()));
        let genes = folder.text("genes.gff3.gz").replace("Chr1_excerpt", "1");
        let is_beyond = |line: &&str| {
            line.contains("\tgene\t")
                && line.split('\t').nth(4).unwrap().parse::<usize>().unwrap() > LENGTH
        };
        folder.write(
            "genes",
            String::from_iter(
                genes
                    .split_inclusive('\n')
                    .take_while(|line| !is_beyond(line)),
            ),
        );
        folder.write("regions", "1\t0\t20000\n");
        folder.write("bases", "1\t4024\t4026\n");
        folder.write("changes", "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t4026\t.\tC\tT\t.\t.\t.\n");
        for (file, first) in [("windows", 1000), ("others", 30_000)] {
            let window = |at: usize| {
                format!(
                    ">w{at}\n{}GT{}\n",
                    &bases[at..at + 30],
                    &bases[at + 32..at + 70]
                )
                .to_uppercase()
            };
            folder.write(
                file,
                String::from_iter((first..).step_by(100).take(20).map(window)),
            );
        }
        folder.write("model", snurp::built_in()[0].bytes);
        folder.out("scan genome -o calls");
        folder.out("scan genome --shard 1/1 -o shard");
        folder
    }

    pub fn transcripts(&self) -> Vec<Transcript> {
        Annotation::read(&self.path("genes"))
            .unwrap()
            .transcripts()
            .into()
    }

    /// What a command gives, less any record of its input's bytes, and its notes.
    #[track_caller]
    pub fn result(&self, command: &str) -> [String; 2] {
        let name = command.split(' ').next().unwrap();
        let [_, notes] = self.both(&format!("{command} -o {name}.out"));
        let result = match name {
            "train" => snurp::Model::open(self.path("train.out"))
                .unwrap()
                .checksum(),
            "dataset" => {
                let text = self.text("dataset.out/train.fa") + &self.text("dataset.out/test.fa");
                text.lines()
                    .map(|line| line.rsplit('|').next().unwrap())
                    .collect()
            }
            _ => self.text(&format!("{name}.out")),
        };
        assert!(result.len() > 60, "{command}");
        [result, notes]
    }
}
