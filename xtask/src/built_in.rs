//! Rebuilding a built-in model from its recipes in `xtask/recipes`: one for each stage, each
//! starting from the mean weights of those before it. The default model's are the files of its own
//! folder, in the order of their names. A clade's are `clades/broad.toml` and then its own.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use snurp::models::Architecture;
use snurp::train::genomes::{self, SourceFiles};
use snurp::train::{Event, RecipeFile, Run};
use snurp::{DEFAULT_MODEL, Device, Model};

use crate::tools::target_folder;
use crate::{pseudogenes, workspace};

/// The stage that every clade starts from.
const BROAD: &str = "broad";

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
    let folder = workspace().join("xtask/recipes");
    if name == DEFAULT_MODEL {
        let entries = folder
            .join(name)
            .read_dir()
            .with_context(|| folder.display().to_string())?;
        let mut recipes = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        recipes.sort();
        return Ok(recipes);
    }
    let recipes = [BROAD, name].map(|stage| folder.join(format!("clades/{stage}.toml")));
    ensure!(
        name != BROAD && recipes[1].exists(),
        "no model is called {name:?} in {}",
        folder.display()
    );
    Ok(recipes.into())
}

/// Trains the model and replaces its file. Finished stages are kept in the target folder, so the
/// clades share their first, and an interrupted one goes on from its checkpoint.
pub fn train(name: &str, data: &Path, device: Device) -> Result<()> {
    let (recipes, output, work) = (recipes(name)?, file(name), target_folder()?.join("models"));
    std::fs::create_dir_all(&work)?;
    eprintln!("{}", pseudogenes::build(data, &work.join("pseudogenes"))?);

    let (mut models, mut stages) = (Vec::new(), String::new());
    for recipe in recipes {
        stages += &snurp::seqio::checksum(&recipe)?[..8];
        let output = work.join(&stages);
        if !output.exists() {
            let locate = |path: &Path| {
                if path.starts_with("pseudogenes") {
                    &work
                } else {
                    data
                }
                .join(path)
            };
            stage(
                &RecipeFile::parse(
                    &std::fs::read_to_string(&recipe)?,
                    &recipe.display().to_string(),
                    locate,
                )?,
                mean(&models)?,
                &output,
                device,
            )?;
        }
        models.push(Model::open(output)?);
    }
    std::fs::copy(work.join(stages), &output)?;
    eprintln!("wrote {}", output.display());
    Ok(())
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

fn stage(recipe: &RecipeFile, init: Option<Model>, output: &Path, device: Device) -> Result<()> {
    let sources = recipe
        .sources
        .iter()
        .map(SourceFiles::read)
        .collect::<Result<Vec<_>, _>>()?;
    let run = Run {
        init,
        device,
        checkpoint: Some(Run::checkpoint_for(output)),
        resume: true,
        ..recipe.run(Architecture::named("snurpnet")?)?
    };
    let model = genomes::train(&run, &sources, &mut |event| {
        match event {
            Event::Note(note) => eprintln!("{note}"),
            Event::Validated(record) => eprintln!("{record}"),
            Event::Step { step, .. } if step % 5000 == 0 => {
                eprintln!("step {step} after {:.0?}", run.started.elapsed())
            }
            Event::Step { .. } => {}
        }
        ControlFlow::Continue(())
    })?;
    Ok(run.save(&model, output)?)
}
