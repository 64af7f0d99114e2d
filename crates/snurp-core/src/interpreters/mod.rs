//! The ways to run a recorded network.

pub(crate) mod carried;
pub(crate) mod cone;
pub(crate) mod overlap;
pub(crate) mod plain;
pub(crate) mod plan;
mod schedule;
#[cfg(feature = "autodiff")]
pub(crate) mod tape;

/// Whether batch norm and dropout behave as in training. It is always said, never inferred from
/// whether gradients are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Stored statistics, and no dropout.
    Inference,
    /// The batch's own statistics, and dropout.
    Training {
        /// Decides the dropout masks.
        seed: u64,
    },
}
