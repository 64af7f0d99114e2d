//! The ways to run a recorded network.

pub(crate) mod plain;
pub(crate) mod plan;
mod schedule;
#[cfg(feature = "autodiff")]
pub(crate) mod tuned;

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

impl Mode {
    /// The same mode, with a seed of its own for each node.
    fn for_node(self, index: usize) -> Self {
        match self {
            Self::Training { seed } => Self::Training {
                seed: seed.rotate_left(16) ^ index as u64,
            },
            Self::Inference => self,
        }
    }
}
