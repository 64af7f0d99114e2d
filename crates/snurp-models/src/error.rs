use std::path::PathBuf;

/// Why a model could not be opened, built or run. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    #[error("{}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// The name is neither a built-in model nor a file.
    #[error("{name}: no such file or built-in model; the built-in models are {known}")]
    Unknown {
        /// What was asked for.
        name: String,
        /// The built-in names.
        known: String,
    },
    /// The name is that of a built-in model, and of a different model's file.
    #[error(
        "{name} is both a built-in model and a model file in this folder; write ./{name} for the file, or rename it to get the built-in one"
    )]
    Ambiguous {
        /// What was asked for.
        name: String,
    },
    /// The name is an architecture, which has no weights.
    #[error(
        "{name} is an architecture, not a trained model; train one with `snurp train --arch {name} {data} -o {name}.safetensors`"
    )]
    Untrained {
        /// The architecture.
        name: String,
        /// The flags that give it its data.
        data: &'static str,
    },
    /// The bytes are not a whole model.
    #[error("{name}: {cause}")]
    Format {
        /// The file or built-in name.
        name: String,
        /// What is wrong.
        cause: String,
    },
    /// The settings or the request do not suit the architecture.
    #[error("{0}")]
    Unsuited(String),
    /// The network could not be built or run.
    #[error(transparent)]
    Network(#[from] snurp_core::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
