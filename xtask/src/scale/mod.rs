//! How each command's time and memory grow with its input.

mod inputs;

use std::fmt::Write;
use std::iter::repeat_n;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use snurp::Device;

use self::inputs::Inputs;
use crate::measure::{Finished, finish};
use crate::tools::{snurp, write_page};

/// Each column's title, its contigs, and the copies of the excerpt in each.
const SIZES: [(&str, usize, usize); 3] = [("Small", 1, 1), ("Usual", 5, 20), ("Ten times", 5, 200)];

/// Variants and windows for each copy.
const VARIANTS: usize = 10;
const WINDOWS: usize = 200;

/// Each row's title and command. Later ones read what earlier ones wrote.
const COMMANDS: [(&str, &str); 12] = [
    ("scan", "scan genome.fa -o sites.bed"),
    ("merge", "merge sites.shard -o out.gff3"),
    ("exons", "exons genome.fa -o out"),
    (
        "variants",
        "variants calls.vcf -R genome.fa -A genes.gtf -o out",
    ),
    (
        "classify",
        "classify windows.fa -m deep-splicer-human -o out",
    ),
    (
        "dataset",
        "dataset -g genome.fa -a genes.gtf --protocol deep-splicer -o set",
    ),
    (
        "train --genome",
        "train -g genome.fa -a genes.gtf --steps 200 -o out",
    ),
    ("train --dataset", "train --dataset set --steps 200 -o out"),
    ("evaluate", "evaluate -g genome.fa -a genes.gtf -o out"),
    (
        "evaluate --calls",
        "evaluate -g genome.fa -a genes.gtf --calls sites.bed -o out",
    ),
    (
        "evaluate --dataset",
        "evaluate --dataset set -m deep-splicer-human -o out",
    ),
    ("explain", "explain genome.fa --top 2 -o out"),
];

#[derive(Args)]
pub struct Scale {
    /// Time `scan` on 3 Gb and on a million contigs instead; this needs 3 GB of temporary space
    #[arg(long)]
    extremes: bool,

    /// Time only the commands that read or write a data set, and print their rows
    #[arg(long, conflicts_with = "extremes")]
    datasets: bool,

    /// Threads for the command
    #[arg(long, value_name = "N", default_value_t = 2)]
    threads: usize,

    /// The command to time [default: built now]
    #[arg(long, value_name = "PROGRAM")]
    snurp: Option<PathBuf>,
}

type Time<'a> = &'a dyn Fn(&str) -> Result<Finished>;

impl Scale {
    pub fn run(&self) -> Result<()> {
        let (folder, snurp) = (
            tempfile::tempdir()?,
            snurp(self.snurp.as_deref(), Device::Cpu)?,
        );
        let time = |command: &str| {
            let threads = if command.starts_with("merge") {
                String::new()
            } else {
                format!("--threads {}", self.threads)
            };
            let found = finish(
                folder.path(),
                &snurp,
                format!("{command} --quiet {threads}").split_whitespace(),
            )?;
            eprintln!(
                "{:8.2} s {:6.0} MB  {command}",
                found.seconds, found.megabytes
            );
            Ok(found)
        };
        let inputs = Inputs::new(folder.path())?;
        if self.extremes {
            write_page("limits.md", "scale --extremes", &extremes(&inputs, &time)?)
        } else if self.datasets {
            let chosen = Vec::from_iter(
                COMMANDS
                    .into_iter()
                    .filter(|row| row.0.ends_with("dataset")),
            );
            print!("{}", commands(&chosen, &inputs, &time)?);
            Ok(())
        } else {
            write_page("limits.md", "scale", &commands(&COMMANDS, &inputs, &time)?)
        }
    }
}

fn commands(chosen: &[(&str, &str)], inputs: &Inputs, time: Time) -> Result<String> {
    let (mut rows, mut table) = (vec![Vec::new(); chosen.len()], String::from("| Command |"));
    for (title, contigs, copies) in SIZES {
        let length = copies * inputs.copy_length();
        write!(
            table,
            " {title}: {:.1} Mb |",
            (contigs * length) as f64 / 1e6
        )?;
        inputs.fasta("genome.fa", repeat_n(length, contigs))?;
        inputs.fasta("windows.fa", repeat_n(401, contigs * copies * WINDOWS))?;
        inputs.genes(contigs, copies)?;
        inputs.variants(contigs, length, contigs * copies * VARIANTS)?;
        for (&(title, command), row) in chosen.iter().zip(&mut rows) {
            if title == "merge" {
                inputs.shard(length)?;
            }
            row.push(time(command)?);
        }
    }
    table += " Growth in time, memory |\n|---|---:|---:|---:|---:|\n";
    for ((title, _), row) in chosen.iter().zip(rows) {
        let cells = String::from_iter(
            row.iter()
                .map(|found| format!(" {:.2} s, {:.0} MB |", found.seconds, found.megabytes)),
        );
        let (usual, large) = (&row[1], &row[2]);
        writeln!(
            table,
            "| `{title}` |{cells} {:.1}, {:.1} |",
            large.seconds / usual.seconds,
            large.megabytes / usual.megabytes
        )?;
    }
    Ok(table)
}

fn extremes(inputs: &Inputs, time: Time) -> Result<String> {
    const MB: usize = 1_000_000;
    let genomes = [
        ("100 Mb in five contigs", vec![20 * MB; 5]),
        ("a million contigs of 200 bases", vec![200; MB]),
        (
            "3 Gb, with a contig of 250 Mb and 22 of 125 Mb",
            [vec![250 * MB], vec![125 * MB; 22]].concat(),
        ),
    ];
    let mut table =
        String::from("| Genome | Seconds | Mb a second | Peak MB |\n|---|---:|---:|---:|\n");
    for (title, lengths) in genomes {
        let megabases = lengths.iter().sum::<usize>() as f64 / 1e6;
        inputs.fasta("genome.fa", lengths)?;
        let Finished {
            seconds, megabytes, ..
        } = time(COMMANDS[0].1)?;
        writeln!(
            table,
            "| {title} | {seconds:.0} | {:.1} | {megabytes:.0} |",
            megabases / seconds
        )?;
    }
    Ok(table)
}
