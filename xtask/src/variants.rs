//! `snurp variants` beside the `spliceai` command, and every model on the MFASS assay.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use rand::{RngExt, SeedableRng};
use snurp::Device;
use snurp::metrics::{Curves, Ranking};
use snurp::seqio::{AnnotatedGenome, Contig, Strand, Transcript, base, vcf};

use crate::tools::{run, snurp};

/// Variants that the peer is timed on. It takes as long over each, wherever the others lie.
const FEW: usize = 20;

#[derive(Args)]
pub struct Variants {
    /// The folder of the installed spliceai package
    #[arg(long, value_name = "DIR")]
    spliceai_dir: PathBuf,

    /// Its command
    #[arg(long, value_name = "PROGRAM", default_value = "spliceai")]
    spliceai: PathBuf,

    /// The command to time [default: built now]
    #[arg(long, value_name = "PROGRAM")]
    snurp: Option<PathBuf>,
}

struct Bench {
    folder: tempfile::TempDir,
    snurp: PathBuf,
    package: PathBuf,
}

impl Variants {
    /// Prints the tables of docs/variants.md. Both sides use every core.
    pub fn run(&self, data: &Path) -> Result<()> {
        let snurp = snurp(self.snurp.as_deref(), Device::Cpu)?;
        let bench = Bench {
            folder: tempfile::tempdir()?,
            snurp,
            package: self.spliceai_dir.clone(),
        };
        let genome = AnnotatedGenome::read(
            &data.join("genomes/human/genome.fa.gz"),
            &self.spliceai_dir.join("annotations/grch37.txt"),
        )?;
        bench.write_genome(genome.genome().contigs())?;

        println!(
            "| Variants | `spliceai`, a second | Its five models in snurp | Ratio | `eukaryote` | Ratio |\n|---|---:|---:|---:|---:|---:|"
        );
        let genes: Vec<_> = genome
            .transcripts_on(0)
            .iter()
            .filter(|gene| gene.exons.len() > 5)
            .collect();
        let middling = genes
            .iter()
            .min_by_key(|gene| gene.span().len().abs_diff(30_000))
            .context("no gene")?;
        let start = bench.peer(&self.spliceai, &genome, &[])?;
        for (name, genes) in [
            ("one in each of 200 genes", genes[..200].to_vec()),
            ("500 in one gene of 30 kb", vec![*middling; 500]),
        ] {
            let peer = FEW as f64 / (bench.peer(&self.spliceai, &genome, &genes[..FEW])? - start);
            bench.write_snvs(&genome, &genes)?;
            let mut row = format!("| {name} | {peer:.2} |");
            for flags in [["--compat", "spliceai"], ["--model", "eukaryote"]] {
                let rate =
                    genes.len() as f64 / timed(bench.ours(&bench.path("in.vcf")).args(flags))?;
                write!(row, " {rate:.1} | **{:.0}** |", rate / peer)?;
            }
            println!("{row}");
        }

        println!("\n| Model | PR-AUC | ROC-AUC |\n|---|---:|---:|");
        let models = [
            ("SpliceAI, five models", None),
            (
                "OpenSpliceAI, one human model",
                Some(data.join("weights/openspliceai/mane_10000nt_rs10.pt")),
            ),
            ("`eukaryote`", Some("eukaryote".into())),
        ];
        for (name, model) in models {
            run(bench.ours(&data.join("variants/mfass.vcf")).args(
                model
                    .iter()
                    .flat_map(|model| ["--model".as_ref(), model.as_os_str()]),
            ))?;
            let Curves {
                pr_auc, roc_auc, ..
            } = Curves::new(&ranking(&std::fs::read_to_string(bench.path("out.vcf"))?));
            println!(
                "| {name} | {:.3} | {:.3} |",
                pr_auc.context("no variant disrupts")?,
                roc_auc.context("all variants disrupt")?
            );
        }
        Ok(())
    }
}

fn timed(command: &mut Command) -> Result<f64> {
    let started = Instant::now();
    run(command).map(|()| started.elapsed().as_secs_f64())
}

/// The assay's records, each by its largest score in any gene, or 0 if it lies in none.
fn ranking(vcf: &str) -> Ranking {
    let scored = vcf
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| {
            let entries = line
                .split_once("SNURP=")
                .map_or("", |parts| parts.1)
                .split(',');
            let scores = entries
                .flat_map(|entry| entry.split('|').skip(3).take(4))
                .filter_map(|score| score.parse().ok());
            (scores.fold(0.0, f32::max), line.contains("DISRUPTS=1"))
        });
    Ranking::new(scored.clone(), scored.filter(|record| record.1).count())
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Plain FASTA with an index, as both sides want it.
    fn write_genome(&self, contigs: &[Contig]) -> Result<()> {
        let (mut text, mut index) = (Vec::new(), String::new());
        for Contig { name, sequence } in contigs {
            let mut codes = vec![0; sequence.len() as usize];
            sequence.read(Strand::Forward, 0, &mut codes);
            writeln!(text, ">{name}")?;
            writeln!(index, "{name}\t{}\t{}\t60\t61", codes.len(), text.len())?;
            text.extend(
                codes
                    .chunks(60)
                    .flat_map(|line| line.iter().map(|&code| base::to_ascii(code)).chain([b'\n'])),
            );
        }
        std::fs::write(self.path("genome.fa"), text)?;
        Ok(std::fs::write(self.path("genome.fa.fai"), index)?)
    }

    /// An SNV at a random place of each of these genes of the first contig.
    fn write_snvs(&self, genome: &AnnotatedGenome, genes: &[&Transcript]) -> Result<()> {
        let (Contig { name, sequence }, mut random) = (
            &genome.genome().contigs()[0],
            rand_pcg::Pcg64Mcg::seed_from_u64(0),
        );
        let mut text = Vec::new();
        vcf::Header::new([(name.as_str(), sequence.len())]).write(&mut text, &[], &[]);
        for span in genes.iter().map(|gene| gene.span()) {
            let (start, mut code) = (random.random_range(span.start..span.end), [0]);
            sequence.read(Strand::Forward, start as i64, &mut code);
            vcf::Record::substitution(name, start, [code[0], (code[0] + 1) % base::N])?.write(
                &mut text,
                &[],
                "",
            );
        }
        Ok(std::fs::write(self.path("in.vcf"), text)?)
    }

    fn with_files(&self, command: &mut Command, vcf: &Path) {
        command
            .arg("-I")
            .arg(vcf)
            .arg("-O")
            .arg(self.path("out.vcf"))
            .arg("-R")
            .arg(self.path("genome.fa"))
            .args(["-A", "grch37"]);
    }

    fn ours(&self, vcf: &Path) -> Command {
        let mut command = Command::new(&self.snurp);
        self.with_files(
            command
                .args(["variants", "--quiet", "--spliceai-dir"])
                .arg(&self.package),
            vcf,
        );
        command
    }

    /// The peer's seconds for an SNV in each gene.
    fn peer(&self, program: &Path, genome: &AnnotatedGenome, genes: &[&Transcript]) -> Result<f64> {
        self.write_snvs(genome, genes)?;
        let mut command = Command::new(program);
        self.with_files(
            command.stdout(Stdio::null()).stderr(Stdio::null()),
            &self.path("in.vcf"),
        );
        timed(&mut command)
    }
}
