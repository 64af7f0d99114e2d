//! Rebuilding a built-in model from its recipes in `xtask/recipes/NAME`: one for each stage, in the
//! order of their names, each starting from the mean weights of those before it. For a clade, the
//! default model counts as the first of those.

mod grow;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use snurp::models::Architecture;
use snurp::train::genomes::{self, SourceFiles};
use snurp::train::{Event, RecipeFile, Run};
use snurp::{DEFAULT_MODEL, Device, Model};

use crate::tools::target_folder;
use crate::{pseudogenes, workspace};

/// Where a built-in model is kept.
pub fn file(name: &str) -> PathBuf {
    let folder = if name == DEFAULT_MODEL {
        "snurp-models/weights"
    } else {
        "snurp-zoo/models"
    };
    workspace().join(format!("crates/{folder}/{name}.safetensors"))
}

fn recipes(name: &str) -> Result<Vec<PathBuf>> {
    let folder = workspace().join("xtask/recipes").join(name);
    let mut recipes = folder
        .read_dir()
        .with_context(|| format!("{name:?} has no recipes in {}", folder.display()))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    recipes.retain(|path| path.extension().is_some_and(|ending| ending == "toml"));
    recipes.sort();
    Ok(recipes)
}

/// Trains the model and replaces its file. Finished stages are kept in the target folder, and an
/// interrupted one goes on from its checkpoint.
pub fn train(name: &str, data: &Path, device: Device) -> Result<()> {
    let work = target_folder()?.join("models");
    std::fs::create_dir_all(&work)?;
    let mut default = (name != DEFAULT_MODEL)
        .then(|| Model::open(DEFAULT_MODEL))
        .transpose()?;
    let mut stages = default
        .as_ref()
        .map_or(String::new(), |model| model.checksum()[..8].into());
    let mut models = Vec::new();
    for path in recipes(name)? {
        let recipe = read_recipe(&path, data, &work)?;
        let run = recipe.run(Architecture::named("snurpnet")?)?;
        if let Some(default) = default.take() {
            models.push(grow::grow(&default, run.architecture.clone(), run.seed)?);
        }
        stages += &snurp::seqio::checksum(&path)?[..8];
        let output = work.join(&stages);
        if !output.exists() {
            let init = mean(&models)?;
            stage(
                &recipe,
                Run {
                    init,
                    device,
                    ..run
                },
                &output,
            )?;
        }
        models.push(Model::open(output)?);
    }
    let output = file(name);
    std::fs::copy(work.join(stages), &output)?;
    eprintln!("wrote {}", output.display());
    Ok(())
}

/// Reads a recipe, and makes the pseudo-genes that it names in `work`. Its other paths start from
/// `data`, or after `./` from its own folder.
fn read_recipe(path: &Path, data: &Path, work: &Path) -> Result<RecipeFile> {
    let locate = |file: &Path| {
        let mut made = pseudogenes::SETS.iter();
        if made.any(|(folder, _)| file.starts_with(folder)) {
            work.join(file)
        } else if file.starts_with(".") {
            path.with_file_name(file)
        } else {
            data.join(file)
        }
    };
    let text = std::fs::read_to_string(path)?;
    let recipe = RecipeFile::parse(&text, &path.display().to_string(), locate)?;
    for (folder, longest_intron) in pseudogenes::SETS {
        let folder = work.join(folder);
        let is_missing = |source: &SourceFiles| {
            source.annotation.starts_with(&folder) && !source.annotation.exists()
        };
        if recipe.sources.iter().any(is_missing) {
            eprintln!("{}", pseudogenes::build(data, &folder, longest_intron)?);
        }
    }
    Ok(recipe)
}

fn mean(models: &[Model]) -> Result<Option<Model>> {
    let Some(last) = models.last() else {
        return Ok(None);
    };
    let mean = |at: usize| {
        models.iter().map(|model| model.weights()[at]).sum::<f32>() / models.len() as f32
    };
    Ok(Some(Model::with_weights(
        last.card.clone(),
        (0..last.weights().len()).map(mean).collect(),
    )?))
}

fn stage(recipe: &RecipeFile, run: Run, output: &Path) -> Result<()> {
    let sources = recipe
        .sources
        .par_iter()
        .map(SourceFiles::read)
        .collect::<Result<Vec<_>, _>>()?;
    let run = Run {
        checkpoint: Some(Run::checkpoint_for(output)),
        resume: true,
        ..run
    };
    let model = genomes::train(&run, &sources, &mut |event| {
        match event {
            Event::Note(note) => eprintln!("{note}"),
            Event::Validated(record) => eprintln!("{record}"),
            Event::Step { step, .. } if step % 1000 == 0 => {
                eprintln!("step {step} after {:.0?}", run.started.elapsed())
            }
            Event::Step { .. } => {}
        }
        ControlFlow::Continue(())
    })?;
    Ok(run.save(&model, output)?)
}
