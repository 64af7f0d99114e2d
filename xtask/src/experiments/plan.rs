//! Every experiment, resolved under one profile. Data sets and cells share their names across files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use snurp::datasets::windows::Part;

use super::cell::{Cell, WindowSet};
use super::spec::{Common, ExperimentSpec, GenomeSpec, Profile, ScanSpec, Source};
use super::template::fill_all;
use crate::workspace;

/// Where the experiments' files are.
#[derive(Args)]
#[command(next_help_heading = "Folders")]
pub struct Folders {
    /// The TOML files [default: xtask/experiments]
    #[arg(long, value_name = "DIR")]
    experiments: Option<PathBuf>,
    /// The records, in a folder for each profile [default: records, in the experiments' folder]
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// Assemblies, data sets, checkpoints and models [default: work, in the experiments' folder]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
}

impl Folders {
    pub fn experiments(&self) -> PathBuf {
        self.experiments
            .clone()
            .unwrap_or_else(|| workspace().join("xtask/experiments"))
    }

    pub fn work(&self) -> PathBuf {
        self.work
            .clone()
            .unwrap_or_else(|| self.experiments().join("work"))
    }

    pub fn common(&self) -> Result<Common> {
        Ok(Source::read(&self.experiments().join("profiles.toml"))?.0)
    }
}

pub struct Plan {
    pub profile_name: String,
    pub profile: Profile,
    pub genomes: BTreeMap<String, GenomeSpec>,
    pub scans: BTreeMap<String, ScanSpec>,
    pub datasets: BTreeMap<String, WindowSet>,
    /// In the order in which they run.
    pub cells: Vec<Cell>,
    /// Each experiment's name and file.
    pub files: Vec<(String, ExperimentSpec, Source)>,
    /// The folder of the TOML files.
    pub folder: PathBuf,
    /// The folder of this profile's records.
    pub records: PathBuf,
    pub work: PathBuf,
}

/// An entry by its name, or an error that lists those there are.
pub fn named<'a, T>(all: &'a BTreeMap<String, T>, what: &str, name: &str) -> Result<&'a T> {
    all.get(name).with_context(|| {
        let known: Vec<_> = all.keys().map(String::as_str).collect();
        format!(
            "there is no {what} `{name}`; choose from {}",
            known.join(", ")
        )
    })
}

/// Names become file names, and parts of the names of measures.
fn check_name(name: &str, is_taken: bool) -> Result<()> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    ensure!(
        !name.is_empty() && name.chars().all(is_plain),
        "the name {name:?} must be of letters, digits, - and _"
    );
    ensure!(!is_taken, "the name {name:?} is given twice");
    Ok(())
}

impl Plan {
    pub fn load(folders: &Folders, profile: &str) -> Result<Self> {
        let (common, folder) = (folders.common()?, folders.experiments());
        let files = common.experiments.into_iter().map(|name| {
            let (spec, source) = Source::read(&folder.join(format!("{name}.toml")))?;
            Ok((name, spec, source))
        });
        let files: Vec<(_, ExperimentSpec, _)> = files.collect::<Result<_>>()?;
        let mut plan = Self {
            profile_name: profile.into(),
            profile: named(&common.profile, "profile", profile)?.clone(),
            genomes: common.genome,
            scans: common.scan,
            datasets: BTreeMap::new(),
            cells: Vec::new(),
            files: Vec::new(),
            records: folders
                .records
                .clone()
                .unwrap_or_else(|| folder.join("records"))
                .join(profile),
            work: folders.work(),
            folder,
        };
        for scan in plan.profile.scan_bases.keys() {
            named(&plan.scans, "scan", scan)
                .with_context(|| format!("in the profile {profile}"))?;
        }
        for (_, file, source) in &files {
            for entry in &file.dataset {
                source.blame(entry, |spec| {
                    spec.with.bindings().iter().try_for_each(|binding| {
                        let spec = fill_all(spec, binding)?;
                        check_name(&spec.name, plan.datasets.contains_key(&spec.name))?;
                        if let Some(genome) = &spec.genome {
                            named(&plan.genomes, "genome", genome)?;
                        }
                        plan.datasets
                            .insert(spec.name.clone(), WindowSet::new(&spec, &plan.profile)?);
                        Ok(())
                    })
                })?;
            }
        }
        for (experiment, file, source) in &files {
            for entry in &file.cell {
                source.blame(entry, |spec| {
                    spec.with.bindings().iter().try_for_each(|binding| {
                        let spec = fill_all(spec, binding)?;
                        check_name(&spec.name, plan.cell(&spec.name).is_ok())?;
                        plan.cells.push(Cell::new(&spec, experiment, &plan)?);
                        Ok(())
                    })
                })?;
            }
        }
        for (_, file, source) in &files {
            if let Some(search) = &file.search {
                source.blame(search, |search| search.start(&plan))?;
            }
        }
        plan.cells.sort_by_key(|cell| cell.stage);
        Ok(Self { files, ..plan })
    }

    pub fn cell(&self, name: &str) -> Result<&Cell> {
        let found = self.cells.iter().find(|cell| cell.name == name);
        found.with_context(|| format!("there is no cell `{name}`"))
    }

    /// The folder that stands in for a genome, if it has these regions.
    pub fn stand_in(&self, genome: &str, regions: Part) -> Option<&str> {
        let spec = self.genomes.get(genome)?;
        spec.stand_in
            .as_deref()
            .filter(|_| spec.regions.contains(&regions))
    }
}
