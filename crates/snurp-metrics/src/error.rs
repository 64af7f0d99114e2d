//! Labels and predictions that do not fit each other.

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a classifier could not be measured.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is not one row of probabilities for each label.
    #[error("{labels} labels but {rows} rows of probabilities; give one row for each label")]
    Rows {
        /// How many labels were given.
        labels: usize,
        /// How many rows were given.
        rows: usize,
    },
    /// A class index is beyond the classes.
    #[error("class index {class} with only {classes} classes; use a model with the data's classes")]
    Class {
        /// The index.
        class: usize,
        /// How many classes there are.
        classes: usize,
    },
    /// A probability is NaN or infinite.
    #[error("the probabilities of item {row} are not finite; the model is damaged or has diverged")]
    NotFinite {
        /// The item, counted from 0.
        row: usize,
    },
}
