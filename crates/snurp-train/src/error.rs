use std::path::PathBuf;

/// Why training failed or stopped. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] snurp_seqio::Error),
    /// The model could not be built.
    #[error(transparent)]
    Model(#[from] snurp_models::Error),
    /// The device could not be used.
    #[error(transparent)]
    Network(#[from] snurp_core::Error),
    /// Validation failed.
    #[error(transparent)]
    Predict(#[from] snurp_predict::Error),
    /// A source of data, a setting or a checkpoint does not suit the run.
    #[error("{0}")]
    Unsuited(String),
    /// The loss or its gradient stopped being a number.
    #[error("the loss is not a number at step {step}; lower the learning rate and train again{}", kept(.checkpoint, "the last good state is in"))]
    Diverged {
        /// The step that failed.
        step: u64,
        /// The last good checkpoint.
        checkpoint: Option<PathBuf>,
    },
    /// The observer asked to stop.
    #[error("stopped after step {step}{}", kept(.checkpoint, "run again with --resume to go on from"))]
    Stopped {
        /// Steps taken.
        step: u64,
        /// The checkpoint to resume from.
        checkpoint: Option<PathBuf>,
    },
}

fn kept(checkpoint: &Option<PathBuf>, words: &str) -> String {
    checkpoint.as_ref().map_or(String::new(), |path| {
        format!("; {words} {}", path.display())
    })
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
