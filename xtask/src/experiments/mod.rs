//! The experiment matrix: TOML files name cells, and each finished cell leaves a record.
//! `docs/experiments.md` is the manual.

mod cell;
mod clock;
mod evaluation;
mod explanation;
mod job;
mod plan;
mod predictions;
mod record;
mod results;
mod search;
mod spec;
mod store;
mod template;
mod training;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use snurp::Device;
use snurp::seqio::shard::Shard;

use self::cell::Cell;
use self::job::Job;
pub use self::plan::Folders;
use self::plan::Plan;
pub use self::results::Results;
pub use self::search::Search;
use self::store::Store;
use self::template::{alternatives, matches};
use crate::workspace;

/// Where and how widely to compute.
#[derive(Args)]
struct Compute {
    /// cpu; or cuda or wgpu, which xtask must be built with
    #[arg(long, default_value = "cpu")]
    device: Device,
    /// Threads to use, which the trained weights depend on [default: every core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl Compute {
    fn start(&self) -> Result<Device> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0))
            .build_global()?;
        self.device.check()?;
        Ok(self.device)
    }
}

#[derive(Args)]
pub struct Experiment {
    /// An experiment's name, or all
    name: String,
    /// smoke, cpu or paper
    #[arg(long, value_name = "NAME")]
    profile: String,
    /// Only cells whose names match, such as 'compare-*-{fly,human}-donor'; may be repeated
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    /// Only every Nth cell from the Ith, counted from 1, for a job array
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, and list each cell with its seed, its budget and its state
    #[arg(long)]
    list: bool,
    /// Run nothing, but build the cells' data sets and list their folders
    #[arg(long, conflicts_with = "list")]
    datasets: bool,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    folders: Folders,
}

fn commit() -> Option<String> {
    let output = Command::new("git")
        .args(["rev-parse", "HEAD"])
        .current_dir(workspace())
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

impl Experiment {
    fn chosen<'a>(&self, plan: &'a Plan) -> Result<Vec<(&'a Cell, u64)>> {
        let names: Vec<_> = plan
            .files
            .iter()
            .map(|(name, ..)| &name[..])
            .chain(["all"])
            .collect();
        ensure!(
            names.contains(&&self.name[..]),
            "there is no experiment {:?}; choose from {}",
            self.name,
            names.join(", ")
        );
        let mut cells: Vec<_> = plan
            .cells
            .iter()
            .filter(|cell| ["all", &cell.experiment].contains(&&self.name[..]))
            .collect();
        let patterns: Vec<_> = self
            .only
            .iter()
            .flat_map(|pattern| alternatives(pattern))
            .collect();
        for pattern in &patterns {
            ensure!(
                cells.iter().any(|cell| matches(pattern, &cell.name)),
                "no cell of {} matches {pattern:?}; --list shows them",
                self.name
            );
        }
        cells.retain(|cell| {
            patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, &cell.name))
        });
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let seeded = cells
            .into_iter()
            .flat_map(|cell| cell.seeds.iter().map(move |&seed| (cell, seed)));
        Ok(seeded
            .enumerate()
            .filter(|(place, _)| shard.is_dealt(*place))
            .map(|(_, cell)| cell)
            .collect())
    }

    pub fn run(&self, data: Option<&Path>) -> Result<()> {
        let plan = Plan::load(&self.folders, &self.profile)?;
        let (store, chosen) = (Store::new(&plan, data)?, self.chosen(&plan)?);
        let (device, commit) = (self.compute.start()?, commit());
        if self.datasets {
            return list_datasets(&chosen, &store);
        }
        let (mut counts, mut failed) = (BTreeMap::<_, usize>::new(), Vec::new());
        for (number, &(cell, seed)) in (1..).zip(&chosen) {
            let attempt = || {
                Ok(match Job::new(cell, seed, &store)? {
                    None => "no data",
                    Some(job) if job.is_done()? => "done",
                    Some(_) if self.list => "to run",
                    Some(job) => {
                        eprintln!(
                            "[{number}/{}] {}, seed {seed} ({})",
                            chosen.len(),
                            cell.name,
                            cell.budget
                        );
                        if job.run(device, commit.as_deref())? {
                            "run now"
                        } else {
                            "left to another process"
                        }
                    }
                })
            };
            let outcome = catch_unwind(AssertUnwindSafe(attempt))
                .unwrap_or_else(|_| Err(anyhow!("it panicked")));
            let state = outcome.unwrap_or_else(|error| {
                eprintln!("{} failed: {error:#}", cell.name);
                failed.push(&cell.name[..]);
                "failed"
            });
            *counts.entry(state).or_default() += 1;
            if self.list {
                println!("{}\t{seed}\t{}\t{state}", cell.name, cell.budget);
            }
        }
        let counts: Vec<_> = counts
            .iter()
            .map(|(state, count)| format!("{count} {state}"))
            .collect();
        eprintln!("cells: {}", counts.join(", "));
        ensure!(
            failed.is_empty(),
            "these cells failed: {}",
            failed.join(", ")
        );
        Ok(())
    }
}

fn list_datasets(chosen: &[(&Cell, u64)], store: &Store) -> Result<()> {
    for cells in chosen.chunk_by(|first, second| first.0.name == second.0.name) {
        let cell = cells[0].0;
        for (name, set) in &cell.config.tests {
            if let Some(inputs) = store.inputs(set)? {
                println!(
                    "{}\t{name}\t{}",
                    cell.name,
                    store.dataset(set, &inputs)?.1.display()
                );
            }
        }
    }
    Ok(())
}
