use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use snurp::{DEFAULT_MODEL, Device, Model, Scanner};

use crate::reporter::Reporter;

#[derive(Args)]
pub struct Models {
    /// A built-in model, a model file, or a checkpoint of SpliceAI, OpenSpliceAI or Deep Splicer; repeat it to average several
    #[arg(short, long = "model", value_name = "MODEL", default_value = DEFAULT_MODEL)]
    pub models: Vec<PathBuf>,
}

pub fn open_models(names: &[PathBuf]) -> Result<Vec<Model>> {
    let models: Vec<_> = names.par_iter().map(snurp::open_model).collect();
    Ok(models.into_iter().collect::<Result<_, _>>()?)
}

impl Models {
    pub fn open(&self) -> Result<Vec<Model>> {
        open_models(&self.models)
    }

    /// Opens the models, and warns of any whose threshold means little on a genome.
    pub fn scanner(&self, device: Device, reporter: &Reporter) -> Result<Scanner> {
        let models = self.open()?;
        for (name, model) in self
            .models
            .iter()
            .zip(&models)
            .filter(|(_, model)| !model.card.fitted && model.card.window.is_some())
        {
            reporter.note(format!(
                "{}: its threshold of {} was not fitted on genomic sequence, so most of its calls may be false",
                name.display(),
                model.card.threshold
            ));
        }
        Ok(Scanner::new(&models, device)?)
    }
}
