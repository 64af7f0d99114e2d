/// Why a prediction failed. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] snurp_seqio::Error),
    /// A model could not be run.
    #[error(transparent)]
    Model(#[from] snurp_models::Error),
    /// The request cannot be met as it stands.
    #[error("{0}")]
    Request(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::File(error.into())
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
