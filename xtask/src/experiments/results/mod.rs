//! `cargo xtask results`: the page of results and its figures, from the TOML files and the records.
//! It reads no data, so the same checkout always gives the same page.

mod claim;
mod figure;
mod ledger;
mod table;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

pub use self::claim::ClaimSpec;
pub use self::figure::FigureSpec;
use self::ledger::{Ledger, escaped};
pub use self::table::TableSpec;
use self::table::markdown;
use super::plan::{Folders, Plan};
use super::record::{Record, write};
use crate::workspace;

/// The profile of `docs/results.md`.
const COMMITTED: &str = "cpu";

#[derive(Args)]
pub struct Results {
    /// The profile whose records to show
    #[arg(long, value_name = "NAME", default_value = COMMITTED)]
    profile: String,
    /// The page; its figures go in a folder of the same name [default: docs/results.md, or
    /// docs/results-PROFILE.md for another profile]
    #[arg(short, long, value_name = "FILE.md")]
    output: Option<PathBuf>,
    /// Write nothing, and fail if the page or a figure is out of date
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    folders: Folders,
}

/// The blocks that are not empty, with a blank line between them.
fn blocks(all: impl IntoIterator<Item: AsRef<str>>) -> String {
    let all: Vec<_> = all.into_iter().collect();
    let kept: Vec<_> = all
        .iter()
        .map(|block| block.as_ref().trim())
        .filter(|block| !block.is_empty())
        .collect();
    kept.join("\n\n")
}

impl Results {
    pub fn run(&self) -> Result<()> {
        let plan = Plan::load(&self.folders, &self.profile)?;
        let page = self
            .output
            .clone()
            .unwrap_or_else(|| match &self.profile[..] {
                COMMITTED => workspace().join("docs/results.md"),
                other => workspace().join(format!("docs/results-{other}.md")),
            });
        ensure!(
            page.extension().is_some(),
            "the page's name needs an ending, such as .md"
        );
        for (path, text) in render(&Ledger::new(&plan)?, &page)? {
            if self.check {
                let is_current = std::fs::read_to_string(&path).is_ok_and(|found| found == text);
                ensure!(
                    is_current,
                    "{} is out of date; run `cargo xtask results`",
                    path.display()
                );
            } else {
                write(&path, text)?;
            }
        }
        Ok(())
    }
}

/// Every file, the page first.
fn render(ledger: &Ledger, page: &Path) -> Result<Vec<(PathBuf, String)>> {
    let (mut parts, mut files) = (vec![opening(ledger), genomes(ledger)], Vec::new());
    for (_, file, source) in &ledger.plan.files {
        parts.extend([format!("## {}", file.title), file.text.clone()]);
        let claims = file
            .claim
            .iter()
            .map(|claim| source.blame(claim, |claim| claim.render(ledger)));
        let claims = claims.collect::<Result<Vec<_>>>()?;
        if !claims.is_empty() {
            parts.push(markdown(
                &["Claim".into(), "Here".into()],
                |_| false,
                &claims,
            ));
        }
        for table in &file.table {
            parts.push(source.blame(table, |table| table.render(ledger))?);
        }
        parts.extend(file.figure.first().map(|_| "### Figures".into()));
        for figure in &file.figure {
            parts.push(source.blame(figure, |figure| figure.render(ledger, page, &mut files))?);
        }
    }
    files.insert(0, (page.into(), blocks(parts) + "\n"));
    Ok(files)
}

fn records<'a>(ledger: &'a Ledger) -> impl Iterator<Item = &'a Record> {
    ledger.records.values().flatten()
}

fn opening(ledger: &Ledger) -> String {
    let (plan, done) = (ledger.plan, ledger.records.len());
    let lacking = plan
        .cells
        .iter()
        .filter(|cell| ledger.lacks_data(cell))
        .count();
    let machines: BTreeSet<_> = records(ledger)
        .flat_map(|record| record.trained_on.iter().chain([&record.machine]))
        .collect();
    let machines = machines.iter().map(|machine| {
        escaped(&format!(
            "{} thread{} of {} ({}), on the {} device",
            machine.threads,
            if machine.threads == 1 { "" } else { "s" },
            machine.processor,
            machine.instructions,
            machine.device
        ))
    });
    let timings = records(ledger).flat_map(|record| &record.findings.timings.0);
    let seconds: f64 = timings
        .filter(|(name, _)| name.ends_with(".cpu-seconds"))
        .filter_map(|(_, seconds)| seconds.as_f64())
        .sum();
    let effort = match done {
        0 => String::new(),
        _ => format!(
            " They took {:.1} hours of processor time, with {}.",
            seconds / 3600.0,
            machines.collect::<Vec<_>>().join("; or ")
        ),
    };
    let (profile, seeds, waiting) = (
        &plan.profile_name,
        plan.profile.seeds.len(),
        plan.cells.len().saturating_sub(done + lacking),
    );
    let spread = match seeds {
        1 => "Each figure is of one seed, so a small difference between two may be chance.".into(),
        _ => format!("Each figure is the mean of {seeds} seeds, ± their standard deviation."),
    };
    format!(
        "# Results\n\n\
        <!-- `cargo xtask results` writes this page; change xtask/experiments instead. -->\n\n\
        ```sh\n\
        SNURP_DATA=DIR cargo xtask experiment all --profile {profile}\n\
        cargo xtask results --profile {profile}\n\
        ```\n\n\
        Our figure comes first, and **the paper's follows in brackets**. {spread}\n\
        [Experiments](experiments.md) explains the commands.\n\n\
        Of {} cells, {done} have run, {waiting} have not, and {lacking} have no data.{effort}",
        plan.cells.len()
    )
}

/// Which data stood in for which assembly.
fn genomes(ledger: &Ledger) -> String {
    let read: BTreeSet<_> = records(ledger)
        .flat_map(|record| record.findings.origins.values().flatten())
        .collect();
    let rows = ledger.plan.genomes.iter().map(|(name, genome)| {
        let used = match (
            genome
                .accession
                .as_ref()
                .filter(|accession| read.contains(accession)),
            &genome.stand_in,
        ) {
            (Some(_), Some(folder)) if read.contains(folder) => {
                format!("the assembly, or {} where a row says so", escaped(folder))
            }
            (Some(_), _) => "the assembly".into(),
            (None, Some(folder)) => format!("{}: {}", escaped(folder), genome.about),
            (None, None) => "no data".into(),
        };
        vec![
            name.clone(),
            genome.accession.as_deref().map_or(String::new(), escaped),
            used,
        ]
    });
    let header = ["Genome", "Assembly at NCBI", "Read here"].map(String::from);
    blocks([
        "## Data",
        &markdown(&header, |_| false, &rows.collect::<Vec<_>>()),
    ])
}
