//! Rebuilding a built-in model from its recipe in `xtask/recipes`.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};
use snurp::models::Architecture;
use snurp::train::genomes::{self, SourceFiles};
use snurp::train::{Event, RecipeFile, Run};

use crate::{pseudogenes, workspace};

/// Trains the model and replaces its file. An interrupted run goes on from its checkpoint.
pub fn train(name: &str, data: &Path) -> Result<()> {
    let recipe = workspace().join(format!("xtask/recipes/{name}.toml"));
    let text = std::fs::read_to_string(&recipe).with_context(|| recipe.display().to_string())?;
    let made = tempfile::tempdir()?;
    eprintln!(
        "{}",
        pseudogenes::build(data, &made.path().join("pseudogenes"))?
    );
    let recipe_file = RecipeFile::parse(&text, &recipe.display().to_string(), |path| {
        if path.starts_with("pseudogenes") {
            made.path()
        } else {
            data
        }
        .join(path)
    })?;
    let sources = recipe_file
        .sources
        .iter()
        .map(SourceFiles::read)
        .collect::<Result<Vec<_>, _>>()?;
    drop(made);

    let output = workspace().join(format!("crates/snurp-models/weights/{name}.safetensors"));
    let run = recipe_file.run(Architecture::named("snurpnet")?)?;
    let run = Run {
        checkpoint: Some(Run::checkpoint_for(&output)),
        resume: true,
        ..run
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
    run.save(&model, &output)?;
    eprintln!("wrote {}", output.display());
    Ok(())
}
