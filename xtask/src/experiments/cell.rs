//! A cell: one model, with all that is measured of it, under one profile.
//!
//! A [`Config`] leaves nothing to look up. With the data's checksums and the seed it is a record's
//! whole identity.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::HumanCount;
use serde::Serialize;
use serde_json::json;
use snurp::datasets::windows::{Class, Layout, Part, Protocol};
use snurp::models::Architecture;
use snurp::train::{Length, Recipe, RecipeFile};

use super::plan::{Plan, named};
use super::spec::{Budget, CellSpec, DatasetSpec, Explain, Profile};
use super::template::alternatives;

/// The budget of a cell that names none. Such a cell's model is kept in half precision.
const FULL: &str = "full";

/// The name under which a cell's own test part is measured.
pub const OWN: &str = "own";

pub struct Cell {
    pub name: String,
    pub experiment: String,
    pub stage: u32,
    pub seeds: Vec<u64>,
    /// The budget in words.
    pub budget: String,
    pub is_full: bool,
    pub config: Config,
}

#[derive(Serialize)]
pub struct Config {
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tests: BTreeMap<String, WindowSet>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub genes: BTreeMap<String, Genes>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scans: BTreeMap<String, Scan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<Explain>,
}

/// What is measured.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Trained(Box<Training>),
    BuiltIn(String),
    /// A model file in the data folder.
    Weights(String),
    /// A file in the experiments' folder.
    Predictions(String),
}

#[derive(Serialize)]
pub struct Training {
    pub architecture: Architecture,
    pub recipe: Recipe,
    #[serde(flatten)]
    pub material: Material,
}

/// What a model learns from.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Material {
    Windows(WindowSet),
    Genome(String),
}

/// How to build a data set.
#[derive(Clone, Serialize)]
pub struct WindowSet {
    pub protocol: Protocol,
    pub genome: Option<String>,
    pub files: BTreeMap<Class, String>,
    /// The genome's regions: `train` for the paper's random split, or `test` for a test part alone.
    pub regions: Part,
    pub max_windows: Option<usize>,
    pub seed: u64,
}

/// The test genes with the most introns, among those that are no longer than `longest`.
#[derive(Serialize)]
pub struct Genes {
    pub genome: String,
    pub count: usize,
    pub longest: u64,
}

/// The start of a genome's test regions.
#[derive(Serialize)]
pub struct Scan {
    pub genome: String,
    pub bases: Option<u64>,
    pub exons: bool,
}

impl WindowSet {
    pub fn new(spec: &DatasetSpec, profile: &Profile) -> Result<Self> {
        let flank = spec.flank.as_deref().map_or(Ok(200), str::parse::<usize>);
        let protocol: Protocol = serde_json::from_value(json!({
            "name": spec.protocol,
            "kind": spec.kind,
            "flank": flank.context("`flank` is not a number")?,
            "decoys": spec.decoys.as_deref().unwrap_or("authors"),
            "labels": spec.labels.as_deref().unwrap_or("annotated"),
        }))?;
        let taken = serde_json::to_value(protocol)?;
        let given = [
            ("kind", &spec.kind),
            ("flank", &spec.flank),
            ("decoys", &spec.decoys),
            ("labels", &spec.labels),
        ];
        for (key, value) in given {
            ensure!(
                value.is_none() || taken.get(key).is_some(),
                "the protocol {} has no `{key}`",
                spec.protocol
            );
        }
        Ok(Self {
            protocol,
            genome: spec.genome.clone(),
            files: spec.windows.clone(),
            regions: if spec.test_only {
                Part::Test
            } else {
                Part::Train
            },
            max_windows: spec
                .max_windows
                .into_iter()
                .chain(profile.max_windows)
                .min(),
            seed: spec.seed,
        })
    }
}

/// An architecture and its recipe: the published ones, with the given fields replaced.
pub fn published(
    name: &str,
    settings: &toml::Table,
    training: &toml::Table,
) -> Result<(Architecture, Recipe)> {
    let (default, mut architecture) = (Architecture::named(name)?, settings.clone());
    architecture.insert("name".into(), name.into());
    let file = toml::Table::from_iter([
        ("architecture".into(), architecture.into()),
        ("training".into(), training.clone().into()),
    ]);
    let run = RecipeFile::parse(&toml::to_string(&file)?, name, |path| path.into())
        .and_then(|file| file.run(default));
    // The error's own line is of the text made above, which nobody sees.
    let run = run.map_err(|error| {
        anyhow!(
            "{}",
            error.to_string().split_once(": ").unwrap_or_default().1
        )
    })?;
    ensure!(
        !matches!(run.recipe.length, Length::Minutes(_)),
        "`minutes` depend on the machine's load; give steps or epochs"
    );
    Ok((run.architecture, run.recipe))
}

impl Budget {
    /// Cuts a recipe down to this budget and the profile's batch.
    pub fn apply(self, architecture: &Architecture, recipe: &mut Recipe, profile: &Profile) {
        recipe.batch = profile.batch.unwrap_or(recipe.batch);
        let batch = recipe.batch.max(1) as u64;
        recipe.length = match self {
            Self::Recipe => recipe.length,
            Self::Steps(steps) => Length::Steps(steps),
            Self::Windows(windows) if architecture.reads_windows() => {
                Length::Steps(windows.div_ceil(batch))
            }
            Self::Windows(windows) => {
                let bases = windows.saturating_mul(Layout::DRANETSPLICER.length as u64);
                Length::Steps(bases.div_ceil(batch * recipe.crop.max(1) as u64))
            }
        };
    }

    fn words(self) -> String {
        match self {
            Self::Recipe => "full recipe".into(),
            Self::Windows(windows) => format!("{} windows seen", HumanCount(windows)),
            Self::Steps(steps) => format!("{} steps", HumanCount(steps)),
        }
    }
}

impl Cell {
    /// Resolves a specification whose variables are filled.
    pub fn new(spec: &CellSpec, experiment: &str, plan: &Plan) -> Result<Self> {
        let profile = &plan.profile;
        let dataset = |name: &str| named(&plan.datasets, "data set", name).cloned();
        let genome = |name: &str| named(&plan.genomes, "genome", name).map(|_| name.to_owned());
        let budget_name = spec.budget.as_deref().unwrap_or(FULL);
        let (subject, budget) = match (
            &spec.architecture,
            &spec.built_in,
            &spec.weights,
            &spec.predictions,
        ) {
            (Some(name), None, None, None) => {
                let (architecture, mut recipe) = published(name, &spec.settings, &spec.training)?;
                let budget = named(&profile.budgets, "budget", budget_name)?;
                budget.apply(&architecture, &mut recipe, profile);
                let material = match (architecture.reads_windows(), &spec.dataset, &spec.genome) {
                    (true, Some(name), None) => Material::Windows(dataset(name)?),
                    (false, None, Some(name)) => Material::Genome(genome(name)?),
                    (true, ..) => bail!("{name} learns from a dataset, and not from a genome"),
                    (false, ..) => bail!("{name} learns from a genome, and not from a dataset"),
                };
                (
                    Subject::Trained(Box::new(Training {
                        architecture,
                        recipe,
                        material,
                    })),
                    budget.words(),
                )
            }
            (None, Some(name), None, None) => (Subject::BuiltIn(name.clone()), "built in".into()),
            (None, None, Some(file), None) => {
                (Subject::Weights(file.clone()), "published weights".into())
            }
            (None, None, None, Some(file)) => {
                ensure!(
                    usize::from(spec.dataset.is_some()) + spec.scans.len() == 1
                        && spec.tests.is_empty()
                        && spec.genes.is_empty()
                        && !spec.explain,
                    "a file of `predictions` is of one dataset, or of one scan"
                );
                (Subject::Predictions(file.clone()), "imported".into())
            }
            _ => bail!("a cell has one of architecture, built_in, weights and predictions"),
        };

        let own = spec
            .dataset
            .iter()
            .map(|name| Ok((OWN.into(), dataset(name)?)));
        let others = spec.tests.iter().flat_map(|name| alternatives(name));
        let tests = own.chain(others.map(|name| dataset(&name).map(|set| (name, set))));
        let genes = spec.genes.iter().map(|(name, &count)| {
            let genes = Genes {
                genome: genome(name)?,
                count,
                longest: profile.longest_gene,
            };
            Ok((format!("genes-{name}"), genes))
        });
        let scans = spec.scans.iter().map(|name| {
            let scan = named(&plan.scans, "scan", name)?;
            let bases = profile.scan_bases.get(name).copied();
            Ok((
                format!("scan-{name}"),
                Scan {
                    genome: genome(&scan.genome)?,
                    bases,
                    exons: scan.exons,
                },
            ))
        });
        ensure!(
            !spec.explain || spec.dataset.is_some(),
            "`explain` needs a dataset"
        );
        let is_trained = matches!(subject, Subject::Trained(_));
        let seeds = profile
            .seeds
            .iter()
            .take(if is_trained { usize::MAX } else { 1 });
        Ok(Self {
            name: spec.name.clone(),
            experiment: experiment.into(),
            stage: spec.stage,
            seeds: spec
                .seeds
                .clone()
                .unwrap_or_else(|| seeds.copied().collect()),
            budget,
            is_full: is_trained && budget_name == FULL,
            config: Config {
                subject,
                tests: tests.collect::<Result<_>>()?,
                genes: genes.collect::<Result<_>>()?,
                scans: scans.collect::<Result<_>>()?,
                explain: spec.explain.then_some(profile.explain),
            },
        })
    }
}

impl Config {
    pub fn training(&self) -> Option<&Training> {
        match &self.subject {
            Subject::Trained(training) => Some(training),
            _ => None,
        }
    }
}

impl Material {
    /// The genome whose training regions it needs.
    pub fn genome(&self) -> Option<&str> {
        match self {
            Self::Windows(set) => set.genome.as_deref(),
            Self::Genome(name) => Some(name),
        }
    }
}
