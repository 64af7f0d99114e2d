//! The subcommands, one to a module.

mod classify;
mod completions;
mod dataset;
mod evaluate;
mod exons;
mod explain;
mod man;
mod merge;
mod models;
mod scan;
mod train;
mod variants;

use anyhow::Result;
use clap::Subcommand;

use crate::reporter::Reporter;

#[derive(Subcommand)]
pub enum Command {
    Scan(scan::Scan),
    Exons(exons::Exons),
    Variants(variants::Variants),
    Merge(merge::Merge),
    Classify(classify::Classify),
    Dataset(dataset::Build),
    Train(train::Train),
    Evaluate(evaluate::Evaluate),
    Explain(explain::Explain),
    Models(models::List),
    Completions(completions::Completions),
    Man(man::Manual),
}

impl Command {
    pub fn run(&self, reporter: &Reporter) -> Result<()> {
        match self {
            Self::Scan(scan) => scan.compute.run(|| scan.run(reporter)),
            Self::Exons(exons) => exons.compute.run(|| exons.run(reporter)),
            Self::Variants(variants) => variants.compute.run(|| variants.run(reporter)),
            Self::Merge(merge) => merge.run(reporter),
            Self::Classify(classify) => classify.compute.run(|| classify.run(reporter)),
            Self::Dataset(build) => build.compute.run(|| build.run(reporter)),
            Self::Train(train) => train.compute.run(|| train.run(reporter)),
            Self::Evaluate(evaluate) => evaluate.compute.run(|| evaluate.run(reporter)),
            Self::Explain(explain) => explain.compute.run(|| explain.run(reporter)),
            Self::Models(list) => list.run(),
            Self::Completions(completions) => completions.run(),
            Self::Man(manual) => manual.run(),
        }
    }
}
