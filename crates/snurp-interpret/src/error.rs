/// Why an explanation failed. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error(transparent)]
    File(#[from] snurp_seqio::Error),
    /// A model could not be run.
    #[error(transparent)]
    Model(#[from] snurp_models::Error),
    /// The network could not be looked into.
    #[error(transparent)]
    Network(#[from] snurp_core::Error),
    /// The scan for sites failed.
    #[error(transparent)]
    Predict(#[from] snurp_predict::Error),
    /// The request does not suit the model or the sequence.
    #[error("{0}")]
    Request(String),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
