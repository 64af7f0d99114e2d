//! Why a genome cannot be trained on.

/// Why tiles cannot be drawn, or sequence cannot be held out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no site to learn from.
    #[error(
        "the regions hold no annotated splice site to learn from; \
         use regions and an annotation that have genes with introns"
    )]
    NoSites,
    /// No cut between genes leaves sites on both sides.
    #[error(
        "cannot hold sequence out for validation, as the regions hold only one locus with \
         introns; add more genes, or give validation regions"
    )]
    OneLocus,
}

/// A result with this module's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
