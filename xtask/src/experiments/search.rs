//! `cargo xtask search`: a paper's hyperparameter search, over the space in its TOML file.

use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde::Deserialize;
use snurp::train::Length;
use snurp::train::search::{Choice, Outcome, Point, Trial};

use super::Compute;
use super::cell::published;
use super::plan::{Folders, Plan, named};
use super::record::write;
use super::store::{Store, lock_file};

/// Either `stages`, or `choices` with `points`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchSpec {
    architecture: String,
    #[serde(default)]
    settings: toml::Table,
    dataset: String,
    budget: String,
    #[serde(default)]
    stages: Vec<Vec<Choice>>,
    #[serde(default)]
    choices: Vec<Choice>,
    points: Option<u64>,
}

#[derive(Args)]
pub struct Search {
    /// An experiment that has a search: dranetsplicer or deep-splicer
    name: String,
    /// smoke, cpu or paper
    #[arg(long, value_name = "NAME")]
    profile: String,
    /// Search on this data set, and not on the one that the experiment names
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    folders: Folders,
}

impl SearchSpec {
    /// The published point, once every choice is known to apply to it.
    pub fn start(&self, plan: &Plan) -> Result<Point> {
        named(&plan.datasets, "data set", &self.dataset)?;
        named(&plan.profile.budgets, "budget", &self.budget)?;
        let is_random = !self.choices.is_empty();
        if is_random != self.stages.is_empty() || is_random != self.points.is_some() {
            bail!("a search has either stages, or choices and points");
        }
        let (architecture, training) =
            published(&self.architecture, &self.settings, &Default::default())?;
        let start = Point {
            architecture,
            training,
        };
        for choice in self.stages.iter().flatten().chain(&self.choices) {
            let set = choice
                .set
                .iter()
                .map(|path| path.replace('*', "0"))
                .collect();
            start.grid(&[Choice {
                set,
                ..choice.clone()
            }])?;
        }
        Ok(start)
    }
}

impl Search {
    pub fn run(&self, data: Option<&Path>) -> Result<()> {
        let plan = Plan::load(&self.folders, &self.profile)?;
        let searches = plan
            .files
            .iter()
            .filter_map(|(name, file, _)| Some((name.clone(), file.search.as_ref()?.get_ref())));
        let spec = *named(&searches.collect(), "search", &self.name)?;
        let (start, store) = (spec.start(&plan)?, Store::new(&plan, data)?);
        let dataset_name = self.dataset.as_ref().unwrap_or(&spec.dataset);
        let set = named(&plan.datasets, "data set", dataset_name)?;
        let inputs = store
            .inputs(set)?
            .with_context(|| format!("there is no data for {dataset_name}"))?;

        let folder = plan
            .work
            .join("search")
            .join(format!("{}.{}.{dataset_name}", self.name, self.profile));
        let lock = lock_file(&folder)?;
        lock.try_lock()
            .context("another process is running this search")?;
        std::fs::create_dir_all(&folder)?;
        let budget = *named(&plan.profile.budgets, "budget", &spec.budget)?;
        // The budget is that of the published number of epochs, and other numbers get their share.
        let shorten = |point: &Point| {
            let mut recipe = point.training.clone();
            budget.apply(&point.architecture, &mut recipe, &plan.profile);
            if let (Length::Steps(steps), Length::Epochs(own), Length::Epochs(usual)) =
                (recipe.length, point.training.length, start.training.length)
            {
                recipe.length = Length::Steps(steps.saturating_mul(own).div_ceil(usual));
            }
            recipe
        };
        let search = snurp::train::search::Search {
            device: self.compute.start()?,
            dataset: &store.dataset(set, &inputs)?.0,
            folds: spec.points.is_none().then_some(plan.profile.folds),
            seed: plan.profile.seeds.first().copied().unwrap_or(0),
            folder: &folder,
            shorten: &shorten,
        };

        let [mut scored, mut skipped, mut diverged] = [0; 3];
        let mut show = |trial: &Trial| {
            let (count, outcome) = match &trial.outcome {
                Outcome::Accuracy(accuracy) => (&mut scored, format!("{accuracy:.4}")),
                Outcome::Skipped(cause) => (&mut skipped, format!("skipped: {cause}")),
                Outcome::Diverged => (&mut diverged, "diverged".into()),
            };
            *count += 1;
            println!(
                "{outcome}\t{}",
                serde_json::to_string(&trial.point).unwrap_or_default()
            );
        };
        let best = match spec.points {
            Some(count) => search.random(&start, &spec.choices, count, &mut show),
            None => search.stagewise(&start, &spec.stages, &mut show),
        };
        eprintln!(
            "points: {scored} scored, {skipped} skipped as unfit for the window, {diverged} diverged"
        );
        let path = folder.join("best.toml");
        write(&path, toml::to_string(&best?)?)?;
        eprintln!(
            "the best is in {}, for `snurp train --recipe`",
            path.display()
        );
        Ok(())
    }
}
