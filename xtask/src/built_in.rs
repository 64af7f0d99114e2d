//! Rebuilding a built-in model from its recipes in `xtask/recipes`: one for each stage, in the
//! order of their names, each starting from the mean weights of those before it.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};
use snurp::Model;
use snurp::models::Architecture;
use snurp::train::genomes::{self, SourceFiles};
use snurp::train::{Event, RecipeFile, Run};

use crate::tools::target_folder;
use crate::{pseudogenes, workspace};

/// Trains the model and replaces its file. An interrupted run goes on from its checkpoint.
pub fn train(name: &str, data: &Path) -> Result<()> {
    let folder = workspace().join("xtask/recipes").join(name);
    let entries = folder
        .read_dir()
        .with_context(|| folder.display().to_string())?;
    let mut recipes = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    recipes.sort();
    let work = target_folder()?.join("models").join(name);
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
            )?;
        }
        models.push(Model::open(output)?);
    }
    let output = workspace().join(format!("crates/snurp-models/weights/{name}.safetensors"));
    std::fs::copy(work.join(stages), &output)?;
    eprintln!("wrote {}", output.display());
    Ok(std::fs::remove_dir_all(work)?)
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

fn stage(recipe: &RecipeFile, init: Option<Model>, output: &Path) -> Result<()> {
    let sources = recipe
        .sources
        .iter()
        .map(SourceFiles::read)
        .collect::<Result<Vec<_>, _>>()?;
    let run = Run {
        init,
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
