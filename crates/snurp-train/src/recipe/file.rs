//! A TOML file that lists a run's sources, and changes its settings.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use snurp_models::{Architecture, Model};
use toml::Spanned;

use crate::genomes::SourceFiles;
use crate::{Error, Recipe, Result, Run};

const LARGEST_FILE: u64 = 1 << 20;

/// A recipe file. Everything in it is optional:
///
/// ```toml
/// seed = 1
/// architecture = { name = "snurpnet", blocks = 6 }
///
/// [training]
/// length = { steps = 50000 }
///
/// [[source]]
/// genome = "fly.fa.gz"
/// annotation = "fly.gtf"
/// weight = 2
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecipeFile {
    /// The architecture and its settings.
    pub architecture: Option<Architecture>,
    /// The seed.
    pub seed: Option<u64>,
    /// The terms of use to record in the model.
    pub licence: Option<String>,
    /// The genomes.
    #[serde(rename = "source")]
    pub sources: Vec<SourceFiles>,
    /// Fields of the architecture's [`Recipe`] to replace.
    training: BTreeMap<Spanned<String>, toml::Value>,
    #[serde(skip)]
    file: String,
    #[serde(skip)]
    text: String,
}

impl RecipeFile {
    /// Reads a recipe file, whose relative paths start from its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::io::read_to_string(snurp_seqio::open(path)?.take(LARGEST_FILE))
            .map_err(|error| snurp_seqio::Error::io(path, error))?;
        if text.len() as u64 == LARGEST_FILE {
            return Err(Error::Unsuited(format!(
                "{}: too large to be a recipe (over 1 MiB)",
                path.display()
            )));
        }
        Self::parse(&text, &path.display().to_string(), |file| {
            path.with_file_name("").join(file)
        })
    }

    /// Parses a recipe called `name`; `locate` says where each of its paths is.
    pub fn parse(
        text: &str,
        name: &str,
        locate: impl Fn(&Path) -> std::path::PathBuf,
    ) -> Result<Self> {
        let mut parsed: Self = toml::from_str(text).map_err(|error| {
            blame(
                name,
                text,
                error.span().map_or(0, |span| span.start),
                error.message(),
            )
        })?;
        (parsed.file, parsed.text) = (name.into(), text.into());
        for source in &mut parsed.sources {
            let paths = [&mut source.genome, &mut source.annotation]
                .into_iter()
                .chain(&mut source.train)
                .chain(&mut source.valid);
            paths.for_each(|path| *path = locate(path));
        }
        Ok(parsed)
    }

    /// The run that the file describes, for `architecture` if it names none.
    pub fn run(&self, architecture: Architecture) -> Result<Run> {
        self.applied(Run::new(self.architecture.clone().unwrap_or(architecture)))
    }

    /// The same, for a run that starts from `init`, and so from [`Recipe::for_fine_tuning`].
    pub fn run_from(&self, architecture: Architecture, init: Model) -> Result<Run> {
        let run = Run::new(self.architecture.clone().unwrap_or(architecture));
        self.applied(Run {
            recipe: Recipe::for_fine_tuning(&run.architecture),
            init: Some(init),
            ..run
        })
    }

    fn applied(&self, mut run: Run) -> Result<Run> {
        if self.training.contains_key("rate") || self.training.contains_key("schedule") {
            run.recipe.members.clear();
        }
        // A key at a time, so that a fault has its line.
        for (key, value) in &self.training {
            let at_fault = |message: &str| blame(&self.file, &self.text, key.span().start, message);
            let mut fields =
                toml::Table::try_from(&run.recipe).map_err(|error| at_fault(&error.to_string()))?;
            fields.insert(key.get_ref().clone(), value.clone());
            run.recipe = fields
                .try_into()
                .map_err(|error: toml::de::Error| at_fault(error.message()))?;
        }
        Ok(Run {
            seed: self.seed.unwrap_or(run.seed),
            licence: self.licence.clone(),
            ..run
        })
    }
}

/// An error on the line that holds a byte of `text`.
fn blame(file: &str, text: &str, byte: usize, message: &str) -> Error {
    let line = 1 + text
        .bytes()
        .take(byte)
        .filter(|&byte| byte == b'\n')
        .count();
    Error::Unsuited(format!("{file}:{line}: {message}"))
}
