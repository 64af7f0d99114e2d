use crate::Device;

/// Why a network could not be built or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Pooling and unpadded convolutions used up the whole input.
    #[error(
        "the network is too deep for its window: nothing is left after {layer}; use a longer window, or fewer or smaller pools"
    )]
    TooDeep {
        /// The last named layer that still had an input.
        layer: String,
    },
    /// A setting gives a layer no size, or one that no machine could hold.
    #[error("the network's settings give {0}")]
    Size(String),
    /// The flat weights do not fit the network.
    #[error("the network has {expected} weights, but {found} were given")]
    WeightCount {
        /// The network's count.
        expected: usize,
        /// The given count.
        found: usize,
    },
    /// No layer has this name.
    #[error("the model has no layer {name:?}; its layers are {known}")]
    UnknownLayer {
        /// What was asked for.
        name: String,
        /// The names that there are.
        known: String,
    },
    /// DeepSHAP was asked of a network that it cannot see into.
    #[error("DeepSHAP has no rule for recurrent layers or scans")]
    NoRule,
    /// This build lacks the device's feature.
    #[error("this build has no {0} support; rebuild with `--features {0}`, or use the cpu device")]
    NotBuilt(Device),
    /// The device could not be started, or failed.
    #[error("cannot use the {device} device: {cause}")]
    Device {
        /// The device.
        device: Device,
        /// What went wrong, and what to do.
        cause: String,
    },
    /// An output was infinite or NaN.
    #[error(
        "the model gave a value that is not a number; its weights are damaged or its training diverged"
    )]
    NotFinite,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
