//! Measures the built-in whole-genome models on the test regions, for `docs/models.md` and for
//! their own cards; or else the peers.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use snurp::models::Tested;
use snurp::predict::{Evaluation, ExonOptions};
use snurp::seqio::{AnnotatedGenome, Regions};
use snurp::{DEFAULT_MODEL, Device, Model, Scanner};

use crate::built_in::file;
use crate::tools::write_page;

/// A folder of `genomes/`, its name on the page, and its clade's model.
const GENOMES: [(&str, &str, Option<&str>); 10] = [
    ("arabidopsis", "Arabidopsis", Some("plant")),
    ("rice", "rice", Some("plant")),
    ("human-genes", "human, 305 whole genes", Some("vertebrate")),
    ("human", "human", Some("vertebrate")),
    ("mouse", "mouse", Some("vertebrate")),
    ("fly", "fly", Some("invertebrate")),
    ("worm", "worm", Some("invertebrate")),
    ("pombe", "S. pombe", Some("fungus")),
    ("zymoseptoria", "Z. tritici", Some("fungus")),
    ("cparvum", "C. parvum", None),
];

/// Genomes whose sequence between the listed genes is missing, or holds other genes.
const GENES_ONLY: [&str; 2] = ["human-genes", "worm"];

/// OpenSpliceAI's 10k networks, by the start of their files' names.
const PEERS: [&str; 2] = ["mane", "arabidopsis"];

#[derive(Args)]
pub struct Accuracy {
    /// Measure OpenSpliceAI's weights instead
    #[arg(long)]
    peers: bool,
    /// cpu; or cuda or wgpu, which xtask must be built with
    #[arg(long, default_value = "cpu")]
    device: Device,
}

struct Test {
    genome: AnnotatedGenome,
    regions: Regions,
    is_whole: bool,
}

impl Test {
    fn read(data: &Path, name: &str) -> Result<Self> {
        let folder = data.join("genomes").join(name);
        Ok(Self {
            genome: AnnotatedGenome::read(
                &folder.join("genome.fa.gz"),
                &folder.join("genes.bed.gz"),
            )?,
            regions: Regions::read(&folder.join("test.bed"))?,
            is_whole: !GENES_ONLY.contains(&name),
        })
    }

    fn measure(&self, model: &Model, device: Device) -> Result<Evaluation> {
        let scanner = Scanner::new(std::slice::from_ref(model), device)?;
        let options = ExonOptions {
            pairing: scanner.pairing(),
            ..Default::default()
        };
        Ok(scanner
            .evaluator(&self.genome, Some(&self.regions))?
            .finish(scanner.thresholds(), &options)?)
    }

    fn genome_wide(&self, figure: Option<f64>) -> Option<f64> {
        figure.filter(|_| self.is_whole)
    }
}

fn cells(figures: impl IntoIterator<Item = Option<f64>>) -> String {
    let shown = figures
        .into_iter()
        .map(|figure| figure.map_or(String::new(), |figure| format!("{figure:.3}")));
    shown.collect::<Vec<_>>().join(" | ")
}

/// The largest gap, in any tenth of probability, between the mean probability and the true share.
fn calibration_gap(found: &Evaluation) -> Option<f64> {
    let gaps = found
        .calibration
        .iter()
        .filter_map(|bin| Some((bin.observed? - bin.predicted?).abs()));
    gaps.reduce(f64::max)
}

impl Accuracy {
    pub fn run(&self, data: &Path) -> Result<()> {
        let (task, table) = match self.peers {
            false => ("accuracy", self.built_in(data)?),
            true => ("accuracy --peers", self.peers(data)?),
        };
        print!("{table}");
        write_page("models.md", task, &table)
    }

    fn built_in(&self, data: &Path) -> Result<String> {
        let mut models = BTreeMap::new();
        let mut table = String::from(
            "| Test sequence | Sites | Model | Top-k in genes | PR-AUC in genes | Top-k, genome | PR-AUC, genome | Precision | Recall | Intron F1 | Calibration |\n\
            |---|---:|---|---:|---:|---:|---:|---:|---:|---:|---:|\n",
        );
        for (folder, title, clade) in GENOMES {
            let test = Test::read(data, folder)?;
            let is_unseen = ["mouse", "rice"].contains(&folder);
            for name in [DEFAULT_MODEL].into_iter().chain(clade) {
                let model = match models.entry(name) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let model = entry.insert(Model::open(file(name))?);
                        model.card.provenance.tests.clear();
                        model
                    }
                };
                let found = test.measure(model, self.device)?;
                let (genes, genome) = (&found.in_gene.all, &found.genome.all);
                let detection = &if test.is_whole { genome } else { genes }.detection;
                let tested = Tested {
                    sequence: format!(
                        "{title}{}",
                        if is_unseen { ", never trained on" } else { "" }
                    ),
                    top_k_in_genes: genes.top_k,
                    top_k: test.genome_wide(Some(genome.top_k)),
                    precision: detection.precision,
                    recall: detection.recall,
                };
                let figures = cells([
                    Some(genes.top_k),
                    Some(genes.pr_auc),
                    tested.top_k,
                    test.genome_wide(Some(genome.pr_auc)),
                    tested.precision,
                    tested.recall,
                    test.genome_wide(found.introns.as_ref().and_then(|introns| introns.exact.f1)),
                    test.genome_wide(calibration_gap(&found)),
                ]);
                let opening = match name {
                    DEFAULT_MODEL => {
                        format!("{} | {}", tested.sequence, HumanCount(found.sites as u64))
                    }
                    _ => " |".into(),
                };
                table += &format!("| {opening} | `{name}` | {figures} |\n");
                model.card.provenance.tests.push(tested);
            }
        }
        for (name, model) in models {
            std::fs::write(file(name), model.to_bytes()?)?;
        }
        Ok(table)
    }

    fn peers(&self, data: &Path) -> Result<String> {
        let mut table = String::from(
            "| Test sequence | Its human model: top-k in genes | Genome | Its Arabidopsis model: top-k in genes | Genome |\n\
            |---|---:|---:|---:|---:|\n",
        );
        for (folder, title, clade) in GENOMES {
            let (test, mut figures) = (Test::read(data, folder)?, [None; 4]);
            let tried = if clade == Some("vertebrate") {
                1
            } else {
                PEERS.len()
            };
            for (peer, figures) in PEERS[..tried].iter().zip(figures.chunks_mut(2)) {
                let model =
                    Model::open(data.join(format!("weights/openspliceai/{peer}_10000nt_rs10.pt")))?;
                let found = test.measure(&model, self.device)?;
                figures.copy_from_slice(&[
                    Some(found.in_gene.all.top_k),
                    test.genome_wide(Some(found.genome.all.top_k)),
                ]);
            }
            table += &format!("| {title} | {} |\n", cells(figures));
        }
        Ok(table)
    }
}
